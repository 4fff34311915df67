//! Keeps slots in order: the facts of a bucket for queries, or the members of a large group.

mod oldest;

use core::{iter, mem};

use super::{Array, List, NONE};
use crate::{hash::stir, recycle::Recycle};

/// For each slot, its place in a treap. Each root is kept by the *owner* of its tree.
///
/// A slot's priority is a hash of its number, and no higher than its parent's. To remove one compares nothing.
#[derive(Clone)]
pub struct Trees<O> {
    links: Array<Link<O>>,
    /// For each slot, the oldest in its subtree. It is empty unless that is wanted.
    oldest: Array<u32>,
}

#[derive(Clone, Copy)]
struct Link<O> {
    owner: Option<O>,
    parent: u32,
    /// The earlier, and the later.
    children: [u32; 2],
}

impl<O> Link<O> {
    const UNPLACED: Self = Self { owner: None, parent: NONE, children: [NONE; 2] };
}

impl<O> Default for Trees<O> {
    fn default() -> Self {
        Self { links: Array::default(), oldest: Array::default() }
    }
}

/// Where a new leaf goes: under a parent, unless it is the root, and on the later side or not.
#[derive(Clone, Copy)]
pub struct Place(u32, bool);

fn priority(slot: u32) -> u64 {
    stir(0, slot.into())
}

impl<O: Copy> Trees<O> {
    pub fn bytes(&self) -> usize {
        self.links.capacity() * size_of::<Link<O>>() + self.oldest.capacity() * 4
    }

    /// Makes room to place a slot, if it is to be had.
    pub fn reserve(&mut self, slot: u32) -> bool {
        self.links.reach(slot, Link::UNPLACED)
    }

    /// Whether it has ever had room for a slot.
    #[inline]
    pub fn is_in_use(&self) -> bool {
        !self.links.is_empty()
    }

    /// The owner of the tree that a slot is in.
    #[inline]
    pub fn owner(&self, slot: u32) -> Option<O> {
        self.links.get(slot)?.owner
    }

    /// The place after all slots that are `earlier`, and the first slot that is not.
    #[inline]
    pub fn seek(&self, mut at: u32, is_earlier: impl Fn(u32) -> bool) -> (Place, Option<u32>) {
        let (mut place, mut first) = (Place(NONE, false), None);
        while let Some(link) = self.links.get(at) {
            place = Place(at, is_earlier(at));
            first = if place.1 { first } else { Some(at) };
            at = link.children[usize::from(place.1)];
        }
        (place, first)
    }

    /// A slot, and all after it in its tree.
    #[inline]
    pub fn from(&self, first: Option<u32>) -> impl Iterator<Item = u32> {
        iter::successors(first, |&slot| self.after(slot))
    }

    #[inline]
    pub fn after(&self, slot: u32) -> Option<u32> {
        self.beside(slot, true)
    }

    pub fn before(&self, slot: u32) -> Option<u32> {
        self.beside(slot, false)
    }

    #[inline(always)]
    fn beside(&self, mut slot: u32, is_later: bool) -> Option<u32> {
        let child = self.links[slot].children[usize::from(is_later)];
        if child != NONE {
            return Some(self.seek(child, |_| !is_later).0.0);
        }
        loop {
            let parent = self.links[slot].parent;
            if self.links.get(parent)?.children[usize::from(!is_later)] == mem::replace(&mut slot, parent) {
                return Some(parent);
            }
        }
    }

    /// Puts a slot for which there is [room](Self::reserve) in a tree.
    pub fn insert(&mut self, slot: u32, Place(parent, is_later): Place, owner: O, tree: &mut List) {
        debug_assert!(self.owner(slot).is_none());
        tree.len += 1;
        self.links[slot] = Link { owner: Some(owner), parent, ..Link::UNPLACED };
        *self.links.get_mut(parent).map_or(&mut tree.head, |parent| &mut parent.children[usize::from(is_later)]) = slot;
        while self.links[slot].parent != NONE && priority(self.links[slot].parent) < priority(slot) {
            self.rotate_up(slot, &mut tree.head);
        }
    }

    /// Takes a slot out of the tree that it is in, and gives the lowest slot that it was under.
    pub fn remove(&mut self, slot: u32, tree: &mut List) -> u32 {
        tree.len -= 1;
        while let Some(child) =
            self.links[slot].children.into_iter().filter(|&child| child != NONE).max_by_key(|&child| priority(child))
        {
            self.rotate_up(child, &mut tree.head);
        }
        *self.link_to(slot, &mut tree.head) = NONE;
        mem::replace(&mut self.links[slot], Link::UNPLACED).parent
    }

    fn link_to<'a>(&'a mut self, slot: u32, root: &'a mut u32) -> &'a mut u32 {
        let parent = self.links[slot].parent;
        self.links.get_mut(parent).map_or(root, |parent| &mut parent.children[usize::from(parent.children[1] == slot)])
    }

    /// Has a slot change places with its parent.
    fn rotate_up(&mut self, slot: u32, root: &mut u32) {
        let parent = self.links[slot].parent;
        let side = usize::from(self.links[parent].children[1] == slot);
        *self.link_to(parent, root) = slot;
        let inner = mem::replace(&mut self.links[slot].children[1 - side], parent);
        self.links[parent].children[side] = inner;
        self.links[slot].parent = mem::replace(&mut self.links[parent].parent, slot);
        if let Some(inner) = self.links.get_mut(inner) {
            inner.parent = parent;
        }
    }
}

impl<O> Recycle for Trees<O> {
    fn empty(&mut self) {
        self.links.empty();
        self.oldest.empty();
    }
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;
    use core::cell::Cell;

    use super::{super::Buckets, *};

    #[test]
    fn slots_stay_in_order_and_few_steps_from_the_root() {
        let (mut trees, mut buckets) = (Trees::default(), Buckets::default());
        let bucket = buckets.add(0, 7, 1).unwrap();
        for slot in 0..1000 {
            assert!(trees.reserve(slot));
            let (place, _) = trees.seek(buckets[(bucket, 0)].first(), |other| other < slot);
            trees.insert(slot, place, bucket, &mut buckets[(bucket, 0)]);
        }
        (0..1000).filter(|slot| slot % 3 != 0).for_each(|slot| _ = trees.remove(slot, &mut buckets[(bucket, 0)]));

        let steps = Cell::new(0);
        let (_, first) =
            trees.seek(buckets[(bucket, 0)].first(), |slot| steps.replace(steps.get() + 1) < 1000 && slot < 500);
        assert_eq!(Vec::from_iter(trees.from(first)), Vec::from_iter((501..1000).step_by(3)));
        assert!(steps.get() < 25 && buckets[(bucket, 0)].len() == 334);
    }
}
