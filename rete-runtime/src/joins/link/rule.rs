//! Links a rule: the memories that it needs, its tier and its keys.

use alloc::{collections::BTreeSet, vec::Vec};
use core::cmp::Reverse;

use crate::{
    joins::{
        Work,
        key_plan::KeyPlan,
        program::{MemoryId, NEEDS, Program, Rule, UNGROUPED},
    },
    plan::{Criterion, Effect, Naming, NodeId},
};

/// The nodes that a rule needs, inputs first, and all its memories.
fn needs(program: &Program, ends: Vec<NodeId>) -> (Vec<NodeId>, Vec<MemoryId>) {
    let (mut open, mut nodes, mut memories) = (ends, BTreeSet::new(), BTreeSet::new());
    while let Some(node) = open.pop().map(|node| program.node(node)) {
        let searched = node.negation().into_iter().flat_map(|own| own.guards.iter().chain([&own.last]));
        let inputs = node.fullest_way().inputs.iter().map(|input| input.source);
        nodes.insert(node.id);
        memories.insert(node.source.id);
        for source in inputs.chain(searched.map(|stage| stage.probe.source)).filter(|source| memories.insert(source.id))
        {
            open.extend(
                source.ty.map_or(Some(source.node), |ty| Some(program.collector(program.collector_of(ty)?).node)),
            );
        }
    }
    (Vec::from_iter(nodes), Vec::from_iter(memories))
}

pub(super) fn add_rule(program: &mut Program, rule: &'static crate::plan::Rule) {
    let (plan, end, index) = (program.plan.plan, rule.end, program.rules.end());
    let action = if let Effect::Act(action) = &rule.effect { Some(action) } else { None };
    let anchors =
        action.iter().flat_map(|action| action.anchors).map(|anchor| program.collector(anchor.collector).node);
    let (nodes, memories) = needs(program, anchors.chain([end]).collect());
    for &memory in &memories {
        program.users[memory] += 1;
        if let Some(&(ty, _)) = program.alphas.get(memory).filter(|_| matches!(rule.effect, Effect::Infer(_))) {
            program.types[ty].is_premise = true;
        }
    }
    let tier = if action.is_some_and(|action| action.need) {
        NEEDS
    } else {
        UNGROUPED + rule.group.map_or(0, |group| group + 1)
    };
    if let Some(action) = action {
        let range = &mut program.tiers[tier];
        *range = if range.end == 0 { nodes[0]..end + 1 } else { range.start.min(nodes[0])..range.end.max(end + 1) };
        let first = if plan.strategy.first().is_none_or(|&first| first == Criterion::Order) { index } else { 0 };
        for &node in &nodes {
            let best = &mut program.nodes[node].prospect;
            *best =
                core::cmp::max_by_key(*best, (action.ceiling, first), |&(salience, rule)| (salience, Reverse(rule)));
        }
    }
    let (once, parts, last) = (action.is_some_and(|action| action.once), rule.parts, program.node(end));
    let factors = last.fullest_way().inputs.iter().enumerate().filter(|_| matches!(last.work, Work::Product));
    let (key, part_keys) = (
        KeyPlan::new(program, index, None),
        factors.map(|factor| KeyPlan::new(program, index, Some(factor))).collect(),
    );
    program.rules.push(Rule {
        nodes,
        memories,
        end,
        once,
        action,
        parts,
        naming: Naming::new(plan, parts),
        key,
        part_keys,
        tier,
    });
}
