//! The tokens of one type's facts, and the journal of their changes.

use alloc::{collections::BTreeMap, vec::Vec};

use crate::fact::RawHandle;

/// The facts of one type.
#[derive(Clone, Default)]
pub(crate) struct Table {
    /// The token of each slot, or 0.
    pub tokens: Vec<u32>,
    /// How many facts are retracted, and only wait to learn whether they are inferred.
    pub hidden: usize,
    /// How often a fact was stated, changed or retracted.
    pub revisions: u64,
    /// The net changes since they were last asked for.
    pub journal: Option<BTreeMap<RawHandle, Event>>,
}

/// What happened to a fact.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Event {
    Added,
    Changed,
    Removed,
}

impl Table {
    #[inline]
    pub fn record(&mut self, handle: RawHandle, event: Event) {
        if let Some(journal) = &mut self.journal {
            net(journal, handle, event);
        }
    }
}

fn net(journal: &mut BTreeMap<RawHandle, Event>, handle: RawHandle, event: Event) {
    match (journal.get(&handle), event) {
        (Some(Event::Added), Event::Changed) => {}
        (Some(Event::Added), _) => drop(journal.remove(&handle)),
        _ => drop(journal.insert(handle, event)),
    }
}
