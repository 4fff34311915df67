//! Finds the lists that belong to a key.

use alloc::vec::Vec;
use core::{
    mem,
    ops::{Index, IndexMut},
};

use super::{Array, List, NONE, Sharing};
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
    /// In a shared class, the one that stays empty.
    pub const EMPTY: Self = Self(0);

    /// Whether it is neither of those.
    #[inline]
    pub fn has_lists(self) -> bool {
        self < Self::TABLE
    }
}

/// The places of lists from here on are in shared classes. No bucket has a number as high.
const SHARED: u32 = 1 << 30;

/// The place of the one list that a bucket has in a class which clones share.
#[must_use]
pub const fn shared_list(class: u32) -> u32 {
    SHARED + class
}

/// All buckets. One stays, empty or not, until a [`sweep`](Self::sweep).
#[derive(Clone, Default)]
pub struct Buckets {
    classes: Sharing<Class>,
    lists: Array<List>,
    /// How many of those belong to buckets. The others are empty.
    used: u32,
}

#[derive(Clone, Default)]
struct Class {
    known: Table,
    /// Buckets whose lists are all empty.
    free: Vec<Bucket>,
    /// If it is shared, the list of each bucket. Else it is empty.
    lists: Array<List>,
}

impl Buckets {
    /// With a class for each of these, which say whether it is shared.
    pub fn with_shared(classes: impl Iterator<Item = bool>) -> Self {
        let lists = |is_shared: bool| is_shared.then(List::default).into_iter().collect();
        let classes = classes.map(|is_shared| (Class { lists: lists(is_shared), ..Class::default() }, is_shared));
        Self { classes: Sharing::mixed(classes), ..Self::default() }
    }

    pub fn of_class(&self, class: u32) -> impl Iterator<Item = Bucket> + use<> {
        (0..self.classes[class].lists.end()).map(Bucket)
    }

    /// The start of any list in a bucket, to bring that into the cache.
    #[inline]
    pub fn peek(&self, bucket: Bucket) -> u32 {
        self.lists.get(bucket.0).map_or(NONE, |list| list.first())
    }

    /// Those that a sweep walks.
    pub fn len(&self) -> usize {
        (0..self.classes.end())
            .filter(|&id| !self.classes.is_held_elsewhere(id))
            .map(|id| self.classes[id].known.len())
            .sum()
    }

    pub fn bytes(&self) -> usize {
        let bytes = |lists: &Array<List>| lists.capacity() * size_of::<List>();
        self.classes.iter().map(|class| class.known.bytes() + bytes(&class.lists)).sum::<usize>() + bytes(&self.lists)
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
            self.classes.plain().resize(class as usize + 1, Class::default());
        }
        let Class { known, free, lists } = &mut self.classes[class];
        known.reserve(1).then_some(())?;
        let bucket = free.pop().or_else(|| {
            if !lists.is_empty() {
                let end = lists.end();
                return (end < SHARED && lists.fill_to(end as usize + 1, List::default())).then_some(Bucket(end));
            }
            let end = self.used.checked_add(width).filter(|&end| end < SHARED)?;
            let has_room = end <= self.lists.end() || self.lists.fill_to(end as usize + 64, List::default());
            has_room.then(|| Bucket(mem::replace(&mut self.used, end)))
        })?;
        known.insert(shorten(hash), bucket.0);
        Some(bucket)
    }

    /// Has `tidy` go through the lists of each bucket with its class, and drops the buckets that are then empty.
    pub fn sweep(&mut self, width: impl Fn(u32) -> u32, mut tidy: impl FnMut(u32, &mut [List])) {
        for class in 0..self.classes.end() {
            if self.classes.is_held_elsewhere(class) {
                continue;
            }
            let Class { known, free, lists: own } = &mut self.classes[class];
            known.retain(|bucket| {
                let lists =
                    if own.is_empty() { &mut self.lists } else { &mut *own }.span_mut(bucket, width(class) as u16);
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
        self.lists.get(bucket.0 + place).unwrap_or_else(|| shared(&self.classes, bucket, place))
    }
}

impl IndexMut<(Bucket, u32)> for Buckets {
    #[inline]
    fn index_mut(&mut self, (bucket, place): (Bucket, u32)) -> &mut List {
        self.lists.get_mut(bucket.0 + place).unwrap_or_else(|| shared_mut(&mut self.classes, bucket, place))
    }
}

#[cold]
#[inline(never)]
fn shared(classes: &Sharing<Class>, bucket: Bucket, place: u32) -> &List {
    &classes[place.wrapping_sub(SHARED)].lists[bucket.0]
}

#[cold]
#[inline(never)]
fn shared_mut(classes: &mut Sharing<Class>, bucket: Bucket, place: u32) -> &mut List {
    &mut classes[place.wrapping_sub(SHARED)].lists[bucket.0]
}

impl Recycle for Class {
    fn empty(&mut self) {
        self.known.clear(self.known.len());
        self.free.empty();
    }
}

impl Recycle for Buckets {
    fn empty(&mut self) {
        self.classes.empty();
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
