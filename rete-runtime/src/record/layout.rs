//! Gives the graph's nodes and edges their places, with `dagre`.

use alloc::{
    string::{String, ToString},
    vec::Vec,
};

use dagre::{EdgeLabel, LayoutOptions, NodeLabel, graph::Graph as Layout};
use serde::Serialize;

use crate::picture::{Edge, Graph, Node, NodeKind};

// In pixels, for the font that the page gives the graph.
const CHARACTER_WIDTH: f64 = 7.3;
const LINE_HEIGHT: f64 = 15.0;
const PADDING: f64 = 14.0;
const GAP: f64 = 24.0;

#[derive(Serialize)]
pub(super) struct Drawing<'a> {
    nodes: Vec<Placed<'a>>,
    edges: Vec<Route>,
    line_height: f64,
}

#[derive(Serialize)]
struct Placed<'a> {
    class: &'static str,
    lines: Vec<String>,
    text: &'a str,
    rules: &'a [&'static str],
    /// Its centre.
    at: [f64; 2],
    size: [f64; 2],
}

#[derive(Serialize)]
struct Route {
    to: usize,
    points: Vec<[f64; 2]>,
}

impl<'a> Placed<'a> {
    fn new(node: &'a Node) -> Self {
        let class = match node.kind {
            NodeKind::Source(_) => "source",
            NodeKind::Index { .. } => "index",
            NodeKind::Rule(_) => "rule",
            _ => "step",
        };
        let lines = node.label();
        let columns = lines.iter().map(|line| line.chars().count()).max().unwrap_or(0);
        let size = [columns as f64 * CHARACTER_WIDTH + 2.0 * PADDING, lines.len() as f64 * LINE_HEIGHT + PADDING];
        Self { class, lines, text: &node.text, rules: &node.rules, at: [0.0; 2], size }
    }
}

impl<'a> Drawing<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let mut nodes: Vec<Placed<'_>> = graph.nodes.iter().map(Placed::new).collect();
        let mut layout = Layout::new();
        for (index, &Placed { size: [width, height], .. }) in nodes.iter().enumerate() {
            layout.set_node(index.to_string(), Some(NodeLabel { width, height, ..NodeLabel::default() }));
        }
        for edge in &graph.edges {
            layout.set_edge(edge.from.to_string(), edge.to.to_string(), Some(EdgeLabel::default()), None);
        }
        let options = LayoutOptions { nodesep: GAP, ranksep: GAP, marginx: GAP, marginy: GAP, ..Default::default() };
        dagre::layout(&mut layout, Some(options));
        for (index, node) in nodes.iter_mut().enumerate() {
            let placed = layout.node(&index.to_string()).and_then(|placed| Some([placed.x?, placed.y?]));
            node.at = placed.expect("every node is placed");
        }
        let route = |edge: &Edge| {
            let routed = layout.edge(&edge.from.to_string(), &edge.to.to_string(), None).expect("every edge is routed");
            Route {
                to: edge.to,
                points: routed.points.iter().map(|point| [point.x.round(), point.y.round()]).collect(),
            }
        };
        Self { nodes, edges: graph.edges.iter().map(route).collect(), line_height: LINE_HEIGHT }
    }
}
