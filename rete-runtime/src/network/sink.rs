//! Orders the unfired matches of one rule.
//!
//! A match is a port in its sink's tree, with a key that sorts as the strategy does. Firing takes it
//! out, and that is all the refraction there is: a match that is new again is a new token.

use core::{mem, ops::Range, slice};

use super::{
    Cycle, Network, Stop,
    tree::{HIGH, LOW, Place},
};
use crate::{
    hash::stir,
    plan::{Criterion, Linked, NodeId, Part, Ranking, port, state},
};

/// The progress of a port whose key has been computed before.
pub(super) const RANKED: u32 = 1;

/// Turns a salience into a key, and back, so that higher ones sort first.
#[inline]
pub(super) fn salience_key(bits: u64) -> u64 {
    bits ^ u64::MAX >> 1
}

impl Cycle<'_> {
    #[inline(never)]
    pub(super) fn sink(&mut self, node: NodeId, ranking: &'static Ranking) -> Result<(), Stop> {
        let shape = self.network.program.node(node);
        self.network.unlist_rule(node);
        self.admit_matches(node, ranking);
        if !shape.valves.is_empty() {
            self.open_valves(node, ranking)?;
        }
        self.network.list_rule(node);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn admit_matches(&mut self, node: NodeId, ranking: &'static Ranking) {
        if self.network.next_pending(node).is_some() {
            self.admit_pending(node, ranking);
        }
    }

    fn admit_pending(&mut self, node: NodeId, ranking: &'static Ranking) {
        let shape = self.network.program.node(node);
        while let Some(port) = self.network.next_pending(node) {
            if shape.marks.is_some() && self.network.is_marked(node, port - shape.port_to_row) {
                self.network.withdraw(port);
                continue;
            }
            self.rank(node, ranking, port);
            if self.network.progress(port) == 0 && shape.valves.is_empty() {
                self.network.attract(node);
            }
            self.network.set_progress(port, RANKED);
            self.network.sort_by_key(port, shape.state + state::WAITING, shape.ranked.length);
        }
    }

    /// Writes a port's key.
    #[inline]
    pub(super) fn rank(&mut self, node: NodeId, ranking: &'static Ranking, port: u32) {
        let shape = self.network.program.node(node);
        let is_known = self.network.progress(port) != 0;
        self.write_key(shape, ranking, port - shape.port_to_row, port + port::KEY, is_known);
        self.network.work += 1;
    }

    /// Writes the key of a row from the address `key` on. A match that `is_known` keeps the cycle that is there.
    pub(super) fn write_key(&mut self, shape: &Linked, ranking: &'static Ranking, row: u32, key: u32, is_known: bool) {
        let mut at = key;
        if let Some(leaf) = ranking.salience {
            let salience = salience_key(self.call(leaf, row, 0));
            self.network.arena.set_long(at, salience);
            at += 2;
        }
        let (network, outer) = (&mut *self.network, self.outer);
        for &criterion in network.program.plan.strategy {
            let end = at + 2 * shape.ranked.width(criterion);
            match criterion {
                Criterion::Recency => network.write_stamps(ranking.parts, row, at..end),
                Criterion::FirstPattern => {
                    let first = ranking.parts.iter().find(|part| part.stamps() > 0).filter(|_| ranking.leads);
                    let mut leading = None;
                    network
                        .stamps(first.map_or(&[], slice::from_ref), row, &mut |stamp| _ = leading.get_or_insert(stamp));
                    network.arena.set_long(at, !leading.unwrap_or(0));
                }
                Criterion::Depth if !is_known => network.arena.set_long(at, !network.clocks.cycle),
                Criterion::Breadth if !is_known => network.arena.set_long(at, network.clocks.cycle),
                Criterion::Random(seed) => {
                    let mut ages = mem::take(&mut network.scratch.key);
                    ages.clear();
                    network.age(network, ranking.parts, row, &mut ages);
                    let name = network.rule(shape.listing.rule).name.bytes().map(u64::from);
                    network.arena.set_long(at, name.chain(ages.iter().copied()).fold(seed, stir));
                    network.scratch.key = ages;
                }
                _ => {}
            }
            at = end;
        }
        for part in ranking.parts {
            // Most parts are facts, which need no detour through a buffer.
            if let Part::Fact { column, ty, .. } = *part {
                let home = outer.unwrap_or(network);
                network.arena.set_long(at, home.serial_of(home.fact_token(ty, network.cell(row, column))));
                at += 2;
            } else if !matches!(part, Part::Holds { .. }) {
                let mut ages = mem::take(&mut network.scratch.key);
                ages.clear();
                network.age(outer.unwrap_or(network), slice::from_ref(part), row, &mut ages);
                for &age in &ages {
                    network.arena.set_long(at, age);
                    at += 2;
                }
                network.scratch.key = ages;
            }
        }
        if is_known {
            network.arena.zero(at, key + 2 * shape.ranked.length - at);
        }
    }
}

