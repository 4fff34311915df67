//! Reachability in a directed graph: from scratch, and as single edges come and go.

mod datalog;
mod graph;
mod plain;
mod rules;

use std::process::ExitCode;

use clap::Parser;
use rete_bench::{NO_SUCH_SIDE, Run, Side};

use graph::{Graph, Shape};

/// Runs one side of closure once, and prints its time, memory and result as JSON.
#[derive(Parser)]
struct Arguments {
    shape: Shape,
    #[command(flatten)]
    run: Run,
    /// Time changes of one edge, after the closure is built
    #[arg(long)]
    edges: bool,
}

fn main() -> ExitCode {
    rete_bench::main(|Arguments { shape, run, edges }| {
        let graph = Graph::generate(shape, run.size.unwrap_or(1_000_000));
        let sample = match (run.side, edges) {
            (Side::Rules, false) => rules::run(&graph)?,
            (Side::Rules, true) => rules::run_edges(&graph)?,
            (Side::Plain, false) => plain::run(&graph)?,
            (Side::Plain, true) => plain::run_edges(&graph)?,
            (Side::Ascent, false) => datalog::run(&graph)?,
            (Side::Input, true) => return Ok(graph.to_csv()),
            _ => return Err(NO_SUCH_SIDE.into()),
        };
        Ok(sample.to_string())
    })
}
