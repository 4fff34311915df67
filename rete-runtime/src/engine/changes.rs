//! What has happened to the facts of one type.

use alloc::{collections::BTreeMap, vec::Vec};
use core::fmt;

use crate::{Handle, fact::RawHandle, matcher::Event};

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
