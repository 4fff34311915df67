//! Finds the table among the rows of a sheet: its header, the role of each column, and the rows that count.

use std::collections::BTreeSet;

use csv::StringRecord;

use crate::{
    error::{LoadError, Problems, Quoted},
    limits::{HEADER_ROWS, MOST_BYTES, MOST_CELLS, MOST_ROWS, at_most},
    names,
    policy::Policy,
    source::{Column, Notation, Source},
};

/// A row of a sheet, with its number.
pub type Row = (u32, StringRecord);

/// The names that a header may have. An output that is not a struct has no fields.
#[derive(Clone, Copy)]
pub struct Fields {
    pub inputs: &'static [&'static str],
    pub outputs: Option<&'static [&'static str]>,
}

#[derive(Clone, Copy)]
enum Role {
    Input(usize),
    Output(usize),
    Ignored,
    Unnamed,
}

/// A cell without the spaces around it, those that do not show included.
fn trim(cell: &str) -> &str {
    cell.trim_matches(|letter: char| letter.is_whitespace() || matches!(letter, '\u{200b}' | '\u{feff}'))
}

fn filled(cells: &StringRecord) -> impl Iterator<Item = &str> {
    cells.iter().map(trim).filter(|cell| !cell.is_empty())
}

pub fn is_empty(cells: &StringRecord) -> bool {
    filled(cells).next().is_none()
}

/// The filled cells of a row, with those that were merged as one.
fn distinct(cells: &StringRecord) -> Vec<&str> {
    let mut cells = Vec::from_iter(filled(cells));
    cells.dedup();
    cells
}

/// Whether a row has one cell, which starts with `# `.
fn is_comment(cells: &StringRecord) -> bool {
    let mut cells = filled(cells);
    cells.next().is_some_and(|first| first.starts_with("# ") && cells.all(|other| other == first))
}

impl Fields {
    fn is_input(self, header: &str) -> bool {
        names::find_field(header, self.inputs).is_some()
    }

    fn is_output(self, header: &str) -> bool {
        self.outputs.is_some_and(|fields| names::find_field(header, fields).is_some())
    }

    fn all(self) -> Vec<&'static str> {
        [self.inputs, self.outputs.unwrap_or_default()].concat()
    }

    /// Of the first rows, the one that names the most fields, with how many it names.
    pub fn header(self, rows: &[Row]) -> Option<(usize, usize)> {
        let named = |(_, cells): &Row| {
            distinct(cells).into_iter().filter(|cell| self.is_input(cell) || self.is_output(cell)).count()
        };
        rows.iter().map(named).enumerate().rev().filter(|&(_, named)| named > 0).max_by_key(|&(_, named)| named)
    }

    /// Adds an empty column to the source for each header that names one.
    fn roles(self, (number, headers): &Row, source: &mut Source, problems: &mut Problems) -> Vec<Role> {
        let (headers, all) = (Vec::from_iter(headers.iter().map(trim)), self.all());
        // An output that is not a struct has any header. Of several, the others are more likely misspelt inputs.
        let is_free = |header: &str| !header.is_empty() && !header.starts_with('#') && !self.is_input(header);
        let free = (0..headers.len()).filter(|&at| is_free(headers[at]));
        let only_output = free.max_by_key(|&at| names::nearest(headers[at], &all).is_none());
        let role = |(at, &header): (usize, &&str)| {
            let add = |columns: &mut Vec<Column>| {
                columns.push(Column { header: header.into(), ..Column::default() });
                columns.len() - 1
            };
            // A field of both types is the output, unless that comes later.
            let comes_again = || {
                headers[at + 1..].iter().any(|later| names::find_field(later, &all) == names::find_field(header, &all))
            };
            if header.is_empty() {
                Role::Unnamed
            } else if header.starts_with('#') {
                Role::Ignored
            } else if self.is_input(header) && (!self.is_output(header) || comes_again()) {
                Role::Input(add(&mut source.inputs))
            } else if self.is_output(header) || self.outputs.is_none() && only_output == Some(at) {
                Role::Output(add(&mut source.outputs))
            } else {
                let message = format!(
                    "there is no such field, and a note's header starts with `#`{}",
                    names::suggest(header, &all)
                );
                problems.add(Some(*number), Some(header), message);
                Role::Ignored
            }
        };
        headers.iter().enumerate().map(role).collect()
    }
}

