//! Waiting for the answers that `defer!` has promised.

use core::mem;

use super::Engine;
use crate::{
    Error, ErrorKind, Pending, RuleSet,
    matcher::{Agenda, Facts},
    memory::Memory,
};

impl<R: RuleSet> Engine<R> {
    /// Says that a fetch has ended. Insert its answer first, if there is one. No rule runs until the next run.
    ///
    /// # Errors
    /// If the `Pending` is another engine's. It then counts as dropped.
    pub fn resume(&mut self, pending: Pending) -> Result<(), Error> {
        if self.deferred.resume(pending) { Ok(()) } else { Err(ErrorKind::ForeignPending.into()) }
    }

    /// How many answers are on their way.
    #[inline(always)]
    pub(crate) fn waiting(&self) -> usize {
        if R::Memory::DEFERS { self.deferred.len() } else { 0 }
    }

    /// Fails while any answer is on its way.
    #[inline(always)]
    pub(crate) fn refuse_while_waiting(&self) -> Result<(), Error> {
        match self.deferred.matches().next().filter(|_| R::Memory::DEFERS) {
            Some(spent) => {
                Err(Error::from(ErrorKind::NeedWaiting).in_rules([self.matcher.plan().rule(spent.rule).name]))
            }
            None => Ok(()),
        }
    }

    /// Puts the matches whose fetches were given up back on the agenda.
    #[inline(always)]
    pub(super) fn retry_dropped(&mut self) {
        let dropped = if R::Memory::DEFERS { self.deferred.take_dropped() } else { return };
        if !dropped.is_empty() {
            self.matcher.unspend(&mut dropped.iter());
            // A query that was given up must not hold the rules back. If it is asked again, it sets its goals again.
            let abandoned = mem::take(&mut self.standing_goals);
            self.end_goals(abandoned);
        }
    }
}
