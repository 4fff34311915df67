//! The matches, partial and complete, and the heaps in which the unfired ones wait.

use alloc::vec::Vec;
use core::{
    mem,
    ops::{Index, IndexMut},
};

use super::{NONE, Tick};
use crate::{plan::NodeId, recycle::Recycle};

/// A token or an activation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RowId(pub u32);

/// How far a row has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// The turn that found it has not ended, or has failed.
    Found,
    /// Its negation has yet to be decided.
    Undecided,
    /// It fails its negation.
    Blocked,
    /// It is a match, and has not fired.
    Open,
    Fired,
}

#[derive(Clone, Copy)]
pub struct Row {
    /// When it was made, or last opened or blocked. Its facts and tokens were then as they are in it.
    pub tick: Tick,
    pub node: NodeId,
    pub state: State,
    /// Whether it is in its rule's heap. It may stay there after it has stopped being open.
    pub is_queued: bool,
    pub cursor: Option<Cursor>,
    start: u32,
    facts: u16,
    width: u16,
    child: u32,
    /// The next in its heap's list of children, among the rows of its turn, or among the free rows of its width.
    sibling: u32,
}

/// Marks a row of a product that stands for those after it too.
#[derive(Clone, Copy)]
pub struct Cursor {
    /// The input whose entry they all have.
    pub seed: u16,
    /// Whether the row itself belongs to that entry.
    pub is_own: bool,
}

/// A pairing heap of one rule's rows, with the one of the oldest facts on top.
#[derive(Clone, Copy)]
pub struct Heap(u32);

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

/// All rows. Each has cells: the slots of its facts, and then the tokens that it was made from.
///
/// Nothing links to a row, and it stays after its facts have changed. A free row has [`Tick::NEVER`].
#[derive(Clone, Default)]
pub struct Rows {
    rows: Vec<Row>,
    cells: Vec<u32>,
    /// Beside each cell of a fact, that fact's birth. It keeps a heap in order when the fact is gone.
    births: Vec<u64>,
    /// The first free row of each width.
    free: Vec<u32>,
    /// How many cells belong to rows.
    used: usize,
    len: usize,
}

