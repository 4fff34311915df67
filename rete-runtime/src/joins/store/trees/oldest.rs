//! Finds the oldest slots in a range of a tree, without walking the range.
//!
//! Each slot knows the oldest in its subtree. Whoever wants that has to report each insertion and each removal.

use alloc::collections::BinaryHeap;
use core::{cmp::Reverse, iter};

use super::{NONE, Trees};

/// What is left to search of a range.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Slot(u32),
    /// Its root, and whether it may reach past the start of the range, and past the end.
    Subtree(u32, [bool; 2]),
}

impl<O: Copy> Trees<O> {
    /// Makes room for the age of a slot, if it is to be had.
    pub fn reserve_age(&mut self, slot: u32) -> bool {
        self.oldest.reach(slot, NONE)
    }

    /// Takes in a slot that has just been inserted.
    pub fn date_inserted(&mut self, slot: u32, birth: impl Fn(u32) -> u64) {
        // Those that it rose past now form the inner edges of its two subtrees.
        for side in [0, 1] {
            let inwards = |&at: &u32| Some(self.links[at].children[1 - side]).filter(|&child| child != NONE);
            let child = Some(self.links[slot].children[side]).filter(|&child| child != NONE);
            self.date_path(iter::successors(child, inwards).last().unwrap_or(slot), slot, &birth);
        }
        self.date_path(slot, NONE, &birth);
    }

    /// Takes in a removal from under a slot.
    pub fn date_removed(&mut self, parent: u32, birth: impl Fn(u32) -> u64) {
        self.date_path(parent, NONE, &birth);
    }

    fn date_path(&mut self, mut at: u32, end: u32, birth: &impl Fn(u32) -> u64) {
        while at != end {
            let below = self.links[at].children.into_iter().filter_map(|child| self.oldest.get(child).copied());
            self.oldest[at] = below.fold(at, |oldest, other| if birth(other) < birth(oldest) { other } else { oldest });
            at = self.links[at].parent;
        }
    }

    /// The slots of a tree that lie neither before a range nor after it, oldest first.
    pub fn oldest_within(
        &self,
        root: u32,
        (is_before, is_after): (impl Fn(u32) -> bool, impl Fn(u32) -> bool),
        birth: impl Fn(u32) -> u64,
    ) -> impl Iterator<Item = u32> {
        let dated = move |part| {
            let oldest = match part {
                Part::Slot(slot) => slot,
                Part::Subtree(root, _) => *self.oldest.get(root)?,
            };
            Some(Reverse((birth(oldest), part)))
        };
        let mut parts = BinaryHeap::from_iter(dated(Part::Subtree(root, [true; 2])));
        iter::from_fn(move || {
            loop {
                let (at, [may_be_before, may_be_after]) = match parts.pop()?.0.1 {
                    Part::Slot(slot) => return Some(slot),
                    Part::Subtree(root, ends) => (root, ends),
                };
                let [earlier, later] = self.links[at].children;
                if may_be_before && is_before(at) {
                    parts.extend(dated(Part::Subtree(later, [true, may_be_after])));
                } else if may_be_after && is_after(at) {
                    parts.extend(dated(Part::Subtree(earlier, [may_be_before, true])));
                } else {
                    let earlier = Part::Subtree(earlier, [may_be_before, false]);
                    let later = Part::Subtree(later, [false, may_be_after]);
                    parts.extend([earlier, Part::Slot(at), later].into_iter().filter_map(&dated));
                }
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use super::*;
    use crate::{hash::stir, joins::store::List};

    #[test]
    fn a_range_is_listed_by_age_after_insertions_and_removals() {
        let (mut trees, mut tree) = (Trees::default(), List::default());
        let (value, birth) = (|slot: u32| stir(1, slot.into()) % 100, |slot: u32| stir(2, slot.into()));
        for slot in 0..500 {
            assert!(trees.reserve(slot) && trees.reserve_age(slot));
            let (place, _) = trees.seek(tree.first(), |other| value(other) <= value(slot));
            trees.insert(slot, place, (), &mut tree);
            trees.date_inserted(slot, birth);
        }
        for slot in (0..500).step_by(3) {
            let parent = trees.remove(slot, &mut tree);
            trees.date_removed(parent, birth);
        }
        for range in [0..100, 20..21, 35..80, 50..50] {
            let mut expected = Vec::from_iter((0..500).filter(|&slot| slot % 3 != 0 && range.contains(&value(slot))));
            expected.sort_by_key(|&slot| birth(slot));
            let ends = (|slot| value(slot) < range.start, |slot| value(slot) >= range.end);
            assert_eq!(Vec::from_iter(trees.oldest_within(tree.first(), ends, birth)), expected);
        }
    }
}
