//! Makes a plan ready to run, the first time that it is used.

use alloc::{boxed::Box, collections::BTreeSet, vec, vec::Vec};

use once_cell::race::OnceBox;

use super::{
    plan::{self, Input, JoinPlan},
    program::{
        Alpha, Check, Class, Column, Filing, Index, MemoryId, Negation, Node, Operand, Probe, Program, Rule, Source,
        Stored, Type, Way, WitnessGroup,
    },
    progress::{Memory, Progress},
    store::{Array, Fields, Schedule, ones},
};
use crate::{
    fact::VARIANT_BIT,
    plan::{Effect, FactType, NodeId},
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

/// The place of a list that there is none of.
const UNPLACED: u32 = u32::MAX;

fn link(plan: &'static JoinPlan) -> Program {
    let classes = plan.indexes.iter().map(|index| index.class as usize + 1).max().unwrap_or(0);
    let filing = |(index, id): (&plan::Index, u32)| Filing {
        index: Index { id, key: index.key, class: index.class, list: index.list },
        fields: Fields::NONE,
        alphas: Vec::new(),
    };
    let is_searched = |node: &plan::Node| {
        node.rule.is_none() || matches!(node.check, Some(plan::Check::Negation(own)) if own.reverse.is_some())
    };
    let (searched, others): (Vec<_>, Vec<_>) =
        (0..plan.nodes.len() as NodeId).partition(|&node| is_searched(&plan.nodes[node as usize]));
    let mut program = Program {
        plan,
        types: plan.plan.types.iter().map(new_type).collect(),
        alphas: Array::default(),
        nodes: Array::default(),
        rules: Array::default(),
        users: vec![0; plan.alphas.len() + plan.nodes.len()].into(),
        witness_groups: Array::default(),
        classes: vec![Class::default(); classes].into(),
        indexes: plan.indexes.iter().zip(0..).map(filing).collect(),
        tiers: vec![0..0; plan.plan.groups.len() + 1].into(),
        schedule: Schedule::new(plan.nodes.len()),
        blank: (
            vec![Memory::default(); plan.alphas.len() + searched.len()],
            vec![Progress::default(); plan.nodes.len()],
        ),
        owners: searched.into_iter().chain(others).collect(),
    };
    for index in plan.indexes {
        let class = &mut program.classes[index.class];
        class.width = class.width.max(index.list + 1);
    }
    let mut memories = vec![0; plan.nodes.len()];
    program.owners.iter().zip(plan.alphas.len() as u32..).for_each(|(&node, memory)| memories[node as usize] = memory);
    plan.alphas.iter().for_each(|alpha| add_alpha(&mut program, alpha));
    plan.nodes.iter().zip(memories).for_each(|(node, memory)| add_node(&mut program, node, memory));
    let rules = plan.plan.rules.iter().filter(|rule| !matches!(rule.effect, Effect::Answer));
    rules.for_each(|rule| add_rule(&mut program, rule));
    for (sorted, id) in plan.sorted.iter().zip(0..) {
        program.classes.push(Class { width: 1, row_lists: Vec::new() });
        program.users[sorted.alpha] += 1;
        alpha_mut(&mut program, sorted.alpha).sorted.push(id);
    }
    plan.alphas.iter().for_each(|alpha| add_gates(&mut program, alpha));
    program
}

fn new_type(ty: &FactType) -> Type {
    Type { fields: ((1 << (ty.fields.len() + ty.nested.len())) - 1) | (1 << VARIANT_BIT), ..Type::default() }
}

fn add_once<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}

fn add_alpha(program: &mut Program, plan @ &plan::Alpha { id, ty, bit, reads, retested, .. }: &'static plan::Alpha) {
    let source = Source { id, ty: Some(ty), reads, bit, node: NodeId::MAX, facts: 1 };
    program.types[ty].retested |= retested;
    program.types[ty].alphas.push(Alpha {
        source,
        plan,
        views: Vec::new(),
        witness_groups: Vec::new(),
        sorted: Vec::new(),
    });
    program.alphas.push((ty, bit));
}

