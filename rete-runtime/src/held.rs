//! The facts that wait for the clock before they are inserted.

use alloc::collections::BTreeMap;
use core::fmt;

use crate::{
    Fact,
    joins::Joins,
    memory::{Arrival, Has},
};

/// A fact that [`Engine::insert_at`](crate::Engine::insert_at) gives back, because its time has passed.
#[non_exhaustive]
pub struct Late<T> {
    /// The fact.
    pub fact: T,
    /// The time that it was for.
    pub time: u64,
    /// The engine's clock.
    pub now: u64,
}

/// It leaves out the fact, which may be redacted or lack `Debug`.
impl<T> fmt::Debug for Late<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Late").field("time", &self.time).field("now", &self.now).finish_non_exhaustive()
    }
}

impl<T: Fact> fmt::Display for Late<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a `{}` for time {} is too late: the clock is at {}", T::NAME, self.time, self.now)
    }
}

impl<T: Fact> core::error::Error for Late<T> {}

/// A time, and the number of the call.
pub(crate) type Turn = (u64, u64);

/// Where the value of a held fact is.
pub(crate) struct Place<M> {
    #[cfg_attr(not(feature = "serde"), expect(dead_code, reason = "only snapshots need it"))]
    pub ty: u32,
    pub index: usize,
    /// Inserts it, and calls back once no user code can keep that from happening.
    release: fn(&mut M, &mut Joins, usize, &mut dyn FnMut()),
}

/// The held facts in the order in which they are to be inserted. Their values are beside their types' facts.
pub(crate) struct Held<M> {
    pub places: BTreeMap<Turn, Place<M>>,
    calls: u64,
}

impl<M> Held<M> {
    pub fn add<T: Fact>(&mut self, memory: &mut M, time: u64, fact: T)
    where
        M: Has<T>,
    {
        self.add_in_turn(memory, (time, self.calls), fact);
    }

    pub fn add_in_turn<T: Fact>(&mut self, memory: &mut M, turn: Turn, fact: T)
    where
        M: Has<T>,
    {
        let release = |memory: &mut M, matcher: &mut Joins, index, has_left: &mut dyn FnMut()| {
            let arrival = Arrival::of(memory, matcher, memory.store().held(index));
            let fact = memory.store_mut().release(index);
            has_left();
            arrival.admit(memory, matcher, fact);
        };
        self.places.insert(turn, Place { ty: M::TYPE, index: memory.store_mut().hold(fact), release });
        self.calls = self.calls.max(turn.1.saturating_add(1));
    }

    #[inline]
    pub fn next_time(&self) -> Option<u64> {
        self.places.first_key_value().map(|(&(time, _), _)| time)
    }

    /// Inserts the first.
    pub fn release(&mut self, memory: &mut M, matcher: &mut Joins) {
        if let Some((_, &Place { index, release, .. })) = self.places.first_key_value() {
            release(memory, matcher, index, &mut || _ = self.places.pop_first());
        }
    }
}

// Deriving these would ask the same of `M`.
impl<M> Default for Held<M> {
    fn default() -> Self {
        Self { places: BTreeMap::new(), calls: 0 }
    }
}

impl<M> Clone for Held<M> {
    fn clone(&self) -> Self {
        Self {
            places: self.places.iter().map(|(&turn, place)| (turn, Place { ..*place })).collect(),
            calls: self.calls,
        }
    }
}
