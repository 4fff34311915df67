//! A puzzle solver in phases: it strikes out candidates in a Sudoku with clues, by ever harder techniques.

mod facts;
mod rules;

use std::{array, process::ExitCode};

use fastrand::Rng;
use rete_bench::{Arguments, NO_SUCH_SIDE, Result, Sample, Side, lines};
use rete_runtime::Engine;

use facts::{Cell, Clue, Digit, Kind, Phase, Step};
use rules::Solver;

const START: Phase = Phase { is: Step::Expand, rank: 1 };

struct Puzzle {
    cells: Vec<Cell>,
    clues: Vec<Clue>,
}

fn digits() -> [Digit; 9] {
    array::from_fn(|at| Digit { value: at as u32 + 1 })
}

/// A regular solution, with its digits, its rows and its columns shuffled.
fn solution(random: &mut Rng) -> [u32; 81] {
    let [rows, columns] = [(); 2].map(|()| {
        let mut bands = [[0, 1, 2], [3, 4, 5], [6, 7, 8]];
        bands.iter_mut().for_each(|band| random.shuffle(band));
        random.shuffle(&mut bands);
        bands.concat()
    });
    let mut digits = digits();
    random.shuffle(&mut digits);
    array::from_fn(|id| digits[(rows[id / 9] * 3 + rows[id / 9] / 3 + columns[id % 9]) % 9].value)
}

/// One of the clues that hold of two cells.
fn clue(random: &mut Rng, solution: &[u32; 81]) -> Clue {
    let (a, b) = (random.u32(..80), random.u32(1..9));
    let b = a / 9 * 9 + (a + b) % 9;
    let (x, y) = (solution[a as usize], solution[b as usize]);
    let all = [
        (x < y, Kind::Less, 0),
        (x + 1 == y, Kind::Next, 0),
        (x * 2 == y, Kind::Double, 0),
        (true, Kind::Sum, x + y),
        (true, Kind::Product, x * y),
        (x < y, Kind::Gap, y.abs_diff(x)),
        (x.abs_diff(y) > 3, Kind::Apart, 4),
        (x % 2 == y % 2, Kind::Parity, 0),
        (x < 5, Kind::Most, 4),
        (x > 5, Kind::Least, 6),
        (true, if x % 2 == 0 { Kind::Even } else { Kind::Odd }, 0),
    ];
    let true_ones = Vec::from_iter(all.into_iter().filter(|&(holds, ..)| holds));
    let (_, kind, number) = true_ones[random.usize(..true_ones.len())];
    Clue { kind, a, b, number }
}

impl Puzzle {
    fn generate(random: &mut Rng) -> Self {
        let solution = solution(random);
        let cell = |id: u32| {
            let given = if random.u32(..10) < 3 { solution[id as usize] } else { 0 };
            Cell { id, row: id / 9, column: id % 9, block: id / 27 * 3 + id % 9 / 3, given }
        };
        Self { cells: (0..81).map(cell).collect(), clues: (0..14).map(|_| clue(random, &solution)).collect() }
    }

    fn input(&self) -> String {
        [lines(&digits()), lines(&self.cells), lines(&self.clues), lines(&[START]), "run".into()].concat()
    }
}

fn main() -> ExitCode {
    rete_bench::main(|Arguments { run }| {
        let mut random = Rng::with_seed(1);
        let all = Vec::from_iter((0..run.size.unwrap_or(10)).map(|_| Puzzle::generate(&mut random)));
        match run.side {
            Side::Rules => Ok(solve(&all)?.to_string()),
            Side::Input => Ok(Vec::from_iter(all.iter().map(Puzzle::input)).join("\n")),
            _ => Err(NO_SUCH_SIDE.into()),
        }
    })
}

fn solve(all: &[Puzzle]) -> Result<Sample> {
    let mut engine = Engine::new(Solver { checksum: 0 });
    let (sample, fired) = Sample::measure(|| {
        let mut fired = 0;
        for Puzzle { cells, clues } in all {
            engine.extend(digits());
            engine.extend(cells.iter().copied());
            engine.extend(clues.iter().copied());
            engine.insert(START);
            fired += engine.run()?.fired;
            engine.reset();
        }
        Ok(fired)
    })?;
    Ok(sample.result(engine.state().checksum).work(fired))
}
