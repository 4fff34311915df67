//! The key of a match: numbers that sort as the strategy does, the least first.
//!
//! A rule of plain patterns that fires in the order written needs none, since the births in its rows are just that.

use core::slice;

use smallvec::{SmallVec, smallvec};

use super::{
    Code, Fields, Full, Joins,
    key_plan::{KeyPlan, NO_STAMP},
    parts,
    program::{Column, Node, Outlet},
    recall,
    row::{self, Found},
    store::{NONE, RowId, Table, Word, to_word},
};
use crate::{
    hash::stir,
    matcher::FactRef,
    plan::{ComputedSalience, Criterion, Part},
};

/// In place of a slot: a fact that is not known yet, and so counts as the best that it could be.
pub(super) const UNKNOWN: u32 = NONE;
/// The same for one that is not to count.
pub(super) const LEFT_OUT: u32 = NONE - 1;

/// The longest key that needs no allocation.
const INLINE: usize = 12;
pub(super) type Key = SmallVec<[u64; INLINE]>;

/// Turns a salience into a number, and back, so that higher ones sort first.
#[inline]
pub(super) fn flip(salience: u64) -> u64 {
    salience ^ u64::MAX >> 1
}

/// The key of a rule's match that came in a cycle, or of a part of it.
pub(super) fn new_key(joins: &Joins, code: &dyn Code, of: &KeyPlan, (row, cycle): (&[u32], u64)) -> Key {
    let mut key = blank_key(of);
    write_key(joins, code, of, (row, cycle), &mut key);
    key
}

