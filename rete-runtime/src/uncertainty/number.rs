//! A float that is never NaN, so that it can be part of a set fact, and the error for one that is.

use core::{
    cmp::Ordering,
    fmt,
    hash::{Hash, Hasher},
};

/// A number that was refused, with what it should have been.
#[derive(Clone, Copy, Debug)]
pub struct Invalid {
    pub(super) requirement: &'static str,
    pub(super) found: f64,
}

impl fmt::Display for Invalid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, but found {}", self.requirement, self.found)
    }
}

impl core::error::Error for Invalid {}

/// Panics with the error. In a constant, that is a compile error.
#[track_caller]
pub(super) const fn valid<T: Copy>(result: Result<T, Invalid>) -> T {
    match result {
        Ok(value) => value,
        Err(invalid) => panic!("{}", invalid.requirement),
    }
}

/// Neither NaN nor -0.
#[derive(Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(transparent))]
pub(super) struct Real(f64);

impl Real {
    /// The value, if it is from `low` to `high`.
    pub const fn within(value: f64, low: f64, high: f64, requirement: &'static str) -> Result<Self, Invalid> {
        if low <= value && value <= high { Ok(Self(value + 0.0)) } else { Err(Invalid { requirement, found: value }) }
    }

    pub const fn get(self) -> f64 {
        self.0
    }
}

impl Eq for Real {}

impl PartialOrd for Real {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Real {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.total_cmp(&other.0)
    }
}

impl Hash for Real {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.to_bits().hash(hasher);
    }
}

impl fmt::Debug for Real {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Gives `Ok`'s value or returns the error, as `?` would outside a `const fn`.
macro_rules! attempt {
    ($result:expr) => {
        match $result {
            Ok(value) => value,
            Err(invalid) => return Err(invalid),
        }
    };
}
pub(super) use attempt;
