//! The set of nodes that have work to do.

use alloc::vec::Vec;

use crate::plan::NodeId;

/// A bit for each node, under a bit for each word, so that idle nodes cost nothing.
#[derive(Clone, Default)]
pub(crate) struct Schedule {
    /// The summary words, then the nodes' words.
    words: Vec<u64>,
    summary: usize,
}

impl Schedule {
    pub fn start(&mut self, nodes: usize) {
        let words = nodes.div_ceil(64);
        self.summary = words.div_ceil(64);
        self.words.clear();
        self.words.resize(self.summary + words, 0);
    }

    #[inline]
    pub fn add(&mut self, node: NodeId) {
        let word = node as usize / 64;
        self.words[self.summary + word] |= 1 << (node % 64);
        self.words[word / 64] |= 1 << (word % 64);
    }

    #[inline]
    pub fn remove(&mut self, node: NodeId) {
        let word = node as usize / 64;
        let bits = &mut self.words[self.summary + word];
        *bits &= !(1 << (node % 64));
        if *bits == 0 {
            self.words[word / 64] &= !(1 << (word % 64));
        }
    }

    #[inline]
    pub fn first(&self) -> Option<NodeId> {
        let group = self.words[..self.summary].iter().position(|&bits| bits != 0)?;
        let word = group * 64 + self.words[group].trailing_zeros() as usize;
        Some(word as u32 * 64 + self.words[self.summary + word].trailing_zeros())
    }
}
