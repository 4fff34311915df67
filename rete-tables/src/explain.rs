//! Says which rows a lookup gives, or why it gives none.

use std::fmt::{self, Display};

use crate::{
    error::{Line, write_list},
    loaded::Loaded,
    positions::contains,
    source::Column,
    value::is_dash,
};

/// A miss shows at most this many rows.
const NEAREST: usize = 3;
/// An explanation prints this many rows, or all with `{:#}`.
const PRINTED_ROWS: usize = 10;

/// What [`Table::explain`](crate::Table::explain) gives. It prints a row on each line.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Explanation {
    /// The row that wins. Under a policy in which every row counts, all that fit, in its order.
    pub rows: Vec<Row>,
    /// If no row fits, up to three of those with the fewest cells that fail.
    pub nearest: Vec<Miss>,
    /// If no row fits and DMN gives a default, its outputs.
    pub default: Option<Vec<Cell>>,
}

/// A row, as it is written.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Row {
    /// Its number in the spreadsheet. In DMN it is the number of the rule.
    pub number: u32,
    /// Its input cells.
    pub inputs: Vec<Cell>,
    /// Its output cells.
    pub outputs: Vec<Cell>,
}

/// A cell, as it is written.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cell {
    /// The header of its column.
    pub header: String,
    /// What it holds.
    pub text: String,
}

/// A row that does not fit.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Miss {
    /// The row.
    pub row: Row,
    /// Its cells that the input fails.
    pub failed: Vec<Cell>,
}

fn cells(columns: &[Column], at: usize) -> Vec<Cell> {
    columns.iter().map(|column| Cell { header: column.header.clone(), text: column.cell(at).into() }).collect()
}

fn shown_row<In, Out>(table: &Loaded<In, Out>, row: usize) -> Row {
    let (source, at) = (&table.source, table.order[row] as usize);
    Row { number: source.rows[at], inputs: cells(&source.inputs, at), outputs: cells(&source.outputs, at) }
}

/// Explains a lookup that gives the first row, or else all.
pub(crate) fn explain<In, Out>(table: &Loaded<In, Out>, positions: &[u32], wants_first: bool) -> Explanation {
    let hits = table.index.hits(positions.to_vec()).take(if wants_first { 1 } else { usize::MAX });
    let rows = Vec::from_iter(hits.map(|row| shown_row(table, row)));
    if !rows.is_empty() {
        return Explanation { rows, nearest: Vec::new(), default: None };
    }
    let fails =
        |row| table.inputs.iter().zip(positions).map(move |(input, &position)| !contains(input.set(row), position));
    let failures = Vec::from_iter((0..table.order.len()).map(|row| fails(row).filter(|&fails| fails).count()));
    let fewest = failures.iter().min();
    let mut nearest = Vec::from_iter((0..failures.len()).filter(|&row| Some(&failures[row]) == fewest));
    // Of those, the rows that pass the most tests.
    nearest.sort_by_cached_key(|&row| table.inputs.iter().filter(|input| input.set(row) == [input.anything]).count());
    let nearest = nearest.into_iter().take(NEAREST).map(|at| {
        let row = shown_row(table, at);
        let failed = row.inputs.iter().zip(fails(at)).filter(|&(_, fails)| fails).map(|(cell, _)| cell.clone());
        Miss { failed: failed.collect(), row }
    });
    let default = table.default(positions).map(|at| cells(&table.source.outputs, at));
    Explanation { rows, nearest: nearest.collect(), default }
}

impl Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.header.is_empty() {
            write!(f, "{} ", Line(&self.header, 60))?;
        }
        write!(f, "`{}`", Line(if self.text.is_empty() { "-" } else { &self.text }, 200))
    }
}

impl Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut tests = self.inputs.iter().filter(|cell| !cell.text.is_empty() && !is_dash(&cell.text)).peekable();
        write!(f, "row {} ({}", self.number, if tests.peek().is_none() { "any input" } else { "" })?;
        write_list(f, tests, ", ")?;
        f.write_str(" => ")?;
        write_list(f, self.outputs.iter().filter(|cell| !cell.text.is_empty()), ", ")?;
        f.write_str(")")
    }
}

impl Display for Miss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "row {} needs ", self.row.number)?;
        write_list(f, &self.failed, " and ")
    }
}

impl Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let printed = if f.alternate() { self.rows.len() } else { self.rows.len().min(PRINTED_ROWS) };
        write_list(f, &self.rows[..printed], "\n")?;
        if printed < self.rows.len() {
            write!(f, "\nand {} more", self.rows.len() - printed)?;
        } else if self.rows.is_empty() {
            f.write_str("no row fits")?;
        }
        if let Some(default) = &self.default {
            f.write_str(", so the default gives ")?;
            write_list(f, default, ", ")?;
        }
        self.nearest.iter().try_for_each(|miss| write!(f, "\n{miss}"))
    }
}