impl Network {
    /// Writes the stamps of a row so that the newest sorts first, and pads them with what sorts last.
    #[inline]
    fn write_stamps(&mut self, parts: &'static [Part], row: u32, words: Range<u32>) {
        let mut end = words.start;
        for part in parts {
            // Most parts are facts, which need no detour through a buffer.
            if let Part::Fact { column, ty, source } = *part {
                let stamp = self.stamp(self.fact_token(ty, self.cell(row, column)), source);
                end = self.insert_stamp(words.start..end, stamp);
            } else if matches!(part, Part::Either { .. } | Part::Best { .. }) {
                let mut stamps = mem::take(&mut self.scratch.key);
                stamps.clear();
                self.stamps(slice::from_ref(part), row, &mut |stamp| stamps.push(stamp));
                end = stamps.iter().fold(end, |end, &stamp| self.insert_stamp(words.start..end, stamp));
                self.scratch.key = stamps;
            }
        }
        while end < words.end {
            self.arena.set_long(end, u64::MAX);
            end += 2;
        }
    }

    /// Adds a stamp to sorted ones, and gives their new end.
    #[inline(always)]
    fn insert_stamp(&mut self, sorted: Range<u32>, stamp: u64) -> u32 {
        let mut at = sorted.end;
        while at > sorted.start
            && let before = self.arena.long(at - 2)
            && before > !stamp
        {
            self.arena.set_long(at, before);
            at -= 2;
        }
        self.arena.set_long(at, !stamp);
        sorted.end + 2
    }

    #[inline]
    pub(crate) fn key_of(&self, port: u32, length: u32) -> &[u32] {
        self.arena.slice(port + port::KEY, 2 * length)
    }

    /// Moves a port into a tree of ports with keys of this length.
    #[inline(always)]
    pub(super) fn sort_by_key(&mut self, port: u32, tree: u32, length: u32) {
        if self.arena.end(tree, LOW).is_none() {
            self.sort(port, tree, Place::ROOT);
        } else {
            self.sort_among_others(port, tree, length);
        }
    }

    fn sort_among_others(&mut self, port: u32, tree: u32, length: u32) {
        let key = self.key_of(port, length);
        let place = self.arena.place(tree, |other| key < self.key_of(other, length));
        self.sort(port, tree, place);
    }

    /// The best unfired match that has reached a sink.
    #[inline]
    pub(crate) fn best_match(&self, sink: NodeId) -> Option<u32> {
        self.arena.end(self.program.node(sink).state + state::WAITING, LOW)
    }

    /// The unfired matches that have reached a sink, best first.
    pub(crate) fn matches(&self, sink: NodeId) -> impl Iterator<Item = u32> {
        self.arena.sorted(self.program.node(sink).state + state::WAITING)
    }

    /// The unfired match with this key.
    pub(crate) fn find_match(&self, sink: NodeId, key: &[u32]) -> Option<u32> {
        let shape = self.program.node(sink);
        let key_of = |port| self.key_of(port, shape.ranked.length);
        self.arena
            .seek(shape.state + state::WAITING, HIGH, |port| key_of(port) >= key)
            .filter(|&port| key_of(port) == key)
    }

    /// Has a rule take its place on the agenda again if this match, which is about to leave, is its best.
    #[inline(always)]
    pub(crate) fn close_match(&mut self, port: u32, sink: NodeId) {
        if !self.is_sorted(port) {
            self.unguard(port, sink);
        } else if self.best_match(sink) == Some(port) {
            self.unlist_rule(sink);
            self.schedule.add(sink);
        }
    }

    /// Notes that a rule has a new match, for `#[auto_focus]`.
    #[inline]
    pub(super) fn attract(&mut self, sink: NodeId) {
        let listing = &self.program.node(sink).listing;
        if listing.auto_focus && self.attracting.last() != Some(&listing.rule) {
            self.attracting.push(listing.rule);
        }
    }
}
