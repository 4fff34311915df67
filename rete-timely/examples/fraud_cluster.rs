//! Runs the fraud rules on several threads or processes, and survives their being killed.
//!
//! ```text
//! cargo run -p rete-timely --example fraud_cluster -- out -w 4 < examples/fraud/events.jsonl
//! ```
//!
//! The options after the directory are timely's. Process 0 reads events, as JSON Lines up to a minute out of order.
//! Each worker writes its alerts and checkpoints into the directory. Started again on the same events,
//! the workers go on from their checkpoint, and each alert ends up in a file exactly once.

#[path = "../../examples/fraud/event.rs"]
pub mod event;
#[path = "../../examples/fraud/rules.rs"]
pub mod rules;

use std::{
    env,
    error::Error,
    fs::{self, File},
    io::{self, BufRead, BufReader, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use rete_runtime::Engine;
use rete_timely::{Change, Run, Sharded};
use serde::{Deserialize, Serialize};
use timely::{
    dataflow::{InputHandleVec, StreamVec, channels::pact::Pipeline, operators::Operator},
    worker::Worker,
};

use self::{
    event::{Event, LATENESS},
    rules::{Alert, Fraud},
};

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;
type Input = InputHandleVec<u64, Change<Fraud>>;

/// The fewest lines between two checkpoints.
const CHECKPOINT_LINES: usize = 500;

impl From<Event> for Change<Fraud> {
    fn from(event: Event) -> Self {
        match event {
            Event::Purchase(purchase) => Self::insert_at(purchase.at, purchase),
            Event::Confirmation(confirmation) => Self::insert_at(confirmation.at, confirmation),
        }
    }
}

/// A line of the output.
#[derive(Serialize, Deserialize)]
pub struct Raised {
    pub time: u64,
    pub alert: Alert,
}

pub fn take_alerts(engine: &mut Engine<Fraud>) -> std::result::Result<Vec<Raised>, rete_runtime::Error> {
    let handles: Vec<_> = engine.entries::<Alert>().map(|(handle, _)| handle).collect();
    handles.into_iter().map(|handle| Ok(Raised { time: engine.now(), alert: engine.take(handle)? })).collect()
}

/// Appends the alerts to a file, and gives the errors in doing so.
fn deliver(alerts: StreamVec<'_, u64, Raised>, path: PathBuf) -> StreamVec<'_, u64, io::Error> {
    let append = move |alerts: &[Raised]| {
        let mut file = File::options().append(true).open(&path)?;
        alerts.iter().try_for_each(|alert| file.write_all((serde_json::to_string(alert)? + "\n").as_bytes()))?;
        file.sync_data()
    };
    alerts.unary(Pipeline, "Deliver", |_, _| {
        move |input, errors| {
            input.for_each(|time, alerts| errors.session(&time).give_iterator(append(alerts).err().into_iter()));
        }
    })
}

/// Cuts off the alerts that are about to be raised again, and a line that a kill left unfinished.
fn forget_from(start: u64, path: &Path) -> io::Result<()> {
    let file = File::options().create(true).truncate(false).read(true).write(true).open(path)?;
    let mut length = 0;
    for line in BufReader::new(&file).split(b'\n') {
        let line = line?;
        if !serde_json::from_slice(&line).is_ok_and(|Raised { time, .. }| time < start) {
            break;
        }
        length += line.len() as u64 + 1;
    }
    file.set_len(length)
}

fn feed(worker: &mut Worker, input: &mut Input, run: &Run<Fraud>, newest: &mut u64) -> Result<()> {
    let mut unsaved = 0;
    for (line, number) in io::stdin().lines().zip(1..) {
        let on_line = |why: &dyn std::fmt::Display| format!("line {number}: {why}");
        let line = line.map_err(|error| on_line(&error))?;
        let Some(event) = Event::parse(&line).map_err(|error| on_line(&error))? else { continue };
        if event.at() < *input.time() {
            eprintln!("{}", on_line(&"skipped, since it is over a minute older than an earlier event"));
            continue;
        }
        *newest = event.at().max(*newest);
        let time = newest.saturating_sub(LATENESS);
        input.advance_to(time);
        unsaved += 1;
        if unsaved >= CHECKPOINT_LINES {
            input.send(Change::checkpoint());
            unsaved = 0;
            // This also keeps the input from running far ahead of the rules.
            run.wait(worker, time)?;
        }
        input.send(Change::from(event));
        worker.step();
    }
    Ok(())
}

fn work(worker: &mut Worker, directory: &Path) -> Result<()> {
    let path = directory.join(format!("alerts-{}.jsonl", worker.index()));
    let mut input = Input::new();
    let run = worker.dataflow(|scope| {
        let sharded = Sharded::new(Fraud).checkpoints(directory.join("checkpoints"));
        let (alerts, run) = sharded.run(input.to_stream(scope), take_alerts);
        run.confirm(deliver(alerts, path.clone()));
        run
    });
    let start = run.start(worker)?;
    let mut outcome = forget_from(start, &path).map_err(|error| format!("{}: {error}", path.display()).into());
    if worker.index() == 0 || outcome.is_err() {
        eprintln!("starting from time {start}");
        let mut newest = 0;
        outcome = outcome.and_then(|()| feed(worker, &mut input, &run, &mut newest));
        // The events end here, but time does not: no purchase is to time out just for that.
        input.send(Change::stop().at(newest));
    }
    input.close();
    let finished = run.finish(worker);
    outcome.and(finished.map(drop).map_err(Into::into))
}

pub fn watch(mut arguments: impl Iterator<Item = String>) -> Result<()> {
    let usage = "usage: fraud_cluster DIRECTORY [-w THREADS] [-n PROCESSES -p INDEX -h HOSTFILE] < EVENTS";
    let directory = PathBuf::from(arguments.next().filter(|first| !first.starts_with('-')).ok_or(usage)?);
    fs::create_dir_all(&directory).map_err(|error| format!("{}: {error}", directory.display()))?;
    let workers = timely::execute_from_args(arguments, move |worker| work(worker, &directory))?;
    workers.join().into_iter().try_for_each(|outcome| outcome?)
}

fn main() -> ExitCode {
    watch(env::args().skip(1))
        .inspect_err(|error| eprintln!("{error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
