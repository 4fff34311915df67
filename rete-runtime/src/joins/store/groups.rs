//! The groups of one collector, and their members.

use alloc::{vec, vec::Vec};
use core::{iter, mem};

use super::{Array, Entry, List, NONE, Place, Pool, Trees, Word};
use crate::{compare::Difference, hash::Table, recycle::Recycle};

/// An entry of a memory, in a group.
#[derive(Clone, Copy)]
pub struct Member {
    pub entry: Entry,
    /// [`NONE`] once it has left.
    pub group: u32,
    /// The collector's input that it came by.
    pub feed: u16,
    pub is_token: bool,
    /// Whether it only keeps its group in being, and is not in its list.
    pub is_keeper: bool,
    /// Whether it is among the best, where several are wanted.
    pub is_top: bool,
    previous: u32,
    next: u32,
}

impl Member {
    #[inline]
    pub fn new(entry: Entry, group: u32, feed: u16, is_token: bool, is_keeper: bool) -> Self {
        Self { entry, group, feed, is_token, is_keeper, is_top: false, previous: NONE, next: NONE }
    }
}

/// The members that have one key. It outlives them until its collector's turn, so one that empties and fills again
/// within a cycle is still the same group.
#[derive(Clone, Copy)]
pub struct Group {
    /// The ends of the list of its members, which is oldest first if that matters.
    pub first: u32,
    pub last: u32,
    pub count: u32,
    pub keepers: u32,
    /// The group that it was formed for, in the collector of its scopes.
    pub scope: u32,
    key: Option<GroupKey>,
    hash: u32,
    /// No member has an age that begins with a greater number.
    pub latest: u64,
    /// The count that was last published, or how many members are among the best.
    pub shown_count: u32,
    /// A bit for each input, of which there are at most 32, that has lost a member since it was last published.
    left: u32,
    /// How its result differs from the one that is shown.
    pub change: Difference,
    is_dirty: bool,
    pub has_new_first: bool,
    /// Whether all members are in its trees, as they are once it has been large.
    pub is_sorted: bool,
    /// Whether a panic has left its aggregates in doubt.
    pub is_stale: bool,
    /// Whether its key equals itself, as a NaN does not.
    pub joins_itself: bool,
    /// The number of the cycle after the one in which its result last became new.
    pub renewed: u64,
    /// What stands for its key in any engine, and what that has in common with equal keys.
    pub digests: (u64, u64),
    /// Whether the first of those is its own, since the key shows in neither a hash nor a text.
    pub is_nameless: bool,
}

/// Whether the accumulator at a place sees the members of a group. Each after the first stands for an aggregate that is
/// joined on the group's key, and so sees none if that does not equal itself.
#[inline]
pub fn sees_members(at: usize, joins_itself: bool) -> bool {
    at == 0 || joins_itself
}

/// What tells a group from the others of its collector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GroupKey {
    Word(Word),
    /// Any other is stored under this number.
    Stored(u32),
}

/// One order of a group's members.
#[derive(Clone, Copy)]
pub struct Ranking {
    /// The first in that order, unless it `is_lost` or the group `is_sorted`. Where several are wanted, the last of them.
    pub best: u32,
    pub is_lost: bool,
    /// Whether the best has changed since it was last published.
    pub is_new: bool,
    pub tree: List,
}

/// Each member is in the list of its group. A group that has changed is dirty until it is published.
#[derive(Clone, Default)]
pub struct Groups {
    pub members: Pool<Member>,
    pub groups: Pool<Group>,
    known: Table,
    /// For each group, one for the age of its members and one for each rank.
    rankings: Array<Ranking>,
    pub trees: Vec<Trees<()>>,
    /// The entries that have yet to become members, with their inputs. The last comes first.
    pub arrivals: Vec<(u16, Entry)>,
    /// The members that have left, with their groups. Their items have yet to be taken out.
    pub leavers: Vec<(u32, u32)>,
    /// Whether it is listed among the collectors that have lost members in this cycle.
    pub is_deserted: bool,
    pub dirty: Vec<u32>,
    /// The members that have come to be among the best, and are not yet shown.
    pub entrants: Vec<u32>,
    /// Whether the members of a group are kept in order of age, once that is known.
    pub is_ordered: Option<bool>,

