//! Draws a plan. Nodes that only hand rows on become edges, and those that only keep books are left out.

use alloc::{collections::BTreeMap, format, string::String, vec, vec::Vec};

use crate::{
    matcher::{Graph, Node, NodeKind},
    plan::{self, Effect, Join, Kind, Mode, NodeId, Plan, Purpose, Reduction, UNIT},
    program::Program,
};

impl Graph {
    pub(in crate::network) fn of_network(Program { plan, wiring, .. }: &Program) -> Self {
        let mut users = vec![Vec::new(); plan.nodes.len()];
        for (_, &plan::Rule { name, .. }, ends) in plan.written_rules() {
            wiring.upstream(ends).into_iter().for_each(|node| users[node as usize].push(name));
        }
        let mut graph = Self { name: plan.name, nodes: Vec::new(), edges: Vec::new() };
        // For each node of the plan, the drawn nodes whose rows it passes on.
        let mut outputs: BTreeMap<NodeId, Vec<usize>> = BTreeMap::new();
        for ((node, rules), id) in plan.nodes.iter().zip(users).zip(0..) {
            // A reduction with no outer variable hangs from the start, which says nothing.
            let is_drawn = |&&input: &&NodeId| input != UNIT || !matches!(node.kind, Kind::Reduce(_));
            let inputs = wiring.inputs(id).iter().filter(is_drawn);
            if inputs.clone().any(|&input| input == UNIT) && !outputs.contains_key(&UNIT) {
                let start = Node { kind: NodeKind::Start, text: String::new(), rules: Vec::new(), id: UNIT };
                outputs.insert(UNIT, graph.add(start, &[]));
            }
            let mut feeders: Vec<usize> = inputs.filter_map(|input| outputs.get(input)).flatten().copied().collect();
            if let Some(kind) = kind_of(plan, node) {
                feeders = graph.add(Node { kind, text: node.caption.into(), rules: rules.clone(), id }, &feeders);
            }
            if ends_a_rule(&node.kind) {
                let rule = &plan.rules[node.rule as usize];
                let end = Node { kind: NodeKind::Rule(rule.name), text: effect_of(plan, &rule.effect), rules, id };
                graph.add(end, &feeders);
            }
            if id != UNIT {
                outputs.insert(id, feeders);
            }
        }
        graph.share_start();
        graph
    }

    /// Gives the start the rules of the nodes that it is drawn to feed.
    fn share_start(&mut self) {
        let Some(start) = self.nodes.iter().position(|node| node.kind == NodeKind::Start) else { return };
        let fed = self.edges.iter().filter(|edge| edge.from == start);
        let mut rules: Vec<&str> = fed.flat_map(|edge| self.nodes[edge.to].rules.clone()).collect();
        rules.sort_unstable();
        rules.dedup();
        self.nodes[start].rules = rules;
    }
}

fn ends_a_rule(kind: &Kind) -> bool {
    matches!(kind, Kind::Sink { .. } | Kind::Steer { .. } | Kind::Derive | Kind::Join(Join { mode: Mode::Derive, .. }))
}

fn kind_of(plan: &Plan, node: &plan::Node) -> Option<NodeKind> {
    Some(match &node.kind {
        Kind::Source { ty, .. } => NodeKind::Source(plan.types[*ty as usize].name),
        // An index has no input if another turned out to serve its joins.
        Kind::Index { .. } if node.input.is_none() => return None,
        Kind::Index { key, order, .. } => NodeKind::Index { hashed: key.is_some(), ordered: order.is_some() },
        Kind::Join(Join { mode: Mode::Absent, .. }) | Kind::Reduce(Reduction::Absent) => NodeKind::Not,
        Kind::Join(Join { mode: Mode::Present, .. }) | Kind::Reduce(Reduction::Present) => NodeKind::Exists,
        Kind::Join(_) => NodeKind::Join,
        &Kind::Attach { reduce, .. } if plan.nodes[reduce as usize].input != node.input => NodeKind::Join,
        Kind::Reduce(_) => NodeKind::Aggregate,
        Kind::Filter { .. } | Kind::Attach { test: Some(_), .. } => NodeKind::Test,
        Kind::For { .. } => NodeKind::For,
        Kind::Timer { .. } => NodeKind::Timer,
        Kind::Union | Kind::Group { purpose: Purpose::Merge, .. } => NodeKind::Either,
        Kind::Group { .. } => NodeKind::Group,
        _ => return None,
    })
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
