//! Adds nodes and leaves to a network, and shares those that mean the same.

use std::{collections::HashMap, hash::Hash};

use super::{
    chain::Layout,
    table::{Kind, Leaf, LeafId, Network, Node, NodeId, StandIn},
};
use crate::check::{Fold, Term, hash_of};

/// A node's kind and input.
pub type Draft = (Kind, Option<NodeId>);

/// Stands for the first node of a cluster while that is hashed.
const UNPLACED: NodeId = NodeId::MAX / 2;

#[derive(Default)]
pub struct Builder {
    pub network: Network,
    /// The rule that is being planned.
    pub rule: u32,
    /// That rule has no match while this node has no token.
    pub gate: Option<NodeId>,
    shares: bool,
    clusters: HashMap<u64, NodeId>,
    leaves: HashMap<u64, LeafId>,
    /// The first index on each list of keys, with the two sides of each key.
    indexes: HashMap<u64, (NodeId, Vec<[Term; 2]>)>,
    /// The first index that each list of values is looked up in.
    lookups: HashMap<Vec<Term>, NodeId>,
}

impl Builder {
    pub fn new(shares: bool) -> Self {
        let mut builder = Self { shares, ..Self::default() };
        builder.push(Kind::Announce, None);
        builder.push(Kind::Unit, None);
        builder
    }

    pub fn next_id(&self) -> NodeId {
        self.network.nodes.len() as NodeId
    }

    /// Adds a node that is this rule's alone.
    pub fn push(&mut self, kind: Kind, input: Option<NodeId>) -> NodeId {
        let Self { rule, gate, .. } = *self;
        self.network.nodes.push(Node { kind, input, rule, gate, stand_in: None, ranked: None, caption: None });
        self.next_id() - 1
    }

    pub fn node(&mut self, kind: Kind, input: NodeId) -> NodeId {
        self.node_of_class((), kind, Some(input))
    }

    /// A node that is shared only within one class.
    pub fn node_of_class(&mut self, class: impl Hash, kind: Kind, input: Option<NodeId>) -> NodeId {
        self.share(hash_of(&(class, &kind, input)), vec![(kind, input)])
    }

    /// Nodes that name one another, drafted from the number of the first. Gives the number of the last.
    pub fn cluster(&mut self, draft: impl Fn(NodeId) -> Vec<Draft>) -> NodeId {
        self.share(hash_of(&draft(UNPLACED)), draft(self.next_id()))
    }

    fn share(&mut self, meaning: u64, drafts: Vec<Draft>) -> NodeId {
        let count = drafts.len() as NodeId;
        let Some(&first) = self.clusters.get(&meaning).filter(|_| self.shares) else {
            self.clusters.insert(meaning, self.next_id());
            for (kind, input) in drafts {
                self.push(kind, input);
            }
            return self.next_id() - 1;
        };
        (first..first + count).for_each(|node| self.reuse(node));
        first + count - 1
    }

    /// A node may sleep only while all of its rules can.
    fn reuse(&mut self, node: NodeId) {
        let gate = &mut self.network.nodes[node as usize].gate;
        *gate = gate.filter(|_| *gate == self.gate);
    }

    /// Gives an index the first other one of its class as its stand-in.
    pub fn stand_in(&mut self, class: impl Hash, index: NodeId, sides: Vec<[Term; 2]>) -> Option<NodeId> {
        let (first, theirs) = self.indexes.entry(hash_of(&class)).or_insert_with(|| (index, sides.clone())).clone();
        if first == index {
            return None;
        }
        self.reuse(first);
        let keys = theirs.into_iter().zip(sides).map(<[_; 2]>::from).collect();
        self.network.nodes[index as usize].stand_in = Some(StandIn { index: first, keys });
        Some(first)
    }

    /// Notes that rows look an index up by these values, as they may do an earlier one.
    pub fn relate(&mut self, values: Vec<Term>, index: NodeId) {
        let first = *self.lookups.entry(values).or_insert(index);
        if let Kind::Index { kin: kin @ None, .. } = &mut self.network.nodes[index as usize].kind {
            *kin = (first < index).then_some(first);
        }
    }

    /// Gives a node its words for pictures, unless it has them.
    pub fn caption(&mut self, node: NodeId, words: impl FnOnce() -> String) {
        self.network.nodes[node as usize].caption.get_or_insert_with(words);
    }

    pub fn leaf(&mut self, leaf: Leaf) -> LeafId {
        let leaves = &mut self.network.leaves;
        *self.leaves.entry(hash_of(&leaf)).or_insert_with(|| {
            leaves.push((leaf, self.rule));
            leaves.len() as LeafId - 1
        })
    }

    /// The leaf for these stages of tests, unless there is no test.
    pub fn test(&mut self, stages: impl IntoIterator<Item: AsRef<[Term]>>, layout: &Layout) -> Option<LeafId> {
        let place = |tests: &[Term]| tests.iter().map(|test| layout.place(test)).collect();
        let mut stages: Vec<Vec<Term>> = stages.into_iter().map(|tests| place(tests.as_ref())).collect();
        while stages.pop_if(|tests| tests.is_empty()).is_some() {}
        (!stages.is_empty()).then(|| self.leaf(Leaf::Test(stages)))
    }
}

/// The number of an aggregate's fold. Aggregates of one type share it.
pub fn fold_number(folds: &mut Vec<Fold>, fold: &Fold) -> u32 {
    let known = folds.iter().position(|known| hash_of(known) == hash_of(fold));
    known.unwrap_or_else(|| {
        folds.push(fold.clone());
        folds.len() - 1
    }) as u32
}