fn alpha_mut(program: &mut Program, alpha: u32) -> &mut Alpha {
    let (ty, bit) = program.alphas[alpha];
    &mut program.types[ty].alphas[bit]
}

/// Whether the rows of a node can end while their facts stay as they are.
fn is_revocable(node: &Node) -> bool {
    node.check.is_some() || node.columns.is_empty() || !node.revocable.is_empty()
}

fn add_node(program: &mut Program, planned: &'static plan::Node, memory: MemoryId) {
    let (id, mut way) = (program.nodes.len() as NodeId, way(program, planned.inputs, planned.join.as_ref()));
    let columns = Vec::from_iter(way.inputs.iter().flat_map(|Operand { source, .. }| match source.ty {
        Some(ty) => vec![Column { alpha: source.id, ty, reads: source.reads }],
        None => program.node(source.node).columns.clone(),
    }));
    let (facts, mut width, mut revocable) = (columns.len() as u16, columns.len() as u16, Vec::new());
    for input in way.inputs.iter_mut().filter(|input| input.source.ty.is_none()) {
        // A cursor has to find the token that is its seed.
        let is_revocable = is_revocable(program.node(input.source.node));
        if is_revocable || way.trigger.is_none() {
            (input.cell, width) = (Some(width), width + 1);
        }
        revocable.extend(is_revocable.then_some(*input));
    }
    let (way, stored) = ways(program, planned, way);
    for way in stored.iter().map(|stored| &stored.way).chain([&way]) {
        for (at, input) in way.inputs.iter().enumerate() {
            // Loops start again from their first input when one of the others has a new entry.
            program.blank.0[input.source.id as usize].is_walked |=
                way.joined.len() < way.inputs.len() && (at <= way.joined.start || at >= way.joined.end);
        }
    }
    for &dormant in stored.iter().flat_map(|stored| &stored.nodes) {
        program.schedule.set_dormant(dormant, true);
        (program.nodes[dormant].starts_dormant, program.nodes[dormant].plain_trigger) = (true, None);
    }
    let plain_trigger = way.trigger.filter(|_| way.is_of_facts && !way.inputs.is_empty());
    // With no input it has its one row from the start.
    program.schedule.set_behind(id, way.inputs.is_empty());
    let source = Source { id: memory, ty: None, reads: Fields::NONE, bit: 0, node: id, facts };
    let (rule, readers, stored) = (planned.rule, planned.readers, stored.map(Box::new));
    program.nodes.push(Node {
        id,
        source,
        readers,
        width,
        columns,
        revocable,
        rule,
        gates: Vec::new(),
        plain_trigger,
        starts_dormant: false,
        way,
        stored,
        check: None,
    });
    program.nodes[id].check = planned.check.map(|check| match check {
        plan::Check::Negation(planned) => Box::new(Check::Negation(negation(program, id, planned))),
        plan::Check::Timer(timer) => Box::new(Check::Timer(timer)),
    });
}

fn way(program: &mut Program, inputs: &[Input], join: Option<&plan::Join>) -> Way {
    let mut column = 0;
    let inputs = Vec::from_iter(inputs.iter().map(|&input| {
        let source = program.source(input);
        column += source.facts;
        Operand { source, column: column - source.facts, cell: None }
    }));
    Way {
        trigger: join.map(|join| join.trigger),
        joined: 0..join.map_or(0, |_| inputs.len()),
        probes: join.iter().flat_map(|join| join.probes).map(|planned| probe(program, planned)).collect(),
        tests: join.map_or(&[], |join| join.tests),
        has_parent: join.is_some() && inputs.len() > 1 && inputs[0].source.ty.is_none(),
        has_context: false,
        is_of_facts: inputs.iter().all(|input| input.source.ty.is_some()),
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
                Way {
                    inputs,
                    trigger,
                    joined,
                    probes,
                    tests,
                    has_parent: false,
                    has_context: true,
                    is_of_facts: false,
                },
                Some(Stored { way: own, nodes: vec![inlined.id] }),
            )
        }
    }
}

