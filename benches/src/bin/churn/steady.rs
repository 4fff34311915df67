//! The latency and the allocations of churn's single changes.
//!
//! This is a program of its own, since the allocator that counts also copies every vector that grows.

mod facts;
mod plain;
mod rules;
mod script;
mod sides;

use std::{process::ExitCode, time::Instant};

use rete_bench::{Arguments, Result, Sample, quantile};
use rete_runtime::Engine;

use facts::Change;
use rules::{Book, apply_and_run, load};
use script::Script;

fn main() -> ExitCode {
    rete_bench::main(|Arguments { run }| sides::measure(&run, with_rules))
}

/// `Engine::modify` clones a fact with its strings. That is timed, but is no allocation of the engine's own.
fn strings_cloned(change: &Change) -> u64 {
    match change {
        Change::SetStatus(..) => 1,
        Change::SetTier(..) => 2,
        _ => 0,
    }
}

/// Times each change by itself, and counts the allocations of the later half.
fn with_rules(script: &Script) -> Result<Sample> {
    let mut engine = Engine::new(Book { checksum: 0 });
    load(&mut engine, script)?;
    let mut seconds = Vec::with_capacity(script.changes.len());
    let (sample, allocations) = Sample::measure(|| {
        let mut allocations = 0;
        for (number, &step) in script.changes.iter().enumerate() {
            let change = script.change(step);
            let (cloned, mut outcome) = (strings_cloned(&change), Ok(0));
            let counted = allocation_counter::measure(|| {
                let start = Instant::now();
                outcome = apply_and_run(&mut engine, change);
                seconds.push(start.elapsed().as_secs_f64());
            });
            outcome?;
            if number >= script.changes.len() / 2 {
                allocations += counted.count_total - cloned;
            }
        }
        Ok(allocations)
    })?;
    Ok(sample
        .result(engine.state().checksum)
        .with("allocations", allocations)
        .with("median", quantile(&mut seconds, 0.5))
        .with("p999", quantile(&mut seconds, 0.999)))
}
