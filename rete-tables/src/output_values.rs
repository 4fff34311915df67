//! The values that an output column allows, the highest rank first: those that DMN lists, or an enum's variants.

use std::ops::{Bound, RangeBounds};

use foldhash::HashMap;
use rust_decimal::Decimal;

use crate::{
    cell::{self, Item, Test},
    output::Output,
    value::Kind,
};

/// An output in a form that is the same for equal values, as `4.50` and `4.5` are. Dates sort as their text does.
#[derive(Clone, PartialEq, Eq, PartialOrd, Hash)]
pub enum Comparable {
    Number(Decimal),
    Text(String),
}

impl Comparable {
    pub fn new(output: &Output<'_>, plain: &str) -> Self {
        let number = || Decimal::from_str_exact(plain).or_else(|_| Decimal::from_scientific(plain)).ok();
        output.reader.kind.is_number().then(number).flatten().map_or_else(|| Self::Text(plain.into()), Self::Number)
    }
}

type Range = (Bound<Comparable>, Bound<Comparable>);

/// Each value or range with its rank.
#[derive(Default)]
pub struct OutputValues {
    values: HashMap<Comparable, u32>,
    ranges: Vec<(Range, u32)>,
}

impl OutputValues {
    pub fn of_variants(output: &Output<'_>) -> Option<Self> {
        let Kind::Variant(names) = output.reader.kind else { return None };
        Some(Self {
            values: names.iter().map(|name| Comparable::new(output, name)).zip(0..).collect(),
            ranges: Vec::new(),
        })
    }

    pub fn parse(output: &Output<'_>, written: &str) -> Result<Self, String> {
        const MOST_RANGES: usize = 100;
        let (mut own, mut operands) = (Self::default(), Vec::new());
        let test = cell::parse(written, output.reader, &mut |plain| {
            operands.push(Comparable::new(output, plain));
            Ok(operands.len() as u32 - 1)
        })?;
        let operand = |at: u32| operands[at as usize].clone();
        let unsupported = format!("only values and up to {MOST_RANGES} ranges can be listed");
        let Test::OneOf(items) = test else { return Err(unsupported) };
        for (item, rank) in items.into_iter().zip(0..) {
            match item {
                Item::Equal(Some(value)) => _ = own.values.entry(operand(value)).or_insert(rank),
                Item::Equal(None) => {}
                Item::Range(low, high) if own.ranges.len() < MOST_RANGES => {
                    own.ranges.push(((low.map(operand), high.map(operand)), rank))
                }
                Item::Range(..) | Item::Unequal(_) => return Err(unsupported),
            }
        }
        Ok(own)
    }

    /// Whether it can rank one value above another. A single range cannot.
    pub fn is_an_order(&self) -> bool {
        !self.values.is_empty() || self.ranges.len() > 1
    }

    /// The rank of a value, if it is allowed.
    pub fn rank(&self, value: &Comparable) -> Option<u32> {
        let in_ranges = self.ranges.iter().filter(|(range, _)| range.contains(value)).map(|(_, rank)| rank);
        in_ranges.chain(self.values.get(value)).min().copied()
    }
}
