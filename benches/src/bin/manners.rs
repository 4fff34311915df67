//! Miss Manners, with the rules of the example.

#[path = "../../../examples/manners/party.rs"]
mod party;
#[path = "../../../examples/manners/rules.rs"]
mod rules;
#[path = "../../../examples/support/table.rs"]
mod table;

use std::process::ExitCode;

use rete_bench::{FileArguments, NO_SUCH_SIDE, Result, Sample, Side};
use rete_runtime::Engine;
use serde_json::json;

use party::Party;

fn main() -> ExitCode {
    rete_bench::main(|FileArguments { run, file }| {
        let party = match file {
            Some(path) => table::read(&path, Party::parse)?,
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
