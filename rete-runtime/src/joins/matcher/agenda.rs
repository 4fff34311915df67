//! Gives the engine the match that the last settling found.

use alloc::vec::Vec;

use super::candidate;
use crate::{
    joins::{Joins, agenda, cycle, store::RowId},
    matcher::{Agenda, Candidate, Count, Disabled, FactRef, Off},
};

impl Agenda for Joins {
    #[inline]
    fn select(&mut self) -> Option<Candidate> {
        self.focus.truncate(self.next.map_or(0, |(_, groups)| groups));
        self.next.map(|(id, _)| candidate(self, id))
    }

    fn next_need(&self) -> Option<Candidate> {
        None
    }

    #[inline]
    fn spend(&mut self, Candidate { rule, row }: Candidate, fired: bool) {
        agenda::spend(self, rule, RowId(row));
        if fired {
            self.clocks.firings += 1;
            self.firings[rule as usize] = (self.firings[rule as usize].0 + 1, self.clocks.firings);
            self.settings.meter.add(self.program.end(rule).source.id, Count::Firings, 1);
        }
    }

    fn matched_facts(&self, of: Candidate) -> Vec<FactRef> {
        let (program, id) = (self.program, RowId(of.row));
        let types =
            program.nodes[self.rows[id].node as usize].columns.iter().map(|&alpha| program.alphas[alpha as usize].ty);
        types.zip(self.rows.slots(id)).map(|(ty, &slot)| FactRef { ty, slot }).collect()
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
        self.nodes[self.program.rules[rule as usize].end as usize].heap.top().is_some()
    }

    fn blocking(&self, _: u32) -> Vec<u32> {
        Vec::new()
    }

    fn firings(&self, rule: u32) -> (u64, u64) {
        self.firings.get(rule as usize).copied().unwrap_or_default()
    }
}
