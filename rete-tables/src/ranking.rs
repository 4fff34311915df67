//! What the policies make of outputs: which are the same, which rank higher, and what they add up to.

use foldhash::HashMap;
use rust_decimal::Decimal;

use crate::{
    error::{Problems, Quoted},
    output::{Output, Value},
    output_values::{Comparable, OutputValues},
    policy::{Aggregation, Policy},
    source::Source,
};

/// Takes in the outputs of each row in turn.
pub struct Ranking {
    policy: Policy,
    aggregation: Option<Aggregation>,
    /// For each column whose values are listed, its place and those.
    lists: Vec<(usize, OutputValues)>,
    /// For each row, a rank in each of those columns.
    ranks: Vec<u32>,
    known: HashMap<Vec<Option<Comparable>>, u32>,
    /// For each row under [`Policy::Any`], a number that rows with the same outputs share.
    pub classes: Vec<u32>,
    /// For each row under an aggregation, what it contributes.
    pub amounts: Vec<Decimal>,
}

impl Ranking {
    pub fn new(source: &Source, outputs: &[Output<'_>], problems: &mut Problems) -> Self {
        let (&Source { policy, aggregation, .. }, mut lists) = (source, Vec::new());
        // DMN's lists, if there are any, are all that ranks.
        let has_own_lists = outputs.iter().any(|own| own.column.values.is_some());
        for (at, own) in outputs.iter().enumerate() {
            let listed = match own.column.values.as_deref().map(|written| OutputValues::parse(own, written)) {
                Some(listed) => listed.map_err(|message| problems.add_to_values(&own.column.header, &message)).ok(),
                None => OutputValues::of_variants(own).filter(|_| policy.ranks_outputs() && !has_own_lists),
            };
            lists.extend(listed.map(|listed| (at, listed)));
        }
        if policy.ranks_outputs() && !lists.iter().any(|(_, listed)| listed.is_an_order()) {
            let message = "needs an output that has an order: an enum, whose first variant ranks highest, \
                or in DMN a list of output values";
            problems.add(None, None, format!("the policy `{policy:?}` {message}"));
        }
        if let Some(aggregation) = aggregation.filter(|&own| own != Aggregation::Count)
            && !matches!(outputs, [only] if only.reader.kind.is_number())
        {
            problems.add(None, None, format!("the aggregation `{aggregation:?}` needs one output, which is a number"));
        }
        Self {
            policy,
            aggregation,
            lists,
            ranks: Vec::new(),
            known: HashMap::default(),
            classes: Vec::new(),
            amounts: Vec::new(),
        }
    }

    pub fn add(&mut self, row: Option<u32>, outputs: &[Output<'_>], values: &[Value<'_>], problems: &mut Problems) {
        for (at, list) in &self.lists {
            let (own, value) = (&outputs[*at], values[*at].as_deref());
            let rank = value.map_or(Some(u32::MAX), |plain| list.rank(&Comparable::new(own, plain)));
            if rank.is_none() {
                problems.add(
                    row,
                    Some(&own.column.header),
                    format!("{} is not among the output values", Quoted(value.unwrap_or_default())),
                );
            }
            self.ranks.extend(rank);
        }
        if self.policy == Policy::Any {
            let key = outputs
                .iter()
                .zip(values)
                .map(|(own, value)| value.as_deref().map(|plain| Comparable::new(own, plain)));
            let next = self.known.len() as u32;
            self.classes.push(*self.known.entry(key.collect()).or_insert(next));
        }
        match (self.aggregation, outputs, values) {
            (Some(Aggregation::Count), ..) => self.amounts.push(Decimal::ONE),
            (Some(_), [own], [value]) if own.reader.kind.is_number() => {
                match value.as_deref().map(|plain| Comparable::new(own, plain)) {
                    Some(Comparable::Number(amount)) => self.amounts.push(amount),
                    _ => problems.add(
                        row,
                        Some(&own.column.header),
                        "an aggregation needs a number here, of at most 28 digits",
                    ),
                }
            }
            _ => {}
        }
    }

    /// Refuses amounts whose sum could overflow, so that a lookup cannot fail.
    pub fn check_sum(&self, problems: &mut Problems) {
        let sum = self.amounts.iter().try_fold(Decimal::ZERO, |sum, amount| sum.checked_add(amount.abs()));
        if self.aggregation == Some(Aggregation::Sum) && sum.is_none() {
            problems.add(None, None, "the outputs are too large to add up");
        }
    }

    /// The rows in the order in which a lookup gives them.
    pub fn order(&self, rows: usize) -> Vec<u32> {
        let (mut order, width) = (Vec::from_iter(0..rows as u32), self.lists.len());
        match self.aggregation {
            Some(Aggregation::Min) => order.sort_by_key(|&row| self.amounts[row as usize]),
            Some(Aggregation::Max) => order.sort_by_key(|&row| -self.amounts[row as usize]),
            _ if self.policy.ranks_outputs() => order.sort_by_key(|&row| &self.ranks[row as usize * width..][..width]),
            _ => {}
        }
        order
    }
}
