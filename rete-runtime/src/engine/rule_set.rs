//! What `rules!` implements for a user's struct.

use super::Proving;
use crate::{
    ActionError, GroupId, RuleId,
    action::Transaction,
    memory::{Has, Memory},
    query::Reader,
};

/// The struct of a `rules!` block.
pub trait RuleSet: Sized {
    #[doc(hidden)]
    type Memory: Memory;
    /// What [`Engine::query`](crate::Engine::query) gives: a method for each query.
    type View<'a>: Copy;
    /// What [`Engine::prove`](crate::Engine::prove) gives: a method for each query.
    type Prover<'a>
    where
        Self: 'a;

    /// Its rules, in the order written.
    fn rules() -> impl Iterator<Item = RuleId<Self>> {
        Self::Memory::plan().written_rules().map(|(index, rule)| RuleId::new(index, rule.name))
    }

    /// The rule with this name.
    #[must_use]
    fn rule(name: &str) -> Option<RuleId<Self>> {
        Self::rules().find(|rule| rule.name() == name)
    }

    /// Its groups, in the order written.
    fn groups() -> impl Iterator<Item = GroupId<Self>> {
        (0..).zip(Self::Memory::plan().groups).map(|(index, group)| GroupId::new(index, group.name))
    }

    /// The group with this name.
    #[must_use]
    fn group(name: &str) -> Option<GroupId<Self>> {
        Self::groups().find(|group| group.name() == name)
    }

    #[doc(hidden)]
    fn act(
        &mut self,
        rule: u32,
        transaction: &mut Transaction<'_, '_, Self::Memory>,
        row: u32,
    ) -> Result<(), ActionError>;

    #[doc(hidden)]
    fn view(reader: Reader<'_, Self::Memory>) -> Self::View<'_>;

    #[doc(hidden)]
    fn prover(proving: Proving<'_, Self>) -> Self::Prover<'_>;
}

/// A rule set that knows the fact type `T`: a pattern, head or `insert!` names it, or `facts T;` does.
#[diagnostic::on_unimplemented(
    message = "the rule set `{Self}` does not know the fact type `{T}`",
    label = "no rule names `{T}`",
    note = "add `facts {T};` to the rule set, and `#[derive(Fact)]` to the type"
)]
pub trait Knows<T>: RuleSet<Memory: Has<T>> {}

#[diagnostic::do_not_recommend]
impl<R: RuleSet<Memory: Has<T>>, T> Knows<T> for R {}

/// A rule set whose facts and aggregates all have `Clone`, as those of an engine that is cloned must.
#[diagnostic::on_unimplemented(
    message = "not all facts of `{Self}` can be cloned",
    note = "to clone an engine, put `#[derive(Clone)]` on its struct, each fact type and each `Aggregate` of your own"
)]
pub trait EveryFactHasClone: RuleSet<Memory: Clone> {}

#[diagnostic::do_not_recommend]
impl<R: RuleSet<Memory: Clone>> EveryFactHasClone for R {}
