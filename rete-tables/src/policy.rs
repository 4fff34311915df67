//! What a table does when several rows fit.

use serde::{Deserialize, Serialize};

/// DMN's hit policy: which rows may fit the same input, and in what order they are given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Policy {
    /// No two rows may overlap.
    Unique,
    /// Rows may overlap if their outputs are the same.
    Any,
    /// The topmost row that fits wins.
    First,
    /// The row whose output ranks highest wins. An enum ranks its first variant highest.
    Priority,
    /// Every row that fits counts, from the top down.
    RuleOrder,
    /// Every row that fits counts, ranked as under [`Priority`](Self::Priority).
    OutputOrder,
    /// Every row that fits counts, and the order means nothing.
    Collect,
}

impl Policy {
    pub(crate) fn is_single_hit(self) -> bool {
        matches!(self, Self::Unique | Self::Any | Self::First | Self::Priority)
    }

    pub(crate) fn ranks_outputs(self) -> bool {
        matches!(self, Self::Priority | Self::OutputOrder)
    }

    /// Whether a row can be hidden by those before it.
    pub(crate) fn hides_rows(self) -> bool {
        matches!(self, Self::First | Self::Priority)
    }
}

/// How a DMN table under [`Policy::Collect`] makes one number of the rows that fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Aggregation {
    /// The sum of their outputs.
    Sum,
    /// The least output.
    Min,
    /// The greatest output.
    Max,
    /// How many they are.
    Count,
}
