//! Gives the engine the match that the last settling found.

use alloc::vec::Vec;

use crate::{
    joins::{
        Joins, agenda, cycle, listing, parts, program::NEEDS, progress::Progress, rank, recall, store::RowId,
        unspend::unspend,
    },
    matcher::{Agenda, Candidate, Disabled, FactRef, Off, Spent},
    plan::word,
};

impl Agenda for Joins {
    #[inline]
    fn select(&mut self) -> Option<Candidate> {
        self.focus.truncate(self.next.map_or(0, |(_, groups)| groups));
        self.next.map(|(next, _)| next)
    }

    fn next_need(&self) -> Option<Candidate> {
        self.next.map(|(next, _)| next).filter(|next| self.program.rules[next.rule].tier == NEEDS)
    }

    #[inline(always)]
    fn spend(&mut self, spent: Candidate, fired: bool) {
        agenda::spend(self, spent, fired);
    }

    fn name(&self, Candidate { rule, row }: Candidate) -> Spent {
        Spent { rule, row, name: recall::name_of(self, rule, RowId(row)).into_vec() }
    }

    fn unspend(&mut self, all: &mut dyn Iterator<Item = &Spent>) -> Vec<Candidate> {
        unspend(self, all)
    }

    fn matched_facts(&self, of: Candidate) -> Vec<FactRef> {
        let mut facts = Vec::new();
        parts::facts(self, self.program.rules[of.rule].parts, self.row(of.row), &mut |fact, _| facts.push(fact));
        facts
    }

    fn stated_stamp(&self, of: Candidate) -> u64 {
        let mut newest = 0;
        parts::facts(self, self.program.rules[of.rule].parts, self.row(of.row), &mut |fact, alpha| {
            newest = newest.max(if self.inferences.is_stated(fact) { parts::stamp(self, fact, alpha) } else { 0 });
        });
        newest
    }

    fn identity(&self, Candidate { rule, row }: Candidate) -> Vec<u64> {
        let name = recall::name_of(self, rule, RowId(row));
        self.program.rules[rule].naming.by_value.iter().map(|&at| name[at]).filter(|&own| own != word::ABSENT).collect()
    }

    /// The slot of a fact to find it by, if it has one, and then its key.
    fn key(&self, of: Candidate) -> Vec<u32> {
        let slot = super::first_fact(self, of.rule).map(|column| self.row(of.row)[usize::from(column.at)]);
        let words = rank::key(self, RowId(of.row)).as_flattened().iter().copied();
        slot.into_iter().chain(words).collect()
    }

    fn focus(&self) -> &[u32] {
        &self.focus
    }

    #[inline]
    fn push_focus(&mut self, group: u32) {
        if self.focus.last() != Some(&group) {
            self.focus.push(group);
        }
    }

    fn hold_focus(&mut self, is_held: bool) {
        self.is_focus_held = is_held;
        if !is_held && !self.attracting.is_empty() {
            listing::follow_attraction(self);
        }
    }

    fn disabled(&self) -> &Disabled {
        &self.settings.disabled
    }

    fn switch(&mut self, rule: u32, reason: Off, enabled: bool) {
        cycle::switch(self, rule, reason, enabled);
    }

    fn has_match(&self, rule: u32) -> bool {
        self.nodes[self.program.rules[rule].end].heap.top().is_some()
    }

    fn blocking(&self, rule: u32) -> Vec<u32> {
        listing::blocking(self, rule)
    }

    fn firings(&self, rule: u32) -> (u64, u64) {
        progress(self, rule).map_or((0, 0), |own| own.firings)
    }

    fn has_acted(&self, rule: u32) -> bool {
        progress(self, rule).is_some_and(|own| own.has_held || own.firings.0 > 0)
    }
}

fn progress(joins: &Joins, rule: u32) -> Option<&Progress> {
    joins.nodes.get(joins.program.rules.get(rule)?.end)
}
