//! Draws a plan. A node that only hands its input on becomes an edge, and so does a product.

use alloc::{collections::BTreeMap, format, string::String, vec, vec::Vec};

use super::{
    Accumulator, Collector, Joins, Purpose, Work,
    plan::{Alternative, Check},
    program::{MemoryId, Probe, Program},
};
use crate::{
    matcher::{Graph, Node, NodeKind},
    plan::{Effect, Leaf, NodeId, Plan},
};

/// A memory, an index of it, and the order within a bucket.
type Access = (MemoryId, u32, Option<Leaf>);

struct Drawing<'a> {
    joins: &'a Joins,
    program: &'static Program,
    graph: Graph,
    /// For each memory, the names of the rules that need it.
    users: Vec<Vec<&'static str>>,
    /// For each memory so far, the drawn nodes that stand for it.
    outputs: Vec<Vec<usize>>,
    /// The same for each way in which a memory is searched.
    indexes: BTreeMap<Access, Vec<usize>>,
}

pub(super) fn draw(joins: &Joins) -> Graph {
    let program = joins.program;
    let (plan, mut users) = (program.plan, vec![Vec::new(); program.users.len()]);
    for (rule, linked) in plan.plan.rules.iter().zip(program.rules.iter()) {
        for &memory in &linked.memories {
            if !users[memory as usize].contains(&rule.name) {
                users[memory as usize].push(rule.name);
            }
        }
    }
    let graph = Graph { name: plan.plan.name, nodes: Vec::new(), edges: Vec::new() };
    let outputs = vec![Vec::new(); users.len()];
    let mut drawing = Drawing { joins, program, graph, users, outputs, indexes: BTreeMap::new() };
    for (alpha, id) in plan.alphas.iter().zip(0..).filter(|(alpha, _)| program.collector_of(alpha.ty).is_none()) {
        let kind = NodeKind::Source(plan.plan.types[alpha.ty as usize].name);
        drawing.outputs[id as usize] = drawing.add(id, kind, alpha.caption, &[]);
    }
    for node in program.nodes.iter().filter(|node| !joins.is_dormant(node.id)) {
        drawing.outputs[node.source.id as usize] = drawing.node(node.id);
        if let Work::Collect(collector) = node.work {
            drawing.outputs[program.collector(collector).alpha.id as usize] =
                drawing.outputs[node.source.id as usize].clone();
        }
    }
    for sorted in plan.sorted {
        let kind = NodeKind::Index { hashed: sorted.key.is_some(), ordered: sorted.order.is_some() };
        let node = Node { kind, text: sorted.caption.into(), rules: Vec::new(), id: sorted.alpha };
        drawing.graph.add(node, &drawing.outputs[sorted.alpha as usize]);
    }
    drawing.graph
}

