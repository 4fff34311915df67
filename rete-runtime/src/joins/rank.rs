//! The key of a match: numbers that sort as the strategy does, the least first.
//!
//! It holds the computed salience, if any, then what each criterion looks at, and then the ages. A rule of plain
//! patterns that fires in the order written needs none, since the births in its rows are just that.

use alloc::vec::Vec;
use core::{mem, slice};

use smallvec::SmallVec;

use super::{
    Code, Full, Joins, parts,
    program::Node,
    recall,
    row::{self, Found},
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

/// Writes the key of a match, or of its part that is the input with this number.
pub(super) fn write_key(
    joins: &Joins,
    code: &dyn Code,
    node: &Node,
    (row, input): (&[u32], Option<usize>),
    key: &mut Vec<u64>,
) {
    let Some(index) = node.rule else { return };
    let rule = &joins.program.rules[index];
    let columns = input
        .map(|at| &node.fullest_way().inputs[at])
        .map_or(0..u16::MAX, |own| own.column..own.column + own.source.columns);
    let is_own =
        |part: &&Part| input.is_none() || part.column().is_some_and(|column| columns.contains(&(column as u16)));
    let (mut stamps, mut ages) = (Words::new(), Words::new());
    for part in rule.parts.iter().filter(is_own) {
        read(joins, part, row, (&mut stamps, &mut ages));
    }
    key.clear();
    if let Some((leaf, _)) =
        rule.action.and_then(|action| action.computed).filter(|&(_, own)| input.is_none_or(|at| at == own as usize))
    {
        key.push(flip(code.call(leaf, joins, row, &[])));
    }
    for &criterion in joins.plan().strategy.iter().filter(|_| rule.action.is_some()) {
        let start = key.len();
        match criterion {
            Criterion::Recency => {
                stamps.iter().for_each(|&stamp| key.push(stamp));
                key[start..].sort_unstable();
            }
            Criterion::FirstPattern => {
                let mut own = Words::new();
                let first = rule.parts.iter().find(|part| part.stamps() > 0).filter(is_own);
                first.into_iter().for_each(|part| read(joins, part, row, (&mut own, &mut Words::new())));
                key.extend(own.first());
            }
            Criterion::Depth => key.push(!joins.clocks.cycle),
            Criterion::Breadth => key.push(joins.clocks.cycle),
            Criterion::Random(seed) => {
                let name = joins.plan().rule(index).name.bytes().map(u64::from);
                key.push(name.chain(ages.iter().copied()).fold(seed, stir));
            }
            _ => {}
        }
        key.resize(start + width(criterion, rule.stamps), NO_STAMP);
    }
    ages.iter().for_each(|&age| key.push(age));
}

type Words = SmallVec<[u64; 8]>;

/// Adds the stamps of a part, newer ones being less, and its ages.
#[inline(always)]
fn read(joins: &Joins, part: &'static Part, row: &[u32], (stamps, ages): (&mut Words, &mut Words)) {
    match *part {
        Part::Fact { column, ty, alpha } => {
            let slot = row[column as usize];
            stamps.push(!parts::stamp(joins, FactRef { ty, slot }, alpha));
            ages.push(joins.birth(ty, slot));
        }
        Part::Holds { .. } | Part::Value { .. } => {}
        _ => {
            parts::facts(joins, slice::from_ref(part), row, &mut |fact, alpha| {
                stamps.push(!parts::stamp(joins, fact, alpha))
            });
            parts::ages(joins, slice::from_ref(part), row, &mut |age, _| ages.push(age));
        }
    }
}

/// Where in the keys of a rule the cycle of a match is, each time with the bits that are flipped in it.
pub(super) fn cycles(joins: &Joins, rule: u32) -> impl Iterator<Item = (usize, u64)> + use<> {
    let rule = &joins.program.rules[rule];
    let (start, stamps) = (usize::from(rule.action.is_some_and(|action| action.computed.is_some())), rule.stamps);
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
    if node.shape.width > node.cells {
        write_all(joins, code, node, found);
    }
    row::open_all(joins, node, found)
}

#[inline(never)]
fn write_all(joins: &mut Joins, code: &mut dyn Code, node: &Node, found: &Found) {
    let (mut next, mut words) = (found.latest(), mem::take(&mut joins.scratch.key));
    while let Some(id) = next {
        write_key(joins, code, node, (joins.rows.slots(id), None), &mut words);
        words.resize(node.shape.key.1.into(), 0);
        if let Some(rule) = node.rule.filter(|_| node.cells + node.shape.key.1 < node.shape.width) {
            words.extend(recall::name(joins, code, rule, joins.rows.slots(id)));
        }
        joins.rows.words_mut(id)[node.cells.into()..].copy_from_slice(&words);
        next = joins.rows.earlier(id);
    }
    joins.scratch.key = words;
}
