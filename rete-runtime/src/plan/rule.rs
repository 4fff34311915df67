//! Rules: their conditions as written, and what they do with their matches.

use super::{Leaf, NodeId, Part};

/// A rule or query.
pub struct Rule {
    /// Its name.
    pub name: &'static str,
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
    /// Its conditions, in the order written.
    pub conditions: &'static [Condition],
    /// For each slot in the name of a match, the condition that fills it, as written.
    pub slots: &'static [&'static str],
    /// What it does with its matches.
    pub effect: Effect,
}

/// Where one of a rule's conditions is checked.
pub struct Condition {
    /// The condition as written.
    pub text: &'static str,
    /// Its line.
    pub line: u32,
    /// The first later condition whose node builds on its matches. Up to there they multiply the rule's.
    pub until: Option<u32>,
    /// The node that checks it.
    pub node: NodeId,
    /// Its number among the conditions fused into that node's test, from 1.
    pub stage: u32,
    /// Whether the node's probes use only this condition and earlier ones.
    pub probed: bool,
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
    /// How much it tests.
    pub specificity: u32,
    /// Whether it is `#[once]`.
    pub once: bool,
    /// Whether it is `#[auto_focus]`.
    pub auto_focus: bool,
    /// Whether it has a `need`.
    pub need: bool,
    /// Whether it is lazy only while none of its fired matches lives, since a `not` or `exists` can renew those.
    pub vigilant: bool,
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
