//! How a join searches its indexes.

use super::{Leaf, NodeId};

/// A join.
pub struct Join {
    /// What it makes of the entries that it finds.
    pub mode: Mode,
    /// The last probe finds the matches. Each one before it must find an entry first, so that a key
    /// that can panic is not computed ahead of the tests written before it.
    pub probes: &'static [Probe],
}

/// What a join makes of the entries that it finds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// A longer row for each.
    Each,
    /// A longer row for the first in an ordered index.
    First,
    /// The same row, if there is none.
    Absent,
    /// The same row, if there is any.
    Present,
    /// The heads of the node's rule for each, with no token.
    Derive,
}

/// One lookup in an index.
pub struct Probe {
    /// The `Index` node.
    pub index: NodeId,
    /// Whether the index belongs to the engine that this query asks.
    pub outer: bool,
    /// Hashes the key of the row `left`.
    pub key: Option<Leaf>,
    /// Tests the row `left` with the entry `right`.
    pub test: Option<Leaf>,
    /// Narrows an ordered bucket.
    pub range: Option<&'static Range>,
}

/// The comparisons that an ordered index serves.
pub struct Range {
    /// Where the entries that fit begin.
    pub from: Bound,
    /// Where they end, if not with the bucket.
    pub to: Option<Bound>,
    /// Orders two rows by their side of `from`.
    pub rows: Leaf,
    /// Orders two rows by their side of `to`.
    pub ends: Option<Leaf>,
    /// Says whether two entries have the same key. Set for [`Mode::First`], when it tests only keys and bounds.
    pub same: Option<Leaf>,
    /// Whether the entries are ordered by the age of their facts, and `from` admits them all.
    pub by_age: bool,
}

/// One comparison between an entry and a row.
pub struct Bound {
    /// Orders the entry `right` against the row `left`.
    pub order: Leaf,
    /// Whether the entry must be the greater.
    pub above: bool,
    /// Whether it may be equal.
    pub inclusive: bool,
}
