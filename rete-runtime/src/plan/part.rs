//! What a match is made of, which decides its age and its explanation.

use super::NodeId;

/// One ingredient of a match, in the order written.
pub enum Part {
    /// A fact, by its slot.
    Fact {
        /// Where the slot is.
        column: u32,
        /// Its type.
        ty: u32,
        /// The alpha memory that it came from.
        alpha: u32,
    },
    /// An element of a `for`.
    Element {
        /// Where it begins.
        column: u32,
    },
    /// The branch that an `either` took.
    Either {
        /// Where its group is.
        column: u32,
        /// The collector of that.
        collector: u32,
        /// Whether several branches may hold one match.
        merged: bool,
        /// The branches.
        arms: &'static [Arm],
    },
    /// A `by` group.
    Group {
        /// Where the group is.
        column: u32,
        /// The collector of that.
        collector: u32,
        /// What its members are made of.
        members: &'static [Part],
    },
    /// The match that `highest` or `lowest` chose.
    Best {
        /// Where the group is.
        column: u32,
        /// The collector of that.
        collector: u32,
        /// What that match is made of.
        parts: &'static [Part],
        /// The condition as written.
        text: &'static str,
    },
    /// The value of an aggregate.
    Value {
        /// Where the group is.
        column: u32,
        /// The collector of that.
        collector: u32,
        /// Its place among the accumulators of that.
        accumulator: u32,
        /// The condition as written.
        text: &'static str,
    },
    /// A condition that holds no fact: `not`, `exists`, `forall` or a time.
    Holds {
        /// The condition as written.
        text: &'static str,
        /// For an `exists`, the way to a match of it.
        witness: Option<Witness>,
    },
}

impl Part {
    /// The most stamps that it can hold.
    pub(crate) fn stamps(&self) -> usize {
        let sum = |parts: &[Self]| parts.iter().map(Self::stamps).sum();
        match self {
            Self::Fact { .. } => 1,
            Self::Best { parts, .. } => sum(parts),
            Self::Either { arms, .. } => arms.iter().map(|arm| sum(arm.parts)).max().unwrap_or(0),
            _ => 0,
        }
    }

    /// The most numbers that its age can take.
    pub(crate) fn ages(&self) -> usize {
        let sum = |parts: &[Self]| parts.iter().map(Self::ages).sum();
        match self {
            Self::Fact { .. } | Self::Element { .. } => 1,
            Self::Best { parts, .. } | Self::Group { members: parts, .. } => sum(parts),
            Self::Either { arms, .. } => 1 + arms.iter().map(|arm| sum(arm.parts)).max().unwrap_or(0),
            Self::Value { .. } | Self::Holds { .. } => 0,
        }
    }

    /// Its column, unless it only holds.
    pub(crate) fn column(&self) -> Option<u32> {
        match *self {
            Self::Fact { column, .. }
            | Self::Element { column }
            | Self::Either { column, .. }
            | Self::Group { column, .. }
            | Self::Best { column, .. }
            | Self::Value { column, .. } => Some(column),
            Self::Holds { .. } => None,
        }
    }

    /// Whether it, or a part of it that is part of the match, passes a test.
    pub(crate) fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::Best { parts, .. } => parts.iter().any(|part| part.any(test)),
                Self::Either { arms, .. } => arms.iter().flat_map(|arm| arm.parts).any(|part| part.any(test)),
                _ => false,
            }
    }
}

/// Where explanations find a match that bears out an `exists`.
#[derive(Clone, Copy)]
pub enum Witness {
    /// In the index of a negation.
    Fact {
        /// The node that checks it.
        node: NodeId,
        /// Where the row that it probes with starts.
        column: u32,
    },
    /// Among the members of a group.
    Member {
        /// Where the group is.
        column: u32,
        /// The collector of that.
        collector: u32,
    },
}

/// One branch of an `either`.
pub struct Arm {
    /// Whether its matches merge with no others, since they hold a `by` group whose key stays inside.
    pub is_apart: bool,
    /// What its matches are made of.
    pub parts: &'static [Part],
}
