//! Floats as keys and as values that may have changed, where a NaN has to equal itself.

use core::{any::Any, cmp::Ordering};

/// A float, or an `Option` of one.
pub trait Float {
    /// The same for two values exactly when they are equal or both NaN.
    fn canonical(&self) -> u64;
    /// The same for two values exactly when nothing can tell them apart.
    fn bits(&self) -> u64;
    /// An order that agrees with `<` and puts NaN last.
    fn total_order(&self, other: &Self) -> Ordering;
}

/// A NaN that no `canonical` gives.
const NO_FLOAT: u64 = u64::MAX;

macro_rules! floats {
    ($($ty:ty),*) => {$(
        impl Float for $ty {
            #[inline]
            fn canonical(&self) -> u64 {
                if self.is_nan() { f64::NAN.to_bits() } else { (f64::from(*self) + 0.0).to_bits() }
            }

            #[inline]
            fn bits(&self) -> u64 {
                if self.is_nan() { self.canonical() } else { f64::from(*self).to_bits() }
            }

            #[inline]
            fn total_order(&self, other: &Self) -> Ordering {
                self.partial_cmp(other).unwrap_or_else(|| self.is_nan().cmp(&other.is_nan()))
            }
        }

        impl Float for Option<$ty> {
            #[inline]
            fn canonical(&self) -> u64 {
                self.as_ref().map_or(NO_FLOAT, Float::canonical)
            }

            #[inline]
            fn bits(&self) -> u64 {
                self.as_ref().map_or(NO_FLOAT, Float::bits)
            }

            #[inline]
            fn total_order(&self, other: &Self) -> Ordering {
                match (self, other) {
                    (Some(a), Some(b)) => a.total_order(b),
                    _ => self.is_some().cmp(&other.is_some()),
                }
            }
        }
    )*};
}
floats!(f32, f64);

/// Whether a value is unchanged: `==`, except that a NaN is the same as a NaN.
#[inline]
pub fn same_value<T: PartialEq + 'static>(a: &T, b: &T) -> bool {
    #[inline]
    fn same_float<F: Float + 'static>(a: &dyn Any, b: &dyn Any) -> bool {
        a.downcast_ref::<F>().zip(b.downcast_ref::<F>()).is_some_and(|(a, b)| a.canonical() == b.canonical())
    }
    a == b
        || same_float::<f64>(a, b)
        || same_float::<f32>(a, b)
        || same_float::<Option<f64>>(a, b)
        || same_float::<Option<f32>>(a, b)
}
