//! The values that fields and variables hold.

use std::cmp::Ordering;

/// Names a fact in the interpreter. A lower one is older.
pub type Id = u64;

/// Every string that a generated fact can hold.
pub const WORDS: [&str; 3] = ["", "ash", "elm"];

/// Where those are split.
pub const SEPARATORS: [char; 3] = ['s', 'h', 'l'];

/// The variants of the enum `Colour`.
pub const COLOURS: [&str; 3] = ["Red", "Green", "Blue"];

/// A value. `==` asks whether it is unchanged, so NaN equals NaN; rules compare with [`Op`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Value {
    /// The result of a test.
    Bool(bool),
    /// Any integer.
    Int(i64),
    /// An `f64`.
    Float(Real),
    /// One of [`WORDS`].
    Str(&'static str),
    /// An index into [`COLOURS`].
    Colour(usize),
    /// An `Option`.
    Maybe(Option<Box<Value>>),
    /// A `Vec`, an array, or a hash set in ascending order.
    List(Vec<Value>),
    /// The struct `Spot { x, y }`.
    Spot(i64, i64),
    /// A tuple of two integers.
    Couple(i64, i64),
    /// The struct `Amount(units, scale)`.
    Amount(i64, Scale),
    /// A matched fact, or its handle.
    Fact(Id),
}

impl Value {
    /// Wraps an `f64`.
    pub fn float(value: f64) -> Self {
        Self::Float(Real(value))
    }

    /// The integer that this must be.
    pub fn int(&self) -> i64 {
        match self {
            Self::Int(value) => *value,
            other => panic!("{other:?} is not an integer"),
        }
    }

    /// The string that this must be.
    pub fn text(&self) -> &'static str {
        match self {
            Self::Str(text) => text,
            other => panic!("{other:?} is not a string"),
        }
    }

    /// The elements of the list that this must be.
    pub fn list(&self) -> &[Value] {
        match self {
            Self::List(items) => items,
            other => panic!("{other:?} is not a list"),
        }
    }

    /// The fact that this must be.
    pub fn id(&self) -> Id {
        match self {
            Self::Fact(id) => *id,
            other => panic!("{other:?} is not a fact"),
        }
    }

    /// Whether this is a float that is not a number.
    pub fn is_nan(&self) -> bool {
        matches!(self, Self::Float(real) if real.0.is_nan())
    }
}

/// A float under which all NaNs are equal, and so are both zeros.
#[derive(Clone, Copy, Debug)]
pub struct Real(pub f64);

impl Ord for Real {
    fn cmp(&self, other: &Self) -> Ordering {
        let nan_last = self.0.is_nan().cmp(&other.0.is_nan());
        self.0.partial_cmp(&other.0).unwrap_or(nan_last)
    }
}

impl PartialOrd for Real {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Real {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Real {}

/// The part of an amount that no comparison looks at, as none does at the last zero of `7.50`.
#[derive(Clone, Copy, Debug)]
pub struct Scale(pub i64);

impl Ord for Scale {
    fn cmp(&self, _: &Self) -> Ordering {
        Ordering::Equal
    }
}

impl PartialOrd for Scale {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Scale {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Scale {}

/// A comparison operator, as it is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    /// `==`
    Eq,
    /// `!=`
    Ne,
    /// `<`
    Lt,
    /// `<=`
    Le,
    /// `>`
    Gt,
    /// `>=`
    Ge,
}

impl Op {
    /// Compares as Rust does.
    pub fn holds(self, left: &Value, right: &Value) -> bool {
        if left.is_nan() || right.is_nan() {
            return self == Self::Ne;
        }
        match self {
            Self::Eq => left == right,
            Self::Ne => left != right,
            Self::Lt => left < right,
            Self::Le => left <= right,
            Self::Gt => left > right,
            Self::Ge => left >= right,
        }
    }
}

/// Folds an integer into `-1..=2`. So few values make joins meet and recursions end.
pub fn wrap(value: i64) -> i64 {
    (value + 1).rem_euclid(4) - 1
}

/// The instant that an integer stands for in `after` and `during`.
pub fn instant(value: i64) -> u64 {
    (value + 1).unsigned_abs() * 2
}

/// The time at which a fact with these two fields expires.
pub fn expiry(b: i64, c: i64) -> u64 {
    (b + 2 * c + 4).rem_euclid(11).unsigned_abs()
}

/// How many best matches an integer asks for.
pub fn places(number: i64) -> usize {
    (number + 2).rem_euclid(4).unsigned_abs() as usize
}
