//! The traits through which the runtime reaches a rule set's typed facts and generated functions.

#[cfg(feature = "shard")]
mod keys;
mod stage;

use core::{any::Any, fmt::Debug};

pub(crate) use stage::Change;
pub use stage::Stage;
use stage::StagedOps;

use crate::{
    Fact, Handle,
    aggregate::Values,
    fact::{Mask, Proposals, Store},
    network::{Code, Network},
    plan::{Leaf, Program},
};

/// A generated function: facts, values, network, `left`, `right`.
pub type LeafFn<M> = fn(&mut M, &mut <M as Memory>::Values, &Network, u32, u32) -> u64;

/// The generated struct with a [`Store`] for each type that a rule set knows.
pub trait Memory: Default + 'static {
    /// A [`Stage`] for each type.
    type Staged: Default;
    /// The keys and folds.
    type Values: Values + Default;
    /// The generated functions, by number.
    const LEAVES: &'static [LeafFn<Self>];
    /// What can be done to each type, by number.
    const TYPES: &'static [TypeOps<Self>];

    /// The network.
    fn program() -> &'static Program;
}

/// A [`Memory`] that holds facts of type `T`.
#[diagnostic::on_unimplemented(
    message = "`{T}` is not a fact that this rule set knows",
    label = "no rule names `{T}`",
    note = "add `facts {T};` to the rule set, and `#[derive(Fact)]` to the type"
)]
pub trait Has<T>: Memory {
    /// The type's number.
    const TYPE: u32;

    /// Its facts.
    fn store(&self) -> &Store<T>;
    /// Its facts.
    fn store_mut(&mut self) -> &mut Store<T>;
    /// The values that an action has prepared.
    fn stage(staged: &mut Self::Staged) -> &mut Stage<T>;
    /// The fields in which two facts differ.
    fn differences(a: &T, b: &T) -> Mask;
    /// The fact, if it has `Debug`.
    fn describe(fact: &T) -> Option<&dyn Debug>;
}

/// What can be done to the facts of one type, without naming it.
pub struct TypeOps<M: Memory> {
    pub(crate) discard: fn(&mut M, u32),
    proposals: fn(&mut M) -> &mut dyn Proposals,
    pub(crate) clear: fn(&mut M),
    pub(crate) at_mut: fn(&mut M, u32) -> &mut dyn Any,
    pub(crate) describe: fn(&M, u32) -> Option<&dyn Debug>,
    pub(crate) staged: StagedOps<M>,
    #[cfg(feature = "shard")]
    pub(crate) keys: keys::KeyOps<M>,
}

impl<M: Memory> TypeOps<M> {
    /// The operations on `T`.
    #[must_use]
    pub const fn of<T: Fact>() -> Self
    where
        M: Has<T>,
    {
        Self {
            discard: |memory, slot| drop(memory.store_mut().take(slot)),
            proposals: |memory| memory.store_mut(),
            clear: |memory| memory.store_mut().clear(),
            at_mut: |memory, slot| memory.store_mut().at_mut(slot),
            describe: |memory, slot| M::describe(memory.store().at(slot)),
            staged: StagedOps::of::<T>(),
            #[cfg(feature = "shard")]
            keys: keys::KeyOps::of::<T>(),
        }
    }
}

/// A matched fact or a handle.
pub trait Target {
    /// The fact's type.
    type Fact: Fact;

    /// The handle, unless this is a value that the engine does not hold.
    fn handle<M: Has<Self::Fact>>(self, memory: &M, network: &Network) -> Option<Handle<Self::Fact>>;
}

impl<T: Fact> Target for &T {
    type Fact = T;

    #[inline]
    fn handle<M: Has<T>>(self, memory: &M, network: &Network) -> Option<Handle<T>> {
        let slot = memory.store().slot_of(self)?;
        Some(Handle::new(network.handle_of(network.fact_token(M::TYPE, slot))))
    }
}

impl<T: Fact> Target for Handle<T> {
    type Fact = T;

    #[inline]
    fn handle<M: Has<T>>(self, _: &M, _: &Network) -> Option<Self> {
        Some(self)
    }
}

impl<T: Fact> Target for &Handle<T> {
    type Fact = T;

    #[inline]
    fn handle<M: Has<T>>(self, _: &M, _: &Network) -> Option<Handle<T>> {
        Some(*self)
    }
}

/// `handle!`.
///
/// # Panics
/// If the value is not one of the engine's facts.
#[inline]
#[track_caller]
pub fn handle<M: Has<X::Fact>, X: Target>(memory: &M, network: &Network, target: X) -> Handle<X::Fact> {
    target.handle(memory, network).expect("`handle!` needs a matched fact, not a copy of one")
}

/// A rule set's generated functions, with the data that they work on.
pub(crate) struct Generated<'a, M: Memory> {
    pub memory: &'a mut M,
    pub values: &'a mut M::Values,
}

impl<M: Memory> Code for Generated<'_, M> {
    fn call(&mut self, leaf: Leaf, network: &Network, left: u32, right: u32) -> u64 {
        M::LEAVES[leaf as usize](self.memory, self.values, network, left, right)
    }

    fn values(&mut self) -> &mut dyn Values {
        self.values
    }

    fn proposals(&mut self, ty: u32) -> &mut dyn Proposals {
        (M::TYPES[ty as usize].proposals)(self.memory)
    }

    fn discard(&mut self, ty: u32, slot: u32) {
        (M::TYPES[ty as usize].discard)(self.memory, slot);
    }
}
