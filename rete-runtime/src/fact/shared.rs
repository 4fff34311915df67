//! The values of a reference type's facts.

use alloc::{boxed::Box, sync::Arc};
use core::{
    mem,
    ops::{Deref, DerefMut},
};

use once_cell::race::OnceBox;

use super::Store;

/// A store that clones of an engine have in common, until one of them uses it mutably.
pub struct SharedStore<T> {
    shared: Option<Arc<Shared<T>>>,
    /// Stands in until the first fact comes, so that a new engine allocates nothing.
    empty: Store<T>,
}

struct Shared<T> {
    store: Store<T>,
    /// The first clone leaves this here, so only an engine that is cloned needs facts with `Clone`.
    copy: OnceBox<Copier<T>>,
}

type Copier<T> = fn(&Store<T>) -> Store<T>;

fn share<T>(store: Store<T>) -> Arc<Shared<T>> {
    Arc::new(Shared { store, copy: OnceBox::new() })
}

impl<T> Default for SharedStore<T> {
    fn default() -> Self {
        Self { shared: None, empty: Store::default() }
    }
}

impl<T: Clone> Clone for SharedStore<T> {
    fn clone(&self) -> Self {
        self.shared.iter().for_each(|shared| _ = shared.copy.get_or_init(|| Box::new(Store::clone)));
        Self { shared: self.shared.clone(), empty: Store::default() }
    }
}

impl<T> Deref for SharedStore<T> {
    type Target = Store<T>;

    #[inline]
    fn deref(&self) -> &Store<T> {
        self.shared.as_ref().map_or(&self.empty, |shared| &shared.store)
    }
}

impl<T> DerefMut for SharedStore<T> {
    fn deref_mut(&mut self) -> &mut Store<T> {
        // Hashes that were worked out for the empty store have to hold for this one.
        let shared = self.shared.get_or_insert_with(|| share(mem::take(&mut self.empty)));
        if let Some(copy) = shared.copy.get().filter(|_| Arc::strong_count(shared) > 1) {
            *shared = share(copy(&shared.store));
        }
        &mut Arc::get_mut(shared).expect("no other engine has it").store
    }
}

impl<T> SharedStore<T> {
    /// Drops all facts. It copies none to do so, unless their values are wanted.
    pub fn clear(&mut self) {
        match &self.shared {
            Some(shared) if Arc::strong_count(shared) == 1 || shared.store.removed.is_some() => {
                self.deref_mut().clear()
            }
            _ => self.shared = None,
        }
    }
}
