//! An engine with its types forgotten, so that explanations are compiled once for all rule sets.

use alloc::{boxed::Box, format, string::String, vec::Vec};
use core::fmt::Debug;

use super::{ShownFact, ShownRule};
use crate::{
    memory::{Generated, Memory},
    network::{Candidate, Code, Ground, Network},
    plan::Reduction,
};

trait Describe: Code {
    fn describe(&self, ty: u32, slot: u32) -> Option<&dyn Debug>;
}

impl<M: Memory> Describe for Generated<'_, M> {
    fn describe(&self, ty: u32, slot: u32) -> Option<&dyn Debug> {
        (M::TYPES[ty as usize].describe)(self.memory, slot)
    }
}

/// What explanations read. Facts are known by their tokens.
pub(crate) struct Scene<'a> {
    pub network: &'a mut Network,
    code: Box<dyn Describe + 'a>,
}

impl<'a> Scene<'a> {
    pub fn new<M: Memory>(memory: &'a mut M, values: &'a mut M::Values, network: &'a mut Network) -> Self {
        Self { network, code: Box::new(Generated { memory, values }) }
    }

    #[cfg(feature = "record")]
    pub fn cycle(&mut self) -> crate::network::Cycle<'_> {
        crate::network::Cycle { network: self.network, code: &mut *self.code, outer: None }
    }

    /// Of the members of an aggregate, it takes no more once it has `most` facts.
    pub fn grounds_of_match(&mut self, of: Candidate, most: usize) -> Vec<Ground> {
        self.network.grounds_of_match(&mut *self.code, of, most)
    }

    /// The rule and the match that hold up a fact, unless it is stated.
    pub fn grounds_of_inference(&mut self, fact: u32, most: usize) -> Option<(u32, Vec<Ground>)> {
        self.network.grounds_of_inference(&mut *self.code, fact, most)
    }

    /// A fact as it is now, unless it is a goal.
    pub fn fact(&self, token: u32) -> Option<ShownFact> {
        let id = self.network.public_id(token)?;
        let value = self.code.describe(self.network.type_of(token), id.raw.slot);
        Some(ShownFact { id, text: format!("{:?}", value.unwrap_or(&id)) })
    }

    pub fn rule(&self, rule: u32) -> ShownRule {
        ShownRule::new(self.network.rule(rule))
    }

    /// The value of an aggregate, if that has `Debug`.
    pub fn value(&mut self, reduction: u32) -> Option<String> {
        match self.network.reduction_of(reduction) {
            Reduction::Fold(fold) | Reduction::Extreme(fold) => self
                .code
                .values()
                .fold(fold)
                .describe(self.network.fold_state(reduction))
                .map(|value| format!("{value:?}")),
            Reduction::Count => Some(format!("{}", self.network.members(reduction))),
            Reduction::Absent | Reduction::Present | Reduction::Best => None,
        }
    }
}
