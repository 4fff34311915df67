//! Joins, and `not` and `exists` over one pattern.
//!
//! For `not` and `exists`, a row remembers the one entry that decides it, and looks again only when
//! that entry goes.

use alloc::vec::Vec;
use core::mem;

use super::{Code, Cycle, Network, Stop, ahead::Queue};
use crate::{
    plan::{Join, Mode, Probe, Range},
    program::{Linked, bucket, port, state},
};

/// One row's search of one bucket.
pub(super) struct Search<'a> {
    pub probe: &'a Probe,
    pub index: &'a Linked,
    /// The network that holds the row.
    pub network: &'a Network,
    /// The network that holds the index.
    pub home: &'a Network,
    pub row: u32,
    /// Entries older than this serial are passed over.
    pub seen: u64,
    pub first_only: bool,
}

impl Search<'_> {
    /// Adds the entries that match to `hits`, the newest or nearest first. Gives how many it tried.
    #[inline(always)]
    pub fn run(&self, code: &mut dyn Code, bucket: u32, hits: &mut Vec<u32>) -> u64 {
        self.resume(code, bucket, None, |entry| hits.push(entry))
    }

    /// The same for the entries after `last`, or for all.
    #[inline(always)]
    pub fn resume(&self, code: &mut dyn Code, bucket: u32, last: Option<u32>, hit: impl FnMut(u32)) -> u64 {
        let (arena, entries) = (&self.home.arena, bucket + bucket::ENTRIES);
        match self.probe.range {
            Some(range) => self.run_in_range(code, range, bucket + bucket::SORTED_ENTRIES, last, hit),
            None => {
                let is_seen = |_: &mut dyn Code, entry, _| {
                    self.seen != 0 && self.home.arena.serial(entry - self.index.port) < self.seen
                };
                self.walk(
                    code,
                    arena.before(entries, last.unwrap_or(entries)),
                    |entry| arena.before(entries, entry),
                    is_seen,
                    hit,
                )
            }
        }
    }

    #[inline(always)]
    fn run_in_range(
        &self,
        code: &mut dyn Code,
        Range { from, to, .. }: &Range,
        entries: u32,
        last: Option<u32>,
        hit: impl FnMut(u32),
    ) -> u64 {
        let Self { index, network, home, row, .. } = *self;
        let is_inside = |entry| from.admits(code, network, row, home.entry_value(index, entry));
        let first = match last {
            None => home.arena.seek(entries, from.side(), is_inside),
            Some(last) => home.arena.step(last, from.side()),
        };
        let is_past =
            |code: &mut dyn Code, _, value| to.as_ref().is_some_and(|to| !to.admits(code, network, row, value));
        self.walk(code, first, |entry| home.arena.step(entry, from.side()), is_past, hit)
    }

    /// Tests entries from `next` on, up to the one that, with its value, is past the end.
    #[inline(always)]
    fn walk(
        &self,
        code: &mut dyn Code,
        mut next: Option<u32>,
        step: impl Fn(u32) -> Option<u32>,
        is_past_the_end: impl Fn(&mut dyn Code, u32, u32) -> bool,
        mut hit: impl FnMut(u32),
    ) -> u64 {
        let (&Self { probe, index, network, home, row, .. }, mut tried) = (self, 0);
        while let Some(entry) = next {
            let value = home.entry_value(index, entry);
            if is_past_the_end(code, entry, value) {
                break;
            }
            tried += 1;
            if probe.test.is_none_or(|test| code.call(test, network, row, value) == 0) {
                hit(entry);
                if self.first_only {
                    break;
                }
            }
            next = step(entry);
        }
        tried
    }
}

/// A join at one of its probes.
#[derive(Clone, Copy)]
pub(super) struct Lookup<'a> {
    pub node: &'a Linked,
    pub mode: Mode,
    pub probe: &'a Probe,
    pub index: &'a Linked,
}

/// Where a row waits for entries that come later.
enum Wait {
    /// In a query, none come.
    Nowhere,
    /// For the first entry of the index. Its key is not computed until then.
    Parked,
    Bucket(u32),
}

