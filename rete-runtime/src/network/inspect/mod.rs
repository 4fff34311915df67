//! Reads a network that has settled: for queries, explanations, snapshots, recordings and workers.

mod descent;
mod ground;
#[cfg(feature = "serde")]
mod name;
#[cfg(feature = "serde")]
mod past;
#[cfg(feature = "record")]
mod preview;
#[cfg(feature = "shard")]
mod shard;
mod tally;

pub use self::descent::Wanted;
pub(crate) use self::{
    descent::ANSWER,
    ground::{Basis, Footing, Ground},
    tally::Tally,
};
#[cfg(feature = "serde")]
pub(crate) use self::{
    name::Name,
    past::{Life, Past},
};
