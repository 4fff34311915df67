//! Runs the aggregates of one type, each for all of its groups.

use alloc::vec::Vec;
use core::{fmt::Debug, mem};

use super::Aggregate;
use crate::{
    compare::{Compare, Difference, Digests},
    recycle::Recycle,
};

/// The aggregates of one type. Each place where a rule has one is a *lane*.
pub struct Fold<A: Aggregate> {
    lanes: Vec<Lane<A>>,
    traits: Traits<A::Output>,
}

/// What the type of a value allows.
struct Traits<T> {
    compare: Compare<T>,
    digest: fn(&T) -> Digests,
    describe: fn(&T) -> Option<&dyn Debug>,
}

struct Lane<A: Aggregate> {
    /// By group.
    states: Vec<State<A>>,
    /// By member.
    items: Vec<Option<A::Item>>,
    /// How many values it has had.
    versions: u64,
    traits: Traits<A::Output>,
}

#[derive(Clone)]
struct State<A: Aggregate> {
    aggregate: A,
    /// Whether `aggregate` has to be made afresh. It is set while user code runs, in case that panics.
    is_stale: bool,
    value: Option<A::Output>,
    /// Whether `aggregate` was made afresh since that.
    is_rebuilt: bool,
    version: u64,
    /// Those of `value`, once they have been asked for.
    digests: Option<Digests>,
}

impl<T> Clone for Traits<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Traits<T> {}

impl<A: Aggregate<Item: Clone, Output: Clone>> Clone for Fold<A> {
    fn clone(&self) -> Self {
        let lane = |lane: &Lane<A>| Lane { states: lane.states.clone(), items: lane.items.clone(), ..*lane };
        Self { lanes: self.lanes.iter().map(lane).collect(), traits: self.traits }
    }
}

/// How an aggregate's value compares with the one before.
pub enum Outcome {
    /// It has none.
    Nothing,
    /// It has one, which differs so much.
    Value(Difference),
    /// It does not fit its type.
    Overflow,
}

/// One aggregate of any type. Groups and members are numbers.
pub trait AnyLane {
    /// Makes room for a group and a member, if it is to be had.
    fn reserve(&mut self, group: u32, member: u32) -> bool;
    /// Whether the order of the members may show in the value.
    fn needs_order(&self) -> bool;
    /// Drops the state of a group.
    fn close(&mut self, group: u32);
    /// Counts the item of a member, which may not be the group's youngest.
    fn add(&mut self, group: u32, member: u32, is_youngest: bool);
    /// Takes out the item of a member, if it has one, and drops it.
    fn remove(&mut self, group: u32, member: u32);
    /// Whether the state of a group has to be made afresh.
    fn is_stale(&self, group: u32) -> bool;
    /// Makes it afresh.
    fn rebuild(&mut self, group: u32, members: &mut dyn Iterator<Item = u32>);
    /// Makes it of the item that was stored under the group's own number, if there is one.
    fn adopt(&mut self, group: u32);
    /// Computes and keeps the value.
    fn publish(&mut self, group: u32) -> Outcome;
    /// What stands for the value that was published, and a number that is new each time that the value is.
    fn digests(&mut self, group: u32) -> (Digests, u64);
    /// The value that was published, if it can be shown.
    fn describe(&self, group: u32) -> Option<&dyn Debug>;
}

impl<A: Aggregate> Fold<A> {
    /// A fold with no groups, given how to compare, hash and show its values.
    #[must_use]
    pub fn new(
        compare: Compare<A::Output>,
        digest: fn(&A::Output) -> Digests,
        describe: fn(&A::Output) -> Option<&dyn Debug>,
    ) -> Self {
        Self { lanes: Vec::new(), traits: Traits { compare, digest, describe } }
    }

    #[cold]
    fn add_lanes(&mut self, last: u32) {
        let (lanes, traits) = (&mut self.lanes, self.traits);
        lanes.resize_with(last as usize + 1, || Lane { states: Vec::new(), items: Vec::new(), versions: 0, traits });
    }

    /// Keeps the contribution of a member.
    #[inline]
    pub fn store(&mut self, lane: u32, member: u32, item: A::Item) {
        self.lanes[lane as usize].items[member as usize] = Some(item);
    }

    /// The value that was published.
    #[inline]
    #[must_use]
    pub fn value(&self, lane: u32, group: u32) -> &A::Output {
        self.lanes[lane as usize].states[group as usize].value.as_ref().expect("a matched aggregate has a value")
    }

    /// One of its aggregates.
    #[inline]
    pub fn lane(&mut self, lane: u32) -> &mut dyn AnyLane {
        if self.lanes.len() <= lane as usize {
            self.add_lanes(lane);
        }
        &mut self.lanes[lane as usize]
    }