impl Cycle<'_> {
    #[inline(never)]
    pub(super) fn join(&mut self, node: &Linked, join: &'static Join) -> Result<(), Stop> {
        // The usual joins get copies of the loop in which the compiler knows what is spelt out here.
        match (join.mode, join.probes) {
            (Mode::Each, &[Probe { index, outer: false, key, test, range: None }]) => {
                self.join_rows(node, Mode::Each, &[Probe { index, outer: false, key, test, range: None }])
            }
            (Mode::Absent, &[Probe { index, outer: false, key, test, range: None }]) => {
                self.join_rows(node, Mode::Absent, &[Probe { index, outer: false, key, test, range: None }])
            }
            (Mode::Derive, &[Probe { index, outer: false, key, test, range: None }]) => {
                self.join_rows(node, Mode::Derive, &[Probe { index, outer: false, key, test, range: None }])
            }
            (Mode::Each, &[Probe { index, outer: false, key, test, range }]) => {
                self.join_rows(node, Mode::Each, &[Probe { index, outer: false, key, test, range }])
            }
            (mode, probes) => self.join_rows(node, mode, probes),
        }
    }

    #[inline(always)]
    fn join_rows(&mut self, node: &Linked, mode: Mode, probes: &[Probe]) -> Result<(), Stop> {
        let mut hits = mem::take(&mut self.network.scratch.hits);
        let first = self.index_of(&probes[0]);
        let mut queue = Queue::new(node, first, probes[0].key);
        while let Some(port) = queue.next(self) {
            hits.clear();
            let reached = if probes.len() == 1 { 0 } else { self.network.arena.progress(port) as usize };
            let index = if reached == 0 { first } else { self.index_of(&probes[reached]) };
            self.join_row(
                Lookup { node, mode, probe: &probes[reached], index },
                reached + 1 == probes.len(),
                port,
                &mut hits,
            )?;
        }
        self.network.scratch.hits = hits;
        Ok(())
    }

    #[inline(always)]
    pub(super) fn index_of(&self, probe: &Probe) -> &'static Linked {
        self.outer.filter(|_| probe.outer).unwrap_or(self.network).program.node(probe.index)
    }

    #[inline(always)]
    fn join_row(&mut self, lookup: Lookup<'_>, is_last: bool, port: u32, hits: &mut Vec<u32>) -> Result<(), Stop> {
        let Lookup { node, mode, probe, index } = lookup;
        let (row, decides) = (port - node.port_to_row, matches!(mode, Mode::Absent | Mode::Present));
        let seen = self.network.arena.long(port + port::SEEN);
        let wait = self.search(lookup, row, seen, decides || !is_last || mode == Mode::First, hits);
        if !is_last && !hits.is_empty() {
            let reached = self.network.arena.progress(port);
            self.network.arena.set_progress(port, reached + 1);
            self.network.arena.set_long(port + port::SEEN, 0);
            return Ok(());
        }
        if let Some(&entry) = hits.first().filter(|_| decides) {
            self.network.show(node, port, mode == Mode::Present)?;
            match wait {
                Wait::Nowhere => self.network.arena.withdraw(port),
                _ => self.network.arena.list(port, entry + port::DECIDES),
            }
            return Ok(());
        }
        let place = match (&wait, probe.range) {
            (&Wait::Bucket(bucket), Some(range)) => {
                let place = self.place_row(range, row, bucket);
                if range.to.is_some() {
                    self.admit_window(index, range, port, bucket, place);
                }
                Some(place)
            }
            _ => None,
        };
        if decides {
            self.network.show(node, port, mode == Mode::Absent)?;
        } else if let Some(&entry) = hits.first().filter(|_| mode == Mode::First && !probe.outer) {
            self.choose(lookup, port, entry)?;
        } else if !hits.is_empty() {
            self.combine(lookup, hits.iter().rev().map(|&entry| (port, entry)))?;
        }
        match (wait, place) {
            (Wait::Nowhere, _) => self.network.arena.withdraw(port),
            (Wait::Parked, _) => self.network.arena.list(port, index.state + state::PARKED),
            (Wait::Bucket(bucket), None) => self.network.arena.list(port, bucket + bucket::ROWS),
            (Wait::Bucket(bucket), Some(place)) => self.network.arena.sort(port, bucket + bucket::ROWS, place),
        }
        Ok(())
    }

    #[inline(always)]
    fn search(&mut self, lookup: Lookup<'_>, row: u32, seen: u64, first_only: bool, hits: &mut Vec<u32>) -> Wait {
        let Lookup { node, probe, index, .. } = lookup;
        let outer = self.outer.filter(|_| probe.outer);
        self.network.steps += 1;
        if outer.unwrap_or(self.network).arena[index.state + state::LIVE] == 0 {
            return if probe.outer { Wait::Nowhere } else { Wait::Parked };
        }
        let hash = probe.key.map(|key| self.call(key, row, 0));
        let (bucket, wait) = match outer.map(|outer| outer.find_bucket(index, hash)) {
            Some(None) => return Wait::Nowhere,
            Some(Some(bucket)) => (bucket, Wait::Nowhere),
            None => {
                let bucket = self.network.bucket(index, hash);
                (bucket, Wait::Bucket(bucket))
            }
        };
        let network = &*self.network;
        let search = Search { probe, index, network, home: outer.unwrap_or(network), row, seen, first_only };
        let tried = search.run(self.code, bucket, hits);
        self.network.tested(node.id, tried);
        wait
    }

    /// Makes a token, or a rule's heads, from each pair of a row's port and an entry.
    #[inline(always)]
    pub(super) fn combine(
        &mut self,
        lookup: Lookup<'_>,
        pairs: impl ExactSizeIterator<Item = (u32, u32)>,
    ) -> Result<(), Stop> {
        let Lookup { node, mode, probe, index } = lookup;
        let outer = self.outer.filter(|_| probe.outer);
        if mode != Mode::Derive {
            self.network.make_room(node, pairs.len())?;
        }
        for (port, entry) in pairs {
            let value = outer.unwrap_or(self.network).entry_value(index, entry);
            if mode != Mode::Derive {
                self.network.extend(node, port, outer.is_none().then_some(entry - index.port), value);
            } else {
                self.derive(node.id, port, entry - index.port, value)?;
            }
        }
        Ok(())
    }
}

impl Network {
    /// Makes or deletes the copy of a row that a node passes on.
    #[inline(always)]
    pub(super) fn show(&mut self, node: &Linked, port: u32, shown: bool) -> Result<(), Stop> {
        if shown {
            self.make_room(node, 1)?;
        }
        self.show_in_room(node, port, shown);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn show_in_room(&mut self, node: &Linked, port: u32, shown: bool) {
        match (self.arena[port + port::OUTPUT], shown) {
            (0, true) => self.arena[port + port::OUTPUT] = self.pass_on(node, port),
            (0, false) | (_, true) => {}
            (output, false) => {
                self.arena[port + port::OUTPUT] = 0;
                self.delete(output);
            }
        }
    }
}
