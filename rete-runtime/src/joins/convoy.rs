//! Moves the cursors of a product as one, once they wait at the same entries.
//!
//! When the first of many workers goes, every job's cursor has to move on to the second. Instead only the oldest job
//! keeps a cursor, and the others follow it as seeds. Each follower's rows all come after the cursor's.

use alloc::collections::BTreeMap;
use core::{mem, ops::Range, ptr};

use smallvec::SmallVec;

use super::{
    Joins,
    memory::{births, is_current},
    program::{Operand, Source},
    row,
    store::{Entry, RowId, Tick},
};

/// The seeds that follow one cursor, oldest facts first. They have made no row with its entries before the seed.
pub(super) type Convoy = BTreeMap<(SmallVec<[u64; 2]>, Tick), u32>;

/// A convoy of entries of one memory.
pub(super) fn of(joins: &Joins, source: &Source, seeds: &[Entry]) -> Convoy {
    seeds.iter().map(|seed| ((SmallVec::from_slice(births(joins, source, seed.id)), seed.tick), seed.id)).collect()
}

/// The input that a cursor's seed is of, and that entry as it was.
pub(super) fn seed(joins: &Joins, id: RowId) -> Option<(&'static Operand, Entry)> {
    let row = &joins.rows[id];
    let input = &joins.program.node(row.node).fullest_way().inputs[usize::from(row.cursor?.seed)];
    Some((input, Entry { tick: row.tick, id: joins.rows.cell(id, input.cell.unwrap_or(input.column).into()) }))
}

/// Where the births of an input's facts are in a row.
pub(super) fn columns(input: &Operand) -> Range<usize> {
    usize::from(input.column)..usize::from(input.column + input.source.facts)
}

/// Has the cursors that come next in the heap follow the one on top, if they wait at the same entries before the seed.
pub(super) fn gather(joins: &mut Joins, leader: RowId, input: &Operand) {
    let (node, columns) = (joins.rows[leader].node, columns(input));
    let mut convoy = joins.convoys.remove(&leader.0).unwrap_or_default();
    joins.rows.pop(&mut joins.nodes[node].heap);
    while let Some(next) = joins.nodes[node].heap.top()
        && let Some((_, entry)) = seed(joins, next).filter(|(other, _)| ptr::eq(*other, input))
        && joins.rows.births(next)[..columns.start] == joins.rows.births(leader)[..columns.start]
    {
        let mut others = joins.convoys.remove(&next.0).unwrap_or_default();
        if others.len() > convoy.len() {
            mem::swap(&mut others, &mut convoy);
        }
        convoy.extend(others);
        convoy.insert((SmallVec::from_slice(&joins.rows.births(next)[columns.clone()]), entry.tick), entry.id);
        joins.rows.pop(&mut joins.nodes[node].heap);
        joins.rows[next].cursor = None;
        joins.settings.work += 1;
    }
    row::queue(joins, node, leader);
    attach(joins, leader, convoy);
}

/// Has these seeds follow a cursor that has no others.
pub(super) fn attach(joins: &mut Joins, leader: RowId, convoy: Convoy) {
    if !convoy.is_empty() {
        joins.convoys.insert(leader.0, convoy);
    }
}

/// The first follower of a cursor. Those before it that have changed are dropped.
pub(super) fn first(joins: &mut Joins, leader: RowId, input: &Operand) -> Option<Entry> {
    loop {
        let (&(_, tick), &id) = joins.convoys.get(&leader.0)?.first_key_value()?;
        if is_current(joins, &input.source, Entry { tick, id }) {
            return Some(Entry { tick, id });
        }
        joins.convoys.get_mut(&leader.0)?.pop_first();
    }
}

/// Drops the followers that have changed, and those of cursors that were freed. Gives how many stay.
pub(super) fn sweep(joins: &mut Joins) -> usize {
    let mut convoys = mem::take(&mut joins.convoys);
    convoys.retain(|&leader, convoy| {
        let is_there = joins.rows[RowId(leader)].tick != Tick::NEVER;
        let Some((input, _)) = is_there.then(|| seed(joins, RowId(leader))).flatten() else { return false };
        convoy.retain(|&(_, tick), &mut id| is_current(joins, &input.source, Entry { tick, id }));
        !convoy.is_empty()
    });
    joins.convoys = convoys;
    followers(joins)
}

/// How many seeds follow a cursor.
pub(super) fn followers(joins: &Joins) -> usize {
    joins.convoys.values().map(Convoy::len).sum()
}
