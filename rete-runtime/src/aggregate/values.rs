//! All the keys and folds of one network.

use alloc::vec::Vec;

use super::{fold::AnyFold, keys::Keys};
use crate::element::Element;

/// The generated struct that holds a network's keys and folds.
pub trait Values {
    /// The keys of groups.
    fn keys(&mut self) -> &mut Keys;
    /// The elements that a `for` has just listed.
    fn elements(&mut self) -> &mut Vec<Element>;
    /// One aggregate's fold.
    fn fold(&mut self, fold: u32) -> &mut dyn AnyFold;

    /// Drops every key, and all that the first `folds` folds hold, and keeps the allocations.
    fn clear(&mut self, folds: u32) {
        self.keys().clear();
        (0..folds).for_each(|fold| self.fold(fold).clear());
    }
}
