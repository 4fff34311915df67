//! The name of a match: numbers by which it is known again, after its row has gone or in another engine.
//!
//! A name has a slot of a few words for each part of the rule, those of every branch included, in the order written.

use alloc::vec::Vec;

use super::{Part, Plan};

/// Where each word lies in its slot, and the words that stand for no value.
pub(crate) mod word {
    /// A fact's birth, an element's value, a group's key, or the values that come out of an `either`.
    pub const IDENTITY: usize = 0;
    /// The value of an answer, which outlasts its birth.
    pub const ANSWER: usize = 1;
    /// An element's position, or the branch that an `either` took, from 1.
    pub const PLACE: usize = 1;
    /// What the equal keys of a group have in common, even if they print differently or come in another order.
    pub const KEY_HASH: usize = 1;
    /// The ages in a group's oldest member.
    pub const OLDEST: usize = 2;
    /// Under `#[once]`, the anchor that a group lasts as long as.
    pub const ANCHOR: usize = 3;
    /// What the equal values of an aggregate have in common.
    pub const VALUE_HASH: usize = 0;
    pub const VALUE_TEXT: usize = 1;
    /// A number that is new each time that the value is.
    pub const VERSION: usize = 2;

    /// In a branch that was not taken.
    pub const ABSENT: u64 = 0;
    /// In a slot that the rule did not have when it fired.
    pub const ANY: u64 = u64::MAX;
    /// Not kept, so another word has to tell.
    pub const UNKNOWN: u64 = ANY - 1;

    /// A hash as a word.
    #[inline]
    pub fn of_hash(hash: u64) -> u64 {
        hash.clamp(ABSENT + 1, UNKNOWN - 1)
    }

    /// Stands for the ages in a group's oldest member.
    pub fn of_ages(ages: impl IntoIterator<Item = u64>) -> u64 {
        of_hash(ages.into_iter().fold(0, crate::hash::stir))
    }

    #[inline]
    pub fn is_value(word: u64) -> bool {
        (ABSENT + 1..UNKNOWN).contains(&word)
    }
}

/// What fills a slot.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Filler {
    Fact(u32),
    /// A fact of a backward type that rules infer.
    Answer(u32),
    Element,
    Either,
    /// A `by` group.
    Group,
    Value,
}

impl Filler {
    pub fn width(self) -> usize {
        match self {
            Self::Fact(_) => 1,
            Self::Answer(_) | Self::Element | Self::Either => 2,
            Self::Value => 3,
            Self::Group => 4,
        }
    }

    pub fn ty(self) -> Option<u32> {
        if let Self::Fact(ty) | Self::Answer(ty) = self { Some(ty) } else { None }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Slot {
    pub filler: Filler,
    /// Its first word.
    pub at: usize,
    /// The first word of the innermost `either` that it is in, and which branch of that.
    #[cfg_attr(not(feature = "serde"), expect(dead_code, reason = "only snapshots need it"))]
    pub arm: Option<(usize, u32)>,
    /// Whether it is in a branch whose matches may merge with those of another.
    merges: bool,
}

/// Some words of a name. Two names agree in it if those that are not absent come in the same order.
pub(crate) type View = Vec<usize>;

/// The slots of one rule's names, and the views in which those are compared.
#[derive(Default)]
pub(crate) struct Naming {
    pub slots: Vec<Slot>,
    pub length: usize,
    /// What makes two matches the same.
    pub by_value: View,
    /// The same, with each group known by its oldest member and each `either` by its branch.
    pub by_oldest: View,
    /// The same as that, with each element known by its position.
    pub by_place: View,
    /// The facts, elements and keys alone.
    pub by_contents: View,
    /// What `#[once]` remembers: the facts type by type, the elements and the groups.
    pub lasting: View,
    /// Whether a match keeps its name, since its row alone does not tell it.
    pub is_stored: bool,
    pub has_either: bool,
}

impl Naming {
    pub fn new(plan: &Plan, parts: &[Part]) -> Self {
        let mut naming = Self::default();
        naming.add(plan, parts, None, false);
        let mut slots = naming.slots.clone();
        slots.iter().for_each(|&slot| naming.add_to_views(slot));
        slots.sort_by_key(|slot| (matches!(slot.filler, Filler::Group), slot.filler.ty()));
        let lasting = slots.iter().filter_map(|slot| match slot.filler {
            Filler::Either | Filler::Value => None,
            // Another branch has another anchor for the same key.
            Filler::Group if !naming.has_either => Some(slot.at + word::ANCHOR),
            _ => Some(slot.at),
        });
        Self { lasting: lasting.collect(), ..naming }
    }

    fn add(&mut self, plan: &Plan, parts: &[Part], arm: Option<(usize, u32)>, merges: bool) {
        for part in parts {
            let filler = match *part {
                Part::Fact { ty, .. } if plan.types[ty as usize].answer => Some(Filler::Answer(ty)),
                Part::Fact { ty, .. } => Some(Filler::Fact(ty)),
                Part::Element { .. } => Some(Filler::Element),
                Part::Either { .. } => Some(Filler::Either),
                Part::Group { .. } => Some(Filler::Group),
                Part::Value { .. } => Some(Filler::Value),
                Part::Best { .. } => None,
                Part::Holds { .. } => continue,
            };
            let at = self.length;
            self.slots.extend(filler.map(|filler| Slot { filler, at, arm, merges }));
            self.length += filler.map_or(0, Filler::width);
            self.is_stored |= !matches!(filler, Some(Filler::Fact(_)));
            self.has_either |= filler == Some(Filler::Either);
            match *part {
                Part::Best { parts, .. } => self.add(plan, parts, arm, merges),
                Part::Either { merged, arms, .. } => {
                    for (own, branch) in arms.iter().zip(0..) {
                        self.add(plan, own.parts, Some((at, branch)), merges || merged && !own.is_apart);
                    }
                }
                _ => {}
            }
        }
    }

    fn add_to_views(&mut self, Slot { filler, at, merges, .. }: Slot) {
        let (value, oldest, place): (_, &[_], &[_]) = match filler {
            Filler::Fact(_) => (Some(word::IDENTITY), &[word::IDENTITY], &[word::IDENTITY]),
            Filler::Answer(_) => (Some(word::ANSWER), &[word::IDENTITY], &[word::IDENTITY]),
            Filler::Element => (Some(word::IDENTITY), &[word::IDENTITY], &[word::PLACE]),
            // The values that come out of the outermost merge stand for all keys and values within it.
            Filler::Either => ((!merges).then_some(word::IDENTITY), &[word::PLACE], &[word::PLACE]),
            Filler::Group => {
                let oldest = &[word::KEY_HASH, word::OLDEST];
                ((!merges).then_some(word::IDENTITY), oldest, oldest)
            }
            Filler::Value => return,
        };
        self.by_value.extend(value.map(|word| at + word));
        self.by_contents.extend(value.filter(|_| filler != Filler::Either).map(|word| at + word));
        self.by_oldest.extend(oldest.iter().map(|word| at + word));
        self.by_place.extend(place.iter().map(|word| at + word));
    }
}

/// How many slots these parts have.
#[inline]
pub(crate) fn slots_in(parts: &[Part]) -> usize {
    let slots = |part: &Part| match part {
        Part::Holds { .. } => 0,
        Part::Best { parts, .. } => slots_in(parts),
        Part::Either { arms, .. } => 1 + arms.iter().map(|arm| slots_in(arm.parts)).sum::<usize>(),
        _ => 1,
    };
    parts.iter().map(slots).sum()
}
