//! The nodes and edges of a picture.

use alloc::{string::String, vec::Vec};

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
    /// What the matcher knows it by.
    pub(crate) id: u32,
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

impl Graph {
    /// Adds a node, and gives it as the one feeder of what follows.
    pub(crate) fn add(&mut self, node: Node, feeders: &[usize]) -> Vec<usize> {
        let to = self.nodes.len();
        let distinct = feeders.iter().enumerate().filter(|&(at, from)| !feeders[..at].contains(from));
        self.edges.extend(distinct.map(|(_, &from)| Edge { from, to }));
        self.nodes.push(node);
        Vec::from([to])
    }
}
