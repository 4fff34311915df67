//! Names what the planner of generated joins chose for a rule.

use std::collections::BTreeSet;

use rete_runtime::plumbing::joins::{Check, Input, JoinPlan, Probe};

/// The choices in a node, and in all that feed it.
pub fn choices(plan: &JoinPlan, id: u32) -> BTreeSet<&'static str> {
    let node = &plan.nodes[id as usize];
    let parents = Vec::from_iter(
        node.inputs.iter().filter_map(|&input| if let Input::Tokens(id) = input { Some(id) } else { None }),
    );
    let mut found = BTreeSet::from_iter(parents.iter().flat_map(|&parent| choices(plan, parent)));
    let readers = plan.nodes.iter().filter(|other| other.join.is_some() && other.inputs.contains(&Input::Tokens(id)));
    found.extend((readers.count() > 1).then_some("shared"));
    let Some(join) = &node.join else {
        found.insert(if parents.is_empty() { "product" } else { "product_of_tokens" });
        found.extend(node.alternative.map(|_| "inlined_part"));
        return found;
    };
    found.extend(match (parents.len(), node.inputs.len()) {
        (0, 0) => Some("start"),
        (0, 2) => Some("pair"),
        (0, 3) => Some("chain"),
        (0, 4..) => Some("long_chain"),
        (1, 2) => Some("tokens"),
        _ => None,
    });
    if let Some(Check::Timer(timer)) = node.check {
        found.insert(if timer.end.is_some() { "during" } else { "after" });
    }
    if let Some(Check::Negation(negation)) = node.check {
        found.insert(if negation.is_exists { "exists" } else { "not" });
        found.extend(negation.tests_only_keys.then_some("same_witnesses"));
        found.extend(negation.reverse.as_ref().map(|_| "ordered_negation"));
    }
    found.extend(join.probes.iter().flat_map(|probe| of_probe(plan, probe)));
    found
}

fn of_probe(plan: &JoinPlan, probe: &Probe) -> impl Iterator<Item = &'static str> {
    let (index, is_of_facts) = (&plan.indexes[probe.index as usize], matches!(probe.input, Input::Alpha(_)));
    let choices = [
        probe.shortcut.map(|_| "shortcut"),
        (index.key.is_none() && probe.range.is_none()).then_some("scan"),
        probe.range.map(|_| if is_of_facts { "range" } else { "token_range" }),
        (is_of_facts && index.fields.is_none()).then_some("computed_key"),
    ];
    choices.into_iter().flatten()
}
