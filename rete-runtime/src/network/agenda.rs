//! Chooses among rules. Each rule with an unfired match sits in its group's tree, ordered by its best
//! match, so hiding or re-ranking a rule costs nothing for each match.

use alloc::vec::Vec;
use core::cmp::Ordering;

use super::{Count, Network, sink::salience_key, tree::LOW};
use crate::plan::{Action, Criterion, Effect, NodeId, Rule, port, state, tier, tree};

/// A match, with what the agenda needs to know of its rule.
#[derive(Clone, Copy)]
pub(crate) struct Candidate {
    pub rule: u32,
    pub sink: NodeId,
    pub port: u32,
}

/// What was disabled, for a rule to be.
#[derive(Clone, Copy)]
pub(crate) enum Off {
    Rule = 1,
    Group = 2,
}

impl Network {
    #[inline]
    pub(crate) fn rule(&self, rule: u32) -> &'static Rule {
        &self.program.plan.rules[rule as usize]
    }

    #[inline]
    fn action(&self, rule: u32) -> Option<&'static Action> {
        match &self.rule(rule).effect {
            Effect::Act(action) => Some(action),
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn candidate(&self, sink: NodeId, port: u32) -> Candidate {
        Candidate { rule: self.program.node(sink).listing.rule, sink, port }
    }

    #[inline]
    fn tier(&self, index: u32) -> u32 {
        self.program.tiers + index * tree::SIZE
    }

    #[inline]
    fn best_of(&self, cell: u32) -> Candidate {
        let sink = self.consumer(cell);
        self.candidate(sink, self.best_match(sink).expect("a listed rule has a match"))
    }

    #[inline(always)]
    pub(super) fn unlist_rule(&mut self, sink: NodeId) {
        self.withdraw(self.program.node(sink).state + state::CELL);
    }

    /// Whether a rule's matches are hidden by `disable` or `block`.
    #[inline]
    pub(crate) fn is_hidden(&self, rule: u32) -> bool {
        let blocks = || self.arena[self.program.node(self.rule(rule).end).state + state::BLOCKS];
        match self.action(rule) {
            Some(action) => !action.need && (blocks() > 0 || self.disabled.contains_key(&rule)),
            None => self.disabled.contains_key(&rule),
        }
    }

    #[inline(always)]
    pub(super) fn list_rule(&mut self, sink: NodeId) {
        if let Some(port) = self.best_match(sink) {
            self.list_by(self.candidate(sink, port));
        }
    }

    fn list_by(&mut self, best: Candidate) {
        let shape = self.program.node(best.sink);
        let may_be_hidden = self.arena[shape.state + state::BLOCKS] > 0 || !self.disabled.is_empty();
        let Some(tier) = shape.listing.tier.filter(|_| !(may_be_hidden && self.is_hidden(best.rule))) else { return };
        let (tier, cell) = (self.tier(tier), shape.state + state::CELL);
        let place = self.arena.place(tier, |other| self.compare(best, self.best_of(other)).is_lt());
        self.set_consumer(cell, best.sink);
        self.sort(cell, tier, place);
    }

    #[inline(always)]
    fn salience(&self, of: Candidate) -> i128 {
        let shape = self.program.node(of.sink);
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
        if is_tied { self.compare_by_strategy(a, b) } else { by_salience }.then(a.rule.cmp(&b.rule))
    }

    fn compare_by_strategy(&self, a: Candidate, b: Candidate) -> Ordering {
        let shapes = [a, b].map(|each| self.program.node(each.sink));
        let mut keys =
            [(a, shapes[0]), (b, shapes[1])].map(|(each, shape)| each.port + port::KEY + 2 * shape.ranked.salience);
        let specificity = |of: Candidate| self.program.node(of.sink).listing.specificity;
        for &criterion in self.program.plan.strategy {
            let widths = shapes.map(|shape| shape.ranked.width(criterion));
            let order = match criterion {
                Criterion::Specificity => specificity(b).cmp(&specificity(a)),
                Criterion::Simplicity => specificity(a).cmp(&specificity(b)),
                Criterion::LeastUsed => self.last_fired(a.rule).cmp(&self.last_fired(b.rule)),
                Criterion::Order => a.rule.cmp(&b.rule),
                _ => {
                    let number = |side: usize, at: u32| {
                        if at < widths[side] { self.arena.long(keys[side] + 2 * at) } else { u64::MAX }
                    };
                    let orders = (0..widths[0].max(widths[1])).map(|at| number(0, at).cmp(&number(1, at)));
                    orders.into_iter().find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
                }
            };
            if order.is_ne() {
                return order;
            }
            keys = [keys[0] + 2 * widths[0], keys[1] + 2 * widths[1]];
        }
        Ordering::Equal
    }

    /// The number of a rule's last firing, or 0.
    pub(crate) fn last_fired(&self, rule: u32) -> u64 {
        let sink = self.action(rule).map(|_| self.program.node(self.rule(rule).end));
        sink.map_or(0, |sink| self.arena.long(sink.state + state::LAST_FIRED))
    }

    /// How often a rule has fired.
    pub(crate) fn times_fired(&self, rule: u32) -> u64 {
        let sink = self.action(rule).filter(|_| self.arena.is_started()).map(|_| self.rule(rule).end);
        sink.map_or(0, |sink| self.arena.long(self.program.node(sink).state + state::TIMES_FIRED))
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
            theirs > own || theirs == own && best.rule < rule
        };
        self.best_in_tier(tier::UNGROUPED).is_some_and(beats)
            || self.next_need().is_some()
            || self.focus.iter().rev().any(|group| self.best_in_tier(tier::FIRST_GROUP + group).is_some())
    }

    /// The matches that have reached the sink of a rule that could fire, in firing order: the `most` best of each.
    pub(crate) fn agenda(&self, most: usize) -> Vec<Candidate> {
        let mut tiers = Vec::from([tier::NEED]);
        for tier in self.focus.iter().rev().map(|group| tier::FIRST_GROUP + group).chain([tier::UNGROUPED]) {
            if !tiers.contains(&tier) {
                tiers.push(tier);
            }
        }
        let mut all = Vec::new();
        for tier in tiers {
            let start = all.len();
            for sink in self.arena.sorted(self.tier(tier)).map(|cell| self.consumer(cell)) {
                all.extend(self.matches(sink).take(most).map(|port| self.candidate(sink, port)));
            }
            all[start..].sort_by(|&a, &b| self.compare(a, b));
        }
        all
    }

    /// Takes a match off the agenda as fired, or as skipped.
    #[inline]
    pub(crate) fn spend(&mut self, spent: Candidate, fired: bool) {
        let shape = self.program.node(spent.sink);
        self.unlist_rule(spent.sink);
        self.schedule.add(spent.sink);
        self.withdraw(spent.port);
        if shape.marks.is_some() {
            self.mark(spent.sink, spent.port - shape.port_to_row);
        }
        if shape.listing.vigilant {
            self.guard(spent.port, spent.sink);
        }
        if fired {
            self.clocks.firings += 1;
            self.meter.add(spent.sink, Count::Firings, 1);
            self.arena.set_long(shape.state + state::LAST_FIRED, self.clocks.firings);
            let times = shape.state + state::TIMES_FIRED;
            self.arena.set_long(times, self.arena.long(times) + 1);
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
            if let Some(group) = rule.group.filter(|_| self.is_sorted(self.program.node(rule.end).state + state::CELL))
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
            let sink = self.rule(other).end;
            let state = self.program.node(sink).state;
            self.unlist_rule(sink);
            self.schedule.add(sink);
            let boosted = self.arena.long(state + state::BOOST).wrapping_add_signed(boost.wrapping_mul(sign.into()));
            self.arena.set_long(state + state::BOOST, boosted);
            self.arena[state + state::BLOCKS] = self.arena[state + state::BLOCKS].wrapping_add_signed(blocks * sign);
        }
    }

    #[cfg(feature = "serde")]
    pub(crate) fn is_disabled(&self, rule: u32, reason: Off) -> bool {
        self.disabled.get(&rule).is_some_and(|reasons| reasons & reason as u8 != 0)
    }

    /// Sets or clears one of the reasons for which a rule is disabled.
    pub(crate) fn switch(&mut self, rule: u32, reason: Off, enabled: bool) {
        self.start();
        let reason = reason as u8;
        let was = self.disabled.remove(&rule).unwrap_or(0);
        let is = if enabled { was & !reason } else { was | reason };
        if is != 0 {
            self.disabled.insert(rule, is);
        }
        if (was == 0) == (is == 0) {
            return;
        }
        if self.action(rule).is_some() {
            self.unlist_rule(self.rule(rule).end);
        }
        self.schedule.add(self.rule(rule).end);
        for (index, each) in self.program.plan.rules.iter().enumerate() {
            if matches!(&each.effect, Effect::Infer(inference) if inference.written == rule) {
                self.switch_inference(index as u32, is == 0);
            }
        }
    }
}
