//! Works out the inferred facts from nothing.

use std::collections::BTreeMap;

use super::Interpreter;
use super::evaluate::Bindings;
use super::matching::Matcher;
use super::memory::Entry;
use crate::schema::{Fact, Kind};
use crate::strata::Stratum;
use crate::value::Id;

impl Interpreter<'_> {
    /// Takes away all that is not stated, then derives stratum by stratum. A fact that is derived
    /// again gets its old entry back.
    pub(super) fn infer(&mut self) {
        self.memory.entries.values_mut().for_each(|entry| entry.derived = false);
        let withdrawn = self.memory.entries.extract_if(.., |_, entry| !entry.stated);
        let mut former: BTreeMap<Fact, (Id, Entry)> =
            withdrawn.map(|(id, entry)| (entry.fact.clone(), (id, entry))).collect();
        // The engine holds only the backward facts that are wanted, and makes the others anew.
        former.retain(|fact, _| !self.program.infers_on_demand(fact.kind()) || self.shown.contains(fact));
        let start = self.memory.stamp;
        for stratum in self.strata.clone() {
            let before = self.memory.stamp;
            while self.derive(&stratum, &mut former, start) && stratum.recursive {}
            if stratum.recursive || self.program.is_goal_driven(&self.program.rules[stratum.rules[0]]) {
                self.follow_ages(before, |_| true);
            }
            // The best facts come together, once the last rule for them has been applied.
            let mut heads = stratum.rules.iter().flat_map(|&rule| self.program.rules[rule].heads());
            if stratum.recursive && heads.any(|head| head.shape.kind == Kind::Cost) {
                self.follow_ages(start, |fact| fact.kind() == Kind::Cost);
            }
        }
        let program = self.program;
        self.follow_ages(start, |fact| program.infers_on_demand(fact.kind()));
        self.shown.clone_from(&self.choices.ages);
        let answers = self.memory.entries.iter().filter(|(_, entry)| program.infers_on_demand(entry.fact.kind()));
        self.answers.extend(answers.map(|(&id, entry)| (id, entry.fact.clone())));
    }

    /// Applies each rule once, and says whether that added anything. Facts up to `start` are from before this cycle.
    fn derive(&mut self, stratum: &Stratum, former: &mut BTreeMap<Fact, (Id, Entry)>, start: Id) -> bool {
        let mut has_added = false;
        for &index in &stratum.rules {
            if !self.is_enabled(index) {
                continue;
            }
            let (rule, world) = (&self.program.rules[index], self.world());
            let supports = Matcher::new(world, &self.watched[index]).all(&rule.conditions, Bindings::default());
            let conclusions: Vec<_> = supports
                .iter()
                .filter_map(|support| {
                    world.attempt(|| {
                        Vec::from_iter(rule.heads().iter().map(|head| world.build(head, &support.bindings)))
                    })
                })
                .flatten()
                .collect();
            for fact in conclusions {
                if self.memory.entries.values().any(|entry| entry.fact.beats(&fact)) {
                    continue;
                }
                self.memory.entries.values_mut().for_each(|entry| entry.derived &= !fact.beats(&entry.fact));
                let beaten = self.memory.entries.extract_if(.., |_, entry| !entry.is_present());
                former
                    .extend(beaten.filter(|&(id, _)| id <= start).map(|(id, entry)| (entry.fact.clone(), (id, entry))));
                has_added |= self.memory.namesake(&fact).is_none();
                if let Some((id, entry)) = former.remove(&fact) {
                    self.memory.entries.insert(id, Entry { derived: true, ..entry });
                } else if let Some(id) = self.memory.namesake(&fact) {
                    self.memory.entry(id).derived = true;
                } else {
                    self.memory.add(fact, false);
                    self.effects[index] += 1;
                }
            }
        }
        has_added
    }

    /// Ages the chosen facts that came after a stamp in the order that the engine gave them.
    fn follow_ages(&mut self, after: u64, chosen: impl Fn(&Fact) -> bool) {
        let new = self.memory.entries.extract_if(after + 1.., |_, entry| chosen(&entry.fact));
        let mut new: Vec<_> = new.map(|(_, entry)| entry.fact).collect();
        new.sort_by_key(|fact| self.choices.ages.iter().position(|other| other == fact));
        for fact in new {
            self.memory.add(fact, false);
        }
    }
}
