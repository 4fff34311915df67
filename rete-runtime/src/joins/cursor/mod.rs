//! Lazy matching: leaves a loop over a large bucket unfinished until its rule needs the next match.
//!
//! A rule that pairs jobs with workers has a match for every two of them, and each firing ends most of those. Once a
//! rule has made many more rows than it has fired, such a loop leaves a *cursor* in place of its rows (`defer`). That
//! goes through the bucket in firing order, and only while it could lead to the rule's best match (`resume`). This is
//! exact because to add the same facts to two matches keeps their order.

mod defer;
mod resume;
mod scope;

use alloc::{
    boxed::Box,
    collections::{BTreeMap, BinaryHeap},
    vec::Vec,
};
use core::{cmp::Reverse, mem};

use smallvec::SmallVec;

use super::{
    Code, Joins, Place,
    loops::Horizon,
    memory::{is_current, slots},
    program::{Deferral, Node, Probe, Source, Way},
    rank::{self, Key, LEFT_OUT},
    store::{Bucket, Entry, NONE, Sorting, Tick, ViewOf, copy_cells, row_of},
};
use crate::plan::Leaf;

pub(super) use self::{
    defer::{defers, keep_with},
    resume::advance,
    scope::allow,
};

/// The entry of each input whose loop lies around an unfinished one, and [`NONE`] for the others.
type Prefix = SmallVec<[u32; 6]>;

/// What is left of one loop, for each prefix that has led to one bucket in one turn.
///
/// Only the best prefix is ever taken further, and it then gets a cursor of its own. So the others cost nothing while
/// the bucket loses its first entries.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Cursor {
    /// Of the best prefix with the next entry, or of an earlier pair. It is empty until that has been looked for.
    key: Key,
    next: Option<u32>,
    /// The key of the next entry alone, or of one before it that has gone.
    from: Key,
    /// The best is the last.
    prefixes: Vec<Prefix>,
    bucket: Bucket,
    /// How many entries it has been through.
    taken: usize,
    horizon: Horizon,
    /// The cycle in which its matches came.
    cycle: u64,
}

/// One loop of a join.
#[derive(Clone, Copy)]
struct Site {
    node: &'static Node,
    way: &'static Way,
    place: Place,
}

/// The cursors of one loop, the best on top. Those that are out of date stay until they get there, or until a sweep.
#[derive(Clone)]
struct Queue {
    site: Site,
    cursors: BinaryHeap<Reverse<Box<Cursor>>>,
    /// About how many entries the last ones have needed, which is how many the next begins with.
    usual: usize,
}

/// A rule whose loops have met a large bucket.
#[derive(Clone, Default)]
struct Account {
    /// The rows of those turns that its firings have not paid for, as of so many firings.
    debt: u64,
    firings: u64,
    queues: Vec<Queue>,
}

/// The cursors of all rules.
#[derive(Clone, Default)]
pub(super) struct Cursors {
    accounts: BTreeMap<u32, Account>,
    /// The new entries of the turn that is under way, and what it has left.
    seeds: u32,
    deferred: Vec<defer::Deferred>,
    /// How many prefixes the queues have.
    len: usize,
}

impl Cursors {
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn bytes(&self) -> usize {
        let queues = self.accounts.values().flat_map(|account| &account.queues);
        queues.map(|queue| queue.cursors.len()).sum::<usize>() * size_of::<Cursor>() + self.len * size_of::<Prefix>()
    }

    /// Forgets what an earlier turn has left.
    pub fn begin_turn(&mut self, seeds: u32) {
        self.seeds = seeds;
        self.deferred.clear();
    }

    fn queues(&mut self, rule: u32) -> &mut Vec<Queue> {
        &mut self.accounts.entry(rule).or_default().queues
    }
}

impl Site {
    fn deferral(self) -> Deferral {
        self.node.deferral.expect("only a node that may defer has cursors")
    }

    fn probe(self) -> &'static Probe {
        &self.way.probes[self.place.probe.into()]
    }

    /// Whether all of a prefix is as it was at a tick.
    fn is_current(self, joins: &Joins, prefix: &[u32], tick: Tick) -> bool {
        let mut entries = self.way.inputs.iter().zip(prefix);
        entries.all(|(input, &id)| id == NONE || is_current(joins, &input.source, Entry { tick, id }))
    }

    /// The columns of a match of the rule, as far as a prefix and an entry of the loop tell them.
    fn row(self, joins: &Joins, prefix: &[u32], entry: Option<u32>) -> SmallVec<[u32; 8]> {
        let Deferral { rule, column } = self.deferral();
        let mut row = row_of(LEFT_OUT, joins.program.end(rule).shape.columns);
        let own = entry.map(|id| (&self.way.inputs[usize::from(self.place.input)], id));
        for (input, id) in self.way.inputs.iter().zip(prefix.iter().copied()).filter(|&(_, id)| id != NONE).chain(own) {
            copy_cells(&mut row[usize::from(column + input.column)..], slots(joins, &input.source, &id));
        }
        row
    }

    fn key(self, joins: &Joins, code: &dyn Code, row: &[u32], cycle: u64) -> Key {
        rank::new_key(joins, code, &joins.program.rules[self.deferral().rule].key, (row, cycle))
    }

    /// What orders the entries of the loop, whatever the prefix.
    fn entry_key(self, joins: &Joins, code: &dyn Code, entry: u32) -> Key {
        let Source { ty: Some(ty), reads, .. } = self.probe().source else {
            return self.key(joins, code, &self.row(joins, &[], Some(entry)), 0);
        };
        // No two facts have one stamp, or one age.
        let (table, is_by_recency) =
            (&joins.tables[ty], joins.program.rules[self.deferral().rule].key.recency.is_some());
        let date = if is_by_recency { !table.stamp(entry, &reads) } else { *table.birth(entry) };
        let salience = |leaf| rank::flip(code.call(leaf, joins, &self.row(joins, &[], Some(entry)), &[]));
        Key::from_slice(&[self.salience(joins).map_or(0, salience), date])
    }

    /// The leaf of the rule's salience, if the facts of the loop give that.
    fn salience(self, joins: &Joins) -> Option<Leaf> {
        let (Deferral { rule, column }, input) = (self.deferral(), &self.way.inputs[usize::from(self.place.input)]);
        let salience = joins.program.rules[rule].key.salience.filter(|_| input.source.ty.is_some())?;
        (salience.column == Some((column + input.column).into())).then_some(salience.leaf)
    }

    /// The view that has the entries of the loop by their keys.
    fn view(self, joins: &Joins) -> ViewOf {
        ViewOf(self.probe().index.id, Sorting::Firing(self.salience(joins)))
    }
}

/// Drops the prefixes that are out of date, and the cursors that this leaves with none.
pub(super) fn sweep(joins: &mut Joins) {
    let (mut accounts, mut len) = (mem::take(&mut joins.cursors.accounts), 0);
    for Queue { site, cursors, .. } in accounts.values_mut().flat_map(|account| &mut account.queues) {
        let mut all = mem::take(cursors).into_vec();
        all.retain_mut(|Reverse(cursor)| {
            let Cursor { prefixes, next, horizon, .. } = &mut **cursor;
            prefixes.retain(|prefix| site.is_current(joins, prefix, horizon.until));
            (*next, len) = (None, len + prefixes.len());
            !prefixes.is_empty()
        });
        all.shrink_to(2 * all.len());
        *cursors = all.into();
    }
    joins.cursors = Cursors { accounts, len, ..Cursors::default() };
}
