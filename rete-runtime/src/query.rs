//! What the generated loops of a query are given, and call.
//!
//! A query keeps a match in one array, with columns for each of its conditions, and stores nothing in the engine.

use alloc::vec::Vec;
use core::cmp::Ordering;
use core::{iter, ops::Range};

use crate::{
    Aggregate, Error, FactId,
    aggregate::{KeyVisit, Keys},
    compare::Order,
    element::Element,
    hash::{Table, shorten},
    joins::Joins,
    matcher::{FactRef, Facts, Matcher, Obstacle, Stop},
    memory::Memory,
};

/// Settled memory, which any number of threads can ask.
pub struct Reader<'a, M: Memory> {
    /// The facts.
    pub memory: &'a M,
    /// The indexes.
    pub matcher: &'a Joins,
}

impl<M: Memory> Clone for Reader<'_, M> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<M: Memory> Copy for Reader<'_, M> {}

/// The type and the column of each of some facts in a row.
pub type FactColumns = &'static [(u32, usize)];

/// One call of a query. It has no error to return, so each of its methods panics where a run would fail.
#[derive(Clone, Copy)]
pub struct Question<'a> {
    /// What it asks.
    pub joins: &'a Joins,
    /// The query's place among the rules.
    pub query: u32,
}

/// Whether some loops find a row. They return as soon as they do.
#[inline(always)]
pub fn holds(loops: impl FnOnce() -> bool) -> bool {
    loops()
}

/// How many rows to list at each try, when few may be enough.
pub fn quotas() -> impl Iterator<Item = usize> {
    iter::successors(Some(1), |quota: &usize| Some(quota.saturating_mul(8)))
}

/// A row with other values from a column on.
#[inline(always)]
#[must_use]
pub fn with<const W: usize>(row: &[u32; W], column: usize, cells: &[u32]) -> [u32; W] {
    let mut row = *row;
    row[column..][..cells.len()].copy_from_slice(cells);
    row
}

