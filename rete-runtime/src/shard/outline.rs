//! As much of a rule set as decides whether it can be sharded. `rules!` writes it only under the `shard` feature.

use crate::fact::{Fact, Shard};

/// A rule set's memory, with its outline.
pub trait Outlined {
    /// The outline.
    const OUTLINE: &'static Outline;
}

/// Something that can be made for the fact type `T`.
pub trait For<T> {
    /// Makes it.
    fn entry() -> Self;
}

/// A rule set's memory, for each of whose fact types an `E` can be made.
pub trait Table<E> {
    /// The entry for the type with this number, unless there is none or it is a goal.
    fn entry(ty: u32) -> Option<E>;
}

/// A rule set.
pub struct Outline {
    /// The name of its struct.
    pub name: &'static str,
    /// Its types, by number.
    pub types: &'static [TypeOutline],
    /// Its rules, less those that set goals.
    pub rules: &'static [RuleOutline],
    /// The type and inputs of each `backward` declaration.
    pub backward: &'static [(usize, &'static [&'static str])],
    /// A criterion of its strategy under which the order of two matches depends on other matches.
    pub shared_criterion: Option<&'static str>,
}

/// A fact type.
pub struct TypeOutline {
    /// Its name.
    pub name: &'static str,
    /// Its shard field, unless it is reference data.
    pub shard: Option<Shard>,
}

impl TypeOutline {
    /// The outline of `T`.
    #[must_use]
    pub const fn of<T: Fact>() -> Self {
        Self { name: T::NAME, shard: T::SHARD }
    }
}

/// A rule.
pub struct RuleOutline {
    /// Its name.
    pub name: &'static str,
    /// Its conditions that hold patterns.
    pub clauses: &'static [Clause],
    /// What it does.
    pub deed: Deed,
}

/// A condition.
pub enum Clause {
    /// A pattern.
    Fact(Mention),
    /// A `not`, `exists`, `either` or aggregate.
    Nested {
        /// Whether it holds only if one of its branches has a match.
        needs_match: bool,
        /// One, except in an `either`.
        branches: &'static [&'static [Clause]],
    },
}

/// A pattern or a head.
pub struct Mention {
    /// Its type.
    pub ty: usize,
    /// The variant that it names, or an empty string.
    pub variant: &'static str,
    /// The fields that have just one value in each match of the whole rule. Equal numbers mean equal values.
    pub values: &'static [(&'static str, u64)],
}

/// What a rule does.
#[derive(Clone, Copy)]
pub enum Deed {
    /// It infers these heads.
    Infers(&'static [Mention]),
    /// It has an action that does none of the following.
    Acts,
    /// It calls `halt!`.
    Halts,
    /// It calls `focus!`, or fires only in the focus of its group.
    Focuses,
    /// It has a `need`.
    Needs,
    /// It is a meta-rule.
    Steers,
}
