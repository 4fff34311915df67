//! The shard keys of stored and staged facts.

use super::{Has, Memory};
use crate::{Fact, shard::Key};

/// Finds the keys of one type's facts, without naming it.
pub(crate) struct KeyOps<M: Memory> {
    /// That of the fact in a slot.
    pub stored: fn(&M, u32) -> Option<Key>,
    /// That of a value that an action has prepared.
    pub staged: fn(&mut M::Staged, u32) -> Option<Key>,
}

impl<M: Memory> KeyOps<M> {
    pub const fn of<T: Fact>() -> Self
    where
        M: Has<T>,
    {
        Self {
            stored: |memory, slot| Key::of(memory.store().at(slot)),
            staged: |staged, value| Key::of(M::stage(staged).values[value as usize].as_ref()?),
        }
    }
}
