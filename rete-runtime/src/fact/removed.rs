//! The values of facts that have gone, until `changes_with_removed` gives them.

use alloc::collections::BTreeMap;

/// For each slot, the first value that has left it since the last report. That alone can be of a fact which was
/// there at the report, so this never holds more than the store has slots.
#[derive(Clone)]
pub(crate) struct Removed<T>(pub BTreeMap<u32, Option<T>>);

impl<T> Default for Removed<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T> Removed<T> {
    /// Notes that a slot is vacated, with its value unless another has taken that. Gives the value back if it is not kept.
    #[inline(never)]
    pub fn note(&mut self, slot: u32, mut value: Option<T>) -> Option<T> {
        self.0.entry(slot).or_insert_with(|| value.take());
        value
    }
}
