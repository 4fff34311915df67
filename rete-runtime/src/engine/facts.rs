//! Inserting, reading, changing and retracting facts.

use core::mem;

use super::Engine;
use crate::{
    Error, ErrorKind, Fact, Handle, KeyOf, Knows, RuleSet,
    fact::Identity,
    matcher::{FactRef, Facts, oldest_first},
    memory::{Arrival, Has},
};

impl<R: RuleSet> Engine<R> {
    /// States a fact. No rule runs until the engine next settles.
    ///
    /// An equal set fact changes nothing, and a fact with a known key replaces the old one in place.
    pub fn insert<T: Fact>(&mut self, fact: T) -> Handle<T>
    where
        R: Knows<T>,
    {
        Handle::new(Arrival::of(&self.memory, &self.matcher, &fact).admit(&mut self.memory, &mut self.matcher, fact))
    }

    /// Inserts each of these facts.
    pub fn extend<T: Fact>(&mut self, facts: impl IntoIterator<Item = T>)
    where
        R: Knows<T>,
    {
        for fact in facts {
            self.insert(fact);
        }
    }

    #[inline]
    fn place<T: Fact>(&self, handle: Handle<T>) -> Result<FactRef, Error>
    where
        R: Knows<T>,
    {
        let place = FactRef { ty: R::Memory::TYPE, slot: handle.raw.slot };
        self.matcher.read_ahead(place);
        match self.matcher.holds_typed(R::Memory::TYPE, handle) {
            true => Ok(place),
            false => Err(ErrorKind::StaleHandle(handle.into()).into()),
        }
    }

    /// The place of a fact that can be changed or taken.
    #[inline]
    fn modifiable<T: Fact>(&self, handle: Handle<T>) -> Result<FactRef, Error>
    where
        R: Knows<T>,
    {
        let place = self.place(handle)?;
        if T::IDENTITY == Identity::Set { Err(ErrorKind::SetFact(handle.into()).into()) } else { Ok(place) }
    }

    /// The fact that a handle names, unless it is gone.
    pub fn get<T: Fact>(&self, handle: Handle<T>) -> Option<&T>
    where
        R: Knows<T>,
    {
        self.matcher.holds_typed(R::Memory::TYPE, handle).then(|| self.memory.store().at(handle.raw.slot))
    }

    /// The handle of the fact with this key, or of this set fact.
    pub fn find<T: Fact>(&self, key: &(impl KeyOf<T> + ?Sized)) -> Option<Handle<T>>
    where
        R: Knows<T>,
    {
        self.visible(self.memory.store().find(key)?)
    }

    /// The handle of the fact in a slot, unless it only waits to learn whether it is still inferred.
    pub(super) fn visible<T: Fact>(&self, slot: u32) -> Option<Handle<T>>
    where
        R: Knows<T>,
    {
        let fact = FactRef { ty: R::Memory::TYPE, slot };
        self.matcher
            .handle(fact)
            .filter(|_| T::IDENTITY != Identity::Set || self.matcher.is_visible(fact))
            .map(Handle::new)
    }

    fn entries_where<T: Fact>(&self, only_stated: bool) -> impl Iterator<Item = (Handle<T>, &T)>
    where
        R: Knows<T>,
    {
        let (matcher, store) = (&self.matcher, self.memory.store());
        let is_listed = move |fact| if only_stated { matcher.is_stated(fact) } else { matcher.is_visible(fact) };
        let listed = oldest_first(matcher, R::Memory::TYPE).filter(move |&(fact, _)| is_listed(fact));
        listed.map(|(_, raw)| (Handle::new(raw), store.at(raw.slot)))
    }

    /// The facts of a type with their handles, oldest first. Inferred facts are as of the last settling.
    pub fn entries<T: Fact>(&self) -> impl Iterator<Item = (Handle<T>, &T)>
    where
        R: Knows<T>,
    {
        self.entries_where(false)
    }

    /// The facts of a type, oldest first. Inferred facts are as of the last settling.
    pub fn facts<T: Fact>(&self) -> impl Iterator<Item = &T>
    where
        R: Knows<T>,
    {
        self.entries_where(false).map(|(_, fact)| fact)
    }

    /// The facts of a type that were inserted, and not only inferred, oldest first.
    pub fn stated<T: Fact>(&self) -> impl Iterator<Item = &T>
    where
        R: Knows<T>,
    {
        self.entries_where(true).map(|(_, fact)| fact)
    }

    /// How many facts of a type there are.
    pub fn count<T: Fact>(&self) -> usize
    where
        R: Knows<T>,
    {
        self.matcher.count(R::Memory::TYPE)
    }

    /// Edits a copy of a fact, and puts that in its place. Only patterns that read a changed field look again.
    ///
    /// # Errors
    /// As for [`replace`](Self::replace).
    pub fn modify<T: Fact + Clone>(&mut self, handle: Handle<T>, edit: impl FnOnce(&mut T)) -> Result<(), Error>
    where
        R: Knows<T>,
    {
        let place = self.modifiable(handle)?;
        let mut copy = self.memory.store().at(handle.raw.slot).clone();
        edit(&mut copy);
        self.overwrite(handle, place, copy)
    }

    /// Gives a fact another value. It keeps its handle and its age.
    ///
    /// # Errors
    /// If the handle is stale, the fact is a set fact, or its key would change.
    pub fn replace<T: Fact>(&mut self, handle: Handle<T>, fact: T) -> Result<(), Error>
    where
        R: Knows<T>,
    {
        self.overwrite(handle, self.modifiable(handle)?, fact)
    }

    #[inline]
    fn overwrite<T: Fact>(&mut self, handle: Handle<T>, place: FactRef, fact: T) -> Result<(), Error>
    where
        R: Knows<T>,
    {
        let stored = self.memory.store_mut().at_mut(handle.raw.slot);
        let fields = R::Memory::changes(stored, &fact, self.matcher.retested_fields(R::Memory::TYPE));
        if fields.values & T::KEY != 0 {
            return Err(ErrorKind::KeyChanged(handle.into()).into());
        }
        let _old = mem::replace(stored, fact);
        self.matcher.write(place, fields, None);
        Ok(())
    }

    /// Takes back a stated fact. One that is also inferred stays for as long as it is.
    ///
    /// # Errors
    /// If the handle is stale, or the fact is only inferred.
    pub fn retract<T: Fact>(&mut self, handle: Handle<T>) -> Result<(), Error>
    where
        R: Knows<T>,
    {
        let place = self.place(handle)?;
        if T::IDENTITY == Identity::Set && !self.matcher.is_stated(place) {
            return Err(ErrorKind::OnlyInferred(handle.into()).into());
        }
        let store = self.memory.store_mut();
        let is_gone = self.matcher.retract(place);
        self.watch.forget(&self.matcher, place);
        if is_gone {
            store.discard(handle.raw.slot);
        }
        Ok(())
    }

    /// Retracts a fact, and gives it back.
    ///
    /// # Errors
    /// If the handle is stale, or the fact is a set fact.
    pub fn take<T: Fact>(&mut self, handle: Handle<T>) -> Result<T, Error>
    where
        R: Knows<T>,
    {
        let (place, store) = (self.modifiable(handle)?, self.memory.store_mut());
        self.matcher.retract(place);
        self.watch.forget(&self.matcher, place);
        store.removed.iter_mut().for_each(|removed| _ = removed.note(handle.raw.slot, None));
        Ok(store.take(handle.raw.slot))
    }
}
