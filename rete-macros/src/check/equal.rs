//! Which fields of a rule's patterns and heads are sure to be equal. That decides whether it can be sharded.
//!
//! Each field is followed outwards. At each level of nesting it takes in all that the tests there make it
//! equal to, and on leaving the level it keeps only the values that mean something outside.

use std::collections::BTreeSet;

use proc_macro2::{Delimiter, TokenTree};
use syn::ext::IdentExt;

use super::{
    model::{Body, Constants, Effect, Head, Match, Model, Nested, Outcome, Rule, Step, StepKind},
    term::{Op, StepId, Term, TypeId, hash_of},
};
use crate::{
    names::member_name,
    syntax::{self, Code, Form, Known, Operator},
};

pub enum Clause {
    Fact(Mention),
    /// Whether it holds only if one of its branches has a match, and the branches.
    Nested(bool, Vec<Vec<Clause>>),
}

/// A pattern or a head.
pub struct Mention {
    pub ty: TypeId,
    pub variant: String,
    fields: Vec<(String, BTreeSet<Value>)>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Value {
    hash: u64,
    /// The conditions that it depends on.
    steps: BTreeSet<StepId>,
}

/// A rule's conditions, and its heads if it has any.
pub fn equalities(model: &Model<'_>, rule: &Rule<'_>) -> (Vec<Clause>, Vec<Mention>) {
    let heads = match (&rule.effect, &rule.written.body) {
        (Effect::Infer(heads), Some((_, syntax::Effect::Infer(written)))) => {
            heads.iter().map(|head| Mention::head(head, written, &rule.body.steps)).collect()
        }
        _ => Vec::new(),
    };
    (level(model, &rule.body, &rule.body.steps), heads)
}

impl Value {
    fn field(step: StepId, name: &str) -> Self {
        Self { hash: hash_of(&(step, name)), steps: BTreeSet::from([step]) }
    }

    fn member(fact: &Term, name: &str) -> Option<Self> {
        matches!(fact.op, Op::Fact(_)).then(|| fact.steps.first().map(|&step| Self::field(step, name)))?
    }

    fn of(term: &Term) -> Self {
        let known = match (&term.op, &term.args[..]) {
            (Op::Peel | Op::After(_) | Op::GroupKey, [inner]) => Some(Self::of(inner)),
            (Op::Code(code, ..), [variable]) if code.as_name().is_some() => Some(Self::of(variable)),
            (Op::Field(name), [fact]) => Self::member(fact, &member_name(&name.0)),
            (Op::Part(pattern), [fact]) => bound_field(pattern).and_then(|name| Self::member(fact, &name)),
            _ => None,
        };
        known.unwrap_or_else(|| Self { hash: term.hash, steps: term.steps.clone() })
    }
}

/// The field in `Variant { field: __part, .. }`.
fn bound_field(pattern: &Code) -> Option<String> {
    let TokenTree::Group(fields) = pattern.tokens.clone().into_iter().last()? else { return None };
    match fields.stream().into_iter().next().filter(|_| fields.delimiter() == Delimiter::Brace)? {
        TokenTree::Ident(name) => Some(name.unraw().to_string()),
        position => Some(position.to_string()),
    }
}

fn variant(constants: &Constants) -> String {
    let constant = constants.iter().find(|(field, _)| field.is_empty()).and_then(|(_, variants)| variants.first());
    match constant.map(|constant| &constant.known) {
        Some(Known::Symbol(name) | Known::Named(name)) => name.clone(),
        _ => String::new(),
    }
}

impl Mention {
    fn pattern(id: StepId, pattern: &Match, body: &Body) -> Self {
        let names = body.reads.get(&id).into_iter().flat_map(|reads| &reads.fields);
        let fields = names.map(|name| (name.clone(), BTreeSet::from([Value::field(id, name)]))).collect();
        Self { ty: pattern.ty, variant: variant(&pattern.constants), fields }
    }

    fn head(head: &Head, written: &[syntax::Head], steps: &[Step]) -> Self {
        let mut mention = Self { ty: head.ty, variant: variant(&head.constants), fields: Vec::new() };
        let Op::Code(code, bindings, _) = &head.fact.op else { return mention };
        let variable =
            |name: &syn::Ident| bindings.iter().position(|known| known.name == *name).map(|at| &head.fact.args[at]);
        let written = written.iter().find(|written| written.expression.code.text == code.text);
        let equal = equal_pairs(steps);
        for (member, expression) in written.into_iter().flat_map(|written| &written.fields) {
            let value = match &expression.form {
                Form::Name(name) | Form::CopyOf(name) | Form::Converted(name) => variable(name).map(Value::of),
                Form::Field(name, field) => variable(name).and_then(|fact| Value::member(fact, &member_name(field))),
                _ => None,
            };
            let mut values = value.into_iter().collect();
            spread(&mut values, &equal);
            mention.fields.push((member_name(member), values));
        }
        mention
    }

