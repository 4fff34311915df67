//! The warning for conditions that contradict each other. It goes by spelling, and speaks only when sure.

use std::collections::HashMap;

use proc_macro2::Span;
use syn::spanned::Spanned;

use crate::{
    diagnostics::{Diagnostics, Lint},
    names::member_name,
    syntax::{Condition, ConditionKind, Expression, FactPattern, Form, Known, Named, Operator, Pattern},
};

pub fn lint(named: &Named, conditions: &[Condition], diagnostics: &mut Diagnostics) {
    if let Some((span, reason)) = contradiction(conditions).or_else(|| negated_match(conditions)) {
        diagnostics.warn(
            Lint::NeverMatches,
            &named.levels,
            span,
            format!("`{}` can never match: {reason}", named.name),
        );
    }
}

/// The values that pass some tests.
#[derive(Clone, PartialEq)]
enum Values {
    /// Ranges with both ends included. Floats are numbered in order.
    Numbers(Vec<(i128, i128)>),
    Only(Vec<Known>),
    AllBut(Vec<Known>),
}

impl Values {
    fn compared(operator: Operator, constant: &Known) -> Option<Self> {
        let number = match (constant, operator) {
            (Known::Integer(number), _) => *number,
            (Known::Between(start, end), Operator::Equal) => return Some(Self::Numbers(vec![(*start, *end)])),
            (Known::Opaque(text), _) => {
                let float: f64 = text.replace([' ', '_'], "").parse().ok()?;
                i128::from(float.abs().to_bits()) * if float < 0.0 { -1 } else { 1 }
            }
            (Known::Symbol(_) | Known::Text(_), Operator::Equal) => return Some(Self::Only(vec![constant.clone()])),
            (Known::Symbol(_) | Known::Text(_), Operator::NotEqual) => {
                return Some(Self::AllBut(vec![constant.clone()]));
            }
            _ => return None,
        };
        operator.intervals(number).map(Self::Numbers)
    }

    fn fitting(pattern: &Pattern) -> Option<Self> {
        match pattern {
            Pattern::Constant(constant) => Self::compared(Operator::Equal, &constant.known),
            Pattern::Text(text) => Self::compared(Operator::Equal, &Known::Text(text.value())),
            Pattern::Compare(comparison, Expression { form: Form::Constant(constant), .. }) => {
                Self::compared(comparison.operator, &constant.known)
            }
            Pattern::Variable(_, inner) => Self::fitting(inner.as_ref()?),
            Pattern::Or(alternatives) => alternatives.iter().map(Self::fitting).reduce(|a, b| match (a?, b?) {
                (Self::Numbers(a), Self::Numbers(b)) => Some(Self::Numbers([a, b].concat())),
                (Self::Only(a), Self::Only(b)) => Some(Self::Only([a, b].concat())),
                _ => None,
            })?,
            _ => None,
        }
    }

    /// Those that pass both, or more.
    fn and(&self, other: &Self) -> Self {
        let kept = |all: &[Known], keep: &dyn Fn(&Known) -> bool| {
            Self::Only(all.iter().filter(|each| keep(each)).cloned().collect())
        };
        match (self, other) {
            (Self::Numbers(a), Self::Numbers(b)) => {
                let overlaps = a.iter().flat_map(|a| b.iter().map(|b| (a.0.max(b.0), a.1.min(b.1))));
                let mut overlaps: Vec<_> = overlaps.filter(|(start, end)| start <= end).collect();
                overlaps.sort_unstable();
                overlaps.dedup();
                Self::Numbers(overlaps)
            }
            (Self::Only(a), Self::Only(b)) => kept(a, &|each| b.contains(each)),
            (Self::Only(a), Self::AllBut(b)) | (Self::AllBut(b), Self::Only(a)) => kept(a, &|each| !b.contains(each)),
            (Self::AllBut(a), Self::AllBut(b)) => Self::AllBut([&a[..], b].concat()),
            _ => self.clone(),
        }
    }

    fn is_empty(&self) -> bool {
        match self {
            Self::Numbers(ranges) => ranges.is_empty(),
            Self::Only(values) => values.is_empty(),
            Self::AllBut(_) => false,
        }
    }
}

/// What is tested.
#[derive(PartialEq, Eq, Hash)]
enum Subject {
    Variable(String),
    /// A field, with no variable, of the condition at this position.
    Field(usize, String),
    /// One variable less another.
    Difference(String, String),
}

struct Test {
    subject: Subject,
    values: Values,
    span: Span,
}

