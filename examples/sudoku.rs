//! Solves sudokus as a person would, by named techniques and with no guessing, and prints each step.
//!
//! `cargo run --example sudoku` solves three hard ones. To give your own, add `-- PUZZLE`: 81 cells in reading
//! order, with `.` for an empty one.

#[path = "sudoku/grid.rs"]
mod grid;

use std::{collections::BTreeSet, fmt, process::ExitCode};

use grid::{Cell, Grid, Unit};
use rete_runtime::{Engine, Error, Fact, rules};

const PUZZLES: [&str; 3] = [
    "...1.45.......5.89..7...1..47..6..5....8.2....3..5..96..8...3..92.5.......42.7...",
    "5...8..3.9..7..6..8....9..5.9.3....6..6.7.1..3....1.4.6..8....2..3..5..9.5..3...1",
    "1.....3.9...39.14..2.....8...94...3....2.5....6...17...8.....7..96.83...5.1.....3",
];

/// A pencil mark: the digit may still go in the cell.
#[derive(Fact, Debug)]
struct Mark {
    cell: Cell,
    digit: u8,
}

/// What a technique found: that a cell is, or is not, a digit.
#[derive(Fact, Debug, Clone)]
struct Step {
    cell: Cell,
    digit: u8,
    is: bool,
    technique: &'static str,
    reason: String,
}

/// The digits that a cell can still have.
#[derive(Fact, Debug)]
#[fact(set)]
struct Options {
    cell: Cell,
    digits: Vec<u8>,
}

/// The cells of a unit in which a digit can still go.
#[derive(Fact, Debug)]
#[fact(set)]
struct Places {
    unit: Unit,
    digit: u8,
    cells: Vec<Cell>,
}

/// The columns at which a digit can still go in a row, or the rows at which it can in a column.
#[derive(Fact, Debug)]
#[fact(set)]
struct Crossings {
    line: Unit,
    digit: u8,
    at: Vec<Unit>,
}

/// A cell that is one digit or the other. It is there both ways round.
#[derive(Fact, Debug)]
#[fact(set)]
struct Pair(Cell, u8, u8);

/// A digit that is in one cell or the other. It is there both ways round.
#[derive(Fact, Debug)]
#[fact(set)]
struct Link(u8, Cell, Cell);

/// If `start` is not `unless`, then `end` is `digit`.
#[derive(Fact, Debug)]
#[fact(set)]
struct Chain {
    start: Cell,
    unless: u8,
    end: Cell,
    digit: u8,
}

