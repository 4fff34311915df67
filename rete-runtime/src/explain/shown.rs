//! Facts and rules, as explanations and observers show them.

use alloc::string::String;
use core::fmt;

use crate::{FactId, plan::Rule};

/// A fact as it was at one moment. It prints as its text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct ShownFact {
    /// Which fact it is.
    #[cfg_attr(feature = "serde", serde(serialize_with = "as_text"))]
    pub id: FactId,
    /// What its `Debug` printed, up to 2,000 characters. For a type with no `Debug` it is the id, as in `Order#7`.
    pub text: String,
}

#[cfg(feature = "serde")]
fn as_text<S: serde::Serializer>(id: &FactId, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&alloc::format!("{id}"))
}

impl fmt::Display for ShownFact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        super::Line(&self.text).fmt(f)
    }
}

/// A rule, and where it is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct ShownRule {
    /// Its name.
    pub name: &'static str,
    /// Its file.
    pub file: &'static str,
    /// The line of its name.
    pub line: u32,
}

impl ShownRule {
    pub(crate) fn new(rule: &Rule) -> Self {
        Self { name: rule.name, file: rule.file, line: rule.line }
    }
}

impl fmt::Display for ShownRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` ({}:{})", self.name, self.file, self.line)
    }
}
