//! Links a node: the shape of its rows, and its ways to find them.

use alloc::{boxed::Box, vec, vec::Vec};

use super::search::{negation, probe};
use crate::{
    element::Element,
    joins::{
        Work,
        key_plan::KeyPlan,
        plan::{self, Input},
        program::{Check, Column, MemoryId, Node, Operand, Outlet, Probe, Program, Source, Stored, Way},
        store::{Fields, Shape},
    },
    plan::{Effect, Inference, Naming, NodeId},
};

/// Whether the rows of a node can end while their facts stay as they are.
fn is_revocable(node: &Node) -> bool {
    node.check.is_some() || node.columns.is_empty() || node.shape.has_tokens()
}

/// The facts and groups in the rows of a node, and how many columns those have in all.
fn columns(program: &Program, planned: &plan::Node, way: &Way) -> (Vec<Column>, u16) {
    let of_alpha = |source: Source, at| source.ty.map(|ty| Column { at, alpha: source.id, ty, reads: source.reads });
    let mut columns = Vec::from_iter(way.inputs.iter().flat_map(|&Operand { source, column, .. }| {
        let of_tokens =
            || program.node(source.node).columns.iter().map(|own| Column { at: column + own.at, ..*own }).collect();
        of_alpha(source, column).map_or_else(of_tokens, |only| vec![only])
    }));
    let count = way.inputs.iter().map(|input| input.source.columns).sum();
    let more = match (planned.work, planned.check) {
        (Work::Unroll(_), _) => Element::WIDTH as u16,
        (Work::Collect(collector), _) => {
            columns.extend(of_alpha(program.alpha(program.collector(collector).alpha.id).source, count));
            1
        }
        (_, Some(plan::Check::Negation(negation))) => negation.choice.is_some().into(),
        _ => 0,
    };
    (columns, count + more)
}

/// The words that a row has after its cells.
#[derive(Clone, Copy)]
enum Words {
    /// The births of its facts, which are both its key and its name.
    Births,
    /// So many for its key, and for its name.
    Written { key: usize, name: usize },
}

const NO_WORDS: Words = Words::Written { key: 0, name: 0 };

/// What becomes of the rows of a node, and the words that they then need.
fn outlet(program: &Program, rule: Option<u32>) -> (Outlet, Words) {
    let plan = program.plan.plan;
    let Some((index, rule)) = rule.map(|index| (index, plan.rule(index))) else { return (Outlet::Tokens, NO_WORDS) };
    let written = |name| Words::Written { key: KeyPlan::new(program, index, None).length, name };
    match &rule.effect {
        // A recursion concludes in any order.
        Effect::Infer(Inference { recursive: true, .. }) => (Outlet::Heads, NO_WORDS),
        Effect::Infer(_) => (Outlet::Heads, if rule.is_keyed { written(0) } else { Words::Births }),
        Effect::Act(action) if rule.is_keyed => {
            let naming = Naming::new(plan, rule.parts);
            let outlet = if action.auto_focus || action.once { Outlet::Noted } else { Outlet::Agenda };
            (outlet, written(if naming.is_stored { naming.length } else { 0 }))
        }
        _ => (Outlet::Agenda, Words::Births),
    }
}

