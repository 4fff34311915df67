//! Which nodes have something to do. Their numbers are their order.

use alloc::{vec, vec::Vec};
use core::{iter, ops::Range};

use super::Array;
use crate::plan::NodeId;

#[inline]
fn place(node: NodeId) -> (u32, u64) {
    (node / 64, 1 << (node % 64))
}

/// The last of some words of a bit set, which is added unless it has this number.
fn word_at<T: Default>(words: &mut Vec<(u32, T)>, number: u32) -> &mut T {
    debug_assert!(words.last().is_none_or(|&(last, _)| last <= number));
    let last = words.pop_if(|(last, _)| *last == number).unwrap_or_else(|| (number, T::default()));
    &mut words.push_mut(last).1
}

/// Some nodes, as the words of a bit set that are not zero. Most have one.
#[derive(Clone, Default)]
pub struct NodeSet {
    first: (u32, u64),
    others: Vec<(u32, u64)>,
}

impl NodeSet {
    /// Adds a node that is no lower than the last.
    pub fn insert(&mut self, node: NodeId) {
        let (word, bit) = place(node);
        if self.first.1 == 0 || self.first.0 == word {
            self.first = (word, self.first.1 | bit);
        } else {
            *word_at(&mut self.others, word) |= bit;
        }
    }
}

/// How many alpha memories a node can wait for.
pub const GATES: usize = 3;

/// One gate of each of some nodes.
#[derive(Clone, Default)]
pub struct Gates(Vec<(u32, [u64; GATES])>);

impl Gates {
    /// Adds a gate of a node that is no lower than the last.
    pub fn insert(&mut self, node: NodeId, gate: usize) {
        let (word, bit) = place(node);
        word_at(&mut self.0, word)[gate] |= bit;
    }
}

/// The flags of 64 nodes.
#[derive(Clone, Copy, Default)]
struct Word {
    behind: u64,
    queued: u64,
    paused: u64,
    dormant: u64,
    /// For each of its gates, whether that is empty.
    closed: [u64; GATES],
    /// Whether any is, or it is paused or dormant.
    idle: u64,
}

impl Word {
    #[inline]
    fn update(&mut self) {
        self.idle = self.closed.iter().fold(self.paused | self.dormant, |idle, closed| idle | closed);
    }
}

/// The flags of each node. One that is idle stays behind until it has had its turn.
#[derive(Clone, Default)]
pub struct Schedule(Array<Word>);

#[inline]
fn set(flags: &mut u64, bit: u64, to: bool) {
    *flags = if to { *flags | bit } else { *flags & !bit };
}

impl Schedule {
    pub fn new(nodes: usize) -> Self {
        Self(vec![Word::default(); nodes.div_ceil(64)].into())
    }

    pub fn copy_from(&mut self, other: &Self) {
        Vec::clone_from(&mut self.0, &other.0);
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

    /// Sets whether the one reader of a node does without it.
    pub fn set_dormant(&mut self, node: NodeId, to: bool) {
        let (word, bit) = place(node);
        set(&mut self.0[word].dormant, bit, to);
        self.0[word].update();
    }

    /// Closes those of some gates that are open, and opens the others.
    #[inline]
    pub fn flip(&mut self, gates: &Gates) {
        for (word, flipped) in &gates.0 {
            let word = &mut self.0[*word];
            word.closed.iter_mut().zip(flipped).for_each(|(closed, flipped)| *closed ^= flipped);
            word.update();
        }
    }

    /// Has some nodes be behind. Gives whether any already was, and is not dormant.
    #[inline(always)]
    pub fn leave_behind(&mut self, nodes: &NodeSet) -> bool {
        let mut were_behind = self.leave_word_behind(nodes.first);
        for &word in &nodes.others {
            were_behind |= self.leave_word_behind(word);
        }
        were_behind != 0
    }

    #[inline(always)]
    fn leave_word_behind(&mut self, (word, bits): (u32, u64)) -> u64 {
        let word = &mut self.0[word];
        let were_behind = word.behind & bits & !word.dormant;
        word.behind |= bits;
        were_behind
    }

    /// Those of some nodes that are behind, and not dormant.
    pub fn behind<'a>(&'a self, nodes: &'a NodeSet) -> impl Iterator<Item = NodeId> {
        iter::once(&nodes.first).chain(&nodes.others).flat_map(|&(word, bits)| {
            let behind = bits & self.0[word].behind & !self.0[word].dormant;
            ones(behind).map(move |bit| word * 64 + bit)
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

    #[inline]
    pub fn is_dormant(&self, node: NodeId) -> bool {
        let (word, bit) = place(node);
        self.0[word].dormant & bit != 0
    }

    /// The first of some nodes that is behind or queued, and is not idle. Gives whether it is behind.
    #[inline(always)]
    pub fn first(&self, Range { start, end }: Range<NodeId>) -> Option<(NodeId, bool)> {
        let (mut at, mut wanted) = (start / 64, u64::MAX << (start % 64));
        loop {
            let word = self.0.get(at)?;
            if let found @ 1.. = (word.behind | word.queued) & !word.idle & wanted {
                let node = at * 64 + found.trailing_zeros();
                return (node < end).then_some((node, word.behind >> (node % 64) & 1 != 0));
            }
            (at, wanted) = (at + 1, u64::MAX);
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
        let (mut schedule, mut readers, mut gates) = (Schedule::new(200), NodeSet::default(), Gates::default());
        [3, 63, 64, 130].into_iter().for_each(|node| readers.insert(node));
        schedule.leave_behind(&readers);
        gates.insert(3, 1);
        schedule.flip(&gates);
        schedule.set_paused(63, true);
        schedule.set_dormant(64, true);
        assert_eq!((schedule.first(0..200), schedule.first(0..130)), (Some((130, true)), None));
        schedule.flip(&gates);
        assert_eq!((schedule.first(0..200), schedule.first(4..200)), (Some((3, true)), Some((130, true))));
        assert_eq!(Vec::from_iter(schedule.behind(&readers)), [3, 63, 130]);
    }
}
