//! The values of one type's facts.

use alloc::vec::Vec;
use core::{
    hash::{BuildHasher, Hasher},
    ptr,
};

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::{Fact, Identity, KeyOf};
use crate::compare::widen;

/// A slab of facts, which can find keyed facts and set members by their identity.
#[derive(Clone)]
pub struct Store<T> {
    values: Vec<Option<T>>,
    slots: Slots,
}

/// The part of a store that does not depend on its type.
#[derive(Clone, Default)]
struct Slots {
    free: Vec<u32>,
    /// The hash and slot of each fact with an identity.
    identities: HashTable<(u32, u32)>,
    /// The hash for each slot, so that removal runs no user code.
    hashes: Vec<u32>,
    hasher: RandomState,
}

impl Slots {
    #[inline]
    fn file(&mut self, hash: u32, slot: u32) {
        self.identities.insert_unique(widen(hash), (hash, slot), |&(hash, _)| widen(hash));
        match self.hashes.get_mut(slot as usize) {
            Some(stored) => *stored = hash,
            None => self.hashes.push(hash),
        }
    }

    fn release(&mut self, slot: u32) {
        self.free.push(slot);
        if let Some(&hash) = self.hashes.get(slot as usize)
            && let Ok(entry) = self.identities.find_entry(widen(hash), |&(_, other)| other == slot)
        {
            entry.remove();
        }
    }
}

impl<T> Default for Store<T> {
    fn default() -> Self {
        Self { values: Vec::new(), slots: Slots::default() }
    }
}

#[cold]
fn vacant() -> ! {
    unreachable!("a slot in use holds a fact")
}

impl<T> Store<T> {
    /// The fact in a slot.
    #[inline]
    #[must_use]
    pub fn at(&self, slot: u32) -> &T {
        match self.values.get(slot as usize) {
            Some(Some(fact)) => fact,
            _ => vacant(),
        }
    }

    /// The slot of a fact, found from its address.
    #[inline]
    pub(crate) fn slot_of(&self, fact: &T) -> Option<u32> {
        let distance = ptr::from_ref(fact).addr().checked_sub(self.values.as_ptr().addr())?;
        let slot = distance.checked_div(size_of::<Option<T>>())?;
        // A fact with no fields may lie at the very end of its slot.
        let holds = |&slot: &usize| matches!(self.values.get(slot), Some(Some(other)) if ptr::eq(other, fact));
        [slot, slot.wrapping_sub(1)].into_iter().find(holds).map(|slot| slot as u32)
    }

    #[inline]
    pub(crate) fn at_mut(&mut self, slot: u32) -> &mut T {
        self.values[slot as usize].as_mut().unwrap_or_else(|| vacant())
    }

    #[inline]
    pub(crate) fn take(&mut self, slot: u32) -> T {
        self.slots.release(slot);
        self.values[slot as usize].take().unwrap_or_else(|| vacant())
    }

    pub(crate) fn clear(&mut self) {
        self.slots.free.clear();
        self.slots.identities.clear();
        self.slots.hashes.clear();
        self.values.clear();
    }
}

impl<T: Fact> Store<T> {
    /// A store with each fact in its slot, or two slots whose facts have one identity.
    #[cfg(feature = "serde")]
    pub(crate) fn with_slots(values: Vec<Option<T>>) -> Result<Self, (u32, u32)> {
        let mut store = Self { values, slots: Slots::default() };
        store.slots.hashes.resize(if T::IDENTITY == Identity::Plain { 0 } else { store.values.len() }, 0);
        for slot in (0..store.values.len() as u32).rev() {
            match store.values[slot as usize].as_ref().map(|fact| store.locate(fact)) {
                None => store.slots.free.push(slot),
                Some((_, Some(twin))) => return Err((slot, twin)),
                Some((hash, None)) if T::IDENTITY != Identity::Plain => store.slots.file(hash, slot),
                Some(_) => {}
            }
        }
        Ok(store)
    }

    #[inline]
    pub(crate) fn hash(&self, fact: &T) -> u32 {
        let mut hasher = self.slots.hasher.build_hasher();
        fact.hash_identity(&mut hasher);
        hasher.finish() as u32
    }

    #[inline]
    fn search(&self, hash: u32, is_it: impl Fn(&T) -> bool) -> Option<u32> {
        let found = self.slots.identities.find(widen(hash), |&(other, slot)| other == hash && is_it(self.at(slot)));
        found.map(|&(_, slot)| slot)
    }

    /// The hash of a fact's identity, and the slot of the fact that already has it.
    #[inline]
    pub(crate) fn locate(&self, fact: &T) -> (u32, Option<u32>) {
        if T::IDENTITY == Identity::Plain {
            return (0, None);
        }
        let hash = self.hash(fact);
        (hash, self.search(hash, |other| other.same_identity(fact)))
    }

    pub(crate) fn find(&self, key: &(impl KeyOf<T> + ?Sized)) -> Option<u32> {
        let mut hasher = self.slots.hasher.build_hasher();
        key.hash_as_key(&mut hasher);
        self.search(hasher.finish() as u32, |fact| key.is_key_of(fact))
    }

    /// Stores a fact whose identity is not there yet. Runs no user code.
    #[inline]
    pub(crate) fn put(&mut self, fact: T, hash: u32) -> u32 {
        let slot = if let Some(slot) = self.slots.free.pop() {
            self.values[slot as usize] = Some(fact);
            slot
        } else {
            self.values.push(Some(fact));
            u32::try_from(self.values.len() - 1).expect("a type has fewer than 2³² facts")
        };
        if T::IDENTITY != Identity::Plain {
            self.slots.file(hash, slot);
        }
        slot
    }

    /// The slot of a set member, which is stored if it is new.
    #[inline]
    pub fn intern(&mut self, fact: T) -> u64 {
        let (hash, known) = self.locate(&fact);
        known.unwrap_or_else(|| self.put(fact, hash)).into()
    }
}
