//! The values of one type's facts.

use alloc::{boxed::Box, vec::Vec};
use core::{
    hash::{BuildHasher, Hasher},
    hint::black_box,
    mem, ptr,
};

use foldhash::fast::RandomState;
use slab::Slab;

use super::{EVERY_FIELD, Fact, Identity, KeyOf, Mask, Removed, expiry::Expiries, identities::Identities};
use crate::{hash::shorten, recycle::Recycle};

/// A slab of facts, which can find keyed facts and set members by their identity.
#[derive(Clone)]
pub struct Store<T> {
    values: Vec<Slot<T>>,
    /// What `infer` rules have concluded in this batch, each with its hash.
    proposed: Vec<(u32, Option<T>)>,
    slots: Slots,
    /// If their values are wanted.
    pub(crate) removed: Option<Box<Removed<T>>>,
    /// The values that wait for their time, once any has.
    held: Option<Box<Slab<T>>>,
}

/// The vacant slots form a list, so that to retract a fact needs no memory.
#[derive(Clone)]
enum Slot<T> {
    Full(T),
    /// With the next in that, if there is one.
    Vacant(u32),
}

/// The part of a store that does not depend on its type.
#[derive(Clone, Default)]
struct Slots {
    vacant: u32,
    first_vacant: u32,
    /// Empty for plain facts.
    identities: Identities,
    hasher: RandomState,
    /// Only for a type that expires.
    expiries: Option<Box<Expiries>>,
}

impl Slots {
    /// Puts a slot first among the vacant ones, and gives what it is to hold.
    #[inline]
    fn release<T>(&mut self, slot: u32) -> Slot<T> {
        self.vacant += 1;
        Slot::Vacant(mem::replace(&mut self.first_vacant, slot))
    }
}

/// A linear probe needs the high bits to be well mixed, which the fast hasher alone does not promise.
#[inline]
fn finish(hasher: &impl Hasher) -> u32 {
    shorten(hasher.finish())
}

impl<T> Default for Store<T> {
    fn default() -> Self {
        Self { values: Vec::new(), proposed: Vec::new(), slots: Slots::default(), removed: None, held: None }
    }
}

/// The room that a store starts with, which spares a small one from growing.
const FIRST_BYTES: usize = 512;

#[cold]
fn vacant() -> ! {
    unreachable!("a slot in use holds a fact")
}

#[inline]
fn expiry<T: Fact>(values: &[Slot<T>], slot: u32) -> Option<u64> {
    if let Slot::Full(fact) = &values[slot as usize] { Some(fact.expiry()) } else { None }
}

impl<T> Store<T> {
    /// The fact in a slot.
    #[inline]
    #[must_use]
    pub fn at(&self, slot: u32) -> &T {
        match self.values.get(slot as usize) {
            Some(Slot::Full(fact)) => fact,
            _ => vacant(),
        }
    }

    /// The slot of a fact, found from its address.
    #[inline]
    pub(crate) fn slot_of(&self, fact: &T) -> Option<u32> {
        let distance = ptr::from_ref(fact).addr().checked_sub(self.values.as_ptr().addr())?;
        let slot = distance.checked_div(size_of::<Slot<T>>())?;
        // A fact with no fields may lie at the very end of its slot.
        let holds = |&slot: &usize| matches!(self.values.get(slot), Some(Slot::Full(other)) if ptr::eq(other, fact));
        [slot, slot.wrapping_sub(1)].into_iter().find(holds).map(|slot| slot as u32)
    }

    /// Keeps a value that is no fact yet, and gives its index.
    pub(crate) fn hold(&mut self, value: T) -> usize {
        self.held.get_or_insert_default().insert(value)
    }

    pub(crate) fn held(&self, index: usize) -> &T {
        self.held.as_ref().map_or_else(|| vacant(), |held| &held[index])
    }

    pub(crate) fn release(&mut self, index: usize) -> T {
        self.held.as_mut().map_or_else(|| vacant(), |held| held.remove(index))
    }

    #[inline]
    pub(crate) fn take(&mut self, slot: u32) -> T {
        if !self.slots.identities.table.is_empty() {
            self.slots.identities.remove(slot);
        }
        let Slot::Full(fact) = mem::replace(&mut self.values[slot as usize], self.slots.release(slot)) else {
            vacant()
        };
        fact
    }

