//! Degrees of truth and belief, and the aggregates that combine them. Needs the `uncertainty` feature.
//!
//! These are plain values for fields, `let`, aggregates and salience, so a conclusion follows its
//! evidence as any inferred fact does.
//!
//! | To | Use |
//! | --- | --- |
//! | hold a degree from 0 to 1, and join degrees | [`Degree`], [`Logic`] |
//! | say how well a number fits a vague word | [`Membership`] |
//! | combine evidence | [`NoisyOr`], [`CertaintyFactors`], [`BayesianOdds`] |
//! | turn fuzzy conclusions into a number | [`Centroid`] |
//! | fire the most plausible match first | [`Degree::salience`] |

mod centroid;
mod degree;
mod evidence;
mod membership;
mod number;

pub use centroid::{Centroid, Cut};
pub use degree::{Certainty, Degree, Logic, Odds};
pub use evidence::{BayesianOdds, CertaintyFactors, NoisyOr};
pub use membership::Membership;
pub use number::Invalid;
