//! The static tables in which `rules!` describes a rule set's types and rules.

mod naming;
mod part;
mod rule;

pub(crate) use self::naming::{Filler, Naming, Slot, View, slots_in, word};
pub use self::{part::*, rule::*};
use crate::fact::{Fact, Identity, Mask};

/// The number of a generated function.
pub type Leaf = u32;

/// The number of a node. Nodes take their turns lowest first.
pub type NodeId = u32;

/// A rule set.
pub struct Plan {
    /// The name of the rule set's struct.
    pub name: &'static str,
    /// The fact types.
    pub types: &'static [FactType],
    /// The rules as written, then those that `backward` adds, and the queries.
    pub rules: &'static [Rule],
    /// The groups.
    pub groups: &'static [Group],
    /// How matches of equal salience are ordered.
    pub strategy: &'static [Criterion],
}

impl Plan {
    #[inline]
    pub(crate) fn rule(&self, rule: u32) -> &'static Rule {
        &self.rules[rule as usize]
    }

    /// Each rule as written, with its number.
    pub(crate) fn written_rules(&self) -> impl Iterator<Item = (u32, &'static Rule)> + use<> {
        (0..).zip(self.rules).filter(|(index, rule)| match &rule.effect {
            Effect::Infer(inference) => inference.written == *index,
            effect => !matches!(effect, Effect::Answer),
        })
    }
}

/// A group of rules.
pub struct Group {
    /// Its name.
    pub name: &'static str,
    /// Its doc comment.
    pub doc: &'static str,
    /// The file in which it is written.
    pub file: &'static str,
    /// The line of its name.
    pub line: u32,
}

/// A type that the rule set knows.
pub struct FactType {
    /// Its name, with no path and no parameters.
    pub name: &'static str,
    /// Its fields, in the order of their bits in a mask.
    pub fields: &'static [&'static str],
    /// The nested fields that patterns name, whose bits follow those: each as a path that begins with its field.
    pub nested: &'static [&'static str],
    /// The fields in which equal values can differ in form.
    pub fields_with_forms: fn() -> Mask,
    /// What inserting an equal fact does.
    pub identity: Identity,
    /// Whether only its best facts are inferred.
    pub ranked: bool,
    /// The repair node of the first stratum that concludes it, if any does.
    pub repair: Option<NodeId>,
    /// Whether it is the hidden type that holds the goals of a backward type.
    pub goal: bool,
    /// Whether it is a backward type.
    pub backward: bool,
    /// Whether it is a backward type that rules infer, so that its facts come and go with their goals.
    pub answer: bool,
    /// Whether clones share its facts.
    pub reference: bool,
    /// The rules with actions that have it in a `not` or a `forall`.
    pub blocks: &'static [u32],
}

impl FactType {
    /// The entry for `T`, if no rule infers it or names its nested fields.
    #[must_use]
    pub const fn of<T: Fact>() -> Self {
        Self {
            name: T::NAME,
            fields: T::FIELDS,
            nested: &[],
            fields_with_forms: T::fields_with_forms,
            identity: T::IDENTITY,
            ranked: T::IS_RANKED,
            repair: None,
            goal: false,
            backward: false,
            answer: false,
            reference: false,
            blocks: &[],
        }
    }
}

/// One criterion of a strategy.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Criterion {
    /// Newer stamps.
    Recency,
    /// The newer stamp in the first pattern.
    FirstPattern,
    /// More tests.
    Specificity,
    /// Fewer tests.
    Simplicity,
    /// A later cycle.
    Depth,
    /// An earlier cycle.
    Breadth,
    /// The rule that fired longest ago.
    LeastUsed,
    /// The rule written first.
    Order,
    /// A shuffle with this seed.
    Random(u64),
}
