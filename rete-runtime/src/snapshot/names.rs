//! The names of one rule's fired matches. They are saved as a list of lists, and held in one allocation.

use alloc::vec::Vec;
use core::fmt;

use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{Error, SeqAccess, Visitor},
};

#[derive(Default, PartialEq)]
pub(super) struct Names {
    words: Vec<u64>,
    count: usize,
    /// The names by their numbers, in the order in which they are saved, if that is another.
    order: Vec<u32>,
}

impl Names {
    /// So many names of one length, in sorted order, if there is memory for that.
    pub fn sorted(words: Vec<u64>, count: usize) -> Option<Self> {
        let (mut names, mut order) = (Self { words, count, order: Vec::new() }, Vec::new());
        order.try_reserve_exact(count).ok()?;
        order.extend(0..u32::try_from(count).ok()?);
        order.sort_unstable_by_key(|&number| names.get(number as usize));
        names.order = order;
        Some(names)
    }

    fn get(&self, number: usize) -> &[u64] {
        let length = self.words.len() / self.count;
        &self.words[number * length..][..length]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u64]> {
        (0..self.count).map(|at| self.get(self.order.get(at).map_or(at, |&number| number as usize)))
    }
}

impl Serialize for Names {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

impl<'de> Deserialize<'de> for Names {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Self::default())
    }
}

impl<'de> Visitor<'de> for Names {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of matches")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut names: A) -> Result<Self, A::Error> {
        while let Some(name) = names.next_element::<Vec<u64>>()? {
            if self.words.len() != self.count * name.len() {
                return Err(A::Error::custom("a match of a rule does not fit its slots"));
            }
            self.words.extend(name);
            self.count += 1;
        }
        Ok(self)
    }
}
