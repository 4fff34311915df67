//! What alpha memories and beta memories have in common: entries that are logged, and go out of date.

use core::slice;

use super::{
    Joins,
    program::{MemoryId, Readers, Source},
    store::{Bucket, Entry, RowId, Tick, ViewOf},
};
use crate::matcher::Count;

/// Whether an entry of a memory is as it was when it was listed.
#[inline(always)]
pub(super) fn is_current(joins: &Joins, source: &Source, entry: Entry) -> bool {
    match source.ty {
        Some(ty) => {
            entry.tick > joins.outdated || joins.tables[ty as usize].is_unchanged(entry.id, &source.reads, entry.tick)
        }
        // A cursor has the tick of its seed, so one that takes the place of a token may be the earlier.
        None => joins.rows[RowId(entry.id)].node == source.node && is_current_row(joins, entry),
    }
}

#[inline]
pub(super) fn is_current_row(joins: &Joins, Entry { tick, id }: Entry) -> bool {
    joins.rows[RowId(id)].tick <= tick && (tick > joins.outdated || is_live(joins, RowId(id)))
}

/// Whether all that a row was made from is as it was. The row must not be free.
#[inline]
pub(super) fn is_live(joins: &Joins, id: RowId) -> bool {
    debug_assert!(joins.rows[id].tick != Tick::NEVER);
    joins.rows[id].tick > joins.outdated || has_current_inputs(joins, id)
}

fn has_current_inputs(joins: &Joins, id: RowId) -> bool {
    let (tick, cells) = (joins.rows[id].tick, joins.rows.cells(id));
    let inputs = &joins.program.node(joins.rows[id].node).inputs;
    inputs.iter().all(|input| is_current(joins, &input.source, Entry { tick, id: cells[usize::from(input.cell)] }))
}

/// The slots of the facts in an entry.
#[inline]
pub(super) fn slots<'a>(joins: &'a Joins, source: &Source, id: &'a u32) -> &'a [u32] {
    if source.ty.is_some() { slice::from_ref(id) } else { joins.rows.slots(RowId(*id)) }
}

/// Their births.
#[inline]
pub(super) fn births<'a>(joins: &'a Joins, source: &Source, id: u32) -> &'a [u64] {
    source.ty.map_or_else(|| joins.rows.births(RowId(id)), |ty| slice::from_ref(joins.tables[ty as usize].birth(id)))
}

/// The entries of a memory that came after a tick, newest first, current or not.
#[inline]
pub(super) fn logged<'a>(joins: &'a Joins, source: &Source, after: Tick) -> impl Iterator<Item = Entry> + use<'a> {
    joins.logs.iter(joins.memories[source.id as usize].log).take_while(move |entry| entry.tick > after)
}

/// Counts a new entry of a memory, and tells its readers.
#[inline(always)]
pub(super) fn log(joins: &mut Joins, memory: MemoryId, readers: &Readers, entry: Entry) {
    let state = &mut joins.memories[memory as usize];
    state.count += 1;
    if !readers.nodes.is_empty() {
        if !joins.schedule.leave_behind(&readers.nodes) && !readers.has_product {
            // Every reader has seen the log. Its links are still in the cache, as they would not be at a sweep.
            while joins.logs.pop(&mut state.log).is_some() {}
        }
        joins.logs.push(&mut state.log, entry);
        if state.views > 0 && readers.has_product {
            add_to_view(joins, (memory, ViewOf::Log, Bucket::NONE), entry);
        }
    }
}

/// Tells a view of a new entry, if there is that view.
pub(super) fn add_to_view(joins: &mut Joins, key: (MemoryId, ViewOf, Bucket), entry: Entry) {
    if joins.views.get_mut(&key).is_some_and(|view| !view.add(entry)) {
        joins.views.remove(&key);
        joins.memories[key.0 as usize].views -= 1;
    }
}

/// Counts work for `stats` and for a profile.
#[inline]
pub(super) fn count(joins: &mut Joins, memory: MemoryId, what: Count, amount: usize) {
    joins.settings.work += amount as u64;
    joins.settings.meter.add(memory, what, amount as u64);
}
