//! Parses a `rules!` block. Only this module knows the surface syntax.
//!
//! `outline` cuts the block into items, and `item` parses each into the types of `tree`. Users' Rust stays tokens, as
//! `Code`. What does not parse is explained by `foreign` and searched by `salvage`. For an editor, `sketch` reads
//! the same syntax without ever failing.

mod aggregate;
mod attribute;
mod code;
mod condition;
mod constant;
mod effect;
mod expression;
mod fallible;
mod fitting;
mod foreign;
pub mod fragment;
mod free;
mod item;
mod local;
mod macros;
mod mention;
mod normalise;
mod operator;
pub mod outline;
pub mod path;
mod pattern;
mod receiver;
mod salvage;
pub mod sketch;
mod source;
mod statement;
mod strategy;
mod tree;
mod word;

pub use aggregate::{Fold, Function, Standard};
pub use code::{Assignment, Call, Code, Piece};
pub use constant::{Constant, Known};
pub use expression::{Expression, Form};
pub use item::parse;
pub use mention::{Mention, Use};
pub use normalise::normalise;
pub use operator::{Comparison, Operator};
pub use source::Source;
pub use strategy::Criterion;
pub use tree::*;
