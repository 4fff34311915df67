//! Saves an engine, and restores it, perhaps under other rules.
//!
//! A snapshot holds no part of the network. Restoring puts the facts back with their births, matches
//! them afresh, and has each rule recall what it had fired.

mod align;
mod envelope;
mod format;
mod history;
mod names;
#[cfg(feature = "shard")]
mod parcel;
mod restore;
mod save;
mod tape;
mod types;
mod version1;

use alloc::{collections::BTreeMap, string::String};
use core::{fmt, hash::Hasher};

use serde::Serialize;

#[cfg(feature = "shard")]
pub use self::parcel::{pack, unpack};
pub use self::tape::Tape;
pub use self::types::{Savable, Saved, SavedType};
use crate::{RuleSet, hash::Digest};

/// An engine's facts, clock, focus and history, from [`Engine::snapshot`](crate::Engine::snapshot).
///
/// Write it with any serde format that has a null, alone or as a field of your own checkpoint.
#[derive(Clone, Serialize)]
pub struct Snapshot {
    // Every version has these four fields, so that any other can be read far enough to be refused.
    version: u32,
    checksum: Option<u32>,
    engine: Tape,
    facts: BTreeMap<String, Tape>,
}

/// What restoring does with stated facts of a type that the rule set does not know.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnknownTypes {
    /// They are an error.
    Refuse,
    /// They are left out.
    Drop,
}

/// A rule set whose fact types all have `Serialize` and `Deserialize`.
// Public methods carry this bound themselves. With it on their `impl`, rustc may say only that they do not exist.
pub trait Persistent: RuleSet<Memory: Saved> {}

impl<R: RuleSet<Memory: Saved>> Persistent for R {}

impl Snapshot {
    fn contents_checksum(&self) -> u32 {
        let mut digest = Digest::default();
        digest.write_u64(self.engine.digest());
        for (name, tape) in &self.facts {
            digest.write(name.as_bytes());
            digest.write_u64(tape.digest());
        }
        digest.finish() as u32
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut snapshot = f.debug_struct("Snapshot");
        snapshot.field("version", &self.version).field("types", &self.facts.keys()).finish_non_exhaustive()
    }
}
