//! The keys of sharded facts, and which worker owns each.

use core::{
    hash::{Hash, Hasher},
    net::{IpAddr, Ipv4Addr, Ipv6Addr},
    time::Duration,
};

use serde::{Deserialize, Serialize};

use crate::{
    Fact,
    fact::{Mask, Shard},
    hash::Digest,
};

/// Stands for the way in which a build hashes a type of key. Two that differ would give keys different owners.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hashing(u64);

impl Hashing {
    /// That of the pinned types. It is also what the samples give under Rust 1.95 on a little-endian machine, where
    /// std's `Hash` agrees with them.
    pub const PINNED: Self = Self(3_816_130_469_975_665_334);

    /// That of a shard field. A type's own `Hash` is built on std's and on the derive, so those are sampled.
    #[must_use]
    pub fn of(shard: Shard) -> Self {
        if shard.is_pinned {
            return Self::PINNED;
        }
        #[derive(Hash)]
        enum Derived {
            Bare,
            Holding { first: u8, second: &'static str },
        }
        let mut digest = Digest::default();
        (1_u8, 2_u16, 3_u32, 4_u64, 5_u128, 6_usize, true, 'é', "text").hash(&mut digest);
        (-1_i8, -2_i16, -3_i32, -4_i64, -5_i128, -6_isize).hash(&mut digest);
        ([1_u8, 2], [3_u32, 4], ["a", "b"], [None, Some(5_u8)], Duration::new(6, 7)).hash(&mut digest);
        [IpAddr::V4(Ipv4Addr::LOCALHOST), IpAddr::V6(Ipv6Addr::LOCALHOST)].hash(&mut digest);
        [Derived::Bare, Derived::Holding { first: 1, second: "two" }].hash(&mut digest);
        Self(digest.finish())
    }
}

/// The value of a fact's shard field, known by a hash with no seed.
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

    /// The hash, for another process to check against its own.
    #[must_use]
    pub fn digest(self) -> u64 {
        self.hash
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
