//! What an engine keeps for each memory, and for each node.

use super::store::{Heap, Log, Tick};

/// An alpha memory, or the rows of a node.
#[derive(Clone, Copy, Default)]
pub(super) struct Memory {
    /// The entries that some reader has not seen, newest first.
    pub log: Log,
    /// Its members, or its open rows. Rows that are out of date count until a sweep.
    pub count: u32,
    /// Whether it may have a view, which then has to hear of new entries.
    pub has_views: bool,
    /// Whether its gates are open. They close only when a node that is due finds it empty.
    pub is_open: bool,
    /// Whether a product or a search with no key walks the log, which then has to list all entries.
    pub is_walked: bool,
}

/// How far a node has come.
#[derive(Clone, Copy, Default)]
pub(super) struct Progress {
    /// It has made all rows whose entries are no later than this.
    pub ran: Tick,
    pub heap: Heap,
    /// In a product, how many rows can be made at once for no more than its inputs have cost.
    pub credit: u32,
    /// The steps that beta memories would have saved it.
    pub waste: u32,
    /// Whether it has switched to its beta memories.
    pub uses_beta: bool,
    /// Whether it is a product that has switched to valves.
    pub has_valves: bool,
    /// Whether a rule ends in it that has cursors. It then counts as queued, since any new fact may give those a match.
    pub has_cursors: bool,
    /// Whether it ever had any.
    pub has_had_cursors: bool,
    /// Whether it has to find all its rows again.
    pub restarts: bool,
    /// If an `infer` rule or a meta-rule ends in it, whether that rule has ever had a match.
    pub has_held: bool,
    /// If a rule ends in it, how often that has fired and the number of its last firing.
    pub firings: (u64, u64),
    /// How many of its rows are then open or fired. Those that are out of date count until a sweep.
    #[cfg(feature = "record")]
    pub matches: u32,
}

impl Progress {
    /// Whether its rule may have matches that are not in its heap.
    #[inline(always)]
    pub fn is_partial(&self) -> bool {
        self.has_valves | self.has_cursors
    }
}

/// When a node last ran without its beta memories, and without valves, if it has switched to those.
#[derive(Clone, Copy, Default)]
pub(super) struct Switches {
    pub beta: Tick,
    pub valves: Tick,
}
