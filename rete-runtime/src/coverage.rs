//! Which rules have had an effect.

use alloc::{collections::BTreeSet, vec::Vec};
use core::{borrow::Borrow, fmt, marker::PhantomData};

use crate::{Engine, RuleId, RuleSet, matcher::Agenda, memory::Memory, plan::Effect};

/// The rules of `R` that have fired, inferred or steered, in one engine or in many.
///
/// With the `serde` feature it serialises as a list of their names, so that tests in several processes can add theirs up.
pub struct Coverage<R> {
    used: BTreeSet<u32>,
    rule_set: PhantomData<fn() -> R>,
}

impl<R: RuleSet> Engine<R> {
    /// The rules that have fired, inferred or steered since the engine was made or reset. It does not settle.
    pub fn coverage(&self) -> Coverage<R> {
        let plan = R::Memory::plan();
        let written = (0..).zip(plan.rules).filter_map(|(index, rule)| match &rule.effect {
            // A rule that only sets a goal for the written one does not count.
            Effect::Infer(own) if own.heads.iter().all(|&(ty, _)| plan.types[ty as usize].goal) => None,
            Effect::Infer(own) => self.matcher.has_acted(index).then_some(own.written),
            _ => self.matcher.has_acted(index).then_some(index),
        });
        Coverage { used: written.collect(), rule_set: PhantomData }
    }
}

impl<R> Coverage<R> {
    /// One in which no rule is used. It can start a `static`.
    #[must_use]
    pub const fn new() -> Self {
        Self { used: BTreeSet::new(), rule_set: PhantomData }
    }

    /// Adds the rules that another has used.
    pub fn merge(&mut self, other: impl Borrow<Self>) {
        self.used.extend(&other.borrow().used);
    }

    /// Whether a rule has been used.
    #[must_use]
    pub fn contains(&self, rule: RuleId<R>) -> bool {
        self.used.contains(&rule.index)
    }
}

impl<R: RuleSet> Coverage<R> {
    /// The rules that have been used, in the order written.
    #[must_use]
    pub fn used(&self) -> Vec<RuleId<R>> {
        R::rules().filter(|&rule| self.contains(rule)).collect()
    }

    /// The rules that have not, in the order written.
    #[must_use]
    pub fn unused(&self) -> Vec<RuleId<R>> {
        R::rules().filter(|&rule| !self.contains(rule)).collect()
    }
}

// Deriving these would ask the same of `R`.
impl<R> Default for Coverage<R> {
    fn default() -> Self {
        Self::new()
    }
}

impl<R> Clone for Coverage<R> {
    fn clone(&self) -> Self {
        Self { used: self.used.clone(), rule_set: PhantomData }
    }
}

impl<R: RuleSet> fmt::Debug for Coverage<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Coverage").field("used", &self.used()).field("unused", &self.unused()).finish()
    }
}

#[cfg(feature = "serde")]
impl<R: RuleSet> serde::Serialize for Coverage<R> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.used().into_iter().map(RuleId::name))
    }
}

/// A name that is no longer a rule's is left out.
#[cfg(feature = "serde")]
impl<'de, R: RuleSet> serde::Deserialize<'de> for Coverage<R> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let names = BTreeSet::<alloc::string::String>::deserialize(deserializer)?;
        let used = R::rules().filter(|rule| names.contains(rule.name())).map(|rule| rule.index);
        Ok(Self { used: used.collect(), rule_set: PhantomData })
    }
}
