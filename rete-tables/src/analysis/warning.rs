//! What the searches report.

use std::fmt::{self, Display};

use crate::error::{Line, Quoted, write_list};

/// Something about a table that may be a mistake, though the table has one clear meaning.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Warning {
    /// No row fits this input, or those around it.
    Gap(Example),
    /// Every input that fits a row goes to another.
    NeverWins {
        /// The row, as a spreadsheet numbers it.
        row: u32,
        /// An input that fits it.
        example: Example,
        /// The row that wins for that input.
        winner: u32,
    },
    /// No input fits a row, because of one of its cells.
    NeverFits {
        /// The row, as a spreadsheet numbers it.
        row: u32,
        /// The header of the cell.
        header: String,
    },
    /// There are more gaps than are listed.
    MoreGaps,
    /// The search ran out of its budget, so there may be more gaps, and more rows that never win.
    Unfinished,
}

/// An input, as headers with values. The columns that it leaves out may have any value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Example(pub Vec<(String, String)>);

impl Display for Example {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_empty() {
            return f.write_str("any input");
        }
        write_list(f, self.0.iter().map(|(header, value)| format!("{} = {}", Line(header, 60), Line(value, 140))), ", ")
    }
}

impl Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Gap(example) => write!(f, "no row fits {example}"),
            Self::NeverWins { row, example, winner } => {
                write!(f, "row {row} never wins: it fits {example}, for example, but there row {winner} wins")
            }
            Self::NeverFits { row, header } => write!(f, "row {row} never wins: no value fits its {}", Quoted(header)),
            Self::MoreGaps => f.write_str("there are more gaps than these"),
            Self::Unfinished => f.write_str("the search for gaps and for rows that never win ran out of its budget"),
        }
    }
}
