//! The order of two values, on its way from generated code to the matcher.

use core::cmp::Ordering;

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

/// The order of two values in an index that serves one of those, and else of their ages. A NaN counts as the greatest,
/// as it does for the bounds of a search.
#[inline]
pub fn precedence<T: PartialOrd + ?Sized>(a: &T, b: &T, descending: bool, by_age: impl FnOnce() -> Ordering) -> u64 {
    let (a, b) = if descending { (b, a) } else { (a, b) };
    // A value that holds a NaN may yet compare with others, as `Some(NaN)` does with `None`.
    let by_value = match (is_nan(a), is_nan(b)) {
        (false, false) => a.partial_cmp(b),
        (a, b) => Some(a.cmp(&b)),
    };
    order(by_value.map(|ordering| ordering.then_with(by_age)))
}

/// The order of a value against a bound that leaves out the NaNs, and nothing else.
#[inline]
pub fn against_nan<T: PartialOrd + ?Sized>(value: &T) -> u64 {
    order(is_nan(value).then_some(Ordering::Equal))
}

#[inline]
fn is_nan<T: PartialOrd + ?Sized>(value: &T) -> bool {
    value.partial_cmp(value).is_none()
}

/// Whether a leaf has found any order, which it does not between a NaN and itself.
#[inline]
#[must_use]
pub fn is_ordered(order: u64) -> bool {
    Order::from_leaf(order) != Order::Unknown
}
