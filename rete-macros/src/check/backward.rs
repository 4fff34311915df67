//! Backward chaining, as a rewrite into forward rules over hidden goal facts (magic sets).
//!
//! A rule that concludes a backward type first matches a goal. Each pattern on a backward type adds
//! a rule that concludes its goal from the conditions before it.

use std::collections::BTreeSet;

use proc_macro2::Ident;
use syn::{Member, spanned::Spanned};

use super::{
    fact::{fact_term, input_term},
    model::{Body, Head, Match, Step, StepKind},
    pattern::{Lowering, Site, equal},
    scope::Scope,
    term::{FieldName, Op, Term, TypeId},
};
use crate::{
    names::member_name,
    syntax::{self, Aggregate, Condition, ConditionKind, Expression, Form, Pattern, Source},
};

/// For each pattern on a backward type, the conditions before it and the goal that they set.
pub fn demands(body: &Body) -> Vec<(Body, Head)> {
    let mut found = Vec::new();
    prefixes(body, &mut |before, step| {
        if let StepKind::Match(Match { goal: Some(goal), .. }) = &step.kind {
            found.push((before(), goal.clone()));
        }
    });
    found
}

/// Is given what makes the conditions before a step, and that step.
type Visit<'v> = &'v mut dyn FnMut(&dyn Fn() -> Body, &Step);

/// Visits each step, at any depth.
pub fn prefixes(body: &Body, visit: Visit<'_>) {
    visit_each(body, &body.steps, &mut Vec::new(), visit);
}

fn visit_each<'a>(body: &Body, steps: &'a [Step], before: &mut Vec<&'a Step>, visit: Visit<'_>) {
    let outer = before.len();
    for step in steps {
        let (reads, exposed) = (&body.reads, &body.exposed);
        let earlier = || before.iter().copied().cloned().collect();
        visit(&|| Body { steps: earlier(), reads: reads.clone(), exposed: exposed.clone(), specificity: 0 }, step);
        if let StepKind::Nested(nested) = &step.kind {
            nested.branches.iter().for_each(|branch| visit_each(body, branch, before, visit));
        }
        before.push(step);
    }
    before.truncate(outer);
}

/// The conditions before a goal, less the one at `index` and all that use its variables, unless the goal uses them.
///
/// That sets more goals, which changes no answer.
pub fn widened(steps: &[Step], index: usize, goal: &Head) -> Option<Vec<Step>> {
    let (mut kept, mut dropped) = (Vec::new(), BTreeSet::new());
    for (at, step) in steps.iter().enumerate() {
        if at == index || !step.dependencies().is_disjoint(&dropped) {
            step.walk(false, &mut |inner, _| dropped.extend([inner.id]));
        } else {
            kept.push(step.clone());
        }
    }
    goal.fact.steps.is_disjoint(&dropped).then_some(kept)
}

fn binds_at_any_depth(condition: &Condition, name: &Ident) -> bool {
    condition.binds(name) || condition.inner().into_iter().any(|inner| binds_at_any_depth(inner, name))
}

/// Whether the conditions must bind the name themselves: bound beforehand by a goal, it would clash with them or
/// change what they mean. `is_bound_after` says whether what follows these conditions binds it.
fn is_computed(name: &Ident, conditions: &[Condition], is_bound_after: bool) -> bool {
    for (at, condition) in conditions.iter().enumerate() {
        let later = is_bound_after || conditions[at + 1..].iter().any(|later| later.binds(name));
        let decides = match &condition.kind {
            ConditionKind::Fact(fact) => fact.name.as_ref() == Some(name),
            ConditionKind::Let(pattern, ..) => pattern.binds(name),
            ConditionKind::Aggregate(aggregate) if aggregate.name == *name => true,
            // Joining on a key of `by` only leaves out other groups.
            ConditionKind::Aggregate(Aggregate { over, .. }) | ConditionKind::Best { over, .. }
                if over.by.contains(name) =>
            {
                is_computed(name, &over.conditions, false)
            }
            ConditionKind::Best { .. } if condition.binds(name) => true,
            ConditionKind::Either(branches) => branches.iter().any(|branch| is_computed(name, branch, later)),
            // Forward, a name that a `not` binds cannot be bound again, so there is no meaning to keep.
            ConditionKind::Not(inner) => later && is_computed(name, inner, true),
            _ => later && !condition.binds(name) && binds_at_any_depth(condition, name),
        };
        if decides || condition.binds(name) {
            return decides;
        }
    }
    false
}

impl Scope<'_> {
    /// Resolves a rule's conditions between a goal that binds its head's inputs and a test of those that it cannot.
    pub fn for_goal(&mut self, goal: (TypeId, &[Member]), head: &syntax::Head, conditions: &[Condition]) -> Vec<Step> {
        let ((ty, inputs), answer, id) = (goal, self.types.named(&head.path), self.new_step());
        let goal = fact_term(ty, id, head.path.span());
        let mut lowering = Lowering { scope: self, site: Site::Field, tests: Vec::new() };
        let (mut computed, mut constants): (Vec<(Term, &Member, &Expression)>, _) = (Vec::new(), Vec::new());
        for (index, member) in inputs.iter().enumerate() {
            let input = input_term(&goal, index, answer, member);
            let Some((_, value)) = head.fields.iter().find(|(field, _)| field == member) else {
                lowering.scope.diagnostics.error(
                    &head.path,
                    format!("this type is backward, so the head must spell out its input `{}`", member_name(member)),
                );
                continue;
            };
            match &value.form {
                Form::Name(name) | Form::CopyOf(name) if !is_computed(name, conditions, false) => {
                    lowering.pattern(&Pattern::Variable(name.clone(), None), &input)
                }
                Form::Converted(name) if !conditions.iter().any(|condition| condition.binds(name)) => {
                    lowering.pattern(&Pattern::Variable(name.clone(), None), &input)
                }
                Form::Constant(constant) => {
                    constants.push((member_name(member), vec![constant.clone()]));
                    lowering.pattern(&Pattern::equal_to(value), &input);
                }
                _ => computed.push((input, member, value)),
            }
        }
        let source = Source::new(head.expression.code.tokens.clone());
        let source = Source { text: format!("a goal asks for {}", source.text), ..source };
        let mut steps = vec![Step {
            id,
            kind: StepKind::Match(Match { ty, tests: lowering.tests, constants, goal: None }),
            source: source.clone(),
        }];
        steps.extend(self.conditions(conditions));
        if !computed.is_empty() {
            let tests = computed
                .into_iter()
                .map(|(input, member, value)| {
                    let typed = Op::AsInput(answer, FieldName(member.clone())).of([self.code(&value.code, None)]);
                    equal(value.code.span, input, typed.peeled())
                })
                .collect();
            steps.push(Step { id: self.new_step(), kind: StepKind::Filter(tests), source }.tried());
        }
        steps
    }
}