impl Question<'_> {
    #[cold]
    fn fail(self, obstacle: Obstacle) -> ! {
        panic!("{}", Error::stopped(self.joins.plan(), Stop::new(obstacle, self.query)))
    }

    fn facts<const W: usize>(self, rows: &[[u32; W]], columns: FactColumns) -> Vec<FactId> {
        let facts = rows.iter().flat_map(|row| columns.iter().map(|&(ty, column)| FactRef { ty, slot: row[column] }));
        self.joins.public_ids(facts)
    }

    /// Checks a number of matches against the limit on memory.
    #[inline]
    pub fn allow(self, matches: usize) {
        if matches > self.joins.limit() {
            self.fail(Obstacle::Memory(self.joins.limit()));
        }
    }

    /// Whether the clock is at or past a start, and before any end.
    #[must_use]
    pub fn is_during(self, start: u64, end: Option<u64>) -> bool {
        let now = self.joins.clocks().now;
        start <= now && end.is_none_or(|end| now < end)
    }

    /// Adds a match to a list.
    #[inline]
    pub fn keep<T>(self, matches: &mut Vec<T>, found: T) {
        matches.push(found);
        self.allow(matches.len());
    }

    /// The elements of a `for`, given what lists up to so many.
    pub fn elements(self, list: impl FnOnce(usize, &mut Vec<Element>) -> u64) -> Vec<Element> {
        let mut elements = Vec::new();
        if list(self.joins.limit(), &mut elements) != elements.len() as u64 {
            self.fail(Obstacle::Memory(self.joins.limit()));
        }
        elements
    }

    /// Puts rows in the order of the ages of these facts.
    pub fn sort<const W: usize>(self, rows: &mut [[u32; W]], facts: FactColumns) {
        let ages = |row: [u32; W]| facts.iter().map(move |&(ty, column)| self.joins.birth(ty, row[column]));
        rows.sort_by(|&a, &b| ages(a).cmp(ages(b)));
    }

    /// Splits rows by their keys, in the order of each group's first.
    pub fn groups<T>(self, rows: Vec<T>, key: impl Fn(&mut KeyVisit<'_>, &T)) -> Vec<Vec<T>> {
        let (mut keys, mut groups) = (KeySet::default(), Vec::new());
        for row in rows {
            let number = keys.number(self.joins, |visit| key(visit, &row));
            groups.resize_with(groups.len().max(number + 1), Vec::new);
            groups[number].push(row);
        }
        groups
    }

    /// The first row with each key.
    pub fn firsts<const W: usize>(
        self,
        mut rows: Vec<[u32; W]>,
        key: impl Fn(&mut KeyVisit<'_>, &[u32; W]),
    ) -> Vec<[u32; W]> {
        let mut keys = KeySet::default();
        if rows.len() > 1 {
            rows.retain(|row| keys.stored.len() == keys.number(self.joins, |visit| key(visit, row)));
        }
        rows
    }

    /// The first of the rows that `rank` puts before all others.
    pub fn best<const W: usize>(
        self,
        rows: &[[u32; W]],
        facts: FactColumns,
        rank: impl Fn(&[u32; W], &[u32; W]) -> u64,
    ) -> Option<[u32; W]> {
        let ranked = rows.iter().filter(|row| Order::from_leaf(rank(row, row)) != Order::Unknown);
        let best = ranked.reduce(|best, row| match Order::from_leaf(rank(row, best)) {
            Order::Less => row,
            Order::Unknown => self.fail(Obstacle::Incomparable(self.facts(&[*best, *row], facts))),
            _ => best,
        });
        best.copied()
    }

    /// The rows that `rank` puts among the first `count` of their key, in the order in which they came.
    pub fn top<const W: usize>(
        self,
        rows: &[[u32; W]],
        facts: FactColumns,
        key: impl Fn(&mut KeyVisit<'_>, &[u32; W]),
        count: impl Fn(&[u32; W]) -> u64,
        rank: impl Fn(&[u32; W], &[u32; W]) -> u64,
    ) -> Vec<[u32; W]> {
        let order = |a: usize, b: usize| Order::from_leaf(rank(&rows[a], &rows[b]));
        let ranked = (0..rows.len()).filter(|&at| order(at, at) != Order::Unknown).collect();
        let mut chosen = Vec::new();
        for mut group in self.groups(ranked, |visit, &at| key(visit, &rows[at])) {
            let count = usize::try_from(count(&rows[group[0]])).unwrap_or(usize::MAX);
            if count < group.len() {
                group.select_nth_unstable_by(count, |&a, &b| match order(a, b) {
                    Order::Less => Ordering::Less,
                    Order::Equal => a.cmp(&b),
                    Order::Greater => Ordering::Greater,
                    Order::Unknown => self.fail(Obstacle::Incomparable(self.facts(&[rows[a], rows[b]], facts))),
                });
            }
            chosen.extend(group.into_iter().take(count));
        }
        chosen.sort_unstable();
        chosen.into_iter().map(|at| rows[at]).collect()
    }

    /// The value of an aggregate.
    pub fn fold<A: Aggregate, const W: usize>(
        self,
        rows: &[[u32; W]],
        facts: FactColumns,
        item: impl Fn(&[u32; W]) -> A::Item,
    ) -> Option<A::Output> {
        let mut aggregate = A::default();
        rows.iter().for_each(|row| aggregate.add(&item(row)));
        let value = aggregate.value();
        if value.is_none() && aggregate.overflowed() {
            self.fail(Obstacle::Overflow(self.facts(rows, facts)));
        }
        value
    }
}

/// Numbers keys in the order in which it meets them.
#[derive(Default)]
struct KeySet {
    keys: Keys,
    known: Table,
    /// For each number, where its key is stored.
    stored: Vec<u32>,
}

impl KeySet {
    fn number(&mut self, joins: &Joins, key: impl Fn(&mut KeyVisit<'_>)) -> usize {
        let mut visit = |task| {
            let mut visit = self.keys.visit(joins.hasher(), task);
            key(&mut visit);
            visit.finish()
        };
        let hash = shorten(visit(Keys::HASH));
        self.known.find(hash, |number| visit(self.stored[number as usize]) != 0).unwrap_or_else(|| {
            self.stored.push(visit(Keys::STORE) as u32);
            self.known.insert(hash, self.stored.len() as u32 - 1);
            self.stored.len() as u32 - 1
        }) as usize
    }
}

/// What a nested condition gave for each set of outer values, so that rows which ask the same share the work.
#[derive(Default)]
pub struct Results<const W: usize> {
    asked: KeySet,
    /// Where the rows of each end.
    ends: Vec<usize>,
    /// The results, one list after another.
    pub rows: Vec<[u32; W]>,
}

impl<const W: usize> Results<W> {
    /// The places of the rows for some outer values, if they are known. If not, they have to be added next.
    pub fn find(&mut self, joins: &Joins, key: impl Fn(&mut KeyVisit<'_>)) -> Option<Range<usize>> {
        let number = self.asked.number(joins, key);
        (number < self.ends.len()).then(|| self.places(number))
    }

    /// Ends the list that was added, and gives its places.
    pub fn close(&mut self) -> Range<usize> {
        self.ends.push(self.rows.len());
        self.places(self.ends.len() - 1)
    }

    fn places(&self, number: usize) -> Range<usize> {
        number.checked_sub(1).map_or(0, |earlier| self.ends[earlier])..self.ends[number]
    }
}
