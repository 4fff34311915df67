//! Removes the facts whose time has come, and keeps that from firing the rules that they blocked.

use alloc::{collections::BTreeSet, vec::Vec};

use super::Engine;
use crate::{
    Error, ErrorKind, RuleSet,
    matcher::{Agenda, Candidate, Extent, FactRef, Facts, Matcher, Matching},
    memory::{Memory, NextExpiry},
};

/// An expiry whose new matches have yet to be skipped.
#[derive(Clone)]
pub(super) struct Forgetting {
    ty: u32,
    /// The newest stamp then. Facts can be stated after it only if an error has stopped its cycle.
    stamp: u64,
    /// The matches that were waiting before it, each with its rule.
    waiting: BTreeSet<(u32, Vec<u64>)>,
}

fn expiring_types<M: Memory>() -> impl Iterator<Item = (u32, NextExpiry<M>)> {
    (0..).zip(M::TYPES).filter_map(|(ty, ops)| Some((ty, ops.next_expiry?)))
}

impl<R: RuleSet> Engine<R> {
    /// The time at which the next fact expires.
    pub(super) fn next_expiry(&mut self) -> Result<Option<u64>, Error> {
        let mut earliest = None;
        for (_, next) in expiring_types::<R::Memory>().filter(|_| R::Memory::EXPIRES) {
            let time = self.first_of(next, &mut Vec::new())?.map(|(time, _)| time);
            earliest = earliest.into_iter().chain(time).min();
        }
        Ok(earliest)
    }

    #[inline(always)]
    fn first_of(&mut self, next: NextExpiry<R::Memory>, overdue: &mut Vec<u32>) -> Result<Option<(u64, u32)>, Error> {
        let first = next(&mut self.memory, self.matcher.clocks().now, overdue);
        first.ok_or_else(|| ErrorKind::MemoryLimit(self.limits.memory).into())
    }

    #[inline(always)]
    fn due(&mut self, next: NextExpiry<R::Memory>, overdue: &mut Vec<u32>) -> Result<Option<u32>, Error> {
        Ok(self.first_of(next, overdue)?.filter(|&(time, _)| time <= self.matcher.clocks().now).map(|(_, slot)| slot))
    }

    /// Does what has to come before a cycle.
    #[inline(always)]
    pub(super) fn expire(&mut self) -> Result<(), Error> {
        if R::Memory::EXPIRES { self.expire_due() } else { Ok(()) }
    }

    #[inline]
    fn expire_due(&mut self) -> Result<(), Error> {
        let (mut is_any_due, mut overdue) = (self.forgetting.is_some(), Vec::new());
        for (ty, next) in expiring_types::<R::Memory>() {
            let mut due = self.due(next, &mut overdue)?;
            if !overdue.is_empty() {
                self.drop_unseen(ty, &mut overdue);
                due = self.due(next, &mut overdue)?;
            }
            is_any_due |= due.is_some();
        }
        if is_any_due { self.expire_each_type() } else { Ok(()) }
    }

    /// A fact that was over when it came is never matched.
    #[cold]
    fn drop_unseen(&mut self, ty: u32, overdue: &mut Vec<u32>) {
        for fact in overdue.drain(..).map(|slot| FactRef { ty, slot }) {
            if self.matcher.handle(fact).is_some_and(|handle| handle.birth > self.matcher.clocks().settled) {
                self.remove(fact);
            }
        }
    }

    /// Each type has a cycle of its own, so that what that brings is known to come from it.
    #[inline(never)]
    fn expire_each_type(&mut self) -> Result<(), Error> {
        self.skip_unblocked()?;
        for (ty, next) in expiring_types::<R::Memory>() {
            let Some(first) = self.due(next, &mut Vec::new())? else { continue };
            let blocks = !self.matcher.plan().types[ty as usize].blocks.is_empty();
            if blocks || !self.matcher.is_settled() {
                self.cycle(Extent::Facts)?;
            }
            if blocks {
                let waiting =
                    self.blockable(ty)?.into_iter().map(|own| (own.rule, self.matcher.identity(own))).collect();
                self.forgetting = Some(Forgetting { ty, stamp: self.matcher.clocks().stamp, waiting });
                self.matcher.hold_focus(true);
            }
            self.remove(FactRef { ty, slot: first });
            while let Some(slot) = self.due(next, &mut Vec::new())? {
                self.remove(FactRef { ty, slot });
            }
            self.skip_unblocked()?;
        }
        Ok(())
    }

    fn remove(&mut self, fact: FactRef) {
        let ops = &R::Memory::TYPES[fact.ty as usize];
        if R::Memory::HAS_REFERENCE {
            (ops.unshare)(&mut self.memory);
        }
        // No rule infers a type that expires, so nothing holds the fact up.
        self.matcher.retract(fact);
        self.watch.forget(&self.matcher, fact);
        (ops.discard)(&mut self.memory, fact.slot);
    }

    /// The unfired matches of the rules that a type can block.
    fn blockable(&mut self, ty: u32) -> Result<Vec<Candidate>, Error> {
        self.matching(|matcher, code| matcher.matches(code, matcher.plan().types[ty as usize].blocks))
    }

    /// Ends the cycle of an expiry, if one is under way.
    fn skip_unblocked(&mut self) -> Result<(), Error> {
        let Some(Forgetting { ty, stamp, .. }) = self.forgetting else { return Ok(()) };
        self.cycle(Extent::Facts)?;
        let mut matches = self.blockable(ty)?;
        let waiting = self.forgetting.take().map(|own| own.waiting).unwrap_or_default();
        matches.retain(|&own| !waiting.contains(&(own.rule, self.matcher.identity(own))));
        matches.retain(|&own| self.matcher.stated_stamp(own) <= stamp);
        matches.into_iter().for_each(|own| self.matcher.spend(own, false));
        self.matcher.hold_focus(false);
        Ok(())
    }
}
