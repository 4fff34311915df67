//! Finds the lists that belong to a key.

use alloc::vec::Vec;
use core::{
    mem,
    ops::{Index, IndexMut},
};

use hashbrown::HashTable;

use super::{Array, List, NONE};
use crate::recycle::Recycle;

/// The lists of one hash in one class of indexes. No key is stored, so whoever reads a list has to test equality.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bucket(u32);

impl Bucket {
    pub const NONE: Self = Self(NONE);
}

#[derive(Clone, Copy)]
struct Known {
    hash: u64,
    class: u32,
    bucket: Bucket,
}

/// All buckets. One stays, empty or not, until a [`sweep`](Self::sweep).
#[derive(Clone, Default)]
pub struct Buckets {
    known: HashTable<Known>,
    lists: Array<List>,
    /// By their width, buckets whose lists are all empty.
    free: Vec<Vec<Bucket>>,
}

/// Keeps the buckets of classes with no key, or the same keys, apart in the table.
#[inline]
fn spread(class: u32, hash: u64) -> u64 {
    hash ^ u64::from(class).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

impl Buckets {
    #[inline]
    pub fn len(&self) -> usize {
        self.known.len()
    }

    pub fn bytes(&self) -> usize {
        self.known.allocation_size() + self.lists.capacity() * size_of::<List>()
    }

    #[inline(always)]
    pub fn find(&self, class: u32, hash: u64) -> Option<Bucket> {
        let hash = spread(class, hash);
        self.known.find(hash, |known| known.hash == hash && known.class == class).map(|known| known.bucket)
    }

    /// Adds a bucket of `width` empty lists, if there is memory for it.
    pub fn add(&mut self, class: u32, hash: u64, width: u32) -> Option<Bucket> {
        debug_assert!(self.find(class, hash).is_none());
        self.known.try_reserve(if self.lists.is_empty() { 28 } else { 1 }, |known| known.hash).ok()?;
        let bucket = self.free.get_mut(width as usize).and_then(Vec::pop).or_else(|| {
            let start = u32::try_from(self.lists.len()).ok().filter(|&start| start < NONE - width)?;
            self.lists.try_reserve(width.max(64) as usize).ok()?;
            self.lists.resize((start + width) as usize, List::default());
            Some(Bucket(start))
        })?;
        let hash = spread(class, hash);
        self.known.insert_unique(hash, Known { hash, class, bucket }, |known| known.hash);
        Some(bucket)
    }

    /// Has `tidy` go through the lists of each bucket with its class, and drops the buckets that are then empty.
    pub fn sweep(&mut self, width: impl Fn(u32) -> u32, mut tidy: impl FnMut(u32, &mut [List])) {
        let mut known = mem::take(&mut self.known);
        known.retain(|&mut Known { class, bucket, .. }| {
            let lists = self.lists.span_mut(bucket.0, width(class) as u16);
            tidy(class, lists);
            let is_empty = lists.iter().all(|list| list.is_empty());
            if is_empty {
                self.free.resize(self.free.len().max(lists.len() + 1), Vec::new());
                self.free[lists.len()].push(bucket);
            }
            !is_empty
        });
        // A walk of the table costs its capacity.
        if known.capacity() > 8 * known.len().max(64) {
            known.shrink_to(2 * known.len(), |known| known.hash);
        }
        self.known = known;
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
        self.known.empty();
        self.lists.empty();
        self.free.iter_mut().for_each(Vec::empty);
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
        assert_eq!(buckets.add(0, 8, 2), Some(empty));
    }
}
