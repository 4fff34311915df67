//! Makes a plan ready to run, the first time that it is used.

use alloc::{boxed::Box, collections::BTreeSet, vec, vec::Vec};

use once_cell::race::OnceBox;

use super::{
    plan::{self, Input, JoinPlan},
    program::{Alpha, Class, Guard, Index, Negation, Node, Operand, Probe, Program, Readers, Rule, Source, Type},
    store::{Fields, GATES, NodeSet, Schedule},
};
use crate::{
    fact::VARIANT_BIT,
    plan::{Effect, NodeId},
};

/// A plan, linked on first use.
pub struct ProgramCell {
    plan: &'static JoinPlan,
    program: OnceBox<Program>,
}

impl ProgramCell {
    /// Wraps a plan.
    #[must_use]
    pub const fn new(plan: &'static JoinPlan) -> Self {
        Self { plan, program: OnceBox::new() }
    }

    /// The linked plan.
    #[inline]
    pub fn get(&'static self) -> &'static Program {
        self.program.get_or_init(|| Box::new(link(self.plan)))
    }
}

/// The place of an index that no probe searches.
const UNPLACED: u32 = u32::MAX;

fn link(plan: &'static JoinPlan) -> Program {
    let classes = plan.indexes.iter().map(|index| index.class as usize + 1).max().unwrap_or(0);
    let index = |(index, id): (&plan::Index, u32)| Index { id, key: index.key, class: index.class, list: UNPLACED };
    let ty = |ty: &crate::plan::FactType| Type {
        fields: ((1 << (ty.fields.len() + ty.nested.len())) - 1) | (1 << VARIANT_BIT),
        ..Type::default()
    };
    let mut program = Program {
        plan,
        types: plan.plan.types.iter().map(ty).collect(),
        alphas: Vec::new(),
        nodes: Vec::new(),
        rules: Vec::new(),
        users: vec![0; plan.alphas.len() + plan.nodes.len()],
        guards: Vec::new(),
        classes: vec![Class::default(); classes],
        indexes: plan.indexes.iter().zip(0..).map(index).collect(),
        indexed: vec![Vec::new(); plan.indexes.len()],
        tiers: vec![0..0; plan.plan.groups.len() + 1],
        schedule: Schedule::new(plan.nodes.len()),
    };
    plan.alphas.iter().for_each(|alpha| add_alpha(&mut program, alpha));
    plan.nodes.iter().for_each(|node| add_node(&mut program, node));
    plan.plan.rules.iter().for_each(|rule| add_rule(&mut program, rule));
    add_gates(&mut program);
    program
}

fn add_once<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}

/// Gives the place of a new list in the buckets of a class.
fn add_list(class: &mut Class, is_of_rows: bool) -> u32 {
    class.row_lists.extend(is_of_rows.then_some(class.width));
    class.width += 1;
    class.width - 1
}

fn add_alpha(program: &mut Program, &plan::Alpha { ty, reads, tested, retested, .. }: &plan::Alpha) {
    let (id, own) = (program.alphas.len() as u32, &mut program.types[ty as usize]);
    let form = if retested == 0 { Fields::NONE } else { Fields::FORM };
    let source = Source {
        id,
        ty: Some(ty),
        reads: Fields::new(reads) | form,
        bit: own.alphas.len() as u32,
        node: NodeId::MAX,
        facts: 1,
    };
    own.alphas.push(id);
    own.retested |= retested;
    let (tested, readers) = (Fields::new(tested) | form, Readers::default());
    program.alphas.push(Alpha {
        source,
        ty,
        tested,
        readers,
        gated: Vec::new(),
        indexes: Vec::new(),
        views: Vec::new(),
        guards: Vec::new(),
    });
}

fn add_node(program: &mut Program, planned: &'static plan::Node) {
    let (id, mut inputs, mut columns) = (program.nodes.len() as NodeId, Vec::new(), Vec::new());
    for &input in planned.inputs {
        let column = columns.len() as u16;
        inputs.push(Operand { source: program.source(input), column, cell: column });
        let readers = match input {
            Input::Alpha(alpha) => {
                columns.push(alpha);
                &mut program.alphas[alpha as usize].readers
            }
            Input::Tokens(parent) => {
                columns.extend(&program.node(parent).columns);
                &mut program.nodes[parent as usize].readers
            }
        };
        readers.nodes.insert(id);
        readers.has_product |= planned.join.is_none();
    }
    let (facts, mut width) = (columns.len() as u16, columns.len() as u16);
    for input in inputs.iter_mut().filter(|input| input.source.ty.is_none()) {
        (input.cell, width) = (width, width + 1);
    }
    // With no input it has its one row from the start.
    program.schedule.set_behind(id, inputs.is_empty());
    let source =
        Source { id: program.alphas.len() as u32 + id, ty: None, reads: Fields::NONE, bit: 0, node: id, facts };
    let (rule, trigger, readers) = (planned.rule, planned.join.as_ref().map(|join| join.trigger), Readers::default());
    program.nodes.push(Node {
        id,
        source,
        readers,
        inputs,
        width,
        columns,
        rule,
        trigger,
        probes: Vec::new(),
        negation: None,
    });
    if let Some(join) = &planned.join {
        program.nodes[id as usize].probes = join.probes.iter().map(|planned| probe(program, planned)).collect();
        program.nodes[id as usize].negation = join.negation.map(|planned| Box::new(negation(program, id, planned)));
    }
}

