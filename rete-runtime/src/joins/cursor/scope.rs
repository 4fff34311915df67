//! Works out which nodes may leave their loops unfinished, or hold entries back behind valves.

use alloc::{vec, vec::Vec};

use crate::{
    joins::{
        Fields, Program, Work,
        link::add_view,
        program::{Check, Column, Deferral, Node, Rule},
        store::{Sorting, ViewOf},
    },
    plan::{Criterion, NodeId, Part},
};

/// Allows a rule valves, and cursors in each node that it alone needs, if nothing has to see its matches early.
pub(in crate::joins) fn allow(program: &mut Program, rule: u32) {
    let is_by_arrival = program.is_by_arrival;
    if !can_wait(program, rule) || is_by_arrival && !keeps_its_cycles(program, rule) {
        program.nodes[program.rules[rule].end].may_have_valves = !is_by_arrival;
        return;
    }
    let Rule { end, action, .. } = program.rules[rule];
    program.nodes[end].may_have_valves = !program.plan.plan.strategy.contains(&Criterion::Breadth);
    // A snapshot finishes such cursors even if their rule is disabled, so they run no user code. A product has valves.
    if is_by_arrival && (action.is_some_and(|own| own.runs_code) || matches!(program.node(end).work, Work::Product)) {
        return;
    }
    // A token that comes late does not tell in which cycle its matches did.
    let nodes = if is_by_arrival { vec![(end, 0)] } else { columns_of_nodes(program, end) };
    for &(id, column) in &nodes {
        let (node, uses) = (program.node(id), nodes.iter().filter(|other| other.0 == id).count());
        if uses == 1 && program.users[node.source.id] == 1 {
            let probes = node.way.probes.iter().chain(node.fullest_way().probes.iter());
            for (source, index) in Vec::from_iter(probes.map(|probe| (probe.source, probe.index.id))) {
                for salience in [None, program.rules[rule].key.salience.map(|salience| salience.leaf)] {
                    add_view(program, source, ViewOf(index, Sorting::Firing(salience)));
                }
            }
            program.nodes[id].deferral = Some(Deferral { rule, column });
        }
    }
}

/// Whether a rule is made of patterns and negations, and the facts of its matches alone decide their order.
fn can_wait(program: &Program, rule: u32) -> bool {
    let (rule, strategy) = (&program.rules[rule], program.plan.plan.strategy);
    let is_lazy = |node: &Node| {
        matches!(node.work, Work::Join(_) | Work::Product)
            && node.check.as_deref().is_none_or(|check| matches!(check, Check::Negation(_)) && !node.is_dependent)
    };
    rule.action.is_some_and(|action| !action.auto_focus && !action.need)
        && rule.key.salience.is_none_or(|salience| salience.column.is_some())
        && !rule.naming.is_stored
        && rule.parts.iter().all(|part| matches!(part, Part::Fact { .. } | Part::Holds { .. }))
        && rule.nodes.iter().all(|&node| is_lazy(program.node(node)))
        && !strategy.iter().any(|criterion| matches!(criterion, Criterion::Random(_)))
}

/// Whether no match of a rule can go and come back as it was: by an equal write, or by a check that another rule keeps
/// going while this one is disabled.
fn keeps_its_cycles(program: &Program, rule: u32) -> bool {
    let (linked, end) = (&program.rules[rule], program.end(rule));
    let is_steady = |node: &Node| node.check.is_none() || program.users[node.source.id] == 1;
    // One write tells of its forms to every alpha memory that retests any field.
    let sees_forms = |&Column { ty, reads, .. }: &Column| {
        reads.meets(Fields::FORM) && program.types[ty].retested & program.types[ty].with_forms != 0
    };
    linked.nodes.iter().all(|&node| is_steady(program.node(node))) && !end.columns.iter().any(sees_forms)
}

/// A node and all that feed it, each with where its columns begin in the rows of that node.
fn columns_of_nodes(program: &Program, end: NodeId) -> Vec<(NodeId, u16)> {
    let (mut nodes, mut open) = (Vec::new(), vec![(end, 0)]);
    while let Some((id, column)) = open.pop() {
        let tokens = program.node(id).fullest_way().inputs.iter().filter(|input| input.source.ty.is_none());
        open.extend(tokens.map(|input| (input.source.node, column + input.column)));
        nodes.push((id, column));
    }
    nodes
}
