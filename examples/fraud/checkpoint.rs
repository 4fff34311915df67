//! One file that holds the engine and the places in the input and output that go with it.

use std::{
    fs::{self, File},
    io::{ErrorKind, Write},
    path::Path,
};

use rete_runtime::{Engine, Snapshot, UnknownTypes};
use serde::{Deserialize, Serialize};

use crate::{Result, prefix::Prefix, rules::Fraud};

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Progress {
    /// The events that have been dealt with.
    pub events: Prefix,
    /// The alerts, up to the last that those raised.
    pub alerts: Prefix,
    /// The line that moved the clock to where it is.
    pub clock_line: u64,
    pub lines: u64,
    pub bad_lines: u64,
}

#[derive(Serialize, Deserialize)]
struct Checkpoint {
    progress: Progress,
    engine: Snapshot,
}

/// The last checkpoint, unless this is the first run.
pub fn load(path: &Path) -> Result<Option<(Engine<Fraud>, Progress)>> {
    let Checkpoint { progress, engine } = match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        bytes => serde_json::from_slice(&bytes?)?,
    };
    Ok(Some((Engine::from_snapshot(Fraud, &engine, UnknownTypes::Refuse)?, progress)))
}

/// Replaces the checkpoint in one step, so that a crash leaves either the old one or the new.
pub fn save(path: &Path, engine: &mut Engine<Fraud>, progress: Progress) -> Result<()> {
    let draft = path.with_added_extension("new");
    let mut file = File::create(&draft)?;
    file.write_all(&serde_json::to_vec(&Checkpoint { progress, engine: engine.snapshot()? })?)?;
    file.sync_all()?;
    Ok(fs::rename(draft, path)?)
}