fn probe(program: &mut Program, &plan::Probe { input, position, index, key, shortcut, range }: &plan::Probe) -> Probe {
    let (source, fields) = (program.source(input), program.plan.indexes[index as usize].fields);
    let Filing { index, fields: filed_by, alphas } = &mut program.indexes[index];
    if source.ty.is_none() {
        add_once(&mut program.classes[index.class].row_lists, index.list);
    }
    let (key, shortcut) = (index.key.and(key), index.key.and(shortcut));
    let probe = Probe { source, position, index: *index, key, shortcut, range };
    if source.ty.is_some() {
        let word = source.bit as usize / 64;
        alphas.resize(alphas.len().max(word + 1), 0);
        alphas[word] |= 1 << (source.bit % 64);
        *filed_by = fields.map_or(source.reads, Fields::new);
        program.blank.0[source.id as usize].is_walked |= probe.takes_all();
        add_once(&mut alpha_mut(program, source.id).views, probe.view());
    }
    probe
}

fn negation(program: &mut Program, node: NodeId, planned: &plan::Negation) -> Negation {
    let (forward, reverse) =
        (probe(program, &planned.probe), planned.reverse.as_ref().map(|planned| probe(program, planned)));
    let (tests_only_keys, ordered) = (planned.tests_only_keys, reverse.as_ref().map(|_| node));
    let with_list = |list| WitnessGroup { index: forward.index.id, tests_only_keys, ordered, list };
    let (witness_groups, own) = (&program.witness_groups, &program.alpha(forward.source.id).witness_groups);
    let known = own.iter().copied().find(|&known| witness_groups[known] == with_list(witness_groups[known].list));
    let group = known.unwrap_or_else(|| {
        let (group, class) = (program.witness_groups.len() as u32, &mut program.classes[forward.index.class]);
        program.witness_groups.push(with_list(if ordered.is_some() { UNPLACED } else { class.width }));
        if ordered.is_none() {
            class.row_lists.push(class.width);
            class.width += 1;
        }
        alpha_mut(program, forward.source.id).witness_groups.push(group);
        group
    });
    Negation { is_exists: planned.is_exists, probe: forward, test: planned.test, reverse, group }
}

fn add_rule(program: &mut Program, rule: &crate::plan::Rule) {
    let (mut open, mut nodes, mut memories, end) = (vec![rule.end], BTreeSet::new(), BTreeSet::new(), rule.end);
    while let Some(node) = open.pop().map(|node| program.node(node)) {
        let inputs = node.fullest_way().inputs.iter();
        let sources =
            inputs.map(|input| input.source).chain(node.negation().into_iter().map(|negation| negation.probe.source));
        nodes.insert(node.id);
        memories.insert(node.source.id);
        open.extend(
            sources
                .filter(|source| memories.insert(source.id))
                .filter_map(|source| Some(program.node_of(source.id)?.id)),
        );
    }
    let (nodes, memories) = (Vec::from_iter(nodes), Vec::from_iter(memories));
    memories.iter().for_each(|&memory| program.users[memory] += 1);
    let tier = &mut program.tiers[rule.group.map_or(0, |group| group + 1)];
    *tier = if tier.end == 0 { nodes[0]..end + 1 } else { tier.start.min(nodes[0])..tier.end.max(end + 1) };
    let once = matches!(&rule.effect, Effect::Act(action) if action.once);
    program.rules.push(Rule { nodes, memories, end, once });
}

/// Closes the gates of an alpha memory, and tells their nodes.
fn add_gates(program: &mut Program, alpha: &plan::Alpha) {
    program.schedule.flip(alpha.gated);
    for &(word, gates) in alpha.gated {
        for bit in gates.into_iter().flat_map(ones) {
            let node = &mut program.nodes[64 * word + bit];
            node.gates.push(alpha.id);
            // A plain turn looks only at its own inputs.
            node.plain_trigger =
                node.plain_trigger.filter(|_| node.columns.iter().any(|column| column.alpha == alpha.id));
        }
    }
}
