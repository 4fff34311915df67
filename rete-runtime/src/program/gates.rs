//! Works out when each node can sleep: while one other node, its gate, has no token.

use alloc::{vec, vec::Vec};

use super::{Program, Watcher, layout::state};
use crate::plan::{Join, Kind, Mode, NodeId, UNIT};

/// The most dormant sources of one type, since each looks at all of its facts when it wakes.
const MAX_DORMANT: usize = 16;
/// The most consumers of a node for them to sleep by it, since its first token has each of them looked at.
const MAX_WAITING: usize = 8;

impl Program {
    pub(super) fn find_gates(&mut self) {
        let open = self.tokens_at(UNIT);
        for (gate, id) in self.gates().into_iter().zip(0..) {
            let (state, is_source) = (self.node(id).state, matches!(self.kind(id), Kind::Source { .. }));
            if let Some(gate) = gate {
                let pending = (!is_source).then_some(state + state::PENDING);
                self.nodes[gate as usize].watchers.push(Watcher { node: id, pending });
            }
            self.nodes[id as usize].gate = gate.map_or(open, |gate| self.tokens_at(gate));
            self.nodes[id as usize].awake = gate.map_or(open, |_| state + state::AWAKE);
            // A valve's gate is the next part of its rule, so whichever part gets a match last wakes the sink.
            let valves = self.node(id).valves.clone();
            for (&valve, &next) in valves.iter().zip(valves.iter().cycle().skip(1)) {
                self.nodes[valve as usize].gate = self.tokens_at(self.node(next).input);
            }
        }
    }

    /// The address of the number of a node's tokens.
    fn tokens_at(&self, node: NodeId) -> u32 {
        self.node(node).state + state::LIVE
    }

    fn gates(&self) -> Vec<Option<NodeId>> {
        let (nodes, mut dormant) = (self.plan.nodes, vec![0; self.plan.types.len()]);
        let mut waiting = vec![0; nodes.len()];
        for (node, id) in nodes.iter().zip(0..) {
            match (&node.kind, node.gate, self.partner(id)) {
                (&Kind::Source { ty, .. }, Some(_), _) => dormant[ty as usize] += 1,
                (_, None, Some(partner)) => waiting[partner as usize] += 1,
                _ => {}
            }
        }
        let gates = nodes.iter().zip(0..).map(|(node, id)| match node.kind {
            // Only a source that sees each change can date it.
            Kind::Source { ty, .. } => node.gate.filter(|_| !self.stamped && dormant[ty as usize] <= MAX_DORMANT),
            Kind::Valve { .. } => None,
            _ => node.gate.or(self.partner(id).filter(|&partner| waiting[partner as usize] <= MAX_WAITING)),
        });
        gates.collect()
    }

    /// The other side of a join, without which neither it nor an index of its own has anything to do.
    fn partner(&self, node: NodeId) -> Option<NodeId> {
        match self.kind(node) {
            Kind::Join(Join { mode: Mode::Each | Mode::First | Mode::Derive, probes: [probe, ..] }) if !probe.outer => {
                Some(self.node(probe.index).input)
            }
            Kind::Index { .. } => self.node(node).join.map(|join| self.node(join).input),
            _ => None,
        }
    }
}
