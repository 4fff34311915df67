//! A game's frames: every entity moves, and close pairs in a cell of the grid are found.

use std::process::ExitCode;

use rete_bench::{Arguments, NO_SUCH_SIDE, Result, Sample, Side};
use rete_runtime::{Engine, Fact, rules};

const FRAMES: u64 = 100;
const CELL: i32 = 16;

#[derive(Fact, Clone, Copy)]
struct Entity {
    id: u32,
    x: i32,
    y: i32,
    velocity: (i32, i32),
    cell: u32,
}

impl Entity {
    /// Moves on a square of `cells` by `cells` whose sides wrap round.
    fn advance(&mut self, cells: i32) {
        self.x = (self.x + self.velocity.0).rem_euclid(cells * CELL);
        self.y = (self.y + self.velocity.1).rem_euclid(cells * CELL);
        self.cell = (self.y / CELL * cells + self.x / CELL) as u32;
    }
}

fn close(dx: i32, dy: i32) -> bool {
    dx * dx + dy * dy < 25
}

rules! {
    struct World { checksum: u64 }

    rule touch {
        Entity { id: a, cell, x: x1, y: y1 },
        Entity { id: b, cell, x: x2, y: y2 } if a < b && close(x1 - x2, y1 - y2),
        => self.checksum += u64::from(a ^ b)
    }
}

fn main() -> ExitCode {
    rete_bench::main(|Arguments { run }| measure(run.side, run.size.unwrap_or(10_000)))
}

/// There is about one entity for each cell.
fn measure(side: Side, count: u32) -> Result<String> {
    let cells = count.isqrt() as i32;
    let mut random = fastrand::Rng::with_seed(1);
    let speed = |random: &mut fastrand::Rng| [-3, -2, -1, 1, 2, 3][random.u32(..6) as usize];
    let entities = (0..count).map(|id| Entity {
        id,
        x: random.i32(0..cells * CELL),
        y: random.i32(0..cells * CELL),
        velocity: (speed(&mut random), speed(&mut random)),
        cell: 0,
    });
    let entities: Vec<_> = entities.collect();
    match side {
        Side::Rules => Ok(with_rules(&entities, cells)?.to_string()),
        Side::Plain => Ok(by_hand(&entities, cells)?.to_string()),
        _ => Err(NO_SUCH_SIDE.into()),
    }
}

fn with_rules(entities: &[Entity], cells: i32) -> Result<Sample> {
    let mut engine = Engine::new(World { checksum: 0 });
    let (sample, work) = Sample::measure(|| {
        let handles: Vec<_> = entities.iter().map(|&e| engine.insert(e)).collect();
        let mut work = FRAMES * entities.len() as u64;
        for _ in 0..FRAMES {
            for &handle in &handles {
                engine.modify(handle, |entity| entity.advance(cells))?;
            }
            work += engine.run()?.fired;
        }
        Ok(work)
    })?;
    Ok(sample.result(engine.state().checksum).work(work))
}

fn by_hand(entities: &[Entity], cells: i32) -> Result<Sample> {
    let (sample, checksum) = Sample::measure(|| {
        let mut entities = entities.to_vec();
        let mut grid = vec![Vec::<Entity>::new(); (cells * cells) as usize];
        let mut checksum = 0;
        for _ in 0..FRAMES {
            grid.iter_mut().for_each(Vec::clear);
            for entity in &mut entities {
                entity.advance(cells);
                let cell = &mut grid[entity.cell as usize];
                for other in cell.iter() {
                    if close(other.x - entity.x, other.y - entity.y) {
                        checksum += u64::from(other.id ^ entity.id);
                    }
                }
                cell.push(*entity);
            }
        }
        Ok(checksum)
    })?;
    Ok(sample.result(checksum))
}
