//! What a match is made of, which decides its age and its explanation.

use super::{Leaf, NodeId};

/// What orders the matches of a rule.
pub struct Ranking {
    /// What a match is made of.
    pub parts: &'static [Part],
    /// Computes the salience, if it is not a literal.
    pub salience: Option<Leaf>,
    /// Whether `parts` holds the rule's first pattern.
    pub leads: bool,
}

/// One ingredient of a match, in the order written.
pub enum Part {
    /// A fact, by its slot.
    Fact {
        /// Where the slot is.
        column: u32,
        /// Its type.
        ty: u32,
        /// The source that holds its stamp.
        source: NodeId,
    },
    /// An element of a `for`.
    Element {
        /// Where it begins.
        column: u32,
    },
    /// The branch that an `either` took.
    Either {
        /// Where the group, or the branch's port, is.
        column: u32,
        /// Whether it is a group.
        merged: bool,
        /// The branches.
        arms: &'static [Arm],
    },
    /// A `by` group.
    Group {
        /// Where the reduction is.
        column: u32,
        /// The `Reduce` node, whose input holds the groups.
        reduce: NodeId,
        /// What its members are made of.
        members: &'static [Part],
    },
    /// The match that `highest` or `lowest` chose.
    Best {
        /// Where the reduction is.
        column: u32,
        /// What that match is made of.
        parts: &'static [Part],
        /// The condition as written.
        text: &'static str,
    },
    /// The value of an aggregate.
    Value {
        /// Where the reduction is.
        column: u32,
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
    /// In the index of a join.
    Entry {
        /// The join.
        join: NodeId,
        /// Where the row that it probes with starts.
        column: u32,
    },
    /// Among the members of a reduction.
    Member {
        /// Where the reduction is.
        column: u32,
    },
}

/// One branch of an `either`.
pub struct Arm {
    /// Whether its matches merge with no others, since they hold a `by` group whose key stays inside.
    pub is_apart: bool,
    /// What its matches are made of.
    pub parts: &'static [Part],
}
