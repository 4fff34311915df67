//! Adds nodes and leaves to a network, and shares those that mean the same.

use std::{collections::HashMap, hash::Hash};

use super::{
    chain::Layout,
    table::{Kind, Leaf, LeafId, Network, Node, NodeId},
};
use crate::check::{Fold, Term, hash_of};

/// A node's kind and input.
pub type Draft = (Kind, Option<NodeId>);

/// Stands for the first node of a cluster while that is hashed.
const UNPLACED: NodeId = NodeId::MAX / 2;

pub struct Builder {
    pub network: Network,
    /// The rule that is being planned.
    pub rule: u32,
    /// That rule has no match while this node has no token.
    pub gate: Option<NodeId>,
    shares: bool,
    clusters: HashMap<u64, NodeId>,
    leaves: HashMap<u64, LeafId>,
}

impl Builder {
    pub fn new(shares: bool) -> Self {
        let network = Network::default();
        let mut builder =
            Self { network, rule: 0, gate: None, shares, clusters: HashMap::new(), leaves: HashMap::new() };
        builder.push(Kind::Announce, None);
        builder.push(Kind::Unit, None);
        builder
    }

    pub fn next_id(&self) -> NodeId {
        self.network.nodes.len() as NodeId
    }

    /// Adds a node that is this rule's alone.
    pub fn push(&mut self, kind: Kind, input: Option<NodeId>) -> NodeId {
        let gate = self.gate.filter(|_| !matches!(kind, Kind::Source { .. }));
        self.network.nodes.push(Node { kind, input, rule: self.rule, gate, caption: None });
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
        // A node may sleep only while all of its rules can.
        for node in &mut self.network.nodes[first as usize..][..count as usize] {
            node.gate = node.gate.filter(|_| node.gate == self.gate);
        }
        first + count - 1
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
