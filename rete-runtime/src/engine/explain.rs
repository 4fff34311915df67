//! Explanations, history and observers.

use alloc::{boxed::Box, vec::Vec};

use super::Engine;
use crate::{
    Error, ErrorKind, FactId, RuleId, RuleSet,
    explain::{Need, Proof, Prover, WhyNot, scene},
    matcher::{Agenda, Extent, FactRef, Facts, Matching},
    observe::Firing,
};

impl<R: RuleSet> Engine<R> {
    /// Settles, and proves a fact down to stated facts. It takes a [`Handle`](crate::Handle) or a [`FactId`].
    ///
    /// For a fact that an action inserted or changed, the proof names the rule. It goes on into what that
    /// rule matched if [history](Self::keep_history) was on when it fired.
    ///
    /// # Errors
    /// If the engine cannot settle, the fact is gone, or a deferred answer is on its way.
    pub fn why(&mut self, fact: impl Into<FactId>) -> Result<Proof, Error> {
        let id = fact.into();
        self.settle(Extent::Facts)?;
        self.refuse_while_waiting()?;
        let mut types = 0..self.matcher.plan().types.len() as u32;
        let fact = types.find(|&ty| self.matcher.holds(ty, id.raw)).map(|ty| FactRef { ty, slot: id.raw.slot });
        let mut scene = scene(&mut self.memory, &mut self.values, &mut self.matcher);
        let proof = fact.and_then(|fact| Prover::new(&mut scene, self.watch.history.as_ref()).prove(fact));
        proof.ok_or_else(|| ErrorKind::StaleHandle(id).into())
    }

    /// Settles, and counts a rule's matches after each of its conditions. No action fires.
    ///
    /// # Errors
    /// If the engine cannot settle.
    pub fn why_not(&mut self, rule: RuleId<R>) -> Result<WhyNot, Error> {
        self.settle(Extent::Facts)?;
        let tallies = match self.matcher.disabled().contains(rule.index) {
            true => Vec::new(),
            false => self.matching(|matcher, code| matcher.tally(code, rule.index))?,
        };
        Ok(WhyNot::new(&scene(&mut self.memory, &mut self.values, &mut self.matcher), rule.index, tallies))
    }

    /// Settles, and says which rules wait for the answer that the next firing is to fetch, if that is of a rule
    /// with `need`. No action fires.
    ///
    /// # Errors
    /// If the engine cannot settle.
    pub fn why_needed(&mut self) -> Result<Option<Need>, Error> {
        self.settle(Extent::Facts)?;
        let Self { memory, values, matcher, .. } = self;
        Ok(matcher.next_need().map(|waiting| Need::new(&mut scene(memory, values, matcher), waiting)))
    }

    /// Sets whether each firing's match is kept, as it was then, for [`why`](Self::why). Switching it off
    /// forgets all that was kept.
    ///
    /// A match is kept while a fact that it led to is, so a fact that actions modify over and over grows its proof
    /// each time.
    pub fn keep_history(&mut self, keep: bool) {
        self.watch.history = keep.then(|| self.watch.history.take().unwrap_or_default());
    }

    /// Adds an observer, which is called after each firing's changes are applied.
    ///
    /// Observers are called in the order in which they were added. A clone of the engine has none.
    pub fn observe(&mut self, observer: impl FnMut(&Firing) + Send + 'static) {
        self.watch.observers.get_mut().push(Box::new(observer));
    }

    /// Drops all observers.
    pub fn stop_observing(&mut self) {
        self.watch.observers.get_mut().clear();
    }
}
