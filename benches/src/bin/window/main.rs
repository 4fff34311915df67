//! A stream of events, with a count, sum and maximum for each key over a sliding window.

mod by_rule;
mod rules;

use std::{collections::VecDeque, process::ExitCode};

use foldhash::HashMap;
use rete_bench::{Arguments, NO_SUCH_SIDE, Result, Sample, Side};
use rete_runtime::{Engine, Fact, Knows};

use crate::{
    by_rule::{Lasting, Retracting},
    rules::{BUSY, Event, Monitor, digest},
};

fn main() -> ExitCode {
    rete_bench::main(|Arguments { run }| measure(run.side, run.size.unwrap_or(1_000_000)))
}

fn measure(side: Side, count: u32) -> Result<String> {
    let events = rules::events(count);
    match side {
        Side::Rules => Ok(with_rules::<_, Event>(Monitor { checksum: 0 }, &events, |own| own.checksum)?.to_string()),
        Side::Variant => {
            Ok(with_rules::<_, Lasting>(Retracting { checksum: 0 }, &events, |own| own.checksum)?.to_string())
        }
        Side::Plain => Ok(by_hand(&events)?.to_string()),
        Side::Input => Ok(events
            .iter()
            .map(|Event { key, value, expires }| format!("{key},{value},{expires}"))
            .collect::<Vec<_>>()
            .join("\n")),
        _ => Err(NO_SUCH_SIDE.into()),
    }
}

fn with_rules<R: Knows<T>, T: Fact + From<Event>>(
    rules: R,
    events: &[Event],
    checksum: fn(&R) -> u64,
) -> Result<Sample> {
    let mut engine = Engine::new(rules);
    let (sample, work) = Sample::measure(|| {
        let mut work = events.len() as u64;
        for (next_tick, &event) in (1..).zip(events) {
            engine.insert(T::from(event));
            work += engine.run_until(next_tick)?.fired;
        }
        Ok(work)
    })?;
    Ok(sample.result(checksum(engine.state())).work(work))
}

#[derive(Default)]
struct Totals {
    events: usize,
    total: u64,
    /// The values that may yet be the maximum, greatest and oldest first.
    peaks: VecDeque<u64>,
}

impl Totals {
    fn add(&mut self, value: u64) {
        self.events += 1;
        self.total += value;
        while self.peaks.pop_back_if(|peak| *peak < value).is_some() {}
        self.peaks.push_back(value);
    }

    fn remove_oldest(&mut self, value: u64) {
        self.events -= 1;
        self.total -= value;
        self.peaks.pop_front_if(|peak| *peak == value);
    }

    fn report(&self) -> u64 {
        if self.events < BUSY {
            return 0;
        }
        digest(self.events, self.total, self.peaks[0])
    }
}

fn by_hand(events: &[Event]) -> Result<Sample> {
    let mut by_key = HashMap::<u32, Totals>::default();
    let mut window = VecDeque::new();
    let (sample, checksum) = Sample::measure(|| {
        let mut checksum = 0;
        for (next_tick, &event) in (1..).zip(events) {
            window.push_back(event);
            let totals = by_key.entry(event.key).or_default();
            totals.add(event.value);
            checksum += totals.report();
            while let Some(old) = window.pop_front_if(|old| old.expires <= next_tick) {
                let totals = by_key.entry(old.key).or_default();
                totals.remove_oldest(old.value);
                checksum += totals.report();
            }
        }
        Ok(checksum)
    })?;
    Ok(sample.result(checksum))
}
