//! What an action does to memory: noted while it runs, checked when it returns, then applied as one.
//!
//! All user code (hashing, comparing, cloning) runs before the first change is made, and old values
//! are dropped after the last.

mod commit;
mod field;
mod transaction;

use alloc::vec::Vec;

pub(crate) use field::Writes;
pub use field::{Field, Patch};
pub use transaction::{Done, Transaction};

use crate::{ErrorKind, memory::Change};

/// The untyped record of one action.
#[derive(Default)]
pub(crate) struct Log {
    pub changes: Vec<Change>,
    pub focus: Vec<u32>,
    pub halted: bool,
    /// The first thing that the action got wrong.
    pub fault: Option<ErrorKind>,
}
