//! The three scales of belief, and the connectives on degrees.

use core::{
    fmt,
    ops::{BitAnd, BitOr, Mul, Not},
};

use super::number::{Invalid, Real, attempt, valid};

macro_rules! scale {
    ($(#[$doc:meta])* $name:ident, $low:expr, $high:expr, $requirement:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(into = "f64", try_from = "f64"))]
        pub struct $name(Real);

        impl $name {
            /// Wraps a number that is known to be in range. For input, use [`try_new`](Self::try_new).
            ///
            /// # Panics
            /// If it is out of range or NaN. In a constant, that is a compile error.
            #[must_use]
            #[track_caller]
            pub const fn new(value: f64) -> Self {
                valid(Self::try_new(value))
            }

            /// Wraps a number.
            ///
            /// # Errors
            /// If it is out of range or NaN.
            pub const fn try_new(value: f64) -> Result<Self, Invalid> {
                Ok(Self(attempt!(Real::within(value, $low, $high, $requirement))))
            }

            /// The number.
            #[must_use]
            pub const fn get(self) -> f64 {
                self.0.get()
            }
        }

        impl TryFrom<f64> for $name {
            type Error = Invalid;

            fn try_from(value: f64) -> Result<Self, Invalid> {
                Self::try_new(value)
            }
        }

        impl From<$name> for f64 {
            fn from(value: $name) -> Self {
                value.get()
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(&self.get(), f)
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Debug::fmt(&self.get(), f)
            }
        }
    };
}

scale! {
    /// A degree of truth, or a probability: from 0 to 1, and never NaN.
    ///
    /// `a & b` is the minimum, `a | b` the maximum, `a * b` the product and `!a` is 1 − a. [`Logic`] has the rest.
    Degree, 0.0, 1.0, "a degree must be from 0 to 1"
}

scale! {
    /// A certainty factor: from −1 (surely false) through 0 (no evidence) to 1 (surely true).
    Certainty, -1.0, 1.0, "a certainty factor must be from -1 to 1"
}

scale! {
    /// Odds, or a likelihood ratio: from 0 through 1 (even) to infinity.
    Odds, 0.0, f64::INFINITY, "odds must be 0 or more"
}

impl Degree {
    /// Wholly false.
    pub const ZERO: Self = Self::new(0.0);
    /// Wholly true.
    pub const ONE: Self = Self::new(1.0);

    /// The result of arithmetic that rounding may have carried just out of range.
    pub(super) fn clamped(value: f64) -> Self {
        Self::new(value.clamp(0.0, 1.0))
    }

    /// A salience that orders exactly as degrees do, so that the most plausible match fires first.
    ///
    /// It is 0 for a degree of 1, as for a rule with no salience, and negative for any other.
    #[must_use]
    pub const fn salience(self) -> i64 {
        // The bits of floats that are not negative order as their values do.
        self.get().to_bits().cast_signed() - 1_f64.to_bits().cast_signed()
    }

    /// This probability as odds.
    #[must_use]
    pub fn odds(self) -> Odds {
        Odds::new(self.get() / (1.0 - self.get()))
    }

    /// Bayes' rule: what this prior probability becomes, given evidence with this likelihood ratio.
    /// There is none if the evidence rules out what was certain, or proves what was impossible.
    #[must_use]
    pub fn given(self, evidence: Odds) -> Option<Self> {
        Odds::try_new(self.odds().get() * evidence.get()).ok().map(Odds::probability)
    }
}

impl Odds {
    /// The likelihood ratio of an observation, from its probability if the hypothesis is true and if it is false.
    /// There is none if both are 0.
    #[must_use]
    pub fn ratio(if_true: Degree, if_false: Degree) -> Option<Self> {
        Self::try_new(if_true.get() / if_false.get()).ok()
    }

    /// These odds as a probability.
    #[must_use]
    pub fn probability(self) -> Degree {
        if self.get().is_infinite() { Degree::ONE } else { Degree::new(self.get() / (1.0 + self.get())) }
    }
}

impl Certainty {
    /// What a rule of this certainty concludes from a premise of that one. A doubted premise concludes nothing.
    #[must_use]
    pub fn given(self, premise: Self) -> Self {
        Self::new(self.get() * premise.get().max(0.0))
    }
}

impl From<bool> for Degree {
    fn from(is_true: bool) -> Self {
        if is_true { Self::ONE } else { Self::ZERO }
    }
}

impl From<Degree> for Certainty {
    fn from(degree: Degree) -> Self {
        Self::new(degree.get())
    }
}

impl Not for Degree {
    type Output = Self;

    fn not(self) -> Self {
        Self::new(1.0 - self.get())
    }
}

impl BitAnd for Degree {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Logic::MinMax.and(self, other)
    }
}

impl BitOr for Degree {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Logic::MinMax.or(self, other)
    }
}

impl Mul for Degree {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Logic::Product.and(self, other)
    }
}

/// A family of connectives. On 0 and 1 they all agree with `bool`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Logic {
    /// min(a, b) and max(a, b).
    MinMax,
    /// ab and a + b − ab, as for independent events.
    Product,
    /// max(0, a + b − 1) and min(1, a + b).
    Lukasiewicz,
}

impl Logic {
    /// The degree to which both hold.
    #[must_use]
    pub fn and(self, a: Degree, b: Degree) -> Degree {
        let (low, high) = (a.min(b).get(), a.max(b).get());
        Degree::clamped(match self {
            Self::MinMax => low,
            Self::Product => low * high,
            Self::Lukasiewicz => low - (1.0 - high),
        })
    }

    /// The degree to which either holds.
    #[must_use]
    pub fn or(self, a: Degree, b: Degree) -> Degree {
        let (low, high) = (a.min(b).get(), a.max(b).get());
        Degree::clamped(match self {
            Self::MinMax => high,
            Self::Product => high + low * (1.0 - high),
            Self::Lukasiewicz => high + low,
        })
    }
}
