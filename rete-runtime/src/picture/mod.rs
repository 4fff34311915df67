//! The compiled network as data, as `Shop::network()` gives it for a rule set `Shop`.
//!
//! A [`Graph`] prints as a list, and as [DOT](Graph::dot) or [Mermaid](Graph::mermaid).

mod build;
mod graph;
mod print;

pub use graph::{Edge, Graph, Node, NodeKind};
