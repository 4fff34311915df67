//! The keys of sharded facts, and which worker owns each.

use core::hash::Hasher;

use crate::{Fact, fact::Mask, hash::Digest};

/// The value of a fact's shard field, known by a hash that is the same in every process.
#[derive(Clone, Copy)]
pub struct Key {
    pub(crate) hash: u64,
    pub(crate) field: Mask,
}

impl Key {
    /// The key of a fact, unless it is reference data.
    #[inline]
    pub fn of<T: Fact>(fact: &T) -> Option<Self> {
        let mut digest = Digest::default();
        let field = fact.hash_shard(&mut digest);
        (field != 0).then(|| Self { hash: digest.finish(), field })
    }

    /// The index of its worker, among so many.
    #[inline]
    #[must_use]
    pub fn owner(self, workers: usize) -> usize {
        ((u128::from(self.hash) * workers as u128) >> u64::BITS) as usize
    }
}

/// The keys of one worker.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Share {
    /// The worker's index.
    pub index: usize,
    /// How many workers there are.
    pub workers: usize,
}

impl Share {
    #[inline]
    pub(crate) fn holds(self, key: Key) -> bool {
        key.owner(self.workers) == self.index
    }
}
