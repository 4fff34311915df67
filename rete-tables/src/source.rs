//! A table as text, whatever file it came from. This is what a snapshot stores, so its form must not change.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::policy::{Aggregation, Policy};

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Source {
    pub policy: Policy,
    pub aggregation: Option<Aggregation>,
    pub notation: Notation,
    /// The number of each row in its file.
    pub rows: Vec<u32>,
    pub inputs: Vec<Column>,
    pub outputs: Vec<Column>,
}

/// What the kind of file says of how its values are written.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Notation {
    /// CSV with commas, as it is saved where numbers have a decimal point.
    Commas,
    /// CSV with tabs, which says nothing of its numbers.
    Tabs,
    /// CSV with semicolons, as it is saved where numbers have a decimal comma.
    Semicolons,
    /// A workbook. A cell that is a plain number has a decimal point, however it was typed.
    Workbook,
    /// DMN, which has one spelling for each value.
    Feel,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct Column {
    pub header: String,
    /// In DMN, the values that are allowed.
    pub values: Option<String>,
    /// In DMN, the output when no row fits.
    pub default: Option<String>,
    pub cells: Texts,
}

impl Column {
    /// The cell of a row. After the last row comes the default.
    pub fn cell(&self, at: usize) -> &str {
        if at < self.cells.len() { self.cells.get(at) } else { self.default.as_deref().unwrap_or_default() }
    }
}

/// Many short strings in one allocation.
#[derive(Default, PartialEq)]
pub struct Texts {
    joined: String,
    ends: Vec<usize>,
}

impl Texts {
    pub fn push(&mut self, text: &str) {
        self.joined.push_str(text);
        self.ends.push(self.joined.len());
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn get(&self, at: usize) -> &str {
        &self.joined[at.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[at]]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.len()).map(|at| self.get(at))
    }
}

impl<T: AsRef<str>> FromIterator<T> for Texts {
    fn from_iter<I: IntoIterator<Item = T>>(texts: I) -> Self {
        let mut all = Self::default();
        texts.into_iter().for_each(|text| all.push(text.as_ref()));
        all
    }
}

impl Serialize for Texts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

impl<'de> Deserialize<'de> for Texts {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::<String>::deserialize(deserializer).map(Self::from_iter)
    }
}
