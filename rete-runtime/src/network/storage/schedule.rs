//! A set of nodes, such as those that have work to do.

use alloc::vec::Vec;

use crate::plan::NodeId;

/// A bit for each node, under a bit for each run of words, so that idle nodes cost nothing.
#[derive(Clone, Default)]
pub(crate) struct Schedule {
    words: Vec<u64>,
    summary: u64,
    /// A run is 2 to this power of words: one word, for up to 4,096 nodes.
    shift: u32,
}

impl Schedule {
    pub fn start(&mut self, nodes: usize) {
        let words = nodes.div_ceil(64);
        let run = words.div_ceil(64).next_power_of_two();
        (self.summary, self.shift) = (0, run.ilog2());
        self.words.clear();
        self.words.resize(words.next_multiple_of(run), 0);
    }

    pub fn is_started(&self) -> bool {
        !self.words.is_empty()
    }

    #[inline(always)]
    pub fn add(&mut self, node: NodeId) {
        self.words[node as usize / 64] |= 1 << (node % 64);
        self.summary |= 1 << ((node / 64) >> self.shift);
    }

    #[inline(always)]
    pub fn remove(&mut self, node: NodeId) {
        let (bits, run) = (&mut self.words[node as usize / 64], (node / 64) >> self.shift);
        *bits &= !(1 << (node % 64));
        if *bits == 0 && (self.shift == 0 || self.is_idle(run)) {
            self.summary &= !(1 << run);
        }
    }

    fn is_idle(&self, run: u32) -> bool {
        self.words[(run as usize) << self.shift..][..1 << self.shift].iter().all(|&bits| bits == 0)
    }

    #[inline(always)]
    pub fn first(&self) -> Option<NodeId> {
        if self.summary == 0 {
            return None;
        }
        let mut word = self.summary.trailing_zeros() << self.shift;
        while self.words[word as usize] == 0 {
            word += 1;
        }
        Some(word * 64 + self.words[word as usize].trailing_zeros())
    }
}
