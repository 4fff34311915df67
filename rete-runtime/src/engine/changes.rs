//! What has happened to the facts of one type.

use alloc::{boxed::Box, collections::BTreeMap, vec::Vec};
use core::{fmt, mem};

use super::Engine;
use crate::{
    Error, Fact, Handle, Knows, RuleSet,
    fact::{RawHandle, Removed},
    matcher::{Event, Extent, Facts},
    memory::Has,
};

/// The net changes to one type's facts, each list oldest first.
#[non_exhaustive]
pub struct Changes<T> {
    /// Facts that were not there before.
    pub added: Vec<Handle<T>>,
    /// Facts that were given another value.
    pub changed: Vec<Handle<T>>,
    /// Facts that are gone. Their handles are stale.
    pub removed: Vec<Handle<T>>,
}

/// The facts that have gone, each with the handle that it had.
type Gone<T> = Vec<(Handle<T>, T)>;

impl<R: RuleSet> Engine<R> {
    /// Settles, and gives the net changes to a type since the last call. The first call starts the
    /// tracking and gives none.
    ///
    /// # Errors
    /// If the engine cannot settle, or a deferred answer is on its way.
    pub fn changes<T: Fact>(&mut self) -> Result<Changes<T>, Error>
    where
        R: Knows<T>,
    {
        self.take_changes().map(|(changes, _)| changes)
    }

    /// The same, with the last values of the facts that were removed, but for those that [`take`](Self::take) gave.
    /// The first call has the engine keep those from then on.
    ///
    /// # Errors
    /// As for [`changes`](Self::changes).
    pub fn changes_with_removed<T: Fact>(&mut self) -> Result<(Changes<T>, Gone<T>), Error>
    where
        R: Knows<T>,
    {
        let (changes, Removed(mut values)) = self.take_changes()?;
        if self.memory.store().removed.is_none() {
            self.memory.store_mut().removed = Some(Box::default());
        }
        let gone =
            changes.removed.iter().filter_map(|&handle| Some((handle, values.remove(&handle.raw.slot)??))).collect();
        Ok((changes, gone))
    }

    fn take_changes<T: Fact>(&mut self) -> Result<(Changes<T>, Removed<T>), Error>
    where
        R: Knows<T>,
    {
        self.settle(Extent::Facts)?;
        self.refuse_while_waiting()?;
        let has_values = self.memory.store().removed.as_ref().is_some_and(|removed| !removed.0.is_empty());
        let removed = has_values.then(|| self.memory.store_mut().removed.as_deref_mut().map(mem::take));
        Ok((Changes::of(&self.matcher.journal(R::Memory::TYPE).take()), removed.flatten().unwrap_or_default()))
    }
}

impl<T> Changes<T> {
    pub(crate) fn of(journal: &BTreeMap<RawHandle, Event>) -> Self {
        let list = |wanted: Event| {
            journal.iter().filter(|&(_, &event)| event == wanted).map(|(&raw, _)| Handle::new(raw)).collect()
        };
        Self { added: list(Event::Added), changed: list(Event::Changed), removed: list(Event::Removed) }
    }
}

// Deriving these would ask the same of `T`.
impl<T> Clone for Changes<T> {
    fn clone(&self) -> Self {
        Self { added: self.added.clone(), changed: self.changed.clone(), removed: self.removed.clone() }
    }
}

impl<T> PartialEq for Changes<T> {
    fn eq(&self, other: &Self) -> bool {
        self.added == other.added && self.changed == other.changed && self.removed == other.removed
    }
}

impl<T> Eq for Changes<T> {}

impl<T> fmt::Debug for Changes<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { added, changed, removed } = self;
        f.debug_struct("Changes").field("added", added).field("changed", changed).field("removed", removed).finish()
    }
}
