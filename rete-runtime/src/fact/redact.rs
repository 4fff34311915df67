//! Keeps the values that `#[fact(redact)]` marks out of all text.

use alloc::{string::String, vec::Vec};
use core::{
    any::TypeId,
    fmt::{self, Debug},
    marker::PhantomData,
};

use super::{EVERY_FIELD, Fact, Mask};
use crate::{compare::ladder, excerpt::excerpt};

/// What stands for such a value.
pub(crate) const REDACTED: &str = "<redacted>";

/// The fact types that a search for redacted fields has come to.
#[derive(Default)]
pub struct Visited(Vec<TypeId>);

ladder!(<T> SecretsOfFact, NoSecrets);

/// Chooses how to tell whether a type has a redacted field.
#[must_use]
pub fn secrets<T: ?Sized>() -> SecretsOfFact<T> {
    SecretsOfFact(PhantomData)
}

impl<T: Fact> SecretsOfFact<T> {
    /// Whether it has one, or holds a fact that does. A type that holds itself adds nothing the second time.
    pub fn exist(&self, visited: &mut Visited) -> bool {
        if T::REDACTED != 0 || visited.0.contains(&TypeId::of::<T>()) {
            return T::REDACTED != 0;
        }
        let known = visited.0.len();
        visited.0.push(TypeId::of::<T>());
        let exist = T::fields_with_secrets(visited) != 0;
        if exist {
            // Those that seemed to have none may hold this type.
            visited.0.truncate(known);
        }
        exist
    }
}

impl<T: ?Sized> NoSecrets<T> {
    /// Only a fact can have any.
    pub fn exist(&self, _: &mut Visited) -> bool {
        false
    }
}

/// The fields of a type that no text may show.
pub(crate) fn secret_fields<T: Fact>() -> Mask {
    T::REDACTED | T::fields_with_secrets(&mut Visited::default())
}

/// A field's name, and its value unless that is not to be shown.
pub type ShownField<'a> = (&'static str, Option<&'a dyn Debug>);

/// The text of a struct or a variant, as a derived `Debug` would have it.
#[must_use]
pub fn show_fields(name: &str, fields: &[ShownField<'_>]) -> String {
    let hidden = fmt::from_fn(|f| f.write_str(REDACTED));
    excerpt(&fmt::from_fn(|f| {
        if fields.first().is_some_and(|(first, _)| *first == "0") {
            let mut tuple = f.debug_tuple(name);
            fields.iter().for_each(|(_, value)| _ = tuple.field(value.unwrap_or(&hidden)));
            return tuple.finish();
        }
        let mut named = f.debug_struct(name);
        fields.iter().for_each(|(field, value)| _ = named.field(field, value.unwrap_or(&hidden)));
        named.finish()
    }))
}

/// The text of a fact, given its `Debug` and its secret fields, unless it has to go by its id.
pub(crate) fn show<T: Fact>(fact: &T, debug: &dyn Debug, secrets: Mask) -> Option<String> {
    match secrets {
        0 => Some(excerpt(debug)),
        EVERY_FIELD => None,
        _ => fact.redacted(T::fields_with_secrets(&mut Visited::default())),
    }
}
