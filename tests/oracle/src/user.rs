//! The user's code that generated rules call.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;

use rete_reference::call::{Firing, Trouble};
use rete_reference::value::{self, Value};
use rete_runtime::{Aggregate, FactId, Handle, Pending};

use crate::convert::{Member, ToValue};
use crate::fuse::{Site, blows, pass};

/// One answer to a query.
pub type Row = Vec<Value>;

/// The values of some variables.
pub fn row(values: &[&dyn ToValue]) -> Row {
    values.iter().map(|value| value.to_value()).collect()
}

/// A number that depends on a whole fact.
pub fn digest(fact: &impl Member) -> i64 {
    pass(Site::Expression);
    rete_reference::interpret::digest(&fact.to_fact())
}

/// Folds an integer into the few values that facts hold.
pub fn wrap(number: i64) -> i64 {
    pass(Site::Expression);
    value::wrap(number)
}

thread_local! {
    /// The rules that are disabled in the engine that is being called.
    pub(crate) static DISABLED: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) };
}

/// The number, unless the rule that asks for it is disabled.
pub fn fragile(rule: Option<usize>, number: i64) -> i64 {
    assert!(
        !rule.is_some_and(|rule| DISABLED.with_borrow(|disabled| disabled.contains(&rule))),
        "{rule:?} is disabled"
    );
    number
}

/// The number, unless it is negative.
pub fn checked(number: i64) -> Result<i64, &'static str> {
    pass(Site::Expression);
    if number < 0 { Err("negative") } else { Ok(number) }
}

/// A hash set, in an order of its own.
pub fn roles<'a>(roles: impl Iterator<Item = &'a i64>) -> HashSet<i64> {
    roles.copied().collect()
}

/// The instant that an integer stands for.
pub fn instant(number: i64) -> u64 {
    pass(Site::Expression);
    value::instant(number)
}

/// When a fact expires.
pub fn expiry(b: i64, c: i64) -> u64 {
    pass(Site::Expiry);
    value::expiry(b, c)
}

/// How many best matches are wanted.
pub fn places(number: i64) -> usize {
    pass(Site::Expression);
    value::places(number)
}

/// A computed salience.
pub fn weigh(salience: i64) -> i64 {
    pass(Site::Salience);
    salience
}

/// What a closure of `modify` assigns.
pub fn edited<T>(value: T) -> T {
    pass(Site::Closure);
    value
}

/// The state of every generated rule set.
#[derive(Clone, Default)]
pub struct Log {
    pub(crate) firings: Vec<Firing<FactId>>,
    pub(crate) failing: bool,
    pub(crate) pending: Vec<Pending>,
    /// How many firings there were when one called `halt!`.
    halted_at: Option<usize>,
}

impl Log {
    /// Notes that an action has started.
    pub fn fired(&mut self, rule: usize, now: u64, values: &[&dyn ToValue]) {
        self.firings.push(Firing { rule, now, values: row(values), facts: Vec::new() });
        pass(Site::Action);
    }

    /// Ends an action that has asked for changes.
    pub fn finish(&self) {
        pass(Site::Action);
    }

    /// Keeps what the action has deferred.
    pub fn awaits(&mut self, pending: Pending) {
        self.pending.push(pending);
    }

    /// Notes that the action halts.
    pub fn halts(&mut self) {
        self.halted_at = Some(self.firings.len());
    }

    pub(crate) fn has_halted(&self) -> bool {
        self.halted_at.is_some()
    }

    /// Forgets all but the first `count` firings.
    pub(crate) fn keep(&mut self, count: usize) {
        self.firings.truncate(count);
        self.halted_at.take_if(|at| *at > count);
    }

    /// The firings since it was last asked.
    pub(crate) fn take(&mut self) -> Vec<Firing<FactId>> {
        self.halted_at = None;
        std::mem::take(&mut self.firings)
    }

    /// Adds a fact to that note.
    pub fn holds<T: Member>(&mut self, handle: Handle<T>, fact: &T) {
        let firing = self.firings.last_mut().expect("an action has started");
        firing.facts.push((handle.into(), fact.to_fact()));
    }

    /// Fails if the harness has asked for failures.
    pub fn attempt(&self) -> Result<(), &'static str> {
        if self.failing { Err("asked to fail") } else { Ok(()) }
    }
}

thread_local! {
    /// Whether the last sum of squares was made to overflow.
    static OVERFLOWED: Cell<bool> = const { Cell::new(false) };
}

/// The sum of squares, which can forget an item.
#[derive(Clone, Default)]
pub struct Squares(i64);

impl Aggregate for Squares {
    type Item = i64;
    type Output = i64;

    fn add(&mut self, item: &i64) {
        self.0 += item * item;
        pass(Site::AggregateAdd);
    }

    fn remove(&mut self, item: &i64) -> bool {
        self.0 -= item * item;
        pass(Site::AggregateRemove);
        true
    }

    fn value(&self) -> Option<i64> {
        pass(Site::AggregateValue);
        OVERFLOWED.set(blows(Trouble::Overflow));
        (!OVERFLOWED.get()).then_some(self.0)
    }

    fn overflowed(&self) -> bool {
        OVERFLOWED.get()
    }
}

/// The greatest less the least, which must be rebuilt when an item goes.
#[derive(Clone, Default)]
pub struct Spread(Option<(i64, i64)>);

impl Aggregate for Spread {
    type Item = i64;
    type Output = i64;

    fn add(&mut self, &item: &i64) {
        pass(Site::AggregateAdd);
        let (least, greatest) = self.0.unwrap_or((item, item));
        self.0 = Some((least.min(item), greatest.max(item)));
    }

    fn value(&self) -> Option<i64> {
        self.0.map(|(least, greatest)| greatest - least)
    }
}
