//! Where in a row each condition's contribution lies.

use std::collections::BTreeMap;

use crate::check::{Op, StepId, Term};

pub fn left() -> Term {
    Op::Left.of([])
}

pub fn right() -> Term {
    Op::Right.of([])
}

/// One column of the row `left`.
pub fn column(at: usize) -> Term {
    Op::Column(at as u32).of([left()])
}

/// What a method of the matcher gives for the group of a collector in some place.
pub fn follow(method: &'static str, collector: u32, place: Term) -> Term {
    Op::Follow(method, collector).of([place])
}

/// What fills each hole, given a row at `Left`.
#[derive(Clone, Default)]
pub struct Layout(BTreeMap<StepId, Term>);

impl Layout {
    /// That of a row with one fact.
    pub fn of(step: StepId) -> Self {
        Self::default().with(step, column(0))
    }

    pub fn set(&mut self, step: StepId, place: Term) {
        self.0.insert(step, place);
    }

    pub fn with(mut self, step: StepId, place: Term) -> Self {
        self.set(step, place);
        self
    }

    /// The same, with the fact of a pattern in the row `right`.
    pub fn with_right(&self, step: StepId) -> Self {
        self.clone().with(step, Op::Column(0).of([right()]))
    }

    pub fn place(&self, term: &Term) -> Term {
        term.rewrite(&mut |part| match part.op {
            Op::Hole(step) => self.0.get(&step).cloned(),
            _ => None,
        })
    }

    /// The column of a pattern's fact, if that is in the row itself.
    pub fn column_of(&self, step: StepId) -> Option<u32> {
        let place = self.0.get(&step)?;
        if let (Op::Column(at), true) = (&place.op, place.args.first() == Some(&left())) { Some(*at) } else { None }
    }

    /// Fills the holes that are still open from another layout, whose row is at `row`.
    pub fn reach(&mut self, other: &Self, row: &Term) {
        for (&step, place) in &other.0 {
            self.0.entry(step).or_insert_with(|| place.replace(&left(), row));
        }
    }

    /// The same for a row that begins at a column of this one.
    pub fn append(&mut self, other: &Self, offset: u32) {
        let mut shifted = |part: &Term| match part.op {
            _ if part.args.first() != Some(&left()) => None,
            Op::Column(at) => Some(Op::Column(offset + at).of([left()])),
            Op::Offset(at) => Some(Op::Offset(offset + at).of([left()])),
            _ => None,
        };
        self.0.extend(other.0.iter().map(|(&step, place)| (step, place.rewrite(&mut shifted))));
    }
}

/// A placed term with each fact at one place, for where only its type matters.
pub fn typed(term: &Term) -> Term {
    term.rewrite(&mut |part| {
        matches!(part.op, Op::Fact(_) | Op::Number).then(|| part.op.clone().at(part.span, [column(0)]))
    })
}

/// A placed term, for the row `right`.
pub fn mirrored(term: &Term) -> Term {
    term.replace(&left(), &right())
}
