//! A run of nodes, and where in its rows each condition's contribution lies.

use std::collections::BTreeMap;

use super::table::{Column, Condition, NodeId, Part, UNIT};
use crate::check::{Op, Step, StepId, Term};

pub fn left() -> Term {
    Op::Left.of([])
}

pub fn right() -> Term {
    Op::Right.of([])
}

pub fn follow(method: &'static str, address: Term) -> Term {
    Op::Follow(method).of([address])
}

/// What fills each hole, given a row at `Left`.
#[derive(Clone, Default)]
pub struct Layout(BTreeMap<StepId, Term>);

impl Layout {
    pub fn set(&mut self, step: StepId, place: Term) {
        self.0.insert(step, place);
    }

    pub fn place(&self, term: &Term) -> Term {
        term.rewrite(&mut |part| match part.op {
            Op::Hole(step) => self.0.get(&step).cloned(),
            _ => None,
        })
    }

    pub fn fills(&self, term: &Term) -> bool {
        !self.place(term).any(&mut |part| matches!(part.op, Op::Hole(_)))
    }

    /// Fills the holes that are still open from another layout, whose row is at `row`.
    pub fn reach(&mut self, other: &Self, row: &Term) {
        for (&step, place) in &other.0 {
            self.0.entry(step).or_insert_with(|| place.replace(&left(), row));
        }
    }
}

#[derive(Clone)]
pub struct Chain {
    pub node: NodeId,
    pub width: u32,
    pub layout: Layout,
    parts: Vec<(StepId, Part)>,
    conditions: Vec<(StepId, Condition)>,
}

impl Chain {
    /// The chain of no conditions.
    pub fn unit() -> Self {
        Self { node: UNIT, width: 0, layout: Layout::default(), parts: Vec::new(), conditions: Vec::new() }
    }

    /// Lengthens the row, and gives the new column.
    pub fn widen(&mut self) -> Term {
        self.width += 1;
        Op::Cell(self.width - 1).of([left()])
    }

    /// Notes what the newest column adds to a match.
    pub fn add_column(&mut self, step: &Step, column: Column) {
        self.parts.push((step.id, Part::At(self.width - 1, column)));
    }

    pub fn add_holds(&mut self, step: &Step) {
        self.parts.push((step.id, Part::Holds(step.source.text.clone())));
    }

    /// Notes that the last node checks these conditions. Its probes use those up to `probed_stage`.
    pub fn add_conditions<'a>(&mut self, steps: impl IntoIterator<Item = &'a Step>, probed_stage: u32) {
        for step in steps {
            let fused = self.conditions.last().filter(|(_, last)| last.node == self.node);
            let stage = fused.map_or(1, |(_, last)| last.stage + 1);
            let (text, line) = (step.source.text.clone(), step.source.line);
            let condition = Condition { text, line, chain: 0, node: self.node, stage, probed: stage >= probed_stage };
            self.conditions.push((step.id, condition));
        }
    }

    /// The chain whose rows are those of `factors`, one after another. It has no node of its own.
    pub fn product(factors: &[Self]) -> Self {
        let mut product = Self::unit();
        for (factor, chain) in factors.iter().zip(0..) {
            let offset = product.width;
            product.layout.reach(&factor.layout, &Op::Offset(offset).of([left()]));
            product.parts.extend(factor.parts.iter().cloned().map(|(step, part)| match part {
                Part::At(column, what) => (step, Part::At(offset + column, what)),
                holds => (step, holds),
            }));
            let conditions = factor.conditions.iter().cloned();
            product.conditions.extend(conditions.map(|(step, condition)| (step, Condition { chain, ..condition })));
            product.width += factor.width;
        }
        product
    }

    /// What a match is made of, in the order written.
    pub fn parts(&self) -> Vec<Part> {
        in_written_order(&self.parts)
    }

    pub fn conditions(&self) -> Vec<Condition> {
        in_written_order(&self.conditions)
    }

    /// The first condition that puts a fact into a match.
    pub fn first_fact(&self) -> Option<StepId> {
        self.parts.iter().filter(|(_, part)| has_fact(part)).map(|&(step, _)| step).min()
    }
}

fn in_written_order<T: Clone>(items: &[(StepId, T)]) -> Vec<T> {
    let mut items = items.to_vec();
    items.sort_by_key(|&(step, _)| step);
    items.into_iter().map(|(_, item)| item).collect()
}

fn has_fact(part: &Part) -> bool {
    match part {
        Part::At(_, Column::Fact { .. }) => true,
        Part::At(_, Column::Best(parts)) => parts.iter().any(has_fact),
        Part::At(_, Column::Either { arms, .. }) => arms.iter().flat_map(|arm| &arm.parts).any(has_fact),
        _ => false,
    }
}
