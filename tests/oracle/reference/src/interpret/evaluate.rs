//! Expressions and field tests.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::panic;

use super::memory::Memory;
use crate::program::{Expr, Template, Test, Var};
use crate::schema::Fact;
use crate::value::{Op, SEPARATORS, Value, wrap};

/// The variables bound so far.
#[derive(Clone, Default)]
pub struct Bindings(Vec<(Var, Value)>);

impl Bindings {
    pub fn get(&self, var: Var) -> &Value {
        let found = self.0.iter().rfind(|(bound, _)| *bound == var);
        &found.expect("the generator uses only variables in scope").1
    }

    pub fn all(&self, vars: &[Var]) -> Vec<Value> {
        vars.iter().map(|&var| self.get(var).clone()).collect()
    }

    pub fn bind(&mut self, var: Var, value: Value) {
        self.0.push((var, value));
    }
}

/// What expressions can see.
#[derive(Clone, Copy)]
pub struct World<'a> {
    pub memory: &'a Memory,
    pub now: u64,
    /// Counts the facts and elements that are tried.
    pub effort: &'a Cell<u64>,
    /// Whether a `?` has met an error.
    pub failed: &'a Cell<bool>,
}

/// The most facts and elements that one interpreter tries.
const MOST_EFFORT: u64 = 100_000;

/// What an interpreter unwinds with when its joins have exploded.
pub struct Exhausted;

impl<'a> World<'a> {
    /// Counts a fact or an element that is tried.
    pub fn exert(self) {
        if self.effort.replace(self.effort.get() + 1) > MOST_EFFORT {
            panic::resume_unwind(Box::new(Exhausted));
        }
    }

    /// What some work gives, unless a `?` in it meets an error.
    pub fn attempt<T>(self, work: impl FnOnce() -> T) -> Option<T> {
        let before = self.failed.take();
        let result = Some(work()).filter(|_| !self.failed.get());
        self.failed.update(|failed| failed || before);
        result
    }

    pub fn fact(self, var: Var, bindings: &Bindings) -> &'a Fact {
        &self.memory.entries[&bindings.get(var).id()].fact
    }

    pub fn holds(self, test: &Expr, bindings: &Bindings) -> bool {
        self.value(test, bindings) == Value::Bool(true)
    }

    pub fn value(self, expr: &Expr, bindings: &Bindings) -> Value {
        let value = |expr| self.value(expr, bindings);
        match expr {
            Expr::Const(constant) => constant.clone(),
            Expr::Var(var) | Expr::Handle(var) | Expr::Signed(var) => bindings.get(*var).clone(),
            Expr::Field(var, _, field) => self.fact(*var, bindings).fields[*field].clone(),
            Expr::Digest(var) => Value::Int(digest(self.fact(*var, bindings))),
            Expr::Length(var) => match bindings.get(*var) {
                Value::Str(text) => Value::Int(text.len() as i64),
                list => Value::Int(list.list().len() as i64),
            },
            Expr::Add(a, b) => Value::Int(value(a).int() + value(b).int()),
            Expr::SixOver(var) => Value::Int(6 / bindings.get(*var).int()),
            Expr::Wrap(inner) => Value::Int(wrap(value(inner).int())),
            Expr::Fragile(inner) => value(inner),
            Expr::Checked(inner) => {
                let value = value(inner);
                self.failed.update(|failed| failed || value.int() < 0);
                value
            }
            Expr::Scale(var) => match bindings.get(*var) {
                Value::Amount(_, scale) => Value::Int(scale.0),
                other => panic!("{other:?} is not an amount"),
            },
            Expr::Distinct(list) => Value::List(BTreeSet::from_iter(value(list).list().to_vec()).into_iter().collect()),
            Expr::Halves(var) => {
                Value::List(bindings.get(*var).list().iter().map(|role| Value::Int(role.int() / 2)).collect())
            }
            Expr::Pieces(var) => match bindings.get(*var) {
                Value::Str(text) => Value::List(text.split(SEPARATORS).map(Value::Str).collect()),
                other => unreachable!("{other:?} is no string"),
            },
            Expr::Compare(op, a, b) => Value::Bool(op.holds(&value(a), &value(b))),
            Expr::And(a, b) => Value::Bool(self.holds(a, bindings) && self.holds(b, bindings)),
            Expr::Or(a, b) => Value::Bool(self.holds(a, bindings) || self.holds(b, bindings)),
            Expr::Array(items) => Value::List(items.iter().map(value).collect()),
            Expr::UpTo(end) => Value::List((0..value(end).int()).map(Value::Int).collect()),
            Expr::Now => Value::Int(self.now as i64),
        }
    }

    pub fn build(self, template: &Template, bindings: &Bindings) -> Fact {
        let fields = template.fields.iter().map(|field| self.value(field, bindings)).collect();
        Fact { shape: template.shape, fields }
    }

    /// Whether the value passes the test, whose new variables it then binds.
    pub fn fits(self, value: &Value, test: &Test, bindings: &mut Bindings) -> bool {
        match test {
            Test::Any => true,
            Test::Bind(var) => {
                bindings.bind(*var, value.clone());
                true
            }
            Test::Same(var) => Op::Eq.holds(value, bindings.get(*var)),
            Test::Is(constant) => Op::Eq.holds(value, constant),
            Test::OneOf(a, b) => value == a || value == b,
            Test::Within(low, high) => (*low..=*high).contains(&value.int()),
            Test::BindFrom(var, low) => value.int() >= *low && self.fits(value, &Test::Bind(*var), bindings),
            Test::Present(inner) => matches!(value, Value::Maybe(Some(value)) if self.fits(value, inner, bindings)),
            Test::First(inner) => value.list().first().is_some_and(|first| self.fits(first, inner, bindings)),
            Test::SpotX(inner) => matches!(value, Value::Spot(x, _) if self.fits(&Value::Int(*x), inner, bindings)),
            Test::Second(inner) => matches!(value, Value::Couple(_, b) if self.fits(&Value::Int(*b), inner, bindings)),
            Test::Compare(op, other) => op.holds(value, &self.value(other, bindings)),
        }
    }
}

/// As much of a value as a test watches.
pub fn watched_part(value: &Value, test: &Test) -> Value {
    match (test, value) {
        (Test::Any, _) => Value::Bool(true),
        (Test::Present(inner), Value::Maybe(Some(value))) => Value::Maybe(Some(watched_part(value, inner).into())),
        (Test::SpotX(inner), Value::Spot(part, _)) | (Test::Second(inner), Value::Couple(_, part)) => {
            watched_part(&Value::Int(*part), inner)
        }
        _ => value.clone(),
    }
}

/// The sum of a fact's integer fields.
pub fn digest(fact: &Fact) -> i64 {
    fact.fields.iter().filter(|value| matches!(value, Value::Int(_))).map(Value::int).sum()
}
