//! Which fields of a rule's patterns and heads are sure to be equal. That decides whether it can be sharded.
//!
//! Each field is followed outwards. At each level of nesting it takes in all that the tests there make it
//! equal to, and on leaving the level it keeps only the values that mean something outside.

use std::collections::BTreeSet;

use super::{
    model::{Body, Constants, Effect, Head, Match, Model, Nested, Outcome, Rule, Step, StepKind},
    term::{Op, StepId, Term, TypeId, hash_of},
};
use crate::{
    names::member_name,
    syntax::{Known, Operator},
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
    let heads = match &rule.effect {
        Effect::Infer(heads) => heads.iter().map(|head| Mention::head(head, &rule.body.steps)).collect(),
        _ => Vec::new(),
    };
    (level(model, &rule.body, &rule.body.steps), heads)
}

impl Value {
    fn field(step: StepId, name: &str) -> Self {
        Self { hash: hash_of(&(step, name)), steps: BTreeSet::from([step]) }
    }

    fn of(term: &Term) -> Self {
        match (&term.op, &term.args[..]) {
            (Op::Peel | Op::After(_) | Op::GroupKey, [inner]) => Self::of(inner),
            (Op::Code(code, ..), [variable]) if code.as_name().is_some() => Self::of(variable),
            _ if let Some((fact, member)) = term.as_fact_field()
                && let Some(&step) = fact.steps.first() =>
            {
                Self::field(step, &member_name(member))
            }
            _ => Self { hash: term.hash, steps: term.steps.clone() },
        }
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

    fn head(head: &Head, steps: &[Step]) -> Self {
        let equal = equal_pairs(steps);
        let fields = head.copies.iter().map(|(name, term)| {
            let mut values = BTreeSet::from([Value::of(term)]);
            spread(&mut values, &equal);
            (name.clone(), values)
        });
        Self { ty: head.ty, variant: variant(&head.constants), fields: fields.collect() }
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
        StepKind::Match(pattern) if model.types.is_hidden(pattern.ty) => None,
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
        !nested.by.is_empty() || matches!(nested.outcome, Outcome::Present | Outcome::Best(..) | Outcome::Either(_));
    Clause::Nested(needs_match, branches.collect())
}

/// The values that come out of a branch, each as it is known inside and outside. What `highest` brings
/// out is not among them, since it was chosen from matches with other values too.
fn exits(id: StepId, nested: &Nested, branch: usize) -> Vec<(Value, Value)> {
    let Outcome::Either(variables) = &nested.outcome else {
        return nested.keys().iter().map(|key| (Value::of(key), Value::of(key))).collect();
    };
    let exit = |(index, inner): (usize, &Term)| {
        let choices = variables.iter().map(|branch| branch[index].clone());
        let outer = Op::Branch(false).of([Op::Hole(id).of([])].into_iter().chain(choices).collect::<Vec<_>>());
        (Value::of(inner), Value::of(&outer))
    };
    variables[branch].iter().enumerate().map(exit).collect()
}
