//! Changes to facts that an action has prepared, and that are not yet in memory.

use alloc::vec::Vec;
use core::num::NonZero;

use hashbrown::HashTable;

use crate::{fact::Differences, matcher::FactRef};

/// The whole values that an action has prepared for one type.
pub struct Stage<T> {
    pub(crate) values: Vec<Option<T>>,
    /// For each slot, the change that may be its own. A stale number is harmless, so none is cleared.
    pub(crate) marks: Vec<u32>,
    /// The hash and change of each new fact with an identity.
    pub(crate) fresh: HashTable<(u32, u32)>,
}

impl<T> Default for Stage<T> {
    fn default() -> Self {
        Self { values: Vec::new(), marks: Vec::new(), fresh: HashTable::new() }
    }
}

impl<T> Stage<T> {
    /// Makes `value` the whole new value of a change.
    #[inline]
    pub(crate) fn set(&mut self, change: &mut Change, value: T) {
        match change.value {
            Some(index) => self.values[index as usize] = Some(value),
            None => {
                change.value = Some(self.values.len() as u32);
                self.values.push(Some(value));
            }
        }
    }

    #[inline]
    pub(crate) fn value(&mut self, change: &Change) -> Option<&mut T> {
        self.values[change.value? as usize].as_mut()
    }
}

/// All that one action does to one fact.
#[derive(Clone, Copy)]
pub(crate) struct Change {
    pub ty: u32,
    /// The fact, unless it is new.
    pub slot: Option<u32>,
    /// Its whole new value, in the type's stage.
    pub value: Option<u32>,
    pub retracted: bool,
    /// Whether a set fact that is there already was inserted.
    pub restated: bool,
    pub hash: u32,
    /// The last of its writes, counting from 1.
    pub last_write: Option<NonZero<u32>>,
    /// The fields that change, once checked.
    pub fields: Differences,
}

impl Change {
    /// The fact, unless it is new.
    #[inline]
    pub fn fact(&self) -> Option<FactRef> {
        Some(FactRef { ty: self.ty, slot: self.slot? })
    }
}
