//! Works out whom each memory has to tell of a new entry, once all nodes are planned.

use std::collections::BTreeSet;

use super::table::{AlphaId, Alternative, Check, Input, Joins, Node};
use crate::plan::{NodeId, Rule};

/// How many alpha memories a node can wait for, as in the runtime's schedule.
pub const GATES: usize = 3;

impl Node {
    /// The inputs of the way that reads the most beta memories.
    fn fullest_inputs(&self) -> &[Input] {
        if let Some(Alternative::Stored(inputs, _)) = &self.alternative { inputs } else { &self.inputs }
    }
}

pub fn wire(joins: &mut Joins, rules: &[Rule]) {
    add_readers(joins);
    add_gates(joins, rules);
    let Joins { alphas, nodes, sorted, .. } = joins;
    sorted.iter().for_each(|sorted| alphas[sorted.alpha as usize].is_queried = true);
    for node in nodes {
        let negation = node.negation().map(|negation| &negation.probe);
        for probe in node.joins().flat_map(|join| &join.probes).chain(negation) {
            if let Input::Alpha(alpha) = probe.input {
                let fallback = probe.fallback.as_ref().map(|&(index, _)| index);
                alphas[alpha as usize].indexes.extend(fallback.into_iter().chain([probe.index]));
            }
        }
        if let Some(Input::Alpha(alpha)) = negation.map(|probe| probe.input) {
            alphas[alpha as usize].has_witnesses = true;
        }
    }
}

fn add_readers(joins: &mut Joins) {
    for id in 0..joins.nodes.len() {
        let node = &joins.nodes[id];
        let mut inputs = [&node.inputs, node.fullest_inputs()].concat();
        if let Some(Alternative::Inlined(at)) = node.alternative
            && let Input::Tokens(part) = node.inputs[at as usize]
        {
            inputs.extend(&joins.nodes[part as usize].inputs);
        }
        for input in inputs {
            match input {
                Input::Alpha(alpha) => joins.alphas[alpha as usize].readers.insert(id as NodeId),
                Input::Tokens(parent) => joins.nodes[parent as usize].readers.insert(id as NodeId),
            };
        }
    }
}

/// A node, and all that feed it.
fn ancestry(nodes: &[Node], last: NodeId) -> BTreeSet<NodeId> {
    let parents = nodes[last as usize]
        .fullest_inputs()
        .iter()
        .filter_map(|input| if let Input::Tokens(parent) = input { Some(*parent) } else { None });
    parents.flat_map(|parent| ancestry(nodes, parent)).chain([last]).collect()
}

/// Has each node sleep while an alpha memory is empty without which none of its rules has a match.
fn add_gates(joins: &mut Joins, rules: &[Rule]) {
    let mut columns: Vec<Vec<AlphaId>> = Vec::new();
    for node in &joins.nodes {
        let of_input = |input: &Input| match *input {
            Input::Alpha(alpha) => vec![alpha],
            Input::Tokens(parent) => columns[parent as usize].clone(),
        };
        columns.push(node.inputs.iter().flat_map(of_input).collect());
    }
    let mut all: Vec<Option<Vec<AlphaId>>> = vec![None; joins.nodes.len()];
    // A deadline counts even while its rule can have no match.
    let timers = Vec::from_iter(
        (0..).zip(&joins.nodes).filter(|(_, node)| matches!(node.check, Some(Check::Timer { .. }))).map(|(id, _)| id),
    );
    for end in rules.iter().map(|rule| rule.end).chain(timers.iter().copied()) {
        let needed = &columns[end as usize];
        for node in ancestry(&joins.nodes, end).into_iter().map(|node| node as usize) {
            // Its own last pattern comes first, since no key may be computed while that has no fact.
            let gates =
                all[node].get_or_insert_with(|| columns[node].last().into_iter().chain(needed).copied().collect());
            gates.retain(|gate| needed.contains(gate));
        }
    }
    joins.eager = timers.into_iter().flat_map(|timer| ancestry(&joins.nodes, timer)).collect();
    for (gates, node) in all.into_iter().zip(0..) {
        let mut seen = BTreeSet::new();
        for (gate, alpha) in (0..GATES).zip(gates.into_iter().flatten().filter(|&alpha| seen.insert(alpha))) {
            joins.alphas[alpha as usize].gated.push((node, gate));
        }
    }
}
