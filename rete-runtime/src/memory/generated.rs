//! Lets a matcher call a rule set's code.

use alloc::string::String;

use super::types::Memory;
use crate::{
    aggregate::{AnyLane, Values},
    fact::{Proposals, Rivals},
    joins::{self, Code, Collector, Full, Joins, Lane, Route, Seeds, Turn},
    plan::Leaf,
};

/// A rule set's generated functions, with the data that they work on.
pub struct Generated<'a, M: Memory> {
    pub memory: &'a mut M,
    pub values: &'a mut Values,
}

/// Gives a collector its turn.
///
/// # Errors
/// If there is no room, or an aggregate fails.
#[inline(always)]
pub fn collect<M: Memory>(memory: &mut M, values: &mut Values, joins: &mut Joins, own: &Collector) -> Result<(), Full> {
    joins::collect(joins, &mut Generated { memory, values }, own)
}

impl<M: Memory> Code for Generated<'_, M> {
    #[inline]
    fn call(&self, leaf: Leaf, joins: &Joins, left: &[u32], right: &[u32]) -> u64 {
        M::LEAVES[leaf as usize](self.memory, joins, left, right)
    }

    #[inline]
    fn write(&mut self, writer: Leaf, joins: &Joins, row: &[u32], target: u32) -> u64 {
        M::WRITERS[writer as usize](self.memory, self.values, joins, row, target)
    }

    #[inline]
    fn values(&mut self) -> &mut Values {
        self.values
    }

    #[inline]
    fn lane(&mut self, Lane { fold, lane }: Lane) -> &mut dyn AnyLane {
        self.memory.lane(fold, lane)
    }

    fn is_secret(&self, Lane { fold, lane }: Lane) -> bool {
        M::sources(fold, lane).iter().any(|&(ty, fields)| (M::TYPES[ty as usize].secrets)() & fields != 0)
    }

    fn proposals(&mut self, ty: u32) -> &mut dyn Proposals {
        (M::TYPES[ty as usize].proposals)(self.memory)
    }

    fn rivals(&self, ty: u32) -> &dyn Rivals {
        M::TYPES[ty as usize].rivals.expect("only a ranked type has contests")(self.memory)
    }

    fn digest(&self, ty: u32, slot: u32) -> u64 {
        (M::TYPES[ty as usize].digest)(self.memory, slot)
    }

    fn cite(&self, ty: u32, slot: u32, calls: &dyn Fn()) -> Option<String> {
        M::TYPES[ty as usize].cite?(self.memory, slot, calls)
    }

    fn discard(&mut self, ty: u32, slot: u32) {
        (M::TYPES[ty as usize].discard)(self.memory, slot);
    }

    fn collect(&mut self, collector: u32, joins: &mut Joins) -> Result<(), Full> {
        match M::COLLECTORS.get(collector as usize) {
            Some(own) => own(self.memory, self.values, joins),
            None => joins::collect_by_plan(joins, self, collector),
        }
    }

    #[inline(always)]
    fn route(&self, ty: u32, joins: &mut Joins, route: Route<'_>) -> Result<(), Full> {
        M::ROUTES[ty as usize](self.memory, joins, route)
    }

    #[inline(always)]
    fn trigger(
        &self,
        trigger: u32,
        joins: &mut Joins,
        turn: &mut Turn<'_>,
        input: u32,
        seeds: &mut Seeds,
    ) -> Result<(), Full> {
        M::TRIGGERS[trigger as usize](self.memory, joins, turn, input, seeds)
    }
}
