//! Finds the slot of a keyed fact or a set member by the hash of its identity.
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
pub(super) struct Identities {
    /// None, or a power of two of them, of which at most five in eight are in use.
    cells: Vec<Cell>,
    used: usize,
    /// The hash of each slot.
    hashes: Vec<u32>,
}

impl Identities {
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
    #[inline]
    fn probe(&self, hash: u32, wanted: impl Fn(Cell) -> bool) -> usize {
        let mut position = self.home(hash);
        while !self.cells[position].is_vacant() && !wanted(self.cells[position]) {
            position = self.wrap(position + 1);
        }
        position
    }

    #[inline]
    pub fn find(&self, hash: u32, is_it: impl Fn(u32) -> bool) -> Option<u32> {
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
        match self.hashes.get_mut(slot as usize) {
            Some(stored) => *stored = hash,
            None => {
                self.hashes.resize(slot as usize, 0);
                self.hashes.push(hash);
            }
        }
    }

    #[inline]
    fn place(&mut self, cell: Cell) {
        let position = self.probe(cell.hash, |_| false);
        self.cells[position] = cell;
    }

    /// Makes room for more slots, all below `slots`, if it is to be had.
    #[inline]
    pub fn reserve(&mut self, more: usize, slots: usize) -> bool {
        (self.used + more <= self.cells.len() / 8 * 5 || self.try_grow(self.used + more))
            && self.hashes.try_reserve(slots.saturating_sub(self.hashes.len())).is_ok()
    }

    #[cold]
    fn try_grow(&mut self, used: usize) -> bool {
        let (mut larger, length) = (Vec::new(), FIRST_CELLS.max((used.div_ceil(5) * 8).next_power_of_two()));
        let fits = larger.try_reserve_exact(length).is_ok();
        if fits {
            larger.resize(length, Cell::VACANT);
            self.move_to(larger);
        }
        fits
    }

    #[cold]
    fn move_to(&mut self, larger: Vec<Cell>) {
        for cell in mem::replace(&mut self.cells, larger).into_iter().filter(|cell| !cell.is_vacant()) {
            self.place(cell);
        }
    }

    /// Removes a slot that is in the table, and closes the gap, so that no search passes a vacant cell.
    pub fn remove(&mut self, slot: u32) {
        let mut gap = self.probe(self.hashes[slot as usize], |cell| cell.slot == slot);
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

    pub fn clear(&mut self) {
        if !is_worth_keeping(self.cells.len(), self.hashes.len()) {
            *self = Self::default();
        } else if mem::take(&mut self.used) > 0 {
            self.cells.fill(Cell::VACANT);
        }
        self.hashes.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slots_are_found_while_their_neighbours_come_and_go() {
        // The hashes collide, and crowd both ends of the table so that their runs wrap round.
        let hash = |slot: u32| (slot % 11).wrapping_sub(7).wrapping_mul(1 << 25);
        let (mut table, mut present) = (Identities::default(), [false; 61]);
        for step in 0..2_000_u32 {
            let slot = (step.wrapping_mul(step).wrapping_mul(0x9E37_79B9) >> 8) % 61;
            if mem::replace(&mut present[slot as usize], false) {
                table.remove(slot);
            } else {
                table.insert(hash(slot), slot);
                present[slot as usize] = true;
            }
            for (slot, is_present) in (0..).zip(present) {
                assert_eq!(table.find(hash(slot), |other| other == slot), is_present.then_some(slot));
            }
        }
    }
}
