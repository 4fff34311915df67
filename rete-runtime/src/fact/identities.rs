//! Finds the slot of a keyed fact or a set member by the hash of its identity.

use alloc::vec::Vec;

use crate::{hash::Table, recycle::Recycle};

/// A table of slots. It runs no user code.
#[derive(Clone, Default)]
pub(super) struct Identities {
    pub table: Table,
    /// The hash of each slot.
    hashes: Vec<u32>,
}

impl Identities {
    #[inline]
    pub fn insert(&mut self, hash: u32, slot: u32) {
        self.table.insert(hash, slot);
        match self.hashes.get_mut(slot as usize) {
            Some(stored) => *stored = hash,
            None => {
                self.hashes.resize(slot as usize, 0);
                self.hashes.push(hash);
            }
        }
    }

    /// Makes room for more slots, all below `slots`, if it is to be had.
    #[inline]
    pub fn reserve(&mut self, more: usize, slots: usize) -> bool {
        self.table.reserve(more) && self.hashes.try_reserve(slots.saturating_sub(self.hashes.len())).is_ok()
    }

    /// Removes a slot that is in the table.
    pub fn remove(&mut self, slot: u32) {
        self.table.remove(self.hashes[slot as usize], slot);
    }

    pub fn clear(&mut self) {
        self.table.clear(self.hashes.len());
        self.hashes.empty();
    }
}
