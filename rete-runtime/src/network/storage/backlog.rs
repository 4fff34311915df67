//! Work that the network has put off, and keeps outside its arena.

use alloc::{collections::BTreeMap, vec::Vec};
use core::ops::Range;

use crate::{fact::Verdict, plan::NodeId};

/// The matches that the node whose turn it is has yet to conclude from. Between turns there are none, unless one failed.
#[derive(Clone, Default)]
pub(crate) struct Batch {
    pub node: NodeId,
    /// The newest serial when the last match came, by which to tell later whether their rows still stand.
    pub noted: u64,
    pub matches: Vec<Match>,
    /// For each head in turn, one for each match.
    pub verdicts: Vec<Verdict>,
    /// The tokens of the facts that one head found to be there already.
    pub known: Vec<u32>,
    /// The ports of pending rows, each with the place of its age, while they are sorted.
    pub rows: Vec<(u32, Range<usize>)>,
}

/// The row with `port`, and the token `right` that holds `value`.
#[derive(Clone, Copy)]
pub(crate) struct Match {
    pub port: u32,
    pub right: u32,
    pub value: u32,
}

impl Batch {
    pub fn clear(&mut self) {
        self.matches.clear();
    }
}

/// What is known of all spares.
#[derive(Clone, Default)]
pub(crate) struct Spares {
    pub count: usize,
    pub collect_at: usize,
    /// How many serials had been retired at the last collection.
    pub retired: u64,
    /// For each rule that was ever disabled, the newest serial at that time.
    pub void_until: BTreeMap<u32, u64>,
}

/// A value whose token is gone. Dropping it runs user code, so it waits for the next turn.
#[derive(Clone, Copy)]
pub(crate) enum Leftover {
    Key(u32),
    Contribution { reduce: NodeId, fold: u32, state: u32, item: u32 },
    State { fold: u32, state: u32 },
}
