//! The scale of integers and of `Decimal`, which compares them as plain 64-bit keys.
//!
//! A key counts halves of the smallest decimal place that the column's cells use. An odd key stands for every number
//! between its neighbours.

use std::hint::select_unpredictable;

use rust_decimal::Decimal;
use serde::de::DeserializeOwned;

use super::{Getter, OrderedScale, Scale, Values};
use crate::positions::Numbering;

/// The keys of numbers that are too large are this, or its negative.
const LARGEST: i64 = 1 << 61;
/// A column has at most this many buckets, and this many more for each value.
const BUCKETS: i64 = 256;
const BUCKETS_PER_VALUE: i64 = 4;

/// A number with an exact value in decimal.
pub trait Number: DeserializeOwned + PartialOrd + Send + Sync + 'static {
    /// Its digits, and how many of them are decimals.
    fn digits(&self) -> (i128, u32);
}

macro_rules! integers {
    ($($ty:ty),*) => {$(
        impl Number for $ty {
            #[inline]
            fn digits(&self) -> (i128, u32) {
                (*self as i128, 0)
            }
        }
    )*};
}

integers!(i8, i16, i32, i64, isize, u8, u16, u32, u64, usize);

impl Number for Decimal {
    #[inline]
    fn digits(&self) -> (i128, u32) {
        (self.mantissa(), self.scale())
    }
}

#[inline]
fn key(number: &impl Number, decimals: u32) -> i64 {
    let (digits, own) = number.digits();
    let halves = if own == decimals {
        2 * digits
    } else if own < decimals {
        digits.saturating_mul(2 * 10_i128.pow(decimals - own))
    } else {
        let unit = 10_i128.pow(own - decimals);
        2 * digits.div_euclid(unit) + i128::from(digits % unit != 0)
    };
    halves.clamp((-LARGEST).into(), LARGEST.into()) as i64
}

/// The keys of a column's values, in buckets of equal width.
struct Keys {
    decimals: u32,
    /// In order, and then one that no number reaches.
    sorted: Vec<i64>,
    /// Where the first bucket begins, just below the first key.
    lowest: i64,
    /// A bucket is two to this power wide.
    shift: u32,
    /// How many keys lie below each bucket. The last bucket is above them all.
    below: Vec<u32>,
}

impl Keys {
    /// There are none if a value is too large for a key.
    fn new(values: &[impl Number]) -> Option<Self> {
        let decimals = values.iter().map(|value| value.digits().1).max()?;
        let mut sorted = Vec::from_iter(values.iter().map(|value| key(value, decimals)));
        let (lowest, highest) = (sorted.first()? - 1, sorted.last()? + 1);
        if lowest < -LARGEST || highest > LARGEST {
            return None;
        }
        let most = BUCKETS + BUCKETS_PER_VALUE * sorted.len() as i64;
        let shift = (0..).find(|shift| (highest - lowest) >> shift < most)?;
        let starts = (0..=((highest - lowest) >> shift) + 1).map(|bucket| lowest + (bucket << shift));
        let below = starts.map(|start| sorted.partition_point(|&key| key < start) as u32).collect();
        sorted.push(i64::MAX);
        Some(Self { decimals, sorted, lowest, shift, below })
    }

    #[inline]
    fn position(&self, number: &impl Number, numbering: Numbering) -> u32 {
        let key = key(number, self.decimals);
        let bucket = (((key - self.lowest).max(0) >> self.shift) as u64).min(self.below.len() as u64 - 2) as usize;
        let [mut rank, end] = [self.below[bucket], self.below[bucket + 1]].map(|rank| rank as usize);
        // Most buckets have one key or none, and this takes no branch for those.
        rank += usize::from(self.sorted[rank] < key);
        if self.sorted[rank] < key {
            rank += self.sorted[rank..end].partition_point(|&known| known < key);
        }
        select_unpredictable(self.sorted[rank] == key, numbering.at(rank as u32), numbering.below(rank as u32))
    }
}

pub struct NumberScale<In, T> {
    plain: OrderedScale<In, T>,
    keys: Option<Keys>,
}

impl<In, T: Number> NumberScale<In, T> {
    pub fn new(getter: Getter<In, T>) -> Self {
        Self { plain: OrderedScale::new(getter), keys: None }
    }
}

impl<In, T: Number> Values for NumberScale<In, T> {
    fn add(&mut self, plain: &str) -> Result<(), String> {
        self.plain.add(plain)
    }

    fn rank(&mut self, has_ranges: bool) -> Vec<u32> {
        let ranks = self.plain.rank(has_ranges);
        self.keys = Keys::new(&self.plain.sorted.values);
        ranks
    }

    fn position_of(&self, plain: &str) -> Option<u32> {
        self.plain.position_of(plain)
    }
}

impl<In, T: Number> Scale<In> for NumberScale<In, T> {
    fn position(&self, input: &In) -> u32 {
        match &self.keys {
            Some(keys) => {
                self.plain.getter.position(input, |number| keys.position(number, self.plain.sorted.numbering))
            }
            None => self.plain.position(input),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scale::ordered::Sorted;

    #[test]
    fn keys_give_the_positions_that_comparing_gives() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut number = |bits: u32| {
            let most = 1 << random.u32(1..bits);
            Decimal::from_i128_with_scale(random.i128(-most..most), random.u32(..bits / 4))
        };
        for (count, bits) in [1, 2, 5, 300].into_iter().flat_map(|count| [4, 12, 30, 95].map(|bits| (count, bits))) {
            let mut sorted = Sorted::new();
            sorted.values.extend((0..count).map(|_| number(bits)));
            sorted.rank(true);
            let Some(keys) = Keys::new(&sorted.values) else {
                assert_eq!(bits, 95);
                continue;
            };
            let near = sorted.values.iter().flat_map(|value| [-1, 0, 1].map(|step| value + Decimal::new(step, 9)));
            for probe in near.chain((0..500).map(|turn| number([bits, 95][turn % 2]))) {
                assert_eq!(keys.position(&probe, sorted.numbering), sorted.find(&probe, |known| known), "{probe}");
            }
        }
    }
}
