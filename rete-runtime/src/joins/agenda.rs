//! Finds what fires next. Nodes are numbered in firing order, so it is the top of the first heap that has a match.

use alloc::vec::Vec;
use core::{mem, ops::Range};

use super::{
    Code, Full, Joins,
    memory::is_live,
    negation, product, recall, row,
    store::{RowId, State},
    sweep, turn,
};
use crate::plan::NodeId;

/// Does some work, and if that finds no room, once more after a sweep that makes some.
#[inline(always)]
pub(super) fn with_room(joins: &mut Joins, mut work: impl FnMut(&mut Joins) -> Result<(), Full>) -> Result<(), Full> {
    let mut has_swept = false;
    while work(joins).is_err() {
        if mem::replace(&mut has_swept, true) || !make_room(joins) {
            return Err(Full);
        }
    }
    Ok(())
}

#[cold]
fn make_room(joins: &mut Joins) -> bool {
    sweep::sweep(joins);
    // With less than this, a run that hovers at the limit would sweep at every firing.
    row::room(joins) > joins.settings.limit / 64
}

/// Gives a node that is due its turn.
#[inline(never)]
fn catch_up(joins: &mut Joins, code: &dyn Code, node: NodeId) -> Result<(), Full> {
    let node = joins.program.node(node);
    with_room(joins, |joins| turn::take(joins, code, node))?;
    if node.negation.is_some() { negation::decide_all(joins, code) } else { Ok(()) }
}

/// Gives all nodes of one rule their turns.
pub(super) fn bring_up(joins: &mut Joins, code: &dyn Code, rule: u32) -> Result<(), Full> {
    joins.program.rules[rule as usize]
        .nodes
        .iter()
        .try_for_each(|&node| if joins.schedule.is_due(node) { catch_up(joins, code, node) } else { Ok(()) })
}

/// The best unfired match of a node that has caught up. Whatever lies above that in its heap is dropped.
#[inline]
pub(super) fn best(joins: &mut Joins, node: NodeId) -> Result<Option<RowId>, Full> {
    while let Some(top) = joins.nodes[node as usize].heap.top() {
        if joins.rows[top].state == State::Open && is_live(joins, top) {
            return Ok(Some(top));
        } else if joins.rows[top].cursor.is_some() {
            joins.busy = Some(joins.program.node(node).source.id);
            let advance = |joins: &mut Joins| {
                joins.nodes[node as usize].heap.top().map_or(Ok(()), |top| product::advance(joins, top))
            };
            with_room(joins, advance)?;
        } else {
            joins.rows.pop(&mut joins.nodes[node as usize].heap);
        }
    }
    joins.schedule.set_queued(node, false);
    Ok(None)
}

/// The nodes of the group with so many under it on the focus stack. At the bottom are the ungrouped rules.
#[inline]
fn tier(joins: &Joins, depth: usize) -> Range<NodeId> {
    joins.program.tiers[depth.checked_sub(1).map_or(0, |at| joins.focus[at] as usize + 1)].clone()
}

/// Finds the match to fire next, and gives no node after its rule's a turn.
#[inline]
pub(super) fn find_next(joins: &mut Joins, code: &dyn Code) -> Result<Option<(RowId, usize)>, Full> {
    for depth in (0..=joins.focus.len()).rev() {
        let mut nodes = tier(joins, depth);
        while let Some((node, is_behind)) = joins.schedule.first(nodes.clone()) {
            if is_behind {
                catch_up(joins, code, node)?;
            }
            if let Some(best) = best(joins, node)? {
                recall::reserve_mark(joins, node)?;
                return Ok(Some((best, depth)));
            }
            nodes.start = node + 1;
        }
    }
    Ok(None)
}

/// The first matches that could fire, in firing order.
pub(super) fn list(joins: &mut Joins, code: &dyn Code, most: usize) -> Result<Vec<RowId>, Full> {
    let (mut listed, mut seen) = (Vec::new(), Vec::new());
    for depth in (0..=joins.focus.len()).rev() {
        let mut nodes = tier(joins, depth);
        if !seen.contains(&nodes) {
            seen.push(nodes.clone());
            while let Some((node, is_behind)) = joins.schedule.first(nodes.clone()) {
                if is_behind {
                    catch_up(joins, code, node)?;
                }
                draw(joins, node, most, &mut listed)?;
                nodes.start = node + 1;
            }
        }
    }
    Ok(listed)
}

/// Appends a node's unfired matches, best first, until there are so many. They stay in its heap.
pub(super) fn draw(joins: &mut Joins, node: NodeId, most: usize, listed: &mut Vec<RowId>) -> Result<(), Full> {
    let (start, mut result) = (listed.len(), Ok(()));
    // A sweep on the way would put open rows back in the heap, so those that are drawn pass for fired.
    while listed.len() < most && result.is_ok() {
        match best(joins, node) {
            Ok(Some(_)) if listed.try_reserve(1).is_err() => result = Err(Full),
            Ok(Some(best)) => {
                joins.rows[best].state = State::Fired;
                listed.push(best);
            }
            Ok(None) => break,
            Err(full) => result = Err(full),
        }
    }
    for &id in listed[start..].iter().rev() {
        joins.rows[id].state = State::Open;
        row::queue(joins, id);
    }
    result
}

/// Takes a match off the agenda.
#[inline]
pub(super) fn spend(joins: &mut Joins, rule: u32, id: RowId) {
    let (row, linked) = (&mut joins.rows[id], &joins.program.rules[rule as usize]);
    row.state = State::Fired;
    let (is_cursor, heap) = (row.cursor.is_some(), &mut joins.nodes[linked.end as usize].heap);
    if heap.top() == Some(id) && !is_cursor {
        joins.rows.pop(heap);
        joins.schedule.set_queued(linked.end, heap.top().is_some());
    }
    if linked.once {
        recall::mark(joins, rule, id);
    }
    joins.next = None;
}
