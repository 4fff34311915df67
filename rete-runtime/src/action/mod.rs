//! What an action does to memory: noted while it runs, checked when it returns, then applied as one.
//!
//! All user code (hashing, comparing, cloning) runs before the first change is made, and old values
//! are dropped after the last.

mod commit;
mod field;
mod transaction;

use alloc::vec::Vec;

use hashbrown::HashTable;

pub(crate) use commit::StagedOps;
pub(crate) use field::Writes;
pub use field::{Field, Patch};
pub use transaction::{Done, Transaction};

use crate::{ErrorKind, fact::Mask};

/// The whole values that an action has prepared for one type.
pub struct Stage<T> {
    pub(crate) values: Vec<Option<T>>,
    /// For each slot, the change that may be its own. A stale number is harmless, so none is cleared.
    marks: Vec<u32>,
    /// The hash and change of each new fact with an identity.
    fresh: HashTable<(u32, u32)>,
}

impl<T> Default for Stage<T> {
    fn default() -> Self {
        Self { values: Vec::new(), marks: Vec::new(), fresh: HashTable::new() }
    }
}

/// All that one action does to one fact.
#[derive(Clone, Copy)]
pub(crate) struct Change {
    pub ty: u32,
    /// The fact, unless it is new.
    pub slot: Option<u32>,
    /// Its whole new value, in the type's stage.
    pub value: Option<u32>,
    pub retracted: bool,
    /// Whether a set fact that is there already was inserted.
    pub restated: bool,
    hash: u32,
    /// The last of its writes.
    last_write: Option<u32>,
    /// The fields that change, once checked.
    pub fields: Mask,
}

/// The untyped record of one action.
#[derive(Default)]
pub(crate) struct Log {
    pub changes: Vec<Change>,
    pub focus: Vec<u32>,
    pub halted: bool,
    /// The first thing that the action got wrong.
    pub fault: Option<ErrorKind>,
}
