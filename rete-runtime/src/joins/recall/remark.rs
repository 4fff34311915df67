//! Makes marks again from their memos, on the facts and anchors that now have their names.

use alloc::vec::Vec;
use core::iter;

use hashbrown::HashMap;

use super::{
    marks::{Mark, Marks},
    name::{anchor_word, owner_words},
    once,
    pairing::Arrival,
};
use crate::{
    joins::{Code, Joins, parts},
    matcher::{Cause, FactRef, Fate, Memo, Recall},
    plan::{Anchor, Filler, Slot, View, word},
};

/// What the marks of one rule can rest on.
#[derive(Default)]
pub(super) struct Parents {
    /// Slots, by type and by birth or, for an answer, by value.
    facts: HashMap<(u32, u64), u32>,
    /// Groups, by collector, by key or oldest member, and by each word in their owners or by none.
    groups: HashMap<(u32, u64, u64), Vec<u32>>,
    /// The words in the owner of each.
    owners: HashMap<(u32, u32), Vec<u64>>,
}

fn is_mark(memo: &Memo) -> bool {
    matches!(memo.fate, Fate::Marked(_))
}

/// Whether a rule may have marks to make in this cycle.
pub(super) fn is_needed(joins: &Joins, rule: u32) -> bool {
    joins.recalls.open.get(&rule).is_some_and(|recall| recall.is_edited || recall.memos.iter().any(is_mark))
        || joins.recalls.marks.get(&rule).is_some_and(Marks::has_spared)
}

/// What stands for the ages in the oldest member of an anchor's group: alone, and with its owners from the innermost on.
pub(super) fn oldest(joins: &Joins, anchor: &Anchor, group: u32) -> [u64; 2] {
    let (parts, row) =
        (joins.program.collector(anchor.collector).feeds[0].parts, joins.first_of(anchor.collector, group));
    let ends = Vec::from_iter(iter::once(0).chain(anchor.levels.iter().map(|&end| end as usize)).chain([parts.len()]));
    let ages = || ends.windows(2).rev().map(|level| parts::age(joins, &parts[level[0]..level[1]], row));
    [word::of_ages(ages().take(1).flatten()), word::of_ages(ages().flatten())]
}

impl Parents {
    pub fn new(joins: &Joins, code: &dyn Code, rule: u32) -> Self {
        let (rule, mut parents) = (&joins.program.rules[rule], Self::default());
        for (ty, filler) in rule.naming.slots.iter().filter_map(|slot| Some((slot.filler.ty()?, slot.filler))) {
            for slot in joins.tables[ty].slots() {
                let value = (filler == Filler::Answer(ty)).then(|| word::of_hash(code.digest(ty, slot)));
                parents.facts.extend(value.into_iter().chain([joins.birth(ty, slot)]).map(|word| ((ty, word), slot)));
            }
        }
        for anchor @ &Anchor { collector, levels, .. } in rule.action.iter().flat_map(|action| action.anchors) {
            let owners =
                &joins.program.collector(collector).feeds[0].parts[..levels.last().map_or(0, |&end| end as usize)];
            for group in joins.tables[joins.program.table_of(collector)].slots() {
                let mut words = Vec::from_iter(owner_words(joins, code, owners, joins.first_of(collector, group)));
                for key in
                    oldest(joins, anchor, group).into_iter().chain([joins.groups[collector].groups[group].digests.0])
                {
                    words
                        .iter()
                        .for_each(|&word| parents.groups.entry((collector, key, word)).or_default().push(group));
                }
                words.retain(|&word| word != word::ABSENT);
                parents.owners.insert((collector, group), words);
            }
        }
        parents
    }

    /// Of the groups with a key, the one whose owners are made of the first of the other slots' words.
    fn group(&self, (collector, key): (u32, u64), others: &[u64]) -> Option<u32> {
        let fit = |group: u32| {
            let mut slots = Vec::new();
            for &word in &self.owners[&(collector, group)] {
                slots.push((0..others.len()).find(|&at| others[at] == word && !slots.contains(&Some(at))));
            }
            (slots.iter().filter(|slot| slot.is_none()).count(), slots, group)
        };
        let lists = others.iter().chain([&word::ABSENT]).filter_map(|&word| self.groups.get(&(collector, key, word)));
        let (strangers, _, group) = lists.min_by_key(|list| list.len())?.iter().copied().map(fit).min()?;
        (strangers <= others.iter().filter(|&&word| word >= word::UNKNOWN).count()).then_some(group)
    }
}

/// Makes the marks that a rule has to recall, and those on answers that have come back while it was disabled.
pub(super) fn restore(joins: &mut Joins, rule: u32, parents: &Parents) {
    let take_spared = |marks: &mut Marks| marks.take_spared(|parent| once::is_there(&joins.tables, parent));
    let spared = joins.recalls.marks.get_mut(&rule).map(take_spared).unwrap_or_default();
    joins.recalls.mark_count -= spared.len();
    spared.into_iter().for_each(|(name, since)| remark(joins, rule, name, since, parents, false));
    let Some(recall) = joins.recalls.open.get_mut(&rule) else { return };
    let (is_current, seen) = (recall.cause == Cause::Restore, recall.seen(joins.clocks.stamp));
    for Memo { name, fate } in Vec::from_iter(recall.memos.extract_if(.., |memo| is_mark(memo))) {
        let Fate::Marked(since) = fate else { continue };
        // A pattern that the rule has gained holds any fact that it has seen so far.
        let has_added = |slot: &Slot| matches!(slot.filler, Filler::Fact(_)) && name[slot.at] == word::ANY;
        let since =
            if since == 0 && joins.program.rules[rule].naming.slots.iter().any(has_added) { seen } else { since };
        remark(joins, rule, name, since, parents, is_current);
    }
}

