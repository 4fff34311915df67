//! A rule engine whose rules are checked and compiled with your program.
//!
//! Derive [`Fact`](derive@Fact) on your types, write rules in [`rules!`], and run them in an [`Engine`].
//! The repository's `docs/language.md` is the reference for what rules can say and what they mean.
//!
//! ```
//! use rete_runtime::{Engine, Fact, rules};
//!
//! #[derive(Fact)]
//! struct Reading { sensor: u32, celsius: i32 }
//!
//! rules! {
//!     struct Monitor { hot: Vec<u32> }
//!
//!     rule overheating {
//!         Reading { sensor, celsius: > 90 },
//!         => self.hot.push(sensor)
//!     }
//! }
//!
//! let mut engine = Engine::new(Monitor { hot: Vec::new() });
//! engine.insert(Reading { sensor: 4, celsius: 95 });
//! engine.run()?;
//! assert_eq!(engine.state().hot, [4]);
//! # Ok::<(), rete_runtime::Error>(())
//! ```
//!
//! | Feature | Adds |
//! | --- | --- |
//! | `std`, on by default | `live`: input from other threads. Without it the crate needs only `alloc` |
//! | `serde` | snapshots, and `Serialize` for `Proof`, `WhyNot`, `Firing` and `Coverage` |
//! | `tracing` | an observer that reports each firing |
//! | `uncertainty` | degrees, fuzzy sets, and aggregates of evidence |
//! | `search` | choosing what to fire by trying it on forks |
//! | `profile` | what each rule costs |
//! | `record` | a run as one HTML page |

#![no_std]
#![warn(missing_docs)]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod action;
mod activation;
mod aggregate;
mod compare;
mod coverage;
mod deadlines;
mod element;
mod engine;
mod error;
mod excerpt;
pub mod explain;
mod fact;
mod failure;
mod goal;
mod hash;
mod held;
mod id;
mod joins;
#[cfg(feature = "std")]
pub mod live;
mod matcher;
mod memory;
pub mod observe;
mod pending;
pub mod picture;
mod plan;
#[doc(hidden)]
pub mod plumbing;
#[cfg(feature = "profile")]
pub mod profile;
mod query;
#[cfg(feature = "record")]
pub mod record;
mod recycle;
mod rival;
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
pub use coverage::Coverage;
pub use engine::{Changes, Engine, Knows, Limits, Report, RuleSet, Stats};
pub use error::{ActionError, Error, ErrorKind};
pub use fact::{Fact, FactId, Handle, KeyOf};
pub use failure::ConditionError;
pub use held::Late;
pub use id::{GroupId, RuleId, RuleOrGroup};
pub use pending::Pending;
pub use rete_macros::{Fact, rules};
#[cfg(feature = "serde")]
pub use snapshot::{Persistent, Snapshot, UnknownTypes};
