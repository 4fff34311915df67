//! Lists the facts of one type by one key, whatever the patterns test.

use core::{iter, mem};

use super::{Array, Bucket, Buckets, List, NONE};
use crate::recycle::Recycle;

/// For each slot, its place in a doubly linked list, newest first. The lists start in the buckets.
///
/// A fact is filed under the key that it had when it last passed alpha tests, or not at all.
#[derive(Clone, Default)]
pub struct FactIndex {
    links: Array<Link>,
    /// Whether it has been needed. Until then no fact is filed.
    pub is_in_use: bool,
    /// The steps that searches have taken without it.
    pub walked: u32,
}

#[derive(Clone, Copy)]
struct Link {
    bucket: Bucket,
    next: u32,
    previous: u32,
}

const UNFILED: Link = Link { bucket: Bucket::NONE, next: NONE, previous: NONE };

impl FactIndex {
    pub fn bytes(&self) -> usize {
        self.links.capacity() * size_of::<Link>()
    }

    /// Makes room to file a slot, if it is to be had.
    #[inline]
    pub fn reserve(&mut self, slot: u32) -> bool {
        self.links.reach(slot, UNFILED)
    }

    #[inline]
    pub fn bucket(&self, slot: u32) -> Option<Bucket> {
        self.links.get(slot).map(|link| link.bucket).filter(|&bucket| bucket != Bucket::NONE)
    }

    /// Files a slot for which there is [room](Self::reserve) in this index's list of a bucket.
    #[inline]
    pub fn file(&mut self, slot: u32, bucket: Bucket, list: &mut List) {
        debug_assert!(self.bucket(slot).is_none());
        let next = mem::replace(&mut list.head, slot);
        list.len += 1;
        self.links[slot] = Link { bucket, next, previous: NONE };
        if let Some(next) = self.links.get_mut(next) {
            next.previous = slot;
        }
    }

    /// Takes a slot out, if it is filed. `place` is that of this index's list in a bucket.
    #[inline]
    pub fn unfile(&mut self, slot: u32, buckets: &mut Buckets, place: u32) {
        let Some(bucket) = self.bucket(slot) else { return };
        let (Link { next, previous, .. }, list) =
            (mem::replace(&mut self.links[slot], UNFILED), &mut buckets[(bucket, place)]);
        list.len -= 1;
        *self.links.get_mut(previous).map_or(&mut list.head, |previous| &mut previous.next) = next;
        if let Some(next) = self.links.get_mut(next) {
            next.previous = previous;
        }
    }

    /// The first slot of a copy of a list, which this moves on. The link of the last is not read, which for a unique key
    /// saves a cache miss.
    #[inline(always)]
    pub fn step(&self, rest: &mut List) -> Option<u32> {
        rest.shorten()?;
        let next = if rest.is_empty() { NONE } else { self.links[rest.head].next };
        Some(mem::replace(&mut rest.head, next))
    }

    pub fn slots(&self, mut list: List) -> impl Iterator<Item = u32> {
        iter::from_fn(move || self.step(&mut list))
    }
}

impl Recycle for FactIndex {
    fn empty(&mut self) {
        self.links.empty();
        (self.is_in_use, self.walked) = (false, 0);
    }
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use super::*;

    #[test]
    fn a_list_closes_over_a_fact_that_leaves() {
        let (mut index, mut buckets) = (FactIndex::default(), Buckets::default());
        let bucket = buckets.add(0, 7, 2).unwrap();
        assert!(index.reserve(4));
        (0..5).for_each(|slot| index.file(slot, bucket, &mut buckets[(bucket, 1)]));
        [4, 2, 0, 2].into_iter().for_each(|slot| index.unfile(slot, &mut buckets, 1));
        let list = buckets[(bucket, 1)];
        assert_eq!((Vec::from_iter(index.slots(list)), list.len(), index.bucket(2)), (Vec::from([3, 1]), 2, None));
    }
}
