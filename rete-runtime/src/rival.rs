//! A bound that never holds, for a second implementation of a trait that is never chosen.
//!
//! Given one implementation, rustc takes it before it looks at the bounds, and reports what follows from that in its
//! own words. Given a rival, it has to try the bounds to choose, and reports that neither fits, in the trait's words.

use core::marker::PhantomData;

/// The subject of the bound.
pub struct Rival<T: ?Sized>(PhantomData<T>);

/// The bound.
pub trait Unmet {}
