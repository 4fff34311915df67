//! Finds the patterns whose facts a later `not` can rule out singly, whatever they are joined with.
//!
//! In `Job { kind }, Crew { kind, name }, not Busy { name }` a busy crew has no match. The runtime may then *bar* it from
//! its alpha memory, so that memory serves only patterns which have the same `not`s.

use super::{
    chain::{Chain, Context},
    clause::{Clause, Kind, Pattern, Sense},
    cut::Sharing,
    layout::Layout,
    run::Run,
};
use crate::{
    check::{Op, Term, hash_of},
    syntax::Operator,
};

/// Marks those patterns and their `not`s, among all the clauses of one part of a rule.
pub fn allow_bars(clauses: &mut [Clause<'_>], sharing: &Sharing, context: Context<'_>) {
    let prefixes = Run::new(&Chain::default(), clauses, context).prefixes;
    for at in 0..clauses.len() {
        let (earlier, [Clause { kind: Kind::Negation(negated, Sense::None), .. }, ..]) = clauses.split_at_mut(at)
        else {
            continue;
        };
        if earlier.iter().filter_map(Clause::added).count() < 2 {
            continue;
        }
        // A join that several rules share has to find all its rows.
        let is_own = |at: usize| sharing.get(&prefixes[at.max(1)]).is_none_or(|&users| users == 1);
        for (_, clause) in earlier.iter_mut().enumerate().filter(|&(at, _)| is_own(at)) {
            if let Kind::Pattern(pattern) = &mut clause.kind
                && !context.types.is_reference(pattern.ty)
                && let Some(tests) = tests_about(negated, pattern)
            {
                pattern.barred_by.push(hash_of(&(negated.ty, context.body.reads.get(&negated.id), tests)));
                negated.may_bar = Some(pattern.id);
                break;
            }
        }
    }
}

/// All the tests of a `not` as tests of a pattern's fact, unless they need another.
fn tests_about(negated: &Pattern<'_>, pattern: &Pattern<'_>) -> Option<Vec<Term>> {
    // A key that the pattern is joined on too is as good as its own field.
    let side =
        |side: &Term| pattern.search.keys.iter().find(|key| key.other == *side).map_or(side, |key| &key.own).clone();
    let restated = |test: &Term| match test.op {
        Op::Compare(Operator::Equal) => test.op.clone().of(Vec::from_iter(test.args.iter().map(side))),
        _ => test.clone(),
    };
    let tests = Vec::from_iter(negated.alpha.iter().chain(&negated.search.tests).flatten().map(restated));
    let steps = || tests.iter().flat_map(|test| &test.steps).filter(|&&step| step < negated.id);
    let layout = Layout::of(pattern.id).with_right(negated.id);
    (steps().next().is_some() && steps().all(|&step| step == pattern.id))
        .then(|| tests.iter().map(|test| layout.place(test)).collect())
}
