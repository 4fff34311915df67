//! Sets of a fact's fields, as the table keeps them.

use core::ops::{BitAnd, BitOr, Not};

use super::ones;
use crate::fact::{BORN, EVERY_FIELD, Mask};

/// A [`Mask`] turned so that its bits which are no fields come first. Most sets then lie in the first 32 bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Fields(u128);

const TURN: u32 = 3;

impl Fields {
    pub(crate) const NONE: Self = Self(0);
    /// A write that `==` calls no change, but that code may tell, as it can `7.5` from `7.50`.
    pub(crate) const FORM: Self = Self::new(EVERY_FIELD + 1);
    /// Every field, which is what a fact's birth and end change.
    pub(crate) const VALUES: Self = Self::new(EVERY_FIELD);
    pub(super) const BORN: Self = Self::new(BORN);
    /// The loss, or the return, of an inferred fact's support.
    pub(crate) const SUPPORT: Self = Self::BORN;

    #[inline]
    pub(crate) const fn new(mask: Mask) -> Self {
        Self(mask.rotate_left(TURN))
    }

    /// These fields, the form too if any are retested, and the support if they are read to infer from inferred facts.
    #[inline]
    #[must_use]
    pub const fn watched(fields: Mask, retested: Mask, infers: bool) -> Self {
        let form = if retested == 0 { 0 } else { Self::FORM.0 };
        Self(Self::new(fields).0 | form | if infers { Self::SUPPORT.0 } else { 0 })
    }

    #[inline]
    pub(crate) fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    #[inline]
    pub(super) const fn low(self) -> u32 {
        self.0 as u32
    }

    #[inline]
    pub(super) fn of_low(low: u32) -> Self {
        Self(low.into())
    }

    /// Those after the first 32.
    #[inline]
    pub(super) fn high(self) -> Self {
        self & !Self::of_low(u32::MAX)
    }

    /// The place of each.
    #[inline]
    pub(crate) fn columns(self) -> impl Iterator<Item = usize> {
        ones(self.0 as u64).chain(ones((self.0 >> 64) as u64).map(|column| 64 + column)).map(|column| column as usize)
    }

    pub(crate) fn in_column(column: usize) -> Self {
        Self(1 << column)
    }

    /// The bit of a [`Mask`] that a column is for.
    #[cfg(feature = "serde")]
    pub(super) fn bit_of(column: usize) -> u32 {
        (column as u32).wrapping_sub(TURN) % Mask::BITS
    }
}

impl BitOr for Fields {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Fields {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Not for Fields {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(!self.0)
    }
}
