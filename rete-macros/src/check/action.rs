//! What an action's text says that it changes, and the check for a rule that feeds itself.

use syn::Member;

use super::{
    model::{Action, Body, Effect, FactVariable, Model, Outcome, Step, StepKind, Variable},
    term::{Op, Term, TypeId},
    types::Types,
};
use crate::{
    diagnostics::{Diagnostics, did_you_mean},
    names::member_name,
    syntax::{self, Assignment, Call, Code, Use},
};

/// Checks all actions. The types of all patterns must be known by now.
pub fn check(model: &mut Model<'_>, diagnostics: &mut Diagnostics) {
    let Model { written, types, rules, writes, .. } = model;
    let codes = written.rules.iter().filter_map(|rule| match &rule.body {
        Some((_, syntax::Effect::Act(code))) => Some(code),
        _ => None,
    });
    for (call, _) in codes.flat_map(Code::calls) {
        match call {
            Call::Insert(_, Some(path)) => types.inserted(path),
            Call::Focus(name) if !written.groups.iter().any(|group| group.name == *name) => {
                let help = did_you_mean(&name.to_string(), written.groups.iter().map(|group| &group.name));
                diagnostics.error(name, format!("there is no group `{name}`{help}"));
            }
            _ => {}
        }
    }
    for rule in rules {
        let Effect::Act(action) = &rule.effect else { continue };
        writes.extend(action.writes().into_iter().map(|write| (write.fact.ty, write.member)));
        if !rule.written.once && !rule.written.repeat {
            refuse_feedback(action, &rule.body, types, diagnostics);
        }
    }
}

/// A field of a matched fact that `modify!` writes.
struct Write<'a> {
    target: &'a Variable,
    fact: &'a FactVariable,
    member: Member,
    value: Written<'a>,
}

enum Written<'a> {
    Constant,
    Code(&'a Code),
    ByClosure,
}

impl Action<'_> {
    fn calls(&self) -> impl Iterator<Item = &Call> {
        self.code.into_iter().flat_map(Code::calls).map(|(call, _)| call)
    }

    pub fn defers(&self) -> bool {
        self.calls().any(|call| matches!(call, Call::Defer))
    }

    /// The matched fact that a call acts on.
    fn target(&self, call: &Call) -> Option<(&Variable, &FactVariable)> {
        let name = call.target().filter(|_| !matches!(call, Call::Handle(_)))?.as_name()?;
        let variable = self.variables.iter().find(|variable| variable.name == *name)?;
        Some((variable, variable.fact.as_ref()?))
    }

    fn inserted(&self, types: &Types) -> impl Iterator<Item = TypeId> {
        self.calls().filter_map(|call| match call {
            Call::Insert(_, path) => types.find(path.as_ref()?),
            _ => None,
        })
    }

    pub fn changes(&self, ty: TypeId, types: &Types) -> bool {
        self.inserted(types)
            .chain(self.calls().filter_map(|call| Some(self.target(call)?.1.ty)))
            .any(|changed| changed == ty)
    }

    fn writes(&self) -> Vec<Write<'_>> {
        let mut writes = Vec::new();
        for (call, (target, fact)) in self.calls().filter_map(|call| Some((call, self.target(call)?))) {
            let mut add = |member: &Member, value| writes.push(Write { target, fact, member: member.clone(), value });
            match call {
                Call::Modify(_, fields) => {
                    for Assignment { member, value, constant } in fields {
                        add(member, if constant.is_some() { Written::Constant } else { Written::Code(value) });
                    }
                }
                Call::Edit(_, closure) => closure.assignments().into_iter().for_each(|(member, is_constant)| {
                    add(&member, if is_constant { Written::Constant } else { Written::ByClosure });
                }),
                _ => {}
            }
        }
        writes
    }
}

impl Write<'_> {
    /// Whether a term is, or is computed from, the field that this writes.
    fn is_in(&self, term: &Term) -> bool {
        let field = member_name(&self.member);
        term.any(&mut |part| {
            part.as_fact_field().is_some_and(|(fact, member)| {
                member_name(member) == field && fact.steps.iter().any(|step| self.fact.patterns.contains(step))
            })
        })
    }

    fn is_read(&self, body: &Body) -> bool {
        let mut reads = self.fact.patterns.iter().filter_map(|pattern| body.reads.get(pattern));
        reads.any(|reads| reads.touches(&member_name(&self.member)))
    }

    fn is_tested(&self, body: &Body) -> bool {
        let mut tests = Vec::new();
        for step in &body.steps {
            step.walk(false, &mut |step, _| match &step.kind {
                StepKind::Match(pattern) => tests.extend(&pattern.tests),
                _ => tests.extend(step.filter().into_iter().flatten()),
            });
        }
        let by_fact_variable = |part: &Term| match &part.op {
            Op::Code(code, ..) => code.mentions().iter().any(|mention| self.is_field(&mention.name, &mention.usage)),
            _ => false,
        };
        tests.into_iter().any(|test| self.is_in(test) || test.any(&mut { by_fact_variable }))
    }

    fn is_field(&self, name: &str, usage: &Use) -> bool {
        self.target.name == name && matches!(usage, Use::Field(member) if *member == self.member)
    }

    fn uses_old_value(&self, action: &Action<'_>) -> bool {
        let Written::Code(value) = self.value else { return matches!(self.value, Written::ByClosure) };
        let from_field =
            action.variables.iter().filter(|variable| variable.fact.is_none() && self.is_in(&variable.term));
        let mut tainted: Vec<String> = from_field.map(|variable| variable.name.to_string()).collect();
        let is_tainted = |code: &Code, tainted: &[String]| {
            let mut mentions = code.mentions().into_iter().filter(|mention| !matches!(mention.usage, Use::Label));
            mentions.any(|mention| tainted.contains(&mention.name) || self.is_field(&mention.name, &mention.usage))
        };
        for (name, value) in action.code.into_iter().flat_map(Code::locals) {
            if is_tainted(&value, &tainted) {
                tainted.push(name.to_string());
            }
        }
        is_tainted(value, &tainted)
    }
}

fn negates(steps: &[Step], ty: TypeId) -> bool {
    steps.iter().any(|step| {
        let StepKind::Nested(nested) = &step.kind else { return false };
        let found = step.flattened().iter().any(|step| step.is_pattern_on(ty));
        found && matches!(nested.outcome, Outcome::Absent) || nested.branches.iter().any(|branch| negates(branch, ty))
    })
}

/// Refuses a rule that could fire itself again and again, with nothing in its action to stop it.
fn refuse_feedback(action: &Action<'_>, body: &Body, types: &Types, diagnostics: &mut Diagnostics) {
    let writes = action.writes();
    let Some(write) = writes.iter().find(|write| write.is_read(body) && write.uses_old_value(action)) else { return };
    let stops = action
        .calls()
        .any(|call| matches!(call, Call::Halt) || matches!(call, Call::Retract(_)) && action.target(call).is_some())
        || action.inserted(types).any(|ty| negates(&body.steps, ty))
        || writes.iter().any(|write| matches!(write.value, Written::Constant) && write.is_tested(body));
    if !stops {
        let (fact, field) = (&write.target.name, member_name(&write.member));
        let help = format!(
            "help: put `#[once]` on the rule to fire once for these facts\n\
             help: or `#[repeat]`, if it is meant to loop or a test ends the loop\n\
             help: or leave `{field}` out of the pattern and write `{fact}.{field}` in the action, which does not watch it"
        );
        diagnostics.error(
            &write.member,
            format!(
                "this rule reads `{field}` and computes it from its old value, so it could fire itself again\n{help}"
            ),
        );
    }
}
