//! Looks at each firing on both sides of its commit, for the observers, history and a recording.

use alloc::{boxed::Box, vec::Vec};
use core::any::Any;

use sync_wrapper::SyncWrapper;

use super::{Change, Firing};
use crate::{
    Error,
    action::Log,
    explain::{History, Motive, Scene, ShownFact},
    matcher::{Candidate, FactRef, Matcher},
    memory,
};

type Observer = Box<dyn FnMut(&Firing) + Send>;

/// Follows a run step by step, as a recording does.
pub(crate) trait Witness: Any + Send + Sync {
    /// Sees a match whose action has run, before its changes are applied.
    fn firing(&mut self, scene: &mut Scene<'_>, chosen: Candidate);
    /// Sees the engine each time that it has settled.
    fn settled(&mut self, scene: &mut Scene<'_>) -> Result<(), Error>;
}

/// All that wants to hear of firings.
#[derive(Default)]
pub(crate) struct Watch {
    pub observers: SyncWrapper<Vec<Observer>>,
    pub history: Option<History>,
    pub witness: Option<Box<dyn Witness>>,
}

/// What a commit would destroy.
pub(crate) struct Before {
    rule: u32,
    /// What each entry of the log comes to.
    outcomes: Vec<Option<Outcome>>,
    facts: Vec<ShownFact>,
    /// For each entry of the log, the fact as it was.
    old: Vec<Option<ShownFact>>,
    motive: Option<Motive>,
    /// The facts that it retracts.
    retracted: Vec<FactRef>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Inserted,
    Modified,
    Retracted,
}

fn outcome(matcher: &dyn Matcher, change: &memory::Change) -> Option<Outcome> {
    let was_stated = change.fact().is_some_and(|fact| matcher.is_stated(fact));
    match (was_stated, change.retracted) {
        (false, false) => Some(Outcome::Inserted),
        (false, true) => None,
        (true, false) => (change.fields.values != 0).then_some(Outcome::Modified),
        (true, true) => Some(Outcome::Retracted),
    }
}

impl Watch {
    #[inline]
    pub fn is_on(&mut self) -> bool {
        self.history.is_some() || !self.observers.get_mut().is_empty() || self.witness().is_some()
    }

    /// Only a recording is a witness, so a build without them does not pay for the test.
    #[inline]
    pub fn witness(&mut self) -> Option<&mut dyn Witness> {
        if cfg!(feature = "record") { self.witness.as_deref_mut() } else { None }
    }

    /// Hears that a fact has been retracted.
    #[inline]
    pub fn forget(&mut self, matcher: &dyn Matcher, fact: FactRef) {
        if let Some(history) = &mut self.history {
            history.forget(matcher, fact);
        }
    }

    /// Looks at a firing whose changes are checked and not yet applied.
    #[cold]
    pub fn before(&mut self, mut scene: Scene<'_>, chosen: Candidate, log: &Log) -> Box<Before> {
        let matcher = scene.matcher();
        let outcomes: Vec<_> = log.changes.iter().map(|change| outcome(matcher, change)).collect();
        let entries = || log.changes.iter().zip(&outcomes);
        let retracted = entries().filter(|&(_, &outcome)| outcome == Some(Outcome::Retracted));
        let retracted = retracted.filter_map(|(change, _)| change.fact()).collect();
        let (mut facts, mut old, mut motive) = (Vec::new(), Vec::new(), None);
        if !self.observers.get_mut().is_empty() {
            let shown = |(change, outcome): (&memory::Change, &Option<_>)| scene.fact(outcome.and(change.fact())?);
            old = entries().map(shown).collect();
            facts = matcher.matched_facts(chosen).into_iter().filter_map(|fact| scene.fact(fact)).collect();
        }
        let leaves_facts = outcomes.iter().flatten().any(|&outcome| outcome != Outcome::Retracted);
        if let Some(history) = self.history.as_mut().filter(|_| leaves_facts) {
            let modified = entries().filter(|&(_, &outcome)| outcome == Some(Outcome::Modified));
            let modified: Vec<FactRef> = modified.filter_map(|(change, _)| change.fact()).collect();
            let grounds = scene.grounds_of_match(chosen, usize::MAX);
            motive = Some(Motive::new(history, &mut scene, chosen.rule, &grounds, &modified));
        }
        if let Some(witness) = self.witness() {
            witness.firing(&mut scene, chosen);
        }
        Box::new(Before { rule: chosen.rule, outcomes, facts, old, motive, retracted })
    }

    /// Records and reports a firing that is complete, so a panic in here loses nothing.
    #[cold]
    pub fn after(&mut self, scene: &Scene<'_>, before: Before, log: &Log) {
        let Before { rule, outcomes, facts, old, motive, retracted } = before;
        let matcher = scene.matcher();
        let entries = || log.changes.iter().zip(&outcomes);
        retracted.into_iter().for_each(|fact| self.forget(matcher, fact));
        if let Some((history, motive)) = self.history.as_mut().zip(motive) {
            let left = entries().filter(|(_, outcome)| matches!(outcome, Some(Outcome::Inserted | Outcome::Modified)));
            left.filter_map(|(change, _)| change.fact()).for_each(|fact| motive.keep(history, scene, fact));
        }
        if self.observers.get_mut().is_empty() {
            return;
        }
        let describe = |((change, outcome), old): ((&memory::Change, &Option<Outcome>), Option<ShownFact>)| {
            let new = || scene.fact(change.fact()?);
            Some(match (*outcome)? {
                Outcome::Inserted => Change::Inserted(new()?),
                Outcome::Retracted => Change::Retracted(old?),
                Outcome::Modified => {
                    let names = matcher.plan().types[change.ty as usize].fields.iter().zip(0..);
                    let fields = names.filter(|&(_, bit)| change.fields.values >> bit & 1 != 0).map(|(&name, _)| name);
                    Change::Modified { before: old?, after: new()?, fields: fields.collect() }
                }
            })
        };
        let firing = Firing {
            number: matcher.clocks().firings,
            time: matcher.now(),
            rule: scene.rule(rule),
            facts,
            changes: entries().zip(old).filter_map(describe).collect(),
            halted: log.halted,
        };
        self.observers.get_mut().iter_mut().for_each(|observer| observer(&firing));
    }
}

/// An observer or a witness cannot be copied, and should not hear of what a fork only tries out.
impl Clone for Watch {
    fn clone(&self) -> Self {
        Self { observers: SyncWrapper::default(), history: self.history.clone(), witness: None }
    }
}
