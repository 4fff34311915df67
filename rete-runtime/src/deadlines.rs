//! What waits for a time.

use alloc::collections::{BinaryHeap, VecDeque};
use core::cmp::Reverse;

use crate::recycle::{Recycle, is_worth_keeping};

/// Entries by their times, earliest first. Most come in order, and need only a queue.
#[derive(Clone)]
pub struct Deadlines<Entry> {
    /// Its times never fall.
    in_order: VecDeque<(u64, Entry)>,
    others: BinaryHeap<Reverse<(u64, Entry)>>,
    /// The time of the first, which every cycle asks for.
    earliest: Option<u64>,
}

impl<Entry> Default for Deadlines<Entry> {
    fn default() -> Self {
        Self { in_order: VecDeque::new(), others: BinaryHeap::new(), earliest: None }
    }
}

impl<Entry: Copy + Ord> Deadlines<Entry> {
    /// Entries that are out of date count until they are dropped.
    pub fn len(&self) -> usize {
        self.in_order.len() + self.others.len()
    }

    pub fn bytes(&self) -> usize {
        (self.in_order.capacity() + self.others.capacity()) * size_of::<(u64, Entry)>()
    }

    #[inline]
    fn is_in_order(&self, time: u64) -> bool {
        self.in_order.back().is_none_or(|&(last, _)| last <= time)
    }

    /// Makes room for an entry at a time, if it is to be had.
    #[inline]
    pub fn reserve(&mut self, time: u64) -> bool {
        if self.is_in_order(time) { self.in_order.try_reserve(1) } else { self.others.try_reserve(1) }.is_ok()
    }

    #[inline]
    pub fn push(&mut self, time: u64, entry: Entry) {
        self.earliest = Some(self.earliest.map_or(time, |earliest| earliest.min(time)));
        if self.is_in_order(time) {
            self.in_order.push_back((time, entry))
        } else {
            self.others.push(Reverse((time, entry)))
        }
    }

    #[inline]
    fn is_led_by_others(&self) -> bool {
        self.others.peek().is_some_and(|Reverse(other)| self.in_order.front().is_none_or(|first| other < first))
    }

    #[inline]
    fn first(&self) -> Option<(u64, Entry)> {
        if self.is_led_by_others() {
            self.others.peek().map(|&Reverse(first)| first)
        } else {
            self.in_order.front().copied()
        }
    }

    /// The first entry, if its time has come.
    #[inline]
    pub fn first_by(&self, now: u64) -> Option<(u64, Entry)> {
        self.earliest.filter(|&time| time <= now).and_then(|_| self.first())
    }

    #[inline]
    pub fn drop_first(&mut self) {
        if self.is_led_by_others() {
            self.others.pop();
        } else {
            self.in_order.pop_front();
        }
        self.earliest = self.first().map(|(time, _)| time);
    }

    pub fn retain(&mut self, keep: impl Fn(Entry) -> bool) {
        self.in_order.retain(|&(_, entry)| keep(entry));
        self.others.retain(|&Reverse((_, entry))| keep(entry));
        self.earliest = self.first().map(|(time, _)| time);
    }
}

impl<Entry: Copy + Ord> Recycle for Deadlines<Entry> {
    fn empty(&mut self) {
        if is_worth_keeping(self.in_order.capacity() + self.others.capacity(), self.len()) {
            self.retain(|_| false);
        } else {
            *self = Self::default();
        }
    }
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;
    use core::iter;

    use super::*;

    #[test]
    fn the_earliest_comes_first_in_whatever_order_they_came() {
        let mut deadlines = Deadlines::default();
        [3, 5, 1, 9, 4, 9, 2].into_iter().for_each(|id| deadlines.push(id, id));
        deadlines.retain(|id| id != 4);
        assert_eq!([0, 1].map(|now| deadlines.first_by(now).map(|(_, id)| id)), [None, Some(1)]);
        let times = iter::from_fn(|| deadlines.first().map(|(time, _)| time).inspect(|_| deadlines.drop_first()));
        assert_eq!(Vec::from_iter(times), [1, 2, 3, 5, 9, 9]);
    }
}