fn probe(
    program: &mut Program,
    &plan::Probe { input, position, index, key, shortcut, range, partners }: &plan::Probe,
) -> Probe {
    let (source, fields, index) =
        (program.source(input), program.plan.indexes[index as usize].fields, &mut program.indexes[index as usize]);
    if index.list == UNPLACED {
        index.list = add_list(&mut program.classes[index.class as usize], source.ty.is_none());
    }
    let probe = Probe {
        source,
        position,
        index: *index,
        key: index.key.and(key),
        shortcut: index.key.and(shortcut),
        range,
        partners,
    };
    if let Some(alpha) = program.alphas.get_mut(source.id as usize) {
        let (bits, word) = (&mut program.indexed[probe.index.id as usize], source.bit as usize / 64);
        bits.resize(bits.len().max(word + 1), 0);
        bits[word] |= 1 << (source.bit % 64);
        add_once(&mut alpha.indexes, probe.index);
        add_once(&mut alpha.views, probe.view());
        add_once(
            &mut program.types[alpha.ty as usize].indexes,
            (probe.index, fields.map_or(source.reads, Fields::new)),
        );
    }
    probe
}

fn negation(program: &mut Program, node: NodeId, planned: &plan::Negation) -> Negation {
    let (forward, reverse) =
        (probe(program, &planned.probe), planned.reverse.as_ref().map(|planned| probe(program, planned)));
    let (tests_only_keys, ordered) = (planned.tests_only_keys, reverse.as_ref().map(|_| node));
    let with_list = |list| Guard { index: forward.index.id, tests_only_keys, ordered, list };
    let (guards, own) = (&mut program.guards, &mut program.alphas[forward.source.id as usize].guards);
    let known = own.iter().copied().find(|&known| guards[known as usize] == with_list(guards[known as usize].list));
    let guard = known.unwrap_or_else(|| {
        let class = &mut program.classes[forward.index.class as usize];
        own.push(guards.len() as u32);
        guards.push(with_list(if ordered.is_some() { UNPLACED } else { add_list(class, true) }));
        guards.len() as u32 - 1
    });
    Negation { is_exists: planned.is_exists, probe: forward, test: planned.test, reverse, guard }
}

fn add_rule(program: &mut Program, rule: &crate::plan::Rule) {
    let (mut open, mut nodes, mut memories, end) = (vec![rule.end], BTreeSet::new(), BTreeSet::new(), rule.end);
    while let Some(node) = open.pop().map(|node| program.node(node)) {
        let sources = node
            .inputs
            .iter()
            .map(|input| input.source)
            .chain(node.negation.iter().map(|negation| negation.probe.source));
        nodes.insert(node.id);
        memories.insert(node.source.id);
        open.extend(
            sources
                .filter(|source| memories.insert(source.id))
                .filter_map(|source| Some(program.node_of(source.id)?.id)),
        );
    }
    let (nodes, memories) = (Vec::from_iter(nodes), Vec::from_iter(memories));
    memories.iter().for_each(|&memory| program.users[memory as usize] += 1);
    let tier = &mut program.tiers[rule.group.map_or(0, |group| group as usize + 1)];
    *tier = if tier.end == 0 { nodes[0]..end + 1 } else { tier.start.min(nodes[0])..tier.end.max(end + 1) };
    let once = matches!(&rule.effect, Effect::Act(action) if action.once);
    program.rules.push(Rule { nodes, memories, end, once });
}

/// Has each node sleep while an alpha memory is empty without which none of its rules has a match.
fn add_gates(program: &mut Program) {
    let mut all: Vec<Option<Vec<u32>>> = vec![None; program.nodes.len()];
    for rule in &program.rules {
        let needed = &program.node(rule.end).columns;
        for &node in &rule.nodes {
            // Its own last pattern comes first, since no key may be computed while that has no fact.
            let own = program.node(node).columns.last().into_iter().chain(needed).copied();
            all[node as usize].get_or_insert_with(|| own.collect()).retain(|gate| needed.contains(gate));
        }
    }
    for (gates, node) in all.into_iter().zip(0..) {
        let mut seen = BTreeSet::new();
        for (gate, alpha) in (0..GATES).zip(gates.into_iter().flatten().filter(|&alpha| seen.insert(alpha))) {
            let gated = &mut program.alphas[alpha as usize].gated;
            let at = gated.iter().take_while(|(known, _)| *known != gate).count();
            gated.extend((at == gated.len()).then(|| (gate, NodeSet::default())));
            gated[at].1.insert(node);
        }
    }
    program
        .alphas
        .iter()
        .flat_map(|alpha| &alpha.gated)
        .for_each(|(gate, nodes)| program.schedule.flip_gate(*gate, nodes));
}
