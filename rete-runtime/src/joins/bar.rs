//! Keeps a fact out of its alpha memory while a `not` about it alone has a witness.
//!
//! Under `Job { kind }, Crew { kind, name }, not Busy { name }` each job would make a blocked row with every busy crew,
//! however lazily it is matched. So once a rule has needed cursors, the first such row *bars* the crew. That counts as a
//! change to a field which only its alpha memory reads, and so ends all its rows. When the witness goes the crew is new
//! again, as each of its matches is.

use alloc::collections::BTreeSet;
use core::mem;

use super::{
    Code, Full, Joins, alpha,
    memory::is_current,
    program::{Negation, Node},
    recall::{self, Subject},
    store::{Entry, Fields, RowId},
};
use crate::matcher::FactRef;

/// A fact that a witness keeps out of an alpha memory.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Bar {
    /// Its alpha memory and its slot. This comes first, so that the bars of one witness lie together.
    witness: (u32, u32),
    alpha: u32,
    fact: Entry,
}

pub(super) type Bars = BTreeSet<Bar>;

/// A tree's nodes are at least about half full.
pub(super) fn bytes(joins: &Joins) -> usize {
    2 * joins.bars.len() * size_of::<Bar>()
}

/// Whether a witness for a row of a node is to bar one of its facts.
#[inline(always)]
pub(super) fn applies(joins: &Joins, node: &Node, negation: &Negation) -> bool {
    negation.bars.is_some()
        && node.deferral.is_some_and(|own| joins.nodes[joins.program.rules[own.rule].end].has_had_cursors)
}

/// Bars the fact that has a row blocked.
#[inline(never)]
pub(super) fn bar(joins: &mut Joins, negation: &Negation, id: RowId, witness: u32) {
    let Some(column) = negation.bars else { return };
    let (linked, slot) = (joins.program.alpha(column.alpha), joins.rows.slots(id)[usize::from(column.at)]);
    recall::before_change(joins, Subject::Slot(FactRef { ty: column.ty, slot }), linked.bar);
    touch(joins, column.alpha, slot);
    alpha::remove(joins, linked.plan, slot);
    let (witness, fact) = ((negation.last.probe.source.id, witness), Entry { tick: joins.tick, id: slot });
    joins.bars.insert(Bar { witness, alpha: column.alpha, fact });
    joins.garbage.debt += 1;
}

/// Has a fact count as changed for one alpha memory, if that can bar it.
pub(super) fn touch(joins: &mut Joins, alpha: u32, slot: u32) {
    let linked = joins.program.alpha(alpha);
    if linked.bar != Fields::NONE {
        joins.tables[linked.plan.ty].touch(slot, linked.bar, &linked.source.reads, joins.tick.advance());
        joins.outdated = joins.tick;
    }
}

/// Has the facts that a witness barred be tested again in the next cycle.
#[inline(never)]
pub(super) fn lift(joins: &mut Joins, witness: (u32, u32)) {
    let first = Bar { witness, ..Bar::default() };
    while let Some(&bar) = joins.bars.range(first..).next().filter(|bar| bar.witness == witness) {
        joins.bars.remove(&bar);
        readmit(joins, bar);
    }
}

/// Has every alpha memory hold all that passes its tests.
pub(super) fn lift_all(joins: &mut Joins, code: &dyn Code) -> Result<(), Full> {
    mem::take(&mut joins.bars).into_iter().for_each(|bar| readmit(joins, bar));
    alpha::resume(joins, code)
}

fn readmit(joins: &mut Joins, Bar { alpha, fact, .. }: Bar) {
    joins.settings.work += 1;
    if is_current(joins, &joins.program.alpha(alpha).source, fact) {
        joins.news.missed.insert((alpha, fact.id));
        if joins.news.resumed.last() != Some(&alpha) {
            joins.news.resumed.push(alpha);
        }
    }
}

/// Forgets the facts that have gone, or have changed and so come back.
pub(super) fn sweep(joins: &mut Joins) {
    let mut bars = mem::take(&mut joins.bars);
    bars.retain(|&Bar { alpha, fact, .. }| is_current(joins, &joins.program.alpha(alpha).source, fact));
    joins.bars = bars;
}
