//! Draws a plan. A node that only hands its input on becomes an edge, and so does a product.

use alloc::{collections::BTreeMap, string::String, vec, vec::Vec};

use super::{
    plan::{Input, Probe},
    program::{MemoryId, Program},
};
use crate::{
    matcher::{Graph, Node, NodeKind},
    plan::NodeId,
};

struct Drawing<'a> {
    program: &'a Program,
    graph: Graph,
    /// For each memory, the names of the rules that need it.
    users: Vec<Vec<&'static str>>,
    /// For each memory so far, the drawn nodes that stand for it.
    outputs: Vec<Vec<usize>>,
    /// The same for each index of facts.
    indexes: BTreeMap<u32, Vec<usize>>,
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

    /// The index that a probe of a node searches. One of facts is drawn once, after all alpha memories that it serves.
    fn index(&mut self, node: MemoryId, probe: &Probe) -> Vec<usize> {
        let (program, index) = (self.program, &self.program.plan.indexes[probe.index as usize]);
        let kind = NodeKind::Index { hashed: index.key.is_some(), ordered: probe.range.is_some() };
        if let Input::Tokens(parent) = probe.input {
            return self.add(node, kind, index.caption, &self.outputs[program.node(parent).source.id as usize].clone());
        }
        if let Some(drawn) = self.indexes.get(&probe.index) {
            if let NodeKind::Index { ordered, .. } = &mut self.graph.nodes[drawn[0]].kind {
                *ordered |= probe.range.is_some();
            }
            return drawn.clone();
        }
        let alphas = Vec::from_iter(
            (0..program.alphas.len())
                .filter(|&alpha| program.alphas[alpha].indexes.iter().any(|own| own.id == probe.index)),
        );
        let searches = |&node: &NodeId| {
            let join = program.plan.nodes[node as usize].join.iter();
            join.flat_map(|join| join.probes.iter().chain(join.negation.map(|negation| &negation.probe)))
                .any(|other| other.index == probe.index)
        };
        let rules =
            program.plan.plan.rules.iter().zip(&program.rules).filter(|(_, linked)| linked.nodes.iter().any(searches));
        let drawn =
            Node { kind, text: index.caption.into(), rules: rules.map(|(rule, _)| rule.name).collect(), id: node };
        let drawn =
            self.graph.add(drawn, &Vec::from_iter(alphas.into_iter().flat_map(|alpha| self.outputs[alpha].clone())));
        self.indexes.insert(probe.index, drawn.clone());
        drawn
    }
}
