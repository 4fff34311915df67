//! Makes a plan ready to run, the first time that it is used.

mod node;
mod rule;
mod search;

use alloc::{boxed::Box, vec, vec::Vec};

use once_cell::race::OnceBox;

use self::{node::add_node, rule::add_rule};
use super::{
    Work, cursor,
    plan::{self, JoinPlan},
    program::{Alpha, Class, Filing, Index, Node, Program, Source, Type},
    progress::{Memory, Progress},
    store::{Array, Fields, Schedule, ones, shared_list},
};
use crate::{
    fact::{EVERY_FIELD, VARIANT_BIT},
    plan::{Criterion, Effect, FactType, NodeId},
};

pub(super) use self::search::add_view;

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
    let results =
        plan.collectors.iter().map(|_| Type { fields: EVERY_FIELD, with_forms: EVERY_FIELD, ..Type::default() });
    let mut program = Program {
        plan,
        types: plan.plan.types.iter().map(new_type).chain(results).collect(),

        is_ranked: is_ranked(plan.plan),
        is_by_arrival: plan.plan.strategy.iter().any(|own| matches!(own, Criterion::Depth | Criterion::Breadth)),
        has_upkeep: !plan.eager.is_empty() || !plan.collectors.is_empty(),
        reference_types: (0..).zip(plan.plan.types).filter(|(_, ty)| ty.reference).map(|(ty, _)| ty).collect(),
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
        class.is_shared = index.list == shared_list(index.class);
        class.width = if class.is_shared { 1 } else { class.width.max(index.list + 1) };
    }
    let mut memories = vec![0; plan.nodes.len()];
    program.owners.iter().zip(plan.alphas.len() as u32..).for_each(|(&node, memory)| memories[node as usize] = memory);
    plan.alphas.iter().for_each(|alpha| add_alpha(&mut program, alpha));
    plan.nodes.iter().zip(memories).for_each(|(node, memory)| add_node(&mut program, node, memory));
    let rules = plan.plan.rules.iter().filter(|rule| !matches!(rule.effect, Effect::Answer));
    rules.for_each(|rule| add_rule(&mut program, rule));
    for &plan::Sorted { alpha, .. } in plan.sorted.iter().rev() {
        let is_shared = program.alpha(alpha).source.is_reference;
        program.classes.push(Class { width: 1, row_lists: Vec::new(), is_shared });
    }
    for (sorted, id) in plan.sorted.iter().zip(0..) {
        program.users[sorted.alpha] += 1;
        program.alpha_mut(sorted.alpha).sorted.push(id);
    }
    plan.alphas.iter().for_each(|alpha| add_gates(&mut program, alpha));
    (0..program.rules.end()).for_each(|rule| cursor::allow(&mut program, rule));
    debug_assert!(program.nodes.iter().all(|node| is_used(&program, node)), "no `disable` could stop it");
    choose_electors(&mut program);
    program
}

fn choose_electors(program: &mut Program) {
    let plan = program.plan.plan;
    for rule in plan.rules {
        let Effect::Infer(inference) = &rule.effect else { continue };
        for &(ty, _) in inference.heads.iter().filter(|&&(ty, _)| plan.types[ty as usize].ranked) {
            let own = &mut program.types[ty];
            (own.elector, own.last_repair) =
                (own.elector.max(Some(inference.announce)), own.last_repair.max(inference.repair));
        }
    }
}

fn is_used(program: &Program, node: &Node) -> bool {
    program.users[node.source.id] > 0 || matches!(node.work, Work::Repair | Work::Announce | Work::Publish)
}

fn new_type(ty: &FactType) -> Type {
    let fields = ((1 << (ty.fields.len() + ty.nested.len())) - 1) | (1 << VARIANT_BIT);
    // A nested field may be a part of any of those.
    let (own, nested) = ((ty.fields_with_forms)(), ((1 << ty.nested.len()) - 1) << ty.fields.len());
    let with_forms = if own == 0 { 0 } else { own | nested };
    let (spare, is_inferable, is_reference) = (EVERY_FIELD & !fields, ty.repair.is_some(), ty.reference);
    Type { fields, with_forms, spare, is_inferable, is_reference, ..Type::default() }
}

fn is_ranked(plan: &crate::plan::Plan) -> bool {
    let ranks = |rule: &crate::plan::Rule| match &rule.effect {
        Effect::Act(action) => action.computed.is_some() || action.need,
        effect => matches!(effect, Effect::Prefer(..) | Effect::Block(_)),
    };
    plan.strategy.iter().any(|&criterion| criterion != Criterion::Order) || plan.rules.iter().any(ranks)
}

fn add_alpha(program: &mut Program, plan @ &plan::Alpha { id, ty, bit, reads, retested, .. }: &'static plan::Alpha) {
    let own = &mut program.types[ty];
    let spare = if plan.may_be_barred { own.spare & own.spare.wrapping_neg() } else { 0 };
    (own.spare, own.retested) = (own.spare ^ spare, own.retested | retested);
    // A pattern that reads every field reads no spare one.
    let (bar, reads) = (Fields::new(spare), reads & !Fields::new(EVERY_FIELD & !own.fields));
    own.alphas.push(Alpha {
        source: Source {
            id,
            ty: Some(ty),
            reads: reads | bar,
            bit,
            node: NodeId::MAX,
            columns: 1,
            is_reference: own.is_reference,
        },
        plan,
        bar,
        views: Vec::new(),
        witness_groups: Vec::new(),
        sorted: Vec::new(),
    });
    program.alphas.push((ty, bit));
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
