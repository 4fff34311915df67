//! Names what the planner chose for a rule.

use std::collections::BTreeSet;

use rete_runtime::plumbing::joins::{Accumulator, Check, Collector, Input, JoinPlan, Probe, Purpose, Work};

/// The choices in a node, and in all that feed it.
pub fn choices(plan: &JoinPlan, id: u32) -> BTreeSet<&'static str> {
    let node = &plan.nodes[id as usize];
    let tokens = |&input: &Input| if let Input::Tokens(id) = input { Some(id) } else { None };
    let parents = Vec::from_iter(node.inputs.iter().filter_map(tokens));
    let collects_input = |&other: &u32| {
        let Work::Collect(own) = plan.nodes[other as usize].work else { return false };
        node.inputs.contains(&Input::Alpha(plan.collectors[own as usize].alpha.id))
    };
    let feeding = parents.iter().copied().chain((0..id).filter(collects_input));
    let mut found = BTreeSet::from_iter(feeding.flat_map(|parent| choices(plan, parent)));
    let readers = plan.nodes.iter().filter(|other| matches!(other.work, Work::Join(_)));
    found.extend((readers.filter(|other| other.inputs.contains(&Input::Tokens(id))).count() > 1).then_some("shared"));
    let join = match node.work {
        Work::Join(join) => join,
        Work::Product => {
            found.insert(if parents.is_empty() { "product" } else { "product_of_tokens" });
            found.extend(node.alternative.map(|_| "inlined_part"));
            return found;
        }
        Work::Collect(collector) => {
            found.extend(of_collector(plan.collectors[collector as usize]));
            found.extend(
                plan.eager
                    .iter()
                    .all(|(word, bits)| *word != id / 64 || bits >> (id % 64) & 1 == 0)
                    .then_some("lazy_collector"),
            );
            let mut gates = plan.alphas.iter().flat_map(|alpha| alpha.gated).filter(|(word, _)| *word == id / 64);
            found.extend(gates.any(|(_, gates)| gates[0] >> (id % 64) & 1 != 0).then_some("sleeping_collector"));
            return found;
        }
        _ => return found,
    };
    found.extend(match (parents.len(), node.inputs.len()) {
        (0, 0) => Some("start"),
        (0, 2) => Some("pair"),
        (0, 3) => Some("chain"),
        (0, 4..) => Some("long_chain"),
        (1, 2) => Some("tokens"),
        _ => None,
    });
    found.extend((join.probes.len() + node.inputs.len() > node.inputs.len().pow(2)).then_some("detour"));
    found.extend((!join.tests.is_empty()).then_some("shared_loops"));
    if let Some(Check::Timer(timer)) = node.check {
        found.insert(if timer.end.is_some() { "during" } else { "after" });
    }
    if let Some(Check::Negation(negation)) = node.check {
        found.insert(if negation.is_exists { "exists" } else { "not" });
        found.extend(negation.stages.iter().any(|stage| stage.shares_witnesses).then_some("same_witnesses"));
        found.extend((negation.stages.len() > 1).then_some("guarded_key"));
        let is_bounded = negation.reverse.as_ref().is_some_and(|reverse| reverse.range.is_some());
        found.extend(negation.choice.map(|_| if is_bounded { "best_witness" } else { "best_of_key" }));
        found.extend(negation.bars.map(|_| "barring_not"));
        found.extend(node.is_dependent.then_some("dependent_negation"));
        found.extend(negation.reverse.as_ref().map(|_| "ordered_negation"));
    }
    found.extend(join.probes.iter().flat_map(|probe| of_probe(plan, probe)));
    found
}

fn of_probe(plan: &JoinPlan, probe: &Probe) -> impl Iterator<Item = &'static str> {
    let (index, is_of_facts) = (&plan.indexes[probe.index as usize], matches!(probe.input, Input::Alpha(_)));
    let is_of_results = plan.collectors.iter().any(|own| probe.input == Input::Alpha(own.alpha.id));
    let choices = [
        probe.range.filter(|_| is_of_results).map(|_| "range_of_results"),
        probe.shortcut.map(|_| "shortcut"),
        (index.key.is_none() && probe.range.is_none()).then_some("scan"),
        probe.range.map(|_| if is_of_facts { "range" } else { "token_range" }),
        probe.range.and_then(|range| range.end).map(|_| "window"),
        probe.range.and_then(|range| range.end?.order).filter(|_| is_of_facts).map(|_| "two_values"),
        (is_of_facts && index.fields.is_none()).then_some("computed_key"),
    ];
    choices.into_iter().flatten()
}

fn of_collector(collector: &Collector) -> impl Iterator<Item = &'static str> {
    let purpose = match collector.purpose {
        Purpose::Scope => "scope",
        Purpose::Total if matches!(collector.accumulators, [Accumulator::Absent]) => "absence",
        Purpose::Total => "total",
        Purpose::By => "by",
        Purpose::Merge => "merge",
        Purpose::Union => "union",
        Purpose::Top(_) => "top",
        Purpose::Anchor(_) => "anchor",
    };
    [purpose].into_iter().chain((collector.accumulators.len() > 1).then_some("fused"))
}
