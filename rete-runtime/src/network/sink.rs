//! Orders the unfired matches of one rule.
//!
//! A match is a port in its sink's tree, with a key that sorts as the strategy does. Firing takes it
//! out, and that is all the refraction there is: a match that is new again is a new token.

use alloc::vec::Vec;
use core::mem;

use super::{
    Cycle, Ingredient, Network, Stop,
    tree::{HIGH, LOW},
};
use crate::plan::{Criterion, Effect, NodeId, Part, Ranking, port, state};

/// The progress of a port whose key has been computed before.
pub(super) const RANKED: u32 = 1;

/// Turns a salience into a key, and back, so that higher ones sort first.
#[inline]
pub(super) fn salience_key(bits: u64) -> u64 {
    bits ^ u64::MAX >> 1
}

/// A fixed mixer (that of SplitMix64), so that a shuffle is the same on every machine.
fn mix(state: u64, word: u64) -> u64 {
    let mut x = (state ^ word).wrapping_add(0x9E37_79B9_7F4A_7C15);
    x = (x ^ x >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    x = (x ^ x >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    x ^ x >> 31
}

impl Cycle<'_> {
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

    #[inline]
    pub(super) fn admit_matches(&mut self, node: NodeId, ranking: &'static Ranking) {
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
        let row = port - self.network.program.node(node).port_to_row;
        let is_known = self.network.progress(port) != 0;
        self.compute_key(node, ranking, row, is_known.then_some(port + port::KEY));
        let network = &mut *self.network;
        for (word, &number) in (port + port::KEY..).step_by(2).zip(&network.scratch.key) {
            network.arena.set_long(word, number);
        }
        network.work += 1;
    }

    /// Leaves the key of a row in `scratch.key`. A match keeps the cycle in its `old` key.
    pub(super) fn compute_key(&mut self, node: NodeId, ranking: &'static Ranking, row: u32, old: Option<u32>) {
        let salience = ranking.salience.map(|leaf| salience_key(self.call(leaf, row, 0)));
        let mut key = mem::take(&mut self.network.scratch.key);
        let (network, home) = (&*self.network, self.home());
        let (plan, ranked) = (network.program.plan, network.program.node(node).ranked);
        key.clear();
        key.extend(salience);
        for &criterion in plan.strategy {
            let start = key.len();
            let kept = old.map(|old| network.arena.long(old + 2 * start as u32));
            match criterion {
                Criterion::Recency => {
                    network.push_stamps(ranking.parts, row, &mut key);
                    key[start..].sort_unstable();
                }
                Criterion::FirstPattern => {
                    let first = ranking.parts.iter().find(|part| part.stamps() > 0).filter(|_| ranking.leads);
                    network.push_stamps(first.map_or(&[], core::slice::from_ref), row, &mut key);
                }
                Criterion::Depth => key.push(kept.unwrap_or(!network.clocks.cycle)),
                Criterion::Breadth => key.push(kept.unwrap_or(network.clocks.cycle)),
                Criterion::Random(seed) => {
                    network.age(home, ranking.parts, row, &mut key);
                    let name = plan.rules[plan.nodes[node as usize].rule as usize].name.bytes().map(u64::from);
                    let shuffled = name.chain(key.drain(start..)).fold(seed, mix);
                    key.push(shuffled);
                }
                _ => {}
            }
            key.resize(start + ranked.width(criterion) as usize, u64::MAX);
        }
        network.age(home, ranking.parts, row, &mut key);
        key.resize(ranked.length as usize, 0);
        self.network.scratch.key = key;
    }
}

impl Network {
    #[inline]
    fn push_stamps(&self, parts: &'static [Part], row: u32, key: &mut Vec<u64>) {
        self.ingredients(self, parts, row, &mut |ingredient| {
            if let Ingredient::Fact { token, source } = ingredient {
                key.push(!self.stamp(token, source));
            }
        });
    }

    #[inline]
    pub(crate) fn key_of(&self, port: u32, length: u32) -> &[u32] {
        self.arena.slice(port + port::KEY, 2 * length)
    }

    /// Moves a port into a tree of ports with keys of this length.
    #[inline]
    pub(super) fn sort_by_key(&mut self, port: u32, tree: u32, length: u32) {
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

    /// Takes a match off the agenda for as long as its token lives.
    #[inline]
    pub(crate) fn close_match(&mut self, port: u32, sink: NodeId) {
        if self.best_match(sink) == Some(port) {
            self.unlist_rule(sink);
            self.schedule.add(sink);
        }
        self.withdraw(port);
    }

    /// Notes that a rule has a new match, for `#[auto_focus]`.
    #[inline]
    pub(super) fn attract(&mut self, sink: NodeId) {
        let rule = self.program.plan.nodes[sink as usize].rule;
        let attracts =
            matches!(&self.program.plan.rules[rule as usize].effect, Effect::Act(action) if action.auto_focus);
        if attracts && self.attracting.last() != Some(&rule) {
            self.attracting.push(rule);
        }
    }
}
