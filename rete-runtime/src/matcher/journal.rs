//! The net changes to one type's facts, while those are wanted.

use alloc::collections::BTreeMap;

use crate::fact::RawHandle;

/// What has happened to each fact since that was last asked for, once it has been.
#[derive(Clone, Default)]
pub struct Journal(pub Option<BTreeMap<RawHandle, Event>>);

/// What happened to a fact.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Event {
    Added,
    Changed,
    Removed,
}

impl Journal {
    #[inline]
    pub fn record(&mut self, handle: RawHandle, event: Event) {
        if let Some(events) = &mut self.0 {
            net(events, handle, event);
        }
    }

    /// Gives the events so far, oldest fact first, and keeps those to come.
    pub fn take(&mut self) -> BTreeMap<RawHandle, Event> {
        self.0.replace(BTreeMap::new()).unwrap_or_default()
    }
}

fn net(events: &mut BTreeMap<RawHandle, Event>, handle: RawHandle, event: Event) {
    match (events.get(&handle), event) {
        (Some(Event::Added), Event::Changed) => {}
        (Some(Event::Added), _) => drop(events.remove(&handle)),
        _ => drop(events.insert(handle, event)),
    }
}
