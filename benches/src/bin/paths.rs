//! Shortest paths from one node of a random graph, from scratch and after changes to single links.

use std::{process::ExitCode, time::Instant};

use ascent::{Dual, ascent};
use rete_bench::{Arguments, NO_SUCH_SIDE, Result, Sample, Side, limits, quantile};
use rete_runtime::{Engine, Fact, rules};

const CHANGES: usize = 1_000;

#[derive(Fact, Clone, Copy)]
struct Link(u32, u32, u64);

#[derive(Fact)]
#[fact(set)]
struct Cost {
    node: u32,
    #[fact(min)]
    total: u64,
}

rules! {
    struct Routes;
    rule step { Cost { node: a, total }, Link(a, b, length) => infer Cost { node: b, total: total + length } }
}

ascent! {
    struct Lattice;
    relation link(u32, u32, u64);
    lattice cost(u32, Dual<u64>);
    cost(b, Dual(total + length)) <-- cost(a, ?Dual(total)), link(a, b, length);
}

fn main() -> ExitCode {
    rete_bench::main(|Arguments { run }| {
        let (mut random, count) = (fastrand::Rng::with_seed(1), run.size.unwrap_or(1_000_000));
        let links = (0..count).map(|at| Link(at / 5, random.u32(..count / 5), random.u64(..100)));
        let links = Vec::from_iter(links);
        match run.side {
            Side::Rules => Ok(with_rules(&links)?.to_string()),
            Side::Ascent => Ok(with_ascent(&links)?.to_string()),
            _ => Err(NO_SUCH_SIDE.into()),
        }
    })
}

fn with_rules(links: &[Link]) -> Result<Sample> {
    let mut engine = Engine::new(Routes);
    engine.set_limits(limits());
    let (sample, _) = Sample::measure(|| {
        engine.insert(Cost { node: 0, total: 0 });
        engine.extend(links.iter().copied());
        Ok(engine.run()?)
    })?;
    let handles = engine.entries::<Link>().map(|(handle, _)| handle).step_by(links.len().div_ceil(CHANGES));
    let mut times = Vec::new();
    for handle in Vec::from_iter(handles) {
        let start = Instant::now();
        let link = engine.take(handle)?;
        engine.run()?;
        engine.insert(link);
        engine.run()?;
        times.push(start.elapsed().as_secs_f64() / 2.0);
    }
    let (total, mean) =
        (engine.facts::<Cost>().map(|cost| cost.total).sum::<u64>(), times.iter().sum::<f64>() / times.len() as f64);
    Ok(sample.result(total).with("mean change", mean).with("worst change", quantile(&mut times, 1.0)))
}

fn with_ascent(links: &[Link]) -> Result<Sample> {
    let mut program = Lattice::default();
    let (sample, ()) = Sample::measure(|| {
        program.cost.push((0, Dual(0)));
        program.link.extend(links.iter().map(|&Link(a, b, length)| (a, b, length)));
        program.run();
        Ok(())
    })?;
    Ok(sample.result(program.cost.iter().map(|(_, Dual(total))| total).sum::<u64>()))
}
