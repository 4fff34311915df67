//! From tokens to a Rust value.

use serde::{
    Deserializer,
    de::{
        DeserializeSeed, MapAccess, SeqAccess, Visitor,
        value::{BorrowedStrDeserializer, MapAccessDeserializer},
    },
    forward_to_deserialize_any,
};

use super::{Fault, Reader, Token, malformed};

impl<'a> Reader<'a> {
    /// Reads the contents of a list, record or map, and then its end.
    fn inside<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T, Fault>) -> Result<T, Fault> {
        let value = read(self)?;
        self.expect(Token::End)?;
        Ok(value)
    }

    fn some<V: Visitor<'a>>(&mut self, first: Token<'a>, visitor: V) -> Result<V::Value, Fault> {
        self.put_back = Some(first);
        visitor.visit_some(self)
    }
}

impl<'a> Deserializer<'a> for &mut Reader<'a> {
    type Error = Fault;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.take()? {
            Token::List => self.inside(|reader| visitor.visit_seq(reader)),
            Token::Record | Token::Map => self.inside(|reader| visitor.visit_map(reader)),
            Token::Null(0) => visitor.visit_unit(),
            Token::Null(somes) => self.some(Token::Null(somes - 1), visitor),
            Token::Bool(value) => visitor.visit_bool(value),
            Token::Natural(number) => match u64::try_from(number) {
                Ok(number) => visitor.visit_u64(number),
                Err(_) => visitor.visit_u128(number),
            },
            Token::Negative(number) => match i64::try_from(number) {
                Ok(number) => visitor.visit_i64(number),
                Err(_) => visitor.visit_i128(number),
            },
            Token::Float(number) => visitor.visit_f64(number),
            Token::Text(text) => visitor.visit_borrowed_str(text),
            Token::Bytes(bytes) => visitor.visit_borrowed_bytes(bytes),
            Token::End | Token::NewName(_) | Token::Name(_) => Err(malformed()),
        }
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.take()? {
            Token::Null(0) => visitor.visit_none(),
            Token::Null(somes) => self.some(Token::Null(somes - 1), visitor),
            first => self.some(first, visitor),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(self, _: &str, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'a>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Fault> {
        match self.take()? {
            Token::Text(variant) => visitor.visit_enum(BorrowedStrDeserializer::new(variant)),
            Token::Record => self.inside(|reader| visitor.visit_enum(MapAccessDeserializer::new(reader))),
            other => {
                self.put_back = Some(other);
                self.deserialize_any(visitor)
            }
        }
    }

    forward_to_deserialize_any! {
        <V: Visitor<'a>>
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf
        unit unit_struct seq tuple tuple_struct map struct identifier ignored_any
    }
}

impl<'a> SeqAccess<'a> for Reader<'a> {
    type Error = Fault;

    fn next_element_seed<T: DeserializeSeed<'a>>(&mut self, seed: T) -> Result<Option<T::Value>, Fault> {
        if self.has_more()? { seed.deserialize(self).map(Some) } else { Ok(None) }
    }
}

impl<'a> MapAccess<'a> for Reader<'a> {
    type Error = Fault;

    fn next_key_seed<K: DeserializeSeed<'a>>(&mut self, seed: K) -> Result<Option<K::Value>, Fault> {
        self.next_element_seed(seed)
    }

    fn next_value_seed<V: DeserializeSeed<'a>>(&mut self, seed: V) -> Result<V::Value, Fault> {
        seed.deserialize(self)
    }
}
