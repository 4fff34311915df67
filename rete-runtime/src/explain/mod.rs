//! What [`why`](crate::Engine::why), [`why_not`](crate::Engine::why_not) and
//! [`why_needed`](crate::Engine::why_needed) give.
//!
//! Each is plain data that owns its text, and prints as a tree. Long lists of facts are cut short, except by `{:#}`.

#[cfg(feature = "serde")]
mod flat;
mod history;
mod motive;
mod need;
mod proof;
mod prover;
mod scene;
mod shown;
mod tree;
mod why_not;

pub(crate) use history::History;
pub(crate) use motive::Motive;
pub use need::{Asker, Need};
pub use proof::{Premise, Proof, Reason};
pub(crate) use prover::Prover;
pub(crate) use scene::{Scene, scene};
pub use shown::{ShownFact, ShownRule};
pub(crate) use tree::{Line, write_list};
pub use why_not::{Stage, Verdict, WhyNot};
