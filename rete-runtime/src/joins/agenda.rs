//! Finds what fires next. Nodes are numbered in firing order, so it is the top of the first heap that has a match.

use alloc::vec::Vec;
use core::{mem, ops::Range};

use super::{
    Code, Full, Joins, decision,
    memory::is_live,
    product,
    program::Node,
    recall, row,
    store::{RowId, State, ones},
    sweep, turn,
};
#[cfg(feature = "profile")]
use crate::matcher::Count;
use crate::{matcher::Candidate, plan::NodeId};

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
#[inline(always)]
fn catch_up(joins: &mut Joins, code: &impl Code, node: &'static Node) -> Result<(), Full> {
    if turn::take(joins, code, node).is_err() {
        make_room(joins).then_some(()).ok_or(Full)?;
        turn::take_any(joins, code, node)?;
    }
    if node.check.is_some() { decision::decide_all(joins, code) } else { Ok(()) }
}

/// The same, where speed matters less than the size of the code.
fn catch_up_any(joins: &mut Joins, code: &dyn Code, node: NodeId) -> Result<(), Full> {
    with_room(joins, |joins| turn::take_any(joins, code, joins.program.node(node)))?;
    decision::decide_all(joins, code)
}

/// Gives the nodes that cannot wait their turns.
pub(super) fn bring_up_eager(joins: &mut Joins, code: &dyn Code) -> Result<(), Full> {
    for &(word, bits) in joins.program.plan.eager {
        // A node leaves only later ones behind.
        let mut rest = bits;
        while let Some(bit) = ones(joins.schedule.due(word) & rest).next() {
            catch_up_any(joins, code, 64 * word + bit)?;
            rest &= !1 << bit;
        }
    }
    Ok(())
}

/// Gives all nodes of one rule their turns.
pub(super) fn bring_up(joins: &mut Joins, code: &dyn Code, rule: u32) -> Result<(), Full> {
    joins.program.rules[rule]
        .nodes
        .iter()
        .try_for_each(|&node| if joins.schedule.is_due(node) { catch_up_any(joins, code, node) } else { Ok(()) })
}

/// The best unfired match of a node that has caught up. Whatever lies above that in its heap is dropped.
#[inline(always)]
pub(super) fn best(joins: &mut Joins, node: NodeId) -> Result<Option<RowId>, Full> {
    while let Some(top) = joins.nodes[node].heap.top() {
        if joins.rows[top].state == State::Open && is_live(joins, top) {
            return Ok(Some(top));
        }
        drop_top(joins, joins.program.node(node), top)?;
    }
    joins.schedule.set_queued(node, false);
    Ok(None)
}

#[inline(never)]
fn drop_top(joins: &mut Joins, node: &Node, top: RowId) -> Result<(), Full> {
    let heap = |joins: &Joins| joins.nodes[node.id].heap;
    if joins.rows[top].cursor.is_some() {
        joins.busy = Some(node.source.id);
        return with_room(joins, |joins| heap(joins).top().map_or(Ok(()), |top| product::advance(joins, top)));
    }
    joins.rows.pop(&mut joins.nodes[node.id].heap);
    if joins.rows[top].state == State::Open {
        row::discard(joins, node, top);
    }
    Ok(())
}

/// The nodes of the group with so many under it on the focus stack. At the bottom are the ungrouped rules.
#[inline]
fn tier(joins: &Joins, depth: usize) -> Range<NodeId> {
    joins.program.tiers[depth.checked_sub(1).map_or(0, |at| joins.focus[at] + 1)].clone()
}

/// Finds the match to fire next, and gives no node after its rule's a turn.
#[inline(always)]
pub(super) fn find_next(joins: &mut Joins, code: &impl Code) -> Result<Option<(Candidate, usize)>, Full> {
    let mut depth = joins.focus.len();
    let mut nodes = tier(joins, depth);
    loop {
        let Some((node, is_behind)) = joins.schedule.first(nodes.clone()) else {
            let Some(lower) = depth.checked_sub(1) else { return Ok(None) };
            (depth, nodes) = (lower, tier(joins, lower));
            continue;
        };
        let node = joins.program.node(node);
        if is_behind {
            catch_up(joins, code, node)?;
        }
        if let Some(rule) = node.rule
            && let Some(best) = best(joins, node.id)?
        {
            recall::reserve_mark(joins, rule)?;
            return Ok(Some((Candidate { rule, row: best.0 }, depth)));
        }
        nodes.start = node.id + 1;
    }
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
                    catch_up_any(joins, code, node)?;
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
        row::queue(joins, node, id);
    }
    result
}

/// Takes a match off the agenda.
#[inline(always)]
pub(super) fn spend(joins: &mut Joins, Candidate { rule, row }: Candidate, has_fired: bool) {
    let (id, row) = (RowId(row), &mut joins.rows[RowId(row)]);
    row.state = State::Fired;
    let (node, is_cursor, progress) = (row.node, row.cursor.is_some(), &mut joins.nodes[row.node]);
    if has_fired {
        joins.clocks.firings += 1;
        progress.firings = (progress.firings.0 + 1, joins.clocks.firings);
        #[cfg(feature = "profile")]
        joins.settings.meter.add(joins.program.node(node).source.id, Count::Firings, 1);
    }
    if progress.heap.top() == Some(id) && !is_cursor {
        joins.rows.pop(&mut progress.heap);
        if progress.heap.top().is_none() {
            joins.schedule.set_queued(node, false);
        }
        joins.fired = Some(id);
    }
    if joins.program.rules[rule].once {
        recall::mark(joins, rule, id);
    }
    joins.next = None;
}

/// Frees the match that fired last, if it has ended, while its facts are still in the cache.
#[inline(always)]
pub(super) fn discard_fired(joins: &mut Joins) {
    if let Some(id) = joins.fired.take().filter(|&id| !is_live(joins, id)) {
        row::discard(joins, joins.program.node(joins.rows[id].node), id);
    }
}
