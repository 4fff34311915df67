//! A top ten under changes to scores, one in ten of which brings a player into it.

use std::{collections::BTreeSet, process::ExitCode};

use rete_bench::{Arguments, NO_SUCH_SIDE, Result, Sample, Side};
use rete_runtime::{Engine, Fact, rules};

const CHANGES: u64 = 200_000;

#[derive(Fact)]
struct Player {
    #[fact(key)]
    id: u32,
    score: u64,
}

rules! {
    struct Board;
    rule leaders { highest(score, 10) over Player { id, score } => infer Leader(id) }
}

#[derive(Fact)]
#[fact(set)]
struct Leader(u32);

fn main() -> ExitCode {
    rete_bench::main(|Arguments { run }| {
        let (mut random, players) = (fastrand::Rng::with_seed(1), run.size.unwrap_or(100_000));
        let scores = Vec::from_iter((0..players).map(|_| random.u64(..1 << 40)));
        let changes = Vec::from_iter((0..CHANGES).map(|number| Player {
            id: random.u32(..players),
            score: if number % 10 == 0 { (1 << 40) + number } else { random.u64(..1 << 40) },
        }));
        match run.side {
            Side::Rules => Ok(with_rules(&scores, changes)?.to_string()),
            Side::Plain => Ok(by_hand(scores, changes)?.to_string()),
            _ => Err(NO_SUCH_SIDE.into()),
        }
    })
}

fn with_rules(scores: &[u64], changes: Vec<Player>) -> Result<Sample> {
    let mut engine = Engine::new(Board);
    engine.extend((0..).zip(scores).map(|(id, &score)| Player { id, score }));
    engine.run()?;
    let (sample, checksum) = Sample::measure(|| {
        changes.into_iter().try_fold(0, |checksum, player| {
            engine.insert(player);
            engine.run()?;
            Ok(checksum + engine.facts().map(|&Leader(id)| u64::from(id)).sum::<u64>())
        })
    })?;
    Ok(sample.result(checksum))
}

fn by_hand(mut scores: Vec<u64>, changes: Vec<Player>) -> Result<Sample> {
    let mut ranking = BTreeSet::from_iter(scores.iter().copied().zip(0_u32..));
    let (sample, checksum) = Sample::measure(|| {
        Ok(changes.into_iter().fold(0, |checksum, Player { id, score }| {
            ranking.remove(&(std::mem::replace(&mut scores[id as usize], score), id));
            ranking.insert((score, id));
            checksum + ranking.iter().rev().take(10).map(|&(_, id)| u64::from(id)).sum::<u64>()
        }))
    })?;
    Ok(sample.result(checksum))
}
