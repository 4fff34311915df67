//! The matches, partial and complete.

mod heap;

use alloc::vec::Vec;
use core::{
    cell::Cell,
    mem,
    ops::{Index, IndexMut},
};

use smallvec::SmallVec;

pub use self::heap::Heap;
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
    pub shape: Shape,
    child: u32,
    /// The next in its heap's list of children, among the rows of its turn, or among the free rows of its width.
    sibling: u32,
}

/// Where things lie in the rows of one node.
#[derive(Clone, Copy, Default)]
pub struct Shape {
    /// How many cells generated code reads.
    pub columns: u16,
    /// Where the tokens that a row was made from end, which come after those.
    pub cells: u16,
    /// Where its words end, which come after those and take two cells each.
    pub width: u16,
}

impl Shape {
    pub fn new(columns: u16, cells: u16, words: usize) -> Self {
        Self { columns, cells, width: cells + 2 * words as u16 }
    }

    /// Whether a row has tokens that can end while their facts stay as they are.
    #[inline(always)]
    pub fn has_tokens(self) -> bool {
        self.cells > self.columns
    }
}

/// A number of 64 bits in two cells.
pub type Word = [u32; 2];

#[inline(always)]
pub fn to_word(number: u64) -> Word {
    [number as u32, (number >> 32) as u32]
}

#[inline(always)]
pub fn from_word(&[low, high]: &Word) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

/// Copies as many cells as both have. The usual few need neither a call nor a loop.
#[inline(always)]
pub fn copy_cells(to: &mut [u32], from: &[u32]) {
    match (to, from) {
        ([to, ..], [from]) => *to = *from,
        ([a, b, ..], [c, d]) => (*a, *b) = (*c, *d),
        (to, from) => to.iter_mut().zip(from).for_each(|(to, from)| *to = *from),
    }
}

/// So many cells with one value. To fill a fixed number takes no call.
#[inline(always)]
pub fn row_of(filler: u32, columns: u16) -> SmallVec<[u32; 8]> {
    let len = columns.into();
    if len <= 8 { SmallVec::from_buf_and_len([filler; 8], len) } else { SmallVec::from_elem(filler, len) }
}

/// All rows. Each has cells: the slots of its facts, and then the tokens that it was made from. One that waits in a heap
/// also has the words by which it is ordered, so the heap stays in order when its facts are gone.
///
/// Nothing links to a row, and it stays after its facts have changed. A free row has [`Tick::NEVER`].
#[derive(Clone, Default)]
pub struct Rows {
    rows: Array<Row>,
    cells: Array<u32>,
    /// The first free row of each width.
    free: Vec<u32>,
    /// The rows from this one on are free, and have no cells.
    end: u32,
    /// How many cells belong to rows.
    used: usize,
    len: usize,
}

/// How many rows are cleared at a time.
const AHEAD: usize = 32;

impl Rows {
    /// How many rows are not free.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn bytes(&self) -> usize {
        self.rows.capacity() * size_of::<Row>() + self.cells.capacity() * 4
    }

    /// No row from this one on is in use.
    pub fn end(&self) -> u32 {
        self.end
    }

    /// Adds a row, if there is memory for it, and gives its cells and words to be filled. It is `Found`, and the
    /// latest of those that are linked to `earlier`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn add(
        &mut self,
        node: NodeId,
        tick: Tick,
        shape: Shape,
        earlier: Option<RowId>,
    ) -> Option<(RowId, &mut [u32])> {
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

        Some((RowId(id), self.cells.span_mut(start, width)))
    }

    #[cold]
    fn grow(&mut self, width: usize) -> Option<()> {
        // Rows and cells are cleared a little ahead of their use, so that untouched memory stays so.
        let (rows, cells) = (self.end as usize + AHEAD, self.used + width + 6 * AHEAD);
        let (tick, state, shape) = (Tick::NEVER, State::Found, Shape::default());
        let free = Row { tick, node: NONE, state, is_queued: false, start: 0, shape, child: NONE, sibling: NONE };
        let has_numbers = cells < NONE as usize && rows < NONE as usize / 2;
        (has_numbers && self.rows.fill_to(rows, free) && self.cells.fill_to(cells, 0)).then_some(())
    }

    /// Copies the facts of a token into a row from a column on, and the token itself into a cell.
    #[inline]
    pub fn copy_token(&mut self, token: RowId, into: RowId, column: u16, cell: Option<u16>) {
        let (Row { start: from, shape, .. }, start) = (self[token], self[into].start);
        let cells = Cell::from_mut(self.cells.as_mut_slice()).as_slice_of_cells();
        let (own, to) = (&cells[from as usize..][..shape.columns.into()], &cells[start as usize..]);
        to[column.into()..].iter().zip(own).for_each(|(to, own)| to.set(own.get()));
        if let Some(cell) = cell {
            to[usize::from(cell)].set(token.0);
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

    /// The same, free of the borrow.
    #[inline(always)]
    pub fn copy_slots(&self, id: RowId) -> SmallVec<[u32; 8]> {
        let Row { start, shape: Shape { columns, .. }, .. } = self[id];
        // To copy a fixed number takes no call.
        match self.cells.as_slice()[start as usize..].first_chunk().filter(|_| columns <= 8) {
            Some(&cells) => SmallVec::from_buf_and_len(cells, columns.into()),
            None => SmallVec::from_slice(self.slots(id)),
        }
    }

    /// The slots of a row, and its tokens.
    #[inline]
    pub fn cells(&self, id: RowId) -> &[u32] {
        self.cells.span(self[id].start, self[id].shape.cells)
    }

    #[inline]
    pub fn set_cell(&mut self, id: RowId, cell: u16, to: u32) {
        let at = self[id].start + u32::from(cell);
        self.cells[at] = to;
    }

    /// The key of a row, which is its place in the firing order, and then any name that it keeps.
    #[inline(always)]
    pub fn words(&self, id: RowId) -> &[Word] {
        let Row { start, shape: Shape { cells, width, .. }, .. } = self[id];
        self.cells.span(start + u32::from(cells), width - cells).as_chunks().0
    }

    /// The cells of a row, and its words.
    #[inline(always)]
    pub fn split_mut(&mut self, id: RowId) -> (&[u32], &mut [Word]) {
        let Row { start, shape, .. } = self[id];
        let (cells, words) = self.cells.span_mut(start, shape.width).split_at_mut(shape.cells.into());
        (cells, words.as_chunks_mut().0)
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

        self.free.clear();
        (self.end, self.used, self.len) = (0, 0, 0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    pub fn add(rows: &mut Rows, slots: &[u32], births: &[u64]) -> RowId {
        let shape = Shape::new(slots.len() as u16, slots.len() as u16, births.len());
        let (id, cells) = rows.add(0, Tick::START, shape, None).unwrap();
        cells.copy_from_slice(&[slots, &Vec::from_iter(births.iter().copied().flat_map(to_word))].concat());
        id
    }

    #[test]
    fn a_free_row_serves_one_of_its_width() {
        let mut rows = Rows::default();
        let first = add(&mut rows, &[1, 2], &[7]);
        add(&mut rows, &[6], &[6]);
        rows.free(first);
        rows.gather_free();
        assert_ne!(add(&mut rows, &[3], &[8]), first);
        assert_eq!(add(&mut rows, &[4, 5], &[9]), first);
        assert_eq!((rows.slots(first), rows.words(first), rows.len()), (&[4, 5][..], &[to_word(9)][..], 3));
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
