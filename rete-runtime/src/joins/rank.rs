//! The key of a match: numbers that sort as the strategy does, the least first.
//!
//! It holds the computed salience, if any, then what each criterion looks at, and then the ages. A rule of plain
//! patterns that fires in the order written needs none, since the births in its rows are just that.

use alloc::vec::Vec;
use core::{mem, slice};

use super::{
    Code, Full, Joins, parts,
    program::{KeyPlan, Node, Outlet},
    recall,
    row::{self, Found},
    store::{RowId, Word, to_word},
};
use crate::{
    hash::stir,
    matcher::{FactRef, Facts},
    plan::{Criterion, Effect, Part},
};

/// Pads the stamps of a match that has fewer than others.
pub(super) const NO_STAMP: u64 = u64::MAX;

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

pub(super) fn length(plan: &crate::plan::Plan, rule: &crate::plan::Rule) -> usize {
    let (stamps, ages) = (rule.parts.iter().map(Part::stamps).sum(), rule.parts.iter().map(Part::ages).sum::<usize>());
    let Effect::Act(action) = &rule.effect else { return ages };
    ages + usize::from(action.computed.is_some())
        + plan.strategy.iter().map(|&criterion| width(criterion, stamps)).sum::<usize>()
}

/// Writes the key of a rule's match, or of a part of it.
pub(super) fn write_key(joins: &Joins, code: &dyn Code, (rule, of): (u32, &KeyPlan), row: &[u32], key: &mut Vec<u64>) {
    key.clear();
    if let Some(salience) = of.salience {
        key.push(flip(code.call(salience, joins, row, &[])));
    }
    let strategy = if joins.program.rules[rule].action.is_some() { joins.plan().strategy } else { &[] };
    for &criterion in strategy {
        let start = key.len();
        match criterion {
            Criterion::Recency => {
                of.parts.iter().for_each(|part| push_stamps(joins, part, row, key));
                key[start..].sort_unstable();
            }
            Criterion::FirstPattern => of.first.into_iter().for_each(|part| push_stamps(joins, part, row, key)),
            Criterion::Depth => key.push(!joins.clocks.cycle),
            Criterion::Breadth => key.push(joins.clocks.cycle),
            Criterion::Random(seed) => {
                of.parts.iter().for_each(|part| push_ages(joins, part, row, key));
                let name = joins.plan().rule(rule).name.bytes().map(u64::from);
                let drawn = name.chain(key.drain(start..)).fold(seed, stir);
                key.push(drawn);
            }
            _ => continue,
        }
        key.resize(start + width(criterion, of.stamps), NO_STAMP);
    }
    of.parts.iter().for_each(|part| push_ages(joins, part, row, key));
}

/// Newer ones are less.
#[inline(always)]
fn push_stamps(joins: &Joins, part: &'static Part, row: &[u32], key: &mut Vec<u64>) {
    let mut push = |fact, alpha| key.push(!parts::stamp(joins, fact, alpha));
    match *part {
        Part::Fact { column, ty, alpha } => push(FactRef { ty, slot: row[column as usize] }, alpha),
        _ => parts::facts(joins, slice::from_ref(part), row, &mut push),
    }
}

#[inline(always)]
fn push_ages(joins: &Joins, part: &'static Part, row: &[u32], key: &mut Vec<u64>) {
    match *part {
        Part::Fact { column, ty, .. } => key.push(joins.birth(ty, row[column as usize])),
        _ => parts::ages(joins, slice::from_ref(part), row, &mut |age, _| key.push(age)),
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
    if !node.has_births && node.shape.width > node.shape.cells {
        write_all(joins, code, node, found);
    }
    row::open_all(joins, node, found)
}

#[inline(never)]
fn write_all(joins: &mut Joins, code: &mut dyn Code, node: &Node, found: &Found) {
    let Some(rule) = node.rule else { return };
    let (mut next, mut words, linked) = (found.latest(), mem::take(&mut joins.scratch.key), &joins.program.rules[rule]);
    while let Some(id) = next {
        write_key(joins, code, (rule, &linked.key), joins.rows.slots(id), &mut words);
        words.resize(node.key_length, 0);
        if node.outlet != Outlet::Heads && linked.naming.is_stored {
            recall::write_name(joins, code, rule, joins.rows.slots(id), &mut words);
        }
        joins.rows.split_mut(id).1.iter_mut().zip(&words).for_each(|(word, &number)| *word = to_word(number));
        next = joins.rows.earlier(id);
    }
    joins.scratch.key = words;
}
