//! Migrates what the rules of a version 1 snapshot remember. All else in it reads as in version 2.
//!
//! Version 1 names a match by its ages alone: it knows an element by its position and a group by its oldest member,
//! and does not say which conditions they were for.

use alloc::{collections::BTreeMap, vec, vec::Vec};

use serde::Deserialize;

use super::history::{adapted, naming};
use crate::{
    matcher::{Fate, Matcher, Memo, Recall},
    plan::{Filler, Slot, word},
};

#[derive(Deserialize)]
pub(super) struct Header {
    pub rules: Vec<SavedRule>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct SavedRule {
    fired: Vec<Vec<Piece>>,
    once: Vec<Vec<Piece>>,
    waiting: Vec<(Vec<Piece>, u64)>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Piece {
    /// A fact, by its birth.
    Fact(u64),
    Position {
        position: u32,
    },
    Branch {
        branch: u32,
    },
    /// A `by` group, by its oldest member. In a mark, those of its owners follow.
    Group {
        group: Vec<Piece>,
    },
}

/// For each birth, the type of its fact, and the hash of its value if it is an answer.
pub(super) type Births = BTreeMap<u64, (u32, u64)>;

impl Piece {
    fn add_ages(&self, ages: &mut Vec<u64>) {
        match self {
            Self::Fact(birth) => ages.push(*birth),
            Self::Position { position: index } | Self::Branch { branch: index } => ages.push((*index).into()),
            Self::Group { group } => group.iter().for_each(|piece| piece.add_ages(ages)),
        }
    }

    /// Its words, if it can fill a slot.
    fn words(&self, filler: Filler, births: &Births) -> Option<Vec<u64>> {
        Some(match (self, filler) {
            (Self::Fact(birth), Filler::Fact(ty) | Filler::Answer(ty)) => {
                let (_, answer) = births.get(birth).filter(|&&(own, _)| own == ty)?;
                [*birth, word::of_hash(*answer)][..filler.width()].into()
            }
            (Self::Position { position: index }, Filler::Element)
            | (Self::Branch { branch: index }, Filler::Either) => {
                vec![word::UNKNOWN, u64::from(*index) + 1]
            }
            (Self::Group { .. }, Filler::Group) => {
                let mut ages = Vec::new();
                self.add_ages(&mut ages);
                vec![word::UNKNOWN, word::ANY, word::of_ages(ages), word::ABSENT]
            }
            _ => return None,
        })
    }
}

/// Gives each slot in the branches that were taken the next piece that can fill it.
fn name(slots: &[Slot], pieces: &[Piece], births: &Births) -> Vec<u64> {
    let (mut name, mut pieces) = (Vec::new(), Vec::from_iter(pieces));
    for &Slot { filler, at, arm, .. } in slots {
        let is_taken =
            |(either, branch): (usize, u32)| [word::ANY, u64::from(branch) + 1].contains(&name[either + word::PLACE]);
        let mut fitting =
            pieces.iter().enumerate().filter_map(|(index, piece)| Some((index, piece.words(filler, births)?)));
        if !arm.is_none_or(is_taken) {
            name.resize(at + filler.width(), word::ABSENT);
        } else if filler == Filler::Value {
            name.extend([word::UNKNOWN, 0, 0]);
        } else if let Some((index, words)) = fitting.next() {
            pieces.remove(index);
            name.extend(words);
        } else {
            name.resize(at + filler.width(), word::ANY);
        }
    }
    name
}

impl SavedRule {
    /// What a rule of this name has to recall, if anything.
    pub fn recall(&self, matcher: &dyn Matcher, rule: u32, births: &Births) -> Option<Recall> {
        let waiting = self.waiting.iter().map(|(pieces, cycle)| (pieces, Fate::Waiting(*cycle)));
        let marks = self.once.iter().map(|pieces| (pieces, Fate::Marked(0)));
        let all = self.fired.iter().map(|pieces| (pieces, Fate::Fired)).chain(waiting).chain(marks);
        let slots = &naming(matcher, rule).slots;
        let memos: Vec<Memo> = all.map(|(pieces, fate)| Memo { name: name(slots, pieces, births), fate }).collect();
        // Nothing tells whether it was edited. If not, and it runs, each match is found at once and that makes no difference.
        let is_edited = !matcher.disabled().contains(rule);
        let recall = (!memos.is_empty()).then(|| adapted(matcher, rule, memos, !self.once.is_empty(), None))?;
        Some(Recall { is_edited, is_shuffled: is_edited, ..recall })
    }
}