    /// Drops every state and item.
    pub fn clear(&mut self) {
        for lane in &mut self.lanes {
            lane.states.empty();
            lane.items.empty();
        }
    }
}

impl<A: Aggregate> State<A> {
    fn new() -> Self {
        Self { aggregate: A::default(), is_stale: false, value: None, is_rebuilt: false, version: 0, digests: None }
    }

    #[inline]
    fn revalue(&mut self, compare: Compare<A::Output>) -> Outcome {
        let last = self.value.as_mut().filter(|_| !self.is_rebuilt);
        if let Some(has_grown) = last.and_then(|last| self.aggregate.append(last)) {
            return Outcome::Value(if has_grown { Difference::Value } else { Difference::None });
        }
        let value = self.aggregate.value();
        let outcome = match (&self.value, &value) {
            (_, None) if self.aggregate.overflowed() => return Outcome::Overflow,
            (_, None) => Outcome::Nothing,
            (Some(old), Some(new)) => Outcome::Value(compare(old, new, true)),
            (None, Some(_)) => Outcome::Value(Difference::Value),
        };
        (self.value, self.is_rebuilt) = (value, false);
        outcome
    }

    /// Applies a step that gives whether the aggregate is still up to date.
    #[inline]
    fn update(&mut self, step: impl FnOnce(&mut A) -> bool) {
        if !mem::replace(&mut self.is_stale, true) {
            self.is_stale = !step(&mut self.aggregate);
        }
    }
}

/// An aggregate that can take an item out accepts items in any order, so this tries to take one out.
fn can_add_out_of_order<A: Aggregate>(aggregate: &mut A, present: &A::Item) -> bool {
    let removed = aggregate.remove(present);
    if removed {
        aggregate.add(present);
    }
    removed
}

#[inline]
fn reach<T>(all: &mut Vec<T>, at: u32, filler: impl FnMut() -> T) -> bool {
    (at as usize) < all.len() || grow(all, at as usize + 1, filler)
}

#[cold]
fn grow<T>(all: &mut Vec<T>, len: usize, filler: impl FnMut() -> T) -> bool {
    all.try_reserve(len - all.len()).map(|()| all.resize_with(len, filler)).is_ok()
}

impl<A: Aggregate> AnyLane for Lane<A> {
    #[inline]
    fn reserve(&mut self, group: u32, member: u32) -> bool {
        reach(&mut self.states, group, State::new) && reach(&mut self.items, member, || None)
    }

    fn needs_order(&self) -> bool {
        !A::ignores_order()
    }

    fn close(&mut self, group: u32) {
        self.states.get_mut(group as usize).into_iter().for_each(|state| *state = State::new());
    }

    #[inline]
    fn add(&mut self, group: u32, member: u32, is_youngest: bool) {
        let item = self.items[member as usize].as_ref().expect("the item was stored");
        self.states[group as usize].update(|aggregate| {
            aggregate.add(item);
            is_youngest || can_add_out_of_order(aggregate, item)
        });
    }

    #[inline]
    fn remove(&mut self, group: u32, member: u32) {
        if let Some(item) = self.items.get_mut(member as usize).and_then(Option::take) {
            self.states[group as usize].update(|aggregate| aggregate.remove(&item));
        }
    }

    #[inline]
    fn is_stale(&self, group: u32) -> bool {
        self.states[group as usize].is_stale
    }

    fn rebuild(&mut self, group: u32, members: &mut dyn Iterator<Item = u32>) {
        let mut aggregate = A::default();
        members.filter_map(|member| self.items[member as usize].as_ref()).for_each(|item| aggregate.add(item));
        let state = &mut self.states[group as usize];
        (state.aggregate, state.is_stale, state.is_rebuilt) = (aggregate, false, true);
    }

    #[inline]
    fn adopt(&mut self, group: u32) {
        let mut aggregate = A::default();
        self.items[group as usize].take().into_iter().for_each(|item| aggregate.add(&item));
        self.states[group as usize].aggregate = aggregate;
    }

    #[inline]
    fn publish(&mut self, group: u32) -> Outcome {
        let state = &mut self.states[group as usize];
        let outcome = state.revalue(self.traits.compare);
        if matches!(outcome, Outcome::Value(Difference::Value)) {
            self.versions += 1;
            state.version = self.versions;
        }
        state.digests = None;
        outcome
    }

    fn digests(&mut self, group: u32) -> (Digests, u64) {
        let State { value, digests, version, .. } = &mut self.states[group as usize];
        (*digests.get_or_insert_with(|| value.as_ref().map(self.traits.digest).unwrap_or_default()), *version)
    }

    fn describe(&self, group: u32) -> Option<&dyn Debug> {
        self.states[group as usize].value.as_ref().and_then(self.traits.describe)
    }
}
