//! Reachability in ascent, which cannot retract and so runs again after any change.

use rete_bench::{Result, Sample};

use super::graph::{Graph, summary};

ascent::ascent! {
    struct Reachability;
    relation edge(u32, u32);
    relation reach(u32, u32);

    reach(a, b) <-- edge(a, b);
    reach(a, c) <-- reach(a, b), edge(b, c);
}

pub fn run(graph: &Graph) -> Result<Sample> {
    let mut program = Reachability::default();
    let (sample, ()) = Sample::measure(|| {
        program.edge.clone_from(&graph.edges);
        program.run();
        Ok(())
    })?;
    Ok(sample.result(summary(program.reach.iter().copied())))
}
