//! The matcher's side of each fact: its identity, its age and who wrote it. Its value is in a `Store`.

use alloc::{collections::BTreeSet, vec::Vec};
use core::iter;

use super::Journal;
use crate::{
    fact::{Differences, Fact, FactId, Handle, Identity, Mask, RawHandle},
    plan::Plan,
};

/// Where a fact is kept. Once the fact is gone, another may take its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FactRef {
    pub ty: u32,
    pub slot: u32,
}

/// Hears of facts as they come, change and go.
pub trait Facts {
    fn plan(&self) -> &'static Plan;

    /// Makes room for more facts of a type, in slots below `slots`, if it is to be had.
    fn reserve(&mut self, ty: u32, more: usize, slots: usize) -> bool;
    /// States the fact in a slot, which may be there already, for the action of `author` or else from outside.
    fn state(&mut self, fact: FactRef, author: Option<u32>) -> RawHandle;
    /// The same for a slot that was vacant.
    fn add(&mut self, fact: FactRef, author: Option<u32>) -> RawHandle;

    /// Notes a write to a fact, by the action of `editor` or else from outside.
    fn write(&mut self, fact: FactRef, differences: Differences, editor: Option<u32>);
    /// Withdraws a stated fact. Gives whether its slot is free, which it is not while inference may keep it.
    fn retract(&mut self, fact: FactRef) -> bool;

    /// The handle of the fact in a slot, if there is one.
    fn handle(&self, fact: FactRef) -> Option<RawHandle>;
    /// Whether a slot holds a fact that does not just wait to learn whether it is still inferred.
    fn is_visible(&self, fact: FactRef) -> bool;
    /// Whether a slot holds a fact that was inserted, and is not only inferred.
    fn is_stated(&self, fact: FactRef) -> bool;
    /// The rules whose actions inserted a stated fact, and last changed it.
    fn authors(&self, fact: FactRef) -> (Option<u32>, Option<u32>);

    /// The slot of the oldest fact of a type that is younger than the one in `slot`, if that is given.
    fn next_younger(&self, ty: u32, slot: Option<u32>) -> Option<u32>;
    /// How many visible facts a type has.
    fn count(&self, ty: u32) -> usize;
    /// The fields of a type in which a change of form matters.
    fn retested_fields(&self, ty: u32) -> Mask;
    fn journal(&mut self, ty: u32) -> &mut Journal;

    /// Whether the fact that a handle names is still there.
    #[inline]
    fn holds(&self, ty: u32, handle: RawHandle) -> bool {
        let fact = FactRef { ty, slot: handle.slot };
        self.handle(fact) == Some(handle) && self.is_visible(fact)
    }

    /// The same, where the type is known. Only a set fact can be inferred, and so be hidden.
    #[inline]
    fn holds_typed<T: Fact>(&self, ty: u32, Handle { raw, .. }: Handle<T>) -> bool
    where
        Self: Sized,
    {
        if T::IDENTITY == Identity::Set {
            self.holds(ty, raw)
        } else {
            self.handle(FactRef { ty, slot: raw.slot }) == Some(raw)
        }
    }

    /// How users know a fact. They do not know goals.
    fn public_id(&self, fact: FactRef) -> Option<FactId> {
        let ty = &self.plan().types[fact.ty as usize];
        Some(FactId { raw: self.handle(fact).filter(|_| !ty.goal)?, type_name: ty.name })
    }

    /// The same for some facts, oldest first and each once.
    fn public_ids(&self, facts: impl IntoIterator<Item = FactRef>) -> Vec<FactId>
    where
        Self: Sized,
    {
        BTreeSet::from_iter(facts.into_iter().filter_map(|fact| self.public_id(fact))).into_iter().collect()
    }

    /// Goals are not facts.
    fn fact_count(&self) -> usize;

    /// Hints that a fact is about to change or go.
    fn read_ahead(&self, fact: FactRef);
}

/// The facts of a type with their handles, those that are not visible included.
pub fn oldest_first(facts: &(impl Facts + ?Sized), ty: u32) -> impl Iterator<Item = (FactRef, RawHandle)> {
    let slots = iter::successors(facts.next_younger(ty, None), move |&slot| facts.next_younger(ty, Some(slot)));
    slots.map(move |slot| FactRef { ty, slot }).filter_map(|fact| Some((fact, facts.handle(fact)?)))
}
