//! Saves what a rule remembers, and fits that to the rule as it is when the snapshot is restored.

use alloc::{string::String, vec, vec::Vec};

use super::{
    align::{align, is_in_doubt, keys, merge_branches, pairs},
    format::{History, Holds, SavedSlot},
    names::Names,
};
use crate::{
    hash::{fingerprint, stir},
    matcher::{Cause, Fate, Matcher, Memo, Memos, Recall},
    plan::{Effect, Rule},
    plan::{Filler, Naming, Slot, word},
};

/// Gives the name that snapshots know a type by.
pub(super) type TypeName = fn(u32) -> &'static str;

fn conditions(rule: &Rule) -> u64 {
    rule.conditions.iter().fold(0, |hash, condition| stir(hash, fingerprint(condition.text))) >> 16 | 1
}

pub(super) fn naming(matcher: &dyn Matcher, rule: u32) -> Naming {
    Naming::new(matcher.plan(), matcher.plan().rule(rule).parts)
}

fn is_once(rule: &Rule) -> bool {
    matches!(&rule.effect, Effect::Act(action) if action.once)
}

fn slots(matcher: &dyn Matcher, rule: u32, type_name: TypeName) -> Vec<SavedSlot> {
    let holds = |slot: &Slot| match slot.filler {
        Filler::Fact(ty) => Holds::Fact(type_name(ty).into()),
        Filler::Answer(ty) => Holds::Answer(type_name(ty).into()),
        Filler::Element => Holds::Element,
        Filler::Either => Holds::Either,
        Filler::Group => Holds::Group,
        Filler::Value => Holds::Value,
    };
    let naming = naming(matcher, rule);
    let texts = naming.slots.iter().zip(matcher.plan().rule(rule).slots);
    texts.map(|(slot, &text)| SavedSlot { holds: holds(slot), text: String::from(text) }).collect()
}

/// Takes the words that mean something only in one engine out of a name.
fn strip(slots: &[Slot], name: &mut [u64]) {
    for slot in slots {
        let words = &mut name[slot.at..];
        match slot.filler {
            Filler::Group => words[word::ANCHOR] = if words[0] == word::ANY { word::ANY } else { word::ABSENT },
            Filler::Value => words[word::VERSION] = 0,
            _ => {}
        }
    }
}

impl History {
    /// None if there is no memory for it.
    pub fn new(matcher: &dyn Matcher, rule: u32, memos: Memos, type_name: TypeName) -> Option<Self> {
        let Memos { mut fired, fired_count, others: mut memos } = memos;
        let (naming, recall) = (naming(matcher, rule), matcher.recall_of(rule));
        let mut history = Self {
            conditions: if recall.is_some_and(|recall| recall.is_edited) {
                0
            } else {
                conditions(matcher.plan().rule(rule))
            },
            slots: slots(matcher, rule, type_name),
            once: is_once(matcher.plan().rule(rule)),
            shuffled: recall.is_some_and(|recall| recall.is_shuffled),
            since: recall.map(|recall| recall.since),
            ..Self::default()
        };
        fired.chunks_mut(naming.length.max(1)).for_each(|name| strip(&naming.slots, name));
        history.fired = Names::sorted(fired, fired_count)?;
        memos.iter_mut().for_each(|memo| strip(&naming.slots, &mut memo.name));
        memos.sort_unstable();
        for Memo { name, fate } in memos {
            match fate {
                Fate::Fired => unreachable!("those are kept apart"),
                Fate::Waiting(cycle) => history.waiting.push((name, cycle)),
                Fate::Marked(since) => history.marks.push((name, since)),
            }
        }
        Some(history)
    }

    /// Whether each name fills the slots.
    pub fn is_whole(&self) -> bool {
        let length: usize = self.slots.iter().map(|slot| slot.holds.width()).sum();
        self.memos().all(|(name, _)| name.len() == length)
    }

    fn memos(&self) -> impl Iterator<Item = (&[u64], Fate)> {
        let waiting = self.waiting.iter().map(|(name, cycle)| (&name[..], Fate::Waiting(*cycle)));
        let marks = self.marks.iter().map(|(name, since)| (&name[..], Fate::Marked(*since)));
        self.fired.iter().map(|name| (name, Fate::Fired)).chain(waiting).chain(marks)
    }

