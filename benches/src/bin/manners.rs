//! Miss Manners, with the rules of the example.

#[path = "../../../examples/manners/party.rs"]
mod party;
#[path = "../../../examples/manners/rules.rs"]
mod rules;
#[path = "../../../examples/support/table.rs"]
mod table;

use std::{path::PathBuf, process::ExitCode};

use clap::Parser;
use rete_bench::{NO_SUCH_SIDE, Result, Run, Sample, Side};
use rete_runtime::Engine;
use serde_json::json;

use party::Party;

/// Runs Manners once, and prints its time, memory and result as JSON.
#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    run: Run,
    /// A CSV file, in place of a generated input
    #[arg(long, conflicts_with = "size")]
    file: Option<PathBuf>,
}

fn main() -> ExitCode {
    rete_bench::main(|Arguments { run, file }| {
        let party = match file {
            Some(path) => rete_bench::read(&path, Party::parse)?,
            None => Party::generate(run.size.unwrap_or(128) as usize),
        };
        match run.side {
            Side::Rules => Ok(seat(&party)?.to_string()),
            Side::Input => Ok(input(&party)),
            _ => Err(NO_SUCH_SIDE.into()),
        }
    })
}

fn seat(party: &Party) -> Result<Sample> {
    let mut engine = Engine::new(rules::Manners);
    let (sample, fired) = Sample::measure(|| Ok(rules::search(&mut engine, party, rules::patience(party))?))?;
    let seating = rules::seating(&engine);
    party.check(&seating)?;
    let result = json!({ "seated": seating.len(), "fired": fired });
    Ok(sample.result(result).work(fired))
}

fn input(party: &Party) -> String {
    let mut rows = Vec::new();
    for (name, person) in party.people.iter().enumerate() {
        let sex = person.sex as u8;
        rows.extend(person.hobbies.iter().map(|h| format!("{name},{sex},{h}")));
    }
    rows.join("\n")
}
