//! Reads a network that has settled: for queries, explanations, snapshots, recordings and workers.

mod descent;
mod ground;
#[cfg(feature = "serde")]
mod past;
mod picture;
#[cfg(feature = "record")]
mod preview;
#[cfg(feature = "shard")]
mod shard;
mod tally;

pub(crate) use self::descent::ANSWER;
pub use self::descent::Wanted;
