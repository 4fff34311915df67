//! Resolves conditions to steps.

use std::mem;

use proc_macro2::Ident;

use super::{
    failure::computes,
    model::{FactVariable, Nested, Outcome, Rank, Step, StepKind, Top},
    pattern::{Lowering, Site},
    scope::{Fence, Frame, Scope},
    term::{Likeness, Op, StepId, Term, TypeId},
};
use crate::{
    diagnostics::nearest,
    syntax::{Aggregate, Code, Condition, ConditionKind, Expression, Function, Over, Pattern, Source, Use},
};

/// The conditions after `over`, resolved.
struct Members {
    steps: Vec<Step>,
    value: Option<Term>,
    count: Option<Term>,
    by: Vec<Term>,
    frame: Frame,
}

fn nested(outcome: Outcome, steps: Vec<Step>, frame: &Frame, by: Vec<Term>) -> StepKind {
    StepKind::Nested(Nested { outcome, branches: vec![steps], inputs: frame.inputs.clone(), by })
}

/// The negation of some conditions as one `if`, to be step `id`. They have to be tests of earlier steps alone.
fn failing(id: StepId, steps: &[Step]) -> Option<StepKind> {
    let guards =
        steps.iter().map(|step| if let StepKind::Filter(tests) = &step.kind { Some(&tests[..]) } else { None });
    let all = Op::All.of(guards.collect::<Option<Vec<_>>>()?.concat());
    let can_fail = all.args.iter().any(|test| matches!(test.op, Op::Tried));
    (!can_fail && all.steps.iter().all(|&step| step < id)).then(|| StepKind::Filter(vec![Op::Not.of([all])]))
}

fn patterns_on(ty: TypeId, steps: &[Step]) -> usize {
    steps.iter().flat_map(Step::flattened).filter(|step| step.is_pattern_on(ty)).count()
}

