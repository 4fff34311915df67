//! The same rules, with one more that retracts each event in place of `expires`.

use rete_runtime::{Fact, rules};

use crate::rules::{BUSY, Event, digest};

#[derive(Fact)]
pub struct Lasting {
    key: u32,
    value: u64,
    expires: u64,
}

impl From<Event> for Lasting {
    fn from(Event { key, value, expires }: Event) -> Self {
        Self { key, value, expires }
    }
}

rules! {
    pub struct Retracting { pub checksum: u64 }

    rule expire { event @ Lasting { expires }, after expires => retract!(event) }

    rule report {
        let events = count() over Lasting { key } by key,
        let total: u64 = sum(value) over Lasting { key, value },
        let peak: u64 = max(value) over Lasting { key, value },
        if events >= BUSY,
        => self.checksum += digest(events, total, peak)
    }
}
