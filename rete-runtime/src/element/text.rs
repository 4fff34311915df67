//! Finds a piece of a text again by its place, so that the text is not split anew for each match.

use core::{marker::PhantomData, ops::Range};

use crate::compare::{Text, ladder};

ladder!(<T> WholeByReference, WholeText, WholeOther);

/// What the elements of a `for` are cut from.
pub trait Whole<Item> {
    /// Where one lies in it, if that is known.
    fn place_of(&self, item: &Item) -> Option<Range<usize>>;
    /// The one that lies somewhere.
    fn piece(&self, place: Range<usize>) -> Option<Item>;
}

impl<'a> Whole<&'a str> for &'a str {
    #[inline]
    fn place_of(&self, item: &&str) -> Option<Range<usize>> {
        let start = item.as_ptr().addr().checked_sub(self.as_ptr().addr())?;
        Some(start..start + item.len()).filter(|place| place.end <= self.len())
    }

    #[inline]
    fn piece(&self, place: Range<usize>) -> Option<&'a str> {
        self.get(place)
    }
}

/// They are not cut from a text.
impl<Item> Whole<Item> for () {
    #[inline(always)]
    fn place_of(&self, _: &Item) -> Option<Range<usize>> {
        None
    }

    #[inline(always)]
    fn piece(&self, _: Range<usize>) -> Option<Item> {
        None
    }
}

/// Chooses the [`Whole`] of a value on which a method such as `split` is called.
#[inline(always)]
pub fn whole<T: ?Sized>(_: &T) -> WholeByReference<T> {
    WholeByReference(PhantomData)
}

impl<'a, T: Text + ?Sized> WholeByReference<&'a T> {
    /// The text, for as long as its pieces may last.
    #[inline(always)]
    pub fn get(&self, value: &&'a T) -> &'a str {
        T::text(value)
    }
}

impl<T: Text + ?Sized> WholeText<T> {
    /// The text.
    #[inline(always)]
    pub fn get<'a>(&self, value: &'a T) -> &'a str {
        value.text()
    }
}

impl<T: ?Sized> WholeOther<T> {
    /// Nothing.
    #[inline(always)]
    pub fn get(&self, _: &T) {}
}
