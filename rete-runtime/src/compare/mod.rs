//! Chooses how to bind, compare and hash a value, for a macro that knows no types.
//!
//! Each choice is a ladder of empty types that dereference to one another. A method call takes the
//! first rung whose bounds the value's type meets, so the choice is made where `rules!` is written.

/// Declares rungs, each of which dereferences to the next.
macro_rules! ladder {
    (<$($parameter:ident),*> $last:ident) => {
        #[doc = "The last rung of a ladder."]
        pub struct $last<$($parameter: ?Sized),*>(core::marker::PhantomData<($(fn(&$parameter),)*)>);
    };
    (<$($parameter:ident),*> $rung:ident, $next:ident $(, $rest:ident)*) => {
        #[doc = "A rung of a ladder."]
        pub struct $rung<$($parameter: ?Sized),*>(core::marker::PhantomData<($(fn(&$parameter),)*)>);

        impl<$($parameter: ?Sized),*> core::ops::Deref for $rung<$($parameter),*> {
            type Target = $next<$($parameter),*>;

            #[inline(always)]
            fn deref(&self) -> &Self::Target {
                &$next(core::marker::PhantomData)
            }
        }

        ladder!(<$($parameter),*> $next $(, $rest)*);
    };
}
pub(crate) use ladder;

mod pair;
mod value;

use alloc::{borrow::Cow, boxed::Box, rc::Rc, string::String, sync::Arc};
use core::{any::Any, cmp::Ordering};

pub use pair::*;
pub use value::*;

/// What a leaf that orders two values gives.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Order {
    Less,
    Equal,
    Greater,
    Unknown,
}

impl Order {
    #[inline]
    pub fn from_leaf(number: u64) -> Self {
        match number {
            0 => Self::Less,
            1 => Self::Equal,
            2 => Self::Greater,
            _ => Self::Unknown,
        }
    }

    #[inline]
    pub fn is_less(self) -> bool {
        self == Self::Less
    }
}

/// An order, as a leaf gives it.
#[inline]
#[must_use]
pub fn order(ordering: Option<Ordering>) -> u64 {
    ordering.map_or(3, |ordering| (ordering as i8 + 1) as u64)
}

/// The order of the values of `highest`, `lowest`, `min` and `max`.
#[inline]
pub fn rank<T: PartialOrd + ?Sized>(a: &T, b: &T) -> u64 {
    order(a.partial_cmp(b))
}

/// The order of two values in an index that serves one of those. A NaN goes last whichever way that runs.
#[inline]
pub fn precedence<T: PartialOrd + ?Sized>(a: &T, b: &T, descending: bool) -> Ordering {
    let is_unordered = |value: &T| value.partial_cmp(value).is_none();
    let ordering = if descending { b.partial_cmp(a) } else { a.partial_cmp(b) };
    ordering.unwrap_or_else(|| is_unordered(a).cmp(&is_unordered(b)))
}

/// A string type whose equality and order are those of `str`.
pub trait Text {
    /// The string.
    fn text(&self) -> &str;
}

macro_rules! texts {
    ($($ty:ty),*) => {$(
        impl Text for $ty {
            #[inline]
            fn text(&self) -> &str {
                self
            }
        }
    )*};
}
texts!(str, &str, String, &String, Box<str>, Rc<str>, Arc<str>, Cow<'_, str>);

/// A type that a string constant can match.
#[diagnostic::on_unimplemented(
    message = "a string cannot match a `{Self}`",
    label = "this needs a field that is a string"
)]
pub trait Str {
    /// The string.
    fn str(&self) -> &str;
}

#[diagnostic::do_not_recommend]
impl<T: AsRef<str> + ?Sized> Str for T {
    #[inline]
    fn str(&self) -> &str {
        self.as_ref()
    }
}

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
