//! What the generated loops of a join call. The constants that they pass are those of all joins of their shape.

use core::slice;

use super::{
    Code, Full, Joins, SMALL,
    budget::Budget,
    cursor, index,
    memory::is_current,
    plan::Lookup,
    program::{Node, Probe, Source, Way},
    row::Found,
    search::Search,
    store::{List, Log, Tick, copy_cells},
};
use crate::matcher::Count;

/// One turn of a join, as its loops see it.
pub struct Turn<'a> {
    pub(super) code: &'a dyn Code,
    pub(super) node: &'static Node,
    pub(super) way: &'static Way,
    pub(super) horizon: Horizon,
    pub(super) found: Found,
    pub(super) budget: Budget,
    /// How many seeds it has taken, and the last of those.
    pub(super) taken: u32,
    pub(super) seed: u32,
    /// Whether it has met a large bucket, and so may have left a loop unfinished.
    pub(super) is_crowded: bool,
    /// If it only takes such a loop further.
    pub(super) resumed: Option<&'a Resumed<'a>>,
}

/// Which entries the loops of a turn see.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Horizon {
    /// When the node last ran, unless the loops start again from nothing.
    pub since: Tick,
    /// If the loops are resumed, when they were left.
    pub until: Tick,
    /// A bit for each input whose seeds have been joined.
    pub done: u32,
}

impl Horizon {
    /// The tick after which an entry of an input is too new.
    #[inline(always)]
    pub fn of_input(self, input: u8) -> Tick {
        if self.done >> input & 1 == 0 { self.until } else { self.since }
    }
}

/// Where a loop lies in its join.
#[derive(Clone, Copy)]
pub struct Place {
    /// The number of its probe.
    pub probe: u8,
    /// The input that it goes through.
    pub input: u8,
    /// The one that the seeds are of.
    pub seed: u8,
    /// A bit for each input whose loop lies around it.
    pub outer: u8,
}

/// One step of a cursor.
pub(super) struct Resumed<'a> {
    pub place: Place,
    /// For each loop around that one, its only entry.
    pub prefix: &'a [u32],
    /// The entries of the loop itself, best first.
    pub batch: &'a [u32],
}

impl Resumed<'_> {
    /// Those of the loop over an input, unless that lies within the resumed one.
    fn entries(&self, input: u8) -> Option<&[u32]> {
        let outer = (self.place.outer >> input & 1 != 0).then(|| slice::from_ref(&self.prefix[usize::from(input)]));
        if input == self.place.input { Some(self.batch) } else { outer }
    }
}

#[inline(always)]
fn push_log(joins: &mut Joins, source: &Source, until: Tick) {
    let mut rest = joins.memories[source.id].log;
    while let Some(entry) = rest.step(&joins.logs, Tick::START) {
        if entry.tick <= until && is_current(joins, source, entry) {
            joins.scratch.stack.push(entry.id);
        }
    }
}

/// The entries of one input that the outermost loop has yet to take, newest first.
pub struct Seeds {
    source: &'static Source,
    rest: Log,
}

