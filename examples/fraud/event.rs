//! A line of the input.

use serde::{Deserialize, Serialize};

use super::rules::{Confirmation, Purchase};

/// How many seconds older than an earlier line an event may be.
pub const LATENESS: u64 = 60;
/// The end of the year 9999. A later time is in some other unit than seconds.
const LATEST: u64 = 253_402_300_799;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", tag = "type")]
pub enum Event {
    Purchase(Purchase),
    Confirmation(Confirmation),
}

impl Event {
    pub fn at(&self) -> u64 {
        let (Self::Purchase(Purchase { at, .. }) | Self::Confirmation(Confirmation { at, .. })) = self;
        *at
    }

    /// The event on a line. A blank line has none.
    pub fn parse(line: &str) -> Result<Option<Self>, String> {
        let line = line.trim_start_matches('\u{FEFF}').trim_end();
        if line.is_empty() {
            return Ok(None);
        }
        // The parser sees one line, so its own line number would mislead.
        let event: Self = serde_json::from_str(line).map_err(|error| error.to_string().replace(" line 1 ", " "))?;
        match event.at() {
            at if at > LATEST => Err(format!("the time {at} is too late to be in seconds since 1970")),
            _ => Ok(Some(event)),
        }
    }
}
