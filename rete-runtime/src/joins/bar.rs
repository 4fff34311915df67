//! Keeps a fact out of its alpha memory while a `not` about it alone has a witness.
//!
//! Under `Job { id }, Crew { name }, not Busy { name }` each job would make a blocked row with every busy crew, however
//! lazily it is matched. So once a rule has needed cursors, the first such row *bars* the crew. That counts as a change
//! to a field which only its alpha memory reads, and so ends all its rows. When the witness goes the crew is new again,
//! as each of its matches is.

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

/// The alpha memory and the slot of a witness, and those of a fact that it bars.
pub(super) type Bars = BTreeSet<((u32, u32), (u32, Entry))>;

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
    joins.bars.insert(((negation.last.probe.source.id, witness), (column.alpha, Entry { tick: joins.tick, id: slot })));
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
    let first = (witness, Default::default());
    while let Some(&bar) = joins.bars.range(first..).next().filter(|(own, _)| *own == witness) {
        joins.bars.remove(&bar);
        readmit(joins, bar.1);
    }
}

/// Has every alpha memory hold all that passes its tests.
pub(super) fn lift_all(joins: &mut Joins, code: &dyn Code) -> Result<(), Full> {
    mem::take(&mut joins.bars).into_iter().for_each(|(_, barred)| readmit(joins, barred));
    alpha::resume(joins, code)
}

fn readmit(joins: &mut Joins, (alpha, fact): (u32, Entry)) {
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
    bars.retain(|&(_, (alpha, fact))| is_current(joins, &joins.program.alpha(alpha).source, fact));
    joins.bars = bars;
}
