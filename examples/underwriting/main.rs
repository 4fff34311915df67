//! Decides on loans, as an HTTP service or for a file of applications.
//!
//! ```text
//! cargo run --example underwriting -- --serve 8080 examples/underwriting/tenants.toml
//! curl localhost:8080/inland/decisions --json @examples/underwriting/request.json
//! ```
//!
//! The service listens on loopback only, and port 0 takes any that is free. For each well-formed request it prints a
//! line of JSON, with the proof of each decision and none of the applicant's secrets. `bureau.rs` says how to make the
//! bureau fail.
//!
//! ```text
//! cargo run --example underwriting -- examples/underwriting/rates.csv examples/underwriting/applications.csv --watch
//! ```
//!
//! With `--watch` it goes on until it is stopped. Each time that the rates are saved, it prints only the decisions that
//! change. A broken file is reported, and the rates in use stay as they were.
//!
//! With no files, either form uses those above.

mod applications;
mod batch;
mod bureau;
mod rates;
mod rules;
mod service;
#[path = "../support/table.rs"]
mod table;
mod tenants;

use std::{
    env,
    error::Error,
    path::{Path, PathBuf},
    process::ExitCode,
};

type Result<T, E = Box<dyn Error>> = std::result::Result<T, E>;

const USAGE: &str = "expected: --serve PORT [TENANTS.toml [RATES.csv]], or [RATES.csv [APPLICATIONS.csv]] [--watch]";

fn run() -> Result<()> {
    let (flags, values): (Vec<_>, Vec<_>) = env::args().skip(1).partition(|argument| argument.starts_with("--"));
    let own = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/underwriting");
    let file = |at: usize, name: &str| values.get(at).map_or(own.join(name), PathBuf::from);
    match (flags.concat().as_str(), values.len()) {
        ("--serve", 1..=3) => {
            let port = values[0].parse().map_err(|_| format!("{:?} is not a port", values[0]))?;
            service::serve(port, tenants::load(&file(1, "tenants.toml"), &file(2, "rates.csv"))?)
        }
        ("" | "--watch", 0..=2) => {
            batch::decide(&file(0, "rates.csv"), &file(1, "applications.csv"), !flags.is_empty())
        }
        _ => Err(USAGE.into()),
    }
}

fn main() -> ExitCode {
    run().inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
