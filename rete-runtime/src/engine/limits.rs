//! The limits on a run.

/// How far runaway rules can get before the call ends in an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// The firings that any run may make. The default is 10 million.
    ///
    /// One [`run_until`](crate::Engine::run_until) may also stop at as many deadlines as a run may make firings, and
    /// at two more for each that is pending after its first run.
    pub firings: u64,
    /// The further firings that it may make for each fact at its start. The default is 10.
    pub firings_per_fact: u64,
    /// The most facts and partial matches. The default is 50 million.
    pub memory: usize,
}

impl Limits {
    /// The firings that a run may make if it starts with so many facts.
    #[inline]
    pub(super) fn firings_for(self, facts: usize) -> u64 {
        self.firings_per_fact.saturating_mul(facts as u64).saturating_add(self.firings)
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self { firings: 10_000_000, firings_per_fact: 10, memory: 50_000_000 }
    }
}
