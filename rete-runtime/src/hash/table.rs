//! Finds the slot of a fact, or of a bucket, by a hash.
//!
//! This probes linearly through one array, where `hashbrown` has two. In a large table a lookup is then
//! one cache miss, whose address is known from the hash alone, so the misses of a batch can overlap.

use alloc::vec::Vec;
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

/// How many cells hold so many slots.
fn length_for(used: usize) -> usize {
    FIRST_CELLS.max((used.div_ceil(5) * 8).next_power_of_two())
}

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
            self.grow_to(FIRST_CELLS.max(2 * self.cells.len()));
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
        self.used + more <= self.cells.len() / 8 * 5 || self.try_grow(self.used + more)
    }

    #[cold]
    fn try_grow(&mut self, used: usize) -> bool {
        let length = length_for(used);
        self.cells.try_reserve_exact(length - self.cells.len()).map(|()| self.grow_to(length)).is_ok()
    }

    /// Grows in place, so that the old cells do not lie beside the new ones. The last cell moves first.
    #[cold]
    fn grow_to(&mut self, length: usize) {
        let (old, mut put_off) = (self.cells.len(), Vec::new());
        self.cells.resize(length, Cell::VACANT);
        for position in (0..old).rev() {
            let cell = mem::replace(&mut self.cells[position], Cell::VACANT);
            if cell.is_vacant() {
                continue;
            }
            // Near the two ends, a search may pass cells that have yet to move.
            let home = self.home(cell.hash);
            match self.cells[home..].iter_mut().find(|other| other.is_vacant()).filter(|_| home >= position) {
                Some(vacant) => *vacant = cell,
                None => put_off.push(cell),
            }
        }
        put_off.into_iter().for_each(|cell| self.place(cell));
    }

    #[cold]
    fn shrink(&mut self) {
        let mut other = Vec::new();
        if other.try_reserve_exact(length_for(2 * self.used)).is_ok() {
            other.resize(length_for(2 * self.used), Cell::VACANT);
            mem::replace(&mut self.cells, other)
                .into_iter()
                .filter(|cell| !cell.is_vacant())
                .for_each(|cell| self.place(cell));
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
            self.shrink();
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
