//! The room of a collection: more for its next items, and less once it is emptied and its last use did not need it.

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

/// Makes room for more items, if it is to be had. Unlike `try_reserve`, it takes no call where there is enough.
#[inline(always)]
pub(crate) fn make_room<T>(items: &mut Vec<T>, more: usize) -> bool {
    items.capacity() - items.len() >= more || items.try_reserve(more).is_ok()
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
