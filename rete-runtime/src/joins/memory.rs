//! What alpha memories and beta memories have in common: entries that are logged, and go out of date.

use alloc::vec::Vec;
use core::{mem, slice};

use super::{
    Joins, Program,
    program::{MemoryId, Node, Operand, Source},
    progress::Memory,
    store::{Bucket, Entry, NodeSet, Premise, RowId, Rows, Since, State, Tick, ViewOf},
};
use crate::matcher::Count;

/// Whether an entry of a memory is as it was when it was listed.
#[inline(always)]
pub(super) fn is_current(joins: &Joins, source: &Source, entry: Entry) -> bool {
    match source.ty {
        Some(ty) => entry.tick > joins.outdated || joins.tables[ty].is_unchanged(entry.id, &source.reads, entry.tick),
        None => is_current_row(joins, entry),
    }
}

#[inline]
pub(super) fn is_current_row(joins: &Joins, Entry { tick, id }: Entry) -> bool {
    joins.rows[RowId(id)].tick <= tick && (tick > joins.outdated || is_live(joins, RowId(id)))
}

/// Whether all that a row was made from is as it was. The row must not be free.
#[inline(always)]
pub(super) fn is_live(joins: &Joins, id: RowId) -> bool {
    debug_assert!(joins.rows[id].tick != Tick::NEVER);
    joins.rows[id].tick > joins.outdated || is_unchanged(joins, id, joins.rows[id].tick)
}

/// Whether all that a row is made from has been as it is since a tick.
#[inline(never)]
pub(super) fn is_unchanged(joins: &Joins, id: RowId, tick: Tick) -> bool {
    let (node, cells) = (joins.program.node(joins.rows[id].node), joins.rows.cells(id));
    // Most facts are as they were or gone, and to tell that takes no call.
    for column in &node.columns {
        match joins.tables[column.ty].since(cells[usize::from(column.at)], tick) {
            Since::Untouched => {}
            Since::Replaced => return false,
            Since::Edited => return are_unchanged(joins, node, cells, tick),
        }
    }
    !node.shape.has_tokens() || has_its_tokens(joins, node, cells, tick)
}

/// The same for the cells of a row.
#[inline(never)]
pub(super) fn are_unchanged(joins: &Joins, node: &Node, cells: &[u32], tick: Tick) -> bool {
    for column in &node.columns {
        if !joins.tables[column.ty].is_unchanged(cells[usize::from(column.at)], &column.reads, tick) {
            return false;
        }
    }
    !node.shape.has_tokens() || has_its_tokens(joins, node, cells, tick)
}

/// The facts of those tokens are among the row's own, and need no second look.
#[inline(never)]
fn has_its_tokens(joins: &Joins, node: &Node, cells: &[u32], tick: Tick) -> bool {
    for token in tokens(node, cells) {
        let row = &joins.rows[token];

        if row.tick > tick
            || row.shape.has_tokens()
                && !has_its_tokens(joins, joins.program.node(row.node), joins.rows.cells(token), row.tick)
        {
            return false;
        }
    }
    true
}

/// Visits all that a row with these cells is made from.
#[inline(always)]
pub(super) fn visit_premises(
    program: &Program,
    rows: &Rows,
    (node, cells): (&Node, &[u32]),
    mut visit: impl FnMut(Premise),
) {
    for column in &node.columns {
        visit(Premise::Member(column.alpha, cells[usize::from(column.at)]));
    }
    if node.shape.has_tokens() {
        visit_tokens(program, rows, (node, cells), &mut visit);
    }
}

fn visit_tokens(program: &Program, rows: &Rows, (node, cells): (&Node, &[u32]), visit: &mut dyn FnMut(Premise)) {
    for token in tokens(node, cells) {
        visit(Premise::Token(token));
        visit_tokens(program, rows, (program.node(rows[token].node), rows.cells(token)), visit);
    }
}

/// Those of a row's tokens that can end while their facts stay as they are.
#[inline(always)]
fn tokens<'a>(node: &Node, cells: &'a [u32]) -> impl Iterator<Item = RowId> + use<'a> {
    cells[node.shape.columns.into()..].iter().copied().map(RowId)
}

