//! The warning for a join that no index can serve, or that keeps every pair.

use std::collections::BTreeSet;

use crate::{
    check::{Body, Nested, Op, Outcome, Step, StepId, StepKind, Term, Types},
    diagnostics::{Diagnostics, Lint},
    names::member_name,
    syntax::{Named, Operator},
};

const LOOKUPS: [&str; 6] = ["get", "contains", "contains_key", "all", "aggregate", "explain"];

pub fn lint(named: &Named, body: &Body, types: &Types, diagnostics: &mut Diagnostics) {
    let patterns: BTreeSet<StepId> = body.patterns().iter().map(|(step, ..)| step.id).collect();
    let mut levels = vec![&body.steps];
    while let Some(steps) = levels.pop() {
        for (at, step) in steps.iter().enumerate() {
            if let StepKind::Nested(nested) = &step.kind {
                levels.extend(&nested.branches);
                if let Some(test) = only_self_comparison(nested, body) {
                    let help =
                        "help: bound it on both sides, join on a variable too, or keep a running total in a fact";
                    let message = format!(
                        "this gives each fact a group of all on one side of it, so there is a member for every pair of facts\n{help}"
                    );
                    diagnostics.warn(Lint::ScanningJoin, &named.levels, test.span, message);
                }
            }
            if let Some(link) = only_link(step, &steps[at + 1..], &patterns, types) {
                let (kind, help) = match &link.op {
                    Op::Code(code, ..) if code.is_either_equality() => {
                        ("`||`", "give each side a branch of an `either`")
                    }
                    _ => ("call", "also join on a variable, or compare a field with `==` or `<`"),
                };
                let message = format!(
                    "this {kind} is the pattern's only link to earlier ones, so it runs on every pair of facts\n\
                     help: {help}, so that an index can narrow the search"
                );
                diagnostics.warn(Lint::ScanningJoin, &named.levels, link.span, message);
            }
        }
    }
}

/// The comparison that alone links the one pattern of a count or a sum to an outer pattern on the same type.
fn only_self_comparison<'a>(nested: &'a Nested, body: &Body) -> Option<&'a Term> {
    let pattern =
        nested.only_pattern().filter(|_| matches!(nested.outcome, Outcome::Count | Outcome::Fold(_, _, None)))?;
    let steps = &nested.branches[0];
    let is_outer = |term: &&Term| term.steps.range(..steps[0].id).next().is_some();
    let tests = pattern.tests.iter().chain(steps.iter().filter_map(Step::filter).flatten());
    let [only] = Vec::from_iter(tests.filter(is_outer))[..] else { return None };
    let is_alike = body
        .patterns()
        .iter()
        .any(|(step, other, ..)| step.id < steps[0].id && other.ty == pattern.ty && only.steps.contains(&step.id));
    (is_alike && matches!(only.op, Op::Compare(operator) if operator != Operator::Equal)).then_some(only)
}

/// The call or the `||` that links a pattern to earlier ones, if nothing that an index can use does.
fn only_link(step: &Step, later: &[Step], patterns: &BTreeSet<StepId>, types: &Types) -> Option<Term> {
    let StepKind::Match(pattern) = &step.kind else { return None };
    let is_own = |term: &Term| term.steps.contains(&step.id);
    let is_earlier = |term: &Term| term.steps.range(..step.id).next().is_some();
    let is_last_pattern = |test: &&Term| !test.steps.range(step.id + 1..).any(|later| patterns.contains(later));
    // A `let` looks a value up, most often in the one fact that holds a table.
    let guards = later.iter().filter(|step| matches!(step.kind, StepKind::Filter(_)));
    let tests = pattern.tests.iter().chain(guards.filter_map(Step::filter).flatten());
    let links: Vec<&Term> = tests.filter(|test| is_own(test) && is_earlier(test)).filter(is_last_pattern).collect();
    let is_indexed = |test: &&Term| {
        matches!(test.op, Op::Compare(operator) if operator != Operator::NotEqual)
            && test.args.iter().all(|side| is_own(side) != is_earlier(side))
    };
    if links.iter().any(is_indexed) {
        return None;
    }
    let mut found = None;
    let mut note_link = |part: &Term| {
        let spans_patterns = is_own(part) && part.steps.range(..step.id).any(|earlier| patterns.contains(earlier));
        if spans_patterns
            && matches!(&part.op, Op::Code(code, ..) if code.has_call() || code.is_either_equality())
            && !is_lookup(part, types)
        {
            found = Some(part.clone());
        }
        found.is_some()
    };
    links.iter().any(|test| test.any(&mut note_link));
    found
}

/// Whether code asks one fact for an entry, as in `rates.get(order)`. There is seldom more than one such fact.
///
/// The signs are the name of the method, or a fact that is reference data or holds nothing else that the rule names.
fn is_lookup(term: &Term, types: &Types) -> bool {
    let Op::Code(code, bindings, _) = &term.op else { return false };
    let is_reference = |part: &Term| matches!(part.op, Op::Fact(ty) if types.is_reference(ty));
    let is_wrapped = |term: &Term| term.as_fact_field().is_some_and(|(_, member)| member_name(member) == "0");
    code.receivers().iter().any(|(name, method)| {
        let Some(at) = bindings.iter().position(|own| own.name == *name) else { return false };
        let (receiver, mut others) = (&term.args[at], term.args.iter().filter(|&other| *other != term.args[at]));
        let stands_out = |is_it: &dyn Fn(&Term) -> bool| is_it(receiver) && !others.clone().any(is_it);
        let is_alone = stands_out(&Term::is_fact) || stands_out(&is_wrapped);
        LOOKUPS.contains(&method.as_str())
            || receiver.any(&mut { is_reference })
            || is_alone && others.all(|other| other.steps != receiver.steps)
    })
}
