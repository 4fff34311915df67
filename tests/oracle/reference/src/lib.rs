//! Rule sets as data, with a seeded generator, a printer to `rules!` source and a naive
//! interpreter that recomputes every match in every cycle.

pub mod analysis;
pub mod call;
pub mod coverage;
pub mod generate;
pub mod interpret;
pub mod print;
pub mod program;
pub mod schema;
pub mod strata;
pub mod value;