/// The slots of the facts in an entry.
#[inline]
pub(super) fn slots<'a>(joins: &'a Joins, source: &Source, id: &'a u32) -> &'a [u32] {
    if source.ty.is_some() { slice::from_ref(id) } else { joins.rows.slots(RowId(*id)) }
}

/// The entries of a memory that came after a tick, newest first, current or not.
#[inline]
pub(super) fn logged<'a>(joins: &'a Joins, source: &Source, after: Tick) -> impl Iterator<Item = Entry> + use<'a> {
    joins.memories[source.id].log.after(&joins.logs, after)
}

/// About how many entries some inputs have gained since a tick.
pub(super) fn count_new(joins: &Joins, inputs: &[Operand], since: Tick) -> u32 {
    let new = |Operand { source, .. }: &Operand| match since {
        Tick::START => joins.memories[source.id].count,
        _ => logged(joins, source, since).count() as u32,
    };
    inputs.iter().map(new).fold(0, u32::saturating_add)
}

/// The entries of a memory that are current, in no order. It walks the table of a type, or all rows.
pub(super) fn entries(joins: &Joins, source: &Source) -> Vec<u32> {
    let is_token = |&id: &u32| {
        let row = &joins.rows[RowId(id)];
        row.node == source.node && row.tick != Tick::NEVER && row.state == State::Open && is_live(joins, RowId(id))
    };
    match source.ty.map(|ty| &joins.tables[ty]) {
        Some(table) => table.slots().filter(|&slot| table.is_in(slot, source.bit)).collect(),
        None => (0..joins.rows.end()).filter(is_token).collect(),
    }
}

/// Counts up to so many entries in the log of a memory, and drops the outdated ones that it passes.
pub(super) fn count_current(joins: &mut Joins, source: &Source, most: usize) -> usize {
    let (mut logs, mut log) = (mem::take(&mut joins.logs), joins.memories[source.id].log);
    log.retain(&mut logs, most, |entry| is_current(joins, source, entry));
    (joins.logs, joins.memories[source.id].log) = (logs, log);
    log.len().min(most)
}

/// Has the log of a memory cost no more to walk than the memory has entries.
#[inline(never)]
pub(super) fn drop_outdated(joins: &mut Joins, source: &Source) {
    if joins.memories[source.id].log.len() > joins.memories[source.id].count as usize {
        count_current(joins, source, usize::MAX);
    }
}

/// Counts a new entry of a memory, and tells its readers.
#[inline(always)]
pub(super) fn log(joins: &mut Joins, id: MemoryId, readers: NodeSet, entry: Entry) -> &mut Memory {
    let memory = &mut joins.memories[id];
    memory.count += 1;
    if !joins.schedule.leave_behind(readers) && !memory.is_walked {
        // Every reader has seen the log. Its links are still in the cache, as they would not be at a sweep.
        memory.log.clear(&mut joins.logs);
    }
    memory.log.push(&mut joins.logs, entry);
    memory
}

/// Counts rows of a node that have become matches, or have ceased to be.
#[inline(always)]
pub(super) fn count_rows(joins: &mut Joins, node: &Node, change: i32) {
    if node.rule.is_none() {
        let count = &mut joins.memories[node.source.id].count;
        *count = count.wrapping_add_signed(change);
    }
    #[cfg(feature = "record")]
    if node.rule.is_some() {
        let count = &mut joins.nodes[node.id].matches;
        *count = count.wrapping_add_signed(change);
    }
}

/// Tells a view of a new entry, if there is that view.
#[inline(never)]
pub(super) fn add_to_view(joins: &mut Joins, key: (MemoryId, ViewOf, Bucket), entry: Entry) {
    if joins.views.get_mut(&key).is_some_and(|view| !view.add(entry)) {
        joins.views.remove(&key);
    }
}

/// Counts work for `stats` and for a profile.
#[inline]
pub(super) fn count(joins: &mut Joins, memory: MemoryId, what: Count, amount: usize) {
    joins.settings.work += amount as u64;
    joins.settings.meter.add(memory, what, amount as u64);
}
