//! Prices a file of applications, and follows the rates as they are edited.

use std::{path::Path, thread, time::Duration};

use rete_runtime::{Engine, Handle};

use crate::{
    Result, applications,
    rates::{Contents, load, read},
    rules::{Decision, Rates, Underwriting},
    table,
};

pub fn decide(rates: &Path, applications: &Path, watching: bool) -> Result<()> {
    let contents = read(rates);
    let mut engine = Engine::new(Underwriting::default());
    engine.changes::<Decision>()?;
    let handle = engine.insert(load(rates, &contents)?);
    engine.extend(table::read(applications, applications::parse)?);
    report(&mut engine)?;
    if watching { watch(&mut engine, handle, rates, contents) } else { Ok(()) }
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
