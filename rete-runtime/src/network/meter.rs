//! What profiles and recordings learn from the network. Without their features it is nothing.

#[cfg(feature = "record")]
use alloc::collections::BTreeSet;
#[cfg(feature = "profile")]
use alloc::vec::Vec;

use super::Network;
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

impl Network {
    /// Counts the facts or matches that a node has tried.
    #[inline]
    pub(super) fn tested(&mut self, node: NodeId, amount: u64) {
        self.steps += amount;
        self.meter.add(node, Count::Tests, amount);
    }

    /// Tells a recording that a fact may come, go, change or get another reason in this cycle.
    #[inline]
    #[cfg_attr(not(feature = "record"), expect(unused_variables))]
    pub(super) fn touch(&mut self, fact: u32) {
        #[cfg(feature = "record")]
        if self.meter.touched.is_some() {
            self.note_touched(fact);
        }
    }

    #[cfg(feature = "record")]
    #[cold]
    fn note_touched(&mut self, fact: u32) {
        let place = (self.type_of(fact), self.handle_of(fact).slot);
        self.meter.touched.get_or_insert_default().insert(place);
    }
}
