//! CSV, with commas, semicolons or tabs.

use std::{collections::BTreeSet, iter};

use csv::{ReaderBuilder, StringRecord};

use super::{
    decode,
    sheet::{self, Fields, Row},
};
use crate::{
    error::{LoadError, Problems},
    limits::{HEADER_ROWS, MOST_COLUMNS, at_most},
    policy::Policy,
    source::{Notation, Source},
};

const MOST_LINE_BYTES: usize = 4 << 20;

pub fn read(bytes: &[u8], fields: Fields, policy: Policy, problems: &mut Problems) -> Result<Source, LoadError> {
    let text = decode(bytes, "save it as \"CSV UTF-8\"")?;
    at_most(text.split(['\n', '\r']).map(str::len).max().unwrap_or(0), MOST_LINE_BYTES, "bytes in one line")?;
    // Excel takes this line as a hint, and does not count it as a row.
    let text = text.strip_prefix("sep=").and_then(|rest| rest.split_once('\n')).map_or(&*text, |(_, rest)| rest);
    // The separator is the one under which a header names the most fields. Of equals, the last is taken.
    let named = |&separator: &u8| {
        let top = Vec::from_iter(rows(text, separator).take(HEADER_ROWS).map_while(Result::ok));
        fields.header(&top).map(|(_, named)| named)
    };
    let separator = [b'\t', b';', b','].into_iter().max_by_key(named).unwrap_or(b',');
    let notation = match separator {
        b',' => Notation::Commas,
        b';' => Notation::Semicolons,
        _ => Notation::Tabs,
    };
    sheet::table(rows(text, separator), &BTreeSet::new(), fields, policy, notation, problems)
}

/// The rows that are not empty, numbered as a spreadsheet would.
fn rows(text: &str, separator: u8) -> impl Iterator<Item = Result<Row, LoadError>> {
    let mut reader =
        ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator).from_reader(text.as_bytes());
    let (mut number, mut cells) = (0, StringRecord::new());
    let mut next = move || loop {
        let start = reader.position().byte() as usize;
        if !reader.read_record(&mut cells).map_err(LoadError::of)? {
            return Ok(None);
        }
        number += 1 + blank_lines(text, start);
        if !sheet::is_empty(&cells) {
            at_most(cells.len(), MOST_COLUMNS, "columns")?;
            check_quotes(number, &cells, &text[start..reader.position().byte() as usize], separator)?;
            return Ok(Some((number, cells.clone())));
        }
    };
    iter::from_fn(move || next().transpose())
}

/// How many blank lines the reader skips when it goes on from here. It may be in the middle of a `\r\n`.
fn blank_lines(text: &str, start: usize) -> u32 {
    let ends = (start..text.len()).take_while(|&at| matches!(text.as_bytes()[at], b'\r' | b'\n'));
    ends.filter(|&at| !text.as_bytes()[..=at].ends_with(b"\r\n")).count() as u32
}

/// The reader takes a quote that is never closed to run on, and the rows that it swallows would be lost.
fn check_quotes(number: u32, cells: &StringRecord, written: &str, separator: u8) -> Result<(), LoadError> {
    let is_row = |line: &str| line.matches(char::from(separator)).count() + 1 >= cells.len().max(2);
    let swallows = |cell: &str| cell.split(['\n', '\r']).skip(1).any(is_row);
    let is_open = || written.matches('"').count() % 2 == 1;
    if cells.as_slice().contains(['\n', '\r']) && (is_open() || cells.iter().any(swallows)) {
        let mut problems = Problems::default();
        let cause = "a cell opens a quote, and runs on over lines that look like rows";
        problems.add(Some(number), None, format!("{cause}; close the quote, or put the cell on one line"));
        problems.check()?;
    }
    Ok(())
}