impl Rows {
    /// How many rows are not free.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn bytes(&self) -> usize {
        self.rows.capacity() * size_of::<Row>() + self.cells.capacity() * 4 + self.births.capacity() * 8
    }

    /// One more than the greatest id.
    pub fn end(&self) -> u32 {
        self.rows.len() as u32
    }

    /// Adds a row whose cells are yet to be [filled](Self::fill), if there is memory for it. It is `Found`, and the
    /// latest of those that are linked to `earlier`.
    #[inline(always)]
    pub fn add(
        &mut self,
        node: NodeId,
        tick: Tick,
        (facts, width): (u16, u16),
        earlier: Option<RowId>,
    ) -> Option<RowId> {
        let (state, sibling) = (State::Found, earlier.map_or(NONE, |earlier| earlier.0));
        let row = |start| Row {
            tick,
            node,
            state,
            is_queued: false,
            cursor: None,
            start,
            facts,
            width,
            child: NONE,
            sibling,
        };
        let id = match self
            .free
            .get_mut(usize::from(width))
            .and_then(|first| Some((self.rows.get_mut(*first as usize)?, first)))
        {
            Some((free, first)) => mem::replace(first, mem::replace(free, row(free.start)).sibling),
            None => {
                if self.rows.len() == self.rows.capacity() || self.cells.len() < self.used + usize::from(width) {
                    self.grow(width.into())?;
                }
                self.rows.push(row(self.used as u32));
                self.used += usize::from(width);
                self.rows.len() as u32 - 1
            }
        };
        self.len += 1;
        Some(RowId(id))
    }

    #[cold]
    fn grow(&mut self, width: usize) -> Option<()> {
        // Cells are cleared a little ahead of their use, so that untouched memory stays so.
        let cells = self.cells.len().max(self.used + width + 128);
        (cells < NONE as usize && self.rows.len() < NONE as usize / 2).then_some(())?;
        self.rows.try_reserve(64).ok()?;
        self.cells.try_reserve(cells - self.cells.len()).ok()?;
        self.births.try_reserve(cells - self.births.len()).ok()?;
        self.cells.resize(cells, 0);
        self.births.resize(cells, 0);
        Some(())
    }

    /// The cells of a row, and the births beside them.
    #[inline(always)]
    pub fn fill(&mut self, id: RowId) -> (&mut [u32], &mut [u64]) {
        let cells = self[id].start as usize..self[id].start as usize + usize::from(self[id].width);
        (&mut self.cells[cells.clone()], &mut self.births[cells])
    }

    /// Copies the facts of one row into another, from a column on.
    #[inline]
    pub fn copy_facts(&mut self, from: RowId, to: RowId, column: usize) {
        let (from, to) = (
            self[from].start as usize..self[from].start as usize + usize::from(self[from].facts),
            self[to].start as usize + column,
        );
        self.cells.copy_within(from.clone(), to);
        self.births.copy_within(from, to);
    }

    /// The row that was found before one that is still `Found`.
    #[inline]
    pub fn earlier(&self, id: RowId) -> Option<RowId> {
        debug_assert!(self[id].state == State::Found);
        Heap(self[id].sibling).top()
    }

    /// Frees a row that is in no heap. It is not used again until the free rows are [gathered](Self::gather_free).
    #[inline]
    pub fn free(&mut self, id: RowId) {
        let row = &mut self.rows[id.0 as usize];
        debug_assert!(row.tick != Tick::NEVER && !row.is_queued);
        row.tick = Tick::NEVER;
        self.len -= 1;
    }

    /// Lists the free rows so that the lowest are used first.
    pub fn gather_free(&mut self) {
        self.free.fill(NONE);
        for (id, row) in self.rows.iter_mut().enumerate().rev().filter(|(_, row)| row.tick == Tick::NEVER) {
            if self.free.len() <= row.width.into() {
                self.free.resize(usize::from(row.width) + 1, NONE);
            }
            row.sibling = mem::replace(&mut self.free[usize::from(row.width)], id as u32);
        }
    }

    #[inline]
    pub fn cell(&self, id: RowId, cell: u32) -> u32 {
        self.cells[(self[id].start + cell) as usize]
    }

    #[inline]
    pub fn cells(&self, id: RowId) -> &[u32] {
        &self.cells[self[id].start as usize..][..self[id].width.into()]
    }

    #[inline]
    pub fn slots(&self, id: RowId) -> &[u32] {
        &self.cells[self[id].start as usize..][..self[id].facts.into()]
    }

    /// The births of a row's facts, which are both its name and its place in the firing order.
    #[inline]
    pub fn births(&self, id: RowId) -> &[u64] {
        &self.births[self[id].start as usize..][..self[id].facts.into()]
    }

    /// Puts a row in a heap, unless it is there. A heap that gets its rows best last is a sorted chain.
    #[inline(always)]
    pub fn push(&mut self, heap: &mut Heap, id: RowId) {
        let row = &mut self[id];
        if !mem::replace(&mut row.is_queued, true) {
            (row.child, row.sibling) = (NONE, NONE);
            heap.0 = if heap.0 == NONE { id.0 } else { self.meld(id.0, heap.0) };
        }
    }

    /// Takes the top off a heap that has one.
    #[inline]
    pub fn pop(&mut self, heap: &mut Heap) {
        let top = &mut self.rows[heap.0 as usize];
        top.is_queued = false;
        let (mut child, mut pairs) = (top.child, NONE);
        while child != NONE {
            let second = self.take_sibling(child);
            let next = self.take_sibling(second);
            let pair = self.meld(child, second);
            self.rows[pair as usize].sibling = mem::replace(&mut pairs, pair);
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
        self.rows.get_mut(row as usize).map_or(NONE, |row| mem::replace(&mut row.sibling, NONE))
    }

    /// Makes one heap of two, of which the first is not empty.
    #[inline]
    fn meld(&mut self, a: u32, b: u32) -> u32 {
        if b == NONE {
            return a;
        }
        let mut births = self.births(RowId(a)).iter().zip(self.births(RowId(b)));
        let (top, other) = if births.find(|(a, b)| a != b).is_none_or(|(a, b)| a < b) { (a, b) } else { (b, a) };
        self.rows[other as usize].sibling = mem::replace(&mut self.rows[top as usize].child, other);
        top
    }
}

impl Index<RowId> for Rows {
    type Output = Row;

    #[inline]
    fn index(&self, id: RowId) -> &Row {
        &self.rows[id.0 as usize]
    }
}

impl IndexMut<RowId> for Rows {
    #[inline]
    fn index_mut(&mut self, id: RowId) -> &mut Row {
        &mut self.rows[id.0 as usize]
    }
}

impl Recycle for Rows {
    fn empty(&mut self) {
        self.rows.empty();
        self.cells.empty();
        self.births.empty();
        self.free.clear();
        (self.used, self.len) = (0, 0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn add(rows: &mut Rows, slots: &[u32], births: &[u64]) -> RowId {
        let id = rows.add(0, Tick::START, (births.len() as u16, slots.len() as u16), None).unwrap();
        rows.fill(id).0.copy_from_slice(slots);
        rows.fill(id).1[..births.len()].copy_from_slice(births);
        id
    }

    #[test]
    fn a_heap_gives_the_oldest_facts_first() {
        let (mut rows, mut heap) = (Rows::default(), Heap::default());
        for number in (0..100).map(|number| number * 37 % 100) {
            let row = add(&mut rows, &[number, 0], &[number / 10, number % 10].map(u64::from));
            rows.push(&mut heap, row);
            rows.push(&mut heap, row);
        }
        for number in 0..100 {
            assert_eq!(heap.top().map(|top| rows.cell(top, 0)), Some(number));
            rows.pop(&mut heap);
        }
        assert_eq!(heap.top(), None);
    }

    #[test]
    fn a_free_row_serves_one_of_its_width() {
        let mut rows = Rows::default();
        let first = add(&mut rows, &[1, 2], &[7]);
        rows.free(first);
        rows.gather_free();
        assert_ne!(add(&mut rows, &[3], &[8]), first);
        assert_eq!(add(&mut rows, &[4, 5], &[9, 10]), first);
        assert_eq!((rows.slots(first), rows.births(first), rows.len()), (&[4, 5][..], &[9, 10][..], 2));
    }
}