rules! {
    struct Sudoku;

    // What a player sees in the pencil marks. The engine keeps it true as marks are rubbed out.

    rule options {
        let digits: Vec<u8> = collect(digit) over Mark { cell, digit } by cell,
        => infer Options { cell, digits: digits.clone() }
    }

    rule places {
        let cells: Vec<Cell> = collect(cell) over { Mark { cell, digit }, for unit in cell.units() } by (unit, digit),
        => infer Places { unit, digit, cells: cells.clone() }
    }

    rule crossings {
        let at: Vec<Unit> = collect(across) over {
            Mark { cell, digit },
            for (line, across) in [(cell.row(), cell.column()), (cell.column(), cell.row())],
        } by (line, digit),
        => infer Crossings { line, digit, at: at.clone() }
    }

    rule pairs { Options { cell, digits: [x, y] } => infer Pair(cell, x, y), Pair(cell, y, x) }

    rule links { Places { digit, cells: [a, b] } => infer Link(digit, a, b), Link(digit, b, a) }

    rule chain_starts { Pair(cell, unless, digit) => infer Chain { start: cell, unless, end: cell, digit } }

    rule chain_grows {
        Chain { start, unless, end: last, digit: taken },
        Pair(end, taken, digit) if end.sees(last),
        => infer Chain { start, unless, end, digit }
    }

    // Bookkeeping comes first, so every technique sees clean marks.

    rule clash {
        Step { cell: a, digit, is: true },
        Step { cell: b, digit, is: true } if a.sees(b),
        => return Err(format!("the puzzle has no solution: {a} and {b} are both {digit}").into())
    }

    rule rub_out {
        Step { cell, digit, is: false },
        mark @ Mark { cell, digit },
        => retract!(mark)
    }

    rule ink_in {
        Step { cell, digit, is: true },
        either { mark @ Mark { cell } } or { mark @ Mark { cell: peer, digit } if peer.sees(cell) },
        => retract!(mark)
    }

    rule dead_end {
        for cell in Cell::all(),
        not Mark { cell },
        not Step { cell, is: true },
        => return Err(format!("the puzzle has no solution: no digit fits {cell}").into())
    }

    // The techniques, easiest first. Rules are tried in the order written, so a hard one fires only when nothing easier can.

    rule naked_single {
        Options { cell, digits: [digit] },
        => insert!(Step::place(cell, digit, "naked single", "no other digit fits".into()))
    }

    rule hidden_single {
        Places { unit, digit, cells: [cell] },
        => insert!(Step::place(cell, digit, "hidden single", format!("{unit} has no other place for it")))
    }

    /// In a block the digit lies on one line, so the rest of that line cannot have it.
    rule pointing {
        Places { unit: block @ Unit::Block(_), digit, cells: cells @ [first, ..] },
        for line in [first.row(), first.column()],
        forall { for cell in cells => if cell.is_in(line) },
        mark @ Mark { cell, digit } if cell.is_in(line) && !cell.is_in(block),
        => insert!(Step::strike(mark, "pointing", format!("{block} has it in {line}")))
    }

    /// On a line the digit lies in one block, so the rest of that block cannot have it.
    rule claiming {
        Places { unit: line @ (Unit::Row(_) | Unit::Column(_)), digit, cells: cells @ [first, ..] },
        let block = first.block(),
        forall { for cell in cells => if cell.is_in(block) },
        mark @ Mark { cell, digit } if cell.is_in(block) && !cell.is_in(line),
        => insert!(Step::strike(mark, "claiming", format!("{line} has it in {block}")))
    }

    /// Two cells share two digits, so no cell that sees both can have either.
    rule naked_pair {
        Pair(a, x, y),
        Pair(b, x, y) if a < b && a.sees(b),
        mark @ Mark { cell, digit: x } if cell.sees_all([a, b]),
        => insert!(Step::strike(mark, "naked pair", format!("{a} and {b} share {x} and {y}")))
    }

    /// Two digits have the same two places, so those cells can have no other.
    rule hidden_pair {
        Places { unit, digit: x, cells: [a, b] },
        Places { unit, digit: y @ > x, cells: [a, b] },
        for cell in [a, b],
        mark @ Mark { cell, digit } if digit != x && digit != y,
        => insert!(Step::strike(mark, "hidden pair", format!("{unit} needs {a} and {b} for {x} and {y}")))
    }

    rule naked_triple {
        Options { cell: a, digits: of_a } if of_a.len() <= 3,
        Options { cell: b @ > a, digits: of_b } if of_b.len() <= 3 && b.sees(a),
        Options { cell: c @ > b, digits: of_c } if of_c.len() <= 3 && c.sees_all([a, b]),
        let Some(digits) = three_in([of_a, of_b, of_c]),
        for digit in digits,
        mark @ Mark { cell, digit } if cell.sees_all([a, b, c]),
        => insert!(Step::strike(mark, "naked triple", format!("{a}, {b} and {c} share {digits:?}")))
    }

    rule hidden_triple {
        Places { unit, digit: x, cells: of_x } if of_x.len() <= 3,
        Places { unit, digit: y @ > x, cells: of_y } if of_y.len() <= 3,
        Places { unit, digit: z @ > y, cells: of_z } if of_z.len() <= 3,
        let Some(cells) = three_in([of_x, of_y, of_z]),
        for cell in cells,
        mark @ Mark { cell, digit } if ![x, y, z].contains(&digit),
        => insert!(Step::strike(mark, "hidden triple", format!("{unit} needs {cells:?} for {x}, {y} and {z}")))
    }

    /// Two rows have the digit in the same two columns, so no other row has it there. Or the other way round.
    rule x_wing {
        Crossings { line: a, digit, at: [left, right] },
        Crossings { line: b @ > a, digit, at: [left, right] },
        for unit in [left, right],
        mark @ Mark { cell, digit } if cell.is_in(unit) && !cell.is_in(a) && !cell.is_in(b),
        => insert!(Step::strike(mark, "X-wing", format!("{a} and {b} have it in {left} and {right}")))
    }

    /// The same with three rows and three columns.
    rule swordfish {
        Crossings { line: a, digit, at: of_a } if of_a.len() <= 3,
        Crossings { line: b @ > a, digit, at: of_b } if of_b.len() <= 3,
        Crossings { line: c @ > b, digit, at: of_c } if of_c.len() <= 3,
        let Some(units) = three_in([of_a, of_b, of_c]),
        for unit in units,
        mark @ Mark { cell, digit } if cell.is_in(unit) && !cell.is_in(a) && !cell.is_in(b) && !cell.is_in(c),
        => insert!(Step::strike(mark, "swordfish", format!("{a}, {b} and {c} have it in {units:?}")))
    }

    /// The inner ends of two links see each other, so the digit is at one of the outer ends.
    rule turbot_fish {
        Link(digit, a, b),
        Link(digit, c, d) if c.sees(b),
        mark @ Mark { cell, digit } if cell.sees_all([a, d]),
        => insert!(Step::strike(mark, "turbot fish", format!("{b} sees {c}, so it is in {a} or {d}")))
    }

    /// Whichever digit the pivot has, one of its wings is `z`.
    rule xy_wing {
        Pair(pivot, x, y),
        Pair(left, x, z) if left.sees(pivot),
        Pair(right, y, z) if right.sees(pivot),
        mark @ Mark { cell, digit: z } if cell.sees_all([left, right]),
        => insert!(Step::strike(mark, "XY-wing", format!("{pivot} puts it in {left} or {right}")))
    }

    /// The same, but the pivot can be `z` too.
    rule xyz_wing {
        Options { cell: pivot, digits: [p, q, r] },
        for (x, y, z) in [(p, q, r), (p, r, q), (q, r, p)],
        Pair(left, x, z) if left.sees(pivot),
        Pair(right, y, z) if right.sees(pivot),
        mark @ Mark { cell, digit: z } if cell.sees_all([pivot, left, right]),
        => insert!(Step::strike(mark, "XYZ-wing", format!("it is in {pivot}, {left} or {right}")))
    }

    /// A link keeps two like pairs from both being `y`, so one of them is `x`.
    rule w_wing {
        Pair(a, x, y),
        Pair(b @ > a, x, y),
        Link(y, c, d) if c.sees(a) && d.sees(b),
        mark @ Mark { cell, digit: x } if cell.sees_all([a, b]),
        => insert!(Step::strike(mark, "W-wing", format!("{y} is in {c} or {d}, so it is in {a} or {b}")))
    }

    rule xy_chain {
        Chain { start, unless: digit, end, digit },
        mark @ Mark { cell, digit } if cell.sees_all([start, end]),
        => insert!(Step::strike(mark, "XY-chain", format!("a chain of pairs puts it in {start} or {end}")))
    }
}

