//! The two sizes that all of matching knows: too much, and too little to organise.

/// The limit on memory is reached, or there is no more to be had. It also carries the rare [`Joins::fail`](super::Joins) up.
#[derive(Clone, Copy, Debug)]
pub struct Full;

/// The most entries that are simply walked, with no view or cursor. A debug build has few, so that small tests reach
/// both ways.
pub(super) const SMALL: usize = if cfg!(debug_assertions) { 2 } else { 32 };
