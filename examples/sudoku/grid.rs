//! The geometry of the grid, and its text.

use std::fmt;

/// A cell, by its place in reading order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell(u8);

/// Nine cells that hold each digit once.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Unit {
    Row(u8),
    Column(u8),
    Block(u8),
}

/// The digit of each cell, or 0.
#[derive(Debug, Clone, PartialEq)]
pub struct Grid([u8; 81]);

impl Cell {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..81).map(Self)
    }

    pub fn row(self) -> Unit {
        Unit::Row(self.0 / 9)
    }

    pub fn column(self) -> Unit {
        Unit::Column(self.0 % 9)
    }

    pub fn block(self) -> Unit {
        Unit::Block(self.0 / 27 * 3 + self.0 % 9 / 3)
    }

    pub fn units(self) -> [Unit; 3] {
        [self.row(), self.column(), self.block()]
    }

    pub fn is_in(self, unit: Unit) -> bool {
        self.units().contains(&unit)
    }

    /// Whether this is another cell of one of the other's units.
    pub fn sees(self, other: Self) -> bool {
        self != other && (self.row() == other.row() || self.column() == other.column() || self.block() == other.block())
    }

    pub fn sees_all<const N: usize>(self, others: [Self; N]) -> bool {
        others.into_iter().all(|other| self.sees(other))
    }
}

impl Grid {
    /// Reads 81 cells, each a digit, or `.` or `0` if it is empty. Spaces and the rules of a drawn grid are skipped.
    pub fn parse(text: &str) -> Result<Self, String> {
        let digit = |symbol: char| match symbol {
            '.' => Ok(0),
            '0'..='9' => Ok(symbol as u8 - b'0'),
            _ => Err(format!("{symbol:?} is not a digit or a `.`")),
        };
        let symbols = text.chars().filter(|&symbol| !symbol.is_whitespace() && !"|-+\u{feff}".contains(symbol));
        let digits = symbols.map(digit).collect::<Result<Vec<_>, _>>()?;
        digits.try_into().map(Self).map_err(|digits| format!("a puzzle has 81 cells, and this has {}", digits.len()))
    }

    /// The cells that have a digit.
    pub fn filled(&self) -> impl Iterator<Item = (Cell, u8)> {
        Cell::all().zip(self.0).filter(|&(_, digit)| digit != 0)
    }

    pub fn set(&mut self, cell: Cell, digit: u8) {
        self.0[usize::from(cell.0)] = digit;
    }
}

impl fmt::Debug for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "r{}c{}", self.0 / 9 + 1, self.0 % 9 + 1)
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

impl fmt::Debug for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Row(index) => write!(f, "row {}", index + 1),
            Self::Column(index) => write!(f, "column {}", index + 1),
            Self::Block(index) => write!(f, "block {}", index + 1),
        }
    }
}

impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, &digit) in self.0.iter().enumerate() {
            let after = match index + 1 {
                27 | 54 => "\n------+-------+------\n",
                next if next % 9 == 0 => "\n",
                next if next % 3 == 0 => " | ",
                _ => " ",
            };
            write!(f, "{}{after}", if digit == 0 { '.' } else { char::from(b'0' + digit) })?;
        }
        Ok(())
    }
}
