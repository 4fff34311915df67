//! The facts of one type with `#[fact(min)]` or `#[fact(max)]`, grouped by their other fields.

use alloc::{collections::VecDeque, vec::Vec};
use core::mem;

use smallvec::SmallVec;

use crate::{
    fact::Rivals,
    hash::Table,
    joins::store::{Array, NONE, Pool},
};

/// The *candidates* that agree in all fields but one, by their slots.
#[derive(Clone)]
pub(super) struct Contest {
    hash: u32,
    /// The one that holds, or that last did. It is [`NONE`] once that is no candidate.
    pub holder: u32,
    /// The first `heaped` are a binary heap, with the best on top.
    candidates: SmallVec<[u32; 4]>,
    heaped: u32,
    is_open: bool,
    is_vacant: bool,
}

/// Each slot is in at most one contest, and a contest that is in neither list has its best candidate as its holder.
#[derive(Clone, Default)]
pub(super) struct Contests {
    pub all: Pool<Contest>,
    known: Table,
    by_slot: Array<u32>,
    /// The slots that were derived or stated, and do not hold by that yet.
    pub arrivals: VecDeque<u32>,
    /// The contests that a candidate has come to.
    open: VecDeque<u32>,
    /// Those whose holders were withdrawn.
    vacant: VecDeque<u32>,
    /// How many more candidates may come before the dead ones are dropped.
    pub credit: usize,
}

impl Contests {
    pub fn bytes(&self) -> usize {
        self.all.bytes() + self.known.bytes() + 4 * (2 * self.by_slot.capacity() + self.arrivals.capacity())
    }

    pub fn has_work(&self) -> bool {
        self.arrivals.len() + self.open.len() + self.vacant.len() > 0
    }

    #[inline]
    pub fn of(&self, slot: u32) -> Option<u32> {
        self.by_slot.get(slot).copied().filter(|&contest| contest != NONE)
    }

    /// Reads what a slot is going to need, so that the cache misses of several overlap.
    pub fn peek(&self, hash: u32) -> u32 {
        self.known.peek(hash)
    }

    /// Makes a slot a candidate unless it is one, and opens its contest. It gives none if there is no room.
    pub fn enter(&mut self, slot: u32, hash: u32, rivals: &dyn Rivals) -> Option<()> {
        let is_it =
            |contest: u32| self.all[contest].hash == hash && rivals.are_rivals(self.all[contest].candidates[0], slot);
        let found = self.of(slot).or_else(|| self.known.find(hash, is_it));
        (self.by_slot.reach(slot, NONE) && self.open.try_reserve(1).is_ok()).then_some(())?;
        let id = found.or_else(|| self.begin(hash))?;
        let contest = &mut self.all[id];
        if self.by_slot[slot] == NONE {
            contest.candidates.try_reserve(1).ok()?;
            contest.candidates.push(slot);
            (self.by_slot[slot], self.credit) = (id, self.credit.saturating_sub(1));
        }
        self.open.extend((!mem::replace(&mut contest.is_open, true)).then_some(id));
        Some(())
    }

    fn begin(&mut self, hash: u32) -> Option<u32> {
        let id = self.all.reserve()?;
        // To lose a holder then needs no memory.
        let has_room = self.vacant.try_reserve((id as usize + 1).saturating_sub(self.vacant.len())).is_ok();
        (has_room && self.known.reserve(1)).then_some(())?;
        self.known.insert(hash, id);
        let candidates = SmallVec::new();
        Some(self.all.add(Contest { hash, holder: NONE, candidates, heaped: 0, is_open: false, is_vacant: false }))
    }

    /// Notes that a contest has lost its holder.
    pub fn vacate(&mut self, id: u32) {
        self.vacant.extend((!mem::replace(&mut self.all[id].is_vacant, true)).then_some(id));
    }

    /// The first contest in one of the lists.
    pub fn next(&self, vacant: bool) -> Option<u32> {
        if vacant { &self.vacant } else { &self.open }.front().copied()
    }

    /// Takes that off its list.
    pub fn finish(&mut self, vacant: bool) {
        let Some(id) = if vacant { &mut self.vacant } else { &mut self.open }.pop_front() else { return };
        let contest = &mut self.all[id];
        *if vacant { &mut contest.is_vacant } else { &mut contest.is_open } = false;
        if contest.candidates.is_empty() && !contest.is_open && !contest.is_vacant {
            contest.candidates = SmallVec::new();
            self.all.free(id);
        }
    }

    /// The best candidate of a contest.
    pub fn best(&mut self, id: u32, rivals: &dyn Rivals) -> Option<u32> {
        let Contest { candidates, heaped, .. } = &mut self.all[id];
        // If a comparison panics, the heap is made afresh.
        for mut at in mem::take(heaped) as usize..candidates.len() {
            while at > 0 && rivals.beats(candidates[at], candidates[(at - 1) / 2]) {
                candidates.swap(at, (at - 1) / 2);
                at = (at - 1) / 2;
            }
        }
        *heaped = candidates.len() as u32;
        candidates.first().copied()
    }

    /// Takes out the one that [`best`](Self::best) gave. A panic leaves it in.
    pub fn drop_best(&mut self, id: u32, rivals: &dyn Rivals) {
        let Contest { candidates, heaped, .. } = &mut self.all[id];
        let (mut at, last) = (0, mem::take(heaped) as usize - 1);
        candidates.swap(0, last);
        let better = |a: usize, b: usize, all: &[u32]| if b < last && rivals.beats(all[b], all[a]) { b } else { a };
        while let child = better(better(at, 2 * at + 1, candidates), 2 * at + 2, candidates)
            && child != at
        {
            candidates.swap(mem::replace(&mut at, child), child);
        }
        *heaped = last as u32;
        self.remove(id, last);
    }

    /// Takes out all that are not wanted, other than the holder, and gives them.
    pub fn prune(&mut self, id: u32, is_wanted: impl Fn(u32) -> bool) -> Vec<u32> {
        let mut dropped = Vec::new();
        for at in (0..self.all[id].candidates.len()).rev() {
            let slot = self.all[id].candidates[at];
            if slot != self.all[id].holder && !is_wanted(slot) {
                self.all[id].heaped = 0;
                self.remove(id, at);
                dropped.push(slot);
            }
        }
        self.credit += self.all[id].candidates.len();
        dropped
    }

    fn remove(&mut self, id: u32, at: usize) {
        let contest = &mut self.all[id];
        let slot = contest.candidates.swap_remove(at);
        self.by_slot[slot] = NONE;
        if contest.holder == slot {
            contest.holder = NONE;
        }
        if contest.candidates.is_empty() {
            self.known.remove(contest.hash, id);
        }
    }
}
