//! Resolves a rule set's names and finds its mistakes. A rule with a mistake is left with no
//! conditions and no action, so that the rest still compiles and shows its own errors.

mod action;
mod backward;
mod condition;
#[cfg(feature = "shard")]
pub mod equal;
mod fact;
mod lint;
mod model;
mod pattern;
mod scope;
mod slips;
mod strata;
mod term;
mod types;

use std::collections::BTreeMap;

pub use model::*;
use scope::Scope;
use syn::ext::IdentExt;
pub use term::{Binding, FieldName, Likeness, Op, StepId, Term, TypeId, hash_of};
pub use types::{TypeKind, Types};

use crate::{
    diagnostics::{Diagnostics, did_you_mean, place},
    names::member_name,
    syntax::{self, Call, Code, Condition, Constant, Form, Known, Selection},
};

pub fn check<'a>(written: &'a syntax::RuleSet, diagnostics: &mut Diagnostics) -> Model<'a> {
    refuse_duplicates(written, diagnostics);
    let types = Types::declared(written, diagnostics);
    let model = Model {
        written,
        types,
        rules: Vec::new(),
        queries: Vec::new(),
        strata: Vec::new(),
        distinct: Vec::new(),
        writes: Vec::new(),
    };
    let mut checker = Checker { model, diagnostics, added: Vec::new() };
    for (index, rule) in written.rules.iter().enumerate() {
        checker.rule(index, rule);
    }
    for query in &written.queries {
        checker.query(query);
    }
    checker.actions();
    for path in &written.salvaged {
        checker.model.types.named(path);
    }
    checker.selections();
    let Checker { mut model, added, .. } = checker;
    lint::lint(&model, diagnostics);
    model.rules.extend(added);
    strata::stratify(&mut model, diagnostics);
    model
}

/// The name of the constant for a rule or group.
pub fn constant_name(name: &proc_macro2::Ident) -> String {
    name.unraw().to_string().to_uppercase()
}

fn refuse_duplicates(written: &syntax::RuleSet, diagnostics: &mut Diagnostics) {
    let constants = written
        .rules
        .iter()
        .map(|rule| &rule.named)
        .chain(&written.groups)
        .map(|named| (constant_name(&named.name), named));
    let methods = written.queries.iter().map(|query| (format!("{}()", query.named.name), &query.named));
    let mut seen = BTreeMap::new();
    for (key, syntax::Named { name, .. }) in constants.chain(methods) {
        if let Some(first) = seen.insert(key, name) {
            let ((file, line), (own, _)) =
                (place(first.span()).unwrap_or_default(), place(name.span()).unwrap_or_default());
            let place = if file == own { format!("on line {line}") } else { format!("at {file}:{line}") };
            let is_group = |name| written.groups.iter().any(|group| std::ptr::eq(&group.name, name));
            let help = if is_group(first) && is_group(name) {
                "a group is one block, even across fragments; move these rules there, or rename one of the two"
            } else {
                "rename one of the two"
            };
            diagnostics.error(name, format!("the name `{name}` is already used, {place}\nhelp: {help}"));
        }
    }
}

struct Checker<'a, 'd> {
    model: Model<'a>,
    diagnostics: &'d mut Diagnostics,
    /// The rules that backward chaining adds.
    added: Vec<Rule<'a>>,
}

impl Scope<'_> {
    fn finish(mut self, steps: Vec<Step>) -> Body {
        self.report_slips();
        Body { steps, reads: self.reads, specificity: self.specificity }
    }

    fn refuse_need(&mut self, conditions: &[Condition]) {
        if let Some(need) = conditions.iter().find(|condition| matches!(condition.kind, syntax::ConditionKind::Need(_)))
        {
            self.diagnostics
                .error(&need.source.tokens, "`need` belongs in a rule with an action, which can fetch the answer");
        }
    }

    fn head(&mut self, head: &syntax::Head) -> Head {
        let constant = |(member, value): &(syn::Member, syntax::Expression)| match &value.form {
            Form::Constant(constant) => Some((member_name(member), vec![constant.clone()])),
            _ => None,
        };
        let variant = fact::variant_constant(&head.path, matches!(head.expression.form, Form::Constant(_)));
        let constants = head.fields.iter().filter_map(constant).chain(variant).collect();
        Head { ty: self.types.named(&head.path), fact: self.code(&head.expression.code, None), constants }
    }
}

