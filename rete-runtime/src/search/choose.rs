//! Looks one firing ahead.

use core::hash::Hash;

use hashbrown::HashSet;

use crate::{Activation, Engine, Error, RuleSet};

/// A match that was chosen for its effect, and fired.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Chosen {
    /// The match.
    pub activation: Activation,
    /// Whether its action called `halt!`.
    pub halted: bool,
}

impl<R: RuleSet> Engine<R>
where
    Self: Clone,
{
    /// Tries each match on a fork, and fires the one whose fork scores highest: the earliest on the agenda
    /// if several do, and never one that scores NaN. Gives `None` if there is none.
    ///
    /// # Errors
    /// If an action fails, in a trial or for real. The match that the error names can be skipped.
    pub fn fire_best<S: PartialOrd>(&mut self, mut score: impl FnMut(&Self) -> S) -> Result<Option<Chosen>, Error> {
        self.choose(false, |fork| Some(score(fork)))
    }

    /// Fires the best, or just the first, of the matches whose forks get a score.
    fn choose<S: PartialOrd>(
        &mut self,
        first_will_do: bool,
        mut score: impl FnMut(&Self) -> Option<S>,
    ) -> Result<Option<Chosen>, Error> {
        let mut best: Option<(S, Activation)> = None;
        for activation in self.moves()? {
            let mut fork = self.clone();
            fork.make_move(&activation)?;
            let Some(score) = score(&fork).filter(|score| score.partial_cmp(score).is_some()) else { continue };
            if best.as_ref().is_none_or(|(best, _)| score > *best) {
                best = Some((score, activation));
            }
            if first_will_do {
                break;
            }
        }
        best.map(|(_, activation)| Ok(Chosen { halted: self.make_move(&activation)?, activation })).transpose()
    }
}

/// The states that an engine has been in, so that it never goes back to one.
pub struct Seen<K, F> {
    states: HashSet<K>,
    key: F,
}

impl<K: Eq + Hash, F> Seen<K, F> {
    /// Takes two states to be the same when `key` gives the same for both.
    pub fn new<R: RuleSet>(key: F) -> Self
    where
        F: FnMut(&Engine<R>) -> K,
    {
        Self { states: HashSet::new(), key }
    }

    /// Fires the first match on the agenda that leads to a new state. Gives `None` if none does.
    ///
    /// # Errors
    /// As for [`Engine::fire_best`].
    pub fn fire_first<R: RuleSet>(&mut self, engine: &mut Engine<R>) -> Result<Option<Chosen>, Error>
    where
        F: FnMut(&Engine<R>) -> K,
        Engine<R>: Clone,
    {
        self.choose(engine, true, |_| 0)
    }

    /// As [`Engine::fire_best`], among the matches that lead to a new state.
    ///
    /// # Errors
    /// As for [`Engine::fire_best`].
    pub fn fire_best<R: RuleSet, S: PartialOrd>(
        &mut self,
        engine: &mut Engine<R>,
        score: impl FnMut(&Engine<R>) -> S,
    ) -> Result<Option<Chosen>, Error>
    where
        F: FnMut(&Engine<R>) -> K,
        Engine<R>: Clone,
    {
        self.choose(engine, false, score)
    }

    fn choose<R: RuleSet, S: PartialOrd>(
        &mut self,
        engine: &mut Engine<R>,
        first_will_do: bool,
        mut score: impl FnMut(&Engine<R>) -> S,
    ) -> Result<Option<Chosen>, Error>
    where
        F: FnMut(&Engine<R>) -> K,
        Engine<R>: Clone,
    {
        let Self { states, key } = self;
        if engine.meet_needs()? {
            return Ok(None);
        }
        states.insert(key(engine));
        let chosen = engine.choose(first_will_do, |fork| (!states.contains(&key(fork))).then(|| score(fork)))?;
        states.insert(key(engine));
        Ok(chosen)
    }
}
