//! The matches, partial and complete, and the heaps in which the unfired ones wait.

use alloc::vec::Vec;
use core::{
    mem,
    ops::{Index, IndexMut},
};

use super::{Array, NONE, Tick};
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
    start: u32,
    shape: Shape,
    child: u32,
    /// The next in its heap's list of children, among the rows of its turn, or among the free rows of its width.
    sibling: u32,
}

/// Where things lie in the rows of one node.
#[derive(Clone, Copy, Default)]
pub struct Shape {
    /// How many cells generated code reads. The tokens that a row was made from come after those.
    pub columns: u16,
    /// The start and the length of the words by which it is ordered: its births, unless it has a key.
    pub key: (u16, u16),
    pub width: u16,
}

/// A pairing heap of one rule's rows, with the least key on top.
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
    rows: Array<Row>,
    cells: Array<u32>,
    /// Beside each cell of a fact, that fact's birth. It keeps a heap in order when the fact is gone.
    births: Array<u64>,
    /// The first free row of each width.
    free: Vec<u32>,
    /// The rows from this one on are free, and have no cells.
    end: u32,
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

    /// No row from this one on is in use.
    pub fn end(&self) -> u32 {
        self.end
    }

    /// Adds a row, if there is memory for it, and gives its cells and births to be filled. It is `Found`, and the
    /// latest of those that are linked to `earlier`.
    #[inline(always)]
    pub fn add(
        &mut self,
        node: NodeId,
        tick: Tick,
        shape: Shape,
        earlier: Option<RowId>,
    ) -> Option<(RowId, &mut [u32], &mut [u64])> {
        let (width, state, sibling) = (shape.width, State::Found, earlier.map_or(NONE, |earlier| earlier.0));
        let row = |start| Row { tick, node, state, is_queued: false, start, shape, child: NONE, sibling };
        let (id, start) =
            match self.free.get_mut(usize::from(width)).and_then(|first| Some((self.rows.get_mut(*first)?, first))) {
                Some((free, first)) => (mem::replace(first, mem::replace(free, row(free.start)).sibling), free.start),
                None => {
                    if self.rows.len() <= self.end as usize || self.cells.len() < self.used + usize::from(width) {
                        self.grow(width.into())?;
                    }
                    let (id, start) = (self.end, self.used as u32);
                    self.rows[id] = row(start);
                    (self.end, self.used) = (id + 1, self.used + usize::from(width));
                    (id, start)
                }
            };
        self.len += 1;

        Some((RowId(id), self.cells.span_mut(start, width), self.births.span_mut(start, width)))
    }

    #[cold]
    fn grow(&mut self, width: usize) -> Option<()> {
        // Rows and cells are cleared a little ahead of their use, so that untouched memory stays so.
        let cells = self.cells.len().max(self.used + width + 128);
        (cells < NONE as usize && self.rows.len() < NONE as usize / 2).then_some(())?;
        let rows = self.rows.len().max(self.end as usize + 16);
        let (tick, state, shape) = (Tick::NEVER, State::Found, Shape::default());
        let free = Row { tick, node: NONE, state, is_queued: false, start: 0, shape, child: NONE, sibling: NONE };
        let more = rows - self.rows.len();
        self.rows.try_reserve(if more > 0 { 64 } else { 0 }).ok()?;
        self.rows.resize(rows, free);
        let more = cells - self.cells.len();
        self.cells.try_reserve(more).ok()?;
        self.births.try_reserve(more).ok()?;
        self.cells.resize(cells, 0);
        self.births.resize(cells, 0);
        Some(())
    }

    /// Copies the facts of a token into a row from a column on, and the token itself into a cell.
    #[inline]
    pub fn copy_token(&mut self, token: RowId, into: RowId, column: u16, cell: Option<u16>) {
        let (from, start) = (self[token].start, self[into].start);
        for at in 0..u32::from(self[token].shape.columns) {
            let to = start + u32::from(column) + at;
            (self.cells[to], self.births[to]) = (self.cells[from + at], self.births[from + at]);
        }
        if let Some(cell) = cell {
            self.cells[start + u32::from(cell)] = token.0;
        }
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
        let row = &mut self.rows[id.0];
        debug_assert!(row.tick != Tick::NEVER && !row.is_queued);
        row.tick = Tick::NEVER;
        self.len -= 1;
    }

    /// The same for a row that no list has an entry for, which can so be used again at once.
    #[inline]
    pub fn reuse(&mut self, id: RowId) {
        self.free(id);
        self.list_as_free(id);
    }

    /// Lists the free rows so that the lowest are used first. Those at the end can then take any width.
    pub fn gather_free(&mut self) {
        while let Some(last) = self.rows.get(self.end.wrapping_sub(1)).filter(|last| last.tick == Tick::NEVER) {
            (self.end, self.used) = (self.end - 1, last.start as usize);
        }
        self.free.fill(NONE);
        for id in (0..self.end()).rev().map(RowId) {
            if self[id].tick == Tick::NEVER {
                self.list_as_free(id);
            }
        }
    }

    #[inline]
    fn list_as_free(&mut self, id: RowId) {
        let row = &mut self.rows[id.0];
        if self.free.len() <= row.shape.width.into() {
            self.free.resize(usize::from(row.shape.width) + 1, NONE);
        }
        row.sibling = mem::replace(&mut self.free[usize::from(row.shape.width)], id.0);
    }

    #[inline]
    pub fn slots(&self, id: RowId) -> &[u32] {
        self.cells.span(self[id].start, self[id].shape.columns)
    }

    /// All cells of a row.
    #[inline]
    pub fn cells(&self, id: RowId) -> &[u32] {
        self.cells.span(self[id].start, self[id].shape.width)
    }

    #[inline]
    pub fn set_cell(&mut self, id: RowId, cell: u16, to: u32) {
        let at = self[id].start + u32::from(cell);
        self.cells[at] = to;
    }

    /// The word beside each cell: the birth of a fact, or else a part of the row's key or name.
    #[inline]
    pub fn words(&self, id: RowId) -> &[u64] {
        self.births.span(self[id].start, self[id].shape.width)
    }

    #[inline]
    pub fn words_mut(&mut self, id: RowId) -> &mut [u64] {
        let Row { start, shape, .. } = self[id];
        self.births.span_mut(start, shape.width)
    }

    /// A row's place in the firing order.
    #[inline(always)]
    pub fn key(&self, id: RowId) -> &[u64] {
        let Row { start, shape: Shape { key: (offset, len), .. }, .. } = self[id];
        self.births.span(start + u32::from(offset), len)
    }

    /// Puts a row on top of a heap whose order does not matter.
    #[inline]
    pub fn stack(&mut self, heap: &mut Heap, id: RowId) {
        let row = &mut self[id];
        (row.is_queued, row.child, row.sibling) = (true, mem::replace(&mut heap.0, id.0), NONE);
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

    /// Opens the rows that one turn has found, and puts them in a heap. Those that it found best last form a sorted chain.
    #[inline(always)]
    pub fn push_found(&mut self, heap: &mut Heap, latest: RowId, tick: Tick) {
        let (mut first, mut last) = (latest.0, latest.0);
        loop {
            let row = &mut self.rows[last];
            debug_assert!(row.state == State::Found);
            (row.state, row.tick, row.is_queued) = (State::Open, tick, true);
            let earlier = mem::replace(&mut row.sibling, NONE);
            if earlier != NONE && self.precedes(last, earlier) {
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
        let mut births = self.key(RowId(a)).iter().zip(self.key(RowId(b)));
        births.find(|(a, b)| a != b).is_none_or(|(a, b)| a < b)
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

impl Index<RowId> for Rows {
    type Output = Row;

    #[inline]
    fn index(&self, id: RowId) -> &Row {
        &self.rows[id.0]
    }
}

impl IndexMut<RowId> for Rows {
    #[inline]
    fn index_mut(&mut self, id: RowId) -> &mut Row {
        &mut self.rows[id.0]
    }
}

impl Recycle for Rows {
    fn empty(&mut self) {
        self.rows.empty();
        self.cells.empty();
        self.births.empty();
        self.free.clear();
        (self.end, self.used, self.len) = (0, 0, 0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn add(rows: &mut Rows, slots: &[u32], births: &[u64]) -> RowId {
        let shape = Shape { columns: births.len() as u16, key: (0, births.len() as u16), width: slots.len() as u16 };
        let (id, cells, ages) = rows.add(0, Tick::START, shape, None).unwrap();
        cells.copy_from_slice(slots);
        ages[..births.len()].copy_from_slice(births);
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
            assert_eq!(heap.top().map(|top| rows.cells(top)[0]), Some(number));
            rows.pop(&mut heap);
        }
        assert_eq!(heap.top(), None);
    }

    #[test]
    fn a_free_row_serves_one_of_its_width() {
        let mut rows = Rows::default();
        let first = add(&mut rows, &[1, 2], &[7]);
        add(&mut rows, &[6], &[6]);
        rows.free(first);
        rows.gather_free();
        assert_ne!(add(&mut rows, &[3], &[8]), first);
        assert_eq!(add(&mut rows, &[4, 5], &[9, 10]), first);
        assert_eq!((rows.slots(first), rows.key(first), rows.len()), (&[4, 5][..], &[9, 10][..], 3));
    }

    #[test]
    fn free_rows_at_the_end_serve_any_width() {
        let mut rows = Rows::default();
        let first = add(&mut rows, &[1, 2], &[7]);
        rows.free(first);
        rows.gather_free();
        assert_eq!((add(&mut rows, &[3], &[8]), rows.end()), (first, 1));
    }
}
