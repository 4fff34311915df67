//! Runs one rule set on the workers of [timely dataflow](timely), as threads or processes.
//!
//! Each worker has an engine. A fact goes to the worker that owns the value of its `#[fact(shard)]` field,
//! and a fact with no such field goes to them all. A rule set compiles here only if that leaves its
//! results as they are on one engine. Start at [`Sharded`].

#![warn(missing_docs)]

mod change;
mod check;
mod checkpoint;
mod error;
mod fact;
mod greeting;
mod host;
mod operator;
mod run;
mod shard;

pub use change::Change;
pub use check::assert_shardable;
pub use error::Error;
pub use fact::Shardable;
pub use operator::Sharded;
pub use run::Run;
pub use timely;

#[cfg(doctest)]
#[doc = include_str!("../../docs/scaling-out.md")]
mod scaling_out {}