impl Seeds {
    #[inline(always)]
    pub(super) fn new(source: &'static Source, rest: Log) -> Self {
        Self { source, rest }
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
    #[cfg_attr(not(debug_assertions), inline(always))]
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
            let Some(entry) = seeds.rest.step(&joins.logs, self.horizon.since) else { return Ok(None) };
            joins.settings.work += 1;
            if is_current(joins, seeds.source, entry) {
                (self.taken, self.seed) = (self.taken.wrapping_add(1), entry.id);
                return Ok(Some(entry.id));
            }
        }
    }

    /// Starts a loop over what a probe finds for the slots so far, which has yet to be tested. `few` is what its lookup
    /// gives.
    ///
    /// # Errors
    /// If there is no room for its index, or the budget has run out.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn search<const N: usize>(
        &mut self,
        joins: &mut Joins,
        place: Place,
        row: [u32; N],
        few: Option<(Lookup, List)>,
    ) -> Result<Loop, Full> {
        let (probe, few) = (&self.way.probes[place.probe.into()], few.filter(|_| self.resumed.is_none()));
        let until = if place.input < place.seed { self.horizon.of_input(place.input) } else { Tick::NEVER };
        let rest = match few {
            Some((_, list)) => list,
            None => self.stack_up(joins, place, &{ row })?,
        };
        joins.settings.work += rest.len() as u64;
        Ok(Loop { lookup: few.map(|(lookup, _)| lookup), rest, probe, until })
    }

    /// Gives a list that is as long as what it has put on the stack.
    #[inline(never)]
    fn stack_up(&mut self, joins: &mut Joins, place: Place, row: &[u32]) -> Result<List, Full> {
        let (start, probe) = (joins.scratch.stack.len(), &self.way.probes[place.probe.into()]);
        match self.resumed.is_none() && index::is_short(joins, probe) {
            true => push_log(joins, &probe.source, self.horizon.of_input(place.input)),
            false => self.push_found(joins, place, row)?,
        }
        Ok(List::of_length(joins.scratch.stack.len() - start))
    }

    #[inline(never)]
    fn push_found(&mut self, joins: &mut Joins, place: Place, row: &[u32]) -> Result<(), Full> {
        let (start, probe) = (joins.scratch.stack.len(), &self.way.probes[place.probe.into()]);
        if let Some(entries) = self.resumed.and_then(|resumed| resumed.entries(place.input)) {
            joins.scratch.stack.extend(entries);
        } else if let Some(bucket) = index::bucket(joins, self.code, probe, row)? {
            let search = Search::until(probe, bucket, row, self.horizon.of_input(place.input));
            if !cursor::defers(joins, self, place, search)? {
                search.push_all(joins, self.code)?;
                joins.scratch.stack.as_mut_slice()[start..].reverse();
            }
        }
        self.budget.check(joins, self.node, self.found.len())
    }

    /// Whether the first of two probes finds less than the second, whose lookup gives `few`.
    ///
    /// # Errors
    /// If there is no room for their indexes.
    #[inline(always)]
    pub fn is_shorter<const N: usize>(
        &self,
        joins: &mut Joins,
        probes: [u8; 2],
        row: [u32; N],
        few: Option<(Lookup, List)>,
    ) -> Result<bool, Full> {
        if few.is_some() && self.resumed.is_none() { Ok(false) } else { self.compare(joins, probes, &{ row }) }
    }

    #[inline(never)]
    fn compare(&self, joins: &mut Joins, [detour, usual]: [u8; 2], row: &[u32]) -> Result<bool, Full> {
        // A cursor goes on where it was. The probes of a detour come after all others of its nest.
        if let Some(resumed) = self.resumed.filter(|resumed| resumed.place.probe >= usual) {
            return Ok(resumed.place.probe >= detour);
        }
        let mut size = |probe: u8| {
            let probe = &self.way.probes[probe.into()];
            let bucket = index::bucket(joins, self.code, probe, row)?;
            Ok(bucket.map_or(0, |bucket| Search::until(probe, bucket, row, Tick::NEVER).size(joins)))
        };
        let usual = size(usual)?;
        Ok(usual > SMALL && size(detour)? < usual)
    }

    /// The next entry of a loop.
    #[cfg_attr(not(debug_assertions), inline(always))]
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

    /// Notes a new row, by its slots and the token that it extends, if it does.
    ///
    /// # Errors
    /// If there is no room for it.
    #[inline(always)]
    pub fn matched<const N: usize>(
        &mut self,
        joins: &mut Joins,
        slots: [u32; N],
        token: Option<u32>,
    ) -> Result<(), Full> {
        match token {
            None => self.matched_facts(joins, slots),
            Some(token) => self.matched_token(joins, slots, token),
        }
    }

    #[inline(never)]
    fn matched_facts<const N: usize>(&mut self, joins: &mut Joins, slots: [u32; N]) -> Result<(), Full> {
        match self.way.has_context {
            false => self.found.add_slots(joins, self.node, &slots).map(drop),
            true => self.matched_in_context(joins, &slots),
        }
    }

    #[inline(never)]
    fn matched_token<const N: usize>(&mut self, joins: &mut Joins, slots: [u32; N], token: u32) -> Result<(), Full> {
        // One that reads beta memories in place of its own loops has found some rows before.
        if self.node.stored.is_some() {
            return self.found.add(joins, self.node, self.way, &[token, slots.last().copied().unwrap_or_default()]);
        }
        let cells = self.found.add_slots(joins, self.node, &slots)?;
        self.way.inputs[0].cell.into_iter().for_each(|cell| cells[usize::from(cell)] = token);
        Ok(())
    }

    #[inline(never)]
    fn matched_in_context(&mut self, joins: &mut Joins, joined: &[u32]) -> Result<(), Full> {
        let mut entries = core::mem::take(&mut joins.scratch.entries);
        copy_cells(&mut entries[self.way.joined.start..], joined);
        let added = self.found.add(joins, self.node, self.way, &entries);
        joins.scratch.entries = entries;
        added
    }
}
