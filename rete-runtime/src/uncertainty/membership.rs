//! Fuzzy sets of numbers.

use alloc::vec::Vec;
use core::fmt;

use super::{
    Degree,
    number::{Invalid, Real, attempt, valid},
};

/// Beyond this many deviations from its mean, a Gaussian is below 1e-13.
const REACH: i32 = 8;
/// Into how many nearly straight pieces one deviation of a Gaussian is cut.
const PIECES: i32 = 8;

/// A fuzzy set: the degree to which each number is, say, hot.
///
/// The constructors that panic are for constants, where a bad shape is a compile error.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(into = "Shape<Real>", try_from = "Shape<f64>")
)]
pub struct Membership(Shape<Real>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Shape<N> {
    Trapezoid(N, N, N, N),
    Gaussian(N, N),
}

impl Membership {
    /// Rises from 0 at `start` to 1 at `peak`, and falls to 0 at `end`.
    ///
    /// # Panics
    /// Where [`try_triangle`](Self::try_triangle) gives an error.
    #[must_use]
    #[track_caller]
    pub const fn triangle(start: f64, peak: f64, end: f64) -> Self {
        valid(Self::try_triangle(start, peak, end))
    }

    /// Rises from 0 at `a` to 1 at `b`, stays there until `c`, and falls to 0 at `d`.
    /// With `a` and `b`, or `c` and `d`, infinite, it stays at 1 on that side.
    ///
    /// # Panics
    /// Where [`try_trapezoid`](Self::try_trapezoid) gives an error.
    #[must_use]
    #[track_caller]
    pub const fn trapezoid(a: f64, b: f64, c: f64, d: f64) -> Self {
        valid(Self::try_trapezoid(a, b, c, d))
    }

    /// A bell that is 1 at `mean`.
    ///
    /// # Panics
    /// Where [`try_gaussian`](Self::try_gaussian) gives an error.
    #[must_use]
    #[track_caller]
    pub const fn gaussian(mean: f64, deviation: f64) -> Self {
        valid(Self::try_gaussian(mean, deviation))
    }

    /// A [`triangle`](Self::triangle) from input.
    ///
    /// # Errors
    /// As for [`try_trapezoid`](Self::try_trapezoid).
    pub const fn try_triangle(start: f64, peak: f64, end: f64) -> Result<Self, Invalid> {
        Self::try_trapezoid(start, peak, peak, end)
    }

    /// A [`trapezoid`](Self::trapezoid) from input.
    ///
    /// # Errors
    /// If a corner is NaN or less than the one before, or a slope is infinitely long.
    pub const fn try_trapezoid(a: f64, b: f64, c: f64, d: f64) -> Result<Self, Invalid> {
        const fn corner(value: f64, previous: f64) -> Result<Real, Invalid> {
            Real::within(value, previous, f64::INFINITY, "the corners of a fuzzy set must be numbers in rising order")
        }
        let shape = Shape::Trapezoid(
            attempt!(corner(a, f64::NEG_INFINITY)),
            attempt!(corner(b, a)),
            attempt!(corner(c, b)),
            attempt!(corner(d, c)),
        );
        // Two equal infinite corners differ by NaN.
        if (b - a).is_infinite() || (d - c).is_infinite() {
            let requirement =
                "a slope of a fuzzy set must have a finite length (for a shoulder, make both ends infinite)";
            return Err(Invalid { requirement, found: f64::INFINITY });
        }
        Ok(Self(shape))
    }

    /// A [`gaussian`](Self::gaussian) from input.
    ///
    /// # Errors
    /// Unless both are finite and the deviation is above 0.
    pub const fn try_gaussian(mean: f64, deviation: f64) -> Result<Self, Invalid> {
        Ok(Self(Shape::Gaussian(
            attempt!(Real::within(mean, f64::MIN, f64::MAX, "the mean of a Gaussian must be finite")),
            attempt!(Real::within(deviation, f64::MIN_POSITIVE, f64::MAX, "a deviation must be finite and above 0")),
        )))
    }

    /// The degree to which a number belongs to the set.
    ///
    /// # Panics
    /// If it is NaN, so that a broken sensor does not read as "not hot".
    #[must_use]
    #[track_caller]
    pub fn degree(self, value: f64) -> Degree {
        valid(self.try_degree(value))
    }

    /// The degree to which a number belongs to the set.
    ///
    /// # Errors
    /// If it is NaN.
    pub fn try_degree(self, value: f64) -> Result<Degree, Invalid> {
        let x =
            Real::within(value, f64::NEG_INFINITY, f64::INFINITY, "only a number has a degree of membership")?.get();
        Ok(Degree::clamped(match self.0 {
            Shape::Trapezoid(a, b, c, d) => match [a, b, c, d].map(Real::get) {
                [a, _, _, d] if x < a || x > d => 0.0,
                [a, b, _, _] if x < b => (x - a) / (b - a),
                [_, _, c, d] if x > c => (d - x) / (d - c),
                _ => 1.0,
            },
            Shape::Gaussian(mean, deviation) => {
                let distance = (x - mean.get()) / deviation.get();
                libm::exp(-distance * distance / 2.0)
            }
        }))
    }

    /// Adds the points between which the set, cut off at `height`, is straight or nearly so. Some may not be finite.
    pub(super) fn bends(self, height: Degree, bends: &mut Vec<f64>) {
        let height = height.get();
        match self.0 {
            Shape::Trapezoid(a, b, c, d) => {
                let [a, b, c, d] = [a, b, c, d].map(Real::get);
                bends.extend([a, a + height * (b - a), d - height * (d - c), d]);
            }
            Shape::Gaussian(mean, deviation) => {
                let top = libm::sqrt(-2.0 * libm::log(height));
                let steps = (0..=REACH * PIECES).map(|step| top + f64::from(step) / f64::from(PIECES));
                bends.extend(steps.flat_map(|step| [-step, step]).map(|step| mean.get() + step * deviation.get()));
            }
        }
    }
}

#[cfg(feature = "serde")]
impl From<Membership> for Shape<Real> {
    fn from(set: Membership) -> Self {
        set.0
    }
}

#[cfg(feature = "serde")]
impl TryFrom<Shape<f64>> for Membership {
    type Error = Invalid;

    fn try_from(shape: Shape<f64>) -> Result<Self, Invalid> {
        match shape {
            Shape::Trapezoid(a, b, c, d) => Self::try_trapezoid(a, b, c, d),
            Shape::Gaussian(mean, deviation) => Self::try_gaussian(mean, deviation),
        }
    }
}

impl fmt::Debug for Membership {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Shape::Trapezoid(a, b, c, d) if b == c => f.debug_tuple("Triangle").field(&a).field(&b).field(&d).finish(),
            shape => shape.fmt(f),
        }
    }
}
