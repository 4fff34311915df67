//! Watches card events for fraud, and survives being killed.
//!
//! ```text
//! cargo run --example fraud -- examples/fraud/events.jsonl alerts.jsonl checkpoint.json
//! ```
//!
//! Events are JSON Lines in order of time, and alerts are appended to their file in the same form. Run
//! again after a crash, or once more events have been appended, it goes on from its checkpoint, and each
//! alert ends up in the file exactly once. A bad line is reported with its number and skipped. A file that no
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
    event::Event,
    prefix::Prefix,
    rules::{Alert, Fraud},
};

type Result<T, E = Box<dyn Error>> = std::result::Result<T, E>;

/// The fewest lines between two checkpoints.
const CHECKPOINT_LINES: usize = 500;

/// The event on a line, which must not be before `now`, the time on `clock_line`.
fn next_event(line: &[u8], now: u64, clock_line: u64) -> Result<Option<Event>> {
    let event = Event::parse(str::from_utf8(line)?)?;
    match event.as_ref().map(Event::at) {
        Some(at) if at < now => Err(format!("the time {at} is before that of line {clock_line}, {now}").into()),
        _ => Ok(event),
    }
}

/// Runs the rules up to the event, and then on it.
fn happen(event: Event, engine: &mut Engine<Fraud>) -> Result<()> {
    engine.run_until(event.at())?;
    match event {
        Event::Purchase(purchase) => _ = engine.insert(purchase),
        Event::Confirmation(confirmation) => _ = engine.insert(confirmation),
    }
    engine.run()?;
    Ok(())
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
fn watch(events_path: &Path, alerts_path: &Path, checkpoint_path: &Path) -> Result<u64> {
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
        match next_event(&line, engine.now(), progress.clock_line) {
            Ok(None) => {}
            Ok(Some(event)) => {
                if event.at() > engine.now() {
                    progress.clock_line = progress.lines + 1;
                }
                happen(event, &mut engine)?;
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
        if unsaved >= CHECKPOINT_LINES.max(engine.stats().facts) {
            save(&mut engine, progress, &alerts)?;
            unsaved = 0;
        }
    }
    save(&mut engine, progress, &alerts)?;
    Ok(progress.bad_lines + u64::from(is_cut_off))
}

fn main() -> ExitCode {
    let paths: Vec<PathBuf> = env::args_os().skip(1).map(PathBuf::from).collect();
    let [events, alerts, checkpoint] = &paths[..] else {
        eprintln!("usage: fraud EVENTS ALERTS CHECKPOINT");
        return ExitCode::from(2);
    };
    match watch(events, alerts, checkpoint) {
        Ok(0) => return ExitCode::SUCCESS,
        Ok(bad_lines) => eprintln!("bad lines skipped: {bad_lines}"),
        Err(error) => eprintln!("{error}"),
    }
    ExitCode::FAILURE
}
