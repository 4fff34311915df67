//! A long-lived order book: a large load, then single changes with a run after each.

mod facts;
mod plain;
mod rules;
mod script;
mod sides;

use std::process::ExitCode;

use rete_bench::{Arguments, Result, Sample};
use rete_runtime::Engine;

use rules::{Book, apply_and_run, load};
use script::Script;

fn main() -> ExitCode {
    rete_bench::main(|Arguments { run }| sides::measure(&run, with_rules))
}

fn with_rules(script: &Script) -> Result<Sample> {
    let mut engine = Engine::new(Book { checksum: 0 });
    let (sample, fired) = Sample::measure(|| {
        let mut fired = load(&mut engine, script)?;
        for &step in &script.changes {
            fired += apply_and_run(&mut engine, script.change(step))?;
        }
        Ok(fired)
    })?;
    let changes = (script.load.len() + script.changes.len()) as u64;
    Ok(sample.result(engine.state().checksum).work(fired + changes))
}
