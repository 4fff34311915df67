//! The marks of `#[once]`. A mark is a token whose parents are a match's facts and groups, so it
//! outlives changes to them and goes when one of them does.

use core::hash::BuildHasher;

use smallvec::SmallVec;

use super::{Ingredient, Network};
use crate::{
    compare::widen,
    plan::{NodeId, token},
};

/// The row of a mark, and its parents.
struct Mark {
    node: NodeId,
    row: SmallVec<[u32; 16]>,
    parents: SmallVec<[u32; 8]>,
}

impl Network {
    fn mark_of(&self, sink: NodeId, row: u32) -> Option<Mark> {
        let node = self.program.node(sink).marks?;
        let plan = self.program.plan;
        let mut mark = Mark { node, row: SmallVec::from_slice(&[0]), parents: SmallVec::new() };
        self.ingredients(self, plan.rules[plan.nodes[sink as usize].rule as usize].parts, row, &mut |ingredient| {
            let number = match ingredient {
                Ingredient::Fact { token, .. } | Ingredient::Group { token, .. } => {
                    mark.parents.push(token);
                    // An address is identity enough, since the mark goes before it is used again.
                    token
                }
                Ingredient::Position(number) | Ingredient::Branch { class: number, .. } => number,
                Ingredient::Value { .. } | Ingredient::Holds(_) => return,
            };
            mark.row.push(number);
        });
        mark.row.resize(self.program.node(node).width as usize, 0);
        mark.row[0] = self.hasher.hash_one((node, &mark.row[1..])) as u32;
        Some(mark)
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
        let Some(mark) = self.mark_of(sink, row) else { return };
        let new = self.spawn(mark.node, &mark.parents);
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
