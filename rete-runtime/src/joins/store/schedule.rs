//! Which nodes have something to do. Their numbers are their order.

use alloc::{vec, vec::Vec};
use core::{iter, ops::Range};

use crate::plan::NodeId;

/// Some nodes, as the words of a bit set that are not zero.
#[derive(Clone, Default)]
pub struct NodeSet(Vec<(usize, u64)>);

#[inline]
fn place(node: NodeId) -> (usize, u64) {
    (node as usize / 64, 1 << (node % 64))
}

impl NodeSet {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds a node that is no lower than the last.
    pub fn insert(&mut self, node: NodeId) {
        let (word, bit) = place(node);
        match self.0.last_mut() {
            Some((last, bits)) if *last == word => *bits |= bit,
            _ => self.0.push((word, bit)),
        }
    }
}

/// How many alpha memories a node can wait for.
pub const GATES: usize = 3;

/// The flags of 64 nodes.
#[derive(Clone, Copy, Default)]
struct Word {
    behind: u64,
    queued: u64,
    paused: u64,
    /// For each of its gates, whether that is empty.
    closed: [u64; GATES],
    /// Whether any is, or it is paused.
    idle: u64,
}

impl Word {
    #[inline]
    fn update(&mut self) {
        self.idle = self.closed.iter().fold(self.paused, |idle, closed| idle | closed);
    }
}

/// The flags of each node. One that is idle stays behind until it has had its turn.
#[derive(Clone, Default)]
pub struct Schedule(Vec<Word>);

#[inline]
fn set(flags: &mut u64, bit: u64, to: bool) {
    *flags = if to { *flags | bit } else { *flags & !bit };
}

impl Schedule {
    pub fn new(nodes: usize) -> Self {
        Self(vec![Word::default(); nodes.div_ceil(64)])
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.0.clone_from(&other.0);
    }

    /// Sets whether an input of a node has entries that it has not seen.
    #[inline]
    pub fn set_behind(&mut self, node: NodeId, to: bool) {
        let (word, bit) = place(node);
        set(&mut self.0[word].behind, bit, to);
    }

    /// Sets whether the heap of a node has rows.
    #[inline]
    pub fn set_queued(&mut self, node: NodeId, to: bool) {
        let (word, bit) = place(node);
        set(&mut self.0[word].queued, bit, to);
    }

    /// Sets whether only disabled rules need a node.
    pub fn set_paused(&mut self, node: NodeId, to: bool) {
        let (word, bit) = place(node);
        set(&mut self.0[word].paused, bit, to);
        self.0[word].update();
    }

    /// Closes one of the gates of some nodes if it is open, and else opens it.
    #[inline]
    pub fn flip_gate(&mut self, gate: usize, nodes: &NodeSet) {
        for &(word, bits) in &nodes.0 {
            let word = &mut self.0[word];
            word.closed[gate] ^= bits;
            word.update();
        }
    }

    /// Whether one of a node's gates is closed.
    pub fn is_asleep(&self, node: NodeId) -> bool {
        let (word, bit) = place(node);
        self.0[word].closed.iter().any(|closed| closed & bit != 0)
    }

    /// Has some nodes be behind. Gives whether any already was.
    #[inline]
    pub fn leave_behind(&mut self, nodes: &NodeSet) -> bool {
        let mut were_behind = 0;
        for &(word, bits) in &nodes.0 {
            were_behind |= self.0[word].behind & bits;
            self.0[word].behind |= bits;
        }
        were_behind != 0
    }

    /// Those of some nodes that are behind.
    pub fn behind<'a>(&'a self, nodes: &'a NodeSet) -> impl Iterator<Item = NodeId> {
        nodes.0.iter().flat_map(|&(word, bits)| {
            let rests = iter::successors(Some(bits & self.0[word].behind), |rest| Some(rest & rest.wrapping_sub(1)));
            rests.take_while(|&rest| rest != 0).map(move |rest| word as u32 * 64 + rest.trailing_zeros())
        })
    }

    /// Whether a node is behind, and can take its turn.
    #[inline]
    pub fn is_due(&self, node: NodeId) -> bool {
        let (word, bit) = place(node);
        self.0[word].behind & !self.0[word].idle & bit != 0
    }

    #[inline]
    pub fn is_paused(&self, node: NodeId) -> bool {
        let (word, bit) = place(node);
        self.0[word].paused & bit != 0
    }

    /// The first of some nodes that is behind or queued, and is not idle. Gives whether it is behind.
    #[inline]
    pub fn first(&self, Range { start, end }: Range<NodeId>) -> Option<(NodeId, bool)> {
        let (mut at, mut wanted) = (start as usize / 64, u64::MAX << (start % 64));
        loop {
            let word = self.0.get(at)?;
            if let found @ 1.. = (word.behind | word.queued) & !word.idle & wanted {
                let node = at as u32 * 64 + found.trailing_zeros();
                return (node < end).then_some((node, word.behind >> (node % 64) & 1 != 0));
            }
            (at, wanted) = (at + 1, u64::MAX);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sleeping_and_paused_nodes_are_passed_over_and_stay_behind() {
        let (mut schedule, mut readers) = (Schedule::new(200), NodeSet::default());
        [3, 63, 130].into_iter().for_each(|node| readers.insert(node));
        schedule.leave_behind(&readers);
        let mut gated = NodeSet::default();
        gated.insert(3);
        schedule.flip_gate(1, &gated);
        schedule.set_paused(63, true);
        assert_eq!((schedule.first(0..200), schedule.first(0..130)), (Some((130, true)), None));
        schedule.flip_gate(1, &gated);
        assert_eq!((schedule.first(0..200), schedule.first(4..200)), (Some((3, true)), Some((130, true))));
        assert_eq!(Vec::from_iter(schedule.behind(&readers)), [3, 63, 130]);
    }
}
