//! Makes a cycle, and chooses the match that fires.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use super::Interpreter;
use super::evaluate::Bindings;
use super::history::Cycle;
use super::history::History;
use super::matching::{Match, Matcher, Watched};
use super::memory::Entry;
use crate::call::Switch;
use crate::program::{Consequence, Criterion};
use crate::value::Value;

/// A match that can fire.
#[derive(Clone)]
pub struct Activation {
    pub rule: usize,
    pub found: Match,
    pub appeared: u64,
    salience: i64,
    /// Newest first.
    stamps: Vec<u64>,
}

impl Interpreter<'_> {
    /// Has the facts expire whose time has come, a type in each cycle.
    pub(super) fn settle(&mut self) {
        let (program, now, seen) = (self.program, self.now, self.memory.settled_at);
        self.memory.entries.retain(|&id, entry| id <= seen || !entry.fact.is_over(now));
        for &kind in &program.kinds {
            let is_due = |entry: &Entry| entry.fact.kind() == kind && entry.fact.is_over(now);
            if !self.memory.entries.values().any(is_due) {
                continue;
            }
            let woken = self.make_cycle();
            self.attract(&woken);
            let waiting = |history: &History| Vec::from_iter(history.waiting().map(|(found, _)| found.clone()));
            let before = Vec::from_iter(self.histories.iter().map(waiting));
            self.memory.entries.retain(|_, entry| !is_due(entry));
            self.settled = false;
            let mut woken = self.make_cycle();
            for ((rule, history), before) in program.rules.iter().zip(&mut self.histories).zip(before) {
                for found in waiting(history).iter().filter(|_| rule.acts() && !rule.needs() && rule.negates(kind)) {
                    if before.iter().all(|old| old.identity != found.identity) {
                        history.refract(found, rule);
                    }
                }
            }
            woken.retain(|&index| self.histories[index].waiting().any(|(_, appeared)| appeared == self.cycle));
            self.attract(&woken);
        }
        let woken = self.make_cycle();
        self.attract(&woken);
    }

    fn attract(&mut self, woken: &[usize]) {
        for &index in woken.iter().rev() {
            if self.bonus(index).is_some() {
                self.focus(self.program.rules[index].group.expect("only a rule in a group takes the focus"));
            }
        }
    }

    /// Makes one cycle, unless nothing has changed since the last. Gives the `#[auto_focus]` rules that got a match.
    fn make_cycle(&mut self) -> Vec<usize> {
        if std::mem::replace(&mut self.settled, true) {
            return Vec::new();
        }
        self.cycle += 1;
        self.failed.set(false);
        self.infer();
        self.has_failure = self.failed.get();
        let rules = &self.program.rules;
        let mut goals =
            self.proving.as_ref().map(|(query, arguments)| self.search(*query, arguments).1).unwrap_or_default();
        let mut order: Vec<_> = (0..rules.len()).filter(|&index| rules[index].heads().is_empty()).collect();
        order.sort_by_key(|&index| rules[index].needs());
        let mut woken = Vec::new();
        let is_restoring = std::mem::take(&mut self.is_restoring);
        for index in order {
            if !self.is_enabled(index) {
                self.histories[index].pause(&rules[index]);
                self.paused.insert(index);
                continue;
            }
            if self.paused.remove(&index) {
                // Answers go with the rule's goals, and are the same when they come back.
                let now = |id| self.answers.get(&id).and_then(|answer| self.memory.namesake(answer)).unwrap_or(id);
                self.histories[index].follow(now);
            }
            let mut matcher = Matcher::new(self.world(), &self.watched[index]);
            matcher.goals = goals;
            self.failed.set(false);
            let (world, mut matches) = (self.world(), matcher.all(&rules[index].conditions, Bindings::default()));
            let salience = |found: &Match| rules[index].salience.as_ref().map(|own| world.value(own, &found.bindings));
            matches.retain(|found| world.attempt(|| salience(found)).is_some());
            goals = matcher.goals;
            self.has_failure |= self.failed.get();
            let groups = match self.histories[index].has_spent_groups() {
                true => Matcher::new(self.world(), &self.watched[index]).groups(&rules[index].conditions),
                false => BTreeSet::new(),
            };
            let holds = &|id| {
                self.memory.entries.contains_key(&id)
                    && self.answers.get(&id).is_none_or(|answer| self.shown.contains(answer))
            };
            let is_answer = &|id| self.program.infers_on_demand(self.memory.entries[&id].fact.shape.kind);
            let (number, stamp, backward) =
                (self.cycle, self.memory.stamp, self.program.backward.map(|backward| backward.kind));
            let cycle = Cycle { number, stamp, groups: &groups, holds, backward, is_answer, is_restoring };
            if self.histories[index].advance(&rules[index], matches, &cycle) {
                woken.push(index);
            }
        }
        for deferred in &mut self.deferred {
            deferred.take_if(|own| !self.histories[own.rule].matches.contains_key(&own.found.identity));
        }
        self.memory.settled_at = self.memory.stamp;
        woken.iter().filter(|&&index| !rules[index].acts()).for_each(|&index| self.effects[index] += 1);
        woken.retain(|&index| rules[index].auto_focus && !is_restoring);
        woken
    }

    /// The matches of a query, and the goals that it sets.
    pub(super) fn search(&self, query: usize, arguments: &[Value]) -> (Vec<Match>, BTreeSet<Value>) {
        let mut bindings = Bindings::default();
        for (var, argument) in arguments.iter().enumerate() {
            bindings.bind(var, argument.clone());
        }
        let watched = Watched::new();
        let mut matcher = Matcher::new(self.world(), &watched);
        (matcher.all(&self.program.queries[query].conditions, bindings), matcher.goals)
    }

    pub(super) fn focus(&mut self, group: usize) {
        if self.stack.last() != Some(&group) {
            self.stack.push(group);
        }
    }

    /// Whether a rule and its group are switched on.
    pub fn is_enabled(&self, rule: usize) -> bool {
        let group = self.program.rules[rule].group.map(Switch::Group);
        self.program.rules[rule].needs()
            || !group.into_iter().chain([Switch::Rule(rule)]).any(|switch| self.disabled.contains(&switch))
    }

    /// What meta-rules add to a rule's salience, or `None` if its matches are hidden.
    fn bonus(&self, index: usize) -> Option<i64> {
        let rule = &self.program.rules[index];
        let mut bonus = 0;
        for (meta, steering) in self.program.rules.iter().enumerate() {
            if rule.needs() || !self.is_enabled(meta) || self.histories[meta].matches.is_empty() {
                continue;
            }
            match &steering.consequence {
                Consequence::Prefer(selection, by) if selection.selects(index, rule) => bonus += by,
                Consequence::Block(selection) if selection.selects(index, rule) => return None,
                _ => {}
            }
        }
        self.is_enabled(index).then_some(bonus)
    }

    /// The activations of the `need` rules.
    pub(super) fn needs(&self) -> Vec<Activation> {
        self.ranked(|index| self.program.rules[index].needs())
    }

    fn in_group(&self, group: Option<usize>) -> Vec<Activation> {
        self.ranked(|index| self.program.rules[index].group == group && !self.program.rules[index].needs())
    }

    fn ranked(&self, chosen: impl Fn(usize) -> bool) -> Vec<Activation> {
        let mut activations = Vec::new();
        for (index, rule) in self.program.rules.iter().enumerate().filter(|(index, rule)| rule.acts() && chosen(*index))
        {
            let Some(bonus) = self.bonus(index) else { continue };
            for (found, appeared) in self.histories[index].waiting() {
                let own =
                    rule.salience.as_ref().map_or(0, |salience| self.world().value(salience, &found.bindings).int());
                let mut stamps: Vec<_> = found.facts.iter().map(|(_, stamp)| *stamp).collect();
                stamps.sort_by(|a, b| b.cmp(a));
                activations.push(Activation {
                    rule: index,
                    found: found.clone(),
                    appeared,
                    salience: own + bonus,
                    stamps,
                });
            }
        }
        activations
            .sort_by(|a, b| self.compare(a, b).then(a.rule.cmp(&b.rule)).then_with(|| a.found.age.cmp(&b.found.age)));
        activations
    }

    /// Compares by salience, and by the criteria up to one that looks at what the language leaves open.
    fn compare(&self, a: &Activation, b: &Activation) -> Ordering {
        let is_open = |criterion: Criterion| match criterion {
            Criterion::Recency | Criterion::Lex | Criterion::Mea => self.program.rules[a.rule].needs(),
            _ => criterion == Criterion::Random,
        };
        let criteria = self.program.strategy.iter().take_while(|criterion| !is_open(**criterion));
        criteria.fold(b.salience.cmp(&a.salience), |order, criterion| order.then_with(|| self.prefer(*criterion, a, b)))
    }

    fn prefer(&self, criterion: Criterion, a: &Activation, b: &Activation) -> Ordering {
        match criterion {
            Criterion::Recency => b.stamps.cmp(&a.stamps),
            Criterion::Specificity => self.specificity[b.rule].cmp(&self.specificity[a.rule]),
            Criterion::Simplicity => self.prefer(Criterion::Specificity, b, a),
            Criterion::Depth => b.appeared.cmp(&a.appeared),
            Criterion::Breadth => a.appeared.cmp(&b.appeared),
            Criterion::LeastUsed => self.histories[a.rule].last_fired.cmp(&self.histories[b.rule].last_fired),
            Criterion::Order => a.rule.cmp(&b.rule),
            Criterion::Random => Ordering::Equal,
            Criterion::Lex => self.prefer(Criterion::Recency, a, b).then(self.prefer(Criterion::Specificity, a, b)),
            Criterion::Mea => b.found.lead.cmp(&a.found.lead).then(self.prefer(Criterion::Lex, a, b)),
        }
    }

    pub(super) fn agenda(&self) -> Vec<Activation> {
        let mut groups = Vec::new();
        for group in self.stack.iter().rev().copied().map(Some).chain([None]) {
            if !groups.contains(&group) {
                groups.push(group);
            }
        }
        groups.retain(|_| self.deferred.is_empty());
        self.needs().into_iter().chain(groups.into_iter().flat_map(|group| self.in_group(group))).collect()
    }

    /// The match to fire next. Looking for it pops the groups that have none.
    pub(super) fn next(&mut self) -> Option<Activation> {
        let mut ranked = self.needs();
        while ranked.is_empty() && self.deferred.is_empty() {
            ranked = self.in_group(self.stack.last().copied());
            if ranked.is_empty() {
                self.stack.pop()?;
            }
        }
        self.choose(ranked)
    }

    /// The first, or the engine's choice if the language permits that as well.
    pub(super) fn choose(&self, mut ranked: Vec<Activation>) -> Option<Activation> {
        let best = ranked.first()?;
        let open = self.program.rules[best.rule].needs() || self.program.is_random();
        let followed = self.choices.firings.get(self.log.len()).filter(|_| open).and_then(|chosen| {
            // A query may set its goals in any order.
            let is_permitted = |other: &&Activation| self.proving.is_some() || self.compare(best, other).is_eq();
            let mut permitted = ranked.iter().take_while(is_permitted);
            permitted.position(|other| self.firing(other).rename(&mut Some) == *chosen)
        });
        Some(ranked.swap_remove(followed.unwrap_or(0)))
    }
}
