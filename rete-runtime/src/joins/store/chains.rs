//! Many short lists in one allocation.

use core::{iter, mem};

use super::{Array, NONE, Tick};
use crate::recycle::Recycle;

/// A fact's slot or a row, with the tick at which it was listed. It is out of date once that has changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    pub tick: Tick,
    pub id: u32,
}

/// The start of a list whose links are elsewhere.
#[derive(Clone, Copy)]
pub struct List {
    pub(super) head: u32,
    pub(super) len: u32,
}

impl Default for List {
    #[inline]
    fn default() -> Self {
        Self { head: NONE, len: 0 }
    }
}

impl List {
    /// Entries that are out of date count until they are dropped.
    #[inline]
    pub(crate) fn len(self) -> usize {
        self.len as usize
    }

    #[inline]
    pub(crate) fn is_empty(self) -> bool {
        self.len == 0
    }

    /// Its first link, or a number that is none.
    #[inline]
    pub(crate) fn first(self) -> u32 {
        self.head
    }

    /// One that is only counted off.
    #[inline]
    pub(crate) fn of_length(len: usize) -> Self {
        Self { head: NONE, len: len as u32 }
    }

    /// Counts one entry off, if there is one.
    #[inline(always)]
    pub(crate) fn shorten(&mut self) -> Option<()> {
        self.len.checked_sub(1).map(|len| self.len = len)
    }
}

#[derive(Clone, Copy)]
struct Link {
    tick: Tick,
    id: u32,
    next: u32,
}

/// The links of lists that have their newest entry first. Each link is in one list, or is free.
#[derive(Clone, Default)]
pub struct Chains {
    links: Array<Link>,
    free: List,
}

impl Chains {
    /// How many entries all lists have.
    #[inline]
    pub fn len(&self) -> usize {
        self.links.len() - self.free.len()
    }

    /// How many links it has, in lists or free.
    #[inline]
    pub fn room(&self) -> usize {
        self.links.len()
    }

    pub fn bytes(&self) -> usize {
        self.links.capacity() * size_of::<Link>()
    }

    /// Makes room for more entries, if it is to be had.
    #[inline(always)]
    pub fn reserve(&mut self, more: usize) -> bool {
        // The first few are not worth an allocation before they come.
        self.free.len() >= more
            || self.links.capacity() - self.len() >= more
            || self.links.is_empty() && more <= 256
            || self.grow(more)
    }

    #[inline(never)]
    fn grow(&mut self, more: usize) -> bool {
        self.links.len() + more < NONE as usize / 2 && self.links.try_reserve(more.max(64)).is_ok()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn push(&mut self, list: &mut List, Entry { tick, id }: Entry) {
        let link = Link { tick, id, next: list.head };
        list.len += 1;
        if let Some(free) = self.links.get_mut(self.free.head) {
            list.head = mem::replace(&mut self.free.head, mem::replace(free, link).next);
            self.free.len -= 1;
        } else {
            list.head = self.links.len() as u32;
            if self.links.is_empty() {
                self.links.reserve(64);
            }
            self.links.push(link);
        }
    }

    #[inline]
    pub fn pop(&mut self, list: &mut List) -> Option<Entry> {
        let entry = self.iter(*list).next()?;
        *list = List { head: self.release(list.head), len: list.len - 1 };
        Some(entry)
    }

    /// Frees a list, in one step if its last link is given.
    #[inline(never)]
    pub fn clear(&mut self, list: &mut List, last: Option<u32>) {
        if let Some(last) = last {
            debug_assert!(self.links[last].next == NONE);
            self.links[last].next = mem::replace(&mut self.free.head, list.head);
            self.free.len += mem::take(list).len;
        }
        while self.pop(list).is_some() {}
    }

    /// Frees a link, and gives the one after it.
    #[inline]
    fn release(&mut self, link: u32) -> u32 {
        self.free.len += 1;
        if cfg!(debug_assertions) {
            self.links[link].tick = Tick::NEVER;
        }
        mem::replace(&mut self.links[link].next, mem::replace(&mut self.free.head, link))
    }

    #[inline]
    pub fn iter(&self, mut list: List) -> impl Iterator<Item = Entry> {
        iter::from_fn(move || self.step(&mut list))
    }

    /// The first entry of a copy of a list, which this moves on. The list must not change meanwhile.
    #[inline(always)]
    pub fn step(&self, rest: &mut List) -> Option<Entry> {
        let &Link { tick, id, next } = self.links.get(rest.head)?;
        debug_assert!(tick != Tick::NEVER, "the link was freed");
        rest.head = next;
        Some(Entry { tick, id })
    }

    /// Drops the entries that are not to be kept, until it has kept `most`.
    #[inline]
    pub fn retain(&mut self, list: &mut List, most: usize, mut keep: impl FnMut(Entry) -> bool) {
        let (mut last_kept, mut at, mut kept) = (NONE, list.head, 0);
        while let Some(&Link { tick, id, next }) = self.links.get(at).filter(|_| kept < most) {
            if keep(Entry { tick, id }) {
                (last_kept, kept) = (at, kept + 1);
            } else {
                *self.links.get_mut(last_kept).map_or(&mut list.head, |link| &mut link.next) = next;
                self.release(at);
                list.len -= 1;
            }
            at = next;
        }
    }

    /// Adds one list to another, in no order, at the cost of the shorter.
    pub fn merge(&mut self, list: &mut List, mut other: List) {
        if other.len > list.len {
            mem::swap(list, &mut other);
        }
        while let Some(entry) = self.pop(&mut other) {
            self.push(list, entry);
        }
    }
}

impl Recycle for Chains {
    fn empty(&mut self) {
        self.links.empty();
        self.free = List::default();
    }
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use super::*;

    fn list_of(chains: &mut Chains, ids: core::ops::Range<u32>) -> List {
        let mut list = List::default();
        ids.for_each(|id| chains.push(&mut list, Entry { tick: Tick::START, id }));
        list
    }

    #[test]
    fn dropped_links_serve_other_lists() {
        let mut chains = Chains::default();
        let mut odd = list_of(&mut chains, 0..7);
        chains.retain(&mut odd, 2, |entry| entry.id % 2 == 1);
        assert_eq!(Vec::from_iter(chains.iter(odd).map(|entry| entry.id)), [5, 3, 2, 1, 0]);

        let mut other = list_of(&mut chains, 7..9);
        chains.merge(&mut other, odd);
        assert_eq!((other.len(), chains.iter(other).count(), chains.links.len()), (7, 7, 7));
    }
}
