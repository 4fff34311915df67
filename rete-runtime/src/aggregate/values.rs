//! What generated code writes for the matcher, whatever the rule set.

use alloc::vec::Vec;

use super::Keys;
use crate::element::Element;

/// The typed values that have no place in a rule set's memory, since generated code cannot name their types.
#[derive(Clone, Default)]
pub struct Values {
    /// The keys of groups.
    pub keys: Keys,
    /// The elements that a `for` has just listed.
    pub elements: Vec<Element>,
}
