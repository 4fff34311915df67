//! Turns a field's value into its position. This is the only part of a lookup that knows the field's type.

use std::{cmp::Ordering, ops::Deref};

use foldhash::HashMap;
use serde::de::DeserializeOwned;

use crate::{
    positions::{INCOMPARABLE, NULL, Numbering},
    value::parse,
};

/// The values that one column's cells name.
pub trait Values: Send + Sync {
    /// Takes a value in its plain spelling, or says why the type refuses it.
    fn add(&mut self, plain: &str) -> Result<(), String>;
    /// Ends the adding, and gives the rank of each value that was added. Equal values share one.
    fn rank(&mut self, has_ranges: bool) -> Vec<u32>;
    /// The position of a value in its plain spelling, if the type accepts it.
    fn position_of(&self, plain: &str) -> Option<u32>;
}

/// [`Values`] of a field of `In`.
pub trait Scale<In>: Values {
    /// The position of an input's field.
    fn position(&self, input: &In) -> u32;
}

/// Reads a field, which may be an `Option`.
pub enum Getter<In, T> {
    Required(fn(&In) -> &T),
    Optional(fn(&In) -> &Option<T>),
}

impl<In, T> Clone for Getter<In, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<In, T> Copy for Getter<In, T> {}

impl<In, T> Getter<In, T> {
    #[inline]
    fn position(self, input: &In, find: impl FnOnce(&T) -> u32) -> u32 {
        let value = match self {
            Self::Required(get) => Some(get(input)),
            Self::Optional(get) => get(input).as_ref(),
        };
        value.map_or(NULL, find)
    }
}

/// Values in order, each once after `rank`.
struct Sorted<T> {
    values: Vec<T>,
    numbering: Numbering,
}

impl<T: PartialOrd> Sorted<T> {
    fn new() -> Self {
        Self { values: Vec::new(), numbering: Numbering::default() }
    }

    fn rank(&mut self, has_ranges: bool) -> Vec<u32> {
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
    fn find<V: PartialOrd + ?Sized>(&self, value: &V, view: impl Fn(&T) -> &V) -> u32 {
        let rank = self.values.partition_point(|known| view(known) < value);
        match self.values.get(rank) {
            _ if value.partial_cmp(value).is_none() => INCOMPARABLE,
            Some(known) if view(known) == value => self.numbering.at(rank as u32),
            _ => self.numbering.below(rank as u32),
        }
    }
}

/// For a type with an order, by binary search.
pub struct OrderedScale<In, T>(Getter<In, T>, Sorted<T>);

impl<In, T: PartialOrd> OrderedScale<In, T> {
    pub fn new(getter: Getter<In, T>) -> Self {
        Self(getter, Sorted::new())
    }
}

impl<In, T: DeserializeOwned + PartialOrd + Send + Sync> Values for OrderedScale<In, T> {
    fn add(&mut self, plain: &str) -> Result<(), String> {
        parse(plain).map(|value| self.1.values.push(value))
    }

    fn rank(&mut self, has_ranges: bool) -> Vec<u32> {
        self.1.rank(has_ranges)
    }

    fn position_of(&self, plain: &str) -> Option<u32> {
        Some(self.1.find(&parse(plain).ok()?, |known| known))
    }
}

impl<In, T: DeserializeOwned + PartialOrd + Send + Sync> Scale<In> for OrderedScale<In, T> {
    fn position(&self, input: &In) -> u32 {
        self.0.position(input, |value| self.1.find(value, |known| known))
    }
}

/// For strings, by hashing. Only a string that no cell names is searched for, and only if there are ranges.
pub struct TextScale<In, T> {
    getter: Getter<In, T>,
    positions: HashMap<Box<str>, u32>,
    sorted: Sorted<Box<str>>,
}

impl<In, T> TextScale<In, T> {
    pub fn new(getter: Getter<In, T>) -> Self {
        Self { getter, positions: HashMap::default(), sorted: Sorted::new() }
    }

    #[inline]
    fn find(&self, text: &str) -> u32 {
        self.positions.get(text).copied().unwrap_or_else(|| self.sorted.find(text, |known| known))
    }
}

impl<In, T> Values for TextScale<In, T> {
    fn add(&mut self, plain: &str) -> Result<(), String> {
        self.sorted.values.push(plain.into());
        Ok(())
    }

    fn rank(&mut self, has_ranges: bool) -> Vec<u32> {
        let ranks = self.sorted.rank(has_ranges);
        let texts = if has_ranges { self.sorted.values.clone() } else { std::mem::take(&mut self.sorted.values) };
        self.positions = texts.into_iter().zip((0..).map(|rank| self.sorted.numbering.at(rank))).collect();
        ranks
    }

    fn position_of(&self, plain: &str) -> Option<u32> {
        Some(self.find(plain))
    }
}

impl<In, T: Deref<Target = str>> Scale<In> for TextScale<In, T> {
    fn position(&self, input: &In) -> u32 {
        self.getter.position(input, |text| self.find(text))
    }
}

/// For an enum with no order, by trying each variant.
pub struct VariantScale<In, T>(Getter<In, T>, Vec<T>);

impl<In, T: PartialEq> VariantScale<In, T> {
    pub fn new(getter: Getter<In, T>) -> Self {
        Self(getter, Vec::new())
    }

    #[inline]
    fn rank_of(&self, value: &T) -> Option<u32> {
        self.1.iter().position(|known| known == value).map(|rank| rank as u32)
    }

    #[inline]
    fn find(&self, value: &T) -> u32 {
        let numbering = Numbering::default();
        self.rank_of(value).map_or(numbering.below(0), |rank| numbering.at(rank))
    }
}

impl<In, T: DeserializeOwned + PartialEq + Send + Sync> Values for VariantScale<In, T> {
    fn add(&mut self, plain: &str) -> Result<(), String> {
        parse(plain).map(|value| self.1.push(value))
    }

    fn rank(&mut self, _: bool) -> Vec<u32> {
        let added = std::mem::take(&mut self.1);
        let rank = |value| {
            self.rank_of(&value).unwrap_or_else(|| {
                self.1.push(value);
                self.1.len() as u32 - 1
            })
        };
        added.into_iter().map(rank).collect()
    }

    fn position_of(&self, plain: &str) -> Option<u32> {
        Some(self.find(&parse(plain).ok()?))
    }
}

impl<In, T: DeserializeOwned + PartialEq + Send + Sync> Scale<In> for VariantScale<In, T> {
    fn position(&self, input: &In) -> u32 {
        self.0.position(input, |value| self.find(value))
    }
}
