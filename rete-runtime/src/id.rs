//! The constants that name the rules and groups of a rule set.

use core::{
    fmt,
    hash::{Hash, Hasher},
    marker::PhantomData,
};

use crate::{RuleSet, memory::Memory};

/// What [`Engine::disable`](crate::Engine::disable) and `enable` take: a [`RuleId`] or a [`GroupId`] of `R`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a rule or a group of `{R}`",
    label = "expected a constant of `{R}`",
    note = "`rule gold_discount` has the constant `{R}::GOLD_DISCOUNT`, and a group has one likewise"
)]
pub trait RuleOrGroup<R>: Copy {
    #[doc(hidden)]
    const IS_GROUP: bool;
    #[doc(hidden)]
    fn number(self) -> u32;
}

macro_rules! id {
    ($(#[$doc:meta])* $id:ident, in: $table:ident, is_group: $is_group:literal) => {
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

        impl<R: RuleSet> $id<R> {
            /// Its doc comment, or `""`.
            #[must_use]
            pub fn doc(self) -> &'static str {
                R::Memory::plan().$table[self.index as usize].doc
            }

            /// The file in which it is written.
            #[must_use]
            pub fn file(self) -> &'static str {
                R::Memory::plan().$table[self.index as usize].file
            }

            /// The line of its name.
            #[must_use]
            pub fn line(self) -> u32 {
                R::Memory::plan().$table[self.index as usize].line
            }
        }

        #[diagnostic::do_not_recommend]
        impl<R> RuleOrGroup<R> for $id<R> {
            const IS_GROUP: bool = $is_group;

            fn number(self) -> u32 {
                self.index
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
    RuleId, in: rules, is_group: false
}

id! {
    /// Names a group of `R`. `group checkout` has the constant `R::CHECKOUT`.
    GroupId, in: groups, is_group: true
}

impl<R: RuleSet> RuleId<R> {
    /// The group that it is in.
    #[must_use]
    pub fn group(self) -> Option<GroupId<R>> {
        let plan = R::Memory::plan();
        plan.rule(self.index).group.map(|group| GroupId::new(group, plan.groups[group as usize].name))
    }
}
