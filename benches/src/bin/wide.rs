//! Many rules that differ only in their constants, and readings that each wake one of them.
//!
//! There are 10 rules, unless it is built like this, with 100 or 1000:
//! `cargo rustc --release --bin wide -- --cfg 'rules="1000"'`

use std::{hint::black_box, process::ExitCode, time::Instant};

use foldhash::HashMap;
use rete_bench::{Arguments, NO_SUCH_SIDE, Result, Sample, Side};
use rete_runtime::{Engine, Fact, rules};

#[cfg(not(any(rules = "100", rules = "1000")))]
include!(concat!(env!("OUT_DIR"), "/wide_10.rs"));
#[cfg(rules = "100")]
include!(concat!(env!("OUT_DIR"), "/wide_100.rs"));
#[cfg(rules = "1000")]
include!(concat!(env!("OUT_DIR"), "/wide_1000.rs"));

const SENSORS: u32 = 1_000;
const ZONES: u32 = 20;

#[derive(Fact, Clone, Copy)]
struct Reading {
    kind: u32,
    sensor: u32,
    value: u64,
}

#[derive(Fact)]
struct Sensor {
    id: u32,
    zone: u32,
}

#[derive(Fact)]
struct Zone {
    id: u32,
    level: u32,
}

fn main() -> ExitCode {
    rete_bench::main(|Arguments { run }| measure(run.side, run.size.unwrap_or(1_000_000)))
}

fn measure(side: Side, readings: u32) -> Result<String> {
    let mut random = fastrand::Rng::with_seed(1);
    let readings = (0..readings).map(|_| Reading {
        kind: random.u32(..RULES),
        sensor: random.u32(..SENSORS),
        value: random.u64(..100),
    });
    let readings: Vec<_> = readings.collect();
    let sample = match side {
        Side::Rules => with_rules(&readings)?.with("new", cost_of_new()),
        Side::Plain => by_hand(&readings)?,
        _ => return Err(NO_SUCH_SIDE.into()),
    };
    Ok(sample.to_string())
}

fn sensors() -> impl Iterator<Item = Sensor> {
    let sensor = |id| Sensor { id, zone: id % ZONES };
    (0..SENSORS).map(sensor)
}

fn zones() -> impl Iterator<Item = Zone> {
    (0..ZONES).map(|id| Zone { id, level: id % 4 })
}

fn with_rules(readings: &[Reading]) -> Result<Sample> {
    let mut engine = Engine::new(Alarms { checksum: 0 });
    let (sample, fired) = Sample::measure(|| {
        engine.extend(sensors());
        engine.extend(zones());
        let mut fired = 0;
        for &reading in readings {
            let reading = engine.insert(reading);
            fired += engine.run()?.fired;
            engine.retract(reading)?;
        }
        Ok(fired)
    })?;
    let changes = 2 * readings.len() as u64;
    Ok(sample.result(engine.state().checksum).work(fired + changes))
}

/// Seconds to make and drop an engine.
fn cost_of_new() -> f64 {
    const ENGINES: u32 = 10_000;
    let start = Instant::now();
    for _ in 0..ENGINES {
        black_box(Engine::new(Alarms { checksum: 0 }));
    }
    start.elapsed().as_secs_f64() / f64::from(ENGINES)
}

fn by_hand(readings: &[Reading]) -> Result<Sample> {
    let terms = |kind| (u64::from(kind % 10 * 10), 1 + kind % 2, u64::from(kind + 2));
    let table: Vec<_> = (0..RULES).map(terms).collect();
    let (sample, checksum) = Sample::measure(|| {
        let zone_of: HashMap<_, _> = sensors().map(|sensor| (sensor.id, sensor.zone)).collect();
        let level_of: HashMap<_, _> = zones().map(|zone| (zone.id, zone.level)).collect();
        let mut checksum = 0;
        for reading in readings {
            let (threshold, level, weight) = table[reading.kind as usize];
            if reading.value > threshold && level_of[&zone_of[&reading.sensor]] >= level {
                checksum += reading.value * weight;
            }
        }
        Ok(checksum)
    })?;
    Ok(sample.result(checksum))
}
