//! A rule engine whose rules are checked and compiled with your program.

#![no_std]
#![warn(missing_docs)]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod action;
mod activation;
mod aggregate;
mod compare;
mod engine;
mod error;
pub mod explain;
mod fact;
mod goal;
#[cfg(feature = "std")]
pub mod live;
mod memory;
mod network;
pub mod observe;
pub mod picture;
mod plan;
#[doc(hidden)]
pub mod plumbing;
#[cfg(feature = "profile")]
pub mod profile;
mod query;
#[cfg(feature = "record")]
pub mod record;
mod rule_set;
#[cfg(feature = "search")]
pub mod search;
mod shard;
#[cfg(feature = "serde")]
mod snapshot;
mod testing;
#[cfg(feature = "uncertainty")]
pub mod uncertainty;

pub use activation::Activation;
pub use aggregate::Aggregate;
pub use engine::{Changes, Engine, Limits, Report, Stats};
pub use error::{ActionError, Error, ErrorKind};
pub use explain::{Proof, WhyNot};
pub use fact::{Fact, FactId, Handle, KeyOf};
pub use observe::Firing;
pub use rete_macros::{Fact, rules};
pub use rule_set::{GroupId, Knows, RuleId, RuleSet, Switch};
#[cfg(feature = "serde")]
pub use snapshot::{Persistent, Snapshot, UnknownTypes};
