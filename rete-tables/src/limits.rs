//! The sizes past which a table is refused. The manual states them.

use crate::error::LoadError;

/// The bytes of a file, and of the text of all its cells.
pub const MOST_BYTES: usize = 128 << 20;
pub const MOST_ROWS: usize = 1_000_000;
pub const MOST_COLUMNS: usize = 1_000;
pub const MOST_CELLS: usize = 20_000_000;
/// The header has to be among this many rows that are not empty.
pub const HEADER_ROWS: usize = 50;

/// Refuses a table that has more than `most` of something.
pub fn at_most(count: usize, most: usize, what: &str) -> Result<(), LoadError> {
    if count <= most {
        Ok(())
    } else {
        Err(LoadError::of(format!("the table is too large: it has over {most} {what}")))
    }
}
