//! All that generated code may name. None of it is stable.

pub use alloc::vec::Vec;
pub use core::{
    clone::Clone,
    default::Default,
    fmt::Debug,
    hash::{Hash, Hasher},
    iter::{IntoIterator, Iterator},
    marker::{Copy, PhantomData},
    option::Option::{self, None, Some},
    primitive::{bool, i64, str, u32, u64, usize},
    result::Result::{self, Ok},
};

pub use crate::{
    ActionError, Error, Fact, GroupId, RuleId, RuleSet,
    action::{Done, Field, Stage, Transaction},
    aggregate::*,
    compare::*,
    engine::Proving,
    fact::{
        CompareFields, EVERY_FIELD, Identity, Lookup, Mask, Modifiable, SetMember, Store, field, fingerprint, reads,
    },
    goal::{Goal, InputOf},
    memory::{Has, LeafFn, Memory, TypeOps, handle},
    network::Network,
    plan::*,
    query::Reader,
};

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

/// Checks that a capitalised name is a constant of a field's type, and not a new binding.
#[inline(always)]
pub fn constant_of<T: ?Sized>(_field: &T, _constant: &T) {}
