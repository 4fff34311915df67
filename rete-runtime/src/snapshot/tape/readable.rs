//! A tape in the caller's format: its bytes in a binary one, and the value itself in a readable one.
//!
//! What JSON or its tools would lose is written as a record of one field whose name starts with `$`.

use alloc::{
    format,
    string::{String, ToString},
    vec::Vec,
};
use core::{fmt, iter, mem};

use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor},
    ser::{self, SerializeMap},
};

use super::{MAX_DEPTH, NO_MEMORY, Reader, Tape, Token, Writer, malformed, read, too_deep};

/// The integers that survive a reader that makes floats of them.
const EXACT: u128 = 1 << 53;

/// A field with a null, which opens an outermost record and is no part of it. Most snapshots hold a null sooner or
/// later, so a format that has none is refused at the first one, and not on the day that a fact is retracted.
const PROBE: &str = "$null";

impl Serialize for Tape {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if !serializer.is_human_readable() {
            return serializer.serialize_bytes(&self.bytes);
        }
        let mut reader = Reader::new(&self.bytes);
        while reader.take().is_ok() {}
        Cursor { rest: &self.bytes, names: &reader.names, is_outermost: true }.serialize(serializer)
    }
}

/// Reads either form, since `is_human_readable` says nothing of which was written: serde's buffers for tagged and
/// flattened types always claim it. It only tells that the format can be asked what it holds.
impl<'de> Deserialize<'de> for Tape {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let describes_itself = deserializer.is_human_readable();
        Self::open(deserializer, describes_itself)
    }
}

/// A tape in a format that is known to describe itself.
pub struct Described(pub Tape);

impl<'de> Deserialize<'de> for Described {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Tape::open(deserializer, true).map(Self)
    }
}

impl Tape {
    fn open<'de, D: Deserializer<'de>>(deserializer: D, describes_itself: bool) -> Result<Self, D::Error> {
        let mut writer = Writer::default();
        let transcriber = Transcriber { writer: &mut writer, depth: 0 };
        if describes_itself {
            deserializer.deserialize_any(transcriber)?;
        } else {
            deserializer.deserialize_byte_buf(transcriber)?;
        }
        if writer.is_full {
            return Err(de::Error::custom(NO_MEMORY));
        }
        Self::new(writer.bytes).map_err(de::Error::custom)
    }
}

/// A place on a tape, which serializes as the value there. It does not move, since a format may look twice.
#[derive(Clone, Copy)]
struct Cursor<'a> {
    rest: &'a [u8],
    names: &'a [&'a str],
    is_outermost: bool,
}

/// Serializes as a list of the values up to the next end.
struct Rest<'a>(Cursor<'a>);

/// The value of [`PROBE`].
struct Null;

impl<'a> Cursor<'a> {
    /// The token here, with a name as a text, and the place after it.
    fn token(self) -> (Token<'a>, Self) {
        let (token, rest) = postcard::take_from_bytes(self.rest).expect("a tape is well-formed");
        let token = match token {
            Token::NewName(name) => Token::Text(name),
            Token::Name(number) => Token::Text(self.names[number as usize]),
            _ => token,
        };
        (token, Self { rest, is_outermost: false, ..self })
    }

    /// The place after the value here, unless this is an end.
    fn skip(mut self) -> Option<Self> {
        let mut depth = 0_u32;
        loop {
            let token;
            (token, self) = self.token();
            match token {
                Token::List | Token::Record | Token::Map => depth += 1,
                Token::End => depth = depth.checked_sub(1)?,
                _ => {}
            }
            if depth == 0 {
                return Some(self);
            }
        }
    }

    /// The values up to the next end.
    fn values(mut self) -> impl Iterator<Item = Self> {
        iter::from_fn(move || self.skip().map(|next| mem::replace(&mut self, next)))
    }
}

impl Serialize for Rest<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.values())
    }
}

impl Serialize for Null {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let refusal = |why| format!("this format cannot hold a snapshot, which needs null: {why}");
        serializer.serialize_unit().map_err(|why| ser::Error::custom(refusal(why)))
    }
}

impl Serialize for Cursor<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (token, inside) = self.token();
        match token {
            Token::List => Rest(inside).serialize(serializer),
            Token::Record => {
                let (mut record, mut values) = (serializer.serialize_map(None)?, inside.values());
                if self.is_outermost {
                    record.serialize_entry(PROBE, &Null)?;
                }
                while let Some((name, value)) = values.next().and_then(|name| Some((name, values.next()?))) {
                    match name.token().0 {
                        Token::Text(name) if name.starts_with('$') => {
                            record.serialize_entry(&format!("${name}"), &value)
                        }
                        _ => record.serialize_entry(&name, &value),
                    }?;
                }
                record.end()
            }
            Token::Map => serializer.collect_map([("$map", Rest(inside))]),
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

/// The name of a record's next field, other than [`PROBE`].
fn next_name<'de, A: MapAccess<'de>>(record: &mut A) -> Result<Option<String>, A::Error> {
    loop {
        match record.next_key::<String>()? {
            Some(name) if name == PROBE => record.next_value::<IgnoredAny>()?,
            name => return Ok(name),
        };
    }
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

    fn visit_none<E: de::Error>(self) -> Result<(), E> {
        self.visit_unit()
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

    /// The readable form has no bare bytes, so these are the whole of the binary form.
    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<(), E> {
        if self.depth > 0 {
            return Err(E::invalid_type(de::Unexpected::Bytes(bytes), &self));
        }
        self.writer.bytes = bytes.into();
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<(), A::Error> {
        let Self { writer, depth } = self;
        Elements(Transcriber { writer, depth }, Token::List).visit_seq(list)?;
        // Converted to a format with no bytes, the binary form is a list of numbers, which no part of a snapshot is.
        if depth == 0
            && let Ok(bytes) = read::<Vec<u8>>(&writer.bytes)
            && !bytes.is_empty()
        {
            writer.bytes = bytes;
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut record: A) -> Result<(), A::Error> {
        let mut next = next_name(&mut record)?;
        if let Some(name) = next.as_deref().filter(|name| name.starts_with('$') && !name.starts_with("$$")) {
            return self.escape(name, &mut record);
        }
        self.writer.put(Token::Record);
        while let Some(name) = next {
            self.writer.name(name.strip_prefix('$').unwrap_or(&name));
            record.next_value_seed(self.inner())?;
            next = next_name(&mut record)?;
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
