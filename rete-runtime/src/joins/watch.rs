//! Tells members of groups, and inferred facts, as soon as what they rest on ends. None of it runs user code.
//!
//! Nothing else needs that: a row is only ever found to be out of date by whoever meets it.

use super::{
    Full, Joins, SMALL, collect, infer,
    memory::premises,
    program::{Node, Source},
    store::{Premise, RowId, Watcher},
};
use crate::matcher::FactRef;

/// Has a watcher hear of each of these premises.
#[inline]
pub(super) fn add(joins: &mut Joins, watcher: Watcher, premises: &[Premise]) -> Result<(), Full> {
    premises.iter().all(|&premise| joins.watches.add(premise, watcher)).then_some(()).ok_or(Full)
}

/// The same for all that a row is made from.
#[inline]
pub(super) fn add_row(joins: &mut Joins, watcher: Watcher, node: &Node, id: RowId) -> Result<(), Full> {
    if !node.revocable.is_empty() {
        return add(joins, watcher, &premises(joins, node, joins.rows.cells(id)));
    }
    let (cells, watches) = (joins.rows.cells(id), &mut joins.watches);
    let mut members = node.columns.iter().map(|own| Premise::Member(own.alpha, cells[usize::from(own.at)]));
    members.all(|premise| watches.add(premise, watcher)).then_some(()).ok_or(Full)
}

/// The same for an entry of a memory, itself included.
#[inline]
pub(super) fn add_entry(joins: &mut Joins, watcher: Watcher, source: &Source, id: u32) -> Result<(), Full> {
    if source.ty.is_some() {
        return add(joins, watcher, &[Premise::Member(source.id, id)]);
    }
    let node = joins.program.node(source.node);
    add(joins, watcher, node.check.is_some().then_some(Premise::Token(RowId(id))).as_slice())?;
    add_row(joins, watcher, node, RowId(id))
}

/// Wakes those who watch a premise that has just ended.
#[inline(never)]
pub(super) fn wake(joins: &mut Joins, premise: Premise) {
    while let Some(Watcher { table, id }) = joins.watches.pop(premise) {
        match joins.program.collector_of(table) {
            Some(collector) => collect::check_member(joins, collector, id),
            None => infer::check_support(joins, FactRef { ty: table, slot: id }),
        }
    }
}

/// Makes all lists anew, once most of their links may be of watchers that have gone.
#[inline]
pub(super) fn tidy(joins: &mut Joins) -> Result<(), Full> {
    let (stale, size) = (joins.watches.stale, joins.watches.len() + joins.fact_count + joins.rows.len());
    // After a burst, it walks much that is empty.
    let is_due = 3 * stale > 2 * size + SMALL && stale > (joins.watches.bytes() / 16 + joins.inferences.slots()) / 8;
    if is_due { relist(joins) } else { Ok(()) }
}

#[cold]
fn relist(joins: &mut Joins) -> Result<(), Full> {
    // This cannot fail, since it needs no more room than there is.
    joins.watches.clear();
    collect::watch_all(joins).and_then(|()| infer::watch_all(joins))
}
