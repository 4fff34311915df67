//! Finds the fewest firings that lead to a goal.

use alloc::{boxed::Box, collections::BTreeMap, vec::Vec};
use core::{fmt, hash::Hash, iter};

use hashbrown::HashMap;

use crate::{Activation, Engine, Error, ErrorKind, RuleSet};

const DEFAULT_LIMIT: usize = 100_000;
/// About what a fact or partial match takes in the network.
const BYTES_PER_MATCH: usize = 128;

/// A search through the states that an engine's rules can reach. The engine itself is left as it is.
pub struct Search<F> {
    key: F,
    limit: usize,
}

/// How a search ended.
pub enum Outcome<R: RuleSet> {
    /// It reached the goal.
    Found(Box<Solution<R>>),
    /// It saw every state that can be reached, and none is the goal.
    Unreachable {
        /// How many there are.
        states: usize,
    },
    /// It reached its limit first.
    GaveUp {
        /// How many states it saw.
        states: usize,
    },
}

/// The way to a goal.
#[non_exhaustive]
pub struct Solution<R: RuleSet> {
    /// The matches that fired, in order, apart from those of rules with `need`.
    pub firings: Vec<Activation>,
    /// The fork that reached the goal.
    pub engine: Engine<R>,
    /// How many states the search saw.
    pub states: usize,
    /// The place of each firing on its agenda.
    places: Vec<usize>,
}

/// A firing, with the one before it.
struct Move {
    previous: Option<usize>,
    place: usize,
    activation: Activation,
}

/// A state that waits for its turn.
struct Open<R: RuleSet> {
    engine: Engine<R>,
    last: Option<usize>,
    depth: u64,
    is_goal: bool,
}

/// The forks that wait, by the least length of a solution through them, then nearest the goal, then oldest.
struct Frontier<R: RuleSet> {
    open: BTreeMap<(u64, u64, usize), Box<Open<R>>>,
    /// The facts and partial matches of them all.
    size: usize,
}

/// A fork of a large rule set takes room even with few facts.
fn footprint<R: RuleSet>(engine: &Engine<R>) -> usize {
    let stats = engine.stats();
    (stats.facts + stats.partial_matches).max(stats.network_bytes / BYTES_PER_MATCH)
}

impl<R: RuleSet> Frontier<R> {
    fn push(&mut self, state: Open<R>, remaining: u64) -> Result<(), Error> {
        self.size += footprint(&state.engine);
        let limit = state.engine.limits.memory;
        if self.size > limit {
            return Err(ErrorKind::MemoryLimit(limit).into());
        }
        let order = (state.depth.saturating_add(remaining), remaining, state.last.unwrap_or(0));
        self.open.insert(order, Box::new(state));
        Ok(())
    }

    fn pop(&mut self) -> Option<Box<Open<R>>> {
        let (_, state) = self.open.pop_first()?;
        self.size -= footprint(&state.engine);
        Some(state)
    }
}

impl<F> Search<F> {
    /// Takes two states to be the same when `key` gives the same for both. It must tell apart any two
    /// that allow different firings, or a solution can be missed.
    pub fn new<R: RuleSet, K: Eq + Hash>(key: F) -> Self
    where
        F: FnMut(&Engine<R>) -> K,
    {
        Self { key, limit: DEFAULT_LIMIT }
    }

    /// Sets how many states the search may see before it gives up. The default is 100,000.
    #[must_use]
    pub fn limit(self, states: usize) -> Self {
        Self { limit: states, ..self }
    }

    /// Finds the fewest firings after which `goal` holds. A firing that halts is the last on its path.
    ///
    /// # Errors
    /// If an action fails, or the waiting forks together pass the engine's limit on memory.
    pub fn breadth_first<R: RuleSet, K: Eq + Hash>(
        &mut self,
        start: &Engine<R>,
        goal: impl FnMut(&Engine<R>) -> bool,
    ) -> Result<Outcome<R>, Error>
    where
        F: FnMut(&Engine<R>) -> K,
        Engine<R>: Clone,
    {
        self.a_star(start, goal, |_| 0)
    }

