//! Why a table did not load.

use std::{
    error::Error,
    fmt::{self, Display, Write},
};

/// Loading stops looking after this many problems.
const MOST_PROBLEMS: usize = 100_000;
const PRINTED_PROBLEMS: usize = 100;

/// All that is wrong with a table. It prints a problem on each line: the first 100, or all of them with `{:#}`.
#[derive(Clone, PartialEq, Eq)]
pub struct LoadError(Vec<Problem>);

/// One thing that is wrong with a table.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Problem {
    /// The row, as a spreadsheet numbers it. In DMN it is the number of the rule.
    pub row: Option<u32>,
    /// The header of the column, as written.
    pub header: Option<String>,
    /// What is wrong.
    pub message: String,
}

impl LoadError {
    pub(crate) fn of(message: impl Display) -> Self {
        Self(vec![Problem { row: None, header: None, message: message.to_string() }])
    }

    /// The problems, by row. There is at least one.
    #[must_use]
    pub fn problems(&self) -> &[Problem] {
        &self.0
    }
}

/// The problems found so far.
#[derive(Default)]
pub(crate) struct Problems(Vec<Problem>);

impl Problems {
    pub fn add(&mut self, row: Option<u32>, header: Option<&str>, message: impl Display) {
        if self.0.len() < MOST_PROBLEMS {
            self.0.push(Problem {
                row,
                header: header.filter(|header| !header.is_empty()).map(Into::into),
                message: message.to_string(),
            });
        }
    }

    /// Adds one in the values that DMN lists for a column.
    pub fn add_to_values(&mut self, header: &str, message: &str) {
        self.add(None, Some(header), format!("in its allowed values, {message}"));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Fails if there are any.
    pub fn check(&mut self) -> Result<(), LoadError> {
        let mut all = std::mem::take(&mut self.0);
        all.sort_by_key(|problem| problem.row);
        if all.len() == MOST_PROBLEMS {
            all.extend(LoadError::of(format!("no more than {MOST_PROBLEMS} problems are listed")).0);
        }
        if all.is_empty() { Ok(()) } else { Err(LoadError(all)) }
    }
}

impl Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.row, &self.header) {
            (Some(row), Some(header)) => write!(f, "row {row}, column {}: ", Quoted(header))?,
            (Some(row), None) => write!(f, "row {row}: ")?,
            (None, Some(header)) => write!(f, "column {}: ", Quoted(header))?,
            (None, None) => {}
        }
        Line(&self.message, 1_000).fmt(f)
    }
}

impl Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let printed = if f.alternate() { self.0.len() } else { self.0.len().min(PRINTED_PROBLEMS) };
        write_list(f, &self.0[..printed], "\n")?;
        if printed < self.0.len() {
            write!(f, "\nand {} more", self.0.len() - printed)?;
        }
        Ok(())
    }
}

// `unwrap`, and `?` in `main`, print this.
impl fmt::Debug for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl Error for LoadError {}

/// Users' text on one line, cut to a number of characters.
pub(crate) struct Line<'a>(pub &'a str, pub usize);

impl Display for Line<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut letters = self.0.chars();
        for letter in letters.by_ref().take(self.1) {
            if is_invisible(letter) { write!(f, "{}", letter.escape_default()) } else { f.write_char(letter) }?;
        }
        letters.next().map_or(Ok(()), |_| f.write_char('…'))
    }
}

/// Whether a character shows as nothing, or as a space that it is not.
pub(crate) fn is_invisible(letter: char) -> bool {
    letter != ' ' && (letter.is_control() || letter.is_whitespace())
        || matches!(letter, '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{feff}')
        || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}')
}

/// Users' text within a message.
pub(crate) struct Quoted<'a>(pub &'a str);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", Line(self.0, 60))
    }
}

pub(crate) fn write_list(
    f: &mut fmt::Formatter<'_>,
    items: impl IntoIterator<Item = impl Display>,
    separator: &str,
) -> fmt::Result {
    items.into_iter().enumerate().try_for_each(|(at, item)| write!(f, "{}{item}", if at == 0 { "" } else { separator }))
}