pub(super) fn add_node(program: &mut Program, planned: &'static plan::Node, memory: MemoryId) {
    let (id, work) = (program.nodes.len() as NodeId, planned.work);
    let mut way = way(program, planned.inputs, if let Work::Join(join) = work { Some(join) } else { None });
    let (columns, count) = columns(program, planned, &way);
    let (mut cells, mut revocable) = (count, Vec::new());
    for input in way.inputs.iter_mut().filter(|input| input.source.ty.is_none()) {
        if is_revocable(program.node(input.source.node)) {
            (input.cell, cells) = (Some(cells), cells + 1);
            revocable.push(*input);
        }
    }
    let ((way, stored), (outlet, words)) = (ways(program, planned, way), outlet(program, planned.rule));
    let (key_length, name) = if let Words::Written { key, name } = words { (key, name) } else { (columns.len(), 0) };
    for way in stored.iter().map(|stored| &stored.way).chain([&way]) {
        note_walks(program, (work, outlet), way);
    }
    if matches!(work, Work::Publish) {
        program.publish = Some(id);
    }
    for &dormant in stored.iter().flat_map(|stored| &stored.nodes) {
        program.schedule.set_dormant(dormant, true);
        (program.nodes[dormant].starts_dormant, program.nodes[dormant].plain_trigger) = (true, None);
    }
    let plain_trigger = way.trigger.filter(|_| !way.has_context && !way.inputs.is_empty());
    // With no input it has its one row from the start.
    program.schedule.set_behind(id, way.inputs.is_empty() && way.trigger.is_some());
    let source =
        Source { id: memory, ty: None, reads: Fields::NONE, bit: 0, node: id, columns: count, is_reference: false };
    let tokens = |input: &Operand| {
        let parent = program.node(input.source.node);
        1 + parent.premises - parent.columns.len().max(1) - usize::from(parent.check.is_some())
    };
    let premises =
        columns.len().max(1) + usize::from(planned.check.is_some()) + revocable.iter().map(tokens).sum::<usize>();
    let (rule, readers, stored) = (planned.rule, planned.readers, stored.map(Box::new));
    let inference = rule.and_then(|rule| program.inference(rule));
    program.nodes.push(Node {
        id,
        source,
        readers,
        work,
        shape: Shape::new(count, cells, key_length + name),
        key_length,
        has_births: matches!(words, Words::Births),
        outlet,
        is_dependent: planned.is_dependent,
        prospect: (i64::MIN, u32::MAX),
        columns,
        premises,
        rule,
        inference,
        gates: Vec::new(),
        other_gates: Vec::new(),
        plain_trigger,
        starts_dormant: false,
        way,
        stored,
        check: None,
        deferral: None,
        may_have_valves: false,
    });
    program.nodes[id].check = planned.check.map(|check| match check {
        plan::Check::Negation(planned) => Box::new(Check::Negation(negation(program, id, planned))),
        plan::Check::Timer(timer) => Box::new(Check::Timer(timer)),
    });
}

/// Has each input keep its whole log, if a way walks that.
fn note_walks(program: &mut Program, (work, outlet): (Work, Outlet), way: &Way) {
    for (at, input) in way.inputs.iter().enumerate() {
        // Loops start again from their first input when one of the others has a new entry, or an `infer` rule is enabled.
        // The tokens of a parent are searched in their log until they have an index.
        program.blank.0[input.source.id as usize].is_walked |= match work {
            Work::Product => !way.joined.contains(&at) || at == way.joined.start && !input.source.is_reference,
            _ => input.source.ty.is_none() && (outlet == Outlet::Heads || way.has_parent),
        };
    }
}

fn way(program: &mut Program, inputs: &[Input], join: Option<&plan::Join>) -> Way {
    let mut column = 0;
    let inputs = Vec::from_iter(inputs.iter().map(|&input| {
        let source = program.source(input);
        column += source.columns;
        Operand { source, column: column - source.columns, cell: None }
    }));
    let joiner = Some(program.nodes.end());
    let probe = |planned| Probe { joiner, ..probe(program, planned) };
    Way {
        trigger: join.map(|join| join.trigger),
        joined: 0..join.map_or(0, |_| inputs.len()),
        probes: join.iter().flat_map(|join| join.probes).map(probe).collect(),
        tests: join.map_or(&[], |join| join.tests),
        has_parent: join.is_some() && inputs.len() > 1 && inputs[0].source.ty.is_none(),
        has_context: false,

        inputs,
    }
}

/// The way that a node takes at first, and the one that it falls back on, given the way of its planned inputs.
fn ways(program: &mut Program, planned: &plan::Node, own: Way) -> (Way, Option<Stored>) {
    match planned.alternative {
        None => (own, None),
        Some(plan::Alternative::Stored(inputs, join)) => {
            let way = way(program, inputs, Some(join));
            let parent = |way: &Way| way.has_parent.then(|| way.inputs[0].source.node);
            let mut nodes = Vec::from_iter(core::iter::successors(parent(&way), |&id| parent(&program.node(id).way)));
            nodes.reverse();
            (own, Some(Stored { way, nodes }))
        }
        Some(plan::Alternative::Inlined(at)) => {
            let (at, mut inputs) = (at as usize, own.inputs.clone());
            let (inlined, first) = (program.node(inputs[at].source.node), inputs[at].column);
            let Way { inputs: joined, trigger, probes, tests, .. } = &inlined.way;
            inputs.splice(at..=at, joined.iter().map(|input| Operand { column: first + input.column, ..*input }));
            let (trigger, joined, probes) = (*trigger, at..at + joined.len(), probes.clone());
            (
                Way { inputs, trigger, joined, probes, tests, has_parent: false, has_context: true },
                Some(Stored { way: own, nodes: vec![inlined.id] }),
            )
        }
    }
}
