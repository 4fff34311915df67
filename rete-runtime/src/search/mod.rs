//! Chooses what to fire by trying matches on forks of the engine. Needs the `search` feature.
//!
//! | To | Use |
//! | --- | --- |
//! | fire the match whose result scores best | [`Engine::fire_best`](crate::Engine::fire_best) |
//! | never go back to a state already seen | [`Seen`] |
//! | find the fewest firings that reach a goal | [`Search`] |
//!
//! A trial runs a real action on a clone, so it changes only that clone's facts and state. What an
//! action does beyond them, such as printing or writing through an `Arc`, happens in each trial too.

mod choose;
mod path;
mod trial;

pub use choose::{Chosen, Seen};
pub use path::{Outcome, Search, Solution};
