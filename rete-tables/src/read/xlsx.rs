//! One sheet of an Excel workbook.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt::Display,
    io::{self, Cursor, Read},
};

use calamine::{DataRef, Dimensions, Reader, Xlsx};
use csv::StringRecord;
use zip::ZipArchive;

use super::{
    sheet::{self, Fields},
    shown::shown,
};
use crate::{
    error::{LoadError, Problems, Quoted},
    limits::{HEADER_ROWS, MOST_BYTES, MOST_CELLS, MOST_COLUMNS, MOST_ROWS, at_most},
    names,
    policy::Policy,
    source::{Notation, Source},
};

const MOST_UNPACKED_BYTES: usize = 2 * MOST_BYTES;

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

fn unreadable(error: impl Display) -> LoadError {
    LoadError::of(format!("the file cannot be read as an xlsx workbook: {error}"))
}

pub fn read(
    bytes: &[u8],
    sheet: &str,
    fields: Fields,
    policy: Policy,
    problems: &mut Problems,
) -> Result<Source, LoadError> {
    at_most(bytes.len(), MOST_BYTES, "bytes")?;
    check_unpacked_size(bytes)?;
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    let sheets = workbook.sheet_names();
    let sheets = Vec::from_iter(sheets.iter().map(String::as_str));
    let missing =
        || LoadError::of(format!("the workbook has no sheet {}{}", Quoted(sheet), names::suggest(sheet, &sheets)));
    let sheet = sheets[names::find(sheet, &sheets).ok_or_else(missing)?];

    let mut grid = Grid::default();
    grid.read(&mut workbook, sheet, problems)?;
    for merged in workbook.merge_cells_by_sheet_name(sheet).map_err(unreadable)? {
        grid.fill(merged)?;
    }
    let rows = grid.rows.into_iter().map(|(row, cells)| (row.saturating_add(1), StringRecord::from(cells)));
    sheet::table(
        rows.filter(|(_, cells)| !sheet::is_empty(cells)).map(Ok),
        &grid.banners,
        fields,
        policy,
        Notation::Workbook,
        problems,
    )
}

/// Refuses a zip bomb. The sizes that an archive states may be false, so it is also unpacked, to nowhere.
fn check_unpacked_size(bytes: &[u8]) -> Result<(), LoadError> {
    let check = |size: u128| at_most(size.try_into().unwrap_or(usize::MAX), MOST_UNPACKED_BYTES, "bytes when unpacked");
    let (mut archive, mut size) = (ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?, 0);
    check(archive.decompressed_size().unwrap_or(0))?;
    for at in 0..archive.len() {
        let mut part = archive.by_index(at).map_err(unreadable)?.take(MOST_UNPACKED_BYTES as u64 + 1 - size);
        size += io::copy(&mut part, &mut io::sink()).map_err(unreadable)?;
        check(size.into())?;
    }
    Ok(())
}

/// The rows that have cells. A shared string or a merged cell is small in the file, so sizes are counted here.
#[derive(Default)]
struct Grid {
    rows: BTreeMap<u32, Vec<String>>,
    /// The numbers of the rows that have only one cell, which is merged.
    banners: BTreeSet<u32>,
    cells: usize,
    bytes: usize,
}

impl Grid {
    fn read(&mut self, workbook: &mut Workbook<'_>, sheet: &str, problems: &mut Problems) -> Result<(), LoadError> {
        let mut reader = workbook.worksheet_cells_reader(sheet).map_err(unreadable)?;
        let mut has_blanks = false;
        while let Some((cell, style)) = reader.next_cell_with_style_id().map_err(unreadable)? {
            let format = reader.styles().get(style).and_then(|style| style.number_format.as_ref());
            has_blanks |= *cell.get_value() == DataRef::Empty;
            self.set(cell.get_position(), shown(cell.get_value(), format.map_or("", |format| &format.format_code)))?;
        }
        drop(reader);
        // A program that writes formulas may not compute them, and an empty cell would fit anything.
        let mut reader = workbook.worksheet_cells_reader(sheet).map_err(unreadable)?;
        while has_blanks && let Some(cell) = reader.next_cell_with_formula_metadata().map_err(unreadable)? {
            if cell.value == DataRef::Empty && cell.formula.is_some() {
                let message = format!(
                    "the formula in cell {} of this row has no result; open the workbook and save it",
                    cell.pos.1 + 1
                );
                problems.add(Some(cell.pos.0.saturating_add(1)), None, message);
            }
        }
        Ok(())
    }

    fn set(&mut self, (row, column): (u32, u32), text: String) -> Result<(), LoadError> {
        if text.is_empty() {
            return Ok(());
        }
        at_most(column as usize + 1, MOST_COLUMNS, "columns")?;
        let cells = self.rows.entry(row).or_default();
        let width = cells.len().max(column as usize + 1);
        (self.cells, self.bytes) = (self.cells + (width - cells.len()).max(1), self.bytes + text.len());
        cells.resize(width, String::new());
        cells[column as usize] = text;
        at_most(self.rows.len(), MOST_ROWS + HEADER_ROWS, "rows")?;
        at_most(self.cells, MOST_CELLS, "cells").and(at_most(self.bytes, MOST_BYTES, "bytes"))
    }

    /// Gives every cell of a merged range the text of its first.
    fn fill(&mut self, Dimensions { start, end }: Dimensions) -> Result<(), LoadError> {
        let Some(cells) = self.rows.get(&start.0) else { return Ok(()) };
        let Some(text) = cells.get(start.1 as usize).filter(|text| !text.is_empty()).cloned() else { return Ok(()) };
        if start.0 == end.0 && cells.iter().filter(|text| !text.is_empty()).count() == 1 {
            self.banners.insert(start.0.saturating_add(1));
        }
        let columns = start.1..=end.1.min(MOST_COLUMNS as u32 - 1);
        let area = (start.0..=end.0).size_hint().0.saturating_mul(columns.size_hint().0);
        at_most(self.cells.saturating_add(area), MOST_CELLS, "cells")?;
        (start.0..=end.0)
            .try_for_each(|row| columns.clone().try_for_each(|column| self.set((row, column), text.clone())))
    }
}
