//! Finds the port of each match that the engine names.

use alloc::vec::Vec;

use crate::{
    matcher::{Agenda, Candidate, Disabled, FactRef, Off},
    network::{self, Network},
    plan::{Effect, Rule},
    program::state,
};

impl From<network::Candidate> for Candidate {
    #[inline]
    fn from(of: network::Candidate) -> Self {
        Self { rule: of.rule(), row: of.port - of.sink.port_to_row }
    }
}

impl Network {
    #[inline]
    pub(super) fn port_of(&self, of: Candidate) -> network::Candidate {
        let sink = self.sink_of(of.rule);
        network::Candidate { sink, port: of.row + sink.port_to_row }
    }
}

impl Agenda for Network {
    #[inline]
    fn select(&mut self) -> Option<Candidate> {
        self.start();
        self.select().map(Candidate::from)
    }

    fn next_need(&self) -> Option<Candidate> {
        self.next_need().map(Candidate::from)
    }

    #[inline]
    fn spend(&mut self, spent: Candidate, fired: bool) {
        self.spend(self.port_of(spent), fired);
    }

    fn matched_facts(&self, of: Candidate) -> Vec<FactRef> {
        self.facts_of(of.rule, of.row)
    }

    fn key(&self, of: Candidate) -> Vec<u32> {
        let network::Candidate { sink, port } = self.port_of(of);
        self.key_of(sink, port).words().into()
    }

    fn focus(&self) -> &[u32] {
        &self.focus
    }

    #[inline]
    fn push_focus(&mut self, group: u32) {
        self.push_focus(group);
    }

    fn disabled(&self) -> &Disabled {
        &self.disabled
    }

    fn switch(&mut self, rule: u32, reason: Off, enabled: bool) {
        self.switch(rule, reason, enabled);
    }

    fn has_match(&self, rule: u32) -> bool {
        self.best_match(self.sink_of(rule)).is_some()
    }

    fn blocking(&self, blocked: u32) -> Vec<u32> {
        let blocks = |&(rule, _): &(&Rule, u32)| {
            matches!(rule.effect, Effect::Block(selected) if selected.contains(&blocked))
                && self.arena[self.program.node(rule.end).state + state::STEERING] != 0
        };
        let rules = self.program.plan.rules.iter().zip(0..).filter(|_| self.is_hidden(blocked));
        rules.filter(blocks).map(|(_, index)| index).collect()
    }

    fn firings(&self, rule: u32) -> (u64, u64) {
        if self.arena.is_started() { (self.times_fired(rule), self.last_fired(rule)) } else { (0, 0) }
    }
}
