//! The sizes that all of matching knows: too much, and too little to organise.

use alloc::vec::Vec;
use core::hint;

/// The limit on memory is reached, or there is no more to be had. It also carries the rare [`Joins::fail`](super::Joins) up.
#[derive(Clone, Copy, Debug)]
pub struct Full;

/// Whether each threshold of size is so low that small tests reach both ways.
pub(super) const IS_TIGHT: bool = cfg!(all(debug_assertions, feature = "tight-thresholds"));

/// The most entries that are simply walked, with no view or cursor.
pub(super) const SMALL: usize = if IS_TIGHT { 2 } else { 32 };

/// The most facts that are taken to be in the cache. With more, it pays to read ahead, so that misses overlap.
pub(super) const CACHED: usize = if IS_TIGHT { 4 } else { 10_000 };

/// The bytes that are too few to ask for ahead.
pub(super) const TAKEN_FOR_GRANTED: usize = 1 << 16;

/// Fails unless so many bytes are to be had, for a step that then takes them piece by piece.
#[inline]
pub(super) fn expect_to_allocate(bytes: usize) -> Result<(), Full> {
    let can_allocate = || hint::black_box(&mut Vec::<u8>::new()).try_reserve_exact(bytes).is_ok();
    if bytes < TAKEN_FOR_GRANTED || can_allocate() { Ok(()) } else { Err(Full) }
}
