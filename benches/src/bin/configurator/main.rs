//! A configurator: it completes, checks, lays out, powers and prices an order for many machines.

mod facts;
mod rules;

use std::process::ExitCode;

use fastrand::Rng;
use rete_bench::{Arguments, NO_SUCH_SIDE, Result, Sample, Side, lines};
use rete_runtime::Engine;

use facts::Step::{Check, Complete, Mount, Place, Power, Quote, Remove, Total, Update};
use facts::{Clash, Kind, Line, Machine, Part, Phase, Replaced, Requires, Standard, State, Supply, Then};
use rules::Configurator;

const PARTS: u32 = 200;
const KINDS: [Kind; 4] = [Kind::Processor, Kind::Memory, Kind::Disk, Kind::Card];
const START: Phase = Phase { is: Update };

struct Order {
    steps: Vec<Then>,
    parts: Vec<Part>,
    standards: Vec<Standard>,
    replaced: Vec<Replaced>,
    requires: Vec<Requires>,
    clashes: Vec<Clash>,
    supplies: Vec<Supply>,
    machines: Vec<Machine>,
    asked: Vec<Line>,
}

impl Order {
    /// The first four parts are the standard ones, and the last twenty are out of date. A site has about 25 machines.
    fn generate(machines: u32, random: &mut Rng) -> Self {
        let steps = [Update, Complete, Check, Remove, Place, Total, Power, Mount, Quote];
        let part = |sku| {
            let (kind, slots) = (KINDS[sku as usize % 4], random.u32(1..=4));
            Part { sku, kind, slots, watts: random.u32(5..100), price: random.u32(20..900) }
        };
        let line = |machine, sku| Line { machine, sku, state: State::Asked, kind: Kind::Card, slots: 0 };
        let machine = |id, site| Machine { id, site, watts: 0, price: 0, supply: 0, rack: 0 };
        Self {
            steps: steps.windows(2).map(|pair| Then { done: pair[0], next: pair[1] }).collect(),
            parts: (0..PARTS).map(part).collect(),
            standards: (0..3).map(|sku| Standard { kind: KINDS[sku as usize], sku }).collect(),
            replaced: (PARTS - 20..PARTS).map(|sku| Replaced { sku, by: random.u32(4..PARTS - 20) }).collect(),
            requires: (10..PARTS)
                .step_by(3)
                .map(|sku| Requires { sku, needs: random.u32(4..sku.min(PARTS - 20)) })
                .collect(),
            clashes: (0..150).map(|_| Clash { keep: random.u32(4..100), drop: random.u32(100..PARTS) }).collect(),
            supplies: (1..=12).map(|size| Supply { watts: 150 * size, price: 40 * size }).collect(),
            machines: (1..=machines).map(|id| machine(id, random.u32(..machines.div_ceil(25)))).collect(),
            asked: (0..machines * 8).map(|at| line(at / 8 + 1, random.u32(4..PARTS))).collect(),
        }
    }

    fn input(&self) -> String {
        let catalogue = [lines(&self.steps), lines(&self.parts), lines(&self.standards), lines(&self.replaced)];
        let limits = [lines(&self.requires), lines(&self.clashes), lines(&self.supplies)];
        let order = [lines(&self.machines), lines(&self.asked), lines(&[START]), "run".into()];
        [catalogue.concat(), limits.concat(), order.concat()].concat()
    }
}

fn main() -> ExitCode {
    rete_bench::main(|Arguments { run }| {
        let order = Order::generate(run.size.unwrap_or(1_000), &mut Rng::with_seed(1));
        match run.side {
            Side::Rules => Ok(configure(order)?.to_string()),
            Side::Input => Ok(order.input()),
            _ => Err(NO_SUCH_SIDE.into()),
        }
    })
}

fn configure(order: Order) -> Result<Sample> {
    let mut engine = Engine::new(Configurator { checksum: 0 });
    let (sample, fired) = Sample::measure(|| {
        engine.extend(order.steps);
        engine.extend(order.parts);
        engine.extend(order.standards);
        engine.extend(order.replaced);
        engine.extend(order.requires);
        engine.extend(order.clashes);
        engine.extend(order.supplies);
        engine.extend(order.machines);
        engine.extend(order.asked);
        engine.insert(START);
        Ok(engine.run()?.fired)
    })?;
    Ok(sample.result(engine.state().checksum).work(fired))
}