impl<'a> Checker<'a, '_> {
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
        let demands: Vec<_> = demands.map(|(body, head)| (body, Effect::Infer(vec![head]))).collect();
        let mut rules = versions.into_iter().chain(demands).map(|(body, effect)| Rule { index, written, body, effect });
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
        let steps = scope.conditions(conditions);
        let salience = match written.salience.as_ref().map(|salience| (&salience.form, &salience.code)) {
            None => Salience::default(),
            Some((&Form::Constant(Constant { known: Known::Integer(number), .. }), _))
                if i64::try_from(number).is_ok() =>
            {
                Salience::Literal(number as i64)
            }
            Some((_, code)) => Salience::Computed(scope.code(code, None)),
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
            let steps = match &goal {
                Some((goal, inputs)) => scope.for_goal((*goal, inputs), own[0], conditions),
                None => scope.conditions(conditions),
            };
            let own = own.into_iter().map(|head| scope.head(head)).collect();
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

    /// Checks what needs every pattern's type to be known first.
    fn actions(&mut self) {
        let Model { written, types, rules, writes, .. } = &mut self.model;
        let codes = written.rules.iter().filter_map(|rule| match &rule.body {
            Some((_, syntax::Effect::Act(code))) => Some(code),
            _ => None,
        });
        for (call, _) in codes.flat_map(Code::calls) {
            match call {
                Call::Insert(_, Some(path)) if types.find(path).is_some() || !types.has_namesake(path) => {
                    types.named(path);
                }
                Call::Focus(name) if !written.groups.iter().any(|group| group.name == *name) => {
                    let help = did_you_mean(&name.to_string(), written.groups.iter().map(|group| &group.name));
                    self.diagnostics.error(name, format!("there is no group `{name}`{help}"));
                }
                _ => {}
            }
        }
        for rule in rules {
            let Effect::Act(action) = &rule.effect else { continue };
            writes.extend(action.writes().into_iter().map(|write| (write.fact.ty, write.member)));
            if !rule.written.once && !rule.written.repeat {
                action::refuse_feedback(action, &rule.body, types, self.diagnostics);
            }
        }
    }

    fn selections(&mut self) {
        for (index, rule) in self.model.written.rules.iter().enumerate() {
            let Some((_, syntax::Effect::Prefer(selection, _) | syntax::Effect::Block(selection))) = &rule.body else {
                continue;
            };
            let chosen = self.select(selection);
            if let Effect::Prefer(selected, _) | Effect::Block(selected) = &mut self.model.rules[index].effect {
                *selected = chosen;
            }
        }
    }

    fn select(&mut self, selection: &Selection) -> Vec<usize> {
        let Model { types, rules, .. } = &self.model;
        let actions = rules.iter().filter_map(|rule| match &rule.effect {
            Effect::Act(action) => Some((rule, action)),
            _ => None,
        });
        match selection {
            Selection::Rules(names) => {
                let known = || actions.clone().map(|(rule, _)| &rule.written.named.name);
                for name in names.iter().filter(|&name| !known().any(|known| known == name)) {
                    let mut help = did_you_mean(&name.to_string(), known());
                    if help.is_empty() && rules.iter().all(|rule| rule.written.named.name != *name) {
                        help.push_str(
                            "\nhelp: if a `#[cfg]` removes it, name it in a meta-rule with the same `#[cfg]`",
                        );
                    }
                    self.diagnostics.error(name, format!("there is no rule `{name}` with an action{help}"));
                }
                actions
                    .filter(|(rule, _)| names.contains(&rule.written.named.name))
                    .map(|(rule, _)| rule.index)
                    .collect()
            }
            Selection::About { negated, matching, changing, path } => {
                let Some(ty) = types.find(path) else {
                    let help = did_you_mean(
                        &quote::ToTokens::to_token_stream(path).to_string(),
                        types.all.iter().map(|ty| &ty.name),
                    );
                    self.diagnostics.error(path, format!("no rule names this type{help}"));
                    return Vec::new();
                };
                let is_about = |(rule, action): &(&Rule<'_>, &Action<'_>)| {
                    *matching && rule.body.patterns().iter().any(|(_, pattern, _)| pattern.ty == ty)
                        || *changing && action.changes(ty, types)
                };
                actions.filter(|each| is_about(each) != *negated).map(|(rule, _)| rule.index).collect()
            }
        }
    }
}
