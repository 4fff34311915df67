//! A planned rule set. These types mirror the runtime's static tables, which document their fields.

mod collector;
mod joins;
mod leaf;
mod loops;
mod query;
mod rule;

use crate::check::Fold;

pub use self::{collector::*, joins::*, leaf::*, loops::*, query::*, rule::*};
pub use super::collector::Reduction;

pub type NodeId = u32;

pub type LeafId = u32;

pub type AlphaId = u32;

pub type IndexId = u32;

pub struct Plan {
    pub joins: Joins,
    /// The generated functions that only read, and the others, each with the first rule that uses it.
    pub leaves: Vec<(Leaf, u32)>,
    pub writers: Vec<(Leaf, u32)>,
    /// One for each of the model's rules.
    pub rules: Vec<Rule>,
    /// For each type, the repair node of the first stratum that infers it.
    pub repairs: Vec<Option<NodeId>>,
    /// One for each of the model's queries, unless that has errors.
    pub queries: Vec<Option<Query>>,
    pub folds: Vec<Fold>,
}
