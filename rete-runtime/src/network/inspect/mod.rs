//! Reads a network that has settled: for queries, explanations, snapshots, recordings and workers.

mod descent;
mod ground;
#[cfg(feature = "serde")]
mod past;
#[cfg(feature = "record")]
mod preview;
#[cfg(feature = "shard")]
mod shard;
mod tally;

pub use self::descent::Wanted;
#[cfg(feature = "serde")]
pub(crate) use self::past::Life;
pub(crate) use self::{
    descent::ANSWER,
    ground::{Basis, Footing, Ground},
    tally::Tally,
};
