//! The static tables in which `rules!` describes its joins.

use super::store::{Fields, Gates, NodeSet};
use crate::{
    fact::Mask,
    plan::{Leaf, NodeId, Plan},
};

/// The memories and joins of a rule set.
pub struct JoinPlan {
    /// Its types and rules.
    pub plan: &'static Plan,
    /// The alpha memories.
    pub alphas: &'static [Alpha],
    /// The indexes, of facts and of tokens.
    pub indexes: &'static [Index],
    /// Those that queries search.
    pub sorted: &'static [Sorted],
    /// The nodes, each after its inputs. Those in which rules end are in firing order, group by group.
    pub nodes: &'static [Node],
    /// Those that have a timer or lead to one. They take their turns in every cycle, since anyone may ask for the next deadline.
    pub eager: NodeSet,
    /// For each rule, a step for each of its conditions.
    pub steps: &'static [&'static [Step]],
}

/// The facts of one type that pass the tests which need no other fact.
pub struct Alpha {
    /// Its number.
    pub id: u32,
    /// The type.
    pub ty: u32,
    /// Its place among the alpha memories of that.
    pub bit: u32,
    /// The fields whose change makes a fact new to it.
    pub reads: Fields,
    /// Those among them after whose change it tests a fact again.
    pub tested: Fields,
    /// Those that reach users' code, which may tell equal values apart.
    pub retested: Mask,
    /// The nodes that have it as an input.
    pub readers: NodeSet,
    /// The nodes that sleep while it is empty.
    pub gated: Gates,
    /// The indexes that its members are looked up in.
    pub indexes: &'static [u32],
    /// Whether a `not` or an `exists` is among those who look.
    pub has_witnesses: bool,
    /// Whether a query searches it.
    pub is_queried: bool,
    /// What pictures say of it.
    pub caption: &'static str,
}

/// Lists facts of one type, or the tokens of one node, by a hash.
pub struct Index {
    /// Hashes the entry `left`. With none, all entries share a bucket.
    pub key: Option<Leaf>,
    /// The fields of a fact that the key is made of. One that is computed has none, and serves one alpha memory.
    pub fields: Option<Mask>,
    /// The indexes of one class share their buckets, so a fact in one leads to the others with no hashing.
    pub class: u32,
    /// The place of its list in those.
    pub list: u32,
    /// What pictures say of it.
    pub caption: &'static str,
}

/// Lists the members of an alpha memory by a hash, and in order.
#[derive(Clone, Copy)]
pub struct Sorted {
    /// The alpha memory.
    pub alpha: u32,
    /// Hashes the fact `left`. With none, all facts share a bucket.
    pub key: Option<Leaf>,
    /// Orders the fact `left` against the fact `right`. With none, the oldest comes first.
    pub order: Option<Leaf>,
    /// The first query that searches it, by its place among the rules.
    pub query: u32,
    /// What pictures say of it.
    pub caption: &'static str,
}

/// A memory that a node reads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Input {
    /// An alpha memory.
    Alpha(u32),
    /// The beta memory of a node.
    Tokens(NodeId),
}

/// Makes rows from one entry of each of its inputs.
pub struct Node {
    /// In the order of their facts in a row.
    pub inputs: &'static [Input],
    /// How it combines them. With none they share no variable, and it makes their product.
    pub join: Option<Join>,
    /// Another way to the same rows.
    pub alternative: Option<Alternative>,
    /// A last condition, which is decided on the rows that it finds.
    pub check: Option<Check>,
    /// The rule whose activations its rows are. With none they are tokens for other nodes.
    pub rule: Option<u32>,
    /// The nodes that have it as an input.
    pub readers: NodeSet,
    /// Its conditions but the check, unless it only hands its input on.
    pub caption: &'static str,
}

