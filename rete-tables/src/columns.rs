//! What `#[derive(Columns)]` tells of an input type.
//!
//! The derive knows no types. It calls methods on types that dereference to one another, and each call takes the
//! first whose bounds the field's type meets. So a field that cannot be a column needs no trait.

use std::ops::Deref;

use serde::de::DeserializeOwned;

use crate::{
    scale::{Getter, Number, NumberScale, OrderedScale, Scale, TextScale, VariantScale},
    value::Kind,
};

/// A struct whose fields can be the input columns of a [`Table`](crate::Table). Derive it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the input of a table",
    note = "put `#[derive(Columns)]` on `{Self}`"
)]
pub trait Columns: Sized + 'static {
    /// Room for a number for each field, so that a lookup allocates nothing.
    #[doc(hidden)]
    type Positions: AsMut<[u32]> + AsRef<[u32]> + Copy;
    #[doc(hidden)]
    const POSITIONS: Self::Positions;
    #[doc(hidden)]
    const NAME: &'static str;
    #[doc(hidden)]
    const FIELDS: &'static [&'static str];

    /// The field with this place in `FIELDS`.
    #[doc(hidden)]
    fn field(at: usize) -> FieldOrReason<Self>;
}

/// A field, or why it cannot be a column.
pub type FieldOrReason<In> = Result<Field<In>, &'static str>;

/// A field that can be a column.
pub struct Field<In> {
    pub(crate) scale: Box<dyn Scale<In>>,
    pub(crate) traits: Traits,
}

/// What a field's type allows in its cells.
#[derive(Clone, Copy)]
pub struct Traits {
    pub kind: Kind,
    pub is_optional: bool,
    pub is_ordered: bool,
}

const NO_COLUMN: &str = "this field cannot be a column: it has to be a number, a string, a `bool`, a date or an enum \
    without fields, or an `Option` of one. A type of your own needs `Deserialize`, and `PartialEq` if it is an enum \
    or else `PartialOrd`";

/// Reads a field.
pub struct Access<In, T>(fn(&In) -> &T);

impl<In, T> Access<In, T> {
    /// The access through a function.
    pub fn new(get: fn(&In) -> &T) -> Self {
        Self(get)
    }
}

impl<In, T> Access<In, Option<T>> {
    /// Looks through the `Option`. It comes before the method of [`Required`].
    #[must_use]
    pub fn value(self) -> AsText<In, T> {
        AsText::new(Getter::Optional(self.0))
    }
}

/// A field that is not an `Option`.
pub trait Required<In, T> {
    /// Its value.
    fn value(self) -> AsText<In, T>;
}

impl<In, T> Required<In, T> for Access<In, T> {
    fn value(self) -> AsText<In, T> {
        AsText::new(Getter::Required(self.0))
    }
}

macro_rules! ladder {
    ($($rung:ident => $next:ident),*) => {$(
        pub struct $rung<In, T>($next<In, T>);

        impl<In, T> Deref for $rung<In, T> {
            type Target = $next<In, T>;

            fn deref(&self) -> &Self::Target {
                &self.0
            }
        }
    )*};
}

ladder!(AsText => AsNumber, AsNumber => AsOrdered, AsOrdered => AsVariant, AsVariant => AsNothing);

pub struct AsNothing<In, T>(Getter<In, T>);

impl<In, T> AsText<In, T> {
    fn new(getter: Getter<In, T>) -> Self {
        Self(AsNumber(AsOrdered(AsVariant(AsNothing(getter)))))
    }
}

impl<In: 'static, T: Deref<Target = str> + 'static> AsText<In, T> {
    pub fn field(&self) -> FieldOrReason<In> {
        Ok(self.with(TextScale::new, Kind::Text, true))
    }
}

impl<In: 'static, T: Number> AsNumber<In, T> {
    pub fn field(&self) -> FieldOrReason<In> {
        Ok(self.with(NumberScale::new, Kind::of::<T>().ok_or(NO_COLUMN)?, true))
    }
}

impl<In: 'static, T: DeserializeOwned + PartialOrd + Send + Sync + 'static> AsOrdered<In, T> {
    pub fn field(&self) -> FieldOrReason<In> {
        let kind = Kind::of::<T>().ok_or(NO_COLUMN)?;
        Ok(self.with(OrderedScale::new, kind, !matches!(kind, Kind::Bool)))
    }
}

impl<In: 'static, T: DeserializeOwned + PartialEq + Send + Sync + 'static> AsVariant<In, T> {
    pub fn field(&self) -> FieldOrReason<In> {
        let kind = Kind::of::<T>().filter(|kind| kind.all_values().is_some()).ok_or(NO_COLUMN)?;
        Ok(self.with(VariantScale::new, kind, false))
    }
}

impl<In, T> AsNothing<In, T> {
    pub fn field(&self) -> FieldOrReason<In> {
        Err(NO_COLUMN)
    }

    fn with<S: Scale<In> + 'static>(&self, scale: fn(Getter<In, T>) -> S, kind: Kind, is_ordered: bool) -> Field<In> {
        let is_optional = matches!(self.0, Getter::Optional(_));
        Field { scale: Box::new(scale(self.0)), traits: Traits { kind, is_optional, is_ordered } }
    }
}
