//! Ordered sets of ports, as treaps in the arena.
//!
//! Finding a place and attaching there are separate steps, and removal compares nothing, so a
//! comparison that panics leaves the tree whole.

use core::ops::{Deref, DerefMut};

use super::words::{Local, Words, some};
use crate::program::tree::{COUNT, ENDS, ROOT};

const UP: u32 = 3;
const TREE: u32 = 4;
/// A tree this small takes cells without rotating, which would miss the cache more often than a longer search does.
const SMALL: u32 = 16;

/// A direction, which is also the offset of the child and the end that lie that way.
pub(crate) type Side = u32;
pub(crate) const LOW: Side = 0;
pub(crate) const HIGH: Side = 1;

/// Where a new cell belongs.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    parent: u32,
    side: Side,
}

impl Place {
    /// The place in an empty tree.
    pub const ROOT: Self = Self { parent: 0, side: HIGH };
}

#[inline]
fn priority(cell: u32) -> u32 {
    let mixed = cell.wrapping_mul(0x9E37_79B1);
    (mixed ^ mixed >> 15).wrapping_mul(0x85EB_CA6B)
}

impl<S: Deref<Target = [u32]>> Words<S> {
    #[inline]
    pub fn end(&self, tree: u32, side: Side) -> Option<u32> {
        some(self[tree + ENDS + side])
    }

    #[inline]
    pub fn tree_of(&self, cell: u32) -> u32 {
        self[cell + TREE]
    }

    /// The next cell towards `side`.
    #[inline(always)]
    pub fn step(&self, mut cell: u32, side: Side) -> Option<u32> {
        if let Some(mut next) = some(self[cell + side]) {
            while let Some(nearer) = some(self[next + 1 - side]) {
                next = nearer;
            }
            return Some(next);
        }
        loop {
            let parent = some(self[cell + UP])?;
            if self[parent + side] != cell {
                return Some(parent);
            }
            cell = parent;
        }
    }

    pub fn sorted(&self, tree: u32) -> impl Iterator<Item = u32> {
        core::iter::successors(self.end(tree, LOW), |&cell| self.step(cell, HIGH))
    }

    /// The first cell that is `inside`, which must hold from some cell on towards `side`.
    #[inline]
    pub fn seek(&self, tree: u32, side: Side, mut inside: impl FnMut(u32) -> bool) -> Option<u32> {
        let (mut found, mut cell) = (None, self[tree + ROOT]);
        while cell != 0 {
            if inside(cell) {
                found = Some(cell);
                cell = self[cell + 1 - side];
            } else {
                cell = self[cell + side];
            }
        }
        found
    }

    /// The cell that would come next towards `side`, from a new one at this place.
    pub fn beside(&self, place: Place, side: Side) -> Option<u32> {
        let parent = some(place.parent)?;
        if place.side == side { self.step(parent, side) } else { Some(parent) }
    }

    /// The place after the last cell.
    #[inline]
    pub fn last_place(&self, tree: u32) -> Place {
        Place { parent: self[tree + ENDS + HIGH], side: HIGH }
    }

    /// The place for a new cell that goes `before` some of the others.
    #[inline]
    pub fn place(&self, tree: u32, mut before: impl FnMut(u32) -> bool) -> Place {
        // Matches mostly arrive in their order or its reverse, so the ends are tried first.
        let [root, first, last] = self.read(tree);
        if last == 0 || !before(last) {
            return Place { parent: last, side: HIGH };
        }
        if first == last || before(first) {
            return Place { parent: first, side: LOW };
        }
        let mut parent = root;
        loop {
            let side = if before(parent) { LOW } else { HIGH };
            match some(self[parent + side]) {
                Some(child) => parent = child,
                None => return Place { parent, side },
            }
        }
    }
}

impl<S: DerefMut<Target = [u32]>> Words<S> {
    #[inline(always)]
    pub fn attach(&mut self, tree: u32, Place { parent, side }: Place, cell: u32) {
        let mut words = self.local();
        words.write(cell, [0, 0]);
        words.write(cell + UP, [parent, tree]);
        if parent == 0 { words.write(tree, [cell, cell, cell, 1]) } else { words.hang(tree, parent, side, cell) }
    }

    #[inline(always)]
    pub fn detach(&mut self, cell: u32) {
        let mut words = self.local();
        let [low, high, _, up, tree] = words.read(cell);
        if low | high | up == 0 {
            words.write(tree, [0; 4]);
        } else {
            words.local().unhang(tree, cell);
        }
        words.write(cell + UP, [0, 0]);
    }
}

impl Local<'_> {
    #[inline(never)]
    fn hang(mut self, tree: u32, parent: u32, side: Side, cell: u32) {
        self[parent + side] = cell;
        if self[tree + ENDS + side] == parent {
            self[tree + ENDS + side] = cell;
        }
        self[tree + COUNT] += 1;
        while self[tree + COUNT] > SMALL && self[cell + UP] != 0 && priority(self[cell + UP]) < priority(cell) {
            self.raise(tree, cell);
        }
    }

    #[inline(never)]
    fn unhang(mut self, tree: u32, cell: u32) {
        self[tree + COUNT] -= 1;
        for side in [LOW, HIGH] {
            if self[tree + ENDS + side] == cell {
                self[tree + ENDS + side] = self.step(cell, 1 - side).unwrap_or(0);
            }
        }
        let heir = loop {
            match (self[cell + LOW], self[cell + HIGH]) {
                (0, only) | (only, 0) => break only,
                (low, high) => self.raise(tree, if priority(low) > priority(high) { low } else { high }),
            }
        };
        self.succeed(tree, cell, heir);
    }

    /// Rotates a cell above its parent.
    #[inline(always)]
    fn raise(&mut self, tree: u32, cell: u32) {
        let parent = self[cell + UP];
        let side = Side::from(self[parent + HIGH] == cell);
        let inner = self[cell + 1 - side];
        self[parent + side] = inner;
        if inner != 0 {
            self[inner + UP] = parent;
        }
        self.succeed(tree, parent, cell);
        self[cell + 1 - side] = parent;
        self[parent + UP] = cell;
    }

    /// Hangs `heir` where `cell` hangs.
    #[inline(always)]
    fn succeed(&mut self, tree: u32, cell: u32, heir: u32) {
        let parent = self[cell + UP];
        let pointer = match parent {
            0 => tree + ROOT,
            _ => parent + Side::from(self[parent + HIGH] == cell),
        };
        self[pointer] = heir;
        if heir != 0 {
            self[heir + UP] = parent;
        }
    }
}
