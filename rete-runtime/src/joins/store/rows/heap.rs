//! The heaps in which unfired matches wait. Their links are in the rows.

use core::mem;

use super::{NONE, RowId, Rows, State, Tick, from_word};

/// A pairing heap of one rule's rows, with the least key on top.
#[derive(Clone, Copy)]
pub struct Heap(pub(super) u32);

impl Default for Heap {
    #[inline]
    fn default() -> Self {
        Self(NONE)
    }
}

impl Heap {
    #[inline]
    pub fn top(self) -> Option<RowId> {
        (self.0 != NONE).then_some(RowId(self.0))
    }
}

impl Rows {
    /// Puts a row in a heap, unless it is there. A heap that gets its rows best last is a sorted chain.
    #[inline(always)]
    pub fn push(&mut self, heap: &mut Heap, id: RowId) {
        let row = &mut self[id];
        if !mem::replace(&mut row.is_queued, true) {
            (row.child, row.sibling) = (NONE, NONE);
            heap.0 = if heap.0 == NONE { id.0 } else { self.meld(id.0, heap.0) };
        }
    }

    /// Opens the rows that one turn has found, and puts them in a heap. Those that it found best last form a sorted chain.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn push_found(&mut self, heap: &mut Heap, latest: RowId, tick: Tick) {
        let (mut first, mut last) = (latest.0, latest.0);
        loop {
            let row = &mut self.rows[last];
            debug_assert!(row.state == State::Found);
            (row.state, row.tick, row.is_queued) = (State::Open, tick, true);
            let (earlier, has_key) = (mem::replace(&mut row.sibling, NONE), row.shape.width > row.shape.cells);
            if earlier != NONE && (!has_key || self.precedes(last, earlier)) {
                self.rows[last].child = earlier;
            } else {
                heap.0 = if heap.0 == NONE { first } else { self.meld(first, heap.0) };
                first = earlier;
            }
            if earlier == NONE {
                return;
            }
            last = earlier;
        }
    }

    #[inline(always)]
    fn precedes(&self, a: u32, b: u32) -> bool {
        let words = self.words(RowId(a)).iter().zip(self.words(RowId(b)));
        words.map(|(a, b)| (from_word(a), from_word(b))).find(|(a, b)| a != b).is_none_or(|(a, b)| a < b)
    }

    /// Takes the top off a heap that has one.
    #[inline(always)]
    pub fn pop(&mut self, heap: &mut Heap) {
        let top = &mut self.rows[heap.0];
        (top.is_queued, heap.0) = (false, top.child);
        if self.rows.get(heap.0).is_some_and(|child| child.sibling != NONE) {
            self.pair_up(heap);
        }
    }

    /// Makes one heap of a list of siblings.
    #[inline(never)]
    fn pair_up(&mut self, heap: &mut Heap) {
        let (mut child, mut pairs) = (heap.0, NONE);
        while child != NONE {
            let second = self.take_sibling(child);
            let next = self.take_sibling(second);
            let pair = self.meld(child, second);
            self.rows[pair].sibling = mem::replace(&mut pairs, pair);
            child = next;
        }
        heap.0 = NONE;
        while pairs != NONE {
            let next = self.take_sibling(pairs);
            (heap.0, pairs) = (self.meld(pairs, heap.0), next);
        }
    }

    #[inline]
    fn take_sibling(&mut self, row: u32) -> u32 {
        self.rows.get_mut(row).map_or(NONE, |row| mem::replace(&mut row.sibling, NONE))
    }

    /// Makes one heap of two, of which the first is not empty.
    #[inline]
    fn meld(&mut self, a: u32, b: u32) -> u32 {
        if b == NONE {
            return a;
        }
        let (top, other) = if self.precedes(a, b) { (a, b) } else { (b, a) };
        self.rows[other].sibling = mem::replace(&mut self.rows[top].child, other);
        top
    }
}

#[cfg(test)]
mod tests {
    use super::{super::tests::add, *};

    #[test]
    fn a_heap_gives_the_oldest_facts_first() {
        let (mut rows, mut heap) = (Rows::default(), Heap::default());
        for number in (0..100).map(|number| number * 37 % 100) {
            let row = add(&mut rows, &[number, 0], &[number / 10, number % 10].map(u64::from));
            rows.push(&mut heap, row);
            rows.push(&mut heap, row);
        }
        for number in 0..100 {
            assert_eq!(heap.top().map(|top| rows.cells(top)[0]), Some(number));
            rows.pop(&mut heap);
        }
        assert_eq!(heap.top(), None);
    }
}
