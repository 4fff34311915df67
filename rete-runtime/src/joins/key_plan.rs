//! Lays out the key of a rule's matches: the computed salience, if any, what each criterion looks at, and the ages.

use alloc::vec::Vec;

use super::{
    Program,
    program::{Column, Operand},
};
use crate::plan::{ComputedSalience, Criterion, Effect, Part};

/// Pads the stamps of a match that has fewer than others.
pub(super) const NO_STAMP: u64 = u64::MAX;

/// What a key is made from, and where that goes.
pub(super) struct KeyPlan {
    pub salience: Option<ComputedSalience>,
    /// Those that have stamps or ages, and their columns if each is just a fact.
    pub parts: Vec<&'static Part>,
    pub facts: Option<Vec<Column>>,
    /// The one with the rule's first pattern.
    pub first: Option<&'static Part>,
    /// The most stamps and ages that they have, and how many numbers the key has.
    pub stamps: usize,
    pub ages: usize,
    pub length: usize,
    /// Where the stamps go, if they count.
    pub recency: Option<usize>,
    /// The criteria that add one number each, with its place.
    pub others: Vec<(usize, Criterion)>,
    /// That of the rule, which `random` draws from.
    pub name: &'static str,
    /// What orders its matches against those of other rules with their salience.
    pub priority: Vec<Term>,
}

/// One number in the priority of a match.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Term {
    /// The one at this place in its key.
    Key(u32),
    Constant(u64),
    /// That of its rule.
    LastFiring,
}

impl KeyPlan {
    /// That of a rule's matches, or of their part in the input of a product at some place.
    pub fn new(program: &Program, index: u32, input: Option<(usize, &Operand)>) -> Self {
        let rule = program.plan.plan.rule(index);
        let columns = input.map_or(0..u16::MAX, |(_, own)| own.column..own.column + own.source.columns);
        let is_own = |part: &&Part| part.column().is_some_and(|column| columns.contains(&(column as u16)));
        let (computed, specificity, strategy) = match &rule.effect {
            Effect::Act(action) => (action.computed, u64::from(action.specificity), program.plan.plan.strategy),
            _ => (None, 0, &[][..]),
        };
        let salience = computed.filter(|own| input.is_none_or(|(at, _)| at == own.part as usize));
        let parts = Vec::from_iter(rule.parts.iter().filter(is_own).filter(|part| part.ages() > 0));
        let (stamps, ages) = (parts.iter().map(|part| part.stamps()).sum(), parts.iter().map(|part| part.ages()).sum());
        let (mut next, mut recency, mut others) = (usize::from(salience.is_some()), None, Vec::new());
        let mut priority = Vec::new();
        for &criterion in strategy {
            let start = next;
            let last = match criterion {
                Criterion::Recency => {
                    (recency, next) = (Some(start), start + stamps);
                    Some(Term::Constant(NO_STAMP))
                }
                Criterion::FirstPattern | Criterion::Depth | Criterion::Breadth | Criterion::Random(_) => {
                    others.push((start, criterion));
                    next += 1;
                    None
                }
                Criterion::Specificity => Some(Term::Constant(NO_STAMP - 1 - specificity)),
                Criterion::Simplicity => Some(Term::Constant(specificity)),
                Criterion::LeastUsed => Some(Term::LastFiring),
                Criterion::Order => Some(Term::Constant(index.into())),
            };
            priority.extend((start..next).map(|at| Term::Key(at as u32)).chain(last));
        }
        priority.push(Term::Constant(index.into()));
        let column = |part: &&Part| {
            let Part::Fact { column, ty, alpha } = **part else { return None };
            Some(Column { at: column as u16, alpha, ty, reads: program.alpha(alpha).source.reads })
        };
        let (facts, first) =
            (parts.iter().map(column).collect(), rule.parts.iter().find(|part| part.stamps() > 0).filter(is_own));
        Self {
            salience,
            parts,
            facts,
            first,
            stamps,
            ages,
            length: next + ages,
            recency,
            others,
            name: rule.name,
            priority,
        }
    }
}
