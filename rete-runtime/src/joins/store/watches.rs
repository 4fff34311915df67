//! Who has to hear when an entry of a memory ends.

use core::mem;

use hashbrown::HashMap;

use super::{Array, List, NONE, RowId};
use crate::recycle::Recycle;

/// Something that a row is made from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Premise {
    /// A slot in an alpha memory.
    Member(u32, u32),
    Token(RowId),
}

/// An inferred fact, by its type and slot, or a member of a group, by the table of its collector and its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Watcher {
    pub table: u32,
    pub id: u32,
}

/// A list of watchers for each premise. Nothing leaves a list by itself, so a watcher may be woken for no reason.
#[derive(Clone, Default)]
pub struct Watches {
    /// Each with the next in its list, or among those that are free.
    links: Array<(Watcher, u32)>,
    free: List,
    firsts: Firsts,
    /// About how many links are of watchers that have gone.
    pub stale: usize,
}

/// The first link of each premise.
#[derive(Clone, Default)]
struct Firsts {
    /// By alpha memory and slot.
    of_members: Array<Array<u32>>,
    /// Tokens, and reference facts, of which one engine watches few.
    of_others: Others,
}

type Others = HashMap<Premise, u32, foldhash::fast::FixedState>;

impl Firsts {
    #[inline(always)]
    fn get_mut(&mut self, premise: Premise) -> Option<&mut u32> {
        if let Premise::Member(alpha, slot) = premise
            && let Some(first) = self.of_members.get_mut(alpha).and_then(|firsts| firsts.get_mut(slot))
        {
            return Some(first);
        }
        if self.of_others.is_empty() { None } else { find(&mut self.of_others, premise) }
    }

    /// Gives a premise an empty list, if there is room.
    fn reach(&mut self, premise: Premise, is_reference: impl Fn(u32) -> bool) -> bool {
        match premise {
            Premise::Member(alpha, slot) if !is_reference(alpha) => {
                self.of_members.fill_to(alpha as usize + 1, Array::default())
                    && self.of_members[alpha].reach(slot, NONE)
            }
            _ => self.of_others.try_reserve(1).map(|()| self.of_others.insert(premise, NONE)).is_ok(),
        }
    }
}

#[inline(never)]
fn find(others: &mut Others, premise: Premise) -> Option<&mut u32> {
    others.get_mut(&premise)
}

impl Watches {
    #[inline]
    pub fn len(&self) -> usize {
        self.links.len() - self.free.len()
    }

    pub fn bytes(&self) -> usize {
        let firsts: usize = self.firsts.of_members.iter().map(|firsts| firsts.capacity() * 4).sum();
        self.links.capacity() * size_of::<(Watcher, u32)>() + firsts + self.firsts.of_others.allocation_size()
    }

    /// About how many links take as much memory as it holds.
    pub fn room(&self) -> usize {
        self.bytes() / size_of::<(Watcher, u32)>()
    }

    /// Gives whether there was memory for it. `is_reference` says that of an alpha memory.
    #[inline(always)]
    pub fn add(&mut self, premise: Premise, watcher: Watcher, is_reference: impl Fn(u32) -> bool + Copy) -> bool {
        let Some(first) = self.firsts.get_mut(premise) else { return self.add_first(premise, watcher, is_reference) };
        if let Some(free) = self.links.get_mut(self.free.head) {
            let next = mem::replace(first, self.free.head);
            self.free = List { head: mem::replace(free, (watcher, next)).1, len: self.free.len - 1 };
        } else if self.links.try_reserve(1).is_ok() {
            let next = mem::replace(first, self.links.end());
            self.links.push((watcher, next));
        } else {
            return false;
        }
        true
    }

    #[inline(never)]
    fn add_first(&mut self, premise: Premise, watcher: Watcher, is_reference: impl Fn(u32) -> bool + Copy) -> bool {
        self.firsts.reach(premise, is_reference) && self.add(premise, watcher, is_reference)
    }

    /// Forgets all watchers, and keeps all room.
    pub fn clear(&mut self) {
        self.links.clear();
        self.firsts.of_members.iter_mut().for_each(|firsts| firsts.fill(NONE));
        self.firsts.of_others.clear();
        (self.free, self.stale) = (List::default(), 0);
    }

    /// Takes one watcher off a premise.
    #[inline]
    pub fn pop(&mut self, premise: Premise) -> Option<Watcher> {
        let first = self.firsts.get_mut(premise)?;
        let (watcher, next) =
            self.links.get_mut(*first).map(|link| (link.0, mem::replace(&mut link.1, self.free.head)))?;
        self.free = List { head: mem::replace(first, next), len: self.free.len + 1 };
        Some(watcher)
    }
}

impl Recycle for Watches {
    fn empty(&mut self) {
        self.links.empty();
        self.firsts.of_members.iter_mut().for_each(|firsts| firsts.empty());
        self.firsts.of_others.empty();
        (self.free, self.stale) = (List::default(), 0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_premise_wakes_its_own_watchers_once() {
        let (mut watches, premises) = (Watches::default(), [Premise::Member(2, 40), Premise::Token(RowId(40))]);
        (0..3).for_each(|id| assert!(watches.add(premises[id as usize % 2], Watcher { table: 0, id }, |_| false)));
        assert_eq!(watches.pop(Premise::Member(1, 40)), None);
        assert_eq!(
            [0, 0, 0, 1].map(|at| watches.pop(premises[at]).map(|own| own.id)),
            [Some(2), Some(0), None, Some(1)]
        );
        assert_eq!(watches.len(), 0);
    }
}
