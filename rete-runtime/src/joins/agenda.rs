//! Finds what fires next. Nodes are numbered in firing order, so it is the top of the first heap that has a match,
//! unless the rules are ranked (`listing`).

use alloc::vec::Vec;
use core::mem;

use super::{
    Code, Full, Joins, Work, cursor, decision, infer,
    listing::{self, Priority},
    memory::is_live,
    program::{NEEDS, Node, UNGROUPED},
    recall, row,
    store::{RowId, State},
    sweep, turn, valve,
};
use crate::{matcher::Candidate, plan::NodeId};

#[cfg(feature = "profile")]
use crate::matcher::Count;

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
    // What fills the memory may be a later stratum that has lost its cause.
    _ = infer::repair_all(joins);
    sweep::sweep(joins);
    // With less than this, a run that hovers at the limit would sweep at every firing.
    joins.obstacle.is_none() && row::room(joins) > joins.settings.limit / 64
}

/// Gives a node that is due its turn.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn catch_up(joins: &mut Joins, code: &mut impl Code, node: &'static Node) -> Result<(), Full> {
    if turn::take(joins, code, node).is_err() {
        make_room(joins).then_some(()).ok_or(Full)?;
        turn::take_any(joins, code, node)?;
    }
    decision::decide_in_turn(joins, code, node)
}

/// The same, where speed matters less than the size of the code.
fn catch_up_any(joins: &mut Joins, code: &mut dyn Code, node: NodeId) -> Result<(), Full> {
    with_room(joins, |joins| turn::take_any(joins, code, joins.program.node(node)))?;
    decision::decide_in_turn(joins, code, joins.program.node(node))
}

/// Gives the nodes that cannot wait their turns.
#[inline]
pub(super) fn bring_up_eager(joins: &mut Joins, code: &mut impl Code) -> Result<(), Full> {
    // Only a recursion leaves an earlier node behind.
    while let Some(node) = joins.schedule.first_due(joins.program.plan.eager) {
        catch_up(joins, code, joins.program.node(node))?;
    }
    Ok(())
}

/// Gives all nodes of one rule their turns, even those that sleep, unless they have no input to work on.
pub(super) fn wake(joins: &mut Joins, code: &mut dyn Code, rule: u32) -> Result<(), Full> {
    for node in joins.program.rules[rule].nodes.iter().map(|&node| joins.program.node(node)) {
        let has_input = matches!(node.work, Work::Collect(_))
            || joins.way_of(node).inputs.iter().all(|input| joins.memories[input.source.id].count > 0);
        if has_input && joins.schedule.is_behind(node.id) && !joins.is_dormant(node.id) {
            with_room(joins, |joins| turn::take_awake(joins, code, node))?;
            decision::decide_in_turn(joins, code, node)?;
        }
    }
    Ok(())
}

/// Gives all nodes of one rule their turns.
pub(super) fn bring_up(joins: &mut Joins, code: &mut dyn Code, rule: u32) -> Result<(), Full> {
    joins.program.rules[rule]
        .nodes
        .iter()
        .try_for_each(|&node| if joins.schedule.is_due(node) { catch_up_any(joins, code, node) } else { Ok(()) })
}

/// The same, so that each match that the rule may remember comes back.
pub(super) fn bring_up_for_recall(joins: &mut Joins, code: &mut dyn Code, rule: u32) -> Result<(), Full> {
    bring_up(joins, code, rule)?;
    // A match from before a switch to beta memories may need a token that those have left in a cursor.
    let (end, nodes) = (joins.program.end(rule), &joins.program.rules[rule].nodes);
    let has_memos = joins.recalls.open.get(&rule).is_some_and(|recall| !recall.memos.is_empty());
    if has_memos && joins.nodes[end.id].has_cursors && nodes.iter().any(|&node| joins.nodes[node].uses_beta) {
        while advance(joins, code, end, |_, _| None)? {}
        bring_up(joins, code, rule)?;
    }
    Ok(())
}

/// The best unfired match in a heap. Whatever lies above that is dropped.
#[inline(always)]
pub(super) fn top(joins: &mut Joins, node: NodeId) -> Option<RowId> {
    while let Some(top) = joins.nodes[node].heap.top() {
        if joins.rows[top].state == State::Open && is_live(joins, top) {
            return Some(top);
        }
        drop_top(joins, joins.program.node(node), top);
    }
    None
}

#[inline(never)]
fn drop_top(joins: &mut Joins, node: &Node, top: RowId) {
    joins.rows.pop(&mut joins.nodes[node.id].heap);
    if joins.rows[top].state == State::Open {
        row::discard(joins, node, top);
    }
}

/// The best unfired match of a node that has caught up.
#[inline(always)]
pub(super) fn best(joins: &mut Joins, code: &mut dyn Code, node: NodeId) -> Result<Option<RowId>, Full> {
    if joins.nodes[node].is_partial() {
        complete(joins, code, joins.program.node(node), top)?;
    }
    let best = top(joins, node);
    if best.is_none() && !joins.nodes[node].has_cursors {
        joins.schedule.set_queued(node, false);
    }
    Ok(best)
}

/// Gives the row of a node that others have to beat, unless all are wanted.
pub(super) type ToBeat = fn(&mut Joins, NodeId) -> Option<RowId>;

/// Has the valves and cursors of the rule that ends in a node make each row that could come before the one `to_beat`.
#[inline(never)]
pub(super) fn complete(
    joins: &mut Joins,
    code: &mut dyn Code,
    end: &'static Node,
    to_beat: ToBeat,
) -> Result<(), Full> {
    loop {
        if joins.nodes[end.id].has_valves {
            with_room(joins, |joins| valve::open(joins, code, end, to_beat))?;
        }
        let has_advanced = advance(joins, code, end, to_beat)?;
        let Some(rule) = end.rule.filter(|_| has_advanced) else { return Ok(()) };
        bring_up(joins, code, rule)?;
    }
}