impl Drawing<'_> {
    fn add(&mut self, id: MemoryId, kind: NodeKind, text: &str, feeders: &[usize]) -> Vec<usize> {
        self.graph.add(Node { kind, text: String::from(text), rules: self.users[id as usize].clone(), id }, feeders)
    }

    fn node(&mut self, node: NodeId) -> Vec<usize> {
        let (program, planned) = (self.program, &self.program.plan.nodes[node as usize]);
        let (linked, id) = (program.node(node), program.node(node).source.id);
        let (way, mut feeders, mut others) = (self.joins.way_of(linked), Vec::new(), Vec::new());
        let kind = match linked.work {
            Work::Unroll(_) => Some(NodeKind::For),
            Work::Collect(collector) => Some(kind_of(program.collector(collector))),
            _ => None,
        };
        if let Some(kind) = kind {
            let feeders =
                Vec::from_iter(way.inputs.iter().flat_map(|input| self.outputs[input.source.id as usize].clone()));
            return self.add(id, kind, planned.caption, &feeders);
        }
        for (at, input) in way.inputs.iter().enumerate() {
            let probes =
                way.probes.iter().filter(|probe| way.joined.contains(&at) && probe.source.id == input.source.id);
            let mut own = Vec::from_iter(probes.flat_map(|probe| self.index(id, probe)));
            if own.is_empty() {
                own.extend(&self.outputs[input.source.id as usize]);
            }
            if way.joined.contains(&at) { feeders.extend(own) } else { others.extend(own) }
        }
        if way.inputs.is_empty() && way.trigger.is_some() {
            feeders = self.add(id, NodeKind::Start, "", &[]);
        }
        let caption = match planned.alternative {
            Some(Alternative::Inlined(at)) if way.trigger.is_some() => {
                program.plan.nodes[linked.fullest_way().inputs[at as usize].source.node as usize].caption
            }
            _ => planned.caption,
        };
        if !caption.is_empty() {
            feeders =
                self.add(id, if way.joined.len() > 1 { NodeKind::Join } else { NodeKind::Test }, caption, &feeders);
        }
        feeders.extend(linked.negation().into_iter().flat_map(|negation| self.index(id, &negation.last.probe)));
        feeders = match planned.check {
            Some(Check::Negation(own)) => {
                self.add(id, if own.is_exists { NodeKind::Exists } else { NodeKind::Not }, own.text, &feeders)
            }
            Some(Check::Timer(timer)) => self.add(id, NodeKind::Timer, timer.text, &feeders),
            None => feeders,
        };
        others.extend(feeders);
        let feeders = others;
        match planned.rule {
            Some(rule) => {
                let (plan, rule) = (program.plan.plan, program.plan.plan.rule(rule));
                self.add(id, NodeKind::Rule(rule.name), &effect_of(plan, &rule.effect), &feeders)
            }
            None => feeders,
        }
    }

    /// What a probe of a node searches. Alpha memories of one type may share its buckets, but each is drawn with its own.
    fn index(&mut self, node: MemoryId, probe: &Probe) -> Vec<usize> {
        let (program, index) = (self.program, &self.program.plan.indexes[probe.index.id as usize]);
        let way = |probe: &Probe| (probe.source.id, probe.index.id, probe.range.map(|range| range.order));
        if let Some(drawn) = self.indexes.get(&way(probe)) {
            return drawn.clone();
        }
        let searches = |&node: &NodeId| {
            let (node, is_dormant) = (program.node(node), self.joins.is_dormant(node));
            let probes = self
                .joins
                .way_of(node)
                .probes
                .iter()
                .chain(node.negation().into_iter().map(|negation| &negation.last.probe));
            probes.filter(|_| !is_dormant).any(|other| way(other) == way(probe))
        };
        let rules = program
            .plan
            .plan
            .rules
            .iter()
            .zip(program.rules.iter())
            .filter(|(_, linked)| linked.nodes.iter().any(searches));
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

fn kind_of(collector: &Collector) -> NodeKind {
    match (collector.purpose, collector.accumulators) {
        (Purpose::Merge | Purpose::Union, _) => NodeKind::Either,
        (Purpose::Total, []) => NodeKind::Exists,
        (_, []) => NodeKind::Group,
        (_, [Accumulator::Absent]) => NodeKind::Not,
        _ => NodeKind::Aggregate,
    }
}

fn effect_of(plan: &Plan, effect: &Effect) -> String {
    let names = |rules: &[u32]| rules.iter().map(|&rule| plan.rules[rule as usize].name).collect::<Vec<_>>().join(", ");
    match effect {
        Effect::Act(_) | Effect::Answer => String::new(),
        Effect::Infer(inference) if inference.heads.iter().all(|&(ty, _)| plan.types[ty as usize].goal) => {
            "sets a goal".into()
        }
        Effect::Infer(inference) => {
            let heads = inference.heads.iter().map(|&(ty, _)| plan.types[ty as usize].name);
            format!("infers {}", heads.collect::<Vec<_>>().join(", "))
        }
        Effect::Prefer(rules, by) => format!("prefers {} by {by}", names(rules)),
        Effect::Block(rules) => format!("blocks {}", names(rules)),
    }
}
