//! One fact on its way to another process, written and checked as in a snapshot.

use alloc::{
    format,
    string::{String, ToString},
    vec::Vec,
};

use super::{
    Savable, tape,
    types::{cause, lost_field},
};
use crate::memory::Has;

/// Writes a fact, unless [`unpack`] would not give it back as it is.
pub fn pack<M: Has<T>, T: Savable>(fact: &T) -> Result<Vec<u8>, String> {
    let bytes = tape::write(fact).map_err(cause::<M, T>)?;
    let copy = unpack(&bytes).map_err(|why| format!("it cannot be read back: {}", cause::<M, T>(why)))?;
    match lost_field::<M, T>(fact, &copy) {
        Some(field) => Err(format!("it is read back with another value in `{field}`")),
        None => Ok(bytes),
    }
}

/// Reads what [`pack`] wrote.
pub fn unpack<T: Savable>(bytes: &[u8]) -> Result<T, String> {
    tape::read(bytes).map_err(|fault| fault.to_string())
}
