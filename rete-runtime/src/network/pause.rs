//! Disables rules. A node that only disabled rules need takes no turn, so none of their code runs.
//!
//! Its ports go on waiting, as they do while a node sleeps, and it catches up when a rule needs it again.

use alloc::{vec, vec::Vec};

use super::Network;
use crate::{
    matcher::Off,
    plan::{Effect, Kind, NodeId},
};

impl Network {
    #[inline(always)]
    pub(super) fn is_paused(&self, node: NodeId) -> bool {
        self.users.get(node as usize) == Some(&0)
    }

    /// Sets or clears one of the reasons for which a rule is disabled.
    pub(crate) fn switch(&mut self, rule: u32, reason: Off, enabled: bool) {
        // Others would take an answer that is not fetched for one that does not exist.
        if self.action(rule).is_some_and(|action| action.need) {
            return;
        }
        self.start();
        if self.disabled.set(rule, reason, enabled) {
            self.switch_versions(rule, enabled);
        }
    }

    /// Switches a written rule with all that `backward` adds to it.
    fn switch_versions(&mut self, written: u32, enabled: bool) {
        if self.users.is_empty() {
            self.count_users();
        }
        if enabled {
            // A group cannot tell which of the changes that it slept through made it new.
            self.begin_retest();
        }
        for (index, rule) in (0..).zip(self.program.plan.rules) {
            match &rule.effect {
                Effect::Infer(inference) if inference.written == written => self.switch_inference(index, enabled),
                _ if index != written => continue,
                Effect::Act(_) => self.switch_sink(self.sink_of(index), enabled),
                _ => {}
            }
            self.schedule.add(rule.end);
            let switched = self.add_user(rule.end, if enabled { 1 } else { -1 });
            switched.into_iter().filter(|_| enabled).for_each(|node| self.schedule.add(node));
        }
    }

    fn count_users(&mut self) {
        let plan = self.program.plan;
        self.users = vec![0; plan.nodes.len()];
        let ends = plan.rules.iter().filter(|rule| !matches!(rule.effect, Effect::Answer)).map(|rule| rule.end);
        let is_common =
            |&node: &NodeId| matches!(plan.nodes[node as usize].kind, Kind::Announce | Kind::Repair | Kind::Publish);
        for node in ends.chain(plan.queried.iter().copied()).chain((0..plan.nodes.len() as u32).filter(is_common)) {
            self.add_user(node, 1);
        }
    }

    /// Counts a user of a node in or out. Gives the nodes that this gives their first, or leaves with none.
    fn add_user(&mut self, node: NodeId, change: i32) -> Vec<NodeId> {
        let (mut open, mut switched) = (vec![node], Vec::new());
        while let Some(node) = open.pop() {
            let was = self.is_paused(node);
            self.users[node as usize] = self.users[node as usize].wrapping_add_signed(change);
            if was != self.is_paused(node) {
                switched.push(node);
                open.extend(self.program.wiring.inputs(node));
            }
        }
        switched
    }

    /// How many tokens only disabled rules have.
    pub(super) fn paused_tokens(&self) -> usize {
        let paused = (0..self.users.len() as u32).filter(|&node| self.is_paused(node));
        let holders = paused.filter_map(|node| match self.program.kind(node) {
            Kind::Sink { .. } => {
                Some(self.program.node(node)).filter(|sink| !sink.valves.is_empty()).map(|sink| sink.input)
            }
            Kind::Index { .. } | Kind::Reduce(_) | Kind::Unit => None,
            _ => Some(node),
        });
        holders.map(|node| self.live_tokens(node) as usize).sum()
    }

    /// The first rule that uses a node and is not disabled.
    pub(crate) fn user_of(&self, node: NodeId) -> u32 {
        let (rules, first) = (self.program.plan.rules, self.program.plan.nodes[node as usize].rule);
        let uses = |&rule: &u32| {
            let end = self.rule(rule).end;
            !self.is_paused(end) && self.program.wiring.upstream([end]).contains(&node)
        };
        if self.is_paused(self.rule(first).end) { (0..rules.len() as u32).find(uses).unwrap_or(first) } else { first }
    }
}
