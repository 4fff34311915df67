//! Sends random calls to compiled rule sets and to the interpreter, and demands the same results.

mod choices;
mod convert;
mod facts;
mod fuse;
mod properties;
mod sabotage;
mod subject;
mod suite;
mod tally;
mod trial;
mod user;
mod watchdog;

pub use suite::check;

/// What the generated rule sets name.
pub mod prelude {
    pub use rete_reference::value::Value;
    pub use rete_runtime::{Engine, Error, GroupId, RuleId, rules};

    pub use crate::facts::*;
    pub use crate::subject::{Generated, Rows, Store, Version};
    pub use crate::suite::Build;
    pub use crate::user::{
        Log, Row, Spread, Squares, checked, digest, edited, fragile, instant, places, roles, row, weigh, wrap,
    };
}
