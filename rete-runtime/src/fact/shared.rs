//! The values of a reference type's facts.

use alloc::sync::Arc;
use core::ops::{Deref, DerefMut};

use super::Store;

/// A store that clones of an engine have in common, until one of them uses it mutably.
#[derive(Clone)]
pub struct SharedStore<T> {
    shared: Option<Arc<Store<T>>>,
    /// Stands in until the first fact comes, so that a new engine allocates nothing.
    empty: Store<T>,
}

impl<T> Default for SharedStore<T> {
    fn default() -> Self {
        Self { shared: None, empty: Store::default() }
    }
}

impl<T> Deref for SharedStore<T> {
    type Target = Store<T>;

    #[inline]
    fn deref(&self) -> &Store<T> {
        self.shared.as_deref().unwrap_or(&self.empty)
    }
}

impl<T: Clone> DerefMut for SharedStore<T> {
    fn deref_mut(&mut self) -> &mut Store<T> {
        // Hashes that were worked out for the empty store have to hold for its successor.
        Arc::make_mut(self.shared.get_or_insert_with(|| Arc::new(self.empty.clone())))
    }
}

impl<T: Clone> SharedStore<T> {
    /// Drops all facts. It copies none to do so, unless their values are wanted.
    pub fn clear(&mut self) {
        match &self.shared {
            Some(shared) if Arc::strong_count(shared) == 1 || shared.removed.is_some() => self.deref_mut().clear(),
            _ => self.shared = None,
        }
    }
}
