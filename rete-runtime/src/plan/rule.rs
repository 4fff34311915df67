//! Rules: their conditions as written, and what they do with their matches.

use super::{Leaf, NodeId, Part};

/// A rule or query.
pub struct Rule {
    /// Its name.
    pub name: &'static str,
    /// Its doc comment.
    pub doc: &'static str,
    /// The file in which it is written.
    pub file: &'static str,
    /// The line of its name.
    pub line: u32,
    /// Its group.
    pub group: Option<u32>,
    /// Its last node.
    pub end: NodeId,
    /// What a match is made of.
    pub parts: &'static [Part],
    /// Makes again the calls on whole facts that the match in the row `left` made, if it made any.
    pub calls: Option<Leaf>,
    /// Whether the births in a match's row are not enough to order it and to know it again.
    pub is_keyed: bool,
    /// Its conditions, in the order written.
    pub conditions: &'static [Condition],
    /// For each slot in the name of a match, the condition that fills it, as written.
    pub slots: &'static [&'static str],
    /// What it does with its matches.
    pub effect: Effect,
}

/// One of a rule's conditions.
pub struct Condition {
    /// The condition as written.
    pub text: &'static str,
    /// Its line.
    pub line: u32,
    /// Which of the rule's steps counts its matches.
    pub step: u32,
    /// The first later condition whose count takes in those. Up to there they multiply the rule's.
    pub until: Option<u32>,
}

/// What a rule does with its matches.
pub enum Effect {
    /// Runs an action.
    Act(Action),
    /// Concludes facts.
    Infer(Inference),
    /// Adds to the salience of these rules.
    Prefer(&'static [u32], i64),
    /// Hides the matches of these rules.
    Block(&'static [u32]),
    /// Answers a query.
    Answer,
}

/// How a rule with an action takes part in the agenda.
pub struct Action {
    /// Its salience, if that is a literal.
    pub salience: i64,
    /// Else how it is computed.
    pub computed: Option<ComputedSalience>,
    /// The highest salience that it can have, with all that meta-rules may add.
    pub ceiling: i64,
    /// How much it tests.
    pub specificity: u32,
    /// Whether it is `#[once]`.
    pub once: bool,
    /// Whether it is `#[auto_focus]`.
    pub auto_focus: bool,
    /// Whether it has a `need`.
    pub need: bool,
    /// Whether its joins run an expression of the user's, other than a cast or `handle!`, and so may panic.
    pub runs_code: bool,
    /// Under `#[once]`, one for each `by` group in a match.
    pub anchors: &'static [Anchor],
}

/// Tells for how long a `by` group lasts, whatever changes in the facts before it. `#[once]` marks rest on that.
pub struct Anchor {
    /// The group's slot in the name of a match.
    pub slot: u32,
    /// The slots of all that it is formed for.
    pub owners: &'static [u32],
    /// Has a group for each such owner and key.
    pub collector: u32,
    /// Visits the key of a match.
    pub key: Leaf,
    /// Where each level of nesting ends among the parts of an owner.
    pub levels: &'static [u32],
}

/// How an `infer` rule takes part in its stratum.
pub struct Inference {
    /// Each head's type, and the leaf that proposes the fact to its store.
    pub heads: &'static [(u32, Leaf)],
    /// The stratum's `Repair` node.
    pub repair: NodeId,
    /// The stratum's `Announce` node.
    pub announce: NodeId,
    /// Whether it can feed itself.
    pub recursive: bool,
    /// The written rule that it stands for, and is disabled with.
    pub written: u32,
}

/// A salience that depends on the match.
#[derive(Clone, Copy)]
pub struct ComputedSalience {
    /// Computes it for the row `left`.
    pub leaf: Leaf,
    /// The part of the rule that has its variables.
    pub part: u32,
    /// The column of the one fact that gives it, if that can be done before the fact has a match.
    pub column: Option<u32>,
}
