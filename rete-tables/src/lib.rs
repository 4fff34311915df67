//! Decision tables: columns are fields of your types, and rows are loaded while the program runs.
//!
//! The repository's `docs/tables.md` says what a sheet can hold, and how to use a table in rules.
//!
//! ```
//! use rete_tables::{Columns, Policy, Table};
//!
//! #[derive(Columns)]
//! struct Parcel { grams: u32, country: String }
//! #[derive(serde::Deserialize)]
//! struct Postage { cents: u32 }
//!
//! let sheet = "grams,country,cents\n<= 500,FR,450\n> 500,FR,700\n-,not(FR),1500";
//! let postage = Table::<Parcel, Postage>::from_csv(sheet, Policy::Unique)?;
//! let parcel = Parcel { grams: 800, country: "FR".into() };
//! assert_eq!(postage.get(&parcel).map(|postage| postage.cents), Some(700));
//! # Ok::<(), rete_tables::LoadError>(())
//! ```
//!
//! | Feature | Adds |
//! | --- | --- |
//! | `xlsx` | `Table::from_xlsx` |
//! | `dmn` | `Table::from_dmn` |

#![warn(missing_docs)]

mod analysis;
mod bind;
mod cell;
mod columns;
mod error;
mod explain;
mod fact;
mod index;
mod input;
mod limits;
mod load;
mod loaded;
mod lookups;
mod names;
mod output;
mod output_values;
mod policy;
mod positions;
mod ranking;
mod read;
mod scale;
mod source;
mod table;
mod value;

pub use analysis::{Example, Warning};
pub use columns::Columns;
pub use error::{LoadError, Problem};
pub use explain::{Cell, Explanation, Miss, Row};
pub use policy::{Aggregation, Policy};
pub use rete_macros::Columns;
pub use table::Table;

/// What `#[derive(Columns)]` calls.
#[doc(hidden)]
pub mod plumbing {
    pub use crate::columns::{Access, Columns, FieldOrReason, Required};
}
