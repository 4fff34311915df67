//! Finds the aggregates in a row that have the same members, and so need only one collector.

use std::collections::HashSet;

use super::layout::{Layout, right};
use crate::{
    check::{Fold, Likeness, Nested, Op, Outcome, Step, StepKind, Term, TypeId},
    syntax::{Operator, Standard},
};

/// Whether every scope or group has a result, so that what comes next cannot depend on there being one.
fn always_holds(nested: &Nested) -> bool {
    matches!(nested.outcome, Outcome::Count | Outcome::Fold(Fold::Standard(Standard::Sum | Standard::Collect, _), ..))
}

/// The type of the one pattern that an aggregate is over, and its tests with the fact at one place.
fn members(nested: &Nested, others: &Layout) -> Option<(TypeId, Vec<Term>)> {
    let [Step { id, kind: StepKind::Match(pattern), .. }] = &nested.branches[0][..] else { return None };
    let layout = others.clone().with(*id, right());
    let tests = pattern.tests.iter().map(|test| layout.place(test)).collect();
    matches!(nested.outcome, Outcome::Count | Outcome::Fold(..)).then_some((pattern.ty, tests))
}

fn unpeeled(term: &Term) -> &Term {
    if matches!(term.op, Op::Peel) { unpeeled(&term.args[0]) } else { term }
}

fn has_same_members(first: &Nested, next: &Nested) -> Option<bool> {
    let (ty, tests) = members(first, &Layout::default())?;
    let layout = Layout::default().with(first.branches[0][0].id, right());
    let (other, mut theirs) = members(next, &layout)?;
    let keys = Vec::from_iter(first.by.iter().map(|key| (key.args[0].clone(), Likeness::Joined)));
    // Within a group, each member has the key that the next condition asks for.
    for (key, _) in &keys {
        let is_key = |side: &Term| unpeeled(side) == unpeeled(&layout.place(key));
        theirs.remove(
            theirs
                .iter()
                .position(|test| matches!(test.op, Op::Compare(Operator::Equal)) && test.args.iter().all(is_key))?,
        );
    }
    let asked: HashSet<_> = first.inputs.iter().chain(&keys).collect();
    Some(ty == other && tests == theirs && next.by.is_empty() && asked == next.inputs.iter().collect())
}

/// Those that these steps begin with. They share the groups of a `by` only if that `leads` its rule.
pub fn sharers<'a>(first: &Nested, steps: &[&'a Step], leads: bool) -> Vec<(&'a Step, &'a Nested)> {
    let mut sharers = Vec::<(_, &Nested)>::new();
    while let Some(step @ Step { kind: StepKind::Nested(next), .. }) = steps.get(sharers.len()).copied()
        && always_holds(sharers.last().map_or(first, |last| last.1))
        && (leads || first.by.is_empty())
        && has_same_members(first, next) == Some(true)
    {
        sharers.push((step, next));
    }
    sharers
}
