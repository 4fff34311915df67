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
            self.meter.testing = node;
        }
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
