//! Turns a field's value into its position. This is the only part of a lookup that knows the field's type.

mod number;
mod ordered;
mod text;
mod variant;

pub use number::{Number, NumberScale};
pub use ordered::OrderedScale;
pub use text::TextScale;
pub use variant::VariantScale;

use crate::positions::NULL;

/// The values that one column's cells name.
pub trait Values: Send + Sync {
    /// Takes a value in its plain spelling, or says why the type refuses it.
    fn add(&mut self, plain: &str) -> Result<(), String>;
    /// Ends the adding, and gives the rank of each value that was added. Equal values share one.
    fn rank(&mut self, has_ranges: bool) -> Vec<u32>;
    /// The position of a value in its plain spelling, if the type accepts it.
    fn position_of(&self, plain: &str) -> Option<u32>;
}

/// [`Values`] of a field of `In`.
pub trait Scale<In>: Values {
    /// The position of an input's field.
    fn position(&self, input: &In) -> u32;
}

/// Reads a field, which may be an `Option`.
pub enum Getter<In, T> {
    Required(fn(&In) -> &T),
    Optional(fn(&In) -> &Option<T>),
}

impl<In, T> Clone for Getter<In, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<In, T> Copy for Getter<In, T> {}

impl<In, T> Getter<In, T> {
    #[inline]
    fn position(self, input: &In, find: impl FnOnce(&T) -> u32) -> u32 {
        let value = match self {
            Self::Required(get) => Some(get(input)),
            Self::Optional(get) => get(input).as_ref(),
        };
        value.map_or(NULL, find)
    }
}
