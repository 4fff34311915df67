//! A Sudoku with clues between its cells. Cells, rows, columns and blocks are numbered from 0.

use rete_runtime::Fact;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Expand,
    Search,
    Eliminate,
    Report,
}

/// Techniques up to `rank` are tried. After any success it starts again with the simplest.
#[derive(Fact, Clone, Copy, Debug)]
pub struct Phase {
    pub is: Step,
    pub rank: u32,
}

#[derive(Fact, Clone, Copy, Debug)]
pub struct Digit {
    pub value: u32,
}

/// `given` is 0 if it is blank.
#[derive(Fact, Clone, Copy, Debug)]
pub struct Cell {
    pub id: u32,
    pub row: u32,
    pub column: u32,
    pub block: u32,
    pub given: u32,
}

/// A digit that a cell may still have.
#[derive(Fact, Clone, Copy, Debug)]
pub struct Maybe {
    pub id: u32,
    pub row: u32,
    pub column: u32,
    pub block: u32,
    pub value: u32,
}

/// One that it has been found not to have.
#[derive(Fact, Clone, Copy, Debug)]
pub struct Strike {
    pub id: u32,
    pub value: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Less,
    Next,
    Double,
    Sum,
    Product,
    Gap,
    Apart,
    Parity,
    Most,
    Least,
    Odd,
    Even,
}

/// What holds of the digits in cells `a` and `b`, or in `a` alone.
#[derive(Fact, Clone, Copy, Debug)]
pub struct Clue {
    pub kind: Kind,
    pub a: u32,
    pub b: u32,
    pub number: u32,
}
