//! Tells members of groups, and inferred facts, as soon as what they rest on ends. None of it runs user code.
//!
//! Nothing else needs that: a row is only ever found to be out of date by whoever meets it.

use super::{
    Full, Joins, Program, SMALL, collect, infer,
    memory::visit_premises,
    program::{Node, Source},
    store::{Premise, RowId, Rows, Watcher, Watches},
};
use crate::matcher::FactRef;

/// How many empty places cost as much to walk as one stale link does to keep.
const EMPTY_PER_LINK: usize = 8;

#[inline(always)]
fn add(watches: &mut Watches, program: &Program, premise: Premise, watcher: Watcher) -> bool {
    watches.add(premise, watcher, |alpha| program.alpha(alpha).source.is_reference)
}

/// Has a watcher hear of all that a row with these cells is made from.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn add_cells(
    watches: &mut Watches,
    (program, rows): (&Program, &Rows),
    watcher: Watcher,
    row: (&Node, &[u32]),
) -> Result<(), Full> {
    let mut has_room = true;
    visit_premises(
        program,
        rows,
        row,
        #[inline(always)]
        |premise| has_room &= add(watches, program, premise, watcher),
    );
    has_room.then_some(()).ok_or(Full)
}

/// The same for a row that is there.
#[inline]
pub(super) fn add_row(joins: &mut Joins, watcher: Watcher, node: &Node, id: RowId) -> Result<(), Full> {
    add_cells(&mut joins.watches, (joins.program, &joins.rows), watcher, (node, joins.rows.cells(id)))
}

/// The same for an entry of a memory, itself included.
#[inline]
pub(super) fn add_entry(joins: &mut Joins, watcher: Watcher, source: &Source, id: u32) -> Result<(), Full> {
    if source.ty.is_some() {
        return add(&mut joins.watches, joins.program, Premise::Member(source.id, id), watcher)
            .then_some(())
            .ok_or(Full);
    }
    let node = joins.program.node(source.node);
    (node.check.is_none() || add(&mut joins.watches, joins.program, Premise::Token(RowId(id)), watcher))
        .then_some(())
        .ok_or(Full)?;
    add_row(joins, watcher, node, RowId(id))
}

/// Wakes those who watch a premise that has just ended.
#[inline(never)]
pub(super) fn wake(joins: &mut Joins, premise: Premise) {
    while let Some(Watcher { table, id }) = joins.watches.pop(premise) {
        match joins.program.collector_of(table) {
            Some(collector) => collect::check_member(joins, joins.program.collector(collector), id),
            None => infer::check_support(joins, FactRef { ty: table, slot: id }),
        }
    }
}

/// Makes all lists anew, once most of their links may be of watchers that have gone.
#[inline]
pub(super) fn tidy(joins: &mut Joins) -> Result<(), Full> {
    let (stale, size) = (joins.watches.stale, joins.watches.len() + joins.fact_count + joins.rows.len());
    let are_most_stale = 3 * stale > 2 * size + SMALL;
    // After a burst, it walks much that is empty.
    let is_due = are_most_stale && stale * EMPTY_PER_LINK > joins.watches.room() + joins.inferences.slots();
    if is_due { relist(joins) } else { Ok(()) }
}

#[cold]
fn relist(joins: &mut Joins) -> Result<(), Full> {
    // This cannot fail, since it needs no more room than there is.
    joins.watches.clear();
    collect::watch_all(joins).and_then(|()| infer::watch_all(joins))
}