/// Takes one step with a cursor that could lead to a row before the one `to_beat`, and gives whether there was one.
fn advance(joins: &mut Joins, code: &mut dyn Code, end: &'static Node, to_beat: ToBeat) -> Result<bool, Full> {
    let mut advanced = None;
    if joins.nodes[end.id].has_cursors {
        with_room(joins, |joins| {
            let rival = to_beat(joins, end.id);
            cursor::advance(joins, code, end, rival).map(|node| advanced = node)
        })?;
    }
    advanced.map_or(Ok(false), |node| decision::decide_in_turn(joins, code, node).map(|()| true))
}

/// The tier of the group with so many under it on the focus stack. At the bottom are the ungrouped rules.
#[inline]
pub(super) fn tier(joins: &Joins, depth: usize) -> u32 {
    UNGROUPED + depth.checked_sub(1).map_or(0, |at| joins.focus[at] + 1)
}

/// Finds the match to fire next, and gives no node after its rule's a turn.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn find_next(joins: &mut Joins, code: &mut impl Code) -> Result<Option<(Candidate, usize)>, Full> {
    let mut depth = joins.focus.len();
    let mut nodes = joins.program.tiers[tier(joins, depth)].clone();
    loop {
        let Some((node, is_behind)) = joins.schedule.first(nodes.clone()) else {
            let Some(lower) = depth.checked_sub(1) else { return Ok(None) };
            (depth, nodes) = (lower, joins.program.tiers[tier(joins, lower)].clone());
            continue;
        };
        let node = joins.program.node(node);
        if is_behind {
            catch_up(joins, code, node)?;
        }
        if let Some(rule) = node.rule
            && let Some(best) = best(joins, code, node.id)?
        {
            recall::reserve_mark(joins, rule)?;
            return Ok(Some((Candidate { rule, row: best.0 }, depth)));
        }
        nodes.start = node.id + 1;
    }
}

/// The first matches that could fire, in firing order.
pub(super) fn list(joins: &mut Joins, code: &mut dyn Code, most: usize) -> Result<Vec<RowId>, Full> {
    let (mut listed, mut seen) = (Vec::new(), Vec::new());
    for tier in Vec::from_iter([NEEDS].into_iter().chain((0..=joins.focus.len()).rev().map(|depth| tier(joins, depth))))
    {
        if seen.contains(&tier) {
            continue;
        }
        seen.push(tier);
        let start = listed.len();
        for node in joins.program.tiers[tier].clone().map(|node| joins.program.node(node)) {
            if joins.schedule.is_due(node.id) {
                catch_up_any(joins, code, node.id)?;
            }
            if node.rule.is_some_and(|rule| !listing::is_hidden(joins, rule)) && !joins.is_asleep(node) {
                draw(joins, code, node.id, most.saturating_add(listed.len()), &mut listed)?;
            }
            if listed.len() >= most && !joins.program.is_ranked {
                break;
            }
        }
        if joins.program.is_ranked {
            listed[start..]
                .sort_by_cached_key(|&id| listing::priority(joins, rule_of(joins, id), id, Priority::default()));
        }
    }
    listed.truncate(most);
    Ok(listed)
}

/// The rule that a match is of.
#[inline]
pub(super) fn rule_of(joins: &Joins, id: RowId) -> u32 {
    joins.program.node(joins.rows[id].node).rule.expect("only a rule's rows are on the agenda")
}

/// Appends a node's unfired matches, best first, until there are so many. They stay in its heap.
pub(super) fn draw(
    joins: &mut Joins,
    code: &mut dyn Code,
    node: NodeId,
    most: usize,
    listed: &mut Vec<RowId>,
) -> Result<(), Full> {
    let drawn = Drawn { start: listed.len(), joins, node, listed };
    while drawn.listed.len() < most
        && let Some(best) = best(drawn.joins, code, node)?
    {
        drawn.listed.try_reserve(1).map_err(|_| Full)?;
        drawn.listed.push(best);
        drawn.joins.rows[best].state = State::Fired;
    }
    Ok(())
}

/// Matches that pass for fired, so that the next comes to the top. They go back whatever happens.
struct Drawn<'a> {
    joins: &'a mut Joins,
    node: NodeId,
    listed: &'a mut Vec<RowId>,
    start: usize,
}

impl Drop for Drawn<'_> {
    fn drop(&mut self) {
        for &id in self.listed[self.start..].iter().rev() {
            self.joins.rows[id].state = State::Open;
            row::queue(self.joins, self.node, id);
        }
    }
}

/// Takes a match off the agenda.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn spend(joins: &mut Joins, Candidate { rule, row }: Candidate, has_fired: bool) {
    let (id, row) = (RowId(row), &mut joins.rows[RowId(row)]);
    row.state = State::Fired;
    let (node, progress) = (row.node, &mut joins.nodes[row.node]);
    if has_fired {
        joins.clocks.firings += 1;
        progress.firings = (progress.firings.0 + 1, joins.clocks.firings);
        #[cfg(feature = "profile")]
        joins.settings.meter.add(joins.program.node(node).source.id, Count::Firings, 1);
    }
    if progress.heap.top() == Some(id) {
        joins.rows.pop(&mut progress.heap);
        if progress.heap.top().is_none() && !progress.is_partial() {
            joins.schedule.set_queued(node, false);
        }
        joins.fired = Some(id);
    }
    if joins.program.is_ranked {
        joins.schedule.set_queued(node, true);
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
