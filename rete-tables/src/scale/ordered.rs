//! The scale of any type with an order: a binary search.

use std::cmp::Ordering;

use serde::de::DeserializeOwned;

use super::{Getter, Scale, Values};
use crate::{
    positions::{INCOMPARABLE, Numbering},
    value::parse,
};

/// Values in order, each once after `rank`.
pub struct Sorted<T> {
    pub values: Vec<T>,
    pub numbering: Numbering,
}

impl<T: PartialOrd> Sorted<T> {
    pub fn new() -> Self {
        Self { values: Vec::new(), numbering: Numbering::default() }
    }

    pub fn rank(&mut self, has_ranges: bool) -> Vec<u32> {
        let mut added = Vec::from_iter(self.values.drain(..).enumerate());
        added.sort_unstable_by(|(_, a), (_, b)| a.partial_cmp(b).unwrap_or(Ordering::Equal));
        let mut ranks = vec![0; added.len()];
        for (at, value) in added {
            if self.values.last() != Some(&value) {
                self.values.push(value);
            }
            ranks[at] = self.values.len() as u32 - 1;
        }
        self.numbering = Numbering { values: self.values.len() as u32, has_ranges };
        ranks
    }

    #[inline]
    pub fn find<V: PartialOrd + ?Sized>(&self, value: &V, view: impl Fn(&T) -> &V) -> u32 {
        let rank = self.values.partition_point(|known| view(known) < value);
        match self.values.get(rank) {
            _ if value.partial_cmp(value).is_none() => INCOMPARABLE,
            Some(known) if view(known) == value => self.numbering.at(rank as u32),
            _ => self.numbering.below(rank as u32),
        }
    }
}

pub struct OrderedScale<In, T> {
    pub(super) getter: Getter<In, T>,
    pub(super) sorted: Sorted<T>,
}

impl<In, T: PartialOrd> OrderedScale<In, T> {
    pub fn new(getter: Getter<In, T>) -> Self {
        Self { getter, sorted: Sorted::new() }
    }
}

impl<In, T: DeserializeOwned + PartialOrd + Send + Sync> Values for OrderedScale<In, T> {
    fn add(&mut self, plain: &str) -> Result<(), String> {
        parse(plain).map(|value| self.sorted.values.push(value))
    }

    fn rank(&mut self, has_ranges: bool) -> Vec<u32> {
        self.sorted.rank(has_ranges)
    }

    fn position_of(&self, plain: &str) -> Option<u32> {
        Some(self.sorted.find(&parse(plain).ok()?, |known| known))
    }
}

impl<In, T: DeserializeOwned + PartialOrd + Send + Sync> Scale<In> for OrderedScale<In, T> {
    fn position(&self, input: &In) -> u32 {
        self.getter.position(input, |value| self.sorted.find(value, |known| known))
    }
}
