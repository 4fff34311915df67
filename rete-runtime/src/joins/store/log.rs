//! The entries of one memory, in the order in which they came.

use core::{iter, num::NonZero};

use super::{Chains, Entry, List, Tick};

/// A list with its newest entry first. Most often that is the only one, so it lies here and needs no link.
///
/// Ticks never rise along it, and `older` is empty while the log is.
#[derive(Clone, Copy, Default)]
#[repr(C, packed(4))]
pub struct Log {
    /// [`Tick::START`] if there is none.
    tick: Tick,
    id: u32,
    older: List,
    /// The complement of the last link of those, so that they can be freed at once. It is not known after some were dropped.
    oldest: Option<NonZero<u32>>,
}

impl Log {
    pub fn of(Entry { tick, id }: Entry) -> Self {
        Self { tick, id, ..Self::default() }
    }

    /// Whether it has an entry, current or not, that came after a tick.
    #[inline]
    pub fn has_after(&self, tick: Tick) -> bool {
        ({ self.tick }) > tick
    }

    /// Entries that are out of date count until they are dropped.
    #[inline]
    pub fn len(&self) -> usize {
        self.older.len() + usize::from(self.has_after(Tick::START))
    }

    #[inline(always)]
    pub fn push(&mut self, chains: &mut Chains, Entry { tick, id }: Entry) {
        debug_assert!(!self.has_after(tick));
        let older = Entry { tick: self.tick, id: self.id };
        (self.tick, self.id) = (tick, id);
        if older.tick != Tick::START {
            chains.push(&mut self.older, older);
            if self.older.len() == 1 {
                self.oldest = NonZero::new(!self.older.head);
            }
        }
    }

    #[inline(always)]
    pub fn clear(&mut self, chains: &mut Chains) {
        self.tick = Tick::START;
        if !self.older.is_empty() {
            chains.clear(&mut self.older, self.oldest.map(|link| !link.get()));
        }
    }

    /// The first entry of a copy of a log, if it came after a tick. This moves the copy on.
    #[inline(always)]
    pub fn step(&mut self, chains: &Chains, after: Tick) -> Option<Entry> {
        let entry = self.has_after(after).then_some(Entry { tick: self.tick, id: self.id })?;
        match chains.step(&mut self.older) {
            Some(Entry { tick, id }) => (self.tick, self.id) = (tick, id),
            None => self.tick = Tick::START,
        }
        Some(entry)
    }

    /// The entries that came after a tick.
    #[inline]
    pub fn after(mut self, chains: &Chains, tick: Tick) -> impl Iterator<Item = Entry> {
        iter::from_fn(move || self.step(chains, tick))
    }

    /// Drops the entries that are not to be kept, until it has kept `most`, which is not 0.
    #[inline]
    pub fn retain(&mut self, chains: &mut Chains, most: usize, mut keep: impl FnMut(Entry) -> bool) {
        self.oldest = None;
        while self.has_after(Tick::START) && !keep(Entry { tick: self.tick, id: self.id }) {
            Entry { tick: self.tick, id: self.id } = chains.pop(&mut self.older).unwrap_or_default();
        }
        chains.retain(&mut self.older, most - 1, keep);
    }
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use super::*;

    #[test]
    fn a_reader_gets_what_came_after_its_last_turn() {
        let (mut log, mut chains) = (Log::default(), Chains::default());
        (1..=6).for_each(|id| log.push(&mut chains, Entry { tick: Tick(id.into()), id }));
        let ids = |log: Log, chains: &Chains, tick| Vec::from_iter(log.after(chains, Tick(tick)).map(|entry| entry.id));
        assert_eq!(ids(log, &chains, 4), [6, 5]);

        log.retain(&mut chains, 2, |entry| entry.id % 2 == 1);
        assert_eq!((ids(log, &chains, 0), log.len()), (Vec::from([5, 3, 2, 1]), 4));
        log.clear(&mut chains);
        assert_eq!((log.len(), chains.len()), (0, 0));
    }
}
