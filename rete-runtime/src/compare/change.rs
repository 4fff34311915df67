//! Chooses how to tell whether a write changed a value.

use alloc::{rc::Rc, sync::Arc};
use core::{fmt::Debug, marker::PhantomData};

use super::{Plain, same_value};
use crate::{
    fact::{CompareFields, Differences, Fact, Mask},
    hash::{debug_digest, debug_digest_in_order},
};

ladder!(<T> ChangeOfPlain, ChangeOfShared, ChangeByDebug, ChangeByEquality, ChangeAlways);
ladder!(<T> FieldsByDebug, FieldsByEquality, FieldsAsDerived);

/// How far two values differ, least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Difference {
    /// Nothing tells them apart.
    None,
    /// They are equal, but code may tell them apart, as it can `7.5` and `7.50`.
    Form,
    /// They are not equal.
    Value,
}

/// Compares two values. It looks for a difference in form, which can be costly, only if the flag asks for that.
pub type Compare<T> = fn(&T, &T, bool) -> Difference;

impl Differences {
    /// Adds the difference in one field.
    #[inline(always)]
    pub fn note(&mut self, field: Mask, difference: Difference) {
        match difference {
            Difference::None => {}
            Difference::Form => self.forms |= field,
            Difference::Value => self.values |= field,
        }
    }
}

/// The greatest difference between the elements of two sequences.
#[inline]
pub fn pairwise<I: ExactSizeIterator>(a: I, b: I, compare: impl Fn(I::Item, I::Item) -> Difference) -> Difference {
    if a.len() != b.len() {
        return Difference::Value;
    }
    let mut each = a.zip(b).map(|(a, b)| compare(a, b));
    let equal = each.try_fold(Difference::None, |most, next| (next != Difference::Value).then(|| most.max(next)));
    equal.unwrap_or(Difference::Value)
}

/// Chooses how to tell whether a `T` has changed.
#[inline(always)]
pub fn change<T: ?Sized>(_: PhantomData<T>) -> ChangeOfPlain<T> {
    ChangeOfPlain(PhantomData)
}

/// The type of a value.
#[inline(always)]
pub fn type_of<T: ?Sized>(_: &T) -> PhantomData<T> {
    PhantomData
}

impl<T: Plain + ?Sized> ChangeOfPlain<T> {
    /// Compares exactly.
    #[inline(always)]
    #[must_use]
    pub fn compare(&self) -> Compare<T> {
        |a, b, _| a.difference(b)
    }

    /// Whether equal values can differ in form.
    #[inline(always)]
    #[must_use]
    pub fn has_forms(&self) -> bool {
        T::HAS_FORMS
    }
}

/// A pointer to a value that may be too large to print at each write.
pub trait Shared {
    /// Whether both point to the same value.
    fn is_same_as(&self, other: &Self) -> bool;
}

impl<T: ?Sized> Shared for Arc<T> {
    fn is_same_as(&self, other: &Self) -> bool {
        Self::ptr_eq(self, other)
    }
}

impl<T: ?Sized> Shared for Rc<T> {
    fn is_same_as(&self, other: &Self) -> bool {
        Self::ptr_eq(self, other)
    }
}

#[inline]
#[expect(clippy::eq_op, reason = "a value that holds a NaN differs from itself")]
fn by_debug<T: PartialEq + Debug + 'static>(a: &T, b: &T, wants_form: bool) -> Difference {
    match same_value(a, b) {
        true if wants_form && debug_digest_in_order(a) != debug_digest_in_order(b) => Difference::Form,
        true => Difference::None,
        false if a != a && b != b && debug_digest(a) == debug_digest(b) => Difference::Form,
        false => Difference::Value,
    }
}

impl<T: Shared + PartialEq + Debug + 'static> ChangeOfShared<T> {
    /// Compares the pointers, and then as the next rung does.
    #[inline(always)]
    #[must_use]
    pub fn compare(&self) -> Compare<T> {
        |a, b, wants_form| if a.is_same_as(b) { Difference::None } else { by_debug(a, b, wants_form) }
    }
}

impl<T: PartialEq + Debug + 'static> ChangeByDebug<T> {
    /// Compares by `==`, and takes the `Debug` text for the form.
    #[inline(always)]
    #[must_use]
    pub fn compare(&self) -> Compare<T> {
        by_debug
    }
}

impl<T: PartialEq + 'static> ChangeByEquality<T> {
    /// Compares by `==`. Nothing shows that equal values have one form.
    #[inline(always)]
    #[must_use]
    pub fn compare(&self) -> Compare<T> {
        |a, b, wants_form| match same_value(a, b) {
            true if wants_form => Difference::Form,
            true => Difference::None,
            false => Difference::Value,
        }
    }
}

impl<T: ?Sized> ChangeAlways<T> {
    /// Says that two values differ.
    #[inline(always)]
    #[must_use]
    pub fn compare(&self) -> Compare<T> {
        |_, _, _| Difference::Value
    }

    /// That equal values may differ in form.
    #[inline(always)]
    #[must_use]
    pub fn has_forms(&self) -> bool {
        true
    }
}

/// Chooses how to compare two facts. A derive cannot know which traits a parameter has.
#[inline(always)]
pub fn fields<T>(_: &T) -> FieldsByDebug<T> {
    FieldsByDebug(PhantomData)
}

impl<T: CompareFields<true>> FieldsByDebug<T> {
    /// As [`Fact::differences`].
    #[inline(always)]
    pub fn differences(&self, a: &T, b: &T, forms: Mask) -> Differences {
        a.all_differences(b, forms)
    }
}

impl<T: CompareFields<false>> FieldsByEquality<T> {
    /// As [`Fact::differences`].
    #[inline(always)]
    pub fn differences(&self, a: &T, b: &T, forms: Mask) -> Differences {
        a.all_differences(b, forms)
    }
}

impl<T> FieldsAsDerived<T> {
    /// As [`Fact::differences`].
    #[inline(always)]
    pub fn differences<F: Fact>(&self, a: &F, b: &F, forms: Mask) -> Differences {
        a.differences(b, forms)
    }
}
