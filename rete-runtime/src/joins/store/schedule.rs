//! Which nodes have something to do. Their numbers are their order.

use alloc::{vec, vec::Vec};
use core::{iter, num::NonZero, ops::Range};

use super::Array;
use crate::plan::NodeId;

#[inline]
fn place(node: NodeId) -> (u32, u64) {
    (node / 64, 1 << (node % 64))
}

/// Some nodes, as the numbered words of a bit set that are not zero.
pub type NodeSet = &'static [(u32, u64)];

/// How many alpha memories a node can wait for.
pub const GATES: usize = 3;

/// Some nodes by their gates: numbered words of bit sets, one for each place at which a node can have that gate.
pub type Gates = &'static [(u32, [u64; GATES])];

/// The flags of 64 nodes.
#[derive(Clone, Copy, Default)]
struct Flags {
    behind: u64,
    queued: u64,
    paused: u64,
    dormant: u64,

    /// For each of its gates, whether that is empty.
    closed: [u64; GATES],
    /// Whether any is, or it is paused or dormant.
    idle: u64,
}

impl Flags {
    #[inline]
    fn update(&mut self) {
        self.idle = self.closed.iter().fold(self.paused | self.dormant, |idle, closed| idle | closed);
    }
}

/// The flags of each node. One that is idle stays behind until it has had its turn.
#[derive(Clone, Default)]
pub struct Schedule {
    words: Array<Flags>,
    /// The bit of each word that may have a node with something to do. The last bit stands for all later words too.
    active: u64,
}

#[inline(always)]
fn bit_of(word: u32) -> u64 {
    1 << word.min(63)
}

#[inline]
fn set(flags: &mut u64, bit: u64, to: bool) {
    *flags = if to { *flags | bit } else { *flags & !bit };
}

impl Schedule {
    pub fn new(nodes: usize) -> Self {
        Self { words: vec![Flags::default(); nodes.div_ceil(64)].into(), active: 0 }
    }

    /// The first of some nodes that is behind, and can take its turn.
    #[inline(always)]
    pub fn first_due(&self, nodes: NodeSet) -> Option<NodeId> {
        nodes.iter().find_map(|&(word, bits)| Some(64 * word + ones(self.due(word) & bits).next()?))
    }

    pub fn copy_from(&mut self, other: &Self) {
        Vec::clone_from(&mut self.words, &other.words);
        self.active = other.active;
    }

    /// Sets whether an input of a node has entries that it has not seen.
    #[inline]
    pub fn set_behind(&mut self, node: NodeId, to: bool) {
        let (word, bit) = place(node);
        set(&mut self.words[word].behind, bit, to);
        self.active |= if to { bit_of(word) } else { 0 };
    }

    /// Sets whether the heap of a node has rows.
    #[inline(always)]
    pub fn set_queued(&mut self, node: NodeId, to: bool) {
        let (word, bit) = place(node);
        set(&mut self.words[word].queued, bit, to);
        self.active |= if to { bit_of(word) } else { 0 };
    }

    /// Sets whether only disabled rules need a node.
    pub fn set_paused(&mut self, node: NodeId, to: bool) {
        let (word, bit) = place(node);
        set(&mut self.words[word].paused, bit, to);
        self.words[word].update();
        self.active |= bit_of(word);
    }

    /// Sets whether the one reader of a node does without it.
    pub fn set_dormant(&mut self, node: NodeId, to: bool) {
        let (word, bit) = place(node);
        set(&mut self.words[word].dormant, bit, to);
        self.words[word].update();
        self.active |= bit_of(word);
    }

    /// Closes those of some gates that are open, and opens the others.
    #[inline(always)]
    pub fn flip(&mut self, gates: Gates) {
        for (word, flipped) in gates {
            self.active |= bit_of(*word);
            let word = &mut self.words[*word];
            for (closed, flipped) in word.closed.iter_mut().zip(flipped) {
                *closed ^= flipped;
            }
            word.update();
        }
    }

