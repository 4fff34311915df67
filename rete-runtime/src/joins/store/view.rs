//! The entries of one memory in one large bucket, in order.

use alloc::{collections::VecDeque, vec::Vec};
use core::ops::{Deref, DerefMut};

use foldhash::fast::FixedState;
use hashbrown::HashMap;

use super::{Bucket, Entry, Intervals};
use crate::{joins::IS_TIGHT, plan::Leaf};

/// How many entries are tried from a random place. If none is wanted, few are, and the usual order does as well.
const MOST_TRIES: usize = 32;

/// The most entries in a chunk.
const CHUNK: usize = if IS_TIGHT { 4 } else { 128 };

/// What a view of a memory lists: the entries in a bucket of this index, in some order.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ViewOf(pub u32, pub Sorting);

/// The order of a view.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Sorting {
    /// As the entries came.
    Arrival,
    /// As their matches fire, which for facts may be by the leaf of a salience.
    Firing(Option<Leaf>),
    /// By this leaf.
    Range(Leaf),
    /// By the first leaf, and with the furthest by the second at hand. Each comes with whether great values are wanted.
    Windows([(Leaf, bool); 2]),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Up,
    Down,
}

/// The entries that a search comes to. Its end is not computed for one that is ahead of its start.
pub struct Stretch<B, R> {
    pub direction: Direction,
    /// Whether an entry is past the start.
    pub has_begun: B,
    /// Whether such an entry is short of the end.
    pub reaches: R,
}

/// The views of an engine, each by its memory.
#[derive(Default)]
pub struct Views(HashMap<(u32, ViewOf, Bucket), View, FixedState>);

/// A clone has the [fixed views](super::FixedView) of reference data, in place of copies.
impl Clone for Views {
    fn clone(&self) -> Self {
        Self(self.0.iter().filter(|(_, view)| !view.is_of_reference).map(|(&key, view)| (key, view.clone())).collect())
    }
}

