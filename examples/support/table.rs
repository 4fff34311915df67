//! Reads named columns of a CSV file, for the examples that take one.

use std::{fmt::Display, fs, path::Path};

/// The wanted cells of one row.
pub struct Row<const N: usize> {
    pub line: u64,
    pub cells: [String; N],
}

impl<const N: usize> Row<N> {
    /// Says what is wrong with this row, and where it is.
    pub fn error(&self, problem: impl Display) -> String {
        format!("line {}: {problem}", self.line)
    }
}

/// Reads and parses a file. An error names it.
pub fn read<T>(path: &Path, parse: fn(&str) -> Result<T, String>) -> Result<T, String> {
    let text = fs::read_to_string(path).map_err(|error| error.to_string());
    text.and_then(|text| parse(&text)).map_err(|error| format!("{}: {error}", path.display()))
}

/// Gives the cells under `columns`, which the first row must name. Empty rows are skipped.
pub fn parse<const N: usize>(text: &str, columns: [&str; N]) -> Result<Vec<Row<N>>, String> {
    let mut records = records(text)?.into_iter();
    let expected = format!("expected the header `{}`", columns.join(","));
    let (line, header) = records.next().ok_or_else(|| format!("the file is empty; {expected}"))?;
    let mut places = [0; N];
    for (place, column) in places.iter_mut().zip(columns) {
        let mut named = (0..header.len()).filter(|&at| header[at].eq_ignore_ascii_case(column));
        *place = match (named.next(), named.next()) {
            (Some(at), None) => at,
            (Some(_), Some(_)) => return Err(format!("line {line}: two columns are `{column}`")),
            (None, _) => {
                let found = header.iter().collect::<Vec<_>>().join(",");
                return Err(format!("line {line}: no column `{column}` in {found:?}; {expected}, with commas"));
            }
        };
    }

    let mut rows = Vec::new();
    for (line, record) in records {
        let cells = places.map(|at| record.get(at).unwrap_or_default().to_owned());
        let row = Row { line, cells };
        if record.iter().skip(header.len()).any(|c| !c.is_empty()) {
            return Err(row.error("there are more values than the header has columns"));
        }
        if let Some(at) = row.cells.iter().position(String::is_empty) {
            return Err(row.error(format!("`{}` is missing", columns[at])));
        }
        rows.push(row);
    }
    if rows.is_empty() {
        return Err(format!("line {line}: no rows follow the header"));
    }
    Ok(rows)
}

/// The records that hold anything, each with its line.
fn records(text: &str) -> Result<Vec<(u64, csv::StringRecord)>, String> {
    let reader =
        csv::ReaderBuilder::new().has_headers(false).flexible(true).trim(csv::Trim::All).from_reader(text.as_bytes());
    let mut records = Vec::new();
    for record in reader.into_records() {
        let record = record.map_err(|error| error.to_string())?;
        let start = record.position().expect("a reader sets the position");
        // A record's position is before the line ends that lead up to it.
        let skipped = text
            .bytes()
            .skip(start.byte() as usize)
            .take_while(|byte| matches!(byte, b'\r' | b'\n'))
            .filter(|&byte| byte == b'\n');
        let line = start.line() + skipped.count() as u64;
        if record.iter().any(|cell| !cell.is_empty()) {
            records.push((line, record));
        }
    }
    Ok(records)
}
