//! Reads the sheet of rates.

use std::{fs, path::Path};

use rete_tables::Policy;

use crate::rules::Rates;

/// The bytes of a file, or why they cannot be read.
pub type Contents = Result<Vec<u8>, String>;

pub fn read(path: &Path) -> Contents {
    fs::read(path).map_err(|error| error.to_string())
}

pub fn load(path: &Path, contents: &Contents) -> Result<Rates, String> {
    let parse = |bytes| Rates::from_csv(bytes, Policy::First).map_err(|error| error.to_string());
    let rates = contents.as_ref().map_err(String::clone).and_then(parse);
    let rates = rates.map_err(|error| format!("{} was not loaded:\n{error}", path.display()))?;
    rates.warnings().iter().for_each(|warning| eprintln!("warning: {warning}"));
    Ok(rates)
}
