//! Resolves whole rules and queries. One with a mistake is left with no conditions and no action, so that the rest
//! still compiles and shows its own errors.

use proc_macro2::Ident;

use super::{
    backward,
    fact::variant_constant,
    failure::failures,
    model::{Action, Body, Effect, Head, Model, Query, Rule, Salience, Step},
    scope::Scope,
    term::{FieldName, Op, Term},
};
use crate::{
    diagnostics::Diagnostics,
    names::member_name,
    syntax::{self, Call, Code, Condition, Constant, Form, Known},
};

/// Adds the written rules and queries to the model, and gives the rules that backward chaining adds.
pub fn resolve<'a>(model: &mut Model<'a>, diagnostics: &mut Diagnostics) -> Vec<Rule<'a>> {
    let written = model.written;
    let mut resolver = Resolver { model, diagnostics, added: Vec::new() };
    written.rules.iter().enumerate().for_each(|(index, rule)| resolver.rule(index, rule));
    written.queries.iter().for_each(|query| resolver.query(query));
    resolver.added
}

struct Resolver<'a, 'd> {
    model: &'d mut Model<'a>,
    diagnostics: &'d mut Diagnostics,
    added: Vec<Rule<'a>>,
}

impl Scope<'_> {
    fn finish(mut self, steps: Vec<Step>) -> Body {
        self.report_slips();
        Body { steps, reads: self.reads, exposed: self.exposed, specificity: self.specificity }
    }

    fn refuse_need(&mut self, conditions: &[Condition]) {
        if let Some(need) =
            conditions.iter().find(|condition| matches!(condition.kind, syntax::ConditionKind::Need(..)))
        {
            self.diagnostics
                .error(&need.source.tokens, "`need` belongs in a rule with an action, which can fetch the answer");
        }
    }

    fn refuse_defer(&mut self, action: &Code) {
        for (_, name) in action.calls().into_iter().filter(|(call, _)| matches!(call, Call::Defer) && !self.has_need) {
            let help = "help: declare the answer's type `backward`, and fetch it in a rule that begins with `need`";
            self.diagnostics.error(name, format!("`defer!` belongs in a rule with `need`\n{help}"));
        }
    }

    fn head(&mut self, head: &syntax::Head) -> Head {
        let constant = |(member, value): &(syn::Member, syntax::Expression)| match &value.form {
            Form::Constant(constant) => Some((member_name(member), vec![constant.clone()])),
            _ => None,
        };
        let variant = variant_constant(&head.path, matches!(head.expression.form, Form::Constant(_)));
        let constants = head.fields.iter().filter_map(constant).chain(variant).collect();
        let copies =
            head.fields.iter().filter_map(|(member, value)| Some((member_name(member), self.copied(&value.form)?)));
        let copies = copies.collect();
        self.types.refuse_parameters(&head.path, self.diagnostics);
        let ty = self.types.named(&head.path);
        if self.types.is_reference(ty) {
            let help = "help: take the type out of `reference`, or work its facts out beforehand and insert them";
            self.diagnostics.error(&head.path, format!("reference data is stated, and cannot be inferred\n{help}"));
        }
        Head { ty, fact: self.computed(&head.expression.code), constants, copies }
    }

    /// The variable, or the field of a matched fact, whose value an expression has.
    fn copied(&self, form: &Form) -> Option<Term> {
        let term = |name: &Ident| Some(self.variable(self.find(&name.to_string())?.1).term.clone());
        match form {
            Form::Field(name, member) => {
                Some(Op::Field(FieldName(member.clone())).of([term(name).filter(Term::is_fact)?]))
            }
            _ => term(form.variable()?),
        }
    }
}

