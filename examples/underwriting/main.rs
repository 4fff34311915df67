//! Prices loan applications from a sheet of rates, and follows that sheet as it is edited.
//!
//! ```text
//! cargo run --example underwriting -- examples/underwriting/rates.csv examples/underwriting/applications.csv --watch
//! ```
//!
//! With `--watch` it goes on until it is stopped. Each time that the rates are saved, it prints only the decisions that
//! change. A broken file is reported, and the rates in use stay as they were. With no files it uses those above.

mod applications;
mod rules;
#[path = "../support/table.rs"]
mod table;

use std::{
    env,
    error::Error,
    fs,
    path::{Path, PathBuf},
    process::ExitCode,
    thread,
    time::Duration,
};

use rete_runtime::{Engine, Handle};
use rete_tables::Policy;

use crate::rules::{Decision, Rates, Underwriting};

type Result<T, E = Box<dyn Error>> = std::result::Result<T, E>;

/// The bytes of a file, or why they cannot be read.
type Contents = Result<Vec<u8>, String>;

fn read(path: &Path) -> Contents {
    fs::read(path).map_err(|error| error.to_string())
}

fn load(path: &Path, contents: &Contents) -> Result<Rates, String> {
    let parse = |bytes| Rates::from_csv(bytes, Policy::First).map_err(|error| error.to_string());
    let rates = contents.as_ref().map_err(String::clone).and_then(parse);
    let rates = rates.map_err(|error| format!("{} was not loaded:\n{error}", path.display()))?;
    rates.warnings().iter().for_each(|warning| eprintln!("warning: {warning}"));
    Ok(rates)
}

/// Prints the decisions that are new since the last call.
fn report(engine: &mut Engine<Underwriting>) -> Result<()> {
    let added = engine.changes::<Decision>()?.added;
    let mut decisions = Vec::from_iter(added.into_iter().filter_map(|handle| engine.get(handle)));
    decisions.sort_by_key(|decision| decision.id);
    for Decision { id, percent, reason } in &decisions {
        let verdict = percent.map_or("declined".into(), |percent| format!("{}%", percent.normalize()));
        println!("application {id}: {verdict}: {}", reason.replace('\n', "\n    "));
    }
    println!("{} of {} decisions are new", decisions.len(), engine.count::<Decision>());
    Ok(())
}

fn watch(engine: &mut Engine<Underwriting>, rates: Handle<Rates>, path: &Path, mut tried: Contents) -> Result<()> {
    let mut last = tried.clone();
    loop {
        thread::sleep(Duration::from_millis(200));
        let now = read(path);
        // Half of a file may be a valid table, so wait until the writing has stopped.
        if now == last && now != tried {
            match load(path, &now) {
                Ok(newer) => {
                    engine.replace(rates, newer)?;
                    report(engine)?;
                }
                Err(error) => eprintln!("error: {error}\nthe rates in use are unchanged"),
            }
            tried = now.clone();
        }
        last = now;
    }
}

fn run() -> Result<()> {
    let (flags, files): (Vec<_>, Vec<_>) = env::args_os().skip(1).partition(|argument| argument == "--watch");
    if files.len() > 2 {
        return Err("expected: [RATES.csv [APPLICATIONS.csv]] [--watch]".into());
    }
    let own = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/underwriting");
    let file = |at: usize, name: &str| files.get(at).map_or(own.join(name), PathBuf::from);
    let path = file(0, "rates.csv");
    let contents = read(&path);

    let mut engine = Engine::new(Underwriting);
    engine.changes::<Decision>()?;
    let rates = engine.insert(load(&path, &contents)?);
    engine.extend(table::read(&file(1, "applications.csv"), applications::parse)?);
    report(&mut engine)?;
    if flags.is_empty() { Ok(()) } else { watch(&mut engine, rates, &path, contents) }
}

fn main() -> ExitCode {
    run().inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
