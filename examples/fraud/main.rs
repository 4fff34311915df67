//! Watches card events for fraud, and survives being killed.
//!
//! ```text
//! cargo run --example fraud -- examples/fraud/events.jsonl alerts.jsonl checkpoint.json
//! ```
//!
//! Events are JSON Lines, up to a minute out of order, and alerts are appended to their file in the same form. The events
//! of the last minute wait for older ones that may yet come, unless `--last` says that none will.
//!
//! Run again after a crash, or once more events have been appended, it goes on from its checkpoint, and each alert ends up
//! in the file exactly once. A line that is bad or too late is reported with its number and skipped. A file that no
//! longer starts as it did at the checkpoint is refused, and nothing is written.

mod checkpoint;
mod event;
mod prefix;
mod rules;

use std::{
    env,
    error::Error,
    fs::File,
    io::{BufRead, BufReader, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use rete_runtime::Engine;

use crate::{
    checkpoint::Progress,
    event::{Event, LATENESS},
    prefix::Prefix,
    rules::{Alert, Fraud},
};

type Result<T, E = Box<dyn Error>> = std::result::Result<T, E>;

/// The fewest lines between two checkpoints.
const CHECKPOINT_LINES: usize = 500;

/// Hands the engine the event on a line, if there is one, and gives its time.
fn hold(line: &[u8], engine: &mut Engine<Fraud>, clock_line: u64) -> Result<Option<u64>> {
    let Some(event) = Event::parse(str::from_utf8(line)?)? else { return Ok(None) };
    let at = event.at();
    let is_held = match event {
        Event::Purchase(purchase) => engine.insert_at(at, purchase).is_ok(),
        Event::Confirmation(confirmation) => engine.insert_at(at, confirmation).is_ok(),
    };
    let too_late = || format!("the time {at} is too late: line {clock_line} moved the clock to {}", engine.now());
    if is_held { Ok(Some(at)) } else { Err(too_late().into()) }
}

fn write_alerts(engine: &mut Engine<Fraud>, alerts: &mut File, written: &mut Prefix) -> Result<()> {
    let raised: Vec<_> = engine.entries::<Alert>().map(|(handle, _)| handle).collect();
    for handle in raised {
        let line = serde_json::to_string(&engine.take(handle)?)? + "\n";
        alerts.write_all(line.as_bytes())?;
        written.push(line.as_bytes());
    }
    Ok(())
}

/// Names the file in an error.
fn in_file<T, E: Into<Box<dyn Error>>>(path: &Path, result: Result<T, E>) -> Result<T> {
    result.map_err(|error| format!("{}: {}", path.display(), error.into()).into())
}

/// Gives the number of bad lines, those before the checkpoint included.
fn watch(events_path: &Path, alerts_path: &Path, checkpoint_path: &Path, is_last: bool) -> Result<u64> {
    let mut events = in_file(events_path, File::open(events_path))?;
    let alerts = File::options().create(true).truncate(false).read(true).write(true).open(alerts_path);
    let mut alerts = in_file(alerts_path, alerts)?;
    in_file(alerts_path, alerts.try_lock().map_err(|error| format!("cannot have the file to itself: {error}")))?;
    let (mut engine, mut progress) = match in_file(checkpoint_path, checkpoint::load(checkpoint_path))? {
        Some((engine, progress)) => {
            in_file(events_path, progress.events.skip_in(&mut events))?;
            in_file(alerts_path, progress.alerts.skip_in(&mut alerts))?;
            (engine, progress)
        }
        None => {
            let earlier = in_file(alerts_path, Prefix::read(&alerts, alerts.metadata()?.len()))?;
            (Engine::new(Fraud), Progress { alerts: earlier, ..Progress::default() })
        }
    };
    // Alerts from after the checkpoint are about to be raised again.
    in_file(alerts_path, alerts.set_len(progress.alerts.bytes))?;

    let save = |engine: &mut Engine<Fraud>, progress: Progress, alerts: &File| {
        in_file(alerts_path, alerts.sync_all())?;
        in_file(checkpoint_path, checkpoint::save(checkpoint_path, engine, progress))
    };
    save(&mut engine, progress, &alerts)?;
    let (mut events, mut line, mut unsaved, mut is_cut_off) = (BufReader::new(events), Vec::new(), 0, false);
    while in_file(events_path, events.read_until(b'\n', &mut line))? > 0 {
        let is_whole = line.ends_with(b"\n");
        match hold(&line, &mut engine, progress.clock_line) {
            Ok(None) => {}
            Ok(Some(at)) if at < engine.now() + LATENESS => {}
            Ok(Some(at)) => {
                progress.clock_line = progress.lines + 1;
                engine.run_until(at - LATENESS)?;
            }
            Err(error) => {
                eprintln!("{}: line {}: {error}", events_path.display(), progress.lines + 1);
                // The rest of it may yet be written, so the next run starts with it.
                is_cut_off = !is_whole;
                if is_cut_off {
                    break;
                }
                progress.bad_lines += 1;
            }
        }
        in_file(alerts_path, write_alerts(&mut engine, &mut alerts, &mut progress.alerts))?;
        progress.events.push(&line);
        progress.lines += u64::from(is_whole);
        line.clear();
        // A checkpoint costs as much as there are facts, so this keeps its cost for each line constant.
        unsaved += 1;
        if unsaved >= CHECKPOINT_LINES.max(engine.stats().facts + engine.stats().held) {
            save(&mut engine, progress, &alerts)?;
            unsaved = 0;
        }
    }
    while is_last
        && engine.stats().held > 0
        && let Some(time) = engine.next_deadline()?
    {
        engine.run_until(time)?;
    }
    in_file(alerts_path, write_alerts(&mut engine, &mut alerts, &mut progress.alerts))?;
    save(&mut engine, progress, &alerts)?;
    Ok(progress.bad_lines + u64::from(is_cut_off))
}

fn main() -> ExitCode {
    let (flags, paths): (Vec<_>, Vec<_>) = env::args_os().skip(1).map(PathBuf::from).partition(|word| word == "--last");
    let [events, alerts, checkpoint] = &paths[..] else {
        eprintln!("usage: fraud EVENTS ALERTS CHECKPOINT [--last]");
        return ExitCode::from(2);
    };
    match watch(events, alerts, checkpoint, !flags.is_empty()) {
        Ok(0) => return ExitCode::SUCCESS,
        Ok(bad_lines) => eprintln!("bad lines skipped: {bad_lines}"),
        Err(error) => eprintln!("{error}"),
    }
    ExitCode::FAILURE
}
