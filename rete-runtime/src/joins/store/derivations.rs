//! The ways in which each inferred fact was derived.

use alloc::vec::Vec;
use core::{iter, mem};

use super::{Array, NONE, Tick, copy_cells, from_word, to_word};
use crate::{plan::NodeId, recycle::Recycle};

/// The row that a fact was derived from, which has since been freed.
#[derive(Clone, Copy)]
pub struct Derivation<'a> {
    pub node: NodeId,
    pub tick: Tick,
    pub cells: &'a [u32],
    /// The next in its list.
    pub next: u32,
}

/// Lists of derivations in one allocation. Like a row, a derivation stays after its premises have changed.
#[derive(Clone, Default)]
pub struct Derivations {
    /// For each: the next, the node, two words of the tick, and the cells.
    words: Array<u32>,
    /// How many of those belong to derivations, free or not.
    used: u32,
    /// The first free one of each width.
    free: Vec<u32>,
    len: usize,
}

const HEADER: u16 = 4;

impl Derivations {
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn bytes(&self) -> usize {
        self.words.capacity() * 4
    }

    /// Makes room for so many more of a width, if it is to be had.
    pub fn reserve(&mut self, more: usize, width: u16) -> bool {
        let end = self.used as usize + more * usize::from(HEADER + width);
        self.free.resize(self.free.len().max(usize::from(width) + 1), NONE);
        end < NONE as usize && self.words.fill_to(end, 0)
    }

    /// Adds one for which there is room, and gives its number.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn add(&mut self, Derivation { node, tick, cells, next }: Derivation<'_>) -> u32 {
        let (free, width) = (&mut self.free[cells.len()], HEADER + cells.len() as u16);
        let id = match self.words.get(*free) {
            Some(&later) => mem::replace(free, later),
            None => {
                self.used += u32::from(width);
                self.used - u32::from(width)
            }
        };
        let ((header, own), [low, high]) =
            (self.words.span_mut(id, width).split_at_mut(HEADER.into()), to_word(tick.0));
        header.copy_from_slice(&[next, node, low, high]);
        copy_cells(own, cells);
        self.len += 1;
        id
    }

    /// `width` gives the number of cells for a node.
    #[inline]
    pub fn get(&self, id: u32, width: impl FnOnce(NodeId) -> u16) -> Option<Derivation<'_>> {
        let &[next, node, low, high] = self.words.get(id).and_then(|_| self.words.span(id, HEADER).as_array())?;
        let cells = self.words.span(id + u32::from(HEADER), width(node));
        Some(Derivation { node, tick: Tick(from_word(&[low, high])), cells, next })
    }

    /// The derivation after one in its list, if there is that one.
    #[inline]
    pub fn next(&self, id: u32) -> u32 {
        self.words.get(id).copied().unwrap_or(NONE)
    }

    /// The link to that.
    #[inline]
    pub fn next_mut(&mut self, id: u32) -> &mut u32 {
        &mut self.words[id]
    }

    /// Moves those that come after one, up to `last`, back by so many places or else to the end of their list.
    pub fn put_back(&mut self, before: u32, last: u32, places: usize) {
        let later = |&id: &u32| Some(self.next(id)).filter(|&next| next != NONE);
        let Some(end) = iter::successors(later(&last), later).take(places).last() else { return };
        [self.words[before], self.words[last], self.words[end]] = [last, end, before].map(|id| self.next(id));
    }

    /// Frees one that is in no list.
    pub fn free(&mut self, id: u32, width: usize) {
        self.words[id] = mem::replace(&mut self.free[width], id);
        self.len -= 1;
    }
}

impl Recycle for Derivations {
    fn empty(&mut self) {
        self.words.empty();
        self.free.clear();
        (self.used, self.len) = (0, 0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_room_of_a_derivation_is_used_again() {
        let (mut all, tick) = (Derivations::default(), Tick(1 << 40));
        assert!(all.reserve(2, 2));
        let first = all.add(Derivation { node: 7, tick, cells: &[1, 2], next: NONE });
        let second = all.add(Derivation { node: 7, tick, cells: &[3, 4], next: NONE });
        all.free(first, 2);
        assert_eq!(all.add(Derivation { node: 8, tick, cells: &[5, 6], next: second }), first);
        let read = all.get(first, |_| 2).unwrap();
        assert_eq!((read.node, read.tick, read.cells, read.next, all.len()), (8, tick, &[5, 6][..], second, 2));
        assert!(all.get(NONE, |_| 2).is_none());
    }
}
