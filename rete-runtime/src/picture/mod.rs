//! The compiled network as data, as `Shop::network()` gives it for a rule set `Shop`.
//!
//! A [`Graph`] prints as a list, and as [DOT](Graph::dot) or [Mermaid](Graph::mermaid).

mod print;

pub use crate::matcher::{Edge, Graph, Node, NodeKind};
use crate::{RuleSet, matcher::Inspect, memory::Memory};

impl Graph {
    /// The network of a rule set. `Shop::network()` is short for `Graph::of::<Shop>()`.
    #[must_use]
    pub fn of<R: RuleSet>() -> Self {
        R::Memory::matcher().graph()
    }
}
