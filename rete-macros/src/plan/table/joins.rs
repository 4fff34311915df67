//! The memories and the nodes.

use std::collections::{BTreeMap, BTreeSet};

use super::{AlphaId, Collector, IndexId, Leaf, LeafId, Lookup, NodeId, Route, Trigger};
use crate::check::{Reads, Term, TypeId};

#[derive(Default)]
pub struct Joins {
    pub collectors: Vec<Collector>,
    pub alphas: Vec<Alpha>,
    pub indexes: Vec<Index>,
    pub nodes: Vec<Node>,
    pub eager: BTreeSet<NodeId>,
    pub sorted: Vec<Sorted>,
    /// Each with the first rule that uses it.
    pub triggers: Vec<(Trigger, u32)>,
    /// The different ones in those.
    pub lookups: Vec<Lookup>,
    /// For each type, the way to its alpha memories.
    pub routes: Vec<Route>,
    /// The lookups that the routes make.
    pub cases: Vec<Leaf>,
    /// The two sides of each key that the compiler has to look at, to say whether they hash alike.
    pub pairs: Vec<[Term; 2]>,
    /// For each type that has any, what the tests that remember their verdicts mean.
    pub verdicts: BTreeMap<TypeId, Vec<u64>>,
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
    pub is_watched: bool,
    /// Whether its members are the results of a collector.
    pub is_of_results: bool,
    /// Whether rules infer its type, and whether it then serves `infer` rules.
    pub is_inferable: bool,
    pub infers: bool,
    pub may_be_barred: bool,
    pub caption: String,
}

pub struct Index {
    pub key: Option<LeafId>,
    /// With the type that they are fields of.
    pub fields: Option<(TypeId, Reads)>,
    pub class: u32,
    pub list: u32,
    /// Whether it lists reference data, and so has its buckets to itself.
    pub is_shared: bool,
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
    pub work: Work,
    pub is_dependent: bool,
    pub alternative: Option<Alternative>,
    pub check: Option<Check>,
    pub rule: Option<u32>,
    pub readers: BTreeSet<NodeId>,
    pub caption: String,
}

#[derive(Default)]
pub enum Work {
    Join(Join),
    #[default]
    Product,
    Unroll(LeafId),
    Collect(u32),
    Steer,
    Repair,
    Announce,
    Publish,
}

impl Node {
    pub fn negation(&self) -> Option<&Negation> {
        if let Some(Check::Negation(negation)) = &self.check { Some(negation) } else { None }
    }

    pub fn joins(&self) -> impl Iterator<Item = &Join> {
        let stored = if let Some(Alternative::Stored(_, join)) = &self.alternative { Some(join) } else { None };
        (if let Work::Join(join) = &self.work { Some(join) } else { None }).into_iter().chain(stored)
    }

    pub fn joins_mut(&mut self) -> impl Iterator<Item = &mut Join> {
        let stored = if let Some(Alternative::Stored(_, join)) = &mut self.alternative { Some(join) } else { None };
        (if let Work::Join(join) = &mut self.work { Some(join) } else { None }).into_iter().chain(stored)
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

#[derive(Hash)]
pub struct Probe {
    pub input: Input,
    pub index: IndexId,
    /// The index to scan instead, unless the sides of all these pairs hash alike.
    pub fallback: Option<(IndexId, Vec<usize>)>,
    pub key: Option<LeafId>,
    /// A column, and a hash of the index on that column's fact that would have the bucket.
    pub wish: Option<(u32, u64)>,
    pub shortcut: Option<(u32, IndexId)>,
    pub range: Option<Bounds>,
}

#[derive(Hash)]
pub struct Bounds {
    pub order: LeafId,
    pub bound: LeafId,
    pub above: bool,
    pub inclusive: bool,
    pub end: Option<End>,
    pub caption: String,
}

#[derive(Clone, Copy, Hash)]
pub struct End {
    pub bound: LeafId,
    pub above: bool,
    pub inclusive: bool,
    pub order: Option<LeafId>,
}

pub enum Check {
    Negation(Box<Negation>),
    Timer { start: LeafId, end: Option<LeafId>, text: String },
}

pub struct Negation {
    pub is_exists: bool,
    pub stages: Vec<Stage>,
    pub choice: Option<Choice>,
    pub reverse: Option<Probe>,
    /// The column whose fact it may bar.
    pub bars: Option<u32>,
    pub text: String,
}

pub struct Stage {
    pub probe: Probe,
    pub test: Option<LeafId>,
    pub shares_witnesses: bool,
}

pub struct Choice {
    pub rank: LeafId,
    /// What it ranks by, whose type says whether any two can be compared.
    pub value: Term,
    pub tests_only_links: bool,
}

pub struct Sorted {
    pub alpha: AlphaId,
    pub key: Option<LeafId>,
    /// It has no key unless the sides of all these hash alike.
    pub pairs: Vec<usize>,
    pub order: Option<LeafId>,
    pub by_age: bool,
    pub query: u32,
    pub caption: String,
}
