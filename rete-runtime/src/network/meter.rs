//! Tells the meter what the network does.

use super::{Count, Network};
use crate::plan::NodeId;

impl Network {
    /// Counts the facts or matches that a node has tried.
    #[inline]
    pub(super) fn tested(&mut self, node: NodeId, amount: u64) {
        self.steps += amount;
        self.meter.add(node, Count::Tests, amount);
        #[cfg(feature = "shard")]
        {
            self.testing = node;
        }
    }

    #[inline]
    pub(super) fn touch(&mut self, fact: u32) {
        if cfg!(feature = "record") {
            self.meter.touch(self.place_of(fact));
        }
    }
}
