//! Makes a plan ready to run, the first time that it is used.

use alloc::{boxed::Box, collections::BTreeSet, vec, vec::Vec};
use core::cmp::Reverse;

use once_cell::race::OnceBox;

use super::{
    Accumulator, Work, cursor,
    key_plan::KeyPlan,
    plan::{self, Input, JoinPlan},
    program::{
        Alpha, Check, Class, Collector, Column, Filing, Index, MemoryId, NEEDS, Negation, Node, Operand, Outlet, Probe,
        Program, Rule, Source, Stage, Stored, Type, UNGROUPED, Way, WitnessGroup,
    },
    progress::{Memory, Progress},
    store::{Array, Fields, Schedule, Shape, ViewOf, ones},
};
use crate::{
    element::Element,
    fact::VARIANT_BIT,
    plan::{Criterion, Effect, FactType, Inference, Naming, NodeId},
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
        types: plan.plan.types.iter().map(new_type).chain(plan.collectors.iter().map(|_| Type::default())).collect(),
        collectors: plan.collectors.iter().zip(0..).map(|(collector, id)| new_collector(plan, collector, id)).collect(),
        is_ranked: is_ranked(plan.plan),
        is_by_arrival: plan.plan.strategy.iter().any(|own| matches!(own, Criterion::Depth | Criterion::Breadth)),
        has_upkeep: !plan.eager.is_empty() || !plan.collectors.is_empty(),
        publish: None,
        alphas: Array::default(),
        nodes: Array::default(),
        rules: Array::default(),
        users: vec![0; plan.alphas.len() + plan.nodes.len()].into(),
        witness_groups: Array::default(),
        classes: vec![Class::default(); classes].into(),
        indexes: plan.indexes.iter().zip(0..).map(filing).collect(),
        tiers: vec![0..0; plan.plan.groups.len() + 2].into(),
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
    (0..program.rules.end()).for_each(|rule| cursor::allow(&mut program, rule));
    debug_assert!(program.nodes.iter().all(|node| is_used(&program, node)), "no `disable` could stop it");
    program
}

fn is_used(program: &Program, node: &Node) -> bool {
    program.users[node.source.id] > 0 || matches!(node.work, Work::Repair | Work::Announce | Work::Publish)
}

fn new_type(ty: &FactType) -> Type {
    Type {
        fields: ((1 << (ty.fields.len() + ty.nested.len())) - 1) | (1 << VARIANT_BIT),
        is_inferable: ty.repair.is_some(),
        ..Type::default()
    }
}

/// It has yet to learn of its node.
fn new_collector(joins: &'static JoinPlan, plan: &'static plan::Collector, id: u32) -> Collector {
    let fold = |(at, own): (usize, &Accumulator)| {
        if let Accumulator::Fold(lane, item) = *own { Some((at, lane, item)) } else { None }
    };
    Collector {
        id,
        plan,
        alpha: &joins.alphas[plan.alpha as usize],
        node: 0,
        memory: 0,
        inputs: Vec::new(),
        lanes: plan.accumulators.iter().filter_map(|own| own.lane()).collect(),
        folds: plan.accumulators.iter().enumerate().filter_map(fold).collect(),
    }
}

fn is_ranked(plan: &crate::plan::Plan) -> bool {
    let ranks = |rule: &crate::plan::Rule| match &rule.effect {
        Effect::Act(action) => action.computed.is_some() || action.need,
        effect => matches!(effect, Effect::Prefer(..) | Effect::Block(_)),
    };
    plan.strategy.iter().any(|&criterion| criterion != Criterion::Order) || plan.rules.iter().any(ranks)
}

fn add_once<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}

fn add_alpha(program: &mut Program, plan @ &plan::Alpha { id, ty, bit, reads, retested, .. }: &'static plan::Alpha) {
    let source = Source { id, ty: Some(ty), reads, bit, node: NodeId::MAX, columns: 1 };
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
            columns.extend(of_alpha(program.alpha(program.collector(collector).alpha).source, count));
            1
        }
        (_, Some(plan::Check::Negation(negation))) => negation.choice.is_some().into(),
        _ => 0,
    };
    (columns, count + more)
}

/// What becomes of the rows of a node, and how many words they then need for a key and for a name. A key of births has
/// none given.
fn outlet(program: &Program, rule: Option<u32>) -> (Outlet, Option<usize>, usize) {
    let plan = program.plan.plan;
    let Some((index, rule)) = rule.map(|index| (index, plan.rule(index))) else { return (Outlet::Tokens, Some(0), 0) };
    let key = rule.is_keyed.then(|| KeyPlan::new(program, index, None).length);
    match &rule.effect {
        // A recursion concludes in any order.
        Effect::Infer(Inference { recursive: true, .. }) => (Outlet::Heads, Some(0), 0),
        Effect::Infer(_) => (Outlet::Heads, key, 0),
        Effect::Act(action) if rule.is_keyed => {
            let naming = Naming::new(plan, rule.parts);
            let outlet = if action.auto_focus || action.once { Outlet::Noted } else { Outlet::Agenda };
            (outlet, key, if naming.is_stored { naming.length } else { 0 })
        }
        _ => (Outlet::Agenda, None, 0),
    }
}

