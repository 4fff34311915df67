//! Reachability by hand: a breadth-first search from every node.

use rete_bench::{Result, Sample};

use super::graph::{Graph, Pair, summary};

fn closure(nodes: u32, edges: impl Iterator<Item = Pair>) -> Vec<Pair> {
    let mut successors = vec![Vec::new(); nodes as usize];
    edges.for_each(|(from, to)| successors[from as usize].push(to));
    let mut seen_from = vec![None; nodes as usize];
    let mut pairs = Vec::new();
    for source in 0..nodes {
        // The pairs of this source are also its queue.
        let mut next = pairs.len();
        let mut node = Some(source);
        while let Some(from) = node {
            for &to in &successors[from as usize] {
                if seen_from[to as usize].replace(source) != Some(source) {
                    pairs.push((source, to));
                }
            }
            node = pairs.get(next).map(|&(_, to)| to);
            next += 1;
        }
    }
    pairs
}

pub fn run(graph: &Graph) -> Result<Sample> {
    let edges = graph.edges.iter().copied();
    let (sample, pairs) = Sample::measure(|| Ok(closure(graph.nodes, edges)))?;
    Ok(sample.result(summary(pairs.into_iter())))
}

/// The result is the size of the closure after each change.
pub fn run_edges(graph: &Graph) -> Result<Sample> {
    let edges = || graph.edges.iter().copied();
    let (sample, sizes) = Sample::measure(|| {
        let whole = closure(graph.nodes, edges()).len();
        let mut sizes = Vec::new();
        for added in graph.local_edges() {
            sizes.extend([closure(graph.nodes, edges().chain([added])).len(), whole]);
        }
        for removed in graph.inner_edges() {
            let rest = edges().filter(|&edge| edge != removed);
            sizes.extend([closure(graph.nodes, rest).len(), whole]);
        }
        Ok(sizes)
    })?;
    Ok(sample.result(sizes))
}
