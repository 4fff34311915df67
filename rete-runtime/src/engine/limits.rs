//! The limits on a run.

/// How far runaway rules can get before the call ends in an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// The firings that any run may make. The default is 10 million.
    pub firings: u64,
    /// The further firings that it may make for each fact at its start. The default is 10.
    pub firings_per_fact: u64,
    /// The most facts and partial matches. The default is 50 million.
    pub memory: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { firings: 10_000_000, firings_per_fact: 10, memory: 50_000_000 }
    }
}
