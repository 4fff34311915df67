//! What `handle!`, `retract!` and `modify!` can name.

use super::types::Has;
use crate::{
    Fact, Handle,
    joins::Joins,
    matcher::{FactRef, Facts},
};

/// A matched fact or a handle.
pub trait Target {
    /// The fact's type.
    type Fact: Fact;

    /// The handle, unless this is a value that the engine does not hold.
    fn handle<M: Has<Self::Fact>>(self, memory: &M, matcher: &Joins) -> Option<Handle<Self::Fact>>;
}

impl<T: Fact> Target for &T {
    type Fact = T;

    #[inline]
    fn handle<M: Has<T>>(self, memory: &M, matcher: &Joins) -> Option<Handle<T>> {
        let slot = memory.store().slot_of(self)?;
        matcher.handle(FactRef { ty: M::TYPE, slot }).map(Handle::new)
    }
}

impl<T: Fact> Target for Handle<T> {
    type Fact = T;

    #[inline]
    fn handle<M: Has<T>>(self, _: &M, _: &Joins) -> Option<Self> {
        Some(self)
    }
}

impl<T: Fact> Target for &Handle<T> {
    type Fact = T;

    #[inline]
    fn handle<M: Has<T>>(self, _: &M, _: &Joins) -> Option<Handle<T>> {
        Some(*self)
    }
}

/// `handle!`.
///
/// # Panics
/// If the value is not one of the engine's facts.
#[inline]
#[track_caller]
pub fn handle<M: Has<X::Fact>, X: Target>(memory: &M, matcher: &Joins, target: X) -> Handle<X::Fact> {
    target.handle(memory, matcher).expect("`handle!` needs a matched fact, not a copy of one")
}
