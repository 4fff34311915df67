//! From the bytes of a file to a table's text.

pub mod csv;
#[cfg(feature = "dmn")]
pub mod dmn;
mod sheet;
#[cfg(feature = "xlsx")]
mod shown;
#[cfg(feature = "xlsx")]
pub mod xlsx;

use std::borrow::Cow;

pub use sheet::Fields;

use crate::{
    error::LoadError,
    limits::{MOST_BYTES, at_most},
};

/// The text of a file in UTF-8, or in UTF-16 with a byte-order mark.
fn decode<'a>(bytes: &'a [u8], advice: &str) -> Result<Cow<'a, str>, LoadError> {
    at_most(bytes.len(), MOST_BYTES, "bytes")?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed || text.contains('\0') {
        let line = text.lines().position(|line| line.contains([char::REPLACEMENT_CHARACTER, '\0'])).unwrap_or(0) + 1;
        return Err(LoadError::of(format!("line {line} of the file is not UTF-8 text; {advice}")));
    }
    Ok(text)
}
