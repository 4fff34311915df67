//! An array in which clones of an engine may have some items in common.

use alloc::sync::Arc;
use core::ops::{Index, IndexMut};

use once_cell::race::OnceBox;

use super::Array;
use crate::recycle::Recycle;

/// A shared item is copied at its first mutable use, so whoever only reads it must not ask for more. Each has room for
/// a `D` that is derived from it, which such a use drops.
///
/// Either `plain` or `mixed` is empty. A rule set with no reference data so pays for one bounds check, as in an [`Array`].
pub struct Sharing<T, D = ()> {
    plain: Array<T>,
    mixed: Array<Item<T, D>>,
}

enum Item<T, D> {
    Own(T),
    /// With the number of its mutable uses.
    Shared(Arc<Shared<T, D>>, usize),
}

struct Shared<T, D> {
    value: T,
    derived: OnceBox<D>,
}

impl<T: Clone, D> Sharing<T, D> {
    /// One of these items, each with whether it is to be shared.
    pub fn mixed(items: impl Iterator<Item = (T, bool)>) -> Self {
        let item = |(value, is_shared)| match is_shared {
            true => Item::Shared(Arc::new(Shared { value, derived: OnceBox::new() }), 0),
            false => Item::Own(value),
        };
        Self { plain: Array::default(), mixed: items.map(item).collect() }
    }

    /// Its items, unless it is mixed.
    #[inline(always)]
    pub fn plain(&mut self) -> &mut Array<T> {
        debug_assert!(self.mixed.is_empty());
        &mut self.plain
    }

    #[inline]
    pub fn end(&self) -> u32 {
        self.plain.end() + self.mixed.end()
    }

    #[inline(always)]
    pub fn get(&self, at: u32) -> Option<&T> {
        self.plain.get(at).or_else(|| self.mixed.get(at).map(Item::value))
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.plain.iter().chain(self.mixed.iter().map(Item::value))
    }

    /// Whether a clone has the same item.
    pub fn is_held_elsewhere(&self, at: u32) -> bool {
        matches!(self.mixed.get(at), Some(Item::Shared(shared, _)) if Arc::strong_count(shared) > 1)
    }

    /// The room for what is derived from an item, if that is shared.
    pub fn derived(&self, at: u32) -> Option<&OnceBox<D>> {
        if let Item::Shared(shared, _) = self.mixed.get(at)? { Some(&shared.derived) } else { None }
    }

    /// Whether a shared item has had more than so many mutable uses since this last said so.
    pub fn has_changed_more_than(&mut self, at: u32, most: usize) -> bool {
        let Item::Shared(_, uses) = &mut self.mixed[at] else { return false };
        let has = *uses > most;
        *uses = if has { 0 } else { *uses };
        has
    }
}

impl<T, D> Item<T, D> {
    #[inline]
    fn value(&self) -> &T {
        match self {
            Self::Own(value) => value,
            Self::Shared(shared, _) => &shared.value,
        }
    }
}

#[cold]
#[inline(never)]
fn mixed<T, D>(items: &Array<Item<T, D>>, at: u32) -> &T {
    items[at].value()
}

#[cold]
#[inline(never)]
fn mixed_mut<T: Clone, D>(items: &mut Array<Item<T, D>>, at: u32) -> &mut T {
    match &mut items[at] {
        Item::Own(value) => value,
        Item::Shared(shared, uses) => {
            let Shared { value, derived } = Arc::make_mut(shared);
            (*derived, *uses) = (OnceBox::new(), uses.saturating_add(1));
            value
        }
    }
}

impl<T, D> Index<u32> for Sharing<T, D> {
    type Output = T;

    #[inline(always)]
    fn index(&self, at: u32) -> &T {
        self.plain.get(at).unwrap_or_else(|| mixed(&self.mixed, at))
    }
}

impl<T: Clone, D> IndexMut<u32> for Sharing<T, D> {
    #[inline(always)]
    fn index_mut(&mut self, at: u32) -> &mut T {
        self.plain.get_mut(at).unwrap_or_else(|| mixed_mut(&mut self.mixed, at))
    }
}

impl<T, D> Default for Sharing<T, D> {
    #[inline]
    fn default() -> Self {
        Self { plain: Array::default(), mixed: Array::default() }
    }
}

impl<T: Clone, D> Clone for Sharing<T, D> {
    fn clone(&self) -> Self {
        let item = |item: &Item<T, D>| match item {
            Item::Own(value) => Item::Own(value.clone()),
            Item::Shared(shared, uses) => Item::Shared(Arc::clone(shared), *uses),
        };
        Self { plain: self.plain.clone(), mixed: self.mixed.iter().map(item).collect() }
    }
}

impl<T: Clone, D> Clone for Shared<T, D> {
    fn clone(&self) -> Self {
        Self { value: self.value.clone(), derived: OnceBox::new() }
    }
}

impl<T: Recycle, D> Recycle for Sharing<T, D> {
    #[inline]
    fn empty(&mut self) {
        self.plain.iter_mut().for_each(T::empty);
        self.mixed.clear();
    }
}

#[cfg(test)]
mod tests {
    use alloc::boxed::Box;

    use super::*;

    #[test]
    fn a_change_parts_one_item_from_its_clone_and_from_what_was_derived() {
        let original = Sharing::<u8, u8>::mixed([(1, true), (2, false), (3, true)].into_iter());
        let mut clone = original.clone();
        [0, 2].into_iter().for_each(|at| _ = clone.derived(at).unwrap().get_or_init(|| Box::new(9)));
        clone[0] = 7;
        let derived = |of: &Sharing<u8, u8>| [0, 2].map(|at| of.derived(at).unwrap().get().copied());
        assert_eq!((original[0], derived(&original), derived(&clone)), (1, [Some(9); 2], [None, Some(9)]));
        assert_eq!([0, 1, 2].map(|at| clone.is_held_elsewhere(at)), [false, false, true]);
    }
}
