//! Real time, in an engine's unit.

use alloc::sync::Arc;
use core::{fmt, time::Duration};
use std::time::UNIX_EPOCH;

/// A clock can be set forward, or its machine suspended, while the engine sleeps.
const LONGEST_SLEEP: Duration = Duration::from_secs(1);

/// The time that a [`Live`](super::Live) engine follows. If it is set back, the engine's own clock
/// stands still until it has caught up.
#[derive(Clone)]
pub struct Clock {
    unit: Duration,
    elapsed: Arc<dyn Fn() -> Duration + Send + Sync>,
}

impl Clock {
    /// Counts whole `unit`s of the time that `elapsed` gives. That is called while the engine's queue is locked, so it
    /// must not use a [`Sender`](super::Sender) of that engine.
    ///
    /// # Panics
    /// If `unit` is zero.
    pub fn new(unit: Duration, elapsed: impl Fn() -> Duration + Send + Sync + 'static) -> Self {
        assert!(!unit.is_zero(), "a clock's unit cannot be zero");
        Self { unit, elapsed: Arc::new(elapsed) }
    }

    /// Counts whole `unit`s since 1970, and so carries on across a restart.
    ///
    /// # Panics
    /// If `unit` is zero.
    #[must_use]
    pub fn unix(unit: Duration) -> Self {
        Self::new(unit, || UNIX_EPOCH.elapsed().unwrap_or_default())
    }

    /// The present time.
    #[must_use]
    pub fn now(&self) -> u64 {
        ((self.elapsed)().as_nanos() / self.unit.as_nanos()).try_into().unwrap_or(u64::MAX)
    }

    /// How long to sleep on the way to a deadline.
    pub(super) fn until(&self, deadline: u64) -> Duration {
        let left = self.unit.as_nanos().saturating_mul(deadline.into()).saturating_sub((self.elapsed)().as_nanos());
        Duration::from_nanos(left.min(LONGEST_SLEEP.as_nanos()) as u64)
    }
}

impl fmt::Debug for Clock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Clock").field("unit", &self.unit).field("now", &self.now()).finish()
    }
}
