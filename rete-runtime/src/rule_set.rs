//! What `rules!` implements for a user's struct, and the constants that name its rules and groups.

use core::{fmt, marker::PhantomData};

use crate::{
    ActionError,
    action::Transaction,
    engine::Proving,
    memory::{Has, Memory},
    query::Reader,
};

/// The struct of a `rules!` block. Its members are for generated code.
pub trait RuleSet: Sized {
    #[doc(hidden)]
    type Memory: Memory;
    /// What [`Engine::query`](crate::Engine::query) gives: a method for each query.
    type View<'a>: Copy;
    /// What [`Engine::prove`](crate::Engine::prove) gives: a method for each query.
    type Prover<'a>
    where
        Self: 'a;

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

macro_rules! id {
    ($(#[$doc:meta])* $id:ident) => {
        $(#[$doc])*
        pub struct $id<R> {
            pub(crate) index: u32,
            name: &'static str,
            rule_set: PhantomData<fn() -> R>,
        }

        impl<R> $id<R> {
            #[doc(hidden)]
            #[must_use]
            pub const fn new(index: u32, name: &'static str) -> Self {
                Self { index, name, rule_set: PhantomData }
            }

            /// The name, as written.
            #[must_use]
            pub const fn name(self) -> &'static str {
                self.name
            }
        }

        impl<R> Clone for $id<R> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<R> Copy for $id<R> {}

        impl<R> PartialEq for $id<R> {
            fn eq(&self, other: &Self) -> bool {
                self.index == other.index
            }
        }

        impl<R> Eq for $id<R> {}

        impl<R> fmt::Debug for $id<R> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(self.name)
            }
        }
    };
}

id! {
    /// Names a rule of `R`. `rule gold_discount` has the constant `R::GOLD_DISCOUNT`.
    RuleId
}

id! {
    /// Names a group of `R`. `group checkout` has the constant `R::CHECKOUT`.
    GroupId
}

/// A rule or a group, for [`Engine::disable`](crate::Engine::disable) and `enable`.
pub enum Switch<R> {
    /// One rule.
    Rule(RuleId<R>),
    /// Every rule of a group.
    Group(GroupId<R>),
}

impl<R> From<RuleId<R>> for Switch<R> {
    fn from(rule: RuleId<R>) -> Self {
        Self::Rule(rule)
    }
}

impl<R> From<GroupId<R>> for Switch<R> {
    fn from(group: GroupId<R>) -> Self {
        Self::Group(group)
    }
}
