//! One move: a firing, and then the `need` rules, which are never a choice.

use alloc::vec::Vec;

use crate::{Activation, Engine, Error, RuleSet};

impl<R: RuleSet> Engine<R> {
    /// Fires the rules with `need`, and lists what could fire then. If one halts, nothing could.
    pub(super) fn moves(&mut self) -> Result<Vec<Activation>, Error> {
        if self.meet_needs_now()? { Ok(Vec::new()) } else { self.agenda() }
    }

    /// Gives whether an action halted.
    pub(super) fn make_move(&mut self, activation: &Activation) -> Result<bool, Error> {
        Ok(self.fire(activation)?.halted || self.meet_needs_now()?)
    }

    /// A search cannot wait for an answer.
    fn meet_needs_now(&mut self) -> Result<bool, Error> {
        let halted = self.meet_needs()?;
        self.refuse_while_waiting().map(|()| halted)
    }
}
