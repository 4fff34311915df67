//! The nodes and edges of a picture.

use alloc::{format, string::String, vec::Vec};

use crate::plan::NodeId;

/// A rule set's network.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Graph {
    /// The name of the rule set.
    pub name: &'static str,
    /// The nodes, each after all that feed it.
    pub nodes: Vec<Node>,
    /// The ways along which matches flow.
    pub edges: Vec<Edge>,
}

/// Leads from one position in [`Graph::nodes`] to a later one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Edge {
    /// The node that feeds.
    pub from: usize,
    /// The node that is fed.
    pub to: usize,
}

/// One step of matching.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Node {
    /// What it does.
    pub kind: NodeKind,
    /// What it does it with: the tests of a source, the key of an index, a condition as the first of its
    /// rules writes it, or the effect of a rule. It may be empty.
    pub text: String,
    /// The rules that use it. There are none if only queries do.
    pub rules: Vec<&'static str>,
    /// The node of the plan that it shows.
    pub(crate) id: NodeId,
}

/// What a node does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NodeKind {
    /// Holds the one empty match from which conditions with no leading pattern start.
    Start,
    /// Holds the facts of this type that pass a pattern's own tests.
    Source(&'static str),
    /// Files its input for joins to look up. If it is neither hashed nor ordered, they scan it.
    Index {
        /// Whether it serves equalities.
        hashed: bool,
        /// Whether it serves comparisons.
        ordered: bool,
    },
    /// Extends each match by what it finds in an index.
    Join,
    /// Passes a match for which there is nothing.
    Not,
    /// Passes a match for which there is anything.
    Exists,
    /// An `if` or `let` that is not part of the node before it.
    Test,
    /// A `for`.
    For,
    /// An `after` or `during`.
    Timer,
    /// Groups matches, for `by` or so that those that agree share a nested condition.
    Group,
    /// Unites the branches of an `either`.
    Either,
    /// An aggregate, `highest` or `lowest`.
    Aggregate,
    /// Where the rule of this name ends.
    Rule(&'static str),
}

/// The characters after which a label's text is wrapped.
const COLUMNS: usize = 30;
/// The lines after which it is cut short.
const LINES: usize = 6;

impl Node {
    /// Whether several rules use it.
    pub(super) fn is_shared(&self) -> bool {
        self.rules.len() > 1
    }

    /// The lines that stand in its box: its kind, its text, and who shares it.
    pub(crate) fn label(&self) -> Vec<String> {
        let mut lines: Vec<String> = Vec::new();
        for word in self.text.split_whitespace() {
            let word: String = word.chars().map(|c| if c.is_control() { '\u{FFFD}' } else { c }).collect();
            match lines.last_mut() {
                Some(line) if word == "}" || line.chars().count() + word.chars().count() < COLUMNS => {
                    line.extend([" ", &word])
                }
                _ => lines.push(word),
            }
        }
        if lines.len() > LINES {
            lines.splice(LINES - 1.., ["…".into()]);
        }
        lines.insert(0, format!("{}", self.kind));
        match self.rules.len() {
            0 => lines.push("for queries".into()),
            1 => {}
            count => lines.push(format!("shared by {count} rules")),
        }
        lines
    }
}
