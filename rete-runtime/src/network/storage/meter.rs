//! What profiles, recordings and workers learn from the network. Without their features it is nothing.

#[cfg(feature = "record")]
use alloc::collections::BTreeSet;
#[cfg(feature = "profile")]
use alloc::vec::Vec;

use crate::plan::NodeId;

/// What a profile counts at each node.
#[derive(Clone, Copy)]
pub(crate) enum Count {
    Tokens,
    Tests,
    Firings,
}

#[derive(Default)]
pub(crate) struct Meter {
    /// Each node's counts, or none while nobody asks.
    #[cfg(feature = "profile")]
    pub counts: Vec<[u64; 3]>,
    /// How many profiles are under way.
    #[cfg(feature = "profile")]
    pub gauges: usize,
    /// The type and slot of each fact that came, went, changed or got another reason, while that is wanted.
    #[cfg(feature = "record")]
    pub touched: Option<BTreeSet<(u32, u32)>>,
    /// The node that last tried a fact or a match.
    #[cfg(feature = "shard")]
    pub testing: NodeId,
}

/// A fork is neither profiled nor recorded.
impl Clone for Meter {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Meter {
    #[inline]
    #[cfg_attr(not(feature = "profile"), expect(unused_variables))]
    pub fn add(&mut self, node: NodeId, count: Count, amount: u64) {
        #[cfg(feature = "profile")]
        if let Some(counts) = self.counts.get_mut(node as usize) {
            counts[count as usize] += amount;
        }
    }
}
