//! The hidden facts that say which answers of a backward type are wanted.

use alloc::sync::Arc;
use core::{
    any::Any,
    hash::{Hash, Hasher},
};

use smallvec::SmallVec;

use crate::{
    compare::Keep,
    fact::{Differences, EVERY_FIELD, Fact, Identity, Mask, SetMember},
};

/// A type that a goal can hold.
pub trait Input: Any + Send + Sync {
    /// Hashes the value.
    fn hash_input(&self, hasher: &mut dyn Hasher);
    /// Whether the other is an equal value of the same type.
    fn equals(&self, other: &dyn Any) -> bool;
}

impl<T: Any + Send + Sync + Hash + Eq> Input for T {
    fn hash_input(&self, mut hasher: &mut dyn Hasher) {
        self.hash(&mut hasher);
    }

    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }
}

/// The inputs of one goal of the rule set's `N`th `backward` declaration. The macro cannot name
/// their types, so a function that reads the field stands for each.
#[derive(Clone, Default)]
pub struct Goal<const N: u32>(SmallVec<[Arc<dyn Input>; 2]>);

/// The type of one input.
pub struct InputOf<V>(core::marker::PhantomData<V>);

impl<V> Default for InputOf<V> {
    fn default() -> Self {
        Self(core::marker::PhantomData)
    }
}

impl<V: Input> InputOf<V> {
    /// The type of the field that this function reads.
    #[inline]
    pub fn new<T>(_: fn(&T) -> &V) -> Self {
        Self(core::marker::PhantomData)
    }

    /// Settles the type of a value that is to be compared with the input.
    #[inline]
    #[must_use]
    pub fn typed(self, value: V) -> V {
        value
    }

    /// Adds an input to a goal.
    #[inline]
    #[must_use]
    pub fn push<const N: u32>(self, mut goal: Goal<N>, value: impl Keep<V>) -> Goal<N> {
        goal.0.push(Arc::new(value.keep()));
        goal
    }

    /// Reads an input of a goal.
    #[inline]
    #[must_use]
    pub fn get<const N: u32>(self, goal: &Goal<N>, index: usize) -> &V {
        let input: &dyn Any = &*goal.0[index];
        input.downcast_ref().expect("an input has its field's type")
    }
}

impl<const N: u32> Fact for Goal<N> {
    const NAME: &'static str = "goal";
    const FIELDS: &'static [&'static str] = &[];
    const IDENTITY: Identity = Identity::Set;
    const KEY: Mask = 0;

    fn differences(&self, other: &Self, _: Mask) -> Differences {
        Differences { values: if self.same_identity(other) { 0 } else { EVERY_FIELD }, forms: 0 }
    }

    fn hash_identity<H: Hasher>(&self, hasher: &mut H) {
        self.0.iter().for_each(|input| (**input).hash_input(hasher));
    }

    fn same_identity(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(a, b)| (**a).equals(&**b))
    }
}

impl<const N: u32> SetMember for Goal<N> {}
