//! What the generated loops of a join call. The constants that they pass are those of all joins of their shape.

use super::{
    Code, Full, Joins, SMALL,
    budget::Budget,
    index,
    memory::is_current,
    plan::Lookup,
    program::{Node, Probe, Source, Way},
    row::Found,
    search::{Ages, Search},
    store::{List, Log, Tick},
};
use crate::matcher::Count;

/// One turn of a join, as its loops see it.
pub struct Turn<'a> {
    pub(super) code: &'a dyn Code,
    pub(super) node: &'static Node,
    pub(super) way: &'static Way,
    /// When the node last ran, unless the loops start again from nothing.
    pub(super) since: Tick,
    /// A bit for each input whose seeds have been joined.
    pub(super) done: u32,
    pub(super) found: Found,
    pub(super) budget: Budget,
}

/// The entries of one input that the outermost loop has yet to take, newest first.
pub struct Seeds {
    source: &'static Source,
    rest: Log,
    pub(super) taken: u32,
}

impl Seeds {
    #[inline(always)]
    pub(super) fn new(source: &'static Source, rest: Log) -> Self {
        Self { source, rest, taken: 0 }
    }
}

/// The entries that one loop has yet to take, newest first.
pub struct Loop {
    /// Unless they lie on top of the stack, they are the facts of a list that pass the probe.
    lookup: Option<Lookup>,
    rest: List,
    probe: &'static Probe,
    until: Tick,
}

impl Joins {
    /// The facts in a bucket, if they are few. `key` hashes the row.
    #[inline(always)]
    pub fn look_up(&self, lookup: Lookup, row: &[u32], key: impl FnOnce() -> u64) -> Option<List> {
        if !self.indexes[lookup.index].is_in_use {
            return None;
        }
        let bucket = if let Some((column, index)) = lookup.shortcut
            && let Some(known) = self.indexes[index].bucket(row[column as usize])
        {
            known
        } else if let Some(found) = self.buckets.find(lookup.class, key()) {
            found
        } else {
            return Some(List::default());
        };
        Some(self.buckets[(bucket, lookup.list)]).filter(|list| list.len() <= SMALL)
    }
}

impl Turn<'_> {
    /// The next entry that is new since the last turn.
    ///
    /// # Errors
    /// If the budget has run out.
    #[inline(always)]
    pub fn seed(&mut self, joins: &mut Joins, seeds: &mut Seeds) -> Result<Option<u32>, Full> {
        loop {
            self.budget.check(joins, self.node, self.found.len())?;
            let Some(entry) = seeds.rest.step(&joins.logs, self.since) else { return Ok(None) };
            joins.settings.work += 1;
            if is_current(joins, seeds.source, entry) {
                seeds.taken += 1;
                return Ok(Some(entry.id));
            }
        }
    }

    /// Starts a loop over what a probe finds for the slots so far, which has yet to be tested. `few` is what its lookup
    /// gives. If the probe is of an input before that of the seed, `earlier` has its bit.
    ///
    /// # Errors
    /// If there is no room for its index, or the budget has run out.
    #[inline(always)]
    pub fn search<const N: usize>(
        &mut self,
        joins: &mut Joins,
        (number, earlier): (u32, u32),
        row: [u32; N],
        few: Option<(Lookup, List)>,
    ) -> Result<Loop, Full> {
        let (probe, until) =
            (&self.way.probes[number], if self.done & earlier == 0 { Tick::NEVER } else { self.since });
        let rest = match few {
            Some((_, list)) => list,
            None => self.stack_up(joins, probe, &{ row }, until)?,
        };
        joins.settings.work += rest.len() as u64;
        Ok(Loop { lookup: few.map(|(lookup, _)| lookup), rest, probe, until })
    }

    /// Gives a list that is as long as what it has put on the stack.
    #[inline(never)]
    fn stack_up(&mut self, joins: &mut Joins, probe: &Probe, row: &[u32], until: Tick) -> Result<List, Full> {
        let start = joins.scratch.stack.len();
        if let Some(bucket) = index::bucket(joins, self.code, probe, row)? {
            Search { probe, bucket, row, ages: Ages::until(until) }.push_all(joins, self.code);
        }
        joins.scratch.stack.as_mut_slice()[start..].reverse();
        self.budget.check(joins, self.node, self.found.len())?;
        Ok(List::of_length(joins.scratch.stack.len() - start))
    }

    /// The next entry of a loop.
    #[inline(always)]
    pub fn next(&self, joins: &mut Joins, each: &mut Loop) -> Option<u32> {
        let entry = match each.lookup {
            None => each.rest.shorten().and_then(|()| joins.scratch.stack.pop())?,
            Some(Lookup { ty, takes_any, index, is_narrow, .. }) => loop {
                let (slot, source) = (joins.indexes[index].step(&mut each.rest)?, &each.probe.source);
                let is_in = || match is_narrow {
                    true => joins.tables[ty].alphas(slot, 0) >> (source.bit % 64) & 1 != 0,
                    false => joins.tables[ty].is_in(slot, source.bit),
                };
                debug_assert!(!takes_any || is_in());
                let is_of_age =
                    || each.until == Tick::NEVER || joins.tables[ty].is_unchanged(slot, &source.reads, each.until);
                if (takes_any || is_in()) && is_of_age() {
                    break slot;
                }
            },
        };
        joins.settings.meter.add(self.node.source.id, Count::Tests, 1);
        Some(entry)
    }

    /// Whether the slots so far pass one of the join's tests that is not compiled into its loops.
    #[inline]
    #[must_use]
    pub fn passes(&self, joins: &Joins, test: u32, row: &[u32]) -> bool {
        self.code.call(self.way.tests[test as usize], joins, row, &[]) == 0
    }

    /// Notes a new row, by its entry of each input.
    ///
    /// # Errors
    /// If there is no room for it.
    #[inline(never)]
    pub fn matched<const N: usize>(&mut self, joins: &mut Joins, entries: [u32; N]) -> Result<(), Full> {
        match self.way.is_of_facts {
            true => self.found.add_facts(joins, self.node, &entries),
            false => self.matched_with_others(joins, &entries),
        }
    }

    #[inline(never)]
    fn matched_with_others(&mut self, joins: &mut Joins, joined: &[u32]) -> Result<(), Full> {
        if !self.way.has_context {
            return self.found.add(joins, self.node, self.way, joined);
        }
        let mut entries = core::mem::take(&mut joins.scratch.entries);
        entries[self.way.joined.start..].iter_mut().zip(joined).for_each(|(entry, joined)| *entry = *joined);
        let added = self.found.add(joins, self.node, self.way, &entries);
        joins.scratch.entries = entries;
        added
    }
}