    /// How many results it has shown.
    pub births: u64,
}

impl Groups {
    pub fn new(ranks: usize) -> Self {
        Self { trees: vec![Trees::default(); 1 + ranks], ..Self::default() }
    }

    pub fn bytes(&self) -> usize {
        let trees: usize = self.trees.iter().map(Trees::bytes).sum();
        self.members.bytes()
            + self.groups.bytes()
            + self.known.bytes()
            + self.rankings.capacity() * size_of::<Ranking>()
            + trees
    }

    #[inline]
    pub fn find(&self, hash: u32, mut has_key: impl FnMut(GroupKey) -> bool) -> Option<u32> {
        self.known.find(hash, |group| self.groups[group].key.is_some_and(&mut has_key))
    }

    /// Makes room for a member to come and to leave, if it is to be had, and gives the number that it will get.
    #[inline]
    pub fn reserve_member(&mut self) -> Option<u32> {
        let id = self.members.reserve()?;
        self.leavers.try_reserve((id as usize + 1).saturating_sub(self.leavers.len())).ok().map(|()| id)
    }

    /// Frees the number of a member that has left, and gives its group.
    #[inline]
    pub fn pop_leaver(&mut self) -> Option<u32> {
        self.leavers.pop().map(|(member, group)| {
            self.members.free(member);
            group
        })
    }

    /// Makes room for a group, if it is to be had, and gives the number that it will get.
    pub fn reserve_group(&mut self) -> Option<u32> {
        let id = self.groups.reserve()?;
        let has_room = self.known.reserve(1)
            && self.rankings.reach((id + 1) * self.trees.len() as u32, Ranking::EMPTY)
            && self.dirty.try_reserve((id as usize + 1).saturating_sub(self.dirty.len())).is_ok();
        has_room.then_some(id)
    }

    /// Adds a group for which there is room. One with no key is never found.
    pub fn open(&mut self, scope: u32, key: Option<GroupKey>, hash: u32) -> u32 {
        let id = self.groups.add(Group {
            first: NONE,
            last: NONE,
            count: 0,
            keepers: 0,
            scope,
            key,
            hash,
            latest: 0,
            shown_count: 0,
            left: 0,
            change: Difference::None,
            is_dirty: false,
            has_new_first: false,
            is_sorted: false,
            is_stale: false,
            joins_itself: true,
            renewed: 0,
            digests: (0, 0),
            is_nameless: false,
        });
        (0..self.trees.len()).for_each(|order| *self.ranking_mut(id, order) = Ranking::EMPTY);
        key.into_iter().for_each(|_| self.known.insert(hash, id));
        id
    }

    /// Frees an empty group that is not dirty, and gives its key.
    pub fn close(&mut self, id: u32) -> Option<GroupKey> {
        let Group { key, hash, count, is_dirty, .. } = self.groups[id];
        debug_assert!(count == 0 && !is_dirty);
        self.groups.free(id);
        key.inspect(|_| self.known.remove(hash, id))
    }

    #[inline]
    pub fn ranking(&self, group: u32, order: usize) -> &Ranking {
        &self.rankings[group * self.trees.len() as u32 + order as u32]
    }

    #[inline]
    pub fn ranking_mut(&mut self, group: u32, order: usize) -> &mut Ranking {
        &mut self.rankings[group * self.trees.len() as u32 + order as u32]
    }

    /// Puts a member in one of its group's trees.
    pub fn place(&mut self, member: u32, group: u32, order: usize, place: Place) {
        let at = group * self.trees.len() as u32 + order as u32;
        self.trees[order].insert(member, place, (), &mut self.rankings[at].tree);
    }

    /// Has a group be dirty, and gives it.
    #[inline]
    pub fn mark(&mut self, id: u32) -> &Group {
        let group = &mut self.groups[id];
        if !mem::replace(&mut group.is_dirty, true) {
            self.dirty.push(id);
        }
        group
    }

    /// Notes that the last dirty group has been published.
    #[inline]
    pub fn unmark_last(&mut self) {
        if let Some(id) = self.dirty.pop() {
            let group = &mut self.groups[id];
            (group.is_dirty, group.has_new_first, group.left, group.change) = (false, false, 0, Difference::None);
        }
    }

