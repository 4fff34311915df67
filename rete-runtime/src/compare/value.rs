//! Choices about one value.

use alloc::{boxed::Box, rc::Rc, string::String, sync::Arc};
use core::{fmt::Debug, hash::Hash, marker::PhantomData, ops::Deref};

use super::{Float, Text};

ladder!(<T> BindCopy, BindReference);
ladder!(<T> PeelReference, PeelNothing);
ladder!(<T> MatchText, MatchPointee, MatchItself);
ladder!(<T> UnboxPointer, UnboxNothing);
ladder!(<T> IdentityOfFloat, IdentityByHash);
ladder!(<T> DescribeByDebug, DescribeNothing);

/// Where a generated function would have to go on without a value that a test has already seen.
#[cold]
#[track_caller]
pub fn impure() -> ! {
    panic!("a condition gave two results for the same facts; conditions must be pure")
}

/// Chooses what a variable is: the value if that is `Copy`, else the reference.
#[inline(always)]
pub fn bind<T: ?Sized>(_: &T) -> BindCopy<T> {
    BindCopy(PhantomData)
}

impl<T: Copy> BindCopy<T> {
    /// The value.
    #[inline(always)]
    pub fn get(&self, value: &T) -> T {
        *value
    }
}

impl<T: ?Sized> BindReference<T> {
    /// The reference.
    #[inline(always)]
    pub fn get<'a>(&self, value: &'a T) -> &'a T {
        value
    }
}

/// Chooses how to see through a value that may be a reference itself.
#[inline(always)]
pub fn peel<T: ?Sized>(_: &T) -> PeelReference<T> {
    PeelReference(PhantomData)
}

impl<T: ?Sized> PeelReference<&T> {
    /// The inner reference.
    #[inline(always)]
    pub fn get<'a>(&self, value: &&'a T) -> &'a T {
        value
    }
}

impl<T: ?Sized> PeelNothing<T> {
    /// The reference.
    #[inline(always)]
    pub fn get<'a>(&self, value: &'a T) -> &'a T {
        value
    }
}

/// What patterns see through.
pub trait Pointer: Deref {}

impl<T: ?Sized> Pointer for Box<T> {}
impl<T: ?Sized> Pointer for Rc<T> {}
impl<T: ?Sized> Pointer for Arc<T> {}

/// Chooses what a pattern looks at: what a [`Pointer`] holds, else the value.
#[inline(always)]
pub fn unboxed<T: ?Sized>(_: &T) -> UnboxPointer<T> {
    UnboxPointer(PhantomData)
}

impl<T: Pointer> UnboxPointer<T> {
    /// What it holds.
    #[inline(always)]
    pub fn get<'a>(&self, value: &'a T) -> &'a T::Target {
        value
    }
}

impl<T: ?Sized> UnboxNothing<T> {
    /// The reference.
    #[inline(always)]
    pub fn get<'a>(&self, value: &'a T) -> &'a T {
        value
    }
}

/// Chooses what a constant is matched against: a `&str` for any string, else as for [`unboxed`].
#[inline(always)]
pub fn matched<T: ?Sized>(_: &T) -> MatchText<T> {
    MatchText(PhantomData)
}

/// A `&str`, as a place.
pub struct HeldText<'a>(&'a str);

impl<'a> Deref for HeldText<'a> {
    type Target = &'a str;

    #[inline(always)]
    fn deref(&self) -> &&'a str {
        &self.0
    }
}

/// Names [`HeldText`] through the string's type. If an earlier error leaves that unknown, this is too, and adds none.
pub trait Hold<'a> {
    /// [`HeldText`].
    type Held;
}

impl<'a, T: ?Sized> Hold<'a> for T {
    type Held = HeldText<'a>;
}

impl<T: Text + ?Sized> MatchText<T> {
    /// What dereferences to the string.
    #[inline(always)]
    pub fn get<'a>(&self, value: &'a T) -> <T as Hold<'a>>::Held {
        HeldText(value.text())
    }
}

impl<T: Pointer> MatchPointee<T> {
    /// What it holds.
    #[inline(always)]
    pub fn get<'a>(&self, value: &'a T) -> &'a T::Target {
        value
    }
}

impl<T: ?Sized> MatchItself<T> {
    /// The reference.
    #[inline(always)]
    pub fn get<'a>(&self, value: &'a T) -> &'a T {
        value
    }
}

/// Chooses how to hash and compare a field of a key or a set member.
#[inline(always)]
pub fn identity<T: ?Sized>(_: &T) -> IdentityOfFloat<T> {
    IdentityOfFloat(PhantomData)
}

impl<T: Float> IdentityOfFloat<T> {
    /// What is hashed and compared: the same for values that are equal, or both NaN.
    #[inline(always)]
    pub fn get(&self, value: &T) -> u64 {
        value.canonical()
    }
}

/// A type that a key or a set member can hold.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be part of a key or a set fact",
    label = "needs `Eq` and `Hash`, or to be a float"
)]
pub trait Identifying: Eq + Hash {}

#[diagnostic::do_not_recommend]
impl<T: Eq + Hash + ?Sized> Identifying for T {}

impl<T: ?Sized> IdentityByHash<T> {
    /// What is hashed and compared. Its type is hidden, so that a missing trait is reported here alone.
    #[inline(always)]
    pub fn get<'a, V: Identifying + ?Sized>(&self, value: &'a V) -> impl Eq + Hash + use<'a, T, V> {
        value
    }
}

/// Chooses how to show a value.
#[inline(always)]
pub fn describe<T>(_: &T) -> DescribeByDebug<T> {
    DescribeByDebug(PhantomData)
}

impl<T: Debug> DescribeByDebug<T> {
    /// The value.
    pub fn get<'a>(&self, value: &'a T) -> Option<&'a dyn Debug> {
        Some(value)
    }
}

impl<T> DescribeNothing<T> {
    /// Nothing.
    pub fn get<'a>(&self, _: &'a T) -> Option<&'a dyn Debug> {
        None
    }
}

/// A value that an aggregate or a goal can keep as a `T`.
#[diagnostic::on_unimplemented(
    message = "expected `{T}`, found `{Self}`",
    label = "this must be a `{T}`, or a reference to one"
)]
pub trait Keep<T> {
    /// The value, or a clone of it.
    fn keep(self) -> T;
}

#[diagnostic::do_not_recommend]
impl<T> Keep<T> for T {
    #[inline]
    fn keep(self) -> T {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<T: Clone> Keep<T> for &T {
    #[inline]
    fn keep(self) -> T {
        self.clone()
    }
}

macro_rules! kept_strings {
    ($($ty:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl Keep<$ty> for &str {
            #[inline]
            fn keep(self) -> $ty {
                self.into()
            }
        }

        #[diagnostic::do_not_recommend]
        impl Keep<$ty> for &&str {
            #[inline]
            fn keep(self) -> $ty {
                (*self).into()
            }
        }
    )*};
}
kept_strings!(String, Box<str>, Rc<str>, Arc<str>);