    /// Vacates a slot, and gives its value to be dropped unless that is kept for a report.
    #[inline]
    pub(crate) fn discard(&mut self, slot: u32) -> Option<T> {
        let fact = Some(self.take(slot));
        match &mut self.removed {
            Some(removed) => removed.note(slot, fact),
            None => fact,
        }
    }

    pub(crate) fn clear(&mut self) {
        if let Some(removed) = &mut self.removed {
            for (slot, value) in (0..).zip(self.values.drain(..)) {
                if let Slot::Full(fact) = value {
                    removed.note(slot, Some(fact));
                }
            }
        }
        (self.slots.vacant, self.slots.expiries, self.held) = (0, None, None);
        self.slots.identities.clear();
        self.proposed.clear();
        self.values.empty();
    }
}

impl<T: Fact> Store<T> {
    /// A store with each fact in its slot, or two slots whose facts have one identity.
    #[cfg(feature = "serde")]
    pub(crate) fn with_slots(values: Vec<Option<T>>) -> Result<Self, (u32, u32)> {
        let values = values.into_iter().map(|fact| fact.map_or(Slot::Vacant(0), Slot::Full)).collect();
        let mut store = Self { values, ..Self::default() };
        for slot in (0..store.values.len() as u32).rev() {
            let Slot::Full(fact) = &store.values[slot as usize] else {
                store.values[slot as usize] = store.slots.release(slot);
                continue;
            };
            match store.locate(fact) {
                (_, Some(twin)) => return Err((slot, twin)),
                (hash, None) if T::IDENTITY != Identity::Plain => store.slots.identities.insert(hash, slot),
                _ => {}
            }
        }
        if T::EXPIRES {
            store.slots.expiries.get_or_insert_default().touch_all(store.values.len());
        }
        Ok(store)
    }

    #[inline]
    pub(crate) fn at_mut(&mut self, slot: u32) -> &mut T {
        self.touch(slot);
        if let Slot::Full(fact) = &mut self.values[slot as usize] { fact } else { vacant() }
    }

    /// Notes that the fact in a slot may expire at another time.
    #[inline(always)]
    fn touch(&mut self, slot: u32) {
        if T::EXPIRES {
            self.slots.expiries.get_or_insert_default().touch(slot, self.values.len());
        }
    }

    /// The time and slot of the fact that expires first, unless the store has to [update](Self::update_expiries) that.
    #[inline]
    pub(crate) fn first_expiry(&self) -> Option<Option<(u64, u32)>> {
        let Some(expiries) = &self.slots.expiries else { return Some(None) };
        expiries.is_current(|slot| expiry(&self.values, slot)).then(|| expiries.first())
    }

    /// Gives the same, if there is room to work it out. It notes the new and changed facts that are due by `now`.
    pub(crate) fn update_expiries(&mut self, now: u64, overdue: &mut Vec<u32>) -> Option<Option<(u64, u32)>> {
        let expiries = self.slots.expiries.get_or_insert_default();
        expiries.update(|slot| expiry(&self.values, slot), now, overdue).then(|| expiries.first())
    }

    #[inline]
    pub(crate) fn hash(&self, fact: &T) -> u32 {
        self.hash_with(|hasher| fact.hash_identity(hasher))
    }

    #[inline]
    pub(super) fn hash_with(&self, feed: impl FnOnce(&mut <RandomState as BuildHasher>::Hasher)) -> u32 {
        let mut hasher = self.slots.hasher.build_hasher();
        feed(&mut hasher);
        finish(&hasher)
    }

    #[inline]
    fn search(&self, hash: u32, is_it: impl Fn(&T) -> bool) -> Option<u32> {
        self.slots.identities.table.find(hash, |slot| is_it(self.at(slot)))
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
        self.search(self.hash_with(|hasher| key.hash_as_key(hasher)), |fact| key.is_key_of(fact))
    }

    /// Makes room for more facts, if it is to be had. Gives a number that all their slots will be below.
    #[inline]
    pub(crate) fn reserve(&mut self, more: usize) -> Option<usize> {
        let slots = self.values.len() + more.saturating_sub(self.slots.vacant as usize);
        let has_room = (slots <= self.values.capacity() || self.grow(slots))
            && (T::IDENTITY == Identity::Plain || self.slots.identities.reserve(more, slots))
            && (!T::EXPIRES || self.slots.expiries.get_or_insert_default().reserve(more));
        has_room.then_some(slots)
    }

