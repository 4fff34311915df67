//! Finds the code by which a rule may look something up in a fact, as in `rates.get(applicant)`.
//!
//! A proof runs that code again, so that a decision table can show the row that it gave and not all its rows.

use super::{Leaf, layout::Layout};
use crate::check::{Effect, Op, Rule, StepKind, Term};

/// The leaf for those of a rule's tests and values that call something with a whole fact, if any does.
pub fn calls(rule: &Rule<'_>, layout: &Layout) -> Option<Leaf> {
    let mut values = match &rule.effect {
        Effect::Act(action) => Vec::from_iter(action.variables.iter().map(|variable| (&variable.term, None))),
        Effect::Infer(heads) => Vec::from_iter(heads.iter().map(|head| (&head.fact, Some(head.ty)))),
        Effect::Prefer(..) | Effect::Block(_) => return None,
    };
    let mut tests = Vec::new();
    for step in &rule.body.steps {
        match &step.kind {
            StepKind::Match(pattern) => tests.extend(&pattern.tests),
            StepKind::Filter(own) | StepKind::Let(_, own) => tests.extend(own),
            StepKind::For(elements, own) => {
                tests.extend(own);
                values.push((elements, None));
            }
            StepKind::Timer(..) | StepKind::Nested(_) => {}
        }
    }
    let placed = |term: &Term| term.any(&mut is_call_with_fact).then(|| layout.place(term));
    let tests = Vec::from_iter(tests.into_iter().filter_map(placed));
    let values = Vec::from_iter(values.into_iter().filter_map(|(value, ty)| Some((placed(value)?, ty))));
    (!tests.is_empty() || !values.is_empty()).then_some(Leaf::Calls { tests, values })
}

fn is_call_with_fact(term: &Term) -> bool {
    matches!(&term.op, Op::Code(code, bindings, _) if code.has_call() && bindings.iter().any(|own| own.is_fact))
}
