//! Finds tokens by the links to their children.

use alloc::{collections::BTreeSet, vec::Vec};
use core::iter;

use super::Network;
use crate::{
    plan::{Kind, NodeId},
    program::token,
};

impl Network {
    /// These tokens, and those that descend from them through nodes that are `wanted`, in no order.
    fn descendants(&self, mut open: Vec<u32>, wanted: impl Fn(NodeId) -> bool) -> impl Iterator<Item = u32> {
        iter::from_fn(move || {
            let token = open.pop()?;
            // Following only first links reaches each token once.
            let owners = self.arena.child_links(token).map(|cell| (cell, self.arena.owner(cell)));
            let firsts = owners.filter(|&(cell, owner)| cell == owner + token::LINKS).map(|(_, owner)| owner);
            open.extend(firsts.filter(|owner| wanted(self.arena[owner + token::NODE])));
            Some(token)
        })
    }

    fn roots(&self, types: impl IntoIterator<Item = u32>) -> Vec<u32> {
        types.into_iter().flat_map(|ty| self.fact_tokens(ty)).chain([self.unit]).collect()
    }

    /// Every token but the marks.
    #[cfg(feature = "serde")]
    pub(super) fn every_token(&self) -> impl Iterator<Item = u32> {
        self.descendants(self.roots(0..self.program.plan.types.len() as u32), |_| true)
    }

    /// Every token of a node, by a walk over all that feeds it.
    pub(crate) fn tokens(&self, node: NodeId) -> Vec<u32> {
        let nodes = self.program.wiring.upstream([node]);
        let types = nodes.iter().filter_map(|&node| match *self.program.kind(node) {
            Kind::Source { ty, .. } => Some(ty),
            _ => None,
        });
        let all = self.descendants(self.roots(types.collect::<BTreeSet<_>>()), |node| nodes.contains(&node));
        all.filter(|&token| self.arena[token + token::NODE] == node).collect()
    }
}
