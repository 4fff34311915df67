//! The public table: loading it, and looking things up.

use std::{fmt, sync::Arc};

use rust_decimal::Decimal;
use serde::de::DeserializeOwned;

use crate::{
    analysis::Warning,
    columns::Columns,
    error::{LoadError, Problems},
    explain::{Explanation, explain},
    load::load,
    loaded::Loaded,
    lookups,
    output::OutputType,
    policy::{Aggregation, Policy},
    read::{self, Fields},
    source::Source,
};

/// A decision table, whose rows test fields of an `In` and give an `Out`.
///
/// `Out` is a struct with `Deserialize` and a field for each output column. If there is one such column, it may also
/// be just the value.
///
/// A table never changes. It is a fact, it clones in constant time, and it serialises as the text of its cells.
pub struct Table<In, Out>(pub(crate) Arc<Loaded<In, Out>>);

// With the bounds on each function, a missing derive is reported as such.
impl<In, Out> Table<In, Out> {
    /// Loads CSV that is separated by commas, semicolons or tabs.
    ///
    /// # Errors
    /// If any header or cell is bad, if rows overlap that the policy keeps apart, or if the file is too large.
    pub fn from_csv(bytes: impl AsRef<[u8]>, policy: Policy) -> Result<Self, LoadError>
    where
        In: Columns,
        Out: DeserializeOwned,
    {
        Self::load(|problems| read::csv::read(bytes.as_ref(), Self::fields(), policy, problems))
    }

    /// Loads the sheet with this name from an Excel workbook.
    ///
    /// # Errors
    /// As [`from_csv`](Self::from_csv), or if there is no such sheet.
    #[cfg(feature = "xlsx")]
    pub fn from_xlsx(bytes: impl AsRef<[u8]>, sheet: &str, policy: Policy) -> Result<Self, LoadError>
    where
        In: Columns,
        Out: DeserializeOwned,
    {
        Self::load(|problems| read::xlsx::read(bytes.as_ref(), sheet, Self::fields(), policy, problems))
    }

    /// Loads the table of the decision with this name or id from a DMN model, with the model's own policy.
    ///
    /// # Errors
    /// As [`from_csv`](Self::from_csv), or if the decision is not a table or has FEEL that is not a simple test.
    #[cfg(feature = "dmn")]
    pub fn from_dmn(xml: impl AsRef<[u8]>, decision: &str) -> Result<Self, LoadError>
    where
        In: Columns,
        Out: DeserializeOwned,
    {
        Self::load(|problems| read::dmn::read(xml.as_ref(), decision, In::NAME, problems))
    }

    fn fields() -> Fields
    where
        In: Columns,
        Out: DeserializeOwned,
    {
        Fields { inputs: In::FIELDS, outputs: OutputType::of::<Out>().fields }
    }

    pub(crate) fn load(read: impl FnOnce(&mut Problems) -> Result<Source, LoadError>) -> Result<Self, LoadError>
    where
        In: Columns,
        Out: DeserializeOwned,
    {
        let mut problems = Problems::default();
        load(read(&mut problems)?, problems).map(|loaded| Self(Arc::new(loaded)))
    }
}

impl<In: Columns, Out> Table<In, Out> {
    /// The output of the first row that fits, in the policy's order. It allocates nothing.
    #[must_use]
    pub fn get(&self, input: &In) -> Option<&Out> {
        let (mut positions, mut places) = (In::POSITIONS, In::POSITIONS);
        self.locate(input, true, positions.as_mut());
        let row =
            self.0.index.first(positions.as_ref(), places.as_mut()).or_else(|| self.0.default(positions.as_ref()))?;
        Some(&self.0.outputs[row])
    }

    /// The outputs of all the rows that fit, in the policy's order. It allocates nothing.
    pub fn all<'a>(&'a self, input: &In) -> impl Iterator<Item = &'a Out> + Clone + use<'a, In, Out> {
        self.rows(input).map(|row| &self.0.outputs[row])
    }

    /// The sum, least, greatest or count that a DMN table's [`aggregation`](Self::aggregation) asks for.
    ///
    /// It is `None` if the table has no aggregation, or if no row fits and the aggregation is not a count.
    #[must_use]
    pub fn aggregate(&self, input: &In) -> Option<Decimal> {
        let (aggregation, rows) = (self.aggregation()?, self.rows(input));
        match aggregation {
            Aggregation::Count => Some(rows.filter(|&row| row < self.len()).count().into()),
            Aggregation::Sum => rows.map(|row| self.0.amounts[row]).reduce(|sum, amount| sum + amount),
            // The rows are in order of their amounts.
            Aggregation::Min | Aggregation::Max => rows.map(|row| self.0.amounts[row]).next(),
        }
    }

    /// Which rows give the result, or for a miss, the nearest rows and their cells that fail.
    #[must_use]
    pub fn explain(&self, input: &In) -> Explanation {
        let (wants_first, mut positions) = (self.policy().is_single_hit(), In::POSITIONS);
        self.locate(input, wants_first, positions.as_mut());
        explain(&self.0, positions.as_ref(), wants_first)
    }

    fn rows<'a>(&'a self, input: &In) -> impl Iterator<Item = usize> + Clone + use<'a, In, Out> {
        let mut positions = In::POSITIONS;
        self.locate(input, false, positions.as_mut());
        let hits = self.0.index.hits(positions);
        let default = self.0.default(positions.as_ref()).filter(|_| hits.clone().next().is_none());
        hits.chain(default)
    }

    #[inline]
    fn locate(&self, input: &In, wants_first: bool, positions: &mut [u32]) {
        self.0.locate(input, positions);
        lookups::note(self.address(), positions, wants_first);
    }
}

impl<In, Out> Table<In, Out> {
    /// The gaps, and the rows that can never win. The first call searches for them, within a budget.
    #[must_use]
    pub fn warnings(&self) -> &[Warning] {
        self.0.warnings.get_or_init(|| self.0.find_warnings())
    }

    /// Its policy.
    #[must_use]
    pub fn policy(&self) -> Policy {
        self.0.source.policy
    }

    /// Its aggregation, which only a table from DMN can have.
    #[must_use]
    pub fn aggregation(&self) -> Option<Aggregation> {
        self.0.source.aggregation
    }

    /// How many rows it has.
    #[must_use]
    pub fn len(&self) -> usize {
        self.0.order.len()
    }

    /// Whether it has no rows, which only a table from DMN may.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub(crate) fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }
}

impl<In, Out> Clone for Table<In, Out> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

/// Tables are equal if they have the same policy, and the same text in the same rows. Notes do not count.
impl<In, Out> PartialEq for Table<In, Out> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0.source == other.0.source
    }
}

/// Its size, and not its rows.
impl<In: Columns, Out> fmt::Debug for Table<In, Out> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Table of {} row{} for {}", self.len(), if self.len() == 1 { "" } else { "s" }, In::NAME)
    }
}