    /// Whether a group has lost a member of one input since it was last published.
    pub fn has_lost(&self, group: u32, feed: u16) -> bool {
        self.groups[group].left >> feed & 1 != 0
    }

    /// The members of a group, in order.
    pub fn list(&self, group: u32) -> impl Iterator<Item = u32> {
        let known = |member| Some(member).filter(|&member| member != NONE);
        iter::successors(known(self.groups[group].first), move |&member| known(self.members[member].next))
    }

    /// The member before another.
    #[inline]
    pub fn previous(&self, member: u32) -> u32 {
        self.members[member].previous
    }

    /// Adds a member before another, or else last.
    #[inline(always)]
    pub fn link(&mut self, member: Member, next: u32) -> u32 {
        let group = &mut self.groups[member.group];
        if member.is_keeper {
            group.keepers += 1;
            return self.members.add(member);
        }
        let previous = self.members.get(next).map_or(group.last, |next| next.previous);
        let id = self.members.add(Member { previous, next, ..member });
        *self.members.get_mut(previous).map_or(&mut group.first, |previous| &mut previous.next) = id;
        *self.members.get_mut(next).map_or(&mut group.last, |next| &mut next.previous) = id;
        (group.count, group.has_new_first) = (group.count + 1, group.has_new_first || previous == NONE);
        id
    }

    /// Takes a member out of its group, and gives that. Its number stays in use.
    #[inline]
    pub fn unlink(&mut self, id: u32) -> u32 {
        let Member { previous, next, feed, is_keeper, .. } = self.members[id];
        let at = mem::replace(&mut self.members[id].group, NONE);
        let group = &mut self.groups[at];
        if is_keeper {
            group.keepers -= 1;
            return at;
        }
        *self.members.get_mut(previous).map_or(&mut group.first, |previous| &mut previous.next) = next;
        *self.members.get_mut(next).map_or(&mut group.last, |next| &mut next.previous) = previous;
        (group.count, group.has_new_first) = (group.count - 1, group.has_new_first || previous == NONE);
        group.left |= 1 << feed;
        if self.trees.len() == 1 && !self.trees[0].is_in_use() {
            return at;
        }
        let rankings = self.rankings.span_mut(at * self.trees.len() as u32, self.trees.len() as u16);
        for (ranking, tree) in rankings.iter_mut().zip(&mut self.trees) {
            if tree.owner(id).is_some() {
                tree.remove(id, &mut ranking.tree);
            }
            if ranking.best == id {
                (ranking.best, ranking.is_lost, ranking.is_new) = (NONE, true, true);
            }
        }
        at
    }
}

impl Ranking {
    const EMPTY: Self = Self { best: NONE, is_lost: false, is_new: false, tree: List { head: NONE, len: 0 } };
}

impl Recycle for Groups {
    fn empty(&mut self) {
        self.known.clear(self.known.len());
        self.is_deserted = false;

        self.trees.iter_mut().for_each(Trees::empty);
        let Self { members, groups, rankings, arrivals, leavers, dirty, entrants, .. } = self;
        let all: [&mut dyn Recycle; 7] = [members, groups, &mut **rankings, arrivals, leavers, dirty, entrants];
        all.into_iter().for_each(Recycle::empty);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_group_knows_when_its_first_member_changes() {
        let mut all = Groups::new(0);
        let group = all.reserve_group().unwrap();
        let key = GroupKey::Stored(5);
        assert_eq!((all.open(0, Some(key), 77), all.find(77, |other| other == key)), (group, Some(group)));
        let member = Member::new(Entry::default(), group, 0, false, false);
        let [a, c] = [NONE; 2].map(|next| all.link(member, next));
        all.mark(group);
        all.unmark_last();
        let b = all.link(member, c);
        assert_eq!((Vec::from_iter(all.list(group)), all.groups[group].has_new_first), (vec![a, b, c], false));
        [a, c].into_iter().for_each(|member| assert_eq!(all.unlink(member), group));
        assert_eq!((Vec::from_iter(all.list(group)), all.groups[group].has_new_first), (vec![b], true));
        all.unlink(b);
        assert_eq!((all.close(group), all.find(77, |_| true)), (Some(key), None));
    }
}