/// Marks the matches that fired before an edit and do not hold now, so that they are waited for.
pub(super) fn await_all(
    joins: &mut Joins,
    rule: u32,
    recall: &Recall,
    parents: &Parents,
    (unmatched, arrivals): (Vec<&Memo>, &[Arrival]),
) {
    let slots = &joins.program.rules[rule].naming.slots;
    for Memo { name, .. } in unmatched.into_iter().filter(|memo| memo.fate == Fate::Fired) {
        // A mark has to know its values.
        if slots.iter().all(|slot| slot.filler != Filler::Value || name[slot.at] != word::UNKNOWN) {
            remark(joins, rule, name.clone(), recall.seen(joins.clocks.stamp), parents, false);
        }
    }
    // A match that another branch gives these facts must not use a mark up later.
    let unfired = arrivals.iter().filter(|arrival| arrival.fate != Some(Fate::Fired));
    let used = Vec::from_iter(
        unfired.flat_map(|arrival| once::standing_for(joins, rule, &arrival.name)).map(|(key, _)| key.clone()),
    );
    once::remove(joins, rule, &used);
}

/// Makes a mark, if all that it rested on is there. `is_current` says that its groups have not changed since.
fn remark(joins: &mut Joins, rule: u32, mut name: Vec<u64>, since: u64, known: &Parents, is_current: bool) {
    let (linked, mut parents) = (&joins.program.rules[rule], Vec::new());
    let slots = Vec::from_iter(
        linked
            .naming
            .slots
            .iter()
            .copied()
            .enumerate()
            .filter(|(_, slot)| !matches!(name[slot.at], word::ABSENT | word::ANY)),
    );
    for (ty, Slot { at, filler, .. }) in slots.iter().filter_map(|&(_, slot)| Some((slot.filler.ty()?, slot))) {
        let Some(&slot) = name[at..][..filler.width()].iter().find_map(|&word| known.facts.get(&(ty, word))) else {
            return;
        };
        name[at] = joins.birth(ty, slot);
        parents.push((FactRef { ty, slot }, name[at]));
    }
    for &(number, Slot { at, .. }) in slots.iter().filter(|(_, slot)| slot.filler == Filler::Group) {
        // Only for `#[once]` does it matter how long a group lasts.
        let Some(anchor) =
            linked.action.and_then(|action| action.anchors.iter().find(|anchor| anchor.slot as usize == number))
        else {
            name[at + word::ANCHOR] = word::UNKNOWN;
            if name[at] == word::UNKNOWN {
                return;
            }
            continue;
        };
        let others = linked.naming.slots.iter().filter(|slot| slot.at != at).filter_map(|slot| match slot.filler {
            Filler::Either | Filler::Value => None,
            Filler::Answer(_) => Some(name[slot.at + word::ANSWER]),
            Filler::Fact(_) | Filler::Element | Filler::Group => Some(name[slot.at]),
        });
        let (others, oldest) =
            (Vec::from_iter(others), (is_current || name[at] == word::UNKNOWN).then_some(name[at + word::OLDEST]));
        let Some(slot) =
            iter::once(name[at]).chain(oldest).find_map(|key| known.group((anchor.collector, key), &others))
        else {
            return;
        };
        let ty = joins.program.table_of(anchor.collector);
        (name[at], name[at + word::KEY_HASH]) = joins.groups[anchor.collector].groups[slot].digests;
        name[at + word::ANCHOR] = anchor_word(joins, anchor, slot);
        parents.push((FactRef { ty, slot }, joins.birth(ty, slot)));
    }
    // It may have no word in some slots, or know an element by its position or a group by its key.
    let telling = |&at: &usize| {
        let slot = linked.naming.slots.iter().rfind(|slot| slot.at <= at)?;
        match (name[at], slot.filler) {
            (word::UNKNOWN, Filler::Element) => Some(at + word::PLACE),
            (word::UNKNOWN, Filler::Group) => Some(slot.at),
            (word::UNKNOWN | word::ANY, _) => None,
            _ => Some(at),
        }
    };
    let (view, marks) = (
        View::from_iter(linked.naming.lasting.iter().filter_map(telling)),
        joins.recalls.marks.entry(rule).or_default(),
    );
    let twin = marks
        .agreeing(&linked.naming.lasting, &name)
        .filter(|(_, mark)| mark.name[..] == name[..])
        .map(|(_, mark)| mark.since);
    let mark = Mark { since: twin.fold(since, u64::max), name: &name, parents: &parents };
    joins.recalls.mark_count += usize::from(marks.insert(&linked.naming.lasting, &view, mark));
}