impl<'a> Resolver<'a, '_> {
    fn scope(&mut self) -> Scope<'_> {
        Scope::new(&mut self.model.types, self.diagnostics)
    }

    fn rule(&mut self, index: usize, written: &'a syntax::Rule) {
        let errors = self.diagnostics.count();
        self.refuse_attributes(written);
        let mut versions = match &written.body {
            None => Vec::new(),
            Some((conditions, syntax::Effect::Act(code))) => vec![self.action(written, conditions, code)],
            Some((conditions, syntax::Effect::Infer(heads))) => self.inferences(conditions, heads),
            Some((conditions, effect)) => {
                let mut scope = self.scope();
                scope.refuse_need(conditions);
                let steps = scope.conditions(conditions);
                let effect = match effect {
                    syntax::Effect::Prefer(_, by) => Effect::Prefer(Vec::new(), *by),
                    _ => Effect::Block(Vec::new()),
                };
                vec![(scope.finish(steps), effect)]
            }
        };
        if versions.is_empty() || self.diagnostics.count() > errors {
            versions = vec![(Body::default(), Effect::Act(Action::default()))];
        }
        let demands = versions.iter().flat_map(|(body, _)| backward::demands(body));
        let failures = versions.iter().flat_map(|(body, _)| failures(body, &mut self.model.types));
        let hidden: Vec<_> = demands.chain(failures).map(|(body, head)| (body, Effect::Infer(vec![head]))).collect();
        let mut rules = versions.into_iter().chain(hidden).map(|(body, effect)| Rule { index, written, body, effect });
        self.model.rules.extend(rules.next());
        self.added.extend(rules);
    }

    fn refuse_attributes(&mut self, rule: &syntax::Rule) {
        let has_action = rule.body.as_ref().is_none_or(|(_, effect)| matches!(effect, syntax::Effect::Act(_)));
        let problem = if !has_action && (rule.salience.is_some() || rule.once || rule.repeat || rule.auto_focus) {
            "only a rule with an action is on the agenda, so only that takes `salience`, `once`, `repeat` or `auto_focus`"
        } else if rule.once && rule.repeat {
            "a rule cannot be both `#[once]` and `#[repeat]`"
        } else if rule.auto_focus && rule.group.is_none() {
            "`#[auto_focus]` gives the focus to the rule's group, and this rule is in none"
        } else {
            return;
        };
        self.diagnostics.error(&rule.named.name, problem);
    }

    fn action(&mut self, written: &syntax::Rule, conditions: &[Condition], code: &'a Code) -> (Body, Effect<'a>) {
        let mut scope = self.scope();
        let mut steps = scope.conditions(conditions);
        scope.refuse_defer(code);
        let salience = match written.salience.as_ref().map(|salience| (&salience.form, &salience.code)) {
            None => Salience::default(),
            Some((&Form::Constant(Constant { known: Known::Integer(number), .. }), _))
                if i64::try_from(number).is_ok() =>
            {
                Salience::Literal(number as i64)
            }
            Some((_, code)) => {
                Salience::Computed(scope.securing(&mut steps, || code.source(), |scope| scope.computed(code)))
            }
        };
        let action = Action { code: Some(code), variables: scope.captured(code), salience, has_need: scope.has_need };
        (scope.finish(steps), Effect::Act(action))
    }

    /// A rule's forward heads together, and each backward head once for each of its directions.
    fn inferences(&mut self, conditions: &[Condition], heads: &[syntax::Head]) -> Vec<(Body, Effect<'a>)> {
        let (mut forward, mut versions) = (Vec::new(), Vec::new());
        for head in heads {
            let ty = self.model.types.named(&head.path);
            let before = versions.len();
            versions.extend(
                self.model.types.directions(ty).map(|(goal, inputs)| (vec![head], Some((goal, inputs.to_vec())))),
            );
            forward.extend((versions.len() == before).then_some(head));
        }
        versions.splice(..0, (!forward.is_empty()).then_some((forward, None)));
        let (errors, mut resolved) = (self.diagnostics.count(), Vec::new());
        for (own, goal) in versions {
            let mut scope = self.scope();
            scope.refuse_need(conditions);
            let mut steps = match &goal {
                Some((goal, inputs)) => scope.for_goal((*goal, inputs), own[0], conditions),
                None => scope.conditions(conditions),
            };
            let resolve = |head: &syntax::Head| {
                scope.securing(&mut steps, || head.expression.code.source(), |scope| scope.head(head))
            };
            let own = own.into_iter().map(resolve).collect();
            heads.iter().for_each(|head| drop(scope.captured(&head.expression.code)));
            resolved.push((scope.finish(steps), Effect::Infer(own)));
            if self.diagnostics.count() > errors {
                break;
            }
        }
        resolved
    }

    fn query(&mut self, written: &'a syntax::Query) {
        let errors = self.diagnostics.count();
        let mut query = Query { written, body: None, variables: Vec::new(), demands: Vec::new() };
        if let Some((conditions, result)) = &written.body {
            let mut scope = self.scope();
            scope.is_query = true;
            scope.refuse_need(conditions);
            for (index, (name, ty)) in written.parameters.iter().enumerate() {
                scope.bind_new(name, Op::Parameter(index, Code::verbatim(ty)).at(name.span(), []).peeled(), None);
            }
            let steps = scope.conditions(conditions);
            if let Some(result) = result {
                query.variables = scope.captured(result);
                scope.refuse_effects(result);
            }
            query.body = Some(scope.finish(steps)).filter(|_| self.diagnostics.count() == errors);
        }
        query.demands = query.body.iter().flat_map(backward::demands).collect();
        self.model.queries.push(query);
    }
}
