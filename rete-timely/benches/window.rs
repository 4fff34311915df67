//! The throughput of the `window` workload on one engine, one worker and two.
//!
//! ```text
//! cargo bench -p rete-timely --bench window [-- EVENTS]
//! ```

#[path = "../../benches/src/bin/window/rules.rs"]
mod rules;

use std::{env, error::Error, sync::Arc, time::Instant};

use rete_runtime::Engine;
use rete_timely::{Change, Sharded};
use timely::{Config, dataflow::InputHandleVec, worker::Worker};

use self::rules::{Event, Monitor};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The ticks under one timestamp.
const BATCH: usize = 1024;
/// How many batches the input may run ahead of the results.
const LEAD: usize = 8;
const ROUNDS: usize = 5;
const GOAL: f64 = 1.6;

fn one_engine(events: &[Event]) -> Result<u64> {
    let mut engine = Engine::new(Monitor { checksum: 0 });
    for (next_tick, &event) in (1..).zip(events) {
        engine.insert(event);
        engine.run_until(next_tick)?;
    }
    Ok(engine.state().checksum)
}

/// The workers take turns to send a batch, so an event's sender is its owner only by chance.
fn work(worker: &mut Worker, events: &[Event]) -> std::result::Result<u64, rete_timely::Error> {
    let mut input = InputHandleVec::new();
    let sharded = Sharded::new(Monitor { checksum: 0 });
    let run = worker.dataflow(|scope| sharded.run(input.to_stream(scope), |_| Ok(Vec::<()>::new())).1);
    for (number, batch) in events.chunks(BATCH).enumerate() {
        let start = (number * BATCH) as u64;
        input.advance_to(start);
        if number % worker.peers() == worker.index() {
            (start..).zip(batch).for_each(|(tick, &event)| input.send(Change::insert(event).at(tick)));
        }
        run.wait(worker, start.saturating_sub((LEAD * BATCH) as u64))?;
    }
    input.send(Change::stop().at(events.len() as u64));
    input.close();
    Ok(run.finish(worker)?.state().checksum)
}

fn on_workers(count: usize, events: &Arc<[Event]>) -> Result<u64> {
    let events = Arc::clone(events);
    let workers = timely::execute(Config::process(count), move |worker| work(worker, &events))?;
    workers.join().into_iter().map(|checksum| Ok(checksum??)).sum()
}

fn main() -> Result<()> {
    let count =
        env::args().skip(1).find(|argument| argument != "--bench").map_or(Ok(1_000_000), |size| size.parse())?;
    let events: Arc<[Event]> = rules::events(count).into();
    let sides: [(&str, &dyn Fn() -> Result<u64>); 3] = [
        ("one engine", &|| one_engine(&events)),
        ("one worker", &|| on_workers(1, &events)),
        ("two workers", &|| on_workers(2, &events)),
    ];
    let (mut seconds, mut expected) = ([[0.0; ROUNDS]; 3], None);
    for round in 0..ROUNDS {
        for ((name, side), seconds) in sides.iter().zip(&mut seconds) {
            let start = Instant::now();
            let checksum = side()?;
            seconds[round] = start.elapsed().as_secs_f64();
            if *expected.get_or_insert(checksum) != checksum {
                return Err(format!("{name} gave another checksum").into());
            }
        }
    }
    let rates = seconds.map(|mut seconds| {
        seconds.sort_by(f64::total_cmp);
        f64::from(count) / seconds[ROUNDS / 2]
    });
    for ((name, _), rate) in sides.iter().zip(rates) {
        println!("{name:12}{rate:10.0} events/s  {:.2}× one worker", rate / rates[1]);
    }
    println!("goal of {GOAL}×: {}", if rates[2] >= GOAL * rates[1] { "met" } else { "not met" });
    Ok(())
}
