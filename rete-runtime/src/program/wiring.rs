//! Reads a plan as a graph.

use alloc::{collections::BTreeSet, vec, vec::Vec};

use crate::plan::{Kind, NodeId, Plan};

/// For each node, the nodes that feed it.
pub(crate) struct Wiring(Vec<Vec<NodeId>>);

impl Wiring {
    pub fn new(plan: &Plan) -> Self {
        let mut inputs: Vec<Vec<NodeId>> = plan.nodes.iter().map(|node| node.input.into_iter().collect()).collect();
        for (node, id) in plan.nodes.iter().zip(0..) {
            match &node.kind {
                Kind::Join(join) => inputs[id as usize].extend(join.probes.iter().map(|probe| probe.index)),
                // A reduction of the node's own input stands for that.
                &Kind::Attach { reduce, .. } if plan.nodes[reduce as usize].input == node.input => {
                    inputs[id as usize] = vec![reduce];
                }
                &Kind::Attach { reduce, .. } => inputs[id as usize].push(reduce),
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
