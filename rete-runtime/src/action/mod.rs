//! What an action does to memory: noted while it runs, checked when it returns, then applied as one.
//!
//! All user code (hashing, comparing, cloning) runs before the first change is made, and old values
//! are dropped after the last.

mod commit;
mod field;
mod log;
mod transaction;

pub(crate) use field::Writes;
pub use field::{Field, Patch};
pub(crate) use log::Log;
pub use transaction::{Done, Transaction};
