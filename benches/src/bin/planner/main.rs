//! A small planner, run many times: a robot works out how to deliver three things.

mod facts;
mod rules;

use std::process::ExitCode;

use fastrand::Rng;
use rete_bench::{Arguments, NO_SUCH_SIDE, Result, Sample, Side, lines};
use rete_runtime::Engine;

use facts::{Door, Locker, NONE, Order, Robot, Thing};
use rules::Planner;

const ROOMS: u32 = 8;
const LOOSE: u32 = 10;
const LOCKED: u32 = 3;

struct Warehouse {
    robot: Robot,
    things: Vec<Thing>,
    lockers: Vec<Locker>,
    doors: Vec<Door>,
    orders: Vec<Order>,
}

impl Warehouse {
    /// Keys, switches and the things under others have lower numbers than what needs them, so there is always a plan.
    fn generate(random: &mut Rng) -> Self {
        let mut things = Vec::<Thing>::new();
        for name in 1..=LOOSE {
            let under = things.last().filter(|_| random.u32(..3) == 0);
            let (at, on) = under.map_or((random.u32(1..=ROOMS), NONE), |under| (under.at, under.name));
            things.push(Thing { name, at, on });
        }
        let locked = LOOSE + 1..=LOOSE + LOCKED;
        things.extend(locked.clone().map(|name| Thing { name, at: NONE, on: NONE }));
        let locker = |holds| Locker { at: random.u32(1..=ROOMS), holds, key: random.u32(holds - 3..holds) };
        let lockers = locked.map(locker).collect();
        let doors = (5..=ROOMS).map(|room| Door { room, switch: random.u32(1..room), open: false }).collect();
        let order = |rank| Order { rank, what: random.u32(5..=LOOSE + LOCKED), place: random.u32(1..=ROOMS) };
        let orders = (1..=3).map(order).collect();
        Self { robot: Robot { at: 1, holding: NONE, charge: 40 }, things, lockers, doors, orders }
    }

    fn input(&self) -> String {
        let Self { robot, things, lockers, doors, orders } = self;
        [lines(&[robot]), lines(things), lines(lockers), lines(doors), lines(orders), "run".into()].concat()
    }
}

fn main() -> ExitCode {
    rete_bench::main(|Arguments { run }| {
        let mut random = Rng::with_seed(1);
        let all = Vec::from_iter((0..run.size.unwrap_or(2_000)).map(|_| Warehouse::generate(&mut random)));
        match run.side {
            Side::Rules => Ok(plan(&all)?.to_string()),
            Side::Input => Ok(Vec::from_iter(all.iter().map(Warehouse::input)).join("\n")),
            _ => Err(NO_SUCH_SIDE.into()),
        }
    })
}

fn plan(all: &[Warehouse]) -> Result<Sample> {
    let mut engine = Engine::new(Planner { checksum: 0 });
    let (sample, fired) = Sample::measure(|| {
        let mut fired = 0;
        for Warehouse { robot, things, lockers, doors, orders } in all {
            engine.insert(*robot);
            engine.extend(things.iter().copied());
            engine.extend(lockers.iter().copied());
            engine.extend(doors.iter().copied());
            engine.extend(orders.iter().copied());
            fired += engine.run()?.fired;
            engine.reset();
        }
        Ok(fired)
    })?;
    Ok(sample.result(engine.state().checksum).work(fired))
}
