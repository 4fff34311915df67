//! The traits that a rule set's memory implements, and what they let the runtime do to a type that it cannot name.

use alloc::{string::String, vec::Vec};
use core::{any::Any, fmt::Debug, hash::Hasher, mem};

use super::stage::{Change, Stage};
use crate::{
    Fact,
    aggregate::AnyLane,
    fact::{Differences, EVERY_FIELD, Mask, Proposals, Rivals, Store, Visited, redact},
    failure::Failures,
    hash::{Digest, debug_digest, stir},
    joins::{self, Joins},
    plan::Plan,
};

#[cfg(feature = "shard")]
use crate::shard::Key;

/// The generated struct with a [`Store`] for each type that a rule set knows.
pub trait Memory: Default + 'static {
    /// A [`Stage`] for each type.
    type Staged: Default;

    /// The generated functions that only read, by number.
    const LEAVES: &'static [joins::LeafFn<Self>];
    /// Those that write.
    const WRITERS: &'static [joins::WriterFn<Self>];
    /// The alpha tests of each type.
    const ROUTES: &'static [joins::RouteFn<Self>];
    /// The loops of the joins.
    const TRIGGERS: &'static [joins::TriggerFn<Self>];
    /// The turns of the first collectors. Any others follow the plan.
    const COLLECTORS: &'static [joins::CollectorFn<Self>];
    /// What can be done to each type, by number.
    const TYPES: &'static [TypeOps<Self>];
    /// Whether any type is reference data.
    const HAS_REFERENCE: bool;
    /// Whether any type expires.
    const EXPIRES: bool = {
        let mut types = Self::TYPES;
        while let [TypeOps { next_expiry: None, .. }, rest @ ..] = types {
            types = rest;
        }
        !types.is_empty()
    };
    /// Whether any action has `defer!`.
    const DEFERS: bool;
    /// Where the errors are, if any condition has `?`.
    const FAILURES: Option<Failures<Self>> = None;

    /// The types, rules and groups.
    fn plan() -> &'static Plan;
    /// A matcher with no facts. It allocates nothing until it is used.
    fn matcher() -> Joins;

    /// One aggregate, by the fold of its type and its place in that.
    fn lane(&mut self, fold: u32, lane: u32) -> &mut dyn AnyLane;
    /// The types, each with its fields, that the value of such an aggregate is computed from.
    #[must_use]
    fn sources(_fold: u32, _lane: u32) -> &'static [(u32, Mask)] {
        &[]
    }
    /// Drops the state of every aggregate.
    fn clear_folds(&mut self);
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
    /// Its facts. If they are shared, this clones them.
    fn store_mut(&mut self) -> &mut Store<T>;
    /// Drops them.
    #[inline]
    fn clear_store(&mut self) {
        self.store_mut().clear();
    }
    /// The values that an action has prepared.
    fn stage(staged: &mut Self::Staged) -> &mut Stage<T>;
    /// As [`Fact::differences`], with the traits that the type's parameters have here.
    fn differences(a: &T, b: &T, forms: Mask) -> Differences;
    /// The same for the nested fields that patterns name.
    #[inline]
    fn nested_differences(_old: &T, _new: Written<'_, T>, _forms: Mask) -> Differences {
        Differences::default()
    }
    /// All that writing `new` over `old` changes.
    #[inline]
    fn changes(old: &T, new: &T, forms: Mask) -> Differences {
        let mut differences = Self::differences(old, new, forms);
        differences |= Self::nested_differences(old, Written::Fact(new), forms);
        differences
    }
    /// The fact, if it has `Debug`.
    fn describe(fact: &T) -> Option<&dyn Debug>;
    /// Whether the type's arguments name a fact with redacted fields.
    fn has_secret_arguments(_: &mut Visited) -> bool {
        false
    }
}

/// The fields of a type that no text may show.
pub(crate) fn secrets<M: Has<T>, T: Fact>() -> Mask {
    // A fact that is cited shows nothing of its arguments.
    if !T::IS_CITED && M::has_secret_arguments(&mut Visited::default()) {
        EVERY_FIELD
    } else {
        redact::secret_fields::<T>()
    }
}

/// What a write gives a fact.
pub enum Written<'a, T> {
    /// A whole value.
    Fact(&'a T),
    /// A value for the field with this bit.
    Field(Mask, &'a dyn Any),
}

impl<'a, T> Written<'a, T> {
    /// The old and the new value of a field, if the write gives it one.
    #[inline]
    pub fn values<V: 'static>(&self, old: &'a T, field: Mask, get: fn(&T) -> Option<&V>) -> Option<(&'a V, &'a V)> {
        get(old).zip(match *self {
            Self::Fact(new) => get(new),
            Self::Field(written, value) => value.downcast_ref().filter(|_| written == field),
        })
    }
}

/// As [`Fact::cite`], for the fact in a slot.
type Cite<M> = fn(&M, u32, &dyn Fn()) -> Option<String>;

/// As [`Store::update_expiries`]. It leaves a shared store shared unless that is out of date.
pub(crate) type NextExpiry<M> = fn(&mut M, u64, &mut Vec<u32>) -> Option<Option<(u64, u32)>>;

