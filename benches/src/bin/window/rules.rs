//! The events and rules of the `window` workload, which the benchmark of `rete-timely` runs too.

use rete_runtime::{Fact, rules};
use serde::{Deserialize, Serialize};

/// A key has ten events in the window on average, and is reported while it has this many.
pub const BUSY: usize = 15;

#[derive(Fact, Clone, Copy, Serialize, Deserialize)]
#[fact(expires = expires)]
pub struct Event {
    #[fact(shard)]
    pub key: u32,
    pub value: u64,
    pub expires: u64,
}

rules! {
    pub struct Monitor { pub checksum: u64 }

    rule report {
        let events = count() over Event { key } by key,
        let total: u64 = sum(value) over Event { key, value },
        let peak: u64 = max(value) over Event { key, value },
        if events >= BUSY,
        => self.checksum += digest(events, total, peak)
    }
}

pub fn digest(events: usize, total: u64, peak: u64) -> u64 {
    events as u64 * total + peak
}

/// One event comes at each tick. A million events have 10,000 keys.
pub fn events(count: u32) -> Vec<Event> {
    let keys = count.div_ceil(100);
    let mut random = fastrand::Rng::with_seed(1);
    let events = (0..u64::from(count)).map(|now| Event {
        key: random.u32(..keys),
        value: random.u64(..1_000),
        expires: now + 10 * u64::from(keys),
    });
    events.collect()
}