    /// As [`breadth_first`](Self::breadth_first), but guided by an estimate of the firings still needed.
    /// The solution is a shortest one if the estimate is never too high.
    ///
    /// # Errors
    /// As for [`breadth_first`](Self::breadth_first).
    pub fn a_star<R: RuleSet, K: Eq + Hash>(
        &mut self,
        start: &Engine<R>,
        mut goal: impl FnMut(&Engine<R>) -> bool,
        mut estimate: impl FnMut(&Engine<R>) -> u64,
    ) -> Result<Outcome<R>, Error>
    where
        F: FnMut(&Engine<R>) -> K,
        Engine<R>: Clone,
    {
        let mut engine = start.clone();
        engine.meet_needs()?;
        let mut depths: HashMap<K, u64> = HashMap::from([((self.key)(&engine), 0)]);
        let mut moves: Vec<Move> = Vec::new();
        let mut frontier = Frontier { open: BTreeMap::new(), size: 0 };
        frontier.push(Open { is_goal: goal(&engine), engine, last: None, depth: 0 }, 0)?;
        while let Some(mut state) = frontier.pop() {
            if state.is_goal {
                return Ok(Outcome::Found(Box::new(Solution::new(*state, &moves, depths.len()))));
            }
            if depths.get(&(self.key)(&state.engine)).is_some_and(|&shortest| shortest < state.depth) {
                continue;
            }
            let depth = state.depth + 1;
            for (place, activation) in state.engine.moves()?.into_iter().enumerate() {
                let mut engine = state.engine.clone();
                let halted = engine.make_move(&activation)?;
                let key = (self.key)(&engine);
                let shortest = depths.get(&key);
                if shortest.is_some_and(|&shortest| shortest <= depth) {
                    continue;
                }
                let is_goal = goal(&engine);
                if halted && !is_goal {
                    continue;
                }
                if shortest.is_none() && !is_goal && depths.len() >= self.limit {
                    return Ok(Outcome::GaveUp { states: depths.len() });
                }
                depths.insert(key, depth);
                moves.push(Move { previous: state.last, place, activation });
                // Any other state is a firing or more from the goal, so a goal goes ahead of its own layer.
                let remaining = if is_goal { 0 } else { estimate(&engine).max(1) };
                frontier.push(Open { engine, last: Some(moves.len() - 1), depth, is_goal }, remaining)?;
            }
        }
        Ok(Outcome::Unreachable { states: depths.len() })
    }
}

impl<R: RuleSet> Solution<R> {
    fn new(end: Open<R>, moves: &[Move], states: usize) -> Self {
        let backwards: Vec<usize> = iter::successors(end.last, |&index| moves[index].previous).collect();
        let path = backwards.iter().rev().map(|&index| &moves[index]);
        let (places, firings) = path.map(|step| (step.place, step.activation.clone())).unzip();
        Self { firings, engine: end.engine, states, places }
    }

    /// Makes the same firings on the engine that the search started from, so that its observers see them.
    ///
    /// This is not a loop over [`Engine::fire`], because facts that the forks inserted are not that engine's.
    ///
    /// # Errors
    /// If an action fails, or the engine has changed so that a firing is not on its agenda.
    pub fn replay(&self, engine: &mut Engine<R>) -> Result<(), Error> {
        let births = |activation: &Activation| activation.facts().iter().map(|id| id.raw.birth).collect::<Vec<_>>();
        for (&place, tried) in self.places.iter().zip(&self.firings) {
            let moves = engine.moves()?;
            let same = moves.get(place).filter(|own| own.rule() == tried.rule() && births(own) == births(tried));
            engine.make_move(same.ok_or_else(|| Error::from(ErrorKind::NotOnAgenda).in_rules([tried.rule()]))?)?;
        }
        Ok(())
    }
}

impl<R: RuleSet> Outcome<R> {
    /// The solution, if one was found.
    #[must_use]
    pub fn found(self) -> Option<Solution<R>> {
        match self {
            Self::Found(solution) => Some(*solution),
            Self::Unreachable { .. } | Self::GaveUp { .. } => None,
        }
    }
}

impl<R: RuleSet> fmt::Debug for Outcome<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Found(solution) => f.debug_tuple("Found").field(solution).finish(),
            Self::Unreachable { states } => f.debug_struct("Unreachable").field("states", states).finish(),
            Self::GaveUp { states } => f.debug_struct("GaveUp").field("states", states).finish(),
        }
    }
}

impl<R: RuleSet> fmt::Debug for Solution<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Solution").field("firings", &self.firings).field("states", &self.states).finish_non_exhaustive()
    }
}
