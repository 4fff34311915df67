//! Queries, and the goals that last for one of them.

use alloc::vec::Vec;
use core::mem;

use super::Engine;
use crate::{
    Error, ErrorKind, RuleSet,
    fact::RawHandle,
    goal::Goal,
    matcher::{Agenda, Extent, FactRef, Facts, Matcher},
    memory::{Has, Memory},
    query::Reader,
};

impl<R: RuleSet> Engine<R> {
    /// Settles, and gives a view with a method for each query. No action fires.
    ///
    /// # Errors
    /// If the engine cannot settle, or a rule with `need` has yet to fire or to be answered.
    pub fn query(&mut self) -> Result<R::View<'_>, Error> {
        self.retry_dropped();
        self.settle(Extent::Facts)?;
        self.settled_reader().map(R::view)
    }

    /// The view of [`query`](Self::query), through a shared reference.
    ///
    /// # Errors
    /// If anything has changed since the engine last settled, or a rule with `need` has yet to fire or to be answered.
    pub fn view(&self) -> Result<R::View<'_>, Error> {
        if !self.matcher.is_settled() {
            return Err(ErrorKind::Unsettled.into());
        }
        self.settled_reader().map(R::view)
    }

    /// Asks one query, which may read backward types. Rules with `need` fire, and no others.
    /// The goals end with the call, or if it has to wait for a deferred answer, when it is asked again or the fetch is given up.
    pub fn prove(&mut self) -> R::Prover<'_> {
        self.retry_dropped();
        let goals = mem::take(&mut self.standing_goals);
        R::prover(Proving { engine: Some(self), goals })
    }

    pub(super) fn end_goals(&mut self, goals: Vec<(u32, RawHandle)>) {
        for (ty, handle) in goals {
            if self.matcher.holds(ty, handle) && self.matcher.retract(FactRef { ty, slot: handle.slot }) {
                (R::Memory::TYPES[ty as usize].discard)(&mut self.memory, handle.slot);
            }
        }
    }

    fn reader(&self) -> Reader<'_, R::Memory> {
        Reader { memory: &self.memory, matcher: &self.matcher }
    }

    fn settled_reader(&self) -> Result<Reader<'_, R::Memory>, Error> {
        self.refuse_while_waiting()?;
        match self.matcher.next_need() {
            Some(need) => Err(Error::from(ErrorKind::NeedWaiting).in_rules([self.matcher.plan().rule(need.rule).name])),
            None if self.has_failure() => Err(ErrorKind::Unsettled.into()),
            None => Ok(self.reader()),
        }
    }
}

/// An engine, with the goals that one query has set.
pub struct Proving<'a, R: RuleSet> {
    /// Given up only to an answer that borrows from it.
    engine: Option<&'a mut Engine<R>>,
    goals: Vec<(u32, RawHandle)>,
}

impl<'a, R: RuleSet> Proving<'a, R> {
    fn engine(&mut self) -> &mut Engine<R> {
        self.engine.as_mut().expect("the engine is held until the answer")
    }

    /// Solves the goals so far, and gives memory as it then is.
    ///
    /// # Errors
    /// If the engine cannot settle, or a rule with `need` fails or halts.
    pub fn solve(&mut self) -> Result<Reader<'_, R::Memory>, Error> {
        let engine = self.engine();
        engine.meet_needs()?;
        engine.settled_reader()
    }

    /// Sets goals. Gives whether any is new.
    pub fn want<const N: u32>(&mut self, goals: Vec<Goal<N>>) -> bool
    where
        R::Memory: Has<Goal<N>>,
    {
        let (ty, before) = (R::Memory::TYPE, self.goals.len());
        for goal in goals {
            let engine = self.engine();
            let store = engine.memory.store_mut();
            let slot = store.find_or_put(store.hash(&goal), goal);
            let goal = FactRef { ty, slot };
            if !engine.matcher.is_stated(goal) {
                let handle = engine.matcher.state(goal, None);
                self.goals.push((ty, handle));
            }
        }
        self.goals.len() > before
    }

    fn end_goals(&mut self) {
        let Some(engine) = &mut self.engine else { return };
        // The next call has to find these goals, or it would fetch a missing answer again, and so on for ever.
        if engine.waiting() > 0 {
            return engine.standing_goals.append(&mut self.goals);
        }
        engine.end_goals(mem::take(&mut self.goals));
    }

    /// Ends the goals, and drops their answers.
    ///
    /// # Errors
    /// If the engine cannot settle.
    pub fn finish(mut self) -> Result<(), Error> {
        self.end_goals();
        self.engine().settle(Extent::Facts)
    }

    /// Ends the goals. Their answers stay until the next settling, for a result to borrow from.
    #[must_use]
    pub fn into_reader(mut self) -> Reader<'a, R::Memory> {
        self.end_goals();
        self.engine.take().expect("the engine is held until the answer").reader()
    }
}

impl<R: RuleSet> Drop for Proving<'_, R> {
    fn drop(&mut self) {
        self.end_goals();
    }
}
