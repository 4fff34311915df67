//! Runs one aggregate for all of its groups.

use core::{fmt::Debug, mem};

use slab::Slab;

use super::Aggregate;
use crate::compare::{Compare, Difference, Digests};
use crate::recycle::Recycle;

/// The states and contributions of one aggregate.
pub struct Fold<A: Aggregate> {
    states: Slab<State<A>>,
    items: Slab<A::Item>,
    compare: Compare<A::Output>,
    digest: fn(&A::Output) -> Digests,
    describe: fn(&A::Output) -> Option<&dyn Debug>,
}

impl<A: Aggregate<Item: Clone, Output: Clone>> Clone for Fold<A> {
    fn clone(&self) -> Self {
        Self { states: self.states.clone(), items: self.items.clone(), ..*self }
    }
}

#[derive(Clone)]
struct State<A: Aggregate> {
    aggregate: A,
    /// Whether `aggregate` has to be made afresh. It is set while user code runs, in case that panics.
    stale: bool,
    value: Option<A::Output>,
    /// Those of `value`, once they have been asked for.
    digests: Option<Digests>,
}

/// How a fold's value compares with the one before.
pub enum Outcome {
    /// It has none.
    Nothing,
    /// It has one, which differs so much.
    Value(Difference),
    /// It does not fit its type.
    Overflow,
}

/// A [`Fold`] of any type. States and items are numbers.
pub trait AnyFold {
    /// Starts the state of a group.
    fn open(&mut self) -> u32;
    /// Drops the state of a group.
    fn close(&mut self, state: u32);
    /// Drops every state and item.
    fn clear(&mut self);
    /// Counts a stored item, which may not be the group's youngest.
    fn add(&mut self, state: u32, item: u32, is_youngest: bool);
    /// Takes an item out, and drops it.
    fn remove(&mut self, state: u32, item: u32);
    /// Drops an item, and leaves its state to be made afresh. The aggregate's own code does not run.
    fn abandon(&mut self, state: u32, item: u32);
    /// Whether a state has to be made afresh. `moved` is an item of a group whose order has changed.
    fn needs_rebuild(&mut self, state: u32, moved: Option<u32>) -> bool;
    /// Makes a state afresh.
    fn rebuild(&mut self, state: u32, items: &mut dyn Iterator<Item = u32>);
    /// Computes and keeps the value.
    fn publish(&mut self, state: u32) -> Outcome;
    /// What stands for the value that was published.
    fn digests(&mut self, state: u32) -> Digests;
    /// The value that was published, if it can be shown.
    fn describe(&self, state: u32) -> Option<&dyn Debug>;
}

impl<A: Aggregate> Fold<A> {
    /// A fold with no groups, given how to compare, hash and show its values.
    #[must_use]
    pub fn new(
        compare: Compare<A::Output>,
        digest: fn(&A::Output) -> Digests,
        describe: fn(&A::Output) -> Option<&dyn Debug>,
    ) -> Self {
        Self { states: Slab::default(), items: Slab::default(), compare, digest, describe }
    }

    /// Keeps a contribution, and gives its number.
    #[inline]
    pub fn store(&mut self, item: A::Item) -> u64 {
        self.items.insert(item) as u64
    }

    /// The value that was published.
    #[inline]
    #[must_use]
    pub fn value(&self, state: u32) -> &A::Output {
        self.states[state as usize].value.as_ref().expect("a matched aggregate has a value")
    }
}

impl<A: Aggregate> State<A> {
    /// Applies a step that gives whether the aggregate is still up to date.
    #[inline]
    fn update(&mut self, step: impl FnOnce(&mut A) -> bool) {
        if !mem::replace(&mut self.stale, true) {
            self.stale = !step(&mut self.aggregate);
        }
    }
}

/// Order does not matter to an aggregate that can take an item out, so this is how to ask.
fn ignores_order<A: Aggregate>(aggregate: &mut A, present: &A::Item) -> bool {
    let removed = aggregate.remove(present);
    if removed {
        aggregate.add(present);
    }
    removed
}

impl<A: Aggregate> AnyFold for Fold<A> {
    fn open(&mut self) -> u32 {
        self.states.insert(State { aggregate: A::default(), stale: false, value: None, digests: None }) as u32
    }

    fn close(&mut self, state: u32) {
        self.states.remove(state as usize);
    }

    fn clear(&mut self) {
        self.states.empty();
        self.items.empty();
    }

    fn add(&mut self, state: u32, item: u32, is_youngest: bool) {
        let item = &self.items[item as usize];
        self.states[state as usize].update(|aggregate| {
            aggregate.add(item);
            is_youngest || ignores_order(aggregate, item)
        });
    }

    fn remove(&mut self, state: u32, item: u32) {
        let item = self.items.remove(item as usize);
        self.states[state as usize].update(|aggregate| aggregate.remove(&item));
    }

    fn abandon(&mut self, state: u32, item: u32) {
        self.states[state as usize].stale = true;
        self.items.remove(item as usize);
    }

    fn needs_rebuild(&mut self, state: u32, moved: Option<u32>) -> bool {
        let state = &mut self.states[state as usize];
        if let Some(moved) = moved {
            state.update(|aggregate| ignores_order(aggregate, &self.items[moved as usize]));
        }
        state.stale
    }

    fn rebuild(&mut self, state: u32, items: &mut dyn Iterator<Item = u32>) {
        let mut aggregate = A::default();
        for item in items {
            aggregate.add(&self.items[item as usize]);
        }
        let state = &mut self.states[state as usize];
        (state.aggregate, state.stale) = (aggregate, false);
    }

    fn publish(&mut self, state: u32) -> Outcome {
        let state = &mut self.states[state as usize];
        let value = state.aggregate.value();
        let outcome = match (&state.value, &value) {
            (_, None) if state.aggregate.overflowed() => return Outcome::Overflow,
            (_, None) => Outcome::Nothing,
            (Some(old), Some(new)) => Outcome::Value((self.compare)(old, new, true)),
            (None, Some(_)) => Outcome::Value(Difference::Value),
        };
        (state.value, state.digests) = (value, None);
        outcome
    }

    fn digests(&mut self, state: u32) -> Digests {
        let State { value, digests, .. } = &mut self.states[state as usize];
        *digests.get_or_insert_with(|| value.as_ref().map(self.digest).unwrap_or_default())
    }

    fn describe(&self, state: u32) -> Option<&dyn Debug> {
        self.states[state as usize].value.as_ref().and_then(self.describe)
    }
}
