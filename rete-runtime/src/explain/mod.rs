//! What [`Engine::why`](crate::Engine::why) and [`Engine::why_not`](crate::Engine::why_not) give.
//!
//! Both are plain data that own their text, and both print as a tree.

mod history;
mod proof;
mod prover;
mod scene;
mod shown;
mod tree;
mod why_not;

pub(crate) use history::{History, Motive};
pub use proof::{Premise, Proof, Reason};
pub(crate) use prover::Prover;
pub(crate) use scene::Scene;
pub use shown::{ShownFact, ShownRule};
pub(crate) use tree::{Line, write_list};
pub use why_not::{Stage, Verdict, WhyNot};
