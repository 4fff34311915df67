//! The static tables in which `rules!` describes a network.

mod join;
mod node;
mod part;
mod rule;

use alloc::{collections::BTreeMap, vec::Vec};

pub use self::{join::*, node::*, part::*, rule::*};
use crate::fact::{Fact, Identity, Mask};

/// The number of a generated function. Each takes two numbers, `left` and `right`, and gives one.
pub type Leaf = u32;
/// A position in [`Plan::nodes`]. Nodes take their turns lowest first.
pub type NodeId = u32;

/// The node that announces stated facts to the sources.
pub const STATED: NodeId = 0;
/// The node whose one token starts every chain that has no leading pattern.
pub const UNIT: NodeId = 1;

/// A whole rule set, or one query.
pub struct Plan {
    /// The name of the rule set's struct.
    pub name: &'static str,
    /// The fact types.
    pub types: &'static [FactType],
    /// The nodes, each after all of its inputs.
    pub nodes: &'static [Node],
    /// The rules as written, then the queries and the rules that derive goals.
    pub rules: &'static [Rule],
    /// The names of the groups.
    pub groups: &'static [&'static str],
    /// How matches of equal salience are ordered.
    pub strategy: &'static [Criterion],
    /// Nodes from here on may wait until their rule could be the next to fire.
    pub lazy_from: NodeId,
    /// The indexes that queries look in, which are kept whichever rules are disabled.
    pub queried: &'static [NodeId],
}

impl Plan {
    #[inline]
    pub(crate) fn rule(&self, rule: u32) -> &'static Rule {
        &self.rules[rule as usize]
    }

    /// Each rule as written, with its number and its last nodes: one, and more for what `backward` adds to it.
    pub(crate) fn written_rules(&self) -> impl Iterator<Item = (u32, &'static Rule, Vec<NodeId>)> + use<> {
        let (mut rules, mut places) = (Vec::new(), BTreeMap::new());
        for (index, rule) in (0..).zip(self.rules).filter(|(_, rule)| !matches!(rule.effect, Effect::Answer)) {
            let place = *places.entry(rule.name).or_insert(rules.len());
            if place == rules.len() {
                rules.push((index, rule, Vec::new()));
            }
            rules[place].2.push(rule.end);
        }
        rules.into_iter()
    }
}

/// A type that the rule set knows.
pub struct FactType {
    /// Its name, with no path and no parameters.
    pub name: &'static str,
    /// Its fields, in the order of their bits in a [`Mask`].
    pub fields: &'static [&'static str],
    /// The nested fields that patterns name, whose bits follow those: each as a path that begins with its field.
    pub nested: &'static [&'static str],
    /// Whether two equal set facts can differ in form.
    pub has_forms: fn() -> bool,
    /// What inserting an equal fact does.
    pub identity: Identity,
    /// The repair node of the first stratum that concludes it, if any does.
    pub repair: Option<NodeId>,
    /// Whether it is the hidden type that holds the goals of a backward type.
    pub goal: bool,
    /// Whether it is a backward type.
    pub backward: bool,
    /// Whether it is a backward type that rules infer, so that its facts come and go with their goals.
    pub answer: bool,
    /// The way to its sources.
    pub route: Route,
}

impl FactType {
    /// The entry for `T`, if no rule infers it or names its nested fields.
    #[must_use]
    pub const fn of<T: Fact>(route: Route) -> Self {
        Self {
            name: T::NAME,
            fields: T::FIELDS,
            nested: &[],
            has_forms: T::has_forms,
            identity: T::IDENTITY,
            repair: None,
            goal: false,
            backward: false,
            answer: false,
            route,
        }
    }
}

/// The sources that a fact may enter, narrowed by its constants.
pub struct Route {
    /// Sources to try in any case, each with whether its test does more than the lookups that led here.
    pub sources: &'static [(NodeId, bool)],
    /// Lookups, each on one field.
    pub switches: &'static [FieldSwitch],
}

/// One lookup of a field among the constants that patterns compare it with.
pub struct FieldSwitch {
    /// Gives the first of `cases`, from `left` on, that the fact in slot `right` fits, or one past the end.
    pub case: Leaf,
    /// Where each constant leads.
    pub cases: &'static [Route],
    /// Whether the constants are known to differ. Else the lookup goes on after each case that it finds.
    pub distinct: bool,
    /// The fields that the sources behind it test.
    pub tested: Mask,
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
