//! Facts and rules, as explanations and observers show them.

use alloc::string::String;
use core::fmt;

use crate::{FactId, plan::Rule};

/// A fact as it was at one moment. It prints as its text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ShownFact {
    /// Which fact it is.
    pub id: FactId,
    /// What its `Debug` printed. For a type with no `Debug` it is the id, as in `Order#7`.
    pub text: String,
}

impl fmt::Display for ShownFact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        super::Line(&self.text).fmt(f)
    }
}

/// A rule, and where it is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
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