    /// What a rule of this name has to recall.
    pub fn recall(&self, matcher: &dyn Matcher, rule: u32, type_name: TypeName) -> Recall {
        let (naming, own) = (naming(matcher, rule), slots(matcher, rule, type_name));
        let is_edited = self.conditions != conditions(matcher.plan().rule(rule));
        let starts = self.slots.iter().scan(0, |next, slot| Some(core::mem::replace(next, *next + slot.holds.width())));
        let (starts, pairs): (Vec<usize>, _) = (starts.collect(), pairs(&self.slots, &own));
        let aligned = align(&pairs, own.len());
        let adds_pattern =
            own.iter().zip(&aligned).any(|(own, source)| matches!((&own.holds, source), (Holds::Fact(_), None)));
        let memo = |(old, fate): (&[u64], Fate)| {
            let (mut name, mut sources) = (vec![word::ANY; naming.length], aligned.clone());
            merge_branches(&mut sources, &pairs, &naming.slots, |from| old[starts[from]] != word::ABSENT);
            for ((slot, own), &source) in naming.slots.iter().zip(&own).zip(&sources) {
                let Some(source) = source else { continue };
                let (saved, words) = (&self.slots[source], &mut name[slot.at..][..slot.filler.width()]);
                let old = &old[starts[source]..][..saved.holds.width()];
                let missing = if word::is_value(old[0]) { word::UNKNOWN } else { old[0] };
                words.iter_mut().enumerate().for_each(|(at, word)| *word = old.get(at).copied().unwrap_or(missing));
                match slot.filler {
                    // The same place may hold another element by now, even if the rule reads the same.
                    Filler::Element if word::is_value(old[0]) => words[word::PLACE] = word::UNKNOWN,
                    // Other keys may have the same values.
                    Filler::Group if keys(&saved.text) != keys(&own.text) => words[word::IDENTITY] = missing,
                    Filler::Value if saved.text != own.text => words[word::VALUE_HASH] = missing,
                    _ => {}
                }
            }
            strip(&naming.slots, &mut name);
            let is_dated_anew = adds_pattern && self.once && matches!(fate, Fate::Marked(_));
            Memo { name, fate: if is_dated_anew { Fate::Marked(0) } else { fate } }
        };
        let is_shuffled = self.shuffled || is_in_doubt(&self.slots, &own) || is_in_doubt(&own, &self.slots);
        Recall {
            is_edited,
            is_shuffled,
            ..adapted(matcher, rule, self.memos().map(memo).collect(), self.once, self.since)
        }
    }
}

/// The recall of a rule that had these memos, and may have been `#[once]`, or disabled since a stamp.
pub(super) fn adapted(
    matcher: &dyn Matcher,
    rule: u32,
    mut memos: Vec<Memo>,
    was_once: bool,
    since: Option<u64>,
) -> Recall {
    let (naming, is_once) = (naming(matcher, rule), is_once(matcher.plan().rule(rule)));
    // A match with nothing but new slots is not one that the rule had.
    memos.retain(|Memo { name, .. }| {
        let telling = naming.slots.iter().filter(|slot| !matches!(slot.filler, Filler::Either | Filler::Value));
        let mut words = telling.map(|slot| name[slot.at]).filter(|&word| word != word::ABSENT).peekable();
        words.peek().is_none() || words.any(|word| word != word::ANY)
    });
    if was_once && !is_once {
        memos.retain(|memo| !matches!(memo.fate, Fate::Marked(_)));
    } else if is_once && !was_once {
        let fired = memos.iter().filter(|memo| memo.fate == Fate::Fired);
        memos.extend(Vec::from_iter(fired.map(|memo| Memo { name: memo.name.clone(), fate: Fate::Marked(0) })));
    }
    let cause = if since.is_some() || matcher.disabled().contains(rule) { Cause::Pause } else { Cause::Restore };
    Recall { cause, since: since.unwrap_or(matcher.clocks().stamp), is_edited: false, is_shuffled: false, memos }
}

impl Holds {
    fn width(&self) -> usize {
        match self {
            Self::Fact(_) => Filler::Fact(0),
            Self::Answer(_) => Filler::Answer(0),
            Self::Element => Filler::Element,
            Self::Either => Filler::Either,
            Self::Group => Filler::Group,
            Self::Value => Filler::Value,
        }
        .width()
    }
}
