//! Planned joins. These types mirror the runtime's static tables, which document their fields.

use std::collections::BTreeSet;

use crate::{
    check::{Reads, Term, TypeId},
    plan::{Leaf, LeafId, NodeId, Route},
};

pub type AlphaId = u32;
pub type IndexId = u32;

#[derive(Default)]
pub struct Joins {
    pub alphas: Vec<Alpha>,
    pub indexes: Vec<Index>,
    pub nodes: Vec<Node>,
    pub eager: BTreeSet<NodeId>,
    pub sorted: Vec<Sorted>,
    pub queries: Vec<Query>,
    /// Each with the first rule that uses it.
    pub triggers: Vec<(Trigger, u32)>,
    /// The different ones in those.
    pub lookups: Vec<Lookup>,
    /// For each rule, one for each condition.
    pub steps: Vec<Vec<Descent>>,
    /// For each type, the way to its alpha memories.
    pub routes: Vec<Route>,
    /// The lookups that the routes make.
    pub cases: Vec<Leaf>,
    /// The two sides of each key that the compiler has to look at, to say whether they hash alike.
    pub pairs: Vec<[Term; 2]>,
}

#[derive(Default)]
pub struct Alpha {
    pub ty: TypeId,
    /// Its place among the alpha memories of its type.
    pub bit: usize,
    pub test: Option<LeafId>,
    pub reads: Reads,
    pub tested: Reads,
    pub retested: Reads,
    pub readers: BTreeSet<NodeId>,
    /// Each node with the number of its gate.
    pub gated: Vec<(NodeId, usize)>,
    pub indexes: BTreeSet<IndexId>,
    pub has_witnesses: bool,
    pub is_queried: bool,
    pub caption: String,
}

pub struct Index {
    pub key: Option<LeafId>,
    /// With the type that they are fields of.
    pub fields: Option<(TypeId, Reads)>,
    pub class: u32,
    pub list: u32,
    pub caption: String,
}

#[derive(Clone, Copy, Debug, Hash, PartialEq)]
pub enum Input {
    Alpha(AlphaId),
    Tokens(NodeId),
}

#[derive(Default)]
pub struct Node {
    pub inputs: Vec<Input>,
    pub join: Option<Join>,
    pub alternative: Option<Alternative>,
    pub check: Option<Check>,
    pub rule: Option<u32>,
    pub readers: BTreeSet<NodeId>,
    pub caption: String,
}

impl Node {
    pub fn negation(&self) -> Option<&Negation> {
        if let Some(Check::Negation(negation)) = &self.check { Some(negation) } else { None }
    }

    pub fn joins(&self) -> impl Iterator<Item = &Join> {
        let stored = if let Some(Alternative::Stored(_, join)) = &self.alternative { Some(join) } else { None };
        self.join.iter().chain(stored)
    }

    pub fn joins_mut(&mut self) -> impl Iterator<Item = &mut Join> {
        let stored = if let Some(Alternative::Stored(_, join)) = &mut self.alternative { Some(join) } else { None };
        self.join.iter_mut().chain(stored)
    }
}

pub struct Join {
    pub trigger: u32,
    pub probes: Vec<Probe>,
    pub tests: Vec<LeafId>,
    /// Whether it runs only after a switch to beta memories.
    pub is_spare: bool,
}

pub enum Alternative {
    Stored(Vec<Input>, Join),
    Inlined(u32),
}

pub struct Probe {
    pub input: Input,
    pub position: u32,
    pub index: IndexId,
    /// The index to scan instead, unless the sides of all these pairs hash alike.
    pub fallback: Option<(IndexId, Vec<usize>)>,
    pub key: Option<LeafId>,
    /// A column, and a hash of the index on that column's fact that would have the bucket.
    pub wish: Option<(u32, u64)>,
    pub shortcut: Option<(u32, IndexId)>,
    pub range: Option<Range>,
}

pub struct Range {
    pub order: LeafId,
    pub bound: LeafId,
    pub above: bool,
    pub inclusive: bool,
    pub caption: String,
}

pub enum Check {
    Negation(Box<Negation>),
    Timer { start: LeafId, end: Option<LeafId>, text: String },
}

pub struct Negation {
    pub is_exists: bool,
    pub probe: Probe,
    pub test: Option<LeafId>,
    pub tests_only_keys: bool,
    pub reverse: Option<Probe>,
    pub text: String,
}

/// The loops of a join. They name probes by their numbers, so joins that differ only in their inputs share them.
#[derive(Clone, Hash)]
pub struct Trigger {
    /// For each input, whether it has tokens, and the type of each fact in an entry if that is fixed.
    pub inputs: Vec<(bool, Vec<Option<TypeId>>)>,
    /// For each input, the loops that start from its new entries, outermost first.
    pub nests: Vec<Vec<Loop>>,
    /// With no input, the tests of the one empty row.
    pub tests: Vec<LeafId>,
    /// If not, its loops have no lookups, and each test is a place among those of the join.
    pub is_specialised: bool,
}

#[derive(Clone, Hash, PartialEq)]
pub struct Lookup {
    pub ty: TypeId,
    pub index: IndexId,
    pub key: LeafId,
    pub shortcut: Option<(u32, IndexId)>,
    /// Those whose sides have to hash alike.
    pub pairs: Vec<usize>,
}

#[derive(Clone, Hash)]
pub struct Loop {
    pub input: u32,
    /// None for the seeds.
    pub probe: Option<u32>,
    /// What it has compiled in, if it looks facts up by a key.
    pub lookup: Option<Lookup>,
    pub tests: Vec<LeafId>,
}

/// The runtime's `Step`.
pub struct Descent {
    pub part: u32,
    pub kind: DescentKind,
    pub test: Option<LeafId>,
}

#[derive(Clone, Copy)]
pub enum DescentKind {
    Members(AlphaId),
    Facts(AlphaId),
    Search(NodeId, u32),
    Filter,
    Check(NodeId),
}

pub struct Sorted {
    pub alpha: AlphaId,
    pub key: Option<LeafId>,
    /// It has no key unless the sides of all these hash alike.
    pub pairs: Vec<usize>,
    pub order: Option<LeafId>,
    pub query: u32,
    pub caption: String,
}

/// The loops of a query. Its leaves may name its parameters, and so are written within it.
pub struct Query {
    pub steps: Vec<QueryStep>,
    /// Those of the variables in its result.
    pub values: Vec<Term>,
}

pub enum QueryStep {
    Test(Leaf),
    /// Adds each fact of a type that the last search finds, if each of the others finds one.
    Each(TypeId, Vec<Look>),
    /// Passes a row by whether each search finds a fact.
    Any(Vec<Look>, bool),
}

/// One search of a sorted index.
pub struct Look {
    pub index: u32,
    pub key: Option<Leaf>,
    /// The lower, and the upper.
    pub limits: [Option<Limit>; 2],
    /// Tests the row with the fact at its end.
    pub test: Option<Leaf>,
}

pub struct Limit {
    pub order: Leaf,
    pub inclusive: bool,
}
