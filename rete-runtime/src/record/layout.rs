//! Gives the graph's nodes and edges their places, with `dagre`.

use alloc::{
    collections::BTreeSet,
    string::{String, ToString},
    vec::Vec,
};

use dagre::{EdgeLabel, LayoutOptions, NodeLabel, Ranker, graph::Graph as Layout};
use serde::Serialize;

use crate::picture::{Edge, Graph, Node, NodeKind};

// In pixels, for the font that the page gives the graph.
const CHARACTER_WIDTH: f64 = 7.3;
const LINE_HEIGHT: f64 = 15.0;
const PADDING: f64 = 14.0;
const GAP: f64 = 24.0;

/// Layout takes more than linear time, so no more nodes are drawn.
const MOST_NODES: usize = 1_000;
/// The ranking that gives the shortest edges takes quadratic time, so larger graphs get a rougher one.
const MOST_RANKED_NODES: usize = 200;

#[derive(Serialize)]
pub(super) struct Drawing<'a> {
    nodes: Vec<Placed<'a>>,
    edges: Vec<Route>,
    /// How many nodes there are, drawn or not.
    all_nodes: usize,
    line_height: f64,
}

#[derive(Serialize)]
struct Placed<'a> {
    /// Its position in the graph.
    number: usize,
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
    fn new(number: usize, node: &'a Node) -> Self {
        let class = match node.kind {
            NodeKind::Source(_) => "source",
            NodeKind::Index { .. } => "index",
            NodeKind::Rule(_) => "rule",
            _ => "step",
        };
        let lines = node.label();
        let columns = lines.iter().map(|line| line.chars().count()).max().unwrap_or(0);
        let size = [columns as f64 * CHARACTER_WIDTH + 2.0 * PADDING, lines.len() as f64 * LINE_HEIGHT + PADDING];
        Self { number, class, lines, text: &node.text, rules: &node.rules, at: [0.0; 2], size }
    }
}

impl<'a> Drawing<'a> {
    /// Of a network that is too large, it draws as many of these rules as fit.
    pub fn new(graph: &'a Graph, by_importance: impl IntoIterator<Item = &'static str>) -> Self {
        let drawn = choose_nodes(graph, by_importance, MOST_NODES);
        let mut nodes: Vec<Placed<'_>> =
            drawn.iter().map(|&number| Placed::new(number, &graph.nodes[number])).collect();
        let is_drawn = |edge: &&Edge| drawn.contains(&edge.from) && drawn.contains(&edge.to);
        let edges: Vec<&Edge> = graph.edges.iter().filter(is_drawn).collect();
        let mut layout = Layout::new();
        for &Placed { number, size: [width, height], .. } in &nodes {
            layout.set_node(number.to_string(), Some(NodeLabel { width, height, ..NodeLabel::default() }));
        }
        for edge in &edges {
            layout.set_edge(edge.from.to_string(), edge.to.to_string(), Some(EdgeLabel::default()), None);
        }
        let ranker = if nodes.len() <= MOST_RANKED_NODES { Ranker::NetworkSimplex } else { Ranker::TightTree };
        let options =
            LayoutOptions { ranker, nodesep: GAP, ranksep: GAP, marginx: GAP, marginy: GAP, ..Default::default() };
        dagre::layout(&mut layout, Some(options));
        for node in &mut nodes {
            let placed = layout.node(&node.number.to_string()).and_then(|placed| Some([placed.x?, placed.y?]));
            node.at = placed.expect("every node is placed");
        }
        let route = |edge: &Edge| {
            let routed = layout.edge(&edge.from.to_string(), &edge.to.to_string(), None).expect("every edge is routed");
            Route {
                to: edge.to,
                points: routed.points.iter().map(|point| [point.x.round(), point.y.round()]).collect(),
            }
        };
        Self {
            nodes,
            edges: edges.into_iter().map(route).collect(),
            all_nodes: graph.nodes.len(),
            line_height: LINE_HEIGHT,
        }
    }
}

/// All nodes, or else those of the first rules that fit whole.
fn choose_nodes(graph: &Graph, rules: impl IntoIterator<Item = &'static str>, most: usize) -> BTreeSet<usize> {
    if graph.nodes.len() <= most {
        return (0..graph.nodes.len()).collect();
    }
    let mut chosen = BTreeSet::new();
    for rule in rules {
        let is_new = |number: &usize| graph.nodes[*number].rules.contains(&rule) && !chosen.contains(number);
        let new: Vec<usize> = (0..graph.nodes.len()).filter(is_new).collect();
        if chosen.len() + new.len() > most {
            break;
        }
        chosen.extend(new);
    }
    chosen
}

#[cfg(test)]
mod tests {
    use alloc::{format, vec};

    use super::*;

    /// One source that feeds this many rules.
    fn fan(size: usize) -> (Graph, Vec<&'static str>) {
        let rules: Vec<&str> = (0..size).map(|rule| &*format!("r{rule}").leak()).collect();
        let node = |kind, rules| Node { kind, text: String::new(), rules, id: 0 };
        let mut nodes = vec![node(NodeKind::Source("Order"), rules.clone())];
        nodes.extend(rules.iter().map(|&rule| node(NodeKind::Rule(rule), vec![rule])));
        (Graph { name: "Fan", nodes, edges: (1..=size).map(|to| Edge { from: 0, to }).collect() }, rules)
    }

    #[test]
    fn a_network_past_the_limit_keeps_its_most_important_rules() {
        let (graph, rules) = fan(MOST_NODES + 10);
        let drawing = Drawing::new(&graph, rules.into_iter().rev());
        assert!(drawing.nodes.iter().map(|node| node.number).eq([0].into_iter().chain(12..=MOST_NODES + 10)));
        assert_eq!((drawing.edges.len(), drawing.all_nodes), (MOST_NODES - 1, MOST_NODES + 11));
    }

    #[test]
    fn a_rule_set_with_no_rules_is_drawn_empty() {
        assert!(Drawing::new(&Graph { name: "Idle", nodes: Vec::new(), edges: Vec::new() }, []).nodes.is_empty());
    }
}
