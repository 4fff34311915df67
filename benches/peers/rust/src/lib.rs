//! What the peers share. Each is run as `PEER WORKLOAD INPUT`, and prints its time and result as JSON.

use std::{env, error::Error};

use serde::de::DeserializeOwned;

/// The rows of the input, which is the output of the workload's program with `--side input`.
pub fn rows<Row: DeserializeOwned>() -> Result<Vec<Row>, Box<dyn Error>> {
    let path = env::args().nth(2).ok_or("usage: PEER WORKLOAD INPUT")?;
    let mut reader = csv::ReaderBuilder::new().has_headers(false).from_path(path)?;
    Ok(reader.deserialize().collect::<Result<_, _>>()?)
}
