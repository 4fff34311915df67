//! The constants that name the rules and groups of a rule set.

use core::{
    fmt,
    hash::{Hash, Hasher},
    marker::PhantomData,
};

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

        impl<R> Hash for $id<R> {
            fn hash<H: Hasher>(&self, hasher: &mut H) {
                self.index.hash(hasher);
            }
        }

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

impl<R> Clone for Switch<R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R> Copy for Switch<R> {}

impl<R> fmt::Debug for Switch<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rule(rule) => f.debug_tuple("Rule").field(rule).finish(),
            Self::Group(group) => f.debug_tuple("Group").field(group).finish(),
        }
    }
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
