//! Converts between Rust values and the interpreter's.

use std::collections::{BTreeSet, HashSet};

use rete_reference::schema::{Fact, Kind};
use rete_reference::value::{Value, WORDS};

/// A type that a variable can have.
pub trait ToValue {
    /// The interpreter's form of it.
    fn to_value(&self) -> Value;
}

/// A type that a field can have.
pub trait FromValue {
    fn from_value(value: &Value) -> Self;
}

/// A fact type of the family.
pub trait Member: rete_runtime::Fact + Clone + 'static {
    /// Its name in the schema.
    const KIND: Kind;
    /// The interpreter's form of it.
    fn to_fact(&self) -> Fact;
    /// The reverse.
    fn from_fact(fact: &Fact) -> Self;
}

impl<T: ToValue + ?Sized> ToValue for &T {
    fn to_value(&self) -> Value {
        T::to_value(self)
    }
}

impl ToValue for usize {
    fn to_value(&self) -> Value {
        Value::Int(*self as i64)
    }
}

impl ToValue for i64 {
    fn to_value(&self) -> Value {
        Value::Int(*self)
    }
}

impl FromValue for i64 {
    fn from_value(value: &Value) -> Self {
        value.int()
    }
}

impl ToValue for f64 {
    fn to_value(&self) -> Value {
        Value::float(*self)
    }
}

impl FromValue for f64 {
    fn from_value(value: &Value) -> Self {
        let Value::Float(real) = value else { panic!("{value:?} is not a float") };
        real.0
    }
}

impl ToValue for str {
    fn to_value(&self) -> Value {
        Value::Str(WORDS.into_iter().find(|word| *word == self).expect("no rule makes a new string"))
    }
}

impl ToValue for String {
    fn to_value(&self) -> Value {
        self.as_str().to_value()
    }
}

impl FromValue for String {
    fn from_value(value: &Value) -> Self {
        value.text().to_owned()
    }
}

impl<T: ToValue> ToValue for Option<T> {
    fn to_value(&self) -> Value {
        Value::Maybe(self.as_ref().map(|value| value.to_value().into()))
    }
}

impl<T: FromValue> FromValue for Option<T> {
    fn from_value(value: &Value) -> Self {
        let Value::Maybe(inner) = value else { panic!("{value:?} is not an option") };
        inner.as_deref().map(T::from_value)
    }
}

impl<T: ToValue> ToValue for Box<T> {
    fn to_value(&self) -> Value {
        T::to_value(self)
    }
}

impl<T: FromValue> FromValue for Box<T> {
    fn from_value(value: &Value) -> Self {
        Box::new(T::from_value(value))
    }
}

impl<T: ToValue> ToValue for Vec<T> {
    fn to_value(&self) -> Value {
        Value::List(self.iter().map(T::to_value).collect())
    }
}

impl<T: FromValue> FromValue for Vec<T> {
    fn from_value(value: &Value) -> Self {
        value.list().iter().map(T::from_value).collect()
    }
}

impl ToValue for HashSet<i64> {
    fn to_value(&self) -> Value {
        Vec::from_iter(BTreeSet::from_iter(self)).to_value()
    }
}

impl FromValue for HashSet<i64> {
    fn from_value(value: &Value) -> Self {
        value.list().iter().map(Value::int).collect()
    }
}

impl ToValue for (i64, i64) {
    fn to_value(&self) -> Value {
        Value::Couple(self.0, self.1)
    }
}

impl FromValue for (i64, i64) {
    fn from_value(value: &Value) -> Self {
        let Value::Couple(a, b) = *value else { panic!("{value:?} is not a couple") };
        (a, b)
    }
}