/// A generated nest of loops.
pub struct Join {
    /// The number of the generated function.
    pub trigger: u32,
    /// The searches that it makes.
    pub probes: &'static [Probe],
    /// The tests that it makes, unless they are compiled into it.
    pub tests: &'static [Leaf],
}

/// Of a node's two ways, it starts with the one that needs fewer beta memories. Those of the other serve it alone.
#[derive(Clone, Copy)]
pub enum Alternative {
    /// A join of many patterns has this one of the last with the tokens of the others.
    Stored(&'static [Input], &'static Join),
    /// A product can itself run the loops of the join at this place among its inputs.
    Inlined(u32),
}

/// One search of a memory, for what fits the row `left`.
pub struct Probe {
    /// The memory.
    pub input: Input,
    /// Its place among the node's inputs.
    pub position: u32,
    /// The index that it is searched through.
    pub index: u32,
    /// Hashes the key of the row.
    pub key: Option<Leaf>,
    /// A column of the row, and an index whose bucket for that fact is the one wanted.
    pub shortcut: Option<(u32, u32)>,
    /// Narrows a large bucket.
    pub range: Option<&'static Range>,
}

/// The constants of a [`Probe`] of facts by a key, which its loop has compiled in.
#[derive(Clone, Copy)]
pub struct Lookup {
    /// The type of the facts.
    pub ty: u32,
    /// Whether that has at most 64 alpha memories.
    pub is_narrow: bool,
    /// As in the probe.
    pub index: u32,
    /// As in the probe.
    pub shortcut: Option<(u32, u32)>,
    /// As in the index.
    pub class: u32,
    /// As in the index.
    pub list: u32,
}

/// A comparison between the entries of a memory and a row.
pub struct Range {
    /// Orders the entry `left` against the entry `right`.
    pub order: Leaf,
    /// Orders the entry `right` against the row `left`.
    pub bound: Leaf,
    /// Whether the entry must be the greater.
    pub above: bool,
    /// Whether it may be equal.
    pub inclusive: bool,
    /// The value of the entry, as a picture shows it.
    pub caption: &'static str,
}

/// A condition that adds no fact, and may change while the facts of a row stay as they are.
#[derive(Clone, Copy)]
pub enum Check {
    /// `not` or `exists`.
    Negation(&'static Negation),
    /// `after` or `during`.
    Timer(Timer),
}

/// The times between which the row `left` passes.
#[derive(Clone, Copy)]
pub struct Timer {
    /// The first.
    pub start: Leaf,
    /// The one after the last, if there is a last.
    pub end: Option<Leaf>,
    /// The condition as written.
    pub text: &'static str,
}

/// A `not` or an `exists` over one pattern. A fact that fits a row is its *witness*.
pub struct Negation {
    /// Whether a row passes with a witness, and not without.
    pub is_exists: bool,
    /// Finds the facts that may be witnesses of a row.
    pub probe: Probe,
    /// Tests the row `left` with the fact `right`.
    pub test: Option<Leaf>,
    /// Whether that tests the key alone, so that rows with one witness have all others in common.
    pub tests_only_keys: bool,
    /// If there is a range, finds the rows that a fact may be a witness of.
    pub reverse: Option<Probe>,
    /// The condition as written.
    pub text: &'static str,
}

/// How one condition is matched from the top down.
pub struct Step {
    /// Which of the rule's independent parts it belongs to.
    pub part: u32,
    /// What it does to a row of that part.
    pub kind: StepKind,
    /// Tests the row `left` that results.
    pub test: Option<Leaf>,
}

/// What a [`Step`] does.
#[derive(Clone, Copy)]
pub enum StepKind {
    /// Adds each member of an alpha memory.
    Members(u32),
    /// Adds each fact of the type of an alpha memory that tests later conditions too.
    Facts(u32),
    /// Adds each fact that the probe with this number finds.
    Search(NodeId, u32),
    /// Adds nothing.
    Filter,
    /// Decides the check of a node.
    Check(NodeId),
}
