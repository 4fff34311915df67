//! Draws a plan. A node that only hands its input on becomes an edge, and so does a product.

use alloc::{collections::BTreeMap, string::String, vec, vec::Vec};

use super::{
    plan::Probe,
    program::{MemoryId, Program},
};
use crate::{
    matcher::{Graph, Node, NodeKind},
    plan::{Leaf, NodeId},
};

/// A memory, an index of it, and the order within a bucket.
type Way = (MemoryId, u32, Option<Leaf>);

struct Drawing<'a> {
    program: &'a Program,
    graph: Graph,
    /// For each memory, the names of the rules that need it.
    users: Vec<Vec<&'static str>>,
    /// For each memory so far, the drawn nodes that stand for it.
    outputs: Vec<Vec<usize>>,
    /// The same for each way in which a memory is searched.
    indexes: BTreeMap<Way, Vec<usize>>,
}

pub(super) fn draw(program: &Program) -> Graph {
    let (plan, mut users) = (program.plan, vec![Vec::new(); program.users.len()]);
    for (rule, linked) in plan.plan.rules.iter().zip(&program.rules) {
        linked.memories.iter().for_each(|&memory| users[memory as usize].push(rule.name));
    }
    let graph = Graph { name: plan.plan.name, nodes: Vec::new(), edges: Vec::new() };
    let mut drawing = Drawing { program, graph, users, outputs: Vec::new(), indexes: BTreeMap::new() };
    for (alpha, id) in plan.alphas.iter().zip(0..) {
        let drawn = drawing.add(id, NodeKind::Source(plan.plan.types[alpha.ty as usize].name), alpha.caption, &[]);
        drawing.outputs.push(drawn);
    }
    for node in 0..plan.nodes.len() as NodeId {
        let drawn = drawing.node(node);
        drawing.outputs.push(drawn);
    }
    drawing.graph
}

impl Drawing<'_> {
    fn add(&mut self, id: MemoryId, kind: NodeKind, text: &str, feeders: &[usize]) -> Vec<usize> {
        self.graph.add(Node { kind, text: String::from(text), rules: self.users[id as usize].clone(), id }, feeders)
    }

    fn node(&mut self, node: NodeId) -> Vec<usize> {
        let (program, planned, id) =
            (self.program, &self.program.plan.nodes[node as usize], self.program.node(node).source.id);
        let (probes, mut feeders) = (planned.join.as_ref().map_or(&[][..], |join| join.probes), Vec::new());
        for (&input, position) in planned.inputs.iter().zip(0..) {
            let before = feeders.len();
            probes
                .iter()
                .filter(|probe| probe.position == position)
                .for_each(|probe| feeders.extend(self.index(id, probe)));
            if feeders.len() == before {
                feeders.extend(&self.outputs[program.source(input).id as usize]);
            }
        }
        if planned.inputs.is_empty() {
            feeders = self.add(id, NodeKind::Start, "", &[]);
        }
        if !planned.caption.is_empty() {
            feeders = self.add(
                id,
                if planned.inputs.len() > 1 { NodeKind::Join } else { NodeKind::Test },
                planned.caption,
                &feeders,
            );
        }
        if let Some(negation) = planned.join.as_ref().and_then(|join| join.negation) {
            feeders.extend(self.index(id, &negation.probe));
            feeders = self.add(
                id,
                if negation.is_exists { NodeKind::Exists } else { NodeKind::Not },
                negation.text,
                &feeders,
            );
        }
        match planned.rule {
            Some(rule) => self.add(id, NodeKind::Rule(program.plan.plan.rule(rule).name), "", &feeders),
            None => feeders,
        }
    }

    /// What a probe of a node searches. Alpha memories of one type may share its buckets, but each is drawn with its own.
    fn index(&mut self, node: MemoryId, probe: &Probe) -> Vec<usize> {
        let (program, index) = (self.program, &self.program.plan.indexes[probe.index as usize]);
        let way = |probe: &Probe| (program.source(probe.input).id, probe.index, probe.range.map(|range| range.order));
        if let Some(drawn) = self.indexes.get(&way(probe)) {
            return drawn.clone();
        }
        let searches = |&node: &NodeId| {
            let join = program.plan.nodes[node as usize].join.iter();
            join.flat_map(|join| join.probes.iter().chain(join.negation.map(|negation| &negation.probe)))
                .any(|other| way(other) == way(probe))
        };
        let rules =
            program.plan.plan.rules.iter().zip(&program.rules).filter(|(_, linked)| linked.nodes.iter().any(searches));
        let fields = [index.caption].into_iter().chain(probe.range.map(|range| range.caption));
        let drawn = Node {
            kind: NodeKind::Index { hashed: index.key.is_some(), ordered: probe.range.is_some() },
            text: Vec::from_iter(fields.filter(|text| !text.is_empty())).join(", "),
            rules: rules.map(|(rule, _)| rule.name).collect(),
            id: node,
        };
        let drawn = self.graph.add(drawn, &self.outputs[way(probe).0 as usize]);
        self.indexes.insert(way(probe), drawn.clone());
        drawn
    }
}
