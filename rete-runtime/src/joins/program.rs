//! A plan made ready to run: who reads each memory, and where each list lies in a bucket.

use alloc::{boxed::Box, vec::Vec};
use core::ops::Range;

use super::{
    plan::{self, Input, JoinPlan},
    store::{Fields, NodeSet, Schedule, ViewOf},
};
use crate::{
    fact::Mask,
    plan::{Leaf, NodeId},
};

/// Numbers the alpha memories, and after them the nodes.
pub type MemoryId = u32;

/// A plan, with what follows from it. Each step of matching finds all that it needs in one place.
pub struct Program {
    pub(super) plan: &'static JoinPlan,
    pub(super) types: Vec<Type>,
    pub(super) alphas: Vec<Alpha>,
    pub(super) nodes: Vec<Node>,
    pub(super) rules: Vec<Rule>,
    /// For each memory, how many rules need it.
    pub(super) users: Vec<u32>,
    pub(super) guards: Vec<Guard>,
    pub(super) classes: Vec<Class>,
    pub(super) indexes: Vec<Index>,
    /// For each index of facts, the bits of the alpha memories that it serves.
    pub(super) indexed: Vec<Vec<u64>>,
    /// The nodes of the ungrouped rules, and then of each group.
    pub(super) tiers: Vec<Range<NodeId>>,
    /// That of an engine with no facts.
    pub(super) schedule: Schedule,
}

#[derive(Clone, Default)]
pub(super) struct Type {
    /// In the order of their bits in a fact's record.
    pub alphas: Vec<u32>,
    /// Each with the fields of its key.
    pub indexes: Vec<(Index, Fields)>,
    /// All that a write can change.
    pub fields: Mask,
    pub retested: Mask,
}

/// A memory, as its readers see it.
#[derive(Clone, Copy)]
pub(super) struct Source {
    pub id: MemoryId,
    /// The type of its facts, unless its entries are rows.
    pub ty: Option<u32>,
    /// The fields whose change outdates an entry. They include the form if any is retested.
    pub reads: Fields,
    /// Its bit in the record of a fact.
    pub bit: u32,
    /// The node of its rows.
    pub node: NodeId,
    /// How many facts an entry has.
    pub facts: u16,
}

/// Who hears of a memory's new entries.
#[derive(Default)]
pub(super) struct Readers {
    pub nodes: NodeSet,
    /// Whether one is a product, which walks the log and so needs it to list all entries.
    pub has_product: bool,
}

pub(super) struct Alpha {
    pub source: Source,
    pub ty: u32,
    pub tested: Fields,
    pub readers: Readers,
    /// The nodes that have it as each of their gates.
    pub gated: Vec<(usize, NodeSet)>,
    /// The indexes that its members are looked up in, and the views that it may have of their buckets.
    pub indexes: Vec<Index>,
    pub views: Vec<ViewOf>,
    /// The guards that its members are witnesses for.
    pub guards: Vec<u32>,
}

pub(super) struct Node {
    pub id: NodeId,
    pub source: Source,
    pub readers: Readers,
    pub inputs: Vec<Operand>,
    /// The cells of a row: its facts, and then the tokens that it was made from.
    pub width: u16,
    /// The alpha memory of each fact of a row.
    pub columns: Vec<u32>,
    pub rule: Option<u32>,
    /// A product has none.
    pub trigger: Option<u32>,
    pub probes: Vec<Probe>,
    pub negation: Option<Box<Negation>>,
}

/// One input of a node.
pub(super) struct Operand {
    pub source: Source,
    /// The column of its first fact, and the cell that holds its entry.
    pub column: u16,
    pub cell: u16,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Index {
    pub id: u32,
    pub key: Option<Leaf>,
    pub class: u32,
    /// The place of its list in a bucket.
    pub list: u32,
}

pub(super) struct Probe {
    pub source: Source,
    pub position: u32,
    pub index: Index,
    /// As planned, unless the index has no key.
    pub key: Option<Leaf>,
    pub shortcut: Option<(u32, u32)>,
    pub range: Option<&'static plan::Range>,
    pub partners: &'static [(u32, u32)],
}

pub(super) struct Negation {
    pub is_exists: bool,
    pub probe: Probe,
    pub test: Option<Leaf>,
    pub reverse: Option<Probe>,
    pub guard: u32,
}

pub(super) struct Rule {
    /// All that it needs, inputs first. It ends in the last.
    pub nodes: Vec<NodeId>,
    pub memories: Vec<MemoryId>,
    pub end: NodeId,
    pub once: bool,
}

/// The rows of all negations that look one alpha memory up in one way.
#[derive(PartialEq)]
pub(super) struct Guard {
    pub index: u32,
    pub tests_only_keys: bool,
    /// The one node that it serves, if that has a range and so an index of its own.
    pub ordered: Option<NodeId>,
    /// The place in a bucket of the list of rows with no witness.
    pub list: u32,
}

/// What the buckets of one class hold.
#[derive(Clone, Default)]
pub(super) struct Class {
    pub width: u32,
    /// The places of the lists of rows. The others are of facts.
    pub row_lists: Vec<u32>,
}

impl Probe {
    pub fn view(&self) -> ViewOf {
        ViewOf::Bucket(self.index.id, self.range.map(|range| range.order))
    }
}

impl Program {
    #[inline]
    pub(super) fn node(&self, node: NodeId) -> &Node {
        &self.nodes[node as usize]
    }

    /// The last node of a rule.
    #[inline]
    pub(super) fn end(&self, rule: u32) -> &Node {
        self.node(self.rules[rule as usize].end)
    }

    /// The node whose rows a memory has, unless it is an alpha memory.
    #[inline]
    pub(super) fn node_of(&self, memory: MemoryId) -> Option<&Node> {
        self.nodes.get((memory as usize).wrapping_sub(self.alphas.len()))
    }

    pub(super) fn source(&self, input: Input) -> Source {
        match input {
            Input::Alpha(alpha) => self.alphas[alpha as usize].source,
            Input::Tokens(node) => self.node(node).source,
        }
    }

    /// The alpha memory of each fact in a row of a node.
    pub(super) fn columns(&self, node: NodeId) -> impl Iterator<Item = &Alpha> {
        self.node(node).columns.iter().map(|&alpha| &self.alphas[alpha as usize])
    }
}
