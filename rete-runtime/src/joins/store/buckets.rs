//! Finds the lists that belong to a key.

use alloc::vec::Vec;
use core::{
    mem,
    ops::{Index, IndexMut},
};

use super::{Array, List, NONE};
use crate::{
    hash::{Table, shorten},
    recycle::Recycle,
};

/// The lists of one hash in one class of indexes. No key is stored, so whoever reads a list has to test equality.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bucket(u32);

impl Bucket {
    pub const NONE: Self = Self(NONE);
    pub const TABLE: Self = Self(NONE - 1);

    /// Whether it is neither of those.
    #[inline]
    pub fn has_lists(self) -> bool {
        self < Self::TABLE
    }
}

/// All buckets. One stays, empty or not, until a [`sweep`](Self::sweep).
#[derive(Clone, Default)]
pub struct Buckets {
    classes: Array<Class>,
    lists: Array<List>,
    /// How many of those belong to buckets. The others are empty.
    used: u32,
}

#[derive(Clone, Default)]
struct Class {
    known: Table,
    /// Buckets whose lists are all empty.
    free: Vec<Bucket>,
}

impl Buckets {
    pub fn len(&self) -> usize {
        self.classes.iter().map(|class| class.known.len()).sum()
    }

    pub fn bytes(&self) -> usize {
        self.classes.iter().map(|class| class.known.bytes()).sum::<usize>() + self.lists.capacity() * size_of::<List>()
    }

    #[inline(always)]
    pub fn find(&self, class: u32, hash: u64) -> Option<Bucket> {
        self.classes.get(class)?.known.find(shorten(hash), |_| true).map(Bucket)
    }

    /// Adds a bucket of `width` empty lists, if there is memory for it.
    #[inline]
    pub fn add(&mut self, class: u32, hash: u64, width: u32) -> Option<Bucket> {
        debug_assert!(self.find(class, hash).is_none());
        if self.classes.end() <= class {
            self.classes.resize(class as usize + 1, Class::default());
        }
        let Class { known, free } = &mut self.classes[class];
        known.reserve(1).then_some(())?;
        let bucket = free.pop().or_else(|| {
            let end = self.used.checked_add(width).filter(|&end| end < NONE - 1)?;
            let has_room = end <= self.lists.end() || self.lists.fill_to(end as usize + 64, List::default());
            has_room.then(|| Bucket(mem::replace(&mut self.used, end)))
        })?;
        known.insert(shorten(hash), bucket.0);
        Some(bucket)
    }

    /// Has `tidy` go through the lists of each bucket with its class, and drops the buckets that are then empty.
    pub fn sweep(&mut self, width: impl Fn(u32) -> u32, mut tidy: impl FnMut(u32, &mut [List])) {
        for (Class { known, free }, class) in self.classes.iter_mut().zip(0..) {
            known.retain(|bucket| {
                let lists = self.lists.span_mut(bucket, width(class) as u16);
                tidy(class, lists);
                let goes = lists.iter().all(|list| list.is_empty()) && free.try_reserve(1).is_ok();
                free.extend(goes.then_some(Bucket(bucket)));
                !goes
            });
        }
    }
}

/// A list, by its bucket and its place in that.
impl Index<(Bucket, u32)> for Buckets {
    type Output = List;

    #[inline]
    fn index(&self, (bucket, place): (Bucket, u32)) -> &List {
        &self.lists[bucket.0 + place]
    }
}

impl IndexMut<(Bucket, u32)> for Buckets {
    #[inline]
    fn index_mut(&mut self, (bucket, place): (Bucket, u32)) -> &mut List {
        &mut self.lists[bucket.0 + place]
    }
}

impl Recycle for Buckets {
    fn empty(&mut self) {
        for Class { known, free } in self.classes.iter_mut() {
            known.clear(known.len());
            free.empty();
        }
        self.lists.empty();
        self.used = 0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sweep_frees_only_the_empty_buckets() {
        let mut buckets = Buckets::default();
        let [used, empty] = [0, 1].map(|class| buckets.add(class, 7, 2).unwrap());
        buckets[(used, 1)] = List { head: 0, len: 1 };
        buckets.sweep(|_| 2, |_, _| {});
        assert_eq!((buckets.find(0, 7), buckets.find(1, 7)), (Some(used), None));
        assert_eq!(buckets.add(1, 8, 2), Some(empty));
    }
}
