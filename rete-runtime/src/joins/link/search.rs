//! Links the searches of joins and negations, and gives them their lists in the buckets.

use alloc::vec::Vec;

use crate::{
    joins::{
        plan,
        program::{Column, Filing, Negation, Probe, Program, Source, Stage, WitnessGroup},
        store::{Fields, ViewOf},
    },
    plan::NodeId,
};

fn add_once<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}

pub(super) fn probe(program: &mut Program, &plan::Probe { input, index, key, shortcut, range }: &plan::Probe) -> Probe {
    let (source, fields) = (program.source(input), program.plan.indexes[index as usize].fields);
    let Filing { index, fields: filed_by, alphas } = &mut program.indexes[index];
    if source.ty.is_none() {
        add_once(&mut program.classes[index.class].row_lists, index.list);
    }
    let (key, shortcut) = (index.key.and(key), index.key.and(shortcut));
    let probe = Probe { source, index: *index, key, shortcut, range, joiner: None };
    if source.ty.is_some() {
        let word = source.bit as usize / 64;
        alphas.resize(alphas.len().max(word + 1), 0);
        alphas[word] |= 1 << (source.bit % 64);
        *filed_by = fields.map_or(source.reads, Fields::new);
        program.blank.0[source.id as usize].is_walked |= probe.takes_all() && !source.is_reference;
    }
    add_view(program, source, probe.view());
    probe
}

/// Has an alpha memory tell a view of its new members, where there is that view.
pub(in crate::joins) fn add_view(program: &mut Program, source: Source, view: ViewOf) {
    if source.ty.is_some() {
        add_once(&mut program.alpha_mut(source.id).views, view);
    }
}

pub(super) fn negation(program: &mut Program, node: NodeId, planned: &plan::Negation) -> Negation {
    let (last, guards) = planned.stages.split_last().expect("a negation has a search");
    let reverse = planned.reverse.as_ref().map(|planned| probe(program, planned));
    let guards = guards.iter().map(|guard| stage(program, node, guard, false)).collect();
    let last = stage(program, node, last, reverse.is_some());
    let is_barred =
        |column: &Column| planned.bars == Some(column.at.into()) && program.alpha(column.alpha).bar != Fields::NONE;
    let bars = program.node(node).columns.iter().copied().find(is_barred);
    Negation { is_exists: planned.is_exists, guards, last, reverse, choice: planned.choice, bars }
}

fn stage(program: &mut Program, node: NodeId, planned: &plan::Stage, is_ordered: bool) -> Stage {
    let (probe, dependent) = (probe(program, &planned.probe), program.node(node).is_dependent.then_some(node));
    let (index, shares_witnesses, ordered) = (probe.index.id, planned.shares_witnesses, is_ordered.then_some(node));
    let with_list = |list| WitnessGroup { index, shares_witnesses, ordered, dependent, list };
    let (witness_groups, own) = (&program.witness_groups, &program.alpha(probe.source.id).witness_groups);
    let known = own.iter().copied().find(|&known| witness_groups[known] == with_list(witness_groups[known].list));
    let group = known.unwrap_or_else(|| {
        let (group, class) = (program.witness_groups.len() as u32, &mut program.classes[probe.index.class]);
        let list = Some(class.width).filter(|_| !is_ordered && !class.is_shared);
        program.witness_groups.push(with_list(list));
        if list.is_some() {
            class.row_lists.push(class.width);
            class.width += 1;
        }
        program.alpha_mut(probe.source.id).witness_groups.push(group);
        group
    });
    Stage { probe, test: planned.test, group }
}
