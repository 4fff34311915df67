//! What profiles and recordings learn from a matcher. Without their features it is nothing.

#[cfg(feature = "record")]
use alloc::collections::BTreeSet;
#[cfg(feature = "profile")]
use alloc::vec::Vec;

use super::FactRef;

/// What a profile counts.
#[derive(Clone, Copy)]
pub enum Count {
    Tokens,
    Tests,
    Firings,
}

#[derive(Default)]
pub struct Meter {
    /// The counters, which each matcher numbers in its own way. There are none while nobody asks.
    #[cfg(feature = "profile")]
    pub counts: Vec<[u64; 3]>,
    /// How many profiles are under way.
    #[cfg(feature = "profile")]
    pub gauges: usize,
    /// Each fact that came, went, changed or got another reason, while that is wanted.
    #[cfg(feature = "record")]
    pub touched: Option<BTreeSet<FactRef>>,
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
    pub fn add(&mut self, counter: u32, count: Count, amount: u64) {
        #[cfg(feature = "profile")]
        if let Some(counts) = self.counts.get_mut(counter as usize) {
            counts[count as usize] += amount;
        }
    }

    /// Tells a recording that a fact may come, go, change or get another reason in this cycle.
    #[inline]
    #[cfg_attr(not(feature = "record"), expect(unused_variables))]
    pub fn touch(&mut self, fact: FactRef) {
        #[cfg(feature = "record")]
        if let Some(touched) = &mut self.touched {
            touched.insert(fact);
        }
    }
}