/// The table in some rows, none of them empty. A row that is out of shape is a problem, and is left out.
/// A banner is a row whose one cell is merged.
pub fn table(
    mut rows: impl Iterator<Item = Result<Row, LoadError>>,
    banners: &BTreeSet<u32>,
    fields: Fields,
    policy: Policy,
    notation: Notation,
    problems: &mut Problems,
) -> Result<Source, LoadError> {
    let mut top = rows.by_ref().take(HEADER_ROWS).collect::<Result<Vec<_>, _>>()?;
    let Some((at, _)) = fields.header(&top) else {
        let names = Vec::from_iter(fields.all().into_iter().map(|name| Quoted(name).to_string())).join(", ");
        let cause = if top.is_empty() { "the sheet is empty" } else { "no row near the top is a header" };
        return Err(LoadError::of(format!("{cause}; a table begins with a row of headers, from {names}")));
    };
    let below = top.split_off(at + 1);
    let (header, titles) = top.split_last().expect("the header is the last");
    let mut source =
        Source { policy, aggregation: None, notation, rows: Vec::new(), inputs: Vec::new(), outputs: Vec::new() };
    let roles = fields.roles(header, &mut source, problems);

    let width = source.inputs.len() + source.outputs.len();
    // A sheet that was sorted together with its header has rows up there.
    let is_full = |cells: &StringRecord| {
        let mut own = distinct(cells);
        own.retain(|&cell| filled(&header.1).all(|merged| merged != cell));
        own.len() > (width / 2).max(width.clamp(2, 3) - 1) && !own[0].starts_with('#')
    };
    for (number, _) in titles.iter().filter(|(_, cells)| is_full(cells)) {
        let cause = format!("it is too full for a title, but is above the header in row {}", header.0);
        problems.add(Some(*number), None, cause + "; move it below, or start it with `#`");
    }
    let (mut count, mut bytes) = (0, 0);
    for row in below.into_iter().map(Ok).chain(rows) {
        let (number, cells) = row?;
        (count, bytes) = (count + 1, bytes + cells.as_slice().len());
        at_most(count, MOST_ROWS, "rows")
            .and(at_most(count * cells.len().max(width), MOST_CELLS, "cells"))
            .and(at_most(bytes, MOST_BYTES, "bytes"))?;
        match counts(&cells, &header.1, &roles, notation, banners.contains(&number)) {
            Ok(true) => add_row(&mut source, number, &cells, &roles),
            Ok(false) => {}
            Err(message) => problems.add(Some(number), None, message),
        }
    }
    if count == 0 || source.rows.is_empty() && problems.is_empty() {
        problems.add(None, None, "the table has no rows");
    }
    Ok(source)
}

/// Whether a row is one of the table's, and not a remark or the header again.
fn counts(
    cells: &StringRecord,
    header: &StringRecord,
    roles: &[Role],
    notation: Notation,
    is_banner: bool,
) -> Result<bool, String> {
    if is_comment(cells) || filled(cells).eq(filled(header)) {
        return Ok(false);
    }
    // An unquoted comma moves the cells after it, and what falls off the end may well be empty.
    let is_needed = |role: &Role| matches!(role, Role::Input(_) | Role::Output(_));
    if notation != Notation::Workbook && (cells.len() > roles.len() || roles[cells.len()..].iter().any(is_needed)) {
        let advice = if cells.len() > roles.len() {
            "; a cell that holds the separator needs straight double quotes around it"
        } else {
            ""
        };
        return Err(format!("it has {} cells, and the header has {}{advice}", cells.len(), roles.len()));
    }
    let (mut has_input, mut has_output) = (false, false);
    for (at, cell) in cells.iter().map(trim).enumerate().filter(|(_, cell)| !cell.is_empty()) {
        match roles.get(at).unwrap_or(&Role::Unnamed) {
            Role::Input(_) => has_input = true,
            Role::Output(_) => has_output = true,
            Role::Ignored => {}
            Role::Unnamed => {
                return Err(format!("{} is in a column with no header; a note's header starts with `#`", Quoted(cell)));
            }
        }
    }
    if has_input && (!has_output || is_banner) && roles.iter().any(|role| matches!(role, Role::Output(_))) {
        return Err(
            "it has no output; start a remark with `# `, and write `null` for an output that has no value".into()
        );
    }
    Ok(has_input || has_output)
}

fn add_row(source: &mut Source, number: u32, cells: &StringRecord, roles: &[Role]) {
    source.rows.push(number);
    for (at, role) in roles.iter().enumerate() {
        let column = match *role {
            Role::Input(column) => &mut source.inputs[column],
            Role::Output(column) => &mut source.outputs[column],
            Role::Ignored | Role::Unnamed => continue,
        };
        column.cells.push(trim(cells.get(at).unwrap_or_default()));
    }
}
