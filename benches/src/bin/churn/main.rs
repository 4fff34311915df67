//! A long-lived order book: a large load, then single changes with a run after each.

mod facts;
mod plain;
mod rules;
mod script;

use std::process::ExitCode;

use clap::Parser;
use rete_bench::{NO_SUCH_SIDE, Run, Side};

use script::Script;

/// Runs one side of churn once, and prints its time, memory and result as JSON.
#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    run: Run,
    /// Also give the latency and allocations of single changes
    #[arg(long)]
    steady: bool,
}

fn main() -> ExitCode {
    rete_bench::main(|Arguments { run, steady }| {
        let script = Script::generate(run.size.unwrap_or(1_000_000));
        let sample = match run.side {
            Side::Rules if steady => rules::run_steady(&script)?,
            Side::Rules => rules::run(&script)?,
            Side::Plain => plain::run(&script)?,
            Side::Input => return Ok(script.to_csv()),
            Side::Ascent => return Err(NO_SUCH_SIDE.into()),
        };
        Ok(sample.to_string())
    })
}
