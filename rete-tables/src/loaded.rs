//! What a table holds once it has loaded.

use std::sync::OnceLock;

use rust_decimal::Decimal;

use crate::{
    analysis::{Space, Warning, coverage},
    index::Index,
    input::Input,
    positions::INCOMPARABLE,
    scale::{Scale, Values},
    source::Source,
};

/// A table that has loaded. Its rows are in the policy's order, except in `source`.
pub struct Loaded<In, Out> {
    pub source: Source,
    /// The place of each row in `source`.
    pub order: Vec<u32>,
    pub scales: Vec<Box<dyn Scale<In>>>,
    pub inputs: Vec<Input>,
    /// The input columns whose values DMN lists.
    pub restricted: Vec<usize>,
    pub index: Index,
    /// The output of each row, and then DMN's default if there is one.
    pub outputs: Vec<Out>,
    /// What each of those contributes to an aggregation.
    pub amounts: Vec<Decimal>,
    pub warnings: OnceLock<Vec<Warning>>,
}

impl<In, Out> Loaded<In, Out> {
    /// Finds an input's position in each column.
    #[inline]
    pub fn locate(&self, input: &In, positions: &mut [u32]) {
        positions.iter_mut().zip(&self.scales).for_each(|(position, scale)| *position = scale.position(input));
        for &at in &self.restricted {
            if !self.inputs[at].allows(positions[at]) {
                positions[at] = INCOMPARABLE;
            }
        }
    }

    fn has_default(&self) -> bool {
        self.outputs.len() > self.order.len()
    }

    /// The place of the default among the outputs. An input that the model does not allow gets none.
    #[inline]
    pub fn default(&self, positions: &[u32]) -> Option<usize> {
        (self.has_default() && self.restricted.iter().all(|&at| positions[at] != INCOMPARABLE))
            .then_some(self.order.len())
    }

    pub fn space(&self) -> Space<'_> {
        let columns = self.source.inputs.iter().zip(&self.inputs).zip(&self.scales);
        let columns = columns.map(|((column, input), scale)| (&*column.header, input, &**scale as &dyn Values));
        Space::new(columns, self.order.len())
    }

    pub fn find_warnings(&self) -> Vec<Warning> {
        let numbers = Vec::from_iter(self.order.iter().map(|&at| self.source.rows[at as usize]));
        coverage(&self.space(), &self.index, &numbers, !self.has_default(), self.source.policy.hides_rows())
    }
}
