//! Chooses among rules. Each rule with an unfired match sits in its group's tree, ordered by its best
//! match, so hiding or re-ranking a rule costs nothing for each match.

use alloc::vec::Vec;
use core::cmp::Ordering;

use super::{Count, Network, rank::salience_key, storage::LOW};
use crate::{
    plan::{Action, Criterion, Effect, NodeId},
    program::{Linked, port, state, tier, tree},
};

/// A match, with what the agenda needs to know of its rule.
#[derive(Clone, Copy)]
pub(crate) struct Candidate {
    pub sink: &'static Linked,
    pub port: u32,
}

impl Candidate {
    #[inline(always)]
    pub fn rule(self) -> u32 {
        self.sink.listing.rule
    }
}

impl Network {
    #[inline]
    pub(super) fn action(&self, rule: u32) -> Option<&'static Action> {
        match &self.rule(rule).effect {
            Effect::Act(action) => Some(action),
            _ => None,
        }
    }

    #[inline]
    fn tier(&self, index: u32) -> u32 {
        self.program.tiers + index * tree::SIZE
    }

    #[inline(always)]
    fn best_of(&self, cell: u32) -> Candidate {
        let sink = self.program.node(self.arena.consumer(cell));
        Candidate { sink, port: self.best_match(sink).expect("a listed rule has a match") }
    }

    #[inline(always)]
    pub(super) fn unlist_rule(&mut self, sink: &Linked) {
        self.arena.withdraw(sink.state + state::CELL);
    }

    /// Takes a rule off the agenda until its sink's next turn.
    #[inline(always)]
    pub(super) fn reconsider(&mut self, sink: &Linked) {
        self.unlist_rule(sink);
        self.schedule.add(sink.id);
    }

    /// Whether a rule's matches are hidden by `disable` or `block`.
    #[inline]
    pub(crate) fn is_hidden(&self, rule: u32) -> bool {
        let is_blocked = |action: &Action| !action.need && self.arena[self.sink_of(rule).state + state::BLOCKS] > 0;
        self.disabled.contains(rule) || self.action(rule).is_some_and(is_blocked)
    }

    #[inline(always)]
    pub(super) fn list_rule(&mut self, sink: &'static Linked) {
        if let Some(port) = self.best_match(sink) {
            self.list_by(Candidate { sink, port });
        }
    }

    fn list_by(&mut self, best: Candidate) {
        let shape = best.sink;
        let may_be_hidden = self.arena[shape.state + state::BLOCKS] > 0;
        let Some(tier) = shape.listing.tier.filter(|_| !(may_be_hidden && self.is_hidden(best.rule()))) else { return };
        let (tier, cell) = (self.tier(tier), shape.state + state::CELL);
        let place = self.arena.place(tier, |other| self.compare(best, self.best_of(other)).is_lt());
        self.arena.set_consumer(cell, shape.id);
        self.arena.sort(cell, tier, place);
    }

    #[inline(always)]
    fn salience(&self, of: Candidate) -> i128 {
        let shape = of.sink;
        let own = match shape.ranked.salience {
            0 => shape.listing.salience,
            _ => salience_key(self.arena.long(of.port + port::KEY)).cast_signed(),
        };
        i128::from(own) + i128::from(self.arena.long(shape.state + state::BOOST).cast_signed())
    }

    /// Orders two matches of one tier, the one to fire first being the less.
    #[inline]
    fn compare(&self, a: Candidate, b: Candidate) -> Ordering {
        let by_salience = self.salience(b).cmp(&self.salience(a));
        let is_tied = by_salience.is_eq() && !self.program.plan.strategy.is_empty();
        if is_tied { self.compare_by_strategy(a, b) } else { by_salience }.then(a.rule().cmp(&b.rule()))
    }

    fn compare_by_strategy(&self, a: Candidate, b: Candidate) -> Ordering {
        let key = |of: Candidate| of.port + port::KEY + 2 * of.sink.ranked.salience;
        let (mut keys, listings) = ((key(a), key(b)), (a.sink.listing, b.sink.listing));
        for &criterion in self.program.plan.strategy {
            let widths = (a.sink.ranked.width(criterion), b.sink.ranked.width(criterion));
            let order = match criterion {
                Criterion::Specificity => listings.1.specificity.cmp(&listings.0.specificity),
                Criterion::Simplicity => listings.0.specificity.cmp(&listings.1.specificity),
                Criterion::LeastUsed => self.last_fired(a.rule()).cmp(&self.last_fired(b.rule())),
                Criterion::Order => a.rule().cmp(&b.rule()),
                _ => {
                    let number = |key: u32, width: u32, at: u32| {
                        if at < width { self.arena.long(key + 2 * at) } else { u64::MAX }
                    };
                    let order = |at| number(keys.0, widths.0, at).cmp(&number(keys.1, widths.1, at));
                    (0..widths.0.max(widths.1)).map(order).find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
                }
            };
            if order.is_ne() {
                return order;
            }
            keys = (keys.0 + 2 * widths.0, keys.1 + 2 * widths.1);
        }
        Ordering::Equal
    }

    /// The number of a rule's last firing, or 0.
    pub(crate) fn last_fired(&self, rule: u32) -> u64 {
        let sink = self.action(rule).map(|_| self.sink_of(rule));
        sink.map_or(0, |sink| self.arena.long(sink.state + state::LAST_FIRED))
    }

    /// How often a rule has fired.
    pub(crate) fn times_fired(&self, rule: u32) -> u64 {
        let sink = self.action(rule).filter(|_| self.arena.is_started()).map(|_| self.sink_of(rule));
        sink.map_or(0, |sink| self.arena.long(sink.state + state::TIMES_FIRED))
    }

    #[inline(always)]
    fn best_in_tier(&self, index: u32) -> Option<Candidate> {
        self.arena.end(self.tier(index), LOW).map(|cell| self.best_of(cell))
    }

    /// The best match of a rule with `need`.
    #[inline]
    pub(crate) fn next_need(&self) -> Option<Candidate> {
        self.best_in_tier(tier::NEED)
    }

    /// The match to fire next. Groups with nothing to fire lose the focus.
    #[inline]
    pub(crate) fn select(&mut self) -> Option<Candidate> {
        self.next_need().or_else(|| {
            while let Some(&group) = self.focus.last() {
                match self.best_in_tier(tier::FIRST_GROUP + group) {
                    None => self.focus.pop(),
                    best => return best,
                };
            }
            self.best_in_tier(tier::UNGROUPED)
        })
    }

    /// Whether some match will fire before any that an ungrouped rule of literal salience could get.
    #[inline]
    pub(super) fn is_outranked(&self, rule: u32) -> bool {
        let beats = |best: Candidate| {
            let (theirs, own) = (self.salience(best), self.action(rule).map_or(0, |action| action.salience).into());
            theirs > own || theirs == own && best.rule() < rule
        };
        self.best_in_tier(tier::UNGROUPED).is_some_and(beats)
            || self.next_need().is_some()
            || self.focus.iter().rev().any(|group| self.best_in_tier(tier::FIRST_GROUP + group).is_some())
    }

    /// The matches that have reached the sink of a rule that could fire, in firing order: the `most` best of each.
    pub(crate) fn listed(&self, most: usize) -> Vec<Candidate> {
        let mut tiers = Vec::from([tier::NEED]);
        for tier in self.focus.iter().rev().map(|group| tier::FIRST_GROUP + group).chain([tier::UNGROUPED]) {
            if !tiers.contains(&tier) {
                tiers.push(tier);
            }
        }
        let mut all = Vec::new();
        for tier in tiers {
            let start = all.len();
            for sink in self.arena.sorted(self.tier(tier)).map(|cell| self.best_of(cell).sink) {
                all.extend(self.matches(sink.id).take(most).map(|port| Candidate { sink, port }));
            }
            all[start..].sort_by(|&a, &b| self.compare(a, b));
        }
        all
    }

    /// Takes a match off the agenda as fired, or as skipped.
    #[inline]
    pub(crate) fn spend(&mut self, spent: Candidate, fired: bool) {
        let Candidate { sink, port } = spent;
        self.retire(spent);
        if sink.listing.once {
            self.mark(sink, port);
        }
        if fired {
            self.clocks.firings += 1;
            self.meter.add(sink.id, Count::Firings, 1);
            let (mut words, times) = (self.arena.local(), sink.state + state::TIMES_FIRED);
            words.set_long(sink.state + state::LAST_FIRED, self.clocks.firings);
            words.set_long(times, words.long(times) + 1);
        }
    }

    #[inline(always)]
    fn retire(&mut self, Candidate { sink, port }: Candidate) {
        self.unlist_rule(sink);
        self.arena.withdraw(port);
        if self.best_match(sink).is_some() || self.holds_back(sink) {
            self.schedule.add(sink.id);
        }
        if sink.listing.vigilant {
            self.guard(port, sink.id);
        }
    }

    pub(crate) fn push_focus(&mut self, group: u32) {
        if self.focus.last() != Some(&group) {
            self.focus.push(group);
        }
    }

    /// Gives the focus to the groups of the `#[auto_focus]` rules that got a match.
    pub(super) fn follow_attraction(&mut self) {
        self.attracting.sort_unstable();
        while let Some(rule) = self.attracting.pop().map(|rule| self.rule(rule)) {
            if let Some(group) =
                rule.group.filter(|_| self.arena.is_sorted(self.program.node(rule.end).state + state::CELL))
            {
                self.push_focus(group);
            }
        }
    }

    /// Puts a meta-rule in or out of force.
    #[inline(never)]
    pub(super) fn steer(&mut self, node: NodeId, watches: &[NodeId]) {
        let rule = self.program.plan.nodes[node as usize].rule;
        let steers = !self.is_hidden(rule) && watches.iter().all(|&watched| self.live_tokens(watched) > 0);
        let flag = self.program.node(node).state + state::STEERING;
        if core::mem::replace(&mut self.arena[flag], steers.into()) == u32::from(steers) {
            return;
        }
        let (selected, boost, blocks) = match self.rule(rule).effect {
            Effect::Prefer(selected, by) => (selected, by, 0),
            Effect::Block(selected) => (selected, 0, 1),
            _ => unreachable!("only meta-rules steer"),
        };
        let sign = if steers { 1 } else { -1 };
        for &other in selected {
            let state = self.sink_of(other).state;
            self.reconsider(self.sink_of(other));
            let boosted = self.arena.long(state + state::BOOST).wrapping_add_signed(boost.wrapping_mul(sign.into()));
            self.arena.set_long(state + state::BOOST, boosted);
            self.arena[state + state::BLOCKS] = self.arena[state + state::BLOCKS].wrapping_add_signed(blocks * sign);
        }
    }
}
