//! Gives a value in its plain spelling to any type with `Deserialize`.

use std::{
    cell::Cell,
    fmt::{self, Display},
};

use serde::de::{self, DeserializeOwned, Deserializer, IntoDeserializer, Visitor};

use crate::error::Quoted;

/// A value, or nothing. It notes what the type asks of it.
#[derive(Clone, Copy)]
pub struct Plain<'a> {
    pub text: Option<&'a str>,
    pub asked: &'a Cell<Asked>,
}

/// What a type asks a deserializer for.
#[derive(Clone, Copy, Default)]
pub enum Asked {
    /// Something that no cell can hold.
    #[default]
    Other,
    Bool,
    Integer,
    Float,
    Char,
    Text,
    Variant(&'static [&'static str]),
    Struct(&'static [&'static str]),
}

/// Why a type did not take a value.
#[derive(Debug)]
pub enum Refusal {
    Missing(&'static str),
    Other(String),
}

impl Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing(field) => write!(f, "the table has no column {}", Quoted(field)),
            Self::Other(message) => f.write_str(message),
        }
    }
}

impl std::error::Error for Refusal {}

impl de::Error for Refusal {
    fn custom<T: Display>(message: T) -> Self {
        Self::Other(message.to_string())
    }

    fn missing_field(field: &'static str) -> Self {
        Self::Missing(field)
    }
}

pub fn parse<T: DeserializeOwned>(plain: &str) -> Result<T, String> {
    T::deserialize(Plain { text: Some(plain), asked: &Cell::default() }).map_err(|refusal| refusal.to_string())
}

impl<'a> Plain<'a> {
    fn text(self, asked: Asked) -> Result<&'a str, Refusal> {
        self.asked.set(asked);
        self.text.ok_or_else(|| Refusal::Other("this cell needs a value".into()))
    }
}

macro_rules! numbers {
    ($asked:ident, $fits:expr, $($ty:ident $method:ident $visit:ident),*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
            let text = self.text(Asked::$asked)?;
            let outside = || format!("{} is not between {:?} and {:?}", Quoted(text), $ty::MIN, $ty::MAX);
            visitor.$visit(text.parse::<$ty>().ok().filter($fits).ok_or_else(|| Refusal::Other(outside()))?)
        }
    )*};
}

macro_rules! strings {
    ($($asked:ident $method:ident),*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
            let text = self.text(Asked::$asked)?;
            let refused = |cause: Refusal| Refusal::Other(format!("{} does not suit this column: {cause}", Quoted(text)));
            visitor.visit_str(text).map_err(refused)
        }
    )*};
}

macro_rules! others {
    ($($method:ident($($ty:ty),*)),*) => {$(
        fn $method<V: Visitor<'de>>(self, $(_: $ty,)* _: V) -> Result<V::Value, Refusal> {
            Err(Refusal::Other("no cell can hold this type".into()))
        }
    )*};
}

impl<'de> Deserializer<'de> for Plain<'_> {
    type Error = Refusal;

    numbers!(Integer, |_| true,
        i8 deserialize_i8 visit_i8, i16 deserialize_i16 visit_i16, i32 deserialize_i32 visit_i32,
        i64 deserialize_i64 visit_i64, i128 deserialize_i128 visit_i128,
        u8 deserialize_u8 visit_u8, u16 deserialize_u16 visit_u16, u32 deserialize_u32 visit_u32,
        u64 deserialize_u64 visit_u64, u128 deserialize_u128 visit_u128);
    numbers!(Float, |float| float.is_finite(), f32 deserialize_f32 visit_f32, f64 deserialize_f64 visit_f64);
    strings!(Text deserialize_any, Text deserialize_str, Text deserialize_string, Text deserialize_identifier,
        Text deserialize_ignored_any, Char deserialize_char);
    others!(
        deserialize_bytes(),
        deserialize_byte_buf(),
        deserialize_unit(),
        deserialize_unit_struct(&'static str),
        deserialize_seq(),
        deserialize_tuple(usize),
        deserialize_tuple_struct(&'static str, usize),
        deserialize_map()
    );

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        visitor.visit_bool(self.text(Asked::Bool)? == "true")
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Refusal> {
        if self.text.is_some() { visitor.visit_some(self) } else { visitor.visit_none() }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value, Refusal> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Refusal> {
        visitor.visit_enum(self.text(Asked::Variant(variants))?.into_deserializer())
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Refusal> {
        self.asked.set(Asked::Struct(fields));
        self.deserialize_map(visitor)
    }
}
