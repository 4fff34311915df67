//! Waltz, with the rules of the example.

#[path = "../../../examples/waltz/drawing.rs"]
mod drawing;
#[path = "../../../examples/waltz/facts.rs"]
mod facts;
#[path = "../../../examples/waltz/labelling.rs"]
mod labelling;
#[path = "../../../examples/waltz/rules.rs"]
mod rules;
#[path = "../../../examples/support/table.rs"]
mod table;

use std::process::ExitCode;

use rete_bench::{FileArguments, NO_SUCH_SIDE, Result, Sample, Side};
use rete_runtime::Engine;
use serde_json::Value;

use drawing::Drawing;

fn main() -> ExitCode {
    rete_bench::main(|FileArguments { run, file }| {
        let drawing = match file {
            Some(path) => table::read(&path, Drawing::parse)?,
            None => Drawing::generate(run.size.unwrap_or(3_900) as usize),
        };
        match run.side {
            Side::Rules => Ok(label(&drawing)?.to_string()),
            Side::Input => Ok(input(&drawing)),
            _ => Err(NO_SUCH_SIDE.into()),
        }
    })
}

fn label(drawing: &Drawing) -> Result<Sample> {
    let mut engine = Engine::new(rules::Waltz);
    let (sample, fired) = Sample::measure(|| Ok(labelling::label(&mut engine, drawing)?))?;
    labelling::check(&engine, drawing)?;
    let labels = Value::from_iter(labelling::tally(&engine));
    Ok(sample.result(labels).work(fired))
}

fn input(drawing: &Drawing) -> String {
    let rows = drawing.lines.iter().map(|(p, q)| {
        let ((x1, y1), (x2, y2)) = (p.coordinates(), q.coordinates());
        format!("{x1},{y1},{x2},{y2}")
    });
    rows.collect::<Vec<_>>().join("\n")
}
