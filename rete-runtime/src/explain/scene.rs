//! An engine with its types forgotten, so that explanations are compiled once for all rule sets.

use alloc::{format, string::String};
use core::fmt::Debug;

use super::{ShownFact, ShownRule};
use crate::{aggregate::Values, memory::Memory, network::Network, plan::Reduction};

trait Facts {
    fn describe(&self, ty: u32, slot: u32) -> Option<&dyn Debug>;
}

impl<M: Memory> Facts for M {
    fn describe(&self, ty: u32, slot: u32) -> Option<&dyn Debug> {
        (M::TYPES[ty as usize].describe)(self, slot)
    }
}

/// What explanations read. Facts are known by their tokens.
pub(crate) struct Scene<'a> {
    pub network: &'a mut Network,
    facts: &'a dyn Facts,
    values: &'a mut dyn Values,
}

impl<'a> Scene<'a> {
    pub fn new<M: Memory>(memory: &'a M, values: &'a mut M::Values, network: &'a mut Network) -> Self {
        Self { network, facts: memory, values }
    }

    /// A fact as it is now, unless it is a goal.
    pub fn fact(&self, token: u32) -> Option<ShownFact> {
        let id = self.network.public_id(token)?;
        let value = self.facts.describe(self.network.type_of(token), id.raw.slot);
        Some(ShownFact { id, text: format!("{:?}", value.unwrap_or(&id)) })
    }

    pub fn rule(&self, rule: u32) -> ShownRule {
        ShownRule::new(self.network.rule(rule))
    }

    /// The value of an aggregate, if that has `Debug`.
    pub fn value(&mut self, reduction: u32) -> Option<String> {
        match self.network.reduction_of(reduction) {
            Reduction::Fold(fold) | Reduction::Extreme(fold) => {
                self.values.fold(fold).describe(self.network.fold_state(reduction)).map(|value| format!("{value:?}"))
            }
            Reduction::Count => Some(format!("{}", self.network.members(reduction))),
            Reduction::Absent | Reduction::Present | Reduction::Best => None,
        }
    }
}