impl Deref for Views {
    type Target = HashMap<(u32, ViewOf, Bucket), View, FixedState>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Views {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

/// A place between two entries: a chunk, and an offset in that. It holds until the view next drops an entry.
type Position = (usize, usize);

/// A sorted list that drops an entry when it meets it out of date, and so never compares a value that has changed.
///
/// The entries that are up to date are in order, within each chunk and from one to the next.
#[derive(Clone)]
pub struct View {
    /// Queues, since entries often come and go at the ends.
    chunks: VecDeque<VecDeque<Entry>>,
    /// The last one that became empty.
    spare: VecDeque<Entry>,
    /// In place of those, if the entries are windows.
    windows: Intervals,
    /// Those that have yet to be put in order.
    added: Vec<Entry>,
    /// How many can wait there before that has cost as much as making it anew.
    credit: usize,
    /// The entries that the last purge kept, and those that were put in order since.
    kept: usize,
    placed: usize,
    /// Whether two entries were in no order, so that the first need not be the least.
    pub has_rivals: bool,
    pub is_of_reference: bool,
}

impl View {
    /// A view of the entries that were found in so many steps.
    pub fn new(entries: Vec<Entry>, steps: usize) -> Self {
        Self {
            chunks: VecDeque::new(),
            spare: VecDeque::new(),
            windows: Intervals::default(),
            credit: entries.len().saturating_add(steps),
            kept: entries.len(),
            added: entries,
            placed: 0,
            has_rivals: false,
            is_of_reference: false,
        }
    }

    pub fn bytes(&self) -> usize {
        (self.chunks.iter().map(VecDeque::capacity).sum::<usize>() + self.added.capacity()) * size_of::<Entry>()
            + self.windows.bytes()
    }

    /// Gives whether the view is still worth keeping.
    pub fn add(&mut self, entry: Entry) -> bool {
        self.added.try_reserve(1).map(|()| self.added.push(entry)).is_ok()
            && self.added.len() < self.credit.max(self.kept + self.placed)
    }

    /// About the most bytes that it takes to make a view of so many entries.
    pub fn cost(entries: usize) -> usize {
        entries * 6 * size_of::<Entry>()
    }

    /// The same to put what was added in order.
    pub fn debt(&self) -> usize {
        Self::cost(self.added.len()) + self.windows.growth(self.added.len())
    }

    /// The entries as windows, with what was added put in order.
    pub fn windows(
        &mut self,
        is_current: &impl Fn(Entry) -> bool,
        precedes: impl Fn(Entry, Entry) -> bool,
    ) -> &mut Intervals {
        if self.placed > 2 * self.kept + CHUNK {
            (self.kept, self.placed) = (self.windows.purge(is_current), 0);
        }
        self.placed += self.added.len();
        for new in self.added.drain(..).filter(|&new| is_current(new)) {
            self.windows.insert(new, is_current, &|other| precedes(other, new));
        }
        &mut self.windows
    }

    /// Puts what was added in order. `precedes` says whether its first entry goes before its second.
    pub fn sort(&mut self, is_current: &impl Fn(Entry) -> bool, precedes: impl Fn(Entry, Entry) -> bool) {
        if !self.added.is_empty() {
            self.place_added(is_current, precedes);
        }
    }

    #[inline(never)]
    fn place_added(&mut self, is_current: &impl Fn(Entry) -> bool, precedes: impl Fn(Entry, Entry) -> bool) {
        if self.placed > 2 * self.kept + CHUNK {
            self.purge(is_current);
        }
        self.placed += self.added.len();
        let mut added = core::mem::take(&mut self.added);
        for new in added.drain(..).filter(|&new| is_current(new)) {
            let (at, offset) = match self.seek(is_current, |other| precedes(other, new)) {
                _ if self.chunks.is_empty() => {
                    self.spare.push_back(new);
                    self.chunks.push_back(core::mem::take(&mut self.spare));
                    continue;
                }
                (at, _) if at == self.chunks.len() => (at - 1, self.chunks[at - 1].len()),
                place => place,
            };
            self.chunks[at].insert(offset, new);
            if self.chunks[at].len() > CHUNK {
                let upper = self.chunks[at].split_off(CHUNK / 2);
                self.chunks.insert(at + 1, upper);
            }
        }
        added.shrink_to(CHUNK);
        self.added = added;
    }

    /// Drops the outdated entries that no search has met.
    #[cold]
    fn purge(&mut self, is_current: &impl Fn(Entry) -> bool) {
        for mut next in core::mem::take(&mut self.chunks) {
            next.retain(|&entry| is_current(entry));
            // Neighbours that have become small are joined, so the chunks stay few.
            match self.chunks.back_mut().filter(|chunk| chunk.len() + next.len() <= CHUNK) {
                Some(chunk) => chunk.append(&mut next),
                None => self.chunks.push_back(next),
            }
        }
        (self.kept, self.placed) = (self.chunks.iter().map(VecDeque::len).sum(), 0);
    }

    /// Offers the entries of a stretch until one is wanted, and gives that. With dice it first tries a few from anywhere in it.
    pub fn find(
        &mut self,
        is_current: &impl Fn(Entry) -> bool,
        Stretch { direction, has_begun, reaches }: Stretch<impl Fn(Entry) -> bool, impl Fn(Entry) -> bool>,
        mut dice: Option<u64>,
        mut is_wanted: impl FnMut(Entry) -> bool,
    ) -> Option<Entry> {
        let (is_up, mut tries) = (direction == Direction::Up, 0..MOST_TRIES);
        loop {
            let (mut start, mut is_past) = (self.seek(is_current, |entry| has_begun(entry) != is_up), false);
            if let Some(dice) = dice {
                let end = self.seek(is_current, |entry| (!has_begun(entry) || reaches(entry)) == is_up);
                start = self.between(start, end, dice);
            }
            let found = self.walk(is_current, start, direction, |entry| {
                is_past = dice.is_some() && (tries.next().is_none() || !has_begun(entry)) || !reaches(entry);
                is_past || is_wanted(entry)
            });
            if found.is_some() && !is_past || dice.take().is_none() {
                return found.filter(|_| !is_past);
            }
        }
    }

    /// A place between two others, by the throw of some dice.
    fn between(&self, a: Position, b: Position, dice: u64) -> Position {
        let ((first, last), pick) = ((a.min(b), a.max(b)), |from: usize, to: usize, dice: u64| {
            from + dice as usize % (to.saturating_sub(from) + 1)
        });
        let (last_chunk, length) =
            (last.0.min(self.chunks.len().saturating_sub(1)), |at| self.chunks.get(at).map_or(0, VecDeque::len));
        let at = pick(first.0, last_chunk, dice >> 32);
        let offset =
            pick(if at == first.0 { first.1 } else { 0 }, if at == last.0 { last.1 } else { length(at) }, dice);
        (at.min(self.chunks.len()), offset.min(length(at)))
    }

    /// Goes from a place until it finds an entry that is wanted.
    fn walk(
        &mut self,
        is_current: &impl Fn(Entry) -> bool,
        (mut at, mut offset): Position,
        direction: Direction,
        mut is_wanted: impl FnMut(Entry) -> bool,
    ) -> Option<Entry> {
        debug_assert!(self.added.is_empty());
        loop {
            if direction == Direction::Down {
                while offset == 0 {
                    at = at.checked_sub(1)?;
                    offset = self.chunks[at].len();
                }
                offset -= 1;
            } else {
                while offset == self.chunks.get(at)?.len() {
                    (at, offset) = (at + 1, 0);
                }
            }
            let entry = self.chunks[at][offset];
            if !is_current(entry) {
                self.chunks[at].remove(offset);
                if self.chunks[at].is_empty() {
                    self.spare = self.chunks.remove(at)?;
                }
            } else if is_wanted(entry) {
                return Some(entry);
            } else if direction == Direction::Up {
                offset += 1;
            }
        }
    }

    /// The last current entry in a direction. Those beyond it are dropped.
    #[inline]
    fn end(&mut self, direction: Direction, is_current: &impl Fn(Entry) -> bool) -> Option<Entry> {
        let is_up = direction == Direction::Up;
        loop {
            let chunk = if is_up { self.chunks.back_mut() } else { self.chunks.front_mut() }?;
            match if is_up { chunk.back() } else { chunk.front() } {
                Some(&entry) if is_current(entry) => return Some(entry),
                Some(_) => _ = if is_up { chunk.pop_back() } else { chunk.pop_front() },
                None => self.spare = if is_up { self.chunks.pop_back() } else { self.chunks.pop_front() }?,
            }
        }
    }

    /// A place that has all current entries which are lower before it, and no others.
    fn seek(&mut self, is_current: &impl Fn(Entry) -> bool, is_lower: impl Fn(Entry) -> bool) -> Position {
        // Times, counters and queues keep to one end, so both are tried first.
        if self.end(Direction::Up, is_current).is_none_or(&is_lower) {
            return (self.chunks.len(), 0);
        }
        if !self.end(Direction::Down, is_current).is_some_and(&is_lower) {
            return (0, 0);
        }
        let (mut at, mut end) = (0, self.chunks.len());
        while at < end {
            let middle = at.midpoint(end);
            while self.chunks[middle].pop_back_if(|last| !is_current(*last)).is_some() {}
            match self.chunks[middle].back() {
                Some(&last) if is_lower(last) => at = middle + 1,
                Some(_) => end = middle,
                None => {
                    self.chunks.remove(middle);
                    end -= 1;
                }
            }
        }
        let Some(chunk) = self.chunks.get_mut(at) else { return (at, 0) };
        let (mut offset, mut end) = (0, chunk.len() - 1);
        while offset < end {
            let middle = offset.midpoint(end);
            if !is_current(chunk[middle]) {
                chunk.remove(middle);
                end -= 1;
            } else if is_lower(chunk[middle]) {
                offset = middle + 1;
            } else {
                end = middle;
            }
        }
        (at, offset)
    }
}

#[cfg(test)]
mod tests {
    use super::{super::Tick, *};

    #[test]
    fn a_view_in_use_is_kept_and_does_not_grow_with_what_has_passed_through() {
        let mut view = View::new(Vec::new(), 40);
        for id in 0..10_000 {
            assert!(view.add(Entry { tick: Tick::START, id }));
            view.sort(&|entry: Entry| entry.id == 0 || entry.id + 10 > id, |a, b| a.id < b.id);
        }
        assert!(view.bytes() < 16 * CHUNK * size_of::<Entry>() + 2000);
    }

    #[test]
    fn entries_come_in_order_and_outdated_ones_are_never_compared() {
        let mut view = View::new(Vec::new(), usize::MAX);
        for round in 1..=6 {
            let is_current = |entry: Entry| entry.id % 7 >= round;
            let value = |entry: Entry| {
                assert!(is_current(entry));
                entry.id
            };
            let ids = (0..100).map(|number| number * 37 % 100 * 6 + round - 1);
            ids.for_each(|id| assert!(view.add(Entry { tick: Tick::START, id })));
            view.sort(&is_current, |a, b| value(a) < value(b));

            let mut walk = |direction| {
                let mut seen = Vec::new();
                let note = |entry: Entry| {
                    seen.push(value(entry));
                    false
                };
                let has_begun = |entry| (value(entry) < 250) == (direction == Direction::Down);
                view.find(&is_current, Stretch { direction, has_begun, reaches: |_| true }, None, note);
                seen
            };
            let found = Vec::from_iter(walk(Direction::Down).into_iter().rev().chain(walk(Direction::Up)));
            assert_eq!(found, Vec::from_iter((0..600).filter(|id| id % 6 < round && id % 7 >= round)));
        }
    }
}
