//! Gives the engine the match that the last settling found.

use alloc::vec::Vec;

use crate::{
    joins::{Joins, agenda, cycle, store::RowId},
    matcher::{Agenda, Candidate, Disabled, FactRef, Off},
};

impl Agenda for Joins {
    #[inline]
    fn select(&mut self) -> Option<Candidate> {
        self.focus.truncate(self.next.map_or(0, |(_, groups)| groups));
        self.next.map(|(next, _)| next)
    }

    fn next_need(&self) -> Option<Candidate> {
        None
    }

    #[inline(always)]
    fn spend(&mut self, spent: Candidate, fired: bool) {
        agenda::spend(self, spent, fired);
    }

    fn matched_facts(&self, of: Candidate) -> Vec<FactRef> {
        let (columns, slots) = (&self.program.end(of.rule).columns, self.rows.slots(RowId(of.row)));
        columns.iter().zip(slots).map(|(column, &slot)| FactRef { ty: column.ty, slot }).collect()
    }

    /// The slots of its facts, and then their births.
    fn key(&self, of: Candidate) -> Vec<u32> {
        let births = self.rows.births(RowId(of.row)).iter().flat_map(|&birth| [birth as u32, (birth >> 32) as u32]);
        self.rows.slots(RowId(of.row)).iter().copied().chain(births).collect()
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

    fn disabled(&self) -> &Disabled {
        &self.settings.disabled
    }

    fn switch(&mut self, rule: u32, reason: Off, enabled: bool) {
        cycle::switch(self, rule, reason, enabled);
    }

    fn has_match(&self, rule: u32) -> bool {
        self.nodes[self.program.rules[rule].end].heap.top().is_some()
    }

    fn blocking(&self, _: u32) -> Vec<u32> {
        Vec::new()
    }

    fn firings(&self, rule: u32) -> (u64, u64) {
        self.program
            .rules
            .get(rule)
            .and_then(|rule| self.nodes.get(rule.end))
            .map_or((0, 0), |progress| progress.firings)
    }
}
