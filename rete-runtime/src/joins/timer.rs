//! Decides `after` and `during`. A row waits among the deadlines for the next time at which its condition changes.

use super::{
    Code, Full, Joins,
    memory::{count, is_current_row},
    plan::Timer,
    program::Node,
    row,
    store::{Entry, RowId, State},
};
use crate::{matcher::Count, plan::NodeId};

/// Whether a row passes now, and the next time at which that changes.
pub(super) fn read(joins: &Joins, code: &dyn Code, timer: &Timer, row: &[u32]) -> (bool, Option<u64>) {
    let (now, instant) = (joins.clocks.now, |leaf| code.call(leaf, joins, row, &[]));
    let (start, end) = (instant(timer.start), timer.end.map(instant));
    let is_over = end.is_some_and(|end| end <= now.max(start));
    (start <= now && !is_over, if start > now { Some(start) } else { end }.filter(|_| !is_over))
}

/// Opens or blocks a row by the clock. If this fails it has no effect.
pub(super) fn decide(
    joins: &mut Joins,
    code: &dyn Code,
    (node, timer): (&Node, &Timer),
    id: RowId,
) -> Result<(), Full> {
    // A row that waits for a time with no end is only looked at again once that has come.
    let has_come = timer.end.is_none() && joins.rows[id].state == State::Blocked;
    let (passes, deadline) = if has_come { (true, None) } else { read(joins, code, timer, joins.rows.slots(id)) };
    deadline.is_none_or(|deadline| joins.deadlines.reserve(deadline)).then_some(()).ok_or(Full)?;
    count(joins, node.source.id, Count::Tests, 1);
    row::set_passing(joins, node, id, passes);
    if let Some(deadline) = deadline {
        joins.deadlines.push(deadline, Entry { tick: joins.tick, id: id.0 });
    }
    Ok(())
}

/// The next time, up to a given one, at which a row changes, and the node of that row. Those before it that have ended are dropped.
#[inline]
pub(super) fn next_deadline(joins: &mut Joins, until: u64) -> Option<(u64, NodeId)> {
    loop {
        let (time, entry) = joins.deadlines.first_by(until)?;
        if is_current_row(joins, entry) {
            return Some((time, joins.rows[RowId(entry.id)].node));
        }
        joins.deadlines.drop_first();
    }
}

/// The earliest entry whose deadline the clock has reached.
#[inline]
pub(super) fn first_due(joins: &Joins) -> Option<Entry> {
    joins.deadlines.first_by(joins.clocks.now).map(|(_, entry)| entry)
}
