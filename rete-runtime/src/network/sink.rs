//! Orders the unfired matches of one rule.
//!
//! A match is a port in its sink's tree, with a key that sorts as the strategy does. Firing takes it
//! out, and that is all the refraction there is: a match that is new again is a new token.

use super::{
    Cycle, Key, Network, Stop,
    storage::{HIGH, LOW, Place},
};
use crate::{
    plan::{NodeId, Ranking},
    program::{Linked, state},
};

/// The progress of a port whose key has been computed before.
pub(super) const RANKED: u32 = 1;
/// That of a match that has fired, and waits only to be named again.
pub(super) const SPENT: u32 = 3;

impl Cycle<'_> {
    #[inline(never)]
    pub(super) fn sink(&mut self, node: &'static Linked, ranking: &'static Ranking) -> Result<(), Stop> {
        self.network.unlist_rule(node);
        // A rule that renews its own match makes no token, however many facts it inserts.
        if self.network.next_pending(node).is_some() && !self.network.is_within_limit(0) {
            return Err(Stop::Memory(node.id));
        }
        if self.network.arena[node.state + state::RECALLS] != 0 {
            self.recall(node)?;
        }
        self.admit_matches(node, ranking);
        if !node.valves.is_empty() {
            self.open_valves(node, ranking)?;
        }
        self.network.list_rule(node);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn admit_matches(&mut self, node: &Linked, ranking: &'static Ranking) {
        if self.network.next_pending(node).is_some() {
            self.admit_pending(node, ranking);
        }
    }

    fn admit_pending(&mut self, node: &Linked, ranking: &'static Ranking) {
        while let Some(port) = self.network.next_pending(node) {
            if node.listing.is_named && !self.may_fire(node, port) {
                self.network.arena.withdraw(port);
                continue;
            }
            self.rank(node, ranking, port);
            if node.listing.auto_focus && self.network.arena.progress(port) == 0 {
                self.network.attract(node);
            }
            self.network.arena.set_progress(port, RANKED);
            self.network.sort_by_key(node, port, node.state + state::WAITING);
        }
    }

    /// Names a pending match. Gives whether it has neither fired nor been marked.
    #[inline(never)]
    fn may_fire(&mut self, sink: &Linked, port: u32) -> bool {
        let name = self.name_match(sink, port);
        self.network.arena.progress(port) != SPENT && !(sink.listing.once && self.network.is_marked(sink, &name))
    }
}

impl Network {
    /// Moves a port into one of the trees of a sink or valve.
    #[inline(always)]
    pub(super) fn sort_by_key(&mut self, node: &Linked, port: u32, tree: u32) {
        if self.arena.end(tree, LOW).is_none() {
            self.arena.sort(port, tree, Place::ROOT);
        } else {
            self.sort_among_others(node, port, tree);
        }
    }

    #[inline(never)]
    fn sort_among_others(&mut self, node: &Linked, port: u32, tree: u32) {
        let key = self.key_of(node, port);
        let place = self.arena.place(tree, |other| key < self.key_of(node, other));
        self.arena.sort(port, tree, place);
    }

    /// The best unfired match that has reached a sink.
    #[inline]
    pub(crate) fn best_match(&self, sink: &Linked) -> Option<u32> {
        self.arena.end(sink.state + state::WAITING, LOW)
    }

    /// The unfired matches that have reached a sink, best first.
    pub(crate) fn matches(&self, sink: NodeId) -> impl Iterator<Item = u32> {
        self.arena.sorted(self.program.node(sink).state + state::WAITING)
    }

    /// The unfired match with this key.
    pub(crate) fn find_match(&self, sink: &Linked, key: Key<'_>) -> Option<u32> {
        let found = self.arena.seek(sink.state + state::WAITING, HIGH, |port| self.key_of(sink, port) >= key);
        found.filter(|&port| self.key_of(sink, port) == key)
    }

    /// Has a rule take its place on the agenda again if this match, which is about to leave, is its best.
    #[inline(always)]
    pub(super) fn close_match(&mut self, port: u32, sink: NodeId) {
        if self.recalls.is_listening {
            self.note_closing(port, self.program.node(sink));
        }
        if !self.arena.is_sorted(port) {
            self.unguard(port, sink);
        } else if self.arena.end(self.arena.tree_of(port), LOW) == Some(port) {
            self.unlist_rule(self.program.node(sink));
            if self.arena.end(self.arena.tree_of(port), HIGH) != Some(port) {
                self.schedule.add(sink);
            }
        }
    }

    /// Notes that a rule has a new match, for `#[auto_focus]`.
    #[inline]
    pub(super) fn attract(&mut self, sink: &Linked) {
        if sink.listing.auto_focus && self.attracting.last() != Some(&sink.listing.rule) {
            self.attracting.push(sink.listing.rule);
        }
    }
}