fn contradiction(conditions: &[Condition]) -> Option<(Span, String)> {
    let mut tests = Vec::new();
    for (position, condition) in conditions.iter().enumerate() {
        match &condition.kind {
            ConditionKind::Fact(pattern) => {
                tests.extend(field_tests(position, pattern));
                pattern.guard.iter().for_each(|guard| guard_tests(guard, &mut tests));
            }
            ConditionKind::If(guard) => guard_tests(guard, &mut tests),
            ConditionKind::Exists(inner) if let Some(found) = contradiction(inner) => return Some(found),
            _ => {}
        }
    }
    let mut possible: HashMap<&Subject, Values> = HashMap::new();
    let last = tests.iter().find(|Test { subject, values, .. }| {
        possible.entry(subject).and_modify(|so_far| *so_far = so_far.and(values)).or_insert(values.clone()).is_empty()
    })?;
    let what = match &last.subject {
        Subject::Variable(name) | Subject::Field(_, name) => format!("no value of `{name}` passes"),
        Subject::Difference(a, b) => format!("no values of `{a}` and `{b}` pass"),
    };
    Some((last.span, format!("{what} both this test and those before it")))
}

fn field_tests(position: usize, pattern: &FactPattern) -> impl Iterator<Item = Test> {
    let fields = &pattern.fields.known;
    fields.iter().filter_map(move |(member, pattern)| {
        let variable = fields.iter().find_map(|(other, pattern)| match pattern {
            Pattern::Variable(name, _) if other == member => Some(Subject::Variable(name.to_string())),
            _ => None,
        });
        let subject = variable.unwrap_or_else(|| Subject::Field(position, member_name(member)));
        Some(Test { subject, values: Values::fitting(pattern)?, span: member.span() })
    })
}

fn guard_tests(guard: &Expression, tests: &mut Vec<Test>) {
    let (comparison, sides) = match &guard.form {
        Form::And(parts) => return parts.iter().for_each(|part| guard_tests(part, tests)),
        Form::Compare(comparison, sides) => (comparison, sides),
        _ => return,
    };
    let name = |side: &Expression| match &side.form {
        Form::Name(name) => Some(name.to_string()),
        Form::Field(name, member) => Some(format!("{name}.{}", member_name(member))),
        _ => None,
    };
    let (forward, backward, zero) = (comparison.operator, comparison.operator.mirrored(), Known::Integer(0));
    let (subject, operator, constant) = match (name(&sides[0]), name(&sides[1]), &sides[0].form, &sides[1].form) {
        (Some(a), Some(b), ..) if a < b => (Subject::Difference(a, b), forward, &zero),
        (Some(a), Some(b), ..) => (Subject::Difference(b, a), backward, &zero),
        (Some(name), _, _, Form::Constant(constant)) => (Subject::Variable(name), forward, &constant.known),
        (_, Some(name), Form::Constant(constant), _) => (Subject::Variable(name), backward, &constant.known),
        _ => return,
    };
    tests.extend(Values::compared(operator, constant).map(|values| Test { subject, values, span: guard.code.span }));
}

fn only_pattern(conditions: &[Condition]) -> Option<&FactPattern> {
    match conditions {
        [Condition { kind: ConditionKind::Fact(pattern), .. }] => Some(pattern),
        _ => None,
    }
}

/// A `not` that the fact of another pattern always defeats.
fn negated_match(conditions: &[Condition]) -> Option<(Span, String)> {
    let required = conditions.iter().filter_map(|condition| match &condition.kind {
        ConditionKind::Fact(pattern) => Some((pattern, condition)),
        ConditionKind::Exists(inner) => Some((only_pattern(inner)?, condition)),
        _ => None,
    });
    conditions.iter().find_map(|condition| {
        let ConditionKind::Not(inner) = &condition.kind else { return None };
        let negated =
            only_pattern(inner).filter(|pattern| pattern.guard.is_none() && pattern.fields.last.is_empty())?;
        let (_, other) = required.clone().find(|(pattern, _)| implies(pattern, negated))?;
        let first = condition.source.tokens.clone().into_iter().next()?;
        Some((first.span(), format!("this `not` rules out every fact that `{}` matches", other.source.text)))
    })
}

/// Whether a fact that fits one pattern is sure to fit the other.
fn implies(pattern: &FactPattern, other: &FactPattern) -> bool {
    let is_narrower = |own: &Pattern, other: &Pattern| match (own, other) {
        (Pattern::Variable(own, _), Pattern::Variable(other, None)) => own == other,
        (_, Pattern::Variable(..)) => false,
        _ => Values::fitting(own).zip(Values::fitting(other)).is_some_and(|(own, other)| {
            std::mem::discriminant(&own) == std::mem::discriminant(&other) && own.and(&other) == own
        }),
    };
    pattern.path == other.path
        && other.fields.known.iter().all(|(member, wanted)| {
            matches!(wanted, Pattern::Ignored)
                || pattern.fields.known.iter().any(|(field, own)| field == member && is_narrower(own, wanted))
        })
}
