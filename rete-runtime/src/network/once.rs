//! The marks of `#[once]`. A mark is a token whose parents are a match's facts and groups, so it
//! outlives changes to them and goes when one of them does.

use core::hash::BuildHasher;

use smallvec::SmallVec;

use super::{Ingredient, Network};
use crate::{
    hash::widen,
    plan::NodeId,
    program::{Role, fact, token},
};

/// The row of a mark, and its parents.
pub(super) struct Mark {
    node: NodeId,
    row: SmallVec<[u32; 16]>,
    parents: SmallVec<[u32; 8]>,
}

impl Mark {
    pub fn new(node: NodeId) -> Self {
        Self { node, row: SmallVec::from_slice(&[0]), parents: SmallVec::new() }
    }

    /// Adds a position or a branch.
    pub fn push(&mut self, number: u32) {
        self.row.push(number);
    }

    /// Adds a fact or a group. Its address is identity enough, since the mark goes before that is used again.
    pub fn rest_on(&mut self, token: u32) {
        self.parents.push(token);
        self.row.push(token);
    }
}

/// The address that, taken as a token, has a fact's marks for its children.
#[inline]
pub(super) fn keeper_of_marks(fact: u32) -> u32 {
    fact + fact::MARKS - token::CHILD
}

impl Network {
    fn mark_of(&self, sink: NodeId, row: u32) -> Option<Mark> {
        let mut mark = Mark::new(self.program.node(sink).marks?);
        let parts = self.rule(self.program.plan.nodes[sink as usize].rule).parts;
        self.ingredients(self, parts, row, &mut |ingredient| match ingredient {
            Ingredient::Fact { token, .. } | Ingredient::Group { token, .. } => mark.rest_on(token),
            Ingredient::Position(number) | Ingredient::Branch { class: number, .. } => mark.push(number),
        });
        Some(self.sealed(mark))
    }

    /// Pads a mark's row, and puts its hash first.
    pub(super) fn sealed(&self, mut mark: Mark) -> Mark {
        mark.row.resize(self.program.node(mark.node).width as usize, 0);
        mark.row[0] = self.hasher.hash_one((mark.node, &mark.row[1..])) as u32;
        mark
    }

    /// Whether a `#[once]` rule has fired on the facts and groups of this row.
    pub(super) fn is_marked(&self, sink: NodeId, row: u32) -> bool {
        self.mark_of(sink, row).is_some_and(|mark| {
            let shape = self.program.node(mark.node);
            let is_it = |&other: &u32| {
                self.arena[other + token::NODE] == mark.node
                    && *self.arena.slice(other + shape.row, shape.width) == *mark.row
            };
            self.marks.find(widen(mark.row[0]), is_it).is_some()
        })
    }

    /// Records that a rule has fired on this row, if it is `#[once]`.
    pub(super) fn mark(&mut self, sink: NodeId, row: u32) {
        if let Some(mark) = self.mark_of(sink, row) {
            self.put_mark(&mark);
        }
    }

    pub(super) fn put_mark(&mut self, mark: &Mark) {
        let is_fact = |parent: u32| self.program.node(self.arena[parent + token::NODE]).role == Role::Fact;
        let parents: SmallVec<[u32; 8]> =
            mark.parents.iter().map(|&parent| if is_fact(parent) { keeper_of_marks(parent) } else { parent }).collect();
        let new = self.spawn(self.program.node(mark.node), &parents);
        for (address, &word) in (new + self.program.node(mark.node).row..).zip(&mark.row) {
            self.arena[address] = word;
        }
        let (arena, program) = (&self.arena, self.program);
        let hash_of = |&other: &u32| widen(arena[other + program.node(arena[other + token::NODE]).row]);
        self.marks.insert_unique(widen(mark.row[0]), new, hash_of);
    }

    pub(super) fn forget_mark(&mut self, mark: u32) {
        let hash = self.arena[mark + self.program.node(self.arena[mark + token::NODE]).row];
        if let Ok(entry) = self.marks.find_entry(widen(hash), |&other| other == mark) {
            entry.remove();
        }
    }
}
