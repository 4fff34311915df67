//! All that generated code may name. None of it is stable.

mod requirement;

pub use alloc::vec::Vec;
pub use core::{
    clone::Clone,
    cmp::Ord,
    default::Default,
    fmt::Debug,
    hash::{Hash, Hasher},
    iter::{IntoIterator, Iterator},
    marker::{Copy, PhantomData},
    option::Option::{self, None, Some},
    primitive::{bool, i64, str, u32, u64, usize},
    result::Result::{self, Ok},
};

pub use requirement::*;
pub use rete_macros::{decided, gather, typed_copy};

#[cfg(feature = "serde")]
pub use crate::snapshot::{Savable, Saved, SavedType};
pub use crate::{
    __if_serde as if_serde, ActionError, Error, Fact, GroupId, Handle, RuleId, RuleSet,
    action::{Done, Field, Transaction},
    aggregate::*,
    compare::*,
    engine::Proving,
    fact::{
        CompareFields, EVERY_FIELD, Identity, Lookup, Mask, Modifiable, SetMember, Shard, ShardKey, Store, field, reads,
    },
    goal::{Goal, InputOf},
    hash::fingerprint,
    memory::{Has, LeafFn, Memory, Stage, Target, TypeOps, handle},
    network::{Network, Wanted},
    picture::Graph,
    plan::*,
    query::Reader,
};

/// What `rete-timely` builds on.
pub mod shard {
    pub use crate::shard::*;
    #[cfg(feature = "shard")]
    pub use crate::snapshot::{Tape, pack, unpack};
}

/// Keeps its items only under this crate's `serde` feature, which the macros cannot see.
#[cfg(feature = "serde")]
#[doc(hidden)]
#[macro_export]
macro_rules! __if_serde {
    ($($item:tt)*) => { $($item)* };
}

#[cfg(not(feature = "serde"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __if_serde {
    ($($item:tt)*) => {};
}

/// Where a generated function would have to go on without a value that a test has already seen.
#[cold]
#[track_caller]
pub fn impure() -> ! {
    panic!("a condition gave two results for the same facts; conditions must be pure")
}

/// Where `modify!` finds that its fact has become another variant.
#[cold]
#[track_caller]
pub fn other_variant() -> ! {
    panic!("`modify!` names a field of a variant that the fact no longer is")
}

/// Checks that the head of an `infer` rule is a set fact.
#[inline(always)]
pub fn inferred<T: SetMember>(fact: T) -> T {
    fact
}

/// The element at a position of a `for`.
#[inline]
#[track_caller]
pub fn element<I: IntoIterator>(elements: I, position: u32) -> I::Item {
    match elements.into_iter().nth(position as usize) {
        Some(element) => element,
        None => impure(),
    }
}

/// Stands for a value in code that only lends its types.
#[must_use]
pub fn never<'a, T: ?Sized>() -> &'a T {
    unreachable!("this code is only type-checked")
}

/// Where a generated `match` gets a number that the plan does not hold.
#[cold]
pub fn unplanned() -> ! {
    unreachable!("the network asks only for what was planned")
}

/// How many elements a `for` has. It stops counting once they cannot fit, in case they never end.
#[inline]
pub fn length(elements: impl IntoIterator, network: &Network) -> u64 {
    elements.into_iter().take(network.limit.saturating_add(1)).count() as u64
}

/// The value of an aggregate, and the type that is written for it.
#[diagnostic::on_unimplemented(
    message = "this aggregate gives a `{Self}`, not a `{Written}`",
    label = "write `{Self}` here"
)]
pub trait Gives<Written> {
    /// The value.
    fn typed(&self) -> &Written;
}

#[diagnostic::do_not_recommend]
impl<T> Gives<T> for T {
    #[inline(always)]
    fn typed(&self) -> &T {
        self
    }
}

/// Values whose `N`th fold can be cloned.
pub trait CloneFold<const N: u32> {
    /// Clones that fold.
    fn clone_fold(&self, into: &mut Self);
}

/// Two spellings of one type.
#[diagnostic::on_unimplemented(
    message = "`{Self}` and `{Other}` are different types with one name",
    label = "a rule set tells types apart by their last name",
    note = "give one of them another name, as in `facts billing::Order as BillingOrder;`"
)]
pub trait SameType<Other> {}

#[diagnostic::do_not_recommend]
impl<T> SameType<T> for T {}

/// Checks that two paths name one type.
pub const fn same_type<First, Other: SameType<First>>() {}

/// What a view would have to be to answer a query that reads a backward type.
#[diagnostic::on_unimplemented(
    message = "this query reads a backward type, and a view cannot set goals",
    label = "ask it through `engine.prove()`"
)]
pub trait SetsGoals {}

/// Whether the field with this fingerprint is part of a fact's key.
#[must_use]
pub const fn is_key<T: Fact>(name: u64) -> bool {
    field::<T>(name) != EVERY_FIELD && field::<T>(name) & T::KEY != 0
}
