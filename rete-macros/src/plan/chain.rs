//! A run of nodes, and where in its rows each condition's contribution lies.

use std::collections::BTreeMap;

use super::table::{Column, Condition, ELEMENT_WIDTH, Leaf, Mode, NodeId, Part, UNIT};
use crate::check::{Likeness, Op, Step, StepId, Term, TypeId};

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

impl Condition {
    fn new(step: &Step, node: NodeId, stage: u32, probed: bool) -> Self {
        Self { text: step.source.text.clone(), line: step.source.line, until: None, node, stage, probed }
    }
}

#[derive(Clone)]
pub struct Chain {
    pub node: NodeId,
    pub width: u32,
    /// Whether its first column is the group that it starts from.
    pub is_scoped: bool,
    pub layout: Layout,
    parts: Vec<(StepId, Part)>,
    /// Here `until` names a step.
    conditions: Vec<(StepId, Condition)>,
}

impl Chain {
    /// The chain of no conditions.
    pub fn unit() -> Self {
        Self {
            node: UNIT,
            width: 0,
            is_scoped: false,
            layout: Layout::default(),
            parts: Vec::new(),
            conditions: Vec::new(),
        }
    }

    /// The chain whose rows are the groups of this node. It sees what their first `members` do.
    pub fn of_groups(node: NodeId, members: &Self) -> Self {
        let mut groups = Self { node, is_scoped: true, ..Self::unit() };
        let group = groups.widen();
        groups.layout.reach(&members.layout, &follow("row_of", follow("first_member", group)));
        groups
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

    /// Takes in the element that the last node, a `for`, adds.
    pub fn add_element(&mut self, step: &Step) {
        self.layout.set(step.id, Op::Offset(self.width).of([left()]));
        self.parts.push((step.id, Part::At(self.width, Column::Element)));
        self.width += ELEMENT_WIDTH;
    }

    pub fn add_holds(&mut self, step: &Step) {
        self.parts.push((step.id, Part::Holds(step.source.text.clone())));
    }

    /// Notes that the last node, a join, decides this `exists`.
    pub fn add_exists(&mut self, step: &Step) {
        self.parts.push((step.id, Part::At(0, Column::Exists(step.source.text.clone(), Some(self.node)))));
    }

    /// Takes in the fact that the last node matches, a join in this mode or a source.
    pub fn add_fact(&mut self, step: &Step, ty: TypeId, source: NodeId, mode: Mode) {
        if mode != Mode::Present {
            // A join that derives has no rows, and gives its heads the fact as `Right`.
            let slot = self.widen();
            self.layout.set(step.id, if mode == Mode::Derive { right() } else { slot });
            self.add_column(step, Column::Fact { ty, source });
        }
    }

    /// Notes that the last node checks these conditions. Its probes use those up to `probed_stage`.
    pub fn add_conditions<'a>(&mut self, steps: impl IntoIterator<Item = &'a Step>, probed_stage: u32) {
        for step in steps {
            let last = self.conditions.iter_mut().rfind(|(_, last)| last.until.is_none()).map(|(_, last)| last);
            let stage = last.as_ref().filter(|last| last.node == self.node).map_or(1, |last| last.stage + 1);
            last.into_iter().for_each(|last| last.until = Some(step.id));
            self.conditions.push((step.id, Condition::new(step, self.node, stage, stage >= probed_stage)));
        }
    }

    /// Notes that a source checks these conditions, and is joined only at the step `bridge`.
    pub fn add_conditions_aside(&mut self, steps: &[&Step], source: NodeId, bridge: StepId) {
        let successors = steps[1..].iter().map(|step| step.id).chain([bridge]);
        for ((step, until), stage) in steps.iter().zip(successors).zip(1..) {
            let condition = Condition { until: Some(until), ..Condition::new(step, source, stage, true) };
            self.conditions.push((step.id, condition));
        }
    }

    /// The chain whose rows are those of `factors`, one after another. It has no node of its own.
    pub fn product(factors: &[Self]) -> Self {
        let mut product = Self::unit();
        for factor in factors {
            let offset = product.width;
            product.layout.reach(&factor.layout, &Op::Offset(offset).of([left()]));
            product.parts.extend(factor.parts.iter().cloned().map(|(step, part)| match part {
                Part::At(column, what) => (step, Part::At(offset + column, what)),
                holds => (step, holds),
            }));
            product.conditions.extend_from_slice(&factor.conditions);
            product.width += factor.width;
        }
        product
    }

    /// The leaf that groups its rows by these values.
    pub fn keys(&self, terms: &[Term]) -> Leaf {
        Leaf::Key(terms.iter().map(|term| (self.layout.place(term), Likeness::Equal)).collect())
    }

    /// The leaf that hashes these values of its rows.
    pub fn digest(&self, terms: &[Term]) -> Leaf {
        Leaf::Digest(terms.iter().map(|term| self.layout.place(term)).collect())
    }

    /// What a match is made of, in the order written.
    pub fn parts(&self) -> Vec<Part> {
        in_written_order(&self.parts)
    }

    pub fn conditions(&self) -> Vec<Condition> {
        let position = |step: StepId| self.conditions.iter().filter(|&&(other, _)| other < step).count() as u32;
        let numbered = |condition: Condition| Condition { until: condition.until.map(position), ..condition };
        in_written_order(&self.conditions).into_iter().map(numbered).collect()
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
        Part::At(_, Column::Best(parts, _)) => parts.iter().any(has_fact),
        Part::At(_, Column::Either { arms, .. }) => arms.iter().flat_map(|arm| &arm.parts).any(has_fact),
        _ => false,
    }
}
