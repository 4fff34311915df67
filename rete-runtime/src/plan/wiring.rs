//! Reads a plan as a graph, for pictures and profiles.

use alloc::{collections::BTreeSet, vec, vec::Vec};

use super::{Effect, Kind, NodeId, Plan};

/// For each node, the nodes that feed it.
pub(crate) struct Wiring(Vec<Vec<NodeId>>);

impl Wiring {
    pub fn new(plan: &Plan) -> Self {
        let mut inputs: Vec<Vec<NodeId>> = plan.nodes.iter().map(|node| node.input.into_iter().collect()).collect();
        for (node, id) in plan.nodes.iter().zip(0..) {
            match &node.kind {
                Kind::Join(join) => inputs[id as usize].extend(join.probes.iter().map(|probe| probe.index)),
                Kind::Steer { watches } => inputs[id as usize].extend(*watches),
                Kind::Enrol { group: to, .. }
                | Kind::Branch { union: to, .. }
                | Kind::Member { reduce: to, .. }
                | Kind::Valve { sink: to, .. } => inputs[*to as usize].push(id),
                _ => {}
            }
        }
        Self(inputs)
    }

    pub fn inputs(&self, node: NodeId) -> &[NodeId] {
        &self.0[node as usize]
    }

    /// These nodes, and all that feed them.
    pub fn upstream(&self, ends: impl IntoIterator<Item = NodeId>) -> BTreeSet<NodeId> {
        let (mut open, mut found): (Vec<NodeId>, _) = (ends.into_iter().collect(), BTreeSet::new());
        while let Some(node) = open.pop() {
            if found.insert(node) {
                open.extend(self.inputs(node));
            }
        }
        found
    }
}

impl Plan {
    /// The name of each rule as written, with its last nodes: one, and more for what `backward` adds to it.
    pub(crate) fn written_rules(&self) -> impl Iterator<Item = (&'static str, Vec<NodeId>)> {
        let mut ends = vec![Vec::new(); self.rules.len()];
        for (index, rule) in self.rules.iter().enumerate() {
            match &rule.effect {
                Effect::Answer => {}
                Effect::Infer(inference) => ends[inference.written as usize].push(rule.end),
                _ => ends[index].push(rule.end),
            }
        }
        self.rules.iter().map(|rule| rule.name).zip(ends).filter(|(_, ends)| !ends.is_empty())
    }
}
