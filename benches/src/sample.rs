//! Measures one run of one side of a workload, and prints it as JSON for `benches/run`.

use std::{fmt, fs, time::Instant};

use serde_json::{Value, json};

use crate::Result;

/// What one run gave, and what it cost.
pub struct Sample(Value);

impl Sample {
    /// Runs `job`, and records its time and how far it raised the peak of resident memory.
    pub fn measure<T>(job: impl FnOnce() -> Result<T>) -> Result<(Self, T)> {
        // Linux forgets the earlier peak when told to. Elsewhere, memory is not reported.
        let reset = fs::write("/proc/self/clear_refs", "5").ok();
        let before = reset.and_then(|()| memory("VmRSS:"));
        let start = Instant::now();
        let value = timed(job)?;
        let seconds = start.elapsed().as_secs_f64();
        let bytes = memory("VmHWM:").zip(before);
        let bytes = bytes.map(|(peak, before)| peak.saturating_sub(before));
        Ok((Self(json!({ "seconds": seconds, "bytes": bytes })), value))
    }

    /// The time that the job took.
    pub fn seconds(&self) -> Value {
        self.0["seconds"].clone()
    }

    /// Adds the result, which every side of the workload must agree on.
    pub fn result(self, result: impl Into<Value>) -> Self {
        self.with("result", result)
    }

    /// Adds the number of firings and changes, against which growth is judged.
    pub fn work(self, work: u64) -> Self {
        self.with("work", work)
    }

    /// Adds a figure that is particular to the workload.
    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.0[name] = value.into();
        self
    }
}

impl fmt::Display for Sample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Marks the timed part for profilers. `benches/instructions` counts only inside it.
#[inline(never)]
fn timed<T>(job: impl FnOnce() -> T) -> T {
    job()
}

fn memory(field: &str) -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix(field))?;
    let kilobytes: u64 = line.split_whitespace().next()?.parse().ok()?;
    Some(kilobytes * 1024)
}

/// The value that `share` of the values do not exceed.
pub fn quantile(values: &mut [f64], share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values[((values.len() - 1) as f64 * share).round() as usize]
}
