//! Inserting a fact from outside, in two steps, so that a panic in user code leaves the fact where it was.

use core::mem;

use super::Has;
use crate::{
    Fact,
    fact::{Differences, Identity, RawHandle},
    joins::Joins,
    matcher::{FactRef, Facts},
};

/// What inserting a fact is going to do.
pub(crate) enum Arrival {
    /// With the hash of its identity.
    New(u32),
    /// The set fact in this slot is equal.
    Known(u32),
    /// The fact in this slot has its key.
    Replacing(u32, Differences),
}

impl Arrival {
    #[inline(always)]
    pub fn of<M: Has<T>, T: Fact>(memory: &M, matcher: &Joins, fact: &T) -> Self {
        match memory.store().locate(fact) {
            (hash, None) => Self::New(hash),
            (_, Some(slot)) if T::IDENTITY == Identity::Set => Self::Known(slot),
            (_, Some(slot)) => {
                Self::Replacing(slot, M::changes(memory.store().at(slot), fact, matcher.retested_fields(M::TYPE)))
            }
        }
    }

    /// Does it, and drops what is left over last.
    #[inline(always)]
    pub fn admit<M: Has<T>, T: Fact>(self, memory: &mut M, matcher: &mut Joins, fact: T) -> RawHandle {
        let (ty, store) = (M::TYPE, memory.store_mut());
        let (slot, _old) = match self {
            Self::New(hash) => return matcher.add(FactRef { ty, slot: store.put(fact, hash) }, None),
            Self::Known(slot) => (slot, fact),
            Self::Replacing(slot, fields) => {
                matcher.write(FactRef { ty, slot }, fields, None);
                (slot, mem::replace(store.at_mut(slot), fact))
            }
        };
        matcher.state(FactRef { ty, slot }, None)
    }
}
