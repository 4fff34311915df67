//! The scale of strings: a hash table. A string that is not in it is searched for, if the column has ranges.

use std::ops::Deref;

use foldhash::HashMap;

use super::{Getter, Scale, Values, ordered::Sorted};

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
