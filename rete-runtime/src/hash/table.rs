//! Finds the slot of a fact, or of a bucket, by a hash.
//!
//! This probes linearly through one array, where `hashbrown` has two. In a large table a lookup is then
//! one cache miss, whose address is known from the hash alone, so the misses of a batch can overlap.

use alloc::{vec, vec::Vec};
use core::mem;

use crate::recycle::is_worth_keeping;

#[derive(Clone, Copy)]
struct Cell {
    hash: u32,
    slot: u32,
}

impl Cell {
    const VACANT: Self = Self { hash: u32::MAX, slot: u32::MAX };

    #[inline]
    fn is_vacant(self) -> bool {
        self.slot == Self::VACANT.slot
    }
}

const FIRST_CELLS: usize = 16;

/// A table of slots. It runs no user code.
#[derive(Clone, Default)]
pub(crate) struct Table {
    /// None, or a power of two of them, of which at most five in eight are in use.
    cells: Vec<Cell>,
    used: usize,
}

impl Table {
    /// Where the search for a hash begins. It rises with the hash, so growing goes through memory in order.
    #[inline]
    fn home(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.cells.len() as u64) >> 32) as usize
    }

    #[inline]
    fn wrap(&self, position: usize) -> usize {
        position & (self.cells.len() - 1)
    }

    /// The first position, from a hash's home on, whose cell is vacant or wanted.
    #[inline(always)]
    fn probe(&self, hash: u32, mut wanted: impl FnMut(Cell) -> bool) -> usize {
        let mut position = self.home(hash);
        while !self.cells[position].is_vacant() && !wanted(self.cells[position]) {
            position = self.wrap(position + 1);
        }
        position
    }

    #[inline(always)]
    pub fn find(&self, hash: u32, mut is_it: impl FnMut(u32) -> bool) -> Option<u32> {
        if self.used == 0 {
            return None;
        }
        let cell = self.cells[self.probe(hash, |cell| cell.hash == hash && is_it(cell.slot))];
        (!cell.is_vacant()).then_some(cell.slot)
    }

    /// Reads the first cell that [`find`](Self::find) would, without branching on what it holds.
    #[inline]
    pub fn peek(&self, hash: u32) -> u32 {
        self.cells.get(self.home(hash)).map_or(0, |cell| cell.hash)
    }

    #[inline]
    pub fn insert(&mut self, hash: u32, slot: u32) {
        if self.used >= self.cells.len() / 8 * 5 {
            self.move_to(vec![Cell::VACANT; FIRST_CELLS.max(2 * self.cells.len())]);
        }
        self.place(Cell { hash, slot });
        self.used += 1;
    }

    #[inline]
    fn place(&mut self, cell: Cell) {
        let position = self.probe(cell.hash, |_| false);
        self.cells[position] = cell;
    }

    /// Makes room for more slots, if it is to be had.
    #[inline]
    pub fn reserve(&mut self, more: usize) -> bool {
        self.used + more <= self.cells.len() / 8 * 5 || self.try_resize(self.used + more)
    }

    #[cold]
    fn try_resize(&mut self, used: usize) -> bool {
        let (mut other, length) = (Vec::new(), FIRST_CELLS.max((used.div_ceil(5) * 8).next_power_of_two()));
        let fits = other.try_reserve_exact(length).is_ok();
        if fits {
            other.resize(length, Cell::VACANT);
            self.move_to(other);
        }
        fits
    }

    #[cold]
    fn move_to(&mut self, other: Vec<Cell>) {
        for cell in mem::replace(&mut self.cells, other).into_iter().filter(|cell| !cell.is_vacant()) {
            self.place(cell);
        }
    }

    /// Removes a slot that is in the table.
    pub fn remove(&mut self, hash: u32, slot: u32) {
        self.vacate(self.probe(hash, |cell| cell.slot == slot));
    }

    /// Closes the gap, so that no search passes a vacant cell.
    fn vacate(&mut self, mut gap: usize) {
        let mut next = self.wrap(gap + 1);
        while !self.cells[next].is_vacant() {
            let distance_from = |position: usize| self.wrap(next.wrapping_sub(position));
            if distance_from(self.home(self.cells[next].hash)) >= distance_from(gap) {
                self.cells[gap] = self.cells[next];
                gap = next;
            }
            next = self.wrap(next + 1);
        }
        self.cells[gap] = Cell::VACANT;
        self.used -= 1;
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.used == 0
    }

    pub fn len(&self) -> usize {
        self.used
    }

    pub fn bytes(&self) -> usize {
        self.cells.capacity() * size_of::<Cell>()
    }

    /// Asks once of each slot whether it is to stay. The table shrinks if few do, since to walk it costs all its room.
    pub fn retain(&mut self, mut stays: impl FnMut(u32) -> bool) {
        // From a vacant cell on, no cell moves back across the start.
        let start = self.cells.iter().take_while(|cell| !cell.is_vacant()).count();
        for position in start..start + self.cells.len() {
            let position = self.wrap(position);
            while !self.cells[position].is_vacant() && !stays(self.cells[position].slot) {
                self.vacate(position);
            }
        }
        if self.cells.len() > 8 * self.used.max(64) {
            self.try_resize(2 * self.used);
        }
    }

    /// Keeps the room if it suits a table that has had so many slots.
    pub fn clear(&mut self, needed: usize) {
        if !is_worth_keeping(self.cells.len(), needed) {
            *self = Self::default();
        } else if mem::take(&mut self.used) > 0 {
            self.cells.fill(Cell::VACANT);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slots_are_found_while_their_neighbours_come_and_go() {
        // The hashes collide, and crowd both ends of the table so that their runs wrap round.
        let hash = |slot: u32| (slot % 11).wrapping_sub(7).wrapping_mul(1 << 25);
        let (mut table, mut present) = (Table::default(), [false; 61]);
        for step in 0..2_000_u32 {
            let slot = (step.wrapping_mul(step).wrapping_mul(0x9E37_79B9) >> 8) % 61;
            if mem::replace(&mut present[slot as usize], false) {
                table.remove(hash(slot), slot);
            } else {
                table.insert(hash(slot), slot);
                present[slot as usize] = true;
            }
            for (slot, is_present) in (0..).zip(present) {
                assert_eq!(table.find(hash(slot), |other| other == slot), is_present.then_some(slot));
            }
        }
        let mut asked = Vec::new();
        table.retain(|slot| *asked.push_mut(slot) % 2 == 0);
        asked.sort_unstable();
        assert_eq!(asked, Vec::from_iter((0..61).filter(|&slot| present[slot as usize])));
        assert!(
            asked.into_iter().all(|slot| table.find(hash(slot), |other| other == slot).is_some() == (slot % 2 == 0))
        );
    }
}
