//! Works out which slot of an edited rule was which of the saved one, from the text of their conditions.

use alloc::{collections::BTreeSet, vec, vec::Vec};
use core::cmp::Reverse;

use super::format::{Holds, SavedSlot};
use crate::plan::Slot;

impl Holds {
    fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Fact(a) | Self::Answer(a), Self::Fact(b) | Self::Answer(b)) => a == b,
            _ => self == other,
        }
    }
}

/// The share of their words that two texts have in common, in thousandths.
fn likeness(a: &str, b: &str) -> usize {
    let words = |text| str::split(text, |c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    let (a, b): (BTreeSet<&str>, BTreeSet<&str>) = (words(a).collect(), words(b).collect());
    1000 * a.intersection(&b).count() / a.union(&b).count().max(1)
}

/// Whether one of these slots reads like none of the others, and is an `either` or could be any of several.
pub(super) fn is_in_doubt(slots: &[SavedSlot], others: &[SavedSlot]) -> bool {
    slots.iter().any(|slot| {
        let alike = |slots: &[SavedSlot]| slots.iter().filter(|other| other.holds.is_like(&slot.holds)).count();
        let is_kept = others.iter().any(|other| other.text == slot.text);
        !is_kept && (slot.holds == Holds::Either || alike(slots).max(alike(others)) > 1)
    })
}

/// What stands after the `by` of a condition.
pub(super) fn keys(text: &str) -> Option<&str> {
    let is_in_name = |c: char| c.is_alphanumeric() || c == '_';
    let is_word = |&at: &usize| !text[..at].ends_with(is_in_name) && !text[at + 2..].starts_with(is_in_name);
    text.rmatch_indices("by").map(|(at, _)| at).find(is_word).map(|at| text[at + 2..].trim())
}

/// Each old slot with each new one that holds the same, those that read most alike first.
pub(super) fn pairs(old: &[SavedSlot], new: &[SavedSlot]) -> Vec<(usize, usize)> {
    let mut pairs = Vec::new();
    for (to, own) in new.iter().enumerate() {
        for (from, saved) in old.iter().enumerate().filter(|(_, saved)| saved.holds.is_like(&own.holds)) {
            pairs.push((saved.text != own.text, Reverse(likeness(&saved.text, &own.text)), from, to));
        }
    }
    pairs.sort_unstable();
    pairs.into_iter().map(|(.., from, to)| (from, to)).collect()
}

/// For each new slot, the old one that it was.
pub(super) fn align(pairs: &[(usize, usize)], length: usize) -> Vec<Option<usize>> {
    let mut sources = vec![None; length];
    for &(from, to) in pairs {
        if sources[to].is_none() && !sources.contains(&Some(from)) {
            sources[to] = Some(from);
        }
    }
    sources
}

/// Where patterns of several branches have become one, gives that the one which a match has filled.
pub(super) fn merge_branches(
    sources: &mut [Option<usize>],
    pairs: &[(usize, usize)],
    slots: &[Slot],
    is_filled: impl Fn(usize) -> bool,
) {
    for &(from, to) in pairs {
        if is_filled(from) && sources[to].is_some_and(|own| !is_filled(own)) && !sources.contains(&Some(from)) {
            let is_rival = |other: &Slot| other.arm.zip(slots[to].arm).is_some_and(|(a, b)| a.0 == b.0 && a.1 != b.1);
            if !slots.iter().zip(&*sources).any(|(other, source)| is_rival(other) && source.is_some_and(&is_filled)) {
                sources[to] = Some(from);
            }
        }
    }
}
