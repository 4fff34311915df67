//! Each way to use an engine besides `run`, on one small service at a given size.

use std::{hint::black_box, process::ExitCode, thread, time::Instant};

use rete_bench::{Arguments, NO_SUCH_SIDE, Result, Sample, Side};
use rete_runtime::{Engine, Fact, UnknownTypes, rules};
use serde::{Deserialize, Serialize};

/// How many times each call is made that does not go through all facts.
const CALLS: u32 = 20_000;

#[derive(Fact, Clone, Debug, Serialize, Deserialize)]
struct Account {
    #[fact(key)]
    id: u32,
    sponsor: u32,
    name: String,
}

#[derive(Fact, Clone, Copy, Debug, Serialize, Deserialize)]
struct Payment {
    account: u32,
    cents: u64,
}

#[derive(Fact, Clone, Debug, Serialize, Deserialize)]
#[fact(set)]
struct Watched(u32);

#[derive(Fact, Clone, Debug, Serialize, Deserialize)]
#[fact(set)]
struct Level {
    account: u32,
    level: u32,
}

rules! {
    #[derive(Clone)]
    struct Bank { checksum: u64 }
    backward Level { account };

    rule watch { let total: u64 = sum(cents) over Payment { account, cents } by account, if total > 2_000 => infer Watched(account) }
    rule review { Payment { account, cents: > 900 }, Account { id: account, name }, not Watched(account) => self.checksum += name.len() as u64 }

    rule founder { Account { id: account, sponsor: account } => infer Level { account, level: 0 } }
    rule sponsored {
        Account { id: account, sponsor, sponsor: != account },
        Level { account: sponsor, level },
        => infer Level { account, level: level + 1 }
    }

    query payments(account: u32) -> Vec<u64> { Payment { account, cents } => cents }
    query level(account: u32) -> Option<u32> { Level { account, level } => level }
}

fn main() -> ExitCode {
    rete_bench::main(|Arguments { run }| match run.side {
        Side::Rules => Ok(measure(run.size.unwrap_or(100_000))?.to_string()),
        _ => Err(NO_SUCH_SIDE.into()),
    })
}

/// The seconds that a job takes, on average.
fn time<T>(times: u32, mut job: impl FnMut(u32) -> Result<T>) -> Result<f64> {
    let start = Instant::now();
    (0..times).try_for_each(|at| job(at).map(|value| drop(black_box(value))))?;
    Ok(start.elapsed().as_secs_f64() / f64::from(times))
}

/// A fifth of the facts are accounts, each at most three sponsors from a founder.
fn measure(facts: u32) -> Result<Sample> {
    let (mut random, count, rounds) = (fastrand::Rng::with_seed(1), facts / 5, 200_000_u32.div_ceil(facts));
    let accounts = Vec::from_iter((0..count).map(|id| Account {
        id,
        sponsor: id - u32::from(id % 4 > 0),
        name: format!("account {id}"),
    }));
    let payments =
        Vec::from_iter((count..facts).map(|_| Payment { account: random.u32(..count), cents: random.u64(..1_000) }));
    let opened = || {
        let mut engine = Engine::new(Bank { checksum: 0 });
        engine.extend(accounts.iter().cloned());
        engine
    };
    let load = || {
        let mut engine = opened();
        engine.extend(payments.iter().copied());
        engine.run()?;
        Ok(engine)
    };
    let one_by_one = |_| {
        let mut engine = opened();
        payments.iter().try_for_each(|&payment| {
            engine.insert(payment);
            engine.run().map(drop)
        })?;
        Ok(engine)
    };
    let live = |_| {
        let (mut live, sender) = opened().live(1_024);
        thread::scope(|scope| {
            scope.spawn(|| {
                let sender = sender;
                payments.iter().all(|&payment| sender.insert(payment).is_ok())
            });
            Ok(live.run()?)
        })
    };

    let (sample, mut engine) = Sample::measure(load)?;
    let (watched, snapshot) =
        (Vec::from_iter(engine.entries::<Watched>().map(|(handle, _)| handle)), engine.snapshot()?);
    let restore = |_| Ok(Engine::from_snapshot(Bank { checksum: 0 }, &snapshot, UnknownTypes::Refuse)?);
    let account = |at: u32| at.wrapping_mul(7_919) % count;
    Ok(sample
        .result(engine.state().checksum)
        .with("load", time(rounds, |_| load())?)
        .with("one by one", time(rounds, one_by_one)?)
        .with("live", time(rounds, live)?)
        .with("clone", time(rounds, |_| Ok(engine.clone()))?)
        .with("snapshot", time(rounds, |_| Ok(engine.snapshot()?))?)
        .with("restore", time(rounds, restore)?)
        .with("query", time(CALLS, |at| Ok(engine.query()?.payments(account(at))))?)
        .with("prove", time(CALLS, |at| Ok(engine.prove().level(account(at))?))?)
        .with("why", time(CALLS, |at| Ok(engine.why(watched[at as usize % watched.len()])?))?))
}