#[inline(always)]
fn blank_key(of: &KeyPlan) -> Key {
    if of.length <= INLINE { Key::from_buf_and_len([0; INLINE], of.length) } else { smallvec![0; of.length] }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn write_key(joins: &Joins, code: &dyn Code, of: &KeyPlan, (row, cycle): (&[u32], u64), key: &mut [u64]) {
    let (criteria, ages) = key.split_at_mut(of.length - of.ages);
    let stamps = of.recency.map_or(&mut [][..], |at| &mut criteria[at..at + of.stamps]);
    match &of.facts {
        Some(facts) => date_facts(joins, facts, row, stamps, ages),
        None => {
            date_parts(joins, &of.parts, row, stamps, ages);
            stamps.sort_unstable();
        }
    }
    if let Some(ComputedSalience { leaf, column, .. }) = of.salience {
        let is_known = column.is_none_or(|column| row[column as usize] < LEFT_OUT);
        criteria[0] = if is_known { flip(code.call(leaf, joins, row, &[])) } else { 0 };
    }
    for &(at, criterion) in &of.others {
        criteria[at] = match criterion {
            Criterion::Depth => !cycle,
            Criterion::Breadth => cycle,
            Criterion::Random(seed) => draw(joins, of, row, seed),
            _ => first_stamp(joins, of, row),
        };
    }
}

/// Writes the ages of some facts, and their stamps if those have room. Newer stamps are less.
#[cfg_attr(not(debug_assertions), inline(always))]
fn date_facts(joins: &Joins, facts: &[Column], row: &[u32], stamps: &mut [u64], ages: &mut [u64]) {
    for (at, (column, age)) in facts.iter().zip(ages).enumerate() {
        let (birth, stamp) =
            dates(&joins.tables[column.ty], row[usize::from(column.at)], &column.reads, at < stamps.len());
        *age = birth;
        // They stay in order.
        if let Some(stamps) = stamps.get_mut(..=at) {
            let mut place = at;
            while place > 0 && stamps[place - 1] > !stamp {
                (stamps[place], place) = (stamps[place - 1], place - 1);
            }
            stamps[place] = !stamp;
        }
    }
}

/// The birth of the fact in a slot, and its stamp if that is wanted.
#[inline(always)]
fn dates(table: &Table, slot: u32, reads: &Fields, wants_stamp: bool) -> (u64, u64) {
    match slot {
        ..LEFT_OUT => (*table.birth(slot), if wants_stamp { table.stamp(slot, reads) } else { 0 }),
        LEFT_OUT => (0, 0),
        UNKNOWN => (0, table.latest_stamp()),
    }
}

/// The same for any parts. A branch may have fewer than there is room for.
#[inline(never)]
fn date_parts(joins: &Joins, all: &[&'static Part], row: &[u32], stamps: &mut [u64], ages: &mut [u64]) {
    let (wants_stamps, mut stamps, mut ages) = (!stamps.is_empty(), stamps.iter_mut(), ages.iter_mut());
    for part in all.iter().map(|&part| slice::from_ref(part)) {
        parts::ages(joins, part, row, &mut |age, _| ages.next().into_iter().for_each(|word| *word = age));
        if wants_stamps {
            let mut write =
                |fact, alpha| stamps.next().into_iter().for_each(|word| *word = !parts::stamp(joins, fact, alpha));
            parts::facts(joins, part, row, &mut write);
        }
    }
    stamps.for_each(|word| *word = NO_STAMP);
    ages.for_each(|word| *word = 0);
}

fn first_stamp(joins: &Joins, of: &KeyPlan, row: &[u32]) -> u64 {
    let mut first = None;
    if let Some(part) = of.first {
        parts::facts(joins, slice::from_ref(part), row, &mut |FactRef { ty, slot }, alpha| {
            first.get_or_insert_with(|| {
                !dates(&joins.tables[ty], slot, &joins.program.alpha(alpha).source.reads, true).1
            });
        });
    }
    first.unwrap_or(NO_STAMP)
}

fn draw(joins: &Joins, of: &KeyPlan, row: &[u32], seed: u64) -> u64 {
    let mut drawn = of.name.bytes().map(u64::from).fold(seed, stir);
    for &part in &of.parts {
        parts::ages(joins, slice::from_ref(part), row, &mut |age, _| drawn = stir(drawn, age));
    }
    drawn
}

/// The key that a match has.
#[inline]
pub(super) fn key(joins: &Joins, id: RowId) -> &[Word] {
    &joins.rows.words(id)[..joins.program.node(joins.rows[id].node).key_length]
}

/// Where in the keys of a rule the cycle of a match is, each time with the bits that are flipped in it.
pub(super) fn cycles(joins: &Joins, rule: u32) -> impl Iterator<Item = (usize, u64)> + use<> {
    joins.program.rules[rule].key.others.iter().filter_map(|&(at, criterion)| match criterion {
        Criterion::Depth => Some((at, u64::MAX)),
        Criterion::Breadth => Some((at, 0)),
        _ => None,
    })
}

/// Opens all that a turn has found, with keys and names if its rule has them. If this fails it has no effect.
#[inline(always)]
pub(super) fn open_all(joins: &mut Joins, code: &mut dyn Code, node: &Node, found: &Found) -> Result<(), Full> {
    open_as_of(joins, code, node, (found, joins.clocks.cycle))
}

/// The same for matches that came in a given cycle.
#[inline(always)]
pub(super) fn open_as_of(
    joins: &mut Joins,
    code: &mut dyn Code,
    node: &Node,
    (found, cycle): (&Found, u64),
) -> Result<(), Full> {
    write_keys(joins, code, node, (found, cycle));
    row::open_all(joins, node, found)
}

/// Gives matches that came in a cycle their keys and names, if their rule has those.
#[inline(always)]
pub(super) fn write_keys(joins: &mut Joins, code: &mut dyn Code, node: &Node, (found, cycle): (&Found, u64)) {
    if !node.has_births && node.shape.width > node.shape.cells {
        write_all(joins, code, node, (found, cycle));
    }
}

/// Has a match that is in no heap count as one that came in a cycle.
pub(super) fn set_cycle(joins: &mut Joins, node: &Node, id: RowId, cycle: u64) {
    for (at, flip) in node.rule.map(|rule| cycles(joins, rule)).into_iter().flatten() {
        joins.rows.split_mut(id).1[at] = to_word(cycle ^ flip);
    }
}

#[inline(never)]
fn write_all(joins: &mut Joins, code: &mut dyn Code, node: &Node, (found, cycle): (&Found, u64)) {
    let Some(rule) = node.rule else { return };
    let (mut next, linked) = (found.latest(), &joins.program.rules[rule]);
    let (mut words, has_name) = (blank_key(&linked.key), node.outlet != Outlet::Heads && linked.naming.is_stored);
    while let Some(id) = next {
        write_key(joins, code, &linked.key, (joins.rows.slots(id), cycle), &mut words[..linked.key.length]);
        if has_name {
            words.truncate(linked.key.length);
            recall::write_name(joins, code, rule, joins.rows.slots(id), &mut words);
        }
        joins.rows.split_mut(id).1.iter_mut().zip(&words).for_each(|(word, &number)| *word = to_word(number));
        next = joins.rows.earlier(id);
    }
}
