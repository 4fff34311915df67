//! Reads what matches and inferred facts rest on, for explanations.

use alloc::vec::Vec;
use core::slice;

use super::{Candidate, Ingredient, Network, infer::Derivation};
use crate::{
    fact::RawHandle,
    plan::{Kind, Part, Reduction, fact, group, reduction, token},
};

/// One thing that a match rests on. Facts are known by their tokens.
pub(crate) enum Ground {
    Fact(u32),
    Condition { text: &'static str, reduction: Option<u32>, facts: Vec<u32> },
}

impl Ground {
    pub fn facts(&self) -> &[u32] {
        match self {
            Self::Fact(fact) => slice::from_ref(fact),
            Self::Condition { facts, .. } => facts,
        }
    }
}

/// A fact, with what last made it so: the serial of its support, or the rules that wrote it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Basis(RawHandle, u64, (Option<u32>, Option<u32>));

impl Network {
    /// The rules whose actions inserted a stated fact, and last changed it.
    pub(crate) fn authors(&self, fact: u32) -> (Option<u32>, Option<u32>) {
        (self.arena[fact + fact::AUTHOR].checked_sub(1), self.arena[fact + fact::EDITOR].checked_sub(1))
    }

    pub(crate) fn basis(&self, fact: u32) -> Basis {
        let support = if self.is_stated(fact) { 0 } else { self.serial_of(self.arena[fact + fact::SUPPORT]) };
        Basis(self.handle_of(fact), support, self.authors(fact))
    }

    pub(crate) fn reduction_of(&self, reduction: u32) -> Reduction {
        self.reduction_kind(self.consumer(reduction))
    }

    /// The facts of a match, in the order of their patterns.
    pub(crate) fn matched_facts(&self, of: Candidate) -> Vec<u32> {
        let mut facts = Vec::new();
        self.ingredients(self, self.rule(of.rule).parts, self.row_of(of.port), &mut |ingredient| {
            if let Ingredient::Fact { token, .. } = ingredient {
                facts.push(token);
            }
        });
        facts
    }

    /// Of the members of an aggregate, it takes no more once it has `most` facts.
    pub(crate) fn grounds_of_match(&self, of: Candidate, most: usize) -> Vec<Ground> {
        self.grounds(self.rule(of.rule).parts, self.row_of(of.port), most)
    }

    /// The rule and the match that hold up a fact, unless it is stated.
    pub(crate) fn grounds_of_inference(&mut self, fact: u32, most: usize) -> Option<(u32, Vec<Ground>)> {
        let Derivation { rule, left, right } = self.support_of(fact)?;
        // The last join of an `infer` rule makes no token, so the row of the match is put together here.
        let (row, (start, width)) = (self.program.scratch_row, self.row_in(left));
        self.arena.copy(start, row, width);
        if right != 0 {
            let (start, length) = self.row_in(right);
            self.arena.copy(start + length - 1, row + width, 1);
        }
        Some((rule, self.grounds(self.rule(rule).parts, row, most)))
    }

    /// The address and width of a token's row.
    pub(super) fn row_in(&self, token: u32) -> (u32, u32) {
        let shape = self.program.node(self.arena[token + token::NODE]);
        (token + shape.row, shape.width)
    }

    fn grounds(&self, parts: &'static [Part], row: u32, most: usize) -> Vec<Ground> {
        let mut grounds = Vec::new();
        self.ingredients(self, parts, row, &mut |ingredient| match ingredient {
            Ingredient::Fact { token, .. } => grounds.push(Ground::Fact(token)),
            Ingredient::Holds(text) => grounds.push(Ground::Condition { text, reduction: None, facts: Vec::new() }),
            Ingredient::Value { reduction, text } => {
                let mut facts = Vec::new();
                self.member_facts(reduction + reduction::MEMBERS, most, &mut facts);
                self.order_by_age(&mut facts);
                grounds.push(Ground::Condition { text, reduction: Some(reduction), facts });
            }
            Ingredient::Position(_) | Ingredient::Branch { .. } | Ingredient::Group { .. } => {}
        });
        grounds
    }

    /// Adds the facts of the members in the tree of a group or a reduction, until there are `most`.
    pub(super) fn member_facts(&self, members: u32, most: usize, facts: &mut Vec<u32>) {
        for member in self.arena.sorted(members) {
            if facts.len() >= most {
                return;
            }
            let (Kind::Enrol { parts, .. } | Kind::Member { parts, .. }) = *self.program.kind(self.consumer(member))
            else {
                unreachable!("groups and reductions hold only members")
            };
            self.ingredients(self, parts, self.row_of(member), &mut |ingredient| match ingredient {
                Ingredient::Fact { token, .. } => facts.push(token),
                Ingredient::Group { token, .. } => self.member_facts(token + group::MEMBERS, most, facts),
                Ingredient::Value { reduction, .. } => self.member_facts(reduction + reduction::MEMBERS, most, facts),
                Ingredient::Position(_) | Ingredient::Branch { .. } | Ingredient::Holds(_) => {}
            });
        }
    }

    /// Leaves each fact once, oldest first.
    pub(super) fn order_by_age(&self, facts: &mut Vec<u32>) {
        facts.sort_unstable_by_key(|&fact| self.serial_of(fact));
        facts.dedup();
    }
}
