//! Single values: from the ways that people write them to one *plain* spelling, and from that to users' types.

mod date;
mod kind;
mod number;
mod plain;
mod reader;
mod text;

pub use date::days_between;
pub use kind::Kind;
#[cfg(feature = "xlsx")]
pub use number::is_plain;
pub use number::{is_list, numbers_between};
pub use plain::{Asked, Plain, Refusal, parse};
pub use reader::{Reader, readers};
pub use text::{is_dash, outside_quotes};
