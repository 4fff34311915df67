//! From a Rust value to tokens. Enums are tagged as in JSON: a name, or a record of one field.

use serde::{Serialize, Serializer, ser};

use super::{Fault, Token, Writer};

type Done = Result<(), Fault>;

/// A list, record or map that is being written.
pub(super) struct Compound<'a> {
    writer: &'a mut Writer,
    in_variant: bool,
}

impl Writer {
    fn open(&mut self, variant: Option<&str>, token: Token<'_>) -> Result<Compound<'_>, Fault> {
        if let Some(variant) = variant {
            self.put(Token::Record);
            self.name(variant);
        }
        self.put(token);
        Ok(Compound { writer: self, in_variant: variant.is_some() })
    }
}

macro_rules! leaves {
    ($($method:ident($ty:ty) => $write:expr;)*) => {$(
        fn $method(self, value: $ty) -> Done {
            let write: fn(&mut Writer, $ty) = $write;
            write(self, value);
            Ok(())
        }
    )*};
}

impl<'a> Serializer for &'a mut Writer {
    type Ok = ();
    type Error = Fault;
    type SerializeSeq = Compound<'a>;
    type SerializeTuple = Compound<'a>;
    type SerializeTupleStruct = Compound<'a>;
    type SerializeTupleVariant = Compound<'a>;
    type SerializeMap = Compound<'a>;
    type SerializeStruct = Compound<'a>;
    type SerializeStructVariant = Compound<'a>;

    leaves! {
        serialize_bool(bool) => |writer, value| writer.put(Token::Bool(value));
        serialize_i8(i8) => |writer, value| writer.integer(value.into());
        serialize_i16(i16) => |writer, value| writer.integer(value.into());
        serialize_i32(i32) => |writer, value| writer.integer(value.into());
        serialize_i64(i64) => |writer, value| writer.integer(value.into());
        serialize_i128(i128) => Writer::integer;
        serialize_u8(u8) => |writer, value| writer.integer(value.into());
        serialize_u16(u16) => |writer, value| writer.integer(value.into());
        serialize_u32(u32) => |writer, value| writer.integer(value.into());
        serialize_u64(u64) => |writer, value| writer.integer(value.into());
        serialize_u128(u128) => |writer, value| writer.put(Token::Natural(value));
        serialize_f32(f32) => |writer, value| writer.put(Token::Float(value.into()));
        serialize_f64(f64) => |writer, value| writer.put(Token::Float(value));
        serialize_char(char) => |writer, value| writer.put(Token::Text(value.encode_utf8(&mut [0; 4])));
        serialize_str(&str) => |writer, value| writer.put(Token::Text(value));
        serialize_bytes(&[u8]) => |writer, value| writer.put(Token::Bytes(value));
        serialize_unit_struct(&'static str) => |writer, _| writer.null();
    }

    fn serialize_unit(self) -> Done {
        self.null();
        Ok(())
    }

    fn serialize_none(self) -> Done {
        self.serialize_unit()
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Done {
        self.somes += 1;
        value.serialize(self)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Done {
        value.serialize(self)
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Done {
        self.name(variant);
        Ok(())
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(self, _: &str, _: u32, variant: &str, value: &T) -> Done {
        let mut record = self.open(None, Token::Record)?;
        record.field(variant, value)?;
        record.close()
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Compound<'a>, Fault> {
        self.open(None, Token::List)
    }

    fn serialize_tuple(self, _: usize) -> Result<Compound<'a>, Fault> {
        self.open(None, Token::List)
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Compound<'a>, Fault> {
        self.open(None, Token::List)
    }

    fn serialize_tuple_variant(self, _: &str, _: u32, variant: &str, _: usize) -> Result<Compound<'a>, Fault> {
        self.open(Some(variant), Token::List)
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Compound<'a>, Fault> {
        self.open(None, Token::Map)
    }

    fn serialize_struct(self, _: &str, _: usize) -> Result<Compound<'a>, Fault> {
        self.open(None, Token::Record)
    }

    fn serialize_struct_variant(self, _: &str, _: u32, variant: &str, _: usize) -> Result<Compound<'a>, Fault> {
        self.open(Some(variant), Token::Record)
    }
}

impl Compound<'_> {
    fn field<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) -> Done {
        self.writer.name(name);
        value.serialize(&mut *self.writer)
    }

    fn close(self) -> Done {
        self.writer.put(Token::End);
        if self.in_variant {
            self.writer.put(Token::End);
        }
        Ok(())
    }
}

macro_rules! compounds {
    ($($kind:ident { $($element:ident),* $(; $field:ident)? })*) => {$(
        impl ser::$kind for Compound<'_> {
            type Ok = ();
            type Error = Fault;

            $(fn $element<T: Serialize + ?Sized>(&mut self, value: &T) -> Done {
                value.serialize(&mut *self.writer)
            })*

            $(fn $field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Done {
                self.field(name, value)
            })?

            fn end(self) -> Done {
                self.close()
            }
        }
    )*};
}

compounds! {
    SerializeSeq { serialize_element }
    SerializeTuple { serialize_element }
    SerializeTupleStruct { serialize_field }
    SerializeTupleVariant { serialize_field }
    SerializeMap { serialize_key, serialize_value }
    SerializeStruct { ; serialize_field }
    SerializeStructVariant { ; serialize_field }
}
