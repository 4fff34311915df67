//! Pairs the matches that have just come with the memos of a recall.

use alloc::{vec, vec::Vec};

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::{
    marks::Key,
    name::{Filling, Name, fillings, name_of},
};
use crate::{
    joins::{
        Joins,
        parts::{self, Ingredient},
        result,
        store::{Entry, RowId},
    },
    matcher::{Cause, FactRef, Facts, Fate, Memo, Recall, ValueRef},
    plan::{Naming, Part, View, word},
};

/// A match that has just come.
pub(super) struct Arrival {
    pub entry: Entry,
    pub name: Name,
    has_memo: bool,
    pub fate: Option<Fate>,
}

impl Arrival {
    pub fn new(joins: &Joins, rule: u32, entry: Entry) -> Self {
        Self { entry, name: name_of(joins, rule, RowId(entry.id)), has_memo: false, fate: None }
    }
}

/// One way to pair matches with memos.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum PairBy {
    Value,
    /// For a key that prints otherwise than it did, or not at all.
    Oldest,
    /// The same for an element, and for a snapshot of version 1.
    Place,
    /// For an edit that has moved facts to other slots, or changed what comes out of an `either`.
    Contents,
}

impl PairBy {
    fn view(self, naming: &Naming) -> &View {
        match self {
            Self::Value => &naming.by_value,
            Self::Oldest => &naming.by_oldest,
            Self::Place => &naming.by_place,
            Self::Contents => &naming.by_contents,
        }
    }

    /// What a name shows in the view with this number.
    fn key(self, (number, view): (usize, &View), name: &[u64]) -> (usize, Key) {
        let mut words: Key = view.iter().map(|&at| name[at]).filter(|&word| word != word::ABSENT).collect();
        if self != Self::Contents {
            return (number, words);
        }
        words.sort_unstable();
        (0, words)
    }
}

/// Gives each match the fate that it had, if it is as it was. Gives the memos that no match has.
pub(super) fn pair<'a>(joins: &Joins, rule: u32, recall: &'a Recall, arrivals: &mut [Arrival]) -> Vec<&'a Memo> {
    let (mut left, loose) = (Vec::from_iter(&recall.memos), recall.is_shuffled.then_some(PairBy::Contents));
    for pairing in [PairBy::Value, PairBy::Oldest, PairBy::Place].into_iter().chain(loose) {
        if !left.is_empty() && arrivals.iter().any(|arrival| !arrival.has_memo) {
            let mut is_used = pair_by(joins, rule, recall, pairing, &left, arrivals).into_iter();
            left.retain(|_| is_used.next() == Some(false));
        }
    }
    left
}

/// Gives, for each memo, whether a match has it.
fn pair_by(
    joins: &Joins,
    rule: u32,
    recall: &Recall,
    pairing: PairBy,
    memos: &[&Memo],
    arrivals: &mut [Arrival],
) -> Vec<bool> {
    let (whole, mut is_used) = (pairing.view(&joins.program.rules[rule].naming), vec![false; memos.len()]);
    let (mut views, mut table) = (vec![whole.clone()], HashMap::<_, SmallVec<[usize; 1]>>::new());
    for (index, Memo { name, .. }) in memos.iter().enumerate() {
        if whole.iter().all(|&at| name[at] != word::UNKNOWN) {
            let own = || whole.iter().copied().filter(|&at| name[at] != word::ANY);
            let number = views.iter().take_while(|view| !view.iter().copied().eq(own())).count();
            views.extend((number == views.len()).then(|| own().collect()));
            table.entry(pairing.key((number, &views[number]), name)).or_default().push(index);
        }
    }
    for arrival in arrivals.iter_mut().filter(|arrival| !arrival.has_memo) {
        let found = views.iter().enumerate().filter_map(|view| table.get(&pairing.key(view, &arrival.name)));
        for &index in found.flatten() {
            let Memo { name, fate } = memos[index];
            // A guess is good for one match, unless the rule has gained a condition that makes several of it.
            if pairing != PairBy::Value && (arrival.has_memo || is_used[index] && !name.contains(&word::ANY)) {
                continue;
            }
            if is_as_it_was(joins, rule, arrival, name, (recall.cause, recall.since), pairing) {
                arrival.fate = Some(arrival.fate.map_or(*fate, |other| other.min(*fate)));
            } else if pairing != PairBy::Value {
                continue;
            }
            (arrival.has_memo, is_used[index]) = (true, true);
        }
    }
    is_used
}

/// Whether a pattern that the rule did not have for the name `old` holds a fact that was born after `since`. One of a
/// backward type comes only once the pattern asks for it, and so does not count.
pub(super) fn adds_new_fact(joins: &Joins, rule: u32, old: &[u64], name: &[u64], since: u64) -> bool {
    let is_forward = |ty: u32| !joins.plan().types[ty as usize].backward;
    let mut slots =
        joins.program.rules[rule].naming.slots.iter().filter(|slot| slot.filler.ty().is_some_and(is_forward));
    slots.any(|slot| old[slot.at] == word::ANY && name[slot.at] > since)
}

/// Whether nothing has made a match new since it had the name `old`.
pub(super) fn is_as_it_was(
    joins: &Joins,
    rule: u32,
    arrival: &Arrival,
    old: &[u64],
    (cause, since): (Cause, u64),
    pairing: PairBy,
) -> bool {
    let is_edited =
        |fact: FactRef, alpha| parts::stamp(joins, fact, alpha) > since.max(joins.birth(fact.ty, fact.slot));
    let mut is_new = cause == Cause::Pause && adds_new_fact(joins, rule, old, &arrival.name, since);
    fillings(joins, rule, joins.row(arrival.entry.id), &mut |Filling { slot, part, row, leads, .. }| {
        let (old, new, cell) = (&old[slot.at..], &arrival.name[slot.at..], |column: u32| row[column as usize]);
        match *part {
            _ if old[0] == word::ANY => {}
            Part::Fact { column, ty, alpha } => is_new |= is_edited(FactRef { ty, slot: cell(column) }, alpha),
            // The oldest member may have taken another key.
            Part::Group { column, collector, members } if pairing != PairBy::Value && leads => {
                parts::ages(joins, members, joins.first_of(collector, cell(column)), &mut |_, ingredient| {
                    is_new |= matches!(ingredient, Ingredient::Fact(fact, alpha) if is_edited(fact, alpha));
                });
            }
            Part::Value { column, collector, .. } if word::is_value(old[word::VALUE_HASH]) => {
                let is_same = |at: usize| old[at] == new[at];
                is_new |= match cause {
                    _ if is_same(word::VERSION) && new[word::VERSION] != 0 => false,
                    Cause::Retest => !is_same(word::VALUE_HASH) || result::is_renewed(joins, collector, cell(column)),
                    Cause::Pause => !is_same(word::VALUE_HASH) || !is_same(word::VALUE_TEXT),
                    Cause::Restore => false,
                };
            }
            // The aggregate was edited while its rule was disabled, so only its members can tell.
            Part::Value { column, collector, accumulator, .. }
                if old[word::VALUE_HASH] == word::UNKNOWN && cause == Cause::Pause =>
            {
                let parts = joins.program.collector(collector).feeds[0].parts;
                for member in result::contributors(joins, ValueRef { collector, accumulator, group: cell(column) }) {
                    parts::facts(joins, parts, joins.member(collector, member), &mut |fact, alpha| {
                        let is_answer = joins.plan().types[fact.ty as usize].answer;
                        is_new |= !is_answer && parts::stamp(joins, fact, alpha) > since;
                    });
                }
            }
            _ => {}
        }
    });
    !is_new
}