/// What can be done to the facts of one type, without naming it.
pub struct TypeOps<M: Memory> {
    pub(crate) discard: fn(&mut M, u32),
    pub(super) proposals: fn(&mut M) -> &mut dyn Proposals,
    pub(super) rivals: Option<fn(&M) -> &dyn Rivals>,
    pub(crate) clear: fn(&mut M),
    /// Clones the facts if they are shared, so that to change them runs no user code.
    pub(crate) unshare: fn(&mut M),
    /// As [`Store::reserve`].
    pub(crate) reserve: fn(&mut M, usize) -> Option<usize>,
    pub(crate) at_mut: fn(&mut M, u32) -> &mut dyn Any,
    /// The text of a fact, unless it goes by its id.
    pub(crate) show: fn(&M, u32) -> Option<String>,
    pub(crate) secrets: fn() -> Mask,
    pub(crate) cite: Option<Cite<M>>,
    pub(crate) next_expiry: Option<NextExpiry<M>>,
    /// A hash of the value of a set fact.
    pub(crate) digest: fn(&M, u32) -> u64,
    pub(crate) staged: StagedOps<M>,
    #[cfg(feature = "shard")]
    pub(crate) keys: KeyOps<M>,
}

impl<M: Memory> TypeOps<M> {
    /// The operations on `T`.
    #[must_use]
    pub const fn of<T: Fact>() -> Self
    where
        M: Has<T>,
    {
        Self {
            discard: |memory, slot| drop(memory.store_mut().discard(slot)),
            proposals: |memory| memory.store_mut(),
            rivals: if T::IS_RANKED { Some(|memory| memory.store()) } else { None },
            clear: M::clear_store,
            unshare: |memory| _ = memory.store_mut(),
            reserve: |memory, more| memory.store_mut().reserve(more),
            at_mut: |memory, slot| memory.store_mut().at_mut(slot),
            show: |memory, slot| {
                let fact = memory.store().at(slot);
                redact::show(fact, M::describe(fact)?, secrets::<M, T>())
            },
            secrets: secrets::<M, T>,
            cite: if T::IS_CITED { Some(|memory, slot, calls| memory.store().at(slot).cite(calls)) } else { None },
            next_expiry: match T::EXPIRES {
                true => Some(|memory, now, overdue| {
                    memory.store().first_expiry().or_else(|| memory.store_mut().update_expiries(now, overdue))
                }),
                false => None,
            },
            digest: |memory, slot| {
                let (fact, mut digest) = (memory.store().at(slot), Digest::default());
                fact.hash_identity(&mut digest);
                stir(digest.finish(), M::describe(fact).map_or(0, debug_digest))
            },
            staged: StagedOps::of::<T>(),
            #[cfg(feature = "shard")]
            keys: KeyOps::of::<T>(),
        }
    }
}

/// What can be done with the staged values of one type, without naming it.
pub(crate) struct StagedOps<M: Memory> {
    pub key: Mask,
    /// Compares the fact in a slot with a staged value.
    pub differences: fn(&M, &mut M::Staged, u32, u32, Mask) -> Differences,
    /// Compares the nested fields of the fact in a slot with those in a new value of one field.
    pub nested_differences: fn(&M, u32, Mask, &dyn Any, Mask) -> Differences,
    /// Stores or replaces a fact, or moves it out if it is retracted, and gives its slot.
    pub apply: fn(&mut M, &mut M::Staged, &Change) -> u32,
    pub clear: fn(&mut M::Staged),
}

impl<M: Memory> StagedOps<M> {
    pub const fn of<T: Fact>() -> Self
    where
        M: Has<T>,
    {
        Self {
            key: T::KEY,
            differences: |memory, staged, slot, value, forms| {
                let new = M::stage(staged).values[value as usize].as_ref();
                new.map(|new| M::changes(memory.store().at(slot), new, forms)).unwrap_or_default()
            },
            nested_differences: |memory, slot, field, value, forms| {
                M::nested_differences(memory.store().at(slot), Written::Field(field, value), forms)
            },
            apply: |memory, staged, change| {
                let (store, stage) = (memory.store_mut(), M::stage(staged));
                let value = change.value.and_then(|index| stage.values[index as usize].take());
                let (slot, old) = match (change.slot, value) {
                    (None, value) => return store.put(value.expect("a new fact has a value"), change.hash),
                    (Some(slot), Some(value)) => (slot, Some(mem::replace(store.at_mut(slot), value))),
                    (Some(slot), None) => (slot, None),
                };
                stage.values.extend(old.map(Some));
                stage.values.extend(change.retracted.then(|| store.discard(slot)));
                slot
            },
            clear: |staged| {
                let stage = M::stage(staged);
                stage.fresh.clear();
                stage.values.clear();
            },
        }
    }
}

/// Finds the keys of one type's facts, without naming it.
#[cfg(feature = "shard")]
pub(crate) struct KeyOps<M: Memory> {
    /// That of the fact in a slot.
    pub stored: fn(&M, u32) -> Option<Key>,
    /// That of a value that an action has prepared.
    pub staged: fn(&mut M::Staged, u32) -> Option<Key>,
}

#[cfg(feature = "shard")]
impl<M: Memory> KeyOps<M> {
    pub const fn of<T: Fact>() -> Self
    where
        M: Has<T>,
    {
        Self {
            stored: |memory, slot| Key::of(memory.store().at(slot)),
            staged: |staged, value| Key::of(M::stage(staged).values[value as usize].as_ref()?),
        }
    }
}