    /// Has some nodes be behind. Gives whether any already was, and is not dormant.
    #[inline(always)]
    pub fn leave_behind(&mut self, nodes: NodeSet) -> bool {
        let mut were_behind = 0;
        for &(word, bits) in nodes {
            self.active |= bit_of(word);
            let word = &mut self.words[word];
            were_behind |= word.behind & bits & !word.dormant;
            word.behind |= bits;
        }
        were_behind != 0
    }

    /// Those of some nodes that are behind, and not dormant.
    pub fn behind(&self, nodes: NodeSet) -> impl Iterator<Item = NodeId> {
        nodes.iter().flat_map(|&(word, bits)| {
            let behind = bits & self.words[word].behind & !self.words[word].dormant;
            ones(behind).map(move |bit| word * 64 + bit)
        })
    }

    /// Those of 64 nodes that are behind, and can take their turns.
    #[inline]
    pub fn due(&self, word: u32) -> u64 {
        self.words[word].behind & !self.words[word].idle
    }

    #[inline]
    pub fn is_behind(&self, node: NodeId) -> bool {
        let (word, bit) = place(node);
        self.words[word].behind & bit != 0
    }

    #[inline]
    pub fn is_due(&self, node: NodeId) -> bool {
        let (word, bit) = place(node);
        self.due(word) & bit != 0
    }

    #[inline]
    pub fn is_paused(&self, node: NodeId) -> bool {
        let (word, bit) = place(node);
        self.words[word].paused & bit != 0
    }

    #[inline]
    pub fn is_dormant(&self, node: NodeId) -> bool {
        let (word, bit) = place(node);
        self.words[word].dormant & bit != 0
    }

    /// The first of some nodes that is behind or queued, and is not idle. Gives whether it is behind.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn first(&mut self, Range { start, end }: Range<NodeId>) -> Option<(NodeId, bool)> {
        // Most rule sets have few nodes, and need no summary.
        if let [word] = self.words.as_slice() {
            let busy = (word.behind | word.queued) & !word.idle & u64::MAX.unbounded_shl(start);
            let node = busy.trailing_zeros();
            return (node < end).then_some((node, word.behind >> (node % 64) & 1 != 0));
        }
        let mut at = start / 64;
        loop {
            at += NonZero::new(self.active >> at.min(63))?.trailing_zeros();
            let word = self.words.get(at)?;
            let busy = (word.behind | word.queued) & !word.idle;
            if let found @ 1.. = if at == start / 64 { busy & u64::MAX << (start % 64) } else { busy } {
                let node = at * 64 + found.trailing_zeros();
                return (node < end).then_some((node, word.behind >> (node % 64) & 1 != 0));
            }
            if busy == 0 && at < 63 {
                self.active ^= 1 << at;
            }
            at += 1;
        }
    }
}

/// The place of each bit that is set, lowest first.
#[inline(always)]
pub fn ones(mut bits: u64) -> impl Iterator<Item = u32> {
    iter::from_fn(move || {
        let place = (bits != 0).then(|| bits.trailing_zeros())?;
        bits &= bits - 1;
        Some(place)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn idle_nodes_are_passed_over_and_stay_behind() {
        let (mut schedule, readers, gates): (_, NodeSet, Gates) =
            (Schedule::new(200), &[(0, 1 << 3 | 1 << 63), (1, 1), (2, 1 << 2)], &[(0, [0, 1 << 3, 0])]);
        schedule.leave_behind(readers);
        schedule.flip(gates);
        schedule.set_paused(63, true);
        schedule.set_dormant(64, true);
        assert_eq!((schedule.first(0..200), schedule.first(0..130)), (Some((130, true)), None));
        schedule.flip(gates);
        assert_eq!((schedule.first(0..200), schedule.first(4..200)), (Some((3, true)), Some((130, true))));
        assert_eq!(Vec::from_iter(schedule.behind(readers)), [3, 63, 130]);
    }

    #[test]
    fn nodes_beyond_the_summary_are_found() {
        let mut schedule = Schedule::new(5000);
        [100, 4100, 4999].into_iter().for_each(|node| schedule.set_queued(node, true));
        let firsts = [0, 101, 4101, 5000].map(|start| schedule.first(start..5000).map(|(node, _)| node));
        assert_eq!(firsts, [Some(100), Some(4100), Some(4999), None]);
    }
}
