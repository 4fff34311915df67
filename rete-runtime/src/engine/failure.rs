//! Reports the errors that `?` has met in conditions.

use super::Engine;
use crate::{
    Error, ErrorKind, RuleSet,
    matcher::{Agenda, FactRef, Facts, Ground, Matching},
    memory::{Generated, Memory},
};

impl<R: RuleSet> Engine<R> {
    pub(super) fn has_failure(&self) -> bool {
        R::Memory::FAILURES.is_some_and(|failures| self.matcher.count(failures.ty) > 0)
    }

    /// Gives the oldest error that a `?` has met, unless an answer that has yet to be fetched may end it.
    #[inline(always)]
    pub(super) fn refuse_failure(&mut self) -> Result<(), Error> {
        let Some(failures) = R::Memory::FAILURES else { return Ok(()) };
        let Some(slot) = self.matcher.next_younger(failures.ty, None) else { return Ok(()) };
        if self.waiting() > 0 || self.matcher.next_need().is_some() {
            return Ok(());
        }
        let error = Error::from(ErrorKind::Condition((failures.error)(&self.memory, slot)));
        let (code, fact) =
            (Generated { memory: &mut self.memory, values: &mut self.values }, FactRef { ty: failures.ty, slot });
        let (rule, grounds) = self.matcher.grounds_of_inference(code, fact, usize::MAX).expect("an error is inferred");
        let facts = self.matcher.public_ids(grounds.iter().flat_map(Ground::facts).copied());
        Err(error.in_rules([self.matcher.plan().rule(rule).name]).about(facts))
    }
}
