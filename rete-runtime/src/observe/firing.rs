//! One firing, as data.

use alloc::{format, vec::Vec};
use core::fmt;

use crate::explain::{ShownFact, ShownRule, write_list};

/// A match that has fired, and what its action did. It prints as a tree.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Firing {
    /// Its place among the engine's firings, from 1.
    pub number: u64,
    /// The engine's clock.
    pub time: u64,
    /// The rule.
    pub rule: ShownRule,
    /// The facts that it matched, as the action saw them, in the order of their patterns.
    pub facts: Vec<ShownFact>,
    /// The action's net changes, in the order in which it first touched each fact.
    pub changes: Vec<Change>,
    /// Whether the action ended the run with `halt!`.
    pub halted: bool,
}

/// What an action did to one fact.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "snake_case"))]
pub enum Change {
    /// It stated the fact.
    Inserted(ShownFact),
    /// It gave the fact another value.
    Modified {
        /// The fact as it was.
        before: ShownFact,
        /// The fact as it is.
        after: ShownFact,
        /// The fields that differ.
        fields: Vec<&'static str>,
    },
    /// It took the fact back.
    Retracted(ShownFact),
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Inserted(fact) => write!(f, "inserted {fact}"),
            Self::Modified { after, fields, .. } if fields.is_empty() => write!(f, "modified {after}"),
            Self::Modified { after, fields, .. } => write!(f, "modified {}: {after}", fields.join(", ")),
            Self::Retracted(fact) => write!(f, "retracted {fact}"),
        }
    }
}

impl fmt::Display for Firing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "firing {}: {}", self.number, self.rule)?;
        let facts = self.facts.iter().map(|fact| format!("matched {fact}"));
        let changes = self.changes.iter().map(|change| format!("{change}"));
        write_list(f, "", facts.chain(changes).chain(self.halted.then(|| "halted".into())))
    }
}
