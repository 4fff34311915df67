//! A tape in the caller's format: its bytes in a binary one, and the value itself in a readable one.
//!
//! What JSON or its tools would lose is written as a record of one field whose name starts with `$`.

use alloc::{
    format,
    string::{String, ToString},
    vec::Vec,
};
use core::{cell::RefCell, fmt, iter};

use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor},
    ser::{self, SerializeMap},
};

use super::{MAX_DEPTH, Reader, Tape, Token, Writer, malformed, too_deep};

/// The integers that survive a reader that makes floats of them.
const EXACT: u128 = 1 << 53;

impl Serialize for Tape {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            Next(&RefCell::new(Reader::new(&self.bytes))).serialize(serializer)
        } else {
            serializer.serialize_bytes(&self.bytes)
        }
    }
}

impl<'de> Deserialize<'de> for Tape {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = if deserializer.is_human_readable() {
            let mut writer = Writer::default();
            Transcriber { writer: &mut writer, depth: 0 }.deserialize(deserializer)?;
            writer.bytes
        } else {
            deserializer.deserialize_byte_buf(Bytes)?
        };
        Self::new(bytes).map_err(de::Error::custom)
    }
}

struct Bytes;

impl Visitor<'_> for Bytes {
    type Value = Vec<u8>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the bytes of a snapshot")
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Vec<u8>, E> {
        Ok(bytes.into())
    }
}

/// Serializes as the reader's next value.
#[derive(Clone, Copy)]
struct Next<'r, 'a>(&'r RefCell<Reader<'a>>);

/// Serializes as a list of the values up to the next end.
struct Rest<'r, 'a>(Next<'r, 'a>);

impl Next<'_, '_> {
    /// Whether the enclosing value goes on. If not, this takes its end.
    fn goes_on(self) -> bool {
        let mut reader = self.0.borrow_mut();
        let goes_on = reader.has_more() == Ok(true);
        reader.put_back.take_if(|_| !goes_on);
        goes_on
    }
}

impl Serialize for Rest<'_, '_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(iter::from_fn(|| self.0.goes_on().then_some(self.0)))
    }
}

impl Serialize for Next<'_, '_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let take = || self.0.borrow_mut().take().map_err(ser::Error::custom);
        match take()? {
            Token::List => Rest(*self).serialize(serializer),
            Token::Record => {
                let mut record = serializer.serialize_map(None)?;
                while self.goes_on() {
                    match take()? {
                        Token::Text(name) if name.starts_with('$') => record.serialize_entry(&format!("${name}"), self),
                        Token::Text(name) => record.serialize_entry(name, self),
                        _ => Err(ser::Error::custom(malformed())),
                    }?;
                }
                record.end()
            }
            Token::Map => serializer.collect_map([("$map", Rest(*self))]),
            Token::Null(0) => serializer.serialize_unit(),
            Token::Null(somes) => serializer.collect_map([("$some", somes)]),
            Token::Bool(value) => serializer.serialize_bool(value),
            Token::Natural(number) if number < EXACT => serializer.serialize_u64(number as u64),
            Token::Natural(number) => serializer.collect_map([("$int", number.to_string())]),
            Token::Negative(number) if number.unsigned_abs() < EXACT => serializer.serialize_i64(number as i64),
            Token::Negative(number) => serializer.collect_map([("$int", number.to_string())]),
            Token::Float(number) => serializer.collect_map([("$float", print_float(number))]),
            Token::Text(text) => serializer.serialize_str(text),
            Token::Bytes(bytes) => serializer.collect_map([("$bytes", bytes)]),
            Token::End | Token::NewName(_) | Token::Name(_) => Err(ser::Error::custom(malformed())),
        }
    }
}

/// Floats are text because `serde_json`, by default, may read a number one bit off.
fn print_float(number: f64) -> String {
    if number.is_nan() { format!("NaN:{:x}", number.to_bits()) } else { format!("{number:?}") }
}

fn parse_float(text: &str) -> Option<Token<'static>> {
    let number = match text.strip_prefix("NaN:") {
        Some(bits) => f64::from_bits(u64::from_str_radix(bits, 16).ok()?),
        None => text.parse().ok()?,
    };
    Some(Token::Float(number))
}

fn parse_integer(text: &str) -> Option<Token<'static>> {
    text.parse().map(Token::Natural).or_else(|_| text.parse().map(Token::Negative)).ok()
}

/// Writes the tokens of the value that it is shown.
struct Transcriber<'w> {
    writer: &'w mut Writer,
    depth: u32,
}

/// Writes the tokens of a list, with this token first.
struct Elements<'w>(Transcriber<'w>, Token<'static>);

impl Transcriber<'_> {
    fn inner(&mut self) -> Transcriber<'_> {
        Transcriber { writer: self.writer, depth: self.depth + 1 }
    }

    fn put<E>(self, token: Token<'_>) -> Result<(), E> {
        self.writer.put(token);
        Ok(())
    }

    fn escape<'de, A: MapAccess<'de>>(self, name: &str, record: &mut A) -> Result<(), A::Error> {
        let mut number = |parse: fn(&str) -> Option<Token<'static>>| {
            let text: String = record.next_value()?;
            parse(&text).ok_or_else(|| de::Error::custom(format_args!("{text:?} is not a `{name}`")))
        };
        match name {
            "$int" => self.put(number(parse_integer)?),
            "$float" => self.put(number(parse_float)?),
            "$some" => self.put(Token::Null(record.next_value()?)),
            "$bytes" => self.put(Token::Bytes(&record.next_value::<Vec<u8>>()?)),
            "$map" => record.next_value_seed(Elements(self, Token::Map)),
            _ => Err(de::Error::unknown_field(name, &["$int", "$float", "$some", "$bytes", "$map"])),
        }
    }
}

impl<'de> DeserializeSeed<'de> for Transcriber<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        if self.depth > MAX_DEPTH { Err(too_deep()) } else { deserializer.deserialize_any(self) }
    }
}

impl<'de> Visitor<'de> for Transcriber<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value of a snapshot")
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        self.put(Token::Null(0))
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<(), E> {
        self.put(Token::Bool(value))
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<(), E> {
        self.put(Token::Natural(number.into()))
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<(), E> {
        self.writer.integer(number.into());
        Ok(())
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<(), E> {
        self.put(Token::Float(number))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        self.put(Token::Text(text))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<(), A::Error> {
        Elements(self, Token::List).visit_seq(list)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut record: A) -> Result<(), A::Error> {
        let mut next = record.next_key::<String>()?;
        if let Some(name) = next.as_deref().filter(|name| name.starts_with('$') && !name.starts_with("$$")) {
            return self.escape(name, &mut record);
        }
        self.writer.put(Token::Record);
        while let Some(name) = next {
            self.writer.name(name.strip_prefix('$').unwrap_or(&name));
            record.next_value_seed(self.inner())?;
            next = record.next_key()?;
        }
        self.put(Token::End)
    }
}

impl<'de> DeserializeSeed<'de> for Elements<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for Elements<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        let Self(mut transcriber, first) = self;
        transcriber.writer.put(first);
        while list.next_element_seed(transcriber.inner())?.is_some() {}
        transcriber.put(Token::End)
    }
}
