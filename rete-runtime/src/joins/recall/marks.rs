//! The marks that keep one rule from firing. A mark outlives changes to its facts, and goes when one of them does.
//!
//! `#[once]` leaves one at each firing. Any other rule has one only for a match that fired before the rule was
//! edited and does not hold yet, and uses it up when the match comes.

use alloc::vec::Vec;

use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

use crate::program::word::ANY;

/// The birth of each fact, or [`ANY`] for a pattern that the rule did not have then.
pub(super) type Name = SmallVec<[u64; 3]>;

#[derive(Clone, Default)]
pub(super) struct Marks {
    /// Each with the slots of its facts, and the newest stamp that it allows for.
    marks: HashMap<Name, (SmallVec<[u32; 4]>, u64)>,
    /// For each way in which a name lacks words, whether it does in each column.
    gaps: Vec<Vec<bool>>,
    /// The births in the marks that have a stamp, as all do that a match uses up.
    births: HashSet<u64>,
    /// The births of facts that went while the rule was disabled. An edit may yet take them out of its names.
    pub spared: HashSet<u64>,
}

impl Marks {
    pub fn len(&self) -> usize {
        self.marks.len()
    }

    /// Makes room for one more, if it is to be had.
    pub fn reserve(&mut self) -> bool {
        self.marks.try_reserve(1).is_ok()
    }

    /// Gives whether the name is new.
    pub fn insert(&mut self, name: &[u64], slots: &[u32], since: u64) -> bool {
        let gaps = || name.iter().map(|&word| word == ANY);
        if !self.gaps.iter().any(|known| known.iter().copied().eq(gaps())) {
            self.gaps.push(gaps().collect());
        }
        self.births.extend(name.iter().filter(|_| since > 0));
        let before = self.len();
        let mark = self.marks.entry(name.into()).or_insert_with(|| (slots.into(), since));
        mark.1 = mark.1.max(since);
        self.len() > before
    }

    pub fn remove(&mut self, name: &[u64]) -> bool {
        self.marks.remove(name).is_some()
    }

    /// The names and stamps of the marks of a match. A gap stands for a fact that was there by the mark's stamp.
    pub fn standing_for(&self, births: &[u64]) -> impl Iterator<Item = (Name, u64)> {
        self.gaps.iter().filter_map(move |gaps| {
            let columns = || gaps.iter().zip(births);
            let name: Name = columns().map(|(&is_gap, &birth)| if is_gap { ANY } else { birth }).collect();
            let since = self.marks.get(&name)?.1;
            columns().all(|(&is_gap, &birth)| !is_gap || birth <= since).then_some((name, since))
        })
    }

    /// Whether a mark with a stamp may stand for a match with this fact in a column.
    pub fn may_hold(&self, column: usize, birth: u64) -> bool {
        self.births.contains(&birth) || self.gaps.iter().any(|gaps| gaps[column])
    }

    /// Keeps those whose facts are there, given the birth of the fact in a slot of a column's type.
    pub fn retain(&mut self, birth: impl Fn(usize, u32) -> Option<u64>) {
        self.marks.retain(|name, (slots, _)| {
            name.iter().zip(&*slots).enumerate().all(|(column, (&word, &slot))| {
                word == ANY || birth(column, slot) == Some(word) || self.spared.contains(&word)
            })
        });
        if self.marks.capacity() > 8 * self.len().max(64) {
            self.marks.shrink_to_fit();
        }
    }

    #[cfg(feature = "serde")]
    pub fn iter(&self) -> impl Iterator<Item = (&[u64], u64)> {
        self.marks.iter().map(|(name, (_, since))| (&name[..], *since))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gap_stands_only_for_facts_that_were_there() {
        let mut marks = Marks::default();
        assert!(marks.insert(&[1, ANY], &[0, 0], 5) && !marks.insert(&[1, ANY], &[0, 0], 3));
        let counts = [[1, 5], [1, 6], [2, 5]].map(|births| marks.standing_for(&births).count());
        assert_eq!(counts, [1, 0, 0]);
        marks.retain(|_, _| Some(9));
        assert_eq!(marks.len(), 0);
    }
}
