//! All that the engine, and whatever is built on it, may ask of a matching core.
//!
//! [`Matcher`] runs no user code. [`Matching`] does, and so is given the rule set's generated functions.

mod agenda;
mod facts;
mod graph;
mod inspect;
mod journal;
mod meter;
mod past;

#[cfg(feature = "serde")]
use alloc::collections::BTreeMap;
use alloc::{boxed::Box, string::String, vec::Vec};

pub use self::graph::{Edge, Graph, Node, NodeKind};
#[cfg(feature = "serde")]
pub(crate) use self::past::{Life, Memos};
pub(crate) use self::{
    agenda::{Agenda, Candidate, Disabled, Off, Spent},
    facts::{FactRef, Facts, oldest_first},
    inspect::{Basis, Footing, Ground, Inspect, Tally, Usage, ValueRef},
    journal::{Event, Journal},
    meter::{Count, Meter},
    past::{Cause, Fate, Memo, Past, Recall},
};
use crate::fact::FactId;

/// The facts' history and the rules' matches, in one engine.
pub trait Matcher: Facts + Agenda + Inspect + Past {
    fn clocks(&self) -> &Clocks;
    #[cfg(feature = "std")]
    fn clocks_mut(&mut self) -> &mut Clocks;

    /// `now!`.
    #[inline]
    fn now(&self) -> u64 {
        self.clocks().now.max(self.clocks().start)
    }

    /// Sets the clock, and has the timers that it passes look at it.
    fn advance(&mut self, now: u64);
    /// The next instant at which a timer changes, unless that is after `until`.
    fn next_deadline(&mut self, until: u64) -> Option<u64>;
    /// How many matches wait for a deadline.
    fn deadlines(&self) -> u64;
    /// A rule that waits for the next deadline.
    fn rule_of_next_deadline(&mut self) -> Option<u32>;

    /// The number that tells this engine's new facts from those of any other.
    #[cfg(feature = "record")]
    fn origin(&self) -> u32;
    fn set_origin(&mut self, origin: u32);
    /// The most facts and partial matches.
    fn limit(&self) -> usize;
    /// Has so many facts that it does not know of count against that.
    fn set_held(&mut self, held: usize);
    fn set_limit(&mut self, limit: usize);

    /// Forgets all facts, matches and time, and keeps the settings.
    fn reset(&mut self);
    /// Whether a query would find it as it is.
    fn is_settled(&self) -> bool;
    /// Whether the last settling ended in an error or a panic.
    #[cfg(any(feature = "record", feature = "shard"))]
    fn is_interrupted(&self) -> bool;
}

/// What a matcher does with a rule set's code. An error or a panic leaves a state that the next call carries on from.
pub trait Matching<Code>: Matcher + Clone {
    /// Ends a cycle.
    fn settle(&mut self, code: Code, extent: Extent) -> Result<(), Stop>;

    /// Every match that could fire, in firing order. Like all that follow, this needs a matcher that has settled.
    fn agenda(&mut self, code: Code) -> Result<Vec<Candidate>, Stop>;
    /// The first of those.
    #[cfg(feature = "record")]
    fn preview(&mut self, code: Code, most: usize) -> Result<Vec<Candidate>, Stop>;
    /// Every unfired match of some rules, hidden or not.
    fn matches(&mut self, code: Code, rules: &[u32]) -> Result<Vec<Candidate>, Stop>;
    /// The unfired match of a rule that has this [key](Agenda::key).
    fn locate(&mut self, code: Code, rule: u32, key: &[u32]) -> Result<Option<Candidate>, Stop>;

    /// How far the matches of a written rule get.
    fn tally(&mut self, code: Code, rule: u32) -> Result<Vec<Tally>, Stop>;
    /// What a match rests on. Of the members of an aggregate, it takes no more once it has `most` facts.
    fn grounds_of_match(&mut self, code: Code, of: Candidate, most: usize) -> Vec<Ground>;
    /// The rule and the match that hold up a fact, unless it is stated.
    fn grounds_of_inference(&mut self, code: Code, fact: FactRef, most: usize) -> Option<(u32, Vec<Ground>)>;
    /// The value of the aggregate in a [`Ground`], if that has `Debug`.
    fn describe_value(&mut self, code: Code, aggregate: ValueRef) -> Option<String>;

    /// What each rule has to remember in a snapshot, if anything.
    #[cfg(feature = "serde")]
    fn memos(&mut self, code: Code) -> Result<BTreeMap<u32, Memos>, Stop>;
}

/// How much a settling has to bring up to date.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// Inferred facts, indexes and every rule whose history matters.
    Facts,
    /// Those, and enough rules to know which match fires next.
    NextFiring,
}

/// The counters whose values show in what an engine does.
#[derive(Clone, Copy, Default)]
pub struct Clocks {
    /// The newest stamp.
    pub stamp: u64,
    /// The newest stamp at the end of the last cycle.
    pub settled: u64,
    pub cycle: u64,
    pub firings: u64,
    /// The time that `after` and `during` see.
    pub now: u64,
    /// When a live engine started. Actions see no earlier time, while `now` passes the deadlines that it missed.
    pub start: u64,
}

impl Clocks {
    /// What `now!` gives, which is never before the start.
    #[inline]
    pub(crate) fn present(&self) -> u64 {
        self.now.max(self.start)
    }
}

/// Why a settling could not finish, and in which rule.
pub struct Stop(pub Box<(Obstacle, u32)>);

/// What can stop a settling.
#[derive(Clone)]
pub enum Obstacle {
    /// This limit, or the memory to be had.
    Memory(usize),
    /// The sum of these facts.
    Overflow(Vec<FactId>),
    /// These facts, of two members.
    Incomparable(Vec<FactId>),
    /// This best result, which improves on itself.
    Improving(Vec<FactId>),
}

impl Stop {
    #[cold]
    pub fn new(obstacle: Obstacle, rule: u32) -> Self {
        Self(Box::new((obstacle, rule)))
    }
}
