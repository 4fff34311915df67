//! Reads the values of one column, in the light of what its other cells and the file show.

use std::borrow::Cow;

use super::{
    Kind, date,
    number::{self, Style},
    text::{check_bare, is_dash, is_formula_error, unquote},
};
use crate::{
    error::Quoted,
    names,
    source::{Column, Notation},
};

/// Turns the values of one column into their plain spelling.
#[derive(Clone, Copy)]
pub struct Reader {
    pub kind: Kind,
    pub notation: Notation,
    style: Style,
    day_first: Option<bool>,
}

/// The one thing that all the evidence says, if there is any.
fn unanimous<T: PartialEq>(mut evidence: impl Iterator<Item = T>) -> Option<T> {
    evidence.next().filter(|first| evidence.all(|other| other == *first))
}

/// Whether a workbook holds a cell as a number. That is given a decimal point, however it was typed.
fn is_stored_number(notation: Notation, cell: &str) -> bool {
    notation == Notation::Workbook && number::is_plain(cell.trim_end_matches('%'))
}

/// A reader for each column of a file. Each comes with its kind, and whether it is an input.
pub fn readers(notation: Notation, columns: &[(&Column, Kind, bool)]) -> Vec<Reader> {
    let marks = Vec::from_iter(columns.iter().map(|&(column, kind, is_input)| {
        let cells =
            column.cells.iter().take_while(|_| kind.is_number()).filter(|cell| !is_stored_number(notation, cell));
        let mut marks = Vec::new();
        for mark in cells.flat_map(|cell| number::proven_marks(cell, is_input, kind == Kind::Integer)) {
            marks.extend(Some(mark).filter(|mark| !marks.contains(mark)));
        }
        marks
    }));
    // Another column's mark counts only if the kind of file agrees: tests are typed, and the program writes the rest.
    let usual = if notation == Notation::Semicolons { ',' } else { '.' };
    let common = unanimous(marks.iter().flatten().copied()).filter(|&mark| mark == usual);
    let may_have_commas = usual == ',' || marks.iter().flatten().any(|&mark| mark == ',');
    let reader = |(&(column, kind, _), marks): (&(&Column, Kind, bool), &Vec<char>)| {
        let mark = unanimous(marks.iter().copied()).or(common);
        let is_percent = names::is_percent(&column.header);
        let style = Style {
            is_integer: kind == Kind::Integer,
            is_exact: notation == Notation::Feel,
            is_percent,
            mark,
            may_have_commas,
            has_points: notation == Notation::Commas,
            has_percent_signs: is_percent && column.cells.iter().any(|cell| cell.contains('%')),
        };
        let dates = column.cells.iter().take_while(|_| kind == Kind::Date);
        Reader { kind, notation, style, day_first: unanimous(dates.flat_map(date::proven_orders)) }
    };
    columns.iter().zip(&marks).map(reader).collect()
}

impl Reader {
    /// The reader for the values of one cell.
    pub fn for_cell(mut self, cell: &str) -> Self {
        self.style.is_exact |= is_stored_number(self.notation, cell);
        self
    }

    /// A value within a test.
    pub fn operand<'a>(&self, written: &'a str) -> Result<Cow<'a, str>, String> {
        self.check(written)?;
        match self.kind {
            // A number that a workbook holds as text comes in quotes.
            Kind::Integer | Kind::Fraction => {
                self.style.read(written.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(written))
            }
            Kind::Date => date::read(written, self.day_first).map(Cow::Owned),
            Kind::Bool => match written.to_lowercase().as_str() {
                "true" | "yes" | "y" | "1" => Ok("true".into()),
                "false" | "no" | "n" | "0" => Ok("false".into()),
                _ => Err(format!("{} is not `true` or `false`", Quoted(written))),
            },
            Kind::Text => unquote(written)?.map_or_else(|| check_bare(written).map(|()| written.into()), Ok),
            Kind::Variant(variants) => {
                let name = unquote(written)?.unwrap_or(written.into());
                let unknown =
                    || format!("{} is not a value of this column{}", Quoted(&name), names::suggest(&name, variants));
                names::find(&name, variants).map(|at| variants[at].into()).ok_or_else(unknown)
            }
        }
    }

    /// The value of an output cell, if it has one.
    pub fn output<'a>(&self, cell: &'a str, is_optional: bool) -> Result<Option<Cow<'a, str>>, String> {
        let is_prose = self.kind == Kind::Text && self.notation != Notation::Feel;
        let is_null = cell.is_empty() || cell.eq_ignore_ascii_case("null") || is_dash(cell);
        if is_null && (is_optional || !is_prose) {
            Ok(None)
        } else if is_prose && !is_formula_error(cell) {
            Ok(Some(unquote(cell).ok().flatten().unwrap_or(cell.into())))
        } else {
            self.for_cell(cell).operand(cell).map(Some)
        }
    }

    /// Refuses what is no literal at all.
    fn check(&self, written: &str) -> Result<(), String> {
        let is_feel_literal = || match self.kind {
            Kind::Integer | Kind::Fraction => {
                written.chars().all(|letter| letter.is_ascii_digit() || "-.eE".contains(letter))
            }
            Kind::Bool => matches!(written, "true" | "false"),
            Kind::Date => date::in_literal(written).is_some(),
            Kind::Text | Kind::Variant(_) => written.starts_with('"') && unquote(written).is_ok(),
        };
        if written.is_empty() {
            Err("a value is missing".into())
        } else if is_formula_error(written) {
            Err(format!("{} is the error of a formula", Quoted(written)))
        } else if self.notation == Notation::Feel && !is_feel_literal() {
            let expected = match self.kind {
                Kind::Integer | Kind::Fraction => "a number",
                Kind::Bool => "`true` or `false`",
                Kind::Date => "a date such as `date(\"2024-01-31\")`",
                Kind::Text | Kind::Variant(_) => "a string in double quotes",
            };
            Err(format!("{} is not {expected}; FEEL names and expressions are not supported", Quoted(written)))
        } else {
            Ok(())
        }
    }
}
