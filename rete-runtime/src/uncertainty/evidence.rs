//! Aggregates that combine independent pieces of evidence.
//!
//! Each is a product, kept as an exact sum of logarithms. So a piece goes in or out in constant time,
//! and the value does not depend on their order or on what came and went.

use libm::{exp, exp10, expm1, floor, log, log1p, log10, round};

use super::{Certainty, Degree, Odds};
use crate::{Aggregate, aggregate::Sum};

/// The decimal digits that survive the way through a logarithm.
const DIGITS: f64 = 14.0;
/// The greatest power of ten that a float holds exactly.
const EXACT_POWER: f64 = 22.0;

/// Drops the noise in the last digits, so that 0.6 and 0.7 give 0.88 and pass a threshold of 0.88.
fn tidy(value: f64) -> f64 {
    let places = DIGITS - 1.0 - floor(log10(value.abs()));
    if (0.0..=EXACT_POWER).contains(&places) { round(value * exp10(places)) / exp10(places) } else { value }
}

/// How far a degree takes belief towards 1, on a scale where steps add up.
fn weight(degree: f64) -> f64 {
    -log1p(-degree)
}

/// The inverse of [`weight`].
fn degree(weight: f64) -> f64 {
    -expm1(-weight)
}

macro_rules! evidence {
    ($(#[$doc:meta])* $name:ident of $item:ident, $to_weight:expr, $from_weight:expr) => {
        $(#[$doc])*
        #[derive(Clone, Default)]
        pub struct $name(Sum<f64>);

        impl Aggregate for $name {
            type Item = $item;
            type Output = $item;

            fn add(&mut self, item: &$item) {
                self.0.add(&$to_weight(item.get()));
            }

            fn remove(&mut self, item: &$item) -> bool {
                self.0.remove(&$to_weight(item.get()))
            }

            fn value(&self) -> Option<$item> {
                // Infinite weights for and against sum to NaN, which is no value.
                $item::try_new(tidy($from_weight(self.0.value()?))).ok()
            }
        }
    };
}

evidence! {
    /// The chance that any of several independent causes has its effect: 1 − (1 − a)(1 − b)…, and 0 over nothing.
    ///
    /// `let risk: Degree = NoisyOr(chance) over Cause { chance }`
    NoisyOr of Degree, weight, degree
}

evidence! {
    /// Combines certainty factors: a + b − ab when both are for, the mirror of that when both are against,
    /// and otherwise (a + b) / (1 − min(|a|, |b|)). It is 0 over nothing, and has no value over both 1 and −1.
    ///
    /// `let belief: Certainty = CertaintyFactors(factor) over Sign { factor }`
    CertaintyFactors of Certainty,
    |factor: f64| weight(factor.abs()).copysign(factor),
    |total: f64| degree(total.abs()).copysign(total)
}

evidence! {
    /// Multiplies the likelihood ratios of observations that are independent given the hypothesis, for
    /// [`Degree::given`]. It is 1 over nothing, and has no value over both 0 and infinity.
    ///
    /// `let evidence: Odds = BayesianOdds(ratio) over Test { ratio }, let Some(chance) = PRIOR.given(evidence)`
    BayesianOdds of Odds, log, exp
}
