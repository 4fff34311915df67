//! Finds what kind of value a type holds by offering it samples, so that any crate's decimals and dates will do.

use std::cell::Cell;

use serde::de::DeserializeOwned;

use super::{Asked, Plain};

/// How the values of a column are written.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Integer,
    /// A float or a decimal.
    Fraction,
    Bool,
    Date,
    /// A string, or a type that parses one.
    Text,
    Variant(&'static [&'static str]),
}

impl Kind {
    pub fn of<T: DeserializeOwned>() -> Option<Self> {
        Self::probe(&|plain| T::deserialize(plain).is_ok())
    }

    /// The kind of whatever `accepts` deserializes, unless no cell can hold that.
    pub fn probe(accepts: &dyn Fn(Plain<'_>) -> bool) -> Option<Self> {
        let asked = Cell::default();
        let accepts = |sample: &str| accepts(Plain { text: Some(sample), asked: &asked });
        let accepts_a_word = accepts("x");
        match asked.get() {
            Asked::Bool => Some(Self::Bool),
            Asked::Integer => Some(Self::Integer),
            Asked::Float => Some(Self::Fraction),
            Asked::Text if accepts_a_word => Some(Self::Text),
            Asked::Text if accepts("2024-01-31") => Some(Self::Date),
            Asked::Text if ["0.5", "1.5", "1000.5"].into_iter().any(accepts) => Some(Self::Fraction),
            Asked::Text | Asked::Char => Some(Self::Text),
            Asked::Variant(names) => names.iter().all(|name| accepts(name)).then_some(Self::Variant(names)),
            Asked::Struct(_) | Asked::Other => None,
        }
    }

    /// Every value, if they can be listed.
    pub fn all_values(self) -> Option<&'static [&'static str]> {
        match self {
            Self::Bool => Some(&["false", "true"]),
            Self::Variant(names) => Some(names),
            _ => None,
        }
    }

    pub fn is_number(self) -> bool {
        matches!(self, Self::Integer | Self::Fraction)
    }
}
