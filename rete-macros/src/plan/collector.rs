//! Adds collectors, and shares those that mean the same.

use super::{
    Accumulator, Alpha, AlphaId, Collector, Feed, Input, Lane, Leaf, LeafId, Node, NodeId, Planner, Purpose, Work,
    chain::Context, layout::Layout,
};
use crate::check::{Fold, Nested, Outcome, Term, hash_of};

/// A collector whose aggregates have no lanes yet.
#[derive(Hash)]
pub struct Draft {
    pub class: u64,
    pub purpose: Purpose,
    pub scope: Option<u32>,
    pub feeds: Vec<(Input, Feed)>,
    /// The memory whose entries each keep a group in being.
    pub keeper: Option<Input>,
    pub reductions: Vec<Reduction>,
    pub joins_itself: Option<LeafId>,
}

/// What is worked out for each group. Its terms are placed in the row of a member.
#[derive(Hash)]
pub enum Reduction {
    Absent,
    Count,
    /// With the order whose first member alone counts, for `min` and `max`.
    Fold(Fold, Term, Option<Leaf>),
    Best(Leaf),
}

impl Draft {
    pub fn new(purpose: Purpose, scope: Option<u32>, context: Context<'_>) -> Self {
        Self {
            class: context.class,
            purpose,
            scope,
            feeds: Vec::new(),
            keeper: None,
            reductions: Vec::new(),
            joins_itself: None,
        }
    }
}

impl Reduction {
    /// None if it is enough that there is a member.
    pub fn new(nested: &Nested, members: &Layout) -> Option<Self> {
        Some(match &nested.outcome {
            Outcome::Present | Outcome::Either(_) => return None,
            Outcome::Absent => Self::Absent,
            Outcome::Count => Self::Count,
            Outcome::Fold(fold, value, rank) => {
                Self::Fold(fold.clone(), members.place(value), rank.as_ref().map(|rank| Leaf::rank(rank, members)))
            }
            Outcome::Best(rank, _) => Self::Best(Leaf::rank(rank, members)),
        })
    }
}

impl Planner<'_> {
    /// The number of an aggregate's fold. Aggregates of one type share it.
    pub(super) fn fold_number(&mut self, fold: &Fold) -> u32 {
        let known = self.folds.iter().position(|(known, _)| hash_of(known) == hash_of(fold));
        self.folds.extend(known.is_none().then(|| (fold.clone(), 0)));
        known.unwrap_or(self.folds.len() - 1) as u32
    }

    /// Gives the collector and its node.
    pub(super) fn collector(&mut self, draft: Draft, caption: String) -> (u32, NodeId) {
        let node = self.shared(hash_of(&draft), |planner| planner.add_collector(draft, caption));
        let Work::Collect(collector) = self.joins.nodes[node as usize].work else {
            unreachable!("only a collector has its meaning")
        };
        (collector, node)
    }

    fn add_collector(
        &mut self,
        Draft { purpose, scope, feeds, keeper, reductions, joins_itself, .. }: Draft,
        caption: String,
    ) -> Node {
        let (id, alpha, mut ranks) = (self.joins.collectors.len(), self.joins.alphas.len() as AlphaId, Vec::new());
        self.joins.alphas.push(Alpha { ty: self.model.types.all.len() + id, is_of_results: true, ..Alpha::default() });
        let accumulator = |reduction| match reduction {
            Reduction::Absent => Accumulator::Absent,
            Reduction::Count => Accumulator::Count,
            Reduction::Best(rank) => {
                ranks.push(self.leaves.leaf(rank));
                Accumulator::Best
            }
            Reduction::Fold(kind, value, rank) => {
                let fold = self.fold_number(&kind);
                let lane = Lane { fold, lane: self.folds[fold as usize].1 };
                self.folds[fold as usize].1 += 1;
                let item = self.leaves.leaf(Leaf::Contribution { lane, value, averaged: matches!(kind, Fold::Mean) });
                let Some(rank) = rank else { return Accumulator::Fold(lane, item) };
                ranks.push(self.leaves.leaf(rank));
                Accumulator::Extreme(lane, item, ranks.len())
            }
        };
        let accumulators = reductions.into_iter().map(accumulator).collect();
        let (mut inputs, feeds): (Vec<_>, _) = feeds.into_iter().unzip();
        inputs.extend(keeper);
        let rule = self.leaves.rule;
        self.joins.collectors.push(Collector { alpha, purpose, scope, feeds, ranks, accumulators, joins_itself, rule });
        Node { inputs, work: Work::Collect(id as u32), caption, ..Node::default() }
    }
}