impl Scope<'_> {
    pub fn conditions(&mut self, conditions: &[Condition]) -> Vec<Step> {
        let mut steps = Vec::new();
        for Condition { kind, source } in conditions {
            if let ConditionKind::Need(pattern, asked) = kind {
                steps.extend(self.need(pattern, asked, source));
            } else {
                let step = self.securing(
                    &mut steps,
                    || source.clone(),
                    |scope| {
                        let id = scope.new_step();
                        Step { id, kind: scope.condition(id, kind, source), source: source.clone() }
                    },
                );
                steps.push(step.tried());
            }
        }
        steps
    }

    fn condition(&mut self, id: StepId, kind: &ConditionKind, source: &Source) -> StepKind {
        match kind {
            ConditionKind::Fact(pattern) | ConditionKind::Need(pattern, _) => StepKind::Match(self.fact(id, pattern)),
            ConditionKind::If(guard) => {
                self.specificity += 1;
                let mut lowering = Lowering { scope: self, site: Site::Field, tests: Vec::new() };
                lowering.guard(guard);
                StepKind::Filter(lowering.tests)
            }
            ConditionKind::Let(pattern, ty, value) => {
                let value = self.code(&value.code, ty.as_ref().map(Code::verbatim)).peeled();
                let tried = value.can_fail().then(|| computes(&value));
                let seen = if tried.is_some() { Op::After(id).of([value.clone()]) } else { value.clone() };
                StepKind::Let(value, tried.into_iter().chain(self.lower(Site::Let(id), pattern, &seen)).collect())
            }
            ConditionKind::For(pattern, elements) => {
                let elements = self.computed(&elements.code);
                let element = Op::Element.of([elements.clone(), Op::Hole(id).of([])]).peeled();
                StepKind::For(elements, self.lower(Site::For(id), pattern, &element))
            }
            ConditionKind::Time { start, end } => {
                StepKind::Timer(self.computed(&start.code), end.as_ref().map(|end| self.computed(&end.code)))
            }
            ConditionKind::Exists(inner) => {
                let (steps, frame) = self.nested(|scope| scope.conditions(inner));
                self.fence(&frame, Fence::Exists);
                nested(Outcome::Present, steps, &frame, Vec::new())
            }
            ConditionKind::Not(inner) => {
                let (steps, frame) = self.nested(|scope| scope.conditions(inner));
                self.fence(&frame, Fence::Not);
                nested(Outcome::Absent, steps, &frame, Vec::new())
            }
            ConditionKind::Forall(each, holds) => {
                let (steps, frame) = self.nested(|scope| {
                    let (mut steps, id) = (scope.conditions(each), scope.new_step());
                    let (holds, frame) = scope.nested(|scope| scope.conditions(holds));
                    scope.fence(&frame, Fence::Forall);
                    let kind =
                        failing(id, &holds).unwrap_or_else(|| nested(Outcome::Absent, holds, &frame, Vec::new()));
                    steps.push(Step { id, kind, source: source.clone() });
                    steps
                });
                self.fence(&frame, Fence::Forall);
                nested(Outcome::Absent, steps, &frame, Vec::new())
            }
            ConditionKind::Either(branches) => self.either(id, branches),
            ConditionKind::Aggregate(aggregate) => {
                let strangers = self.strangers.len();
                let kind = self.aggregate(id, aggregate, source);
                self.refuse_own_result(&aggregate.name, strangers);
                kind
            }
            ConditionKind::Best { highest, value, count, over } => {
                let Members { steps, value, count, mut by, frame } = self.members(over, Some(value), count.as_ref());
                frame.bound.iter().for_each(|&slot| self.reveal(slot));
                let value = value.expect("a value was asked for");
                let top = count.map(|count| Top { count, by: mem::take(&mut by) });
                nested(Outcome::Best(Rank { value, highest: *highest }, top), steps, &frame, by)
            }
        }
    }

    fn lower(&mut self, site: Site, pattern: &Pattern, value: &Term) -> Vec<Term> {
        let mut lowering = Lowering { scope: self, site, tests: Vec::new() };
        lowering.pattern(pattern, value);
        lowering.tests
    }

    fn either(&mut self, id: StepId, branches: &[Vec<Condition>]) -> StepKind {
        let resolve = |scope: &mut Self| -> (Vec<_>, Vec<_>) {
            let branches = branches.iter().map(|branch| scope.nested(|scope| scope.conditions(branch)));
            branches.map(|(steps, frame)| (steps, frame.bound)).unzip()
        };
        let ((branches, bound), Frame { inputs, .. }) = self.nested(resolve);
        let mut values = vec![Vec::new(); branches.len()];
        for (name, slots) in self.common(&bound, Fence::Branch) {
            let variables: Vec<_> = slots.iter().map(|&slot| self.variable(slot).clone()).collect();
            let facts: Option<Vec<_>> = variables.iter().map(|variable| variable.fact.clone()).collect();
            let fact = facts.map(|facts| FactVariable {
                ty: facts[0].ty,
                patterns: facts.iter().flat_map(|fact| fact.patterns.clone()).collect(),
                variant: facts[0]
                    .variant
                    .clone()
                    .filter(|_| facts.windows(2).all(|pair| pair[0].variant == pair[1].variant)),
            });
            let terms = variables.into_iter().map(|variable| variable.term);
            for (values, term) in values.iter_mut().zip(terms.clone()) {
                match &fact {
                    None => values.push(term),
                    // Two facts of one type can change places between branches.
                    Some(fact) if branches.iter().any(|steps| patterns_on(fact.ty, steps) > 1) => {
                        values.push(Op::Handle.at(name.span(), [term]));
                    }
                    Some(_) => {}
                }
            }
            let args: Vec<_> = [Op::Hole(id).of([])].into_iter().chain(terms).collect();
            self.bind(&name, Op::Branch(fact.is_some()).at(name.span(), args).peeled(), fact, slots);
        }
        StepKind::Nested(Nested { outcome: Outcome::Either(values), branches, inputs, by: Vec::new() })
    }

    fn members(&mut self, over: &Over, value: Option<&Expression>, count: Option<&Expression>) -> Members {
        let ((steps, value, count, by), frame) = self.nested(|scope| {
            // It comes first, since it can use only variables from outside.
            let count = count.map(|count| scope.computed(&count.code));
            let mut steps = scope.conditions(&over.conditions);
            let value = value
                .map(|value| scope.securing(&mut steps, || value.code.source(), |scope| scope.contribution(value)));
            (steps, value, count, over.by.iter().filter_map(|name| scope.group_key(name)).collect())
        });
        Members { steps, value, count, by, frame }
    }

    fn contribution(&mut self, value: &Expression) -> Term {
        let slots: Vec<usize> =
            value.code.mentions().iter().filter_map(|mention| Some(self.find(&mention.name)?.1)).collect();
        if !slots.is_empty() && !slots.iter().any(|slot| self.frame().bound.contains(slot)) {
            let help = "help: a name that is already bound joins; bind the field to a new name after `over`";
            self.diagnostics.error(
                &value.code.tokens,
                format!("this uses only variables from outside, so it is the same for every match\n{help}"),
            );
        }
        let value = self.value(value, Likeness::Identical);
        self.expose(&value);
        self.secured(value)
    }

    fn group_key(&mut self, name: &Ident) -> Option<Term> {
        let variable = self.read(&name.to_string(), &Use::Whole, Likeness::Identical);
        if variable.is_none() {
            let meant = nearest(&name.to_string(), self.visible_names()).cloned();
            let help = meant.as_ref().map_or_else(String::new, |meant| format!("\nhelp: did you mean `{meant}`?"));
            let message =
                format!("`by` needs a variable of the conditions after `over`, and they bind no `{name}`{help}");
            self.report(name, meant.as_ref().unwrap_or(name), message);
        }
        Some(Op::GroupKey.at(name.span(), [variable?.term]))
    }

    fn aggregate(&mut self, id: StepId, aggregate: &Aggregate, source: &Source) -> StepKind {
        let Aggregate { name, ty, function, argument, over } = aggregate;
        let Members { mut steps, value, by, frame, .. } = self.members(over, argument.as_ref(), None);
        for &slot in &frame.bound {
            match over.by.contains(&self.variable(slot).name) {
                true => self.reveal(slot),
                false => self.fence_slot(slot, Fence::Over),
            }
        }
        let result = Op::Hole(id).at(name.span(), []);
        self.bind_new(name, ty.clone().map_or(result.clone(), |ty| Op::Typed(ty).of([result])), None);
        let outcome = match (function, value) {
            (Function::Count, _) | (_, None) => Outcome::Count,
            (Function::CountDistinct, Some(value)) => {
                // The distinct values are groups, and those are counted.
                let keys = by.iter().cloned().chain([Op::GroupKey.of([value])]).collect();
                let kind = nested(Outcome::Present, steps, &frame, keys);
                steps = vec![Step { id: self.new_step(), kind, source: source.clone() }];
                Outcome::Count
            }
            (Function::Fold(fold), Some(value)) => Outcome::Fold(fold.clone(), value, None),
            (Function::Extreme { fold, highest }, Some(value)) => {
                Outcome::Fold(fold.clone(), value.clone(), Some(Rank { value, highest: *highest }))
            }
        };
        nested(outcome, steps, &frame, by)
    }
}
