//! Who has to hear when an entry of a memory ends.

use alloc::vec::Vec;
use core::mem;

use hashbrown::HashMap;

use super::{Array, NONE, Pool, RowId};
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
    links: Pool<(Watcher, u32)>,
    /// By alpha memory and slot, the first link.
    of_members: Vec<Array<u32>>,
    of_tokens: HashMap<RowId, u32, foldhash::fast::FixedState>,
    /// About how many links are of watchers that have gone.
    pub stale: usize,
}

impl Watches {
    #[inline]
    pub fn len(&self) -> usize {
        self.links.len()
    }

    pub fn bytes(&self) -> usize {
        let firsts: usize = self.of_members.iter().map(|firsts| firsts.capacity() * 4).sum();
        self.links.bytes() + firsts + self.of_tokens.allocation_size()
    }

    /// Gives whether there was memory for it.
    #[inline]
    pub fn add(&mut self, premise: Premise, watcher: Watcher) -> bool {
        let first = match premise {
            Premise::Member(alpha, slot) => {
                if self.of_members.len() <= alpha as usize {
                    self.of_members.resize(alpha as usize + 1, Array::default());
                }
                let firsts = &mut self.of_members[alpha as usize];
                firsts.reach(slot, NONE).then(|| &mut firsts[slot])
            }
            Premise::Token(id) => self.of_tokens.try_reserve(1).ok().map(|()| self.of_tokens.entry(id).or_insert(NONE)),
        };
        first.zip(self.links.reserve()).map(|(first, _)| *first = self.links.add((watcher, *first))).is_some()
    }

    /// Forgets all watchers, and keeps all room.
    pub fn clear(&mut self) {
        self.links.clear();
        self.of_members.iter_mut().for_each(|firsts| firsts.fill(NONE));
        self.of_tokens.clear();
        self.stale = 0;
    }

    /// Takes one watcher off a premise.
    #[inline]
    pub fn pop(&mut self, premise: Premise) -> Option<Watcher> {
        let first = match premise {
            Premise::Member(alpha, slot) => self.of_members.get_mut(alpha as usize)?.get_mut(slot)?,
            Premise::Token(id) => self.of_tokens.get_mut(&id)?,
        };
        let &(watcher, next) = self.links.get(*first)?;
        self.links.free(mem::replace(first, next));
        Some(watcher)
    }
}

impl Recycle for Watches {
    fn empty(&mut self) {
        self.links.empty();
        self.of_members.iter_mut().for_each(|firsts| firsts.empty());
        self.of_tokens.empty();
        self.stale = 0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_premise_wakes_its_own_watchers_once() {
        let (mut watches, premises) = (Watches::default(), [Premise::Member(2, 40), Premise::Token(RowId(40))]);
        (0..3).for_each(|id| assert!(watches.add(premises[id as usize % 2], Watcher { table: 0, id })));
        assert_eq!(watches.pop(Premise::Member(1, 40)), None);
        assert_eq!(
            [0, 0, 0, 1].map(|at| watches.pop(premises[at]).map(|own| own.id)),
            [Some(2), Some(0), None, Some(1)]
        );
        assert_eq!(watches.len(), 0);
    }
}
