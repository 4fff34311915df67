//! What explanations, pictures, profiles and recordings read.

use alloc::{string::String, vec::Vec};
use core::slice;

#[cfg(feature = "profile")]
use super::Meter;
use super::{Disabled, FactRef, Graph};
use crate::{fact::RawHandle, plan::Condition};

/// Looks into a matcher, and changes no result.
pub trait Inspect {
    fn basis(&self, fact: FactRef) -> Basis;
    fn footing(&self) -> Footing;
    fn usage(&self) -> Usage;

    /// What really runs.
    fn graph(&self) -> Graph;
    /// For each node of the graph, how many facts or matches it holds, if it keeps them.
    #[cfg(feature = "record")]
    fn token_counts(&mut self, graph: &Graph) -> Vec<Option<u64>>;

    #[cfg(feature = "profile")]
    fn meter(&mut self) -> &mut Meter;
    /// Each written rule, with the counters of the meter that its work goes to.
    #[cfg(feature = "profile")]
    fn counters(&self) -> Vec<(u32, Vec<u32>)>;

    /// The rule whose code was running when the last settling was interrupted, if that can be told.
    #[cfg(feature = "shard")]
    fn busy_rule(&self) -> Option<u32>;
}

/// How much a matcher holds and has done.
pub struct Usage {
    pub partial_matches: usize,
    pub bytes: usize,
    pub work: u64,
}

/// One thing that a match rests on.
pub enum Ground {
    Fact(FactRef),
    /// A fact, with the part of it that the rule looked up.
    Cited(FactRef, String),
    /// If it is an aggregate, it says where to ask for its value.
    Condition {
        text: &'static str,
        aggregate: Option<ValueRef>,
        facts: Vec<FactRef>,
    },
}

/// Where the value of an aggregate is kept.
#[derive(Clone, Copy)]
pub struct ValueRef {
    pub collector: u32,
    pub accumulator: u32,
    pub group: u32,
}

impl Ground {
    pub fn facts(&self) -> &[FactRef] {
        match self {
            Self::Fact(fact) | Self::Cited(fact, _) => slice::from_ref(fact),
            Self::Condition { facts, .. } => facts,
        }
    }
}

/// How one condition fares.
pub struct Tally {
    pub condition: &'static Condition,
    /// The matches of it and the conditions before it.
    pub matches: u64,
    /// The facts that stop matches at a `not`, oldest first.
    pub blockers: Vec<FactRef>,
}

/// A fact, with what last made it so.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Basis {
    pub handle: Option<RawHandle>,
    /// The rule that infers it, and numbers that stand for that rule's match.
    pub support: Option<(u32, [u64; 2])>,
    pub authors: (Option<u32>, Option<u32>),
}

/// Stands for all that `infer` rules go by. While it stays the same, the proof of an inferred fact stays true.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Footing {
    pub revisions: u64,
    pub now: u64,
    pub disabled: Disabled,
}