/// The values in three lists, if they have only three between them.
fn three_in<T: Ord + Copy>(lists: [&Vec<T>; 3]) -> Option<[T; 3]> {
    Vec::from_iter(BTreeSet::from_iter(lists.into_iter().flatten().copied())).try_into().ok()
}

impl Step {
    fn place(cell: Cell, digit: u8, technique: &'static str, reason: String) -> Self {
        Self { cell, digit, is: true, technique, reason }
    }

    fn strike(mark: &Mark, technique: &'static str, reason: String) -> Self {
        Self { cell: mark.cell, digit: mark.digit, is: false, technique, reason }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { cell, digit, is, technique, reason } = self;
        write!(f, "{technique:<14}{cell} {} {digit}: {reason}", if *is { '=' } else { '≠' })
    }
}

/// Takes a puzzle as far as the techniques go, and gives the steps.
fn solve(grid: &mut Grid) -> Result<Vec<Step>, Error> {
    let givens: Vec<(Cell, u8)> = grid.filled().collect();
    let marks = Cell::all().flat_map(|cell| (1..=9).map(move |digit| Mark { cell, digit }));
    let is_ruled_out = |mark: &Mark| {
        givens.iter().any(|&(cell, digit)| mark.cell == cell || mark.digit == digit && mark.cell.sees(cell))
    };

    let mut engine = Engine::new(Sudoku);
    engine.extend(givens.iter().map(|&(cell, digit)| Step::place(cell, digit, "given", String::new())));
    engine.extend(marks.filter(|mark| !is_ruled_out(mark)));
    engine.run()?;

    let steps: Vec<Step> = engine.facts().skip(givens.len()).cloned().collect();
    steps.iter().filter(|step| step.is).for_each(|step| grid.set(step.cell, step.digit));
    Ok(steps)
}

