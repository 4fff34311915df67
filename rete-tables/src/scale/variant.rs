//! The scale of an enum with no order, which tries each variant.

use serde::de::DeserializeOwned;

use super::{Getter, Scale, Values};
use crate::{positions::Numbering, value::parse};

pub struct VariantScale<In, T> {
    getter: Getter<In, T>,
    variants: Vec<T>,
}

impl<In, T: PartialEq> VariantScale<In, T> {
    pub fn new(getter: Getter<In, T>) -> Self {
        Self { getter, variants: Vec::new() }
    }

    #[inline]
    fn rank_of(&self, value: &T) -> Option<u32> {
        self.variants.iter().position(|known| known == value).map(|rank| rank as u32)
    }

    #[inline]
    fn find(&self, value: &T) -> u32 {
        let numbering = Numbering::default();
        self.rank_of(value).map_or(numbering.below(0), |rank| numbering.at(rank))
    }
}

impl<In, T: DeserializeOwned + PartialEq + Send + Sync> Values for VariantScale<In, T> {
    fn add(&mut self, plain: &str) -> Result<(), String> {
        parse(plain).map(|value| self.variants.push(value))
    }

    fn rank(&mut self, _: bool) -> Vec<u32> {
        let added = std::mem::take(&mut self.variants);
        let rank = |value| {
            self.rank_of(&value).unwrap_or_else(|| {
                self.variants.push(value);
                self.variants.len() as u32 - 1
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
        self.getter.position(input, |value| self.find(value))
    }
}
