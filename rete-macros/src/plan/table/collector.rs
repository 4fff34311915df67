//! What groups the matches of a nested condition.

use super::{AlphaId, LeafId, Part};

pub struct Collector {
    pub alpha: AlphaId,
    pub purpose: Purpose,
    pub scope: Option<u32>,
    pub feeds: Vec<Feed>,
    pub ranks: Vec<LeafId>,
    pub accumulators: Vec<Accumulator>,
    pub joins_itself: Option<LeafId>,
    /// The first rule that needs it.
    pub rule: u32,
}

#[derive(Clone, Copy, Debug, Hash, PartialEq)]
pub enum Purpose {
    Scope,
    Total,
    By,
    Top(LeafId),
    Merge,
    Union,
    Anchor(usize),
}

#[derive(Hash)]
pub struct Feed {
    pub key: Option<LeafId>,
    pub digest: Option<LeafId>,
    pub parts: Vec<Part>,
}

pub enum Accumulator {
    Absent,
    Count,
    Fold(Lane, LeafId),
    Extreme(Lane, LeafId, usize),
    Best,
}

#[derive(Clone, Copy, Hash)]
pub struct Lane {
    pub fold: u32,
    pub lane: u32,
}