    #[cold]
    fn grow(&mut self, slots: usize) -> bool {
        slots < u32::MAX as usize && self.values.try_reserve(slots - self.values.len()).is_ok()
    }

    /// Stores a fact whose identity is not there yet. Runs no user code.
    #[inline]
    pub(crate) fn put(&mut self, fact: T, hash: u32) -> u32 {
        let slot = if self.slots.vacant > 0 {
            let place = &mut self.values[self.slots.first_vacant as usize];
            let Slot::Vacant(next) = *place else { unreachable!("the list has only vacant slots") };
            (*place, self.slots.vacant) = (Slot::Full(fact), self.slots.vacant - 1);
            mem::replace(&mut self.slots.first_vacant, next)
        } else {
            if self.values.capacity() == 0 {
                self.values.reserve(FIRST_BYTES / size_of::<Slot<T>>());
            }
            self.values.push(Slot::Full(fact));
            u32::try_from(self.values.len() - 1).expect("a type has fewer than 2³² facts")
        };
        if T::IDENTITY != Identity::Plain {
            self.slots.identities.insert(hash, slot);
        }
        self.touch(slot);
        slot
    }

    /// The slot of a set member, which is stored if it is new.
    #[inline]
    pub(crate) fn find_or_put(&mut self, hash: u32, fact: T) -> u32 {
        self.search(hash, |other| other.same_identity(&fact)).unwrap_or_else(|| self.put(fact, hash))
    }

    /// Queues a conclusion of an `infer` rule.
    #[inline]
    pub fn propose(&mut self, fact: T) {
        self.proposed.push((self.hash(&fact), Some(fact)));
    }
}

/// What a store makes of a proposal.
#[derive(Clone, Copy)]
pub(crate) enum Verdict {
    /// The fact is in this slot.
    Known(u32),
    /// It was not there. This is the proposal's number.
    New(u32),
}

/// The conclusions of one type that wait to be stored.
pub(crate) trait Proposals {
    /// Looks up the last `count` of them.
    fn judge(&self, count: usize, verdicts: &mut Vec<Verdict>);
    /// As [`Store::reserve`].
    fn reserve(&mut self, more: usize) -> Option<usize>;
    /// Gives the slot of a new one, which is stored unless an equal one has been since.
    fn admit(&mut self, number: u32) -> u32;
    /// Gives the fact in a slot the form of the last one, if they are equal. Gives the fields that may have changed.
    fn adopt_form(&mut self, slot: u32) -> Option<Mask>;
    /// Drops the rest.
    fn dismiss(&mut self);
}

impl<T: Fact> Proposals for Store<T> {
    fn judge(&self, count: usize, verdicts: &mut Vec<Verdict>) {
        let first = self.proposed.len() - count;
        let proposed = &self.proposed[first..];
        black_box(proposed.iter().fold(0, |read, &(hash, _)| read ^ self.slots.identities.table.peek(hash)));
        verdicts.extend(proposed.iter().enumerate().map(|(index, (hash, fact))| {
            let known = fact.as_ref().and_then(|fact| self.search(*hash, |other| other.same_identity(fact)));
            known.map_or(Verdict::New((first + index) as u32), Verdict::Known)
        }));
    }

    fn reserve(&mut self, more: usize) -> Option<usize> {
        self.reserve(more)
    }

    fn admit(&mut self, number: u32) -> u32 {
        let (hash, fact) = &mut self.proposed[number as usize];
        let (hash, fact) = (*hash, fact.take().unwrap_or_else(|| vacant()));
        self.find_or_put(hash, fact)
    }

    fn adopt_form(&mut self, slot: u32) -> Option<Mask> {
        let fact = self.proposed.pop()?.1.filter(|fact| fact.same_identity(self.at(slot)))?;
        let differences = self.at(slot).differences(&fact, EVERY_FIELD);
        *self.at_mut(slot) = fact;
        Some(if differences.values | differences.forms == 0 { 0 } else { EVERY_FIELD })
    }

    fn dismiss(&mut self) {
        self.proposed.clear();
    }
}
