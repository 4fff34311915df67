//! What the policies make of outputs: which are the same, which rank higher, and what they add up to.

use foldhash::HashMap;
use rust_decimal::Decimal;

use crate::{
    Aggregation, Policy,
    cell::{self, Item, Test},
    error::{Problems, Quoted},
    output::{Output, Value},
    source::Source,
    value::Kind,
};

/// Takes in the outputs of each row in turn.
pub struct Ranking {
    policy: Policy,
    aggregation: Option<Aggregation>,
    /// For each column whose values are listed, its place and the rank of each value.
    lists: Vec<(usize, HashMap<String, u32>)>,
    /// For each row, a rank in each of those columns.
    ranks: Vec<u32>,
    known: HashMap<Vec<Option<String>>, u32>,
    /// For each row under [`Policy::Any`], a number that rows with the same outputs share.
    pub classes: Vec<u32>,
    /// For each row under an aggregation, what it contributes.
    pub amounts: Vec<Decimal>,
}

/// One spelling for equal values: `4.50` is `4.5`.
fn normal(output: &Output<'_>, plain: &str) -> String {
    let number = output.reader.kind.is_number().then(|| decimal(plain)).flatten();
    number.map_or_else(|| plain.into(), |number| number.normalize().to_string())
}

fn decimal(plain: &str) -> Option<Decimal> {
    Decimal::from_str_exact(plain).or_else(|_| Decimal::from_scientific(plain)).ok()
}

/// The values that a column allows, the highest first: those that DMN lists, or else an enum's variants.
fn listed(output: &Output<'_>) -> Result<Option<Vec<String>>, String> {
    let Some(written) = &output.column.values else {
        let variants = if let Kind::Variant(names) = output.reader.kind { Some(names) } else { None };
        return Ok(variants.map(|names| names.iter().map(|&name| name.into()).collect()));
    };
    let mut values = Vec::new();
    let test = cell::parse(written, output.reader, &mut |plain| {
        values.push(normal(output, plain));
        Ok(0)
    })?;
    let is_list = matches!(test, Test::OneOf(items) if items.iter().all(|item| matches!(item, Item::Equal(_))));
    Ok(is_list.then_some(values))
}

impl Ranking {
    pub fn new(source: &Source, outputs: &[Output<'_>], problems: &mut Problems) -> Self {
        let (&Source { policy, aggregation, .. }, mut lists) = (source, Vec::new());
        // DMN's lists, if there are any, are all that ranks.
        let has_own_lists = outputs.iter().any(|own| own.column.values.is_some());
        for (at, own) in outputs
            .iter()
            .enumerate()
            .filter(|(_, own)| own.column.values.is_some() || !has_own_lists && policy.ranks_outputs())
        {
            match listed(own) {
                Ok(values) => lists.extend(values.map(|values| (at, values.into_iter().zip(0..).collect()))),
                Err(message) => {
                    problems.add(None, Some(&own.column.header), format!("in its allowed values, {message}"))
                }
            }
        }
        if policy.ranks_outputs() && lists.is_empty() {
            let message = "needs an output that has an order: an enum, whose first variant ranks highest, or in DMN a list of output values";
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
            let rank = value.map_or(Some(u32::MAX), |plain| list.get(&normal(own, plain)).copied());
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
            let key = outputs.iter().zip(values).map(|(own, value)| value.as_deref().map(|plain| normal(own, plain)));
            let next = self.known.len() as u32;
            self.classes.push(*self.known.entry(key.collect()).or_insert(next));
        }
        match (self.aggregation, outputs, values) {
            (Some(Aggregation::Count), ..) => self.amounts.push(Decimal::ONE),
            (Some(_), [own], [value]) if own.reader.kind.is_number() => match value.as_deref().and_then(decimal) {
                Some(amount) => self.amounts.push(amount),
                None => {
                    problems.add(row, Some(&own.column.header), "an aggregation needs a number of at most 28 digits")
                }
            },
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
