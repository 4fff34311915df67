//! The standard types, and what is made of them alone. The engine knows all about their values.

use alloc::{
    borrow::Cow,
    boxed::Box,
    collections::{BTreeMap, BTreeSet, VecDeque},
    rc::Rc,
    string::String,
    sync::Arc,
    vec::Vec,
};
use core::time::Duration;

use super::{Difference, Float, pairwise};
use crate::hash::{fingerprint, stir};

/// A number, a string, or a standard container of those.
pub trait Plain {
    /// Whether equal values can differ in form, as `0.0` and `-0.0` do.
    const HAS_FORMS: bool = false;

    /// How it differs from another. A NaN is the same as a NaN.
    fn difference(&self, other: &Self) -> Difference;
    /// Stirs it into a hash that snapshots keep, so the result must never change.
    fn digest(&self, hash: u64) -> u64;
}

macro_rules! scalars {
    ($($($ty:ty),* => |$value:ident| $word:expr;)*) => {$($(
        impl Plain for $ty {
            #[inline]
            fn difference(&self, other: &Self) -> Difference {
                if self == other { Difference::None } else { Difference::Value }
            }

            #[inline]
            fn digest(&self, hash: u64) -> u64 {
                let $value = self;
                stir(hash, $word)
            }
        }
    )*)*};
}

/// The same as for a narrower integer of that value, so that a field can be widened.
fn fold_wide(number: u128) -> u64 {
    let (low, high) = (number as u64, (number >> 64) as u64);
    if high == 0 || high == u64::MAX && low.cast_signed() < 0 { low } else { stir(high, low) }
}

scalars! {
    bool, char, u8, u16, u32, usize, i8, i16, i32, i64, isize => |number| *number as u64;
    u64 => |number| *number;
    u128 => |number| fold_wide(*number);
    i128 => |number| fold_wide(number.cast_unsigned());
    Duration => |duration| fold_wide(duration.as_nanos());
    str => |text| fingerprint(text);
    () => |_unit| 0;
}

macro_rules! floats {
    ($($ty:ty),*) => {$(
        impl Plain for $ty {
            const HAS_FORMS: bool = true;

            #[inline]
            fn difference(&self, other: &Self) -> Difference {
                match () {
                    () if self.to_bits() == other.to_bits() => Difference::None,
                    () if self.canonical() == other.canonical() => Difference::Form,
                    () => Difference::Value,
                }
            }

            #[inline]
            fn digest(&self, hash: u64) -> u64 {
                stir(hash, self.canonical())
            }
        }
    )*};
}
floats!(f32, f64);

macro_rules! pointers {
    ($([$($parameter:tt)*] $ty:ty => $target:ty;)*) => {$(
        impl<$($parameter)*> Plain for $ty {
            const HAS_FORMS: bool = <$target>::HAS_FORMS;

            #[inline]
            fn difference(&self, other: &Self) -> Difference {
                <$target>::difference(self, other)
            }

            #[inline]
            fn digest(&self, hash: u64) -> u64 {
                <$target>::digest(self, hash)
            }
        }
    )*};
}

pointers! {
    [] String => str;
    [] Cow<'_, str> => str;
    [T: Plain + ?Sized] &T => T;
    [T: Plain + ?Sized] Box<T> => T;
    [T: Plain + ?Sized] Rc<T> => T;
    [T: Plain + ?Sized] Arc<T> => T;
}

macro_rules! sequences {
    ($([$($parameter:tt)*] $ty:ty => $item:ty;)*) => {$(
        impl<$($parameter)*> Plain for $ty {
            const HAS_FORMS: bool = <$item>::HAS_FORMS;

            #[inline]
            fn difference(&self, other: &Self) -> Difference {
                pairwise(self.iter(), other.iter(), |a, b| a.difference(&b))
            }

            #[inline]
            fn digest(&self, hash: u64) -> u64 {
                self.iter().fold(self.iter().len().digest(hash), |hash, item| item.digest(hash))
            }
        }
    )*};
}

sequences! {
    [T: Plain] Option<T> => T;
    [T: Plain] [T] => T;
    [T: Plain, const N: usize] [T; N] => T;
    [T: Plain] Vec<T> => T;
    [T: Plain] VecDeque<T> => T;
    [T: Plain] BTreeSet<T> => T;
    [K: Plain, V: Plain] BTreeMap<K, V> => (K, V);
}

macro_rules! tuples {
    ($(($($name:ident $at:tt),*))*) => {$(
        impl<$($name: Plain),*> Plain for ($($name,)*) {
            const HAS_FORMS: bool = $($name::HAS_FORMS)||*;

            #[inline]
            fn difference(&self, other: &Self) -> Difference {
                Difference::None$(.max(self.$at.difference(&other.$at)))*
            }

            #[inline]
            fn digest(&self, hash: u64) -> u64 {
                $(let hash = self.$at.digest(hash);)*
                hash
            }
        }
    )*};
}
tuples!((A 0) (A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3) (A 0, B 1, C 2, D 3, E 4) (A 0, B 1, C 2, D 3, E 4, F 5));
