//! The graphs, and the edges that are changed in them.

use clap::ValueEnum;
use serde_json::{Value, json};

pub type Pair = (u32, u32);

#[derive(Clone, Copy, ValueEnum)]
pub enum Shape {
    /// Three edges for each node, so that most nodes reach each other.
    Random,
    Chain,
    /// A square, with edges to the right and down.
    Grid,
}

pub struct Graph {
    /// The last node has no edge in `edges`.
    pub nodes: u32,
    pub edges: Vec<Pair>,
}

impl Graph {
    /// A graph whose closure has about `facts` pairs.
    pub fn generate(shape: Shape, facts: u32) -> Self {
        let root = f64::from(facts).sqrt();
        let mut edges = Vec::new();
        let nodes = match shape {
            Shape::Random => {
                let nodes = (root * 1.06) as u32;
                let mut random = fastrand::Rng::with_seed(1);
                edges.extend((0..3 * nodes).map(|_| (random.u32(..nodes), random.u32(..nodes))));
                nodes
            }
            Shape::Chain => {
                let nodes = (root * 2f64.sqrt()) as u32;
                edges.extend((1..nodes).map(|node| (node - 1, node)));
                nodes
            }
            Shape::Grid => {
                let side = (2.0 * root).sqrt() as u32;
                let nodes = side * side;
                let right = (0..nodes).filter(|node| (node + 1) % side != 0);
                edges.extend(right.map(|node| (node, node + 1)));
                edges.extend((side..nodes).map(|node| (node - side, node)));
                nodes
            }
        };
        edges.sort_unstable();
        edges.dedup();
        let nodes = nodes + 1;
        Self { nodes, edges }
    }

    /// Edges to add and then remove. Each starts at the spare node, so only its own reach changes.
    pub fn local_edges(&self) -> impl Iterator<Item = Pair> {
        let spare = self.nodes - 1;
        (0..20).map(move |twentieth| (spare, spare * twentieth / 20))
    }

    /// A row for each edge, and for each that is changed.
    pub fn to_csv(&self) -> String {
        let local = self.local_edges().map(|edge| ("local", edge));
        let all = self
            .edges
            .iter()
            .map(|&edge| ("edge", edge))
            .chain(local)
            .chain(self.inner_edges().map(|edge| ("inner", edge)));
        Vec::from_iter(all.map(|(kind, (from, to))| format!("{kind},{from},{to}"))).join("\n")
    }

    /// Edges to remove and then restore, spread over the graph. The middle one halves a chain.
    pub fn inner_edges(&self) -> impl Iterator<Item = Pair> {
        (0..8).map(|eighth| self.edges[self.edges.len() * eighth / 8])
    }
}

/// A closure's size and checksum.
pub fn summary(pairs: impl Iterator<Item = Pair>) -> Value {
    let (count, checksum) = pairs.fold((0u64, 0u64), |(count, checksum), (from, to)| {
        (count + 1, checksum + u64::from(from) * u64::from(to + 1))
    });
    json!([count, checksum])
}
