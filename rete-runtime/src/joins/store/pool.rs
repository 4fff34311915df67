//! Items with numbers that are used again.

use alloc::vec::Vec;

use super::Array;
use crate::recycle::Recycle;

/// An item keeps its number until it is freed. To free one needs no memory.
#[derive(Clone)]
pub struct Pool<T> {
    items: Array<T>,
    free: Vec<u32>,
}

impl<T> Pool<T> {
    /// How many are not free.
    #[inline]
    pub fn len(&self) -> usize {
        self.items.len() - self.free.len()
    }

    /// One more than the greatest number so far.
    pub fn end(&self) -> u32 {
        self.items.end()
    }

    pub fn bytes(&self) -> usize {
        self.items.capacity() * size_of::<T>() + self.free.capacity() * 4
    }

    pub fn has_room(&self, more: usize) -> bool {
        self.len() + more <= self.items.capacity()
    }

    /// Makes room for an item, if it is to be had, and gives the number that it will get.
    #[inline]
    pub fn reserve(&mut self) -> Option<u32> {
        self.free.last().copied().or_else(|| {
            self.items.try_reserve(1).ok()?;
            self.free.try_reserve(self.items.len() + 1).ok().map(|()| self.items.end())
        })
    }

    #[inline]
    pub fn add(&mut self, item: T) -> u32 {
        let Some(id) = self.free.pop() else {
            self.items.push(item);
            return self.items.end() - 1;
        };
        self.items[id] = item;
        id
    }

    /// The item stays as it is until its number is used again.
    #[inline]
    pub fn free(&mut self, id: u32) {
        self.free.push(id);
    }

    #[inline(always)]
    pub fn get(&self, id: u32) -> Option<&T> {
        self.items.get(id)
    }

    #[inline(always)]
    pub fn get_mut(&mut self, id: u32) -> Option<&mut T> {
        self.items.get_mut(id)
    }
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self { items: Array::default(), free: Vec::new() }
    }
}

impl<T> core::ops::Index<u32> for Pool<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, id: u32) -> &T {
        &self.items[id]
    }
}

impl<T> core::ops::IndexMut<u32> for Pool<T> {
    #[inline(always)]
    fn index_mut(&mut self, id: u32) -> &mut T {
        &mut self.items[id]
    }
}

impl<T> Recycle for Pool<T> {
    fn empty(&mut self) {
        self.items.empty();
        self.free.empty();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_item_gets_the_number_that_was_reserved() {
        let mut pool = Pool::default();
        assert_eq!(["a", "b"].map(|item| (pool.reserve(), pool.add(item))), [(Some(0), 0), (Some(1), 1)]);
        pool.free(0);
        assert_eq!((pool.len(), pool.reserve(), pool.add("c"), pool[0]), (1, Some(0), 0, "c"));
    }
}
