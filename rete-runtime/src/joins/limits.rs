//! The two sizes that all of matching knows: too much, and too little to organise.

/// The limit on memory is reached, or there is no more to be had. It also carries the rare [`Joins::fail`](super::Joins) up.
#[derive(Clone, Copy, Debug)]
pub struct Full;

/// Whether each threshold of size is so low that small tests reach both ways.
pub(super) const IS_TIGHT: bool = cfg!(all(debug_assertions, feature = "tight-thresholds"));

/// The most entries that are simply walked, with no view or cursor.
pub(super) const SMALL: usize = if IS_TIGHT { 2 } else { 32 };