    /// The fields that have one value in each match of the whole rule, with a number for that value.
    pub fn values(&self) -> impl Iterator<Item = (&str, u64)> {
        self.fields.iter().filter_map(|(name, values)| Some((name.as_str(), values.first()?.hash)))
    }
}

/// Changes what is known of every field in these clauses.
fn each_field(clauses: &mut [Clause], change: &impl Fn(&mut BTreeSet<Value>)) {
    for clause in clauses {
        match clause {
            Clause::Fact(pattern) => pattern.fields.iter_mut().for_each(|(_, values)| change(values)),
            Clause::Nested(_, branches) => branches.iter_mut().for_each(|branch| each_field(branch, change)),
        }
    }
}

/// The values that are equal in every match of these conditions.
fn equal_pairs(steps: &[Step]) -> Vec<[Value; 2]> {
    let tests = steps.iter().flat_map(|step| match &step.kind {
        StepKind::Match(Match { tests, .. }) | StepKind::For(_, tests) => tests,
        _ => step.filter().unwrap_or_default(),
    });
    let pair = |test: &Term| match (&test.op, &test.args[..]) {
        (Op::Compare(Operator::Equal), [a, b]) => Some([Value::of(a), Value::of(b)]),
        _ => None,
    };
    tests.filter_map(pair).collect()
}

fn spread(values: &mut BTreeSet<Value>, equal: &[[Value; 2]]) {
    while let Some(pair) = equal.iter().find(|[a, b]| values.contains(a) != values.contains(b)) {
        values.extend(pair.clone());
    }
}

fn level(model: &Model<'_>, body: &Body, steps: &[Step]) -> Vec<Clause> {
    let clause = |step: &Step| match &step.kind {
        // A goal decides only which answers are worked out, and not what they are.
        StepKind::Match(pattern) if model.types.is_goal(pattern.ty) => None,
        StepKind::Match(pattern) => Some(Clause::Fact(Mention::pattern(step.id, pattern, body))),
        StepKind::Nested(inner) => Some(nested(model, body, step, inner)),
        _ => None,
    };
    let (mut clauses, equal) = (steps.iter().filter_map(clause).collect::<Vec<_>>(), equal_pairs(steps));
    each_field(&mut clauses, &|values| spread(values, &equal));
    clauses
}

fn nested(model: &Model<'_>, body: &Body, step: &Step, nested: &Nested) -> Clause {
    let mut inside = BTreeSet::new();
    step.walk(false, &mut |step, _| _ = inside.insert(step.id));
    let branches = nested.branches.iter().enumerate().map(|(branch, steps)| {
        let (mut clauses, exits) = (level(model, body, steps), exits(step.id, nested, branch));
        each_field(&mut clauses, &|values| {
            let leaving: Vec<_> = exits.iter().filter(|(inner, _)| values.contains(inner)).collect();
            values.retain(|value| value.steps.is_disjoint(&inside));
            values.extend(leaving.into_iter().map(|(_, outer)| outer.clone()));
        });
        clauses
    });
    let needs_match =
        !nested.by.is_empty() || matches!(nested.outcome, Outcome::Present | Outcome::Best(_) | Outcome::Either(_));
    Clause::Nested(needs_match, branches.collect())
}

/// The values that come out of a branch, each as it is known inside and outside. What `highest` brings
/// out is not among them, since it was chosen from matches with other values too.
fn exits(id: StepId, nested: &Nested, branch: usize) -> Vec<(Value, Value)> {
    let Outcome::Either(variables) = &nested.outcome else {
        return nested.by.iter().map(|key| (Value::of(key), Value::of(key))).collect();
    };
    let exit = |(index, inner): (usize, &Term)| {
        let choices = variables.iter().map(|branch| branch[index].clone());
        let outer = Op::Branch(false).of([Op::Hole(id).of([])].into_iter().chain(choices).collect::<Vec<_>>());
        (Value::of(inner), Value::of(&outer))
    };
    variables[branch].iter().enumerate().map(exit).collect()
}
