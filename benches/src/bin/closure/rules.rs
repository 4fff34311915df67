//! Reachability as two `infer` rules.

use std::time::Instant;

use rete_bench::{Result, Sample, quantile};
use rete_runtime::{Engine, Fact, rules};

use super::graph::{Graph, summary};

#[derive(Fact)]
#[fact(set)]
struct Edge(u32, u32);

#[derive(Fact)]
#[fact(set)]
struct Reach(u32, u32);

rules! {
    struct Reachability;

    rule direct { Edge(a, b) => infer Reach(a, b) }
    rule onward { Reach(a, b), Edge(b, c) => infer Reach(a, c) }
}

fn build(graph: &Graph) -> Result<Engine<Reachability>> {
    let mut engine = Engine::new(Reachability);
    engine.set_limits(rete_bench::limits());
    engine.extend(graph.edges.iter().map(|&(a, b)| Edge(a, b)));
    engine.run()?;
    Ok(engine)
}

pub fn run(graph: &Graph) -> Result<Sample> {
    let (sample, engine) = Sample::measure(|| build(graph))?;
    let pairs = engine.facts::<Reach>().map(|reach| (reach.0, reach.1));
    let work = engine.count::<Reach>() as u64;
    Ok(sample.result(summary(pairs)).work(work))
}

/// The result is the size of the closure after each change.
pub fn run_edges(graph: &Graph) -> Result<Sample> {
    let mut engine = build(graph)?;
    let mut sizes = Vec::new();
    let mut toggle = |(a, b)| -> Result<f64> {
        let start = Instant::now();
        match engine.find::<Edge>(&Edge(a, b)) {
            Some(edge) => engine.retract(edge)?,
            None => _ = engine.insert(Edge(a, b)),
        }
        engine.run()?;
        let seconds = start.elapsed().as_secs_f64();
        sizes.push(engine.count::<Reach>());
        Ok(seconds)
    };
    let (mut local, mut inner) = (Vec::new(), Vec::new());
    let (sample, ()) = Sample::measure(|| {
        for edge in graph.local_edges() {
            local.push((toggle(edge)? + toggle(edge)?) / 2.0);
        }
        for edge in graph.inner_edges() {
            inner.extend([toggle(edge)?, toggle(edge)?]);
        }
        Ok(())
    })?;
    Ok(sample.result(sizes).with("local", quantile(&mut local, 0.5)).with("worst", quantile(&mut inner, 1.0)))
}
