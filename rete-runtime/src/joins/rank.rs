//! The key of a match: numbers that sort as the strategy does, the least first.
//!
//! It holds the computed salience, if any, then what each criterion looks at, and then the ages. A rule of plain
//! patterns that fires in the order written needs none, since the births in its rows are just that.

use core::{mem, slice};

use smallvec::{SmallVec, smallvec};

use super::{
    Code, Full, Joins, parts,
    program::{KeyPlan, Node, Outlet},
    recall,
    row::{self, Found},
    store::{NONE, RowId, Word, to_word},
};
use crate::{
    hash::stir,
    matcher::{FactRef, Facts},
    plan::{Criterion, Part},
};

/// Pads the stamps of a match that has fewer than others.
pub(super) const NO_STAMP: u64 = u64::MAX;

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

/// How many numbers a criterion adds to the key of a rule with so many stamps.
#[inline]
pub(super) fn width(criterion: Criterion, stamps: usize) -> usize {
    use Criterion::*;
    match criterion {
        Recency => stamps,
        FirstPattern | Depth | Breadth | Random(_) => 1,
        Specificity | Simplicity | LeastUsed | Order => 0,
    }
}

/// The key of a rule's match that came in a cycle, or of a part of it.
#[inline]
pub(super) fn new_key(joins: &Joins, code: &dyn Code, of: &KeyPlan, (row, cycle): (&[u32], u64)) -> Key {
    let mut key =
        if of.length <= INLINE { Key::from_buf_and_len([0; INLINE], of.length) } else { smallvec![0; of.length] };
    write_key(joins, code, of, (row, cycle), &mut key);
    key
}

fn write_key(joins: &Joins, code: &dyn Code, of: &KeyPlan, (row, cycle): (&[u32], u64), key: &mut [u64]) {
    let (mut criteria, ages) = key.split_at_mut(of.length - of.ages);
    write_ages(joins, &of.parts, row, ages);
    if let Some((salience, word)) = of.salience.and_then(|leaf| Some((leaf, criteria.split_off_first_mut()?))) {
        *word = flip(code.call(salience, joins, row, &[]));
    }
    for &criterion in of.strategy {
        let words = criteria.split_off_mut(..width(criterion, of.stamps)).unwrap_or_default();
        match criterion {
            Criterion::Recency => {
                write_stamps(joins, &of.parts, row, words);
                words.sort_unstable();
            }
            Criterion::FirstPattern => write_stamps(joins, of.first.as_slice(), row, words),
            Criterion::Depth => words[0] = !cycle,
            Criterion::Breadth => words[0] = cycle,
            Criterion::Random(seed) => {
                words[0] = of.name.bytes().map(u64::from).fold(seed, stir);
                of.parts.iter().for_each(|part| {
                    parts::ages(joins, slice::from_ref(part), row, &mut |age, _| words[0] = stir(words[0], age))
                });
            }
            _ => {}
        }
    }
}

/// Newer ones are less.
#[inline(always)]
fn write_stamps(joins: &Joins, parts: &[&'static Part], row: &[u32], words: &mut [u64]) {
    let mut words = words.iter_mut();
    let mut write = |stamp: u64| words.next().into_iter().for_each(|word| *word = !stamp);
    for part in parts {
        match **part {
            Part::Fact { column, ty, alpha } => write(match row[column as usize] {
                UNKNOWN => joins.tables[ty].latest_stamp(),
                LEFT_OUT => 0,
                slot => parts::stamp(joins, FactRef { ty, slot }, alpha),
            }),
            _ => nested_stamps(joins, part, row).into_iter().for_each(&mut write),
        }
    }
    words.for_each(|word| *word = NO_STAMP);
}

#[inline(never)]
fn nested_stamps(joins: &Joins, part: &'static Part, row: &[u32]) -> SmallVec<[u64; 6]> {
    let mut stamps = SmallVec::new();
    parts::facts(joins, slice::from_ref(part), row, &mut |fact, alpha| stamps.push(parts::stamp(joins, fact, alpha)));
    stamps
}

#[inline(always)]
fn write_ages(joins: &Joins, parts: &[&'static Part], row: &[u32], words: &mut [u64]) {
    let mut words = words.iter_mut();
    let mut write = |age: u64| words.next().into_iter().for_each(|word| *word = age);
    for part in parts {
        match **part {
            Part::Fact { column, ty, .. } => write(match row[column as usize] {
                UNKNOWN | LEFT_OUT => 0,
                slot => joins.birth(ty, slot),
            }),
            _ => parts::age(joins, slice::from_ref(part), row).into_iter().for_each(&mut write),
        }
    }
}

/// The key that a match has.
#[inline]
pub(super) fn key(joins: &Joins, id: RowId) -> &[Word] {
    &joins.rows.words(id)[..joins.program.node(joins.rows[id].node).key_length]
}

/// Where in the keys of a rule the cycle of a match is, each time with the bits that are flipped in it.
pub(super) fn cycles(joins: &Joins, rule: u32) -> impl Iterator<Item = (usize, u64)> + use<> {
    let rule = &joins.program.rules[rule];
    let (start, stamps) = (usize::from(rule.action.is_some_and(|action| action.computed.is_some())), rule.key.stamps);
    let places = joins
        .plan()
        .strategy
        .iter()
        .scan(start, move |next, &own| Some((own, mem::replace(next, *next + width(own, stamps)))));
    places.filter_map(|(criterion, at)| match criterion {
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
    if !node.has_births && node.shape.width > node.shape.cells {
        write_all(joins, code, node, (found, cycle));
    }
    row::open_all(joins, node, found)
}

#[inline(never)]
fn write_all(joins: &mut Joins, code: &mut dyn Code, node: &Node, (found, cycle): (&Found, u64)) {
    let Some(rule) = node.rule else { return };
    let (mut next, linked) = (found.latest(), &joins.program.rules[rule]);
    while let Some(id) = next {
        let mut words = new_key(joins, code, &linked.key, (joins.rows.slots(id), cycle));
        if node.outlet != Outlet::Heads && linked.naming.is_stored {
            recall::write_name(joins, code, rule, joins.rows.slots(id), &mut words);
        }
        joins.rows.split_mut(id).1.iter_mut().zip(&words).for_each(|(word, &number)| *word = to_word(number));
        next = joins.rows.earlier(id);
    }
}
