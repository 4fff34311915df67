//! Finds overlaps, gaps and rows that never win.
//!
//! A row is a shape in the space of all inputs, which has an axis for each column. Both searches cut that space
//! into regions, as a k-d tree does, until the rows of a region are few or one of them fills it.

mod coverage;
mod cut;
mod overlap;
mod space;
mod warning;

pub use coverage::coverage;
pub use overlap::overlaps;
pub use space::Space;
pub use warning::{Example, Warning};
