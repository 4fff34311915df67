//! The cost of a change follows the matches that it touches. Each test counts the work at two sizes, one ten times
//! the other.

mod aggregates;
mod inference;
mod joins;
mod lazy;
mod loops;
mod queries;
mod searches;
mod sharing;

use std::{
    cell::Cell,
    cmp::Ordering,
    hash::{Hash, Hasher},
};

use rete_runtime::{Engine, Fact, RuleSet};

thread_local! {
    /// How often a `Key` has been compared or hashed, or [`spied`] called.
    static LOOKS: Cell<u64> = const { Cell::new(0) };
}

fn spied<T>(value: T) -> T {
    LOOKS.set(LOOKS.get() + 1);
    value
}

/// A number that counts each look at it, so that no test rests on the engine's own count alone.
#[derive(Debug, Clone, Copy, Eq)]
struct Key(u32);

impl PartialEq for Key {
    fn eq(&self, other: &Self) -> bool {
        spied(self.0 == other.0)
    }
}

impl Hash for Key {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        spied(self.0).hash(hasher);
    }
}

impl PartialOrd for Key {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Key {
    fn cmp(&self, other: &Self) -> Ordering {
        spied(self.0.cmp(&other.0))
    }
}

/// The work of a change and the run after it.
fn cost<R: RuleSet>(engine: &mut Engine<R>, change: impl FnOnce(&mut Engine<R>)) -> u64 {
    let before = engine.stats().work + LOOKS.get();
    change(engine);
    engine.run().unwrap();
    engine.stats().work + LOOKS.get() - before
}

/// Checks that ten times the size costs less than `factor` times the work.
#[track_caller]
fn assert_grows_less_than(factor: u64, size: u32, cost_at: impl Fn(u32) -> u64) {
    let (small, large) = (cost_at(size), cost_at(10 * size));
    assert!(large < factor * small, "the work is {small} at {size}, and {large} at ten times that");
}

/// Allows for a logarithm.
#[track_caller]
fn assert_constant(cost_at: impl Fn(u32) -> u64) {
    assert_grows_less_than(2, 200, cost_at);
}

/// Allows for a logarithm.
#[track_caller]
fn assert_linear(cost_at: impl Fn(u32) -> u64) {
    assert_grows_less_than(20, 100, cost_at);
}

/// The numbers below `size`, in no order.
fn scattered(size: u32) -> impl Iterator<Item = u32> {
    (0..size).map(move |n| (u64::from(n) * 7919 % u64::from(size)) as u32)
}

#[derive(Fact, Clone)]
struct Ask {
    key: Key,
    amount: Key,
}

#[derive(Fact, Clone)]
struct Bid {
    key: Key,
    amount: Key,
}

fn ask(key: u32, amount: u32) -> Ask {
    Ask { key: Key(key), amount: Key(amount) }
}

fn bid(key: u32, amount: u32) -> Bid {
    Bid { key: Key(key), amount: Key(amount) }
}