fn show(puzzle: &str) -> Result<(), Box<dyn std::error::Error>> {
    let mut grid = Grid::parse(puzzle)?;
    println!("{grid}");
    solve(&mut grid)?.iter().for_each(|step| println!("{step}"));
    println!("\n{grid}");
    match 81 - grid.filled().count() {
        0 => Ok(()),
        open => {
            Err(format!("{open} cells are left: the puzzle needs a harder technique, or has no one solution").into())
        }
    }
}

fn main() -> ExitCode {
    let own: String = std::env::args().skip(1).collect();
    let outcome = if own.is_empty() { PUZZLES.into_iter().try_for_each(show) } else { show(&own) };
    outcome.inspect_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grid(start: &str) -> Grid {
        Grid::parse(&format!("{start:.<81}")).unwrap()
    }

    #[test]
    fn the_puzzles_are_solved_and_need_every_technique() {
        let mut techniques = BTreeSet::new();
        for puzzle in PUZZLES {
            let mut solution = grid(puzzle);
            techniques.extend(solve(&mut solution).unwrap().iter().map(|step| step.technique));
            let cells: Vec<_> = solution.filled().collect();
            assert_eq!(cells.len(), 81);
            assert!(grid(puzzle).filled().all(|given| cells.contains(&given)));
            assert!(cells.iter().all(|&(a, x)| cells.iter().all(|&(b, y)| x != y || !a.sees(b))));
        }
        assert_eq!(techniques.len(), 15, "{techniques:?}");
    }

    #[test]
    fn the_easiest_technique_goes_first() {
        let steps = solve(&mut grid("12345678.")).unwrap();
        assert_eq!(steps[0].to_string(), "naked single  r1c9 = 9: no other digit fits");
    }

    #[test]
    fn nothing_is_guessed() {
        assert!(solve(&mut grid("1")).unwrap().is_empty());
    }

    #[test]
    fn a_puzzle_with_no_solution_is_an_error() {
        let error = |start| solve(&mut grid(start)).unwrap_err().to_string();
        assert!(error("1...1").ends_with("r1c1 and r1c5 are both 1"));
        assert!(error("12345678.........9").ends_with("no digit fits r1c9"));
    }

    #[test]
    fn a_drawn_grid_reads_back_and_other_text_is_refused() {
        assert_eq!(Grid::parse(&grid(PUZZLES[0]).to_string().replace('\n', "\r\n")), Ok(grid(PUZZLES[0])));
        assert_eq!(Grid::parse("12x").unwrap_err(), "'x' is not a digit or a `.`");
        assert_eq!(Grid::parse("12.").unwrap_err(), "a puzzle has 81 cells, and this has 3");
    }
}
