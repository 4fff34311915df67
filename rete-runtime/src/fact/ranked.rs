//! Compares the facts of a type with `#[fact(min)]` or `#[fact(max)]`.

use core::cmp::Ordering;

use super::{Fact, Store};

/// The facts of such a type, by their slots.
pub(crate) trait Rivals {
    /// Hashes all fields but the marked one.
    fn hash(&self, slot: u32) -> u32;
    /// Whether two agree in those.
    fn are_rivals(&self, a: u32, b: u32) -> bool;
    /// Whether the marked field has a place in its order, as a NaN does not.
    fn is_ranked(&self, slot: u32) -> bool;
    /// Whether the first is better. All that are ranked are better than all that are not.
    fn beats(&self, a: u32, b: u32) -> bool;
}

impl<T: Fact> Rivals for Store<T> {
    fn hash(&self, slot: u32) -> u32 {
        self.hash_with(|hasher| self.at(slot).hash_contest(hasher))
    }

    fn are_rivals(&self, a: u32, b: u32) -> bool {
        self.at(a).same_contest(self.at(b))
    }

    fn is_ranked(&self, slot: u32) -> bool {
        self.at(slot).rank(self.at(slot)).is_some()
    }

    fn beats(&self, a: u32, b: u32) -> bool {
        self.at(a).rank(self.at(b)).map_or_else(|| self.is_ranked(a), Ordering::is_lt)
    }
}
