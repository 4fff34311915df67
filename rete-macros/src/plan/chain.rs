//! The conditions of a rule that have been planned so far.

use std::collections::BTreeMap;

use super::{
    AlphaId, Column, Condition, Descent, DescentKind, Input, LeafId, Part,
    layout::{Layout, column, follow},
};
use crate::{
    check::{Body, Step, StepId, TypeId, Types},
    syntax::Source,
};

/// What holds for all the conditions of one rule or query.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub body: &'a Body,
    pub types: &'a Types,
    /// Only rules of one class share nodes, since the nodes of each tier are in firing order.
    pub class: u64,
    pub optimised: bool,
    /// Whether they belong to an `infer` rule.
    pub infers: bool,
    /// Whether their facts may follow from their own matches. No row may then outlive any one reason for it.
    pub recursive: bool,
    /// Whether a `not` among them may [bar](super::bar) facts.
    pub may_bar: bool,
}

#[derive(Clone, Default)]
pub struct Chain {
    /// The memory that holds their matches, unless there is no condition yet.
    pub input: Option<Input>,
    /// For each column, the type of its fact if it has one.
    pub columns: Vec<Option<TypeId>>,
    pub layout: Layout,
    parts: Vec<(StepId, Part)>,
    /// The runs of steps that count matches. It goes on with the last.
    descents: Vec<Vec<Counter>>,
}

/// A step, with the condition whose matches it counts, if any.
#[derive(Clone)]
pub struct Counter {
    pub kind: DescentKind,
    pub test: Option<LeafId>,
    pub condition: Option<(StepId, Source)>,
    /// If that was set aside, the condition that takes its matches in.
    pub until: Option<StepId>,
}

impl Counter {
    pub fn new(kind: DescentKind, test: Option<LeafId>, step: Option<&Step>) -> Self {
        Self {
            kind,
            test,
            condition: step.filter(|step| !step.is_attempt()).map(|step| (step.id, step.source.clone())),
            until: None,
        }
    }
}

impl Chain {
    /// The chain whose entries are the scopes of a collector. It sees what the rows that ask for them do.
    pub fn of_scopes(collector: u32, alpha: AlphaId, outer: &Self) -> Self {
        let mut scopes = Self { input: Some(Input::Alpha(alpha)), columns: vec![None], ..Self::default() };
        scopes.layout.reach(&outer.layout, &follow("first_of", collector, column(0)));
        scopes
    }

    /// Lengthens the row, and gives the new column.
    pub fn widen(&mut self, ty: Option<TypeId>) -> usize {
        self.columns.push(ty);
        self.columns.len() - 1
    }

    pub fn add_part(&mut self, step: StepId, column: usize, column_kind: Column) {
        self.parts.push((step, Part(column as u32, column_kind)));
    }

    /// Counts on from the rows so far.
    pub fn count(&mut self, counter: Counter) {
        match self.descents.last_mut() {
            Some(last) => last.push(counter),
            None => self.descents.push(vec![counter]),
        }
    }

    /// Counts on from the stored matches of all conditions so far.
    pub fn count_from(&mut self, input: Input) {
        self.descents.push(vec![Counter::new(DescentKind::Entries(input), None, None)]);
    }

    /// Counts something apart.
    pub fn count_apart(&mut self, descent: Vec<Counter>) {
        self.descents.insert(0, descent);
        self.descents.extend((self.descents.len() == 1).then(Vec::new));
    }

    /// The chain whose rows are those of `factors`, one after another. It has no memory of its own.
    pub fn product(factors: &[Self]) -> Self {
        let mut product = Self::default();
        for factor in factors {
            let offset = product.columns.len() as u32;
            product.layout.append(&factor.layout, offset);
            product
                .parts
                .extend(factor.parts.iter().cloned().map(|(step, Part(at, what))| (step, Part(offset + at, what))));
            product.columns.extend(&factor.columns);
        }
        product
    }

    /// What a match is made of, in the order written.
    pub fn parts(&self) -> Vec<Part> {
        let mut parts = self.parts.clone();
        parts.sort_by_key(|&(step, _)| step);
        parts.into_iter().map(|(_, part)| part).collect()
    }

    /// How many of those come before a condition.
    pub fn parts_before(&self, step: StepId) -> usize {
        self.parts.iter().filter(|&&(other, _)| other < step).count()
    }
}

/// The steps that count the matches of these parts of a rule, and its conditions in the order written.
pub fn counting(chains: &[Chain]) -> (Vec<Descent>, Vec<Condition>) {
    let (mut steps, mut counted) = (Vec::new(), BTreeMap::new());
    for (part, chain) in chains.iter().enumerate() {
        for (at, Counter { kind, test, condition, until }) in
            chain.descents.iter().flat_map(|own| own.iter().enumerate())
        {
            counted.extend(condition.iter().map(|(id, source)| (*id, (source, steps.len() as u32, part, *until))));
            steps.push(Descent { is_first: at == 0, kind: *kind, test: *test });
        }
    }
    let conditions = counted.iter().map(|(&id, &(source, step, part, until))| {
        let next =
            counted.range(id + 1..).find(|(_, other)| other.2 == part && other.3.is_none()).map(|(&next, _)| next);
        let until = until.or(next).map(|until| counted.range(..until).count() as u32);
        Condition { text: source.text.clone(), line: source.line, step, until }
    });
    (steps, conditions.collect())
}
