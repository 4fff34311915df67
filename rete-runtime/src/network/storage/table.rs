//! The tokens of one type's facts, and the journal of their changes.

use alloc::vec::Vec;

use crate::matcher::Journal;

/// The facts of one type.
#[derive(Clone, Default)]
pub(crate) struct Table {
    /// The token of each slot, or 0.
    pub tokens: Vec<u32>,
    /// How many facts are retracted, and only wait to learn whether they are inferred.
    pub hidden: usize,
    /// How often a fact was stated, changed or retracted.
    pub revisions: u64,
    pub journal: Journal,
}