fn add_node(program: &mut Program, planned: &'static plan::Node, memory: MemoryId) {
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
    let ((way, stored), (outlet, key, name)) = (ways(program, planned, way), outlet(program, planned.rule));
    let key_length = key.unwrap_or(columns.len());
    let infers = matches!(outlet, Outlet::Heads);
    for way in stored.iter().map(|stored| &stored.way).chain([&way]) {
        for (at, input) in way.inputs.iter().enumerate() {
            // Loops start again from their first input when one of the others has a new entry, or an `infer` rule is enabled.
            // The tokens of a parent are searched in their log until they have an index.
            program.blank.0[input.source.id as usize].is_walked |= match work {
                Work::Product => at <= way.joined.start || at >= way.joined.end,
                _ => input.source.ty.is_none() && (infers || way.has_parent),
            };
        }
    }
    match work {
        Work::Collect(collector) => {
            let (inputs, own) =
                (way.inputs.iter().map(|input| input.source).collect(), &mut program.collectors[collector]);
            (own.node, own.memory, own.inputs) = (id, memory, inputs);
        }
        Work::Publish => program.publish = Some(id),
        _ => {}
    }
    for &dormant in stored.iter().flat_map(|stored| &stored.nodes) {
        program.schedule.set_dormant(dormant, true);
        (program.nodes[dormant].starts_dormant, program.nodes[dormant].plain_trigger) = (true, None);
    }
    let plain_trigger = way.trigger.filter(|_| !way.has_context && !way.inputs.is_empty());
    // With no input it has its one row from the start.
    program.schedule.set_behind(id, way.inputs.is_empty() && way.trigger.is_some());
    let source = Source { id: memory, ty: None, reads: Fields::NONE, bit: 0, node: id, columns: count };
    let tokens = |input: &Operand| {
        let parent = program.node(input.source.node);
        1 + parent.premises - parent.columns.len().max(1) - usize::from(parent.check.is_some())
    };
    let premises =
        columns.len().max(1) + usize::from(planned.check.is_some()) + revocable.iter().map(tokens).sum::<usize>();
    let (rule, readers, stored) = (planned.rule, planned.readers, stored.map(Box::new));
    program.nodes.push(Node {
        id,
        source,
        readers,
        work,
        shape: Shape::new(count, cells, key_length + name),
        key_length,
        has_births: key.is_none(),
        outlet,
        is_dependent: planned.is_dependent,
        prospect: (i64::MIN, u32::MAX),
        columns,
        premises,
        rule,
        gates: Vec::new(),
        other_gates: Vec::new(),
        plain_trigger,
        starts_dormant: false,
        way,
        stored,
        check: None,
        deferral: None,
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

fn probe(program: &mut Program, &plan::Probe { input, index, key, shortcut, range }: &plan::Probe) -> Probe {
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
        program.blank.0[source.id as usize].is_walked |= probe.takes_all();
    }
    add_view(program, source, probe.view());
    probe
}

/// Has an alpha memory tell a view of its new members, where there is that view.
pub(super) fn add_view(program: &mut Program, source: Source, view: ViewOf) {
    if source.ty.is_some() {
        add_once(&mut alpha_mut(program, source.id).views, view);
    }
}

fn negation(program: &mut Program, node: NodeId, planned: &plan::Negation) -> Negation {
    let (last, guards) = planned.stages.split_last().expect("a negation has a search");
    let reverse = planned.reverse.as_ref().map(|planned| probe(program, planned));
    let guards = guards.iter().map(|guard| stage(program, node, guard, false)).collect();
    let last = stage(program, node, last, reverse.is_some());
    Negation { is_exists: planned.is_exists, guards, last, reverse, choice: planned.choice }
}

fn stage(program: &mut Program, node: NodeId, planned: &plan::Stage, is_ordered: bool) -> Stage {
    let (probe, dependent) = (probe(program, &planned.probe), program.node(node).is_dependent.then_some(node));
    let (index, shares_witnesses, ordered) = (probe.index.id, planned.shares_witnesses, is_ordered.then_some(node));
    let with_list = |list| WitnessGroup { index, shares_witnesses, ordered, dependent, list };
    let (witness_groups, own) = (&program.witness_groups, &program.alpha(probe.source.id).witness_groups);
    let known = own.iter().copied().find(|&known| witness_groups[known] == with_list(witness_groups[known].list));
    let group = known.unwrap_or_else(|| {
        let (group, class) = (program.witness_groups.len() as u32, &mut program.classes[probe.index.class]);
        program.witness_groups.push(with_list(if is_ordered { UNPLACED } else { class.width }));
        if !is_ordered {
            class.row_lists.push(class.width);
            class.width += 1;
        }
        alpha_mut(program, probe.source.id).witness_groups.push(group);
        group
    });
    Stage { probe, test: planned.test, group }
}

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
                source.ty.map_or(Some(source.node), |ty| Some(program.collectors[program.collector_of(ty)?].node)),
            );
        }
    }
    (Vec::from_iter(nodes), Vec::from_iter(memories))
}

fn add_rule(program: &mut Program, rule: &'static crate::plan::Rule) {
    let (plan, end, index) = (program.plan.plan, rule.end, program.rules.end());
    let action = if let Effect::Act(action) = &rule.effect { Some(action) } else { None };
    let anchors =
        action.iter().flat_map(|action| action.anchors).map(|anchor| program.collectors[anchor.collector].node);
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

/// Closes the gates of an alpha memory, and tells their nodes.
fn add_gates(program: &mut Program, alpha: &plan::Alpha) {
    program.schedule.flip(alpha.gated);
    for &(word, gates) in alpha.gated {
        for bit in gates.into_iter().flat_map(ones) {
            let node = &mut program.nodes[64 * word + bit];
            node.gates.push(alpha.id);
            if node.way.inputs.iter().all(|input| input.source.id != alpha.id) {
                node.other_gates.push(alpha.id);
            }
        }
    }
}
