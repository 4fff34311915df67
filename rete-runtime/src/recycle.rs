//! Empties a collection for its next use, and gives back the room that its last use did not need.

use alloc::vec::Vec;

use hashbrown::{HashMap, HashTable};

/// Room for this many items is always kept.
const ALWAYS: usize = 4096;
/// Room for more than this many is never kept. To get it again costs little beside filling it.
const NEVER: usize = 1 << 18;

/// Whether room is worth keeping, if so much of it was used. To empty a hash table costs all of its room.
#[inline]
pub(crate) fn is_worth_keeping(room: usize, used: usize) -> bool {
    room <= ALWAYS.max(used.saturating_mul(8)).min(NEVER)
}

/// A collection that a reset empties.
pub(crate) trait Recycle {
    fn empty(&mut self);
}

impl<T> Recycle for Vec<T> {
    #[inline]
    fn empty(&mut self) {
        if is_worth_keeping(self.capacity(), self.len()) { self.clear() } else { *self = Self::new() }
    }
}

impl<T> Recycle for HashTable<T> {
    #[inline]
    fn empty(&mut self) {
        if is_worth_keeping(self.capacity(), self.len()) { self.clear() } else { *self = Self::new() }
    }
}

impl<K, V, S: Default> Recycle for HashMap<K, V, S> {
    #[inline]
    fn empty(&mut self) {
        if is_worth_keeping(self.capacity(), self.len()) { self.clear() } else { *self = Self::default() }
    }
}
