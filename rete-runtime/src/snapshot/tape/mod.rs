//! Any serde value, as a self-describing run of tokens.
//!
//! Facts go through a tape on their way to the caller's format, so nothing depends on what that format
//! can express: JSON has no NaN and one `null`, and postcard can neither skip a value nor name a field.

mod decode;
mod encode;
mod readable;

use alloc::{string::String, vec::Vec};
use core::{hash::Hasher, iter, mem};

use hashbrown::HashMap;
use serde::{Deserialize, Serialize, de::Error as _};

pub(super) use self::readable::Described;
use crate::hash::Digest;

/// Why a value could not be written or read.
pub(super) type Fault = serde::de::value::Error;

/// The text of the fault of a value that there is no memory for.
pub(super) const NO_MEMORY: &str = "there is not enough memory for it";

/// Leaves room for an envelope within the 128 levels that `serde_json` reads.
const MAX_DEPTH: u32 = 100;

/// One token, encoded with postcard. The order of the variants is part of the format.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Token<'a> {
    /// Closes a list, record or map.
    End,
    List,
    /// Names and values in turn, in an order that does not matter.
    Record,
    /// Keys and values in turn.
    Map,
    /// `None` or `()`, inside this many `Some`. Round any other value, `Some` goes without saying.
    Null(u32),
    Bool(bool),
    Natural(u128),
    Negative(i128),
    Float(f64),
    Text(&'a str),
    Bytes(&'a [u8]),
    /// A text that takes the next number.
    NewName(&'a str),
    /// The text with this number.
    Name(u32),
}

/// One well-formed value.
#[derive(Clone)]
pub struct Tape {
    bytes: Vec<u8>,
    digest: u64,
}

impl Tape {
    fn new(bytes: Vec<u8>) -> Result<Self, Fault> {
        let mut reader = Reader::new(&bytes);
        let digest = reader.digest(0)?;
        if reader.rest.is_empty() { Ok(Self { bytes, digest }) } else { Err(malformed()) }
    }

    /// Writes a value.
    pub fn of(value: &impl Serialize) -> Result<Self, Fault> {
        Self::new(write(value)?)
    }

    /// A hash of the value, whatever format it has been through.
    pub(super) fn digest(&self) -> u64 {
        self.digest
    }

    /// Reads the value.
    pub fn read<'a, T: Deserialize<'a>>(&'a self) -> Result<T, Fault> {
        read(&self.bytes)
    }

    /// Reads a list one element at a time. Nothing after an error has a meaning.
    pub(super) fn elements<'a, T: Deserialize<'a>>(&'a self) -> Result<impl Iterator<Item = Result<T, Fault>>, Fault> {
        let mut reader = Reader::new(&self.bytes);
        reader.expect(Token::List)?;
        Ok(iter::from_fn(move || serde::de::SeqAccess::next_element(&mut reader).transpose()))
    }
}

/// The tokens of a value, with no hash.
pub(super) fn write(value: &impl Serialize) -> Result<Vec<u8>, Fault> {
    let mut writer = Writer::default();
    value.serialize(&mut writer)?;
    if writer.is_full { Err(Fault::custom(NO_MEMORY)) } else { Ok(writer.bytes) }
}

pub(super) fn read<'a, T: Deserialize<'a>>(tokens: &'a [u8]) -> Result<T, Fault> {
    T::deserialize(&mut Reader::new(tokens))
}

fn malformed() -> Fault {
    Fault::custom("a value is malformed")
}

fn too_deep<E: serde::de::Error>() -> E {
    E::custom(format_args!("a value is nested more than {MAX_DEPTH} deep"))
}

#[derive(Default)]
struct Writer {
    bytes: Vec<u8>,
    names: HashMap<String, u32>,
    /// How many `Some` are round the next token.
    somes: u32,
    /// Whether a token was left out for lack of memory.
    is_full: bool,
}

impl Writer {
    fn put(&mut self, token: Token<'_>) {
        self.somes = 0;
        let payload = match token {
            Token::Text(text) | Token::NewName(text) => text.len(),
            Token::Bytes(bytes) => bytes.len(),
            _ => 0,
        };
        // A tag and a number take no more than this.
        self.is_full = self.is_full || self.bytes.try_reserve(payload + 20).is_err();
        if !self.is_full {
            self.bytes = postcard::to_extend(&token, mem::take(&mut self.bytes)).expect("a vector takes any token");
        }
    }

    fn null(&mut self) {
        self.put(Token::Null(self.somes));
    }

    fn integer(&mut self, number: i128) {
        self.put(u128::try_from(number).map_or(Token::Negative(number), Token::Natural));
    }

    /// Writes a text that is likely to come again.
    fn name(&mut self, name: &str) {
        if let Some(&number) = self.names.get(name) {
            return self.put(Token::Name(number));
        }
        self.names.insert(name.into(), self.names.len() as u32);
        self.put(Token::NewName(name));
    }
}

/// Gives tokens, with names as texts.
struct Reader<'a> {
    rest: &'a [u8],
    names: Vec<&'a str>,
    put_back: Option<Token<'a>>,
}

impl<'a> Reader<'a> {
    fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes, names: Vec::new(), put_back: None }
    }

    fn take(&mut self) -> Result<Token<'a>, Fault> {
        if let Some(token) = self.put_back.take() {
            return Ok(token);
        }
        let token;
        (token, self.rest) = postcard::take_from_bytes(self.rest).map_err(|_| malformed())?;
        match token {
            Token::NewName(name) => {
                self.names.push(name);
                Ok(Token::Text(name))
            }
            Token::Name(number) => self.names.get(number as usize).copied().map(Token::Text).ok_or_else(malformed),
            _ => Ok(token),
        }
    }

    fn peek(&mut self) -> Result<Token<'a>, Fault> {
        let token = self.take()?;
        Ok(*self.put_back.insert(token))
    }

    fn has_more(&mut self) -> Result<bool, Fault> {
        Ok(self.peek()? != Token::End)
    }

    fn expect(&mut self, token: Token<'_>) -> Result<(), Fault> {
        if self.take()? == token { Ok(()) } else { Err(Fault::custom("a value does not have the shape of its type")) }
    }

    /// Checks the next value, and hashes it.
    fn digest(&mut self, depth: u32) -> Result<u64, Fault> {
        let token = self.take()?;
        let mut digest = postcard::to_extend(&token, Digest::default()).map_err(|_| malformed())?;
        match token {
            _ if depth > MAX_DEPTH => return Err(too_deep()),
            Token::Null(somes) if somes > MAX_DEPTH => return Err(too_deep()),
            Token::End => return Err(malformed()),
            Token::List => {
                while self.has_more()? {
                    digest.write_u64(self.digest(depth + 1)?);
                }
            }
            // A map takes two levels of a readable format.
            Token::Map => {
                while self.has_more()? {
                    digest.write_u64(self.digest_pair(depth + 2)?);
                }
            }
            // Tools that store JSON reorder fields.
            Token::Record => {
                let mut sum = 0_u64;
                while self.has_more()? {
                    let Token::Text(_) = self.peek()? else { return Err(malformed()) };
                    sum = sum.wrapping_add(self.digest_pair(depth + 1)?);
                }
                digest.write_u64(sum);
            }
            _ => return Ok(digest.finish()),
        }
        self.expect(Token::End)?;
        Ok(digest.finish())
    }

    fn digest_pair(&mut self, depth: u32) -> Result<u64, Fault> {
        let mut digest = Digest::default();
        digest.write_u64(self.digest(depth)?);
        digest.write_u64(self.digest(depth)?);
        Ok(digest.finish())
    }
}
