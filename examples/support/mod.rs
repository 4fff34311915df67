//! What the examples that take a CSV file share.

pub mod table;

use std::{env, path::PathBuf, process::ExitCode};

/// Reads the file that the command line names, or else makes an input up, and prints the report on it.
pub fn main<T>(
    parse: fn(&str) -> Result<T, String>,
    generate: fn() -> T,
    report: fn(T) -> Result<String, String>,
) -> ExitCode {
    let files: Vec<PathBuf> = env::args_os().skip(1).map(PathBuf::from).collect();
    let input = match files.as_slice() {
        [] => Ok(generate()),
        [path] => table::read(path, parse),
        _ => Err("expected at most one argument, a CSV file".into()),
    };
    match input.and_then(report) {
        Ok(report) => {
            println!("{report}");
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
