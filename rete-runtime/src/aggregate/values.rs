//! All the keys and folds of one network.

use super::{fold::AnyFold, keys::Keys};

/// The generated struct that holds a network's keys and folds.
pub trait Values {
    /// The keys of groups.
    fn keys(&mut self) -> &mut Keys;
    /// One aggregate's fold.
    fn fold(&mut self, fold: u32) -> &mut dyn AnyFold;

    /// Drops every key, and all that the first `folds` folds hold, and keeps the allocations.
    fn clear(&mut self, folds: u32) {
        self.keys().clear();
        (0..folds).for_each(|fold| self.fold(fold).clear());
    }
}
