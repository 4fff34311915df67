//! A vector that is indexed by the matcher's own numbers.

use alloc::vec::Vec;
use core::ops::{Deref, DerefMut, Index, IndexMut};

/// A `Vec` with `u32` indexes. Its bounds check has no message to prepare, which saves a tenth of matching.
#[derive(Clone)]
pub struct Array<T>(Vec<T>);

#[cold]
#[inline(never)]
fn out_of_bounds() -> ! {
    unreachable!("the matcher makes its own numbers")
}

impl<T> Array<T> {
    #[inline(always)]
    pub fn get(&self, at: u32) -> Option<&T> {
        self.0.get(at as usize)
    }

    #[inline(always)]
    pub fn get_mut(&mut self, at: u32) -> Option<&mut T> {
        self.0.get_mut(at as usize)
    }

    /// The index that the next item gets.
    #[inline(always)]
    pub fn end(&self) -> u32 {
        self.0.len() as u32
    }

    /// Makes it long enough for an index, if there is room. It adds a few at a time, so that memory is touched just
    /// before its use.
    #[inline]
    pub fn reach(&mut self, at: u32, filler: T) -> bool
    where
        T: Clone,
    {
        at < self.end() || self.fill_to(at as usize + 32, filler)
    }

    /// Makes it at least so long, if there is room.
    #[inline(never)]
    pub fn fill_to(&mut self, len: usize, filler: T) -> bool
    where
        T: Clone,
    {
        len <= self.0.len() || self.0.try_reserve(len - self.0.len()).map(|()| self.0.resize(len, filler)).is_ok()
    }

    /// So many items from an index on.
    #[inline(always)]
    pub fn span(&self, start: u32, len: u16) -> &[T] {
        self.0.get(start as usize..start as usize + usize::from(len)).unwrap_or_else(|| out_of_bounds())
    }

    #[inline(always)]
    pub fn span_mut(&mut self, start: u32, len: u16) -> &mut [T] {
        self.0.get_mut(start as usize..start as usize + usize::from(len)).unwrap_or_else(|| out_of_bounds())
    }
}

impl<T> Index<u32> for Array<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, at: u32) -> &T {
        self.get(at).unwrap_or_else(|| out_of_bounds())
    }
}

impl<T> IndexMut<u32> for Array<T> {
    #[inline(always)]
    fn index_mut(&mut self, at: u32) -> &mut T {
        self.get_mut(at).unwrap_or_else(|| out_of_bounds())
    }
}

impl<T> Deref for Array<T> {
    type Target = Vec<T>;

    #[inline(always)]
    fn deref(&self) -> &Vec<T> {
        &self.0
    }
}

impl<T> DerefMut for Array<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.0
    }
}

impl<T> Default for Array<T> {
    #[inline]
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> From<Vec<T>> for Array<T> {
    fn from(items: Vec<T>) -> Self {
        Self(items)
    }
}

impl<T> FromIterator<T> for Array<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self(items.into_iter().collect())
    }
}
