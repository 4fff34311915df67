//! Works off the rows that are in doubt: those whose last condition, a negation or a timer, may have changed.
//!
//! This is done in every cycle, so a match that is absent for just one is new when it is back. The rows of a
//! *dependent* node wait for its turn, by when the inferred facts and the groups that they read are up to date.

use super::{
    Code, Full, Joins,
    memory::is_current_row,
    negation,
    program::{Check, Node},
    recall,
    state::{Checks, Clue, Parked},
    store::{Entry, RowId, Schedule},
    timer,
};
use crate::plan::NodeId;

/// Gives a node that can now go on all that waited for it.
pub(super) fn resume(joins: &mut Joins, node: NodeId) {
    let Some(Parked { rows, facts }) = joins.checks.parked.get_mut(&node) else { return };
    joins.checks.to_recheck.append(rows);
    while let Some(fact) = joins.chains.pop(facts) {
        joins.checks.arrived.push((node, fact));
    }
}

/// Decides the rows of a node that has just had its turn. If it is dependent, its inputs have to be up to date.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn decide_in_turn(joins: &mut Joins, code: &dyn Code, node: &Node) -> Result<(), Full> {
    if node.check.is_none() {
        return if node.is_dependent { decide_all(joins, code) } else { Ok(()) };
    }
    // One that turned out to be asleep is still behind, and its rows wait for the turn that it gets when it wakes.
    if node.is_dependent && !joins.schedule.is_behind(node.id) {
        joins.checks.expect_parked(node.id).then_some(()).ok_or(Full)?;
        joins.checks.turn = Some(node.id);
        resume(joins, node.id);
    }
    let decided = decide_all(joins, code);
    joins.checks.turn = None;
    decided
}

/// Where the work of a node has to wait, if it does.
#[inline]
fn parking<'a>(checks: &'a mut Checks, schedule: &mut Schedule, node: &Node) -> Option<&'a mut Parked> {
    let is_early = node.is_dependent && checks.turn != Some(node.id);
    if is_early {
        schedule.set_behind(node.id, true);
    }
    (is_early || schedule.is_paused(node.id)).then(|| checks.parked.entry(node.id).or_default())
}

/// Decides every row that is in doubt.
#[inline]
pub(super) fn decide_all(joins: &mut Joins, code: &dyn Code) -> Result<(), Full> {
    let Checks { arrived, undecided, to_recheck, .. } = &joins.checks;
    if arrived.len() | undecided.len() | to_recheck.len() == 0 { Ok(()) } else { recheck_all(joins, code) }
}

fn recheck_all(joins: &mut Joins, code: &dyn Code) -> Result<(), Full> {
    while let Some(&(node, fact)) = joins.checks.arrived.last() {
        if let Some(parked) = parking(&mut joins.checks, &mut joins.schedule, joins.program.node(node)) {
            joins.chains.reserve(1).then_some(()).ok_or(Full)?;
            joins.garbage.debt += 1;
            joins.chains.push(&mut parked.facts, fact);
        } else {
            negation::offer(joins, code, node, fact)?;
        }
        joins.checks.arrived.pop();
    }
    while let Some(&entry) = joins.checks.undecided.last() {
        decide(joins, code, entry, Clue::None)?;
        joins.checks.undecided.pop();
    }
    while let Some(&(rows, clue)) = joins.checks.to_recheck.last() {
        let entry = joins.chains.iter(rows).next().expect("no list in doubt is empty");
        // The rows of a dependent node are in lists of their own.
        if let Some(node) = joins.program.nodes.get(joins.rows[RowId(entry.id)].node).filter(|node| node.is_dependent)
            && is_current_row(joins, entry)
            && let Some(parked) = parking(&mut joins.checks, &mut joins.schedule, node)
        {
            parked.rows.try_reserve(1).map_err(|_| Full)?;
            parked.rows.push((rows, clue));
            joins.checks.to_recheck.pop();
            continue;
        }
        let witness = decide(joins, code, entry, clue)?;
        let mut rest = rows;
        joins.chains.pop(&mut rest);
        joins.checks.to_recheck.pop();
        match witness.filter(|_| clue == Clue::Shared) {
            Some(witness) => negation::share(joins, witness, rest),
            None => joins.checks.recheck(rest, clue),
        }
    }
    Ok(())
}

/// Decides the rows whose deadlines the clock has reached.
#[inline]
pub(super) fn pass_deadlines(joins: &mut Joins, code: &dyn Code) -> Result<(), Full> {
    while let Some(entry) = timer::first_due(joins) {
        pass_deadline(joins, code, entry)?;
    }
    Ok(())
}

#[inline(never)]
fn pass_deadline(joins: &mut Joins, code: &dyn Code, first: Entry) -> Result<(), Full> {
    // Any deadline that this adds is a later one.
    decide(joins, code, first, Clue::None).map(|_| joins.deadlines.drop_first())
}

/// Decides a row unless it has ended or has to wait, and gives its witness if it has one. If this fails it has no effect.
#[cfg_attr(not(debug_assertions), inline(always))]
fn decide(joins: &mut Joins, code: &dyn Code, entry: Entry, clue: Clue) -> Result<Option<negation::Witness>, Full> {
    joins.settings.work += 1;
    if !is_current_row(joins, entry) {
        return Ok(None);
    }
    let node = joins.program.node(joins.rows[RowId(entry.id)].node);
    joins.busy = Some(node.source.id);
    (joins.logs.reserve(1) && joins.chains.reserve(2)).then_some(()).ok_or(Full)?;
    recall::expect_arrivals(joins, node, 1)?;
    if (node.is_dependent || joins.settings.has_paused)
        && let Some(Parked { rows, .. }) = parking(&mut joins.checks, &mut joins.schedule, node)
    {
        if rows.last().is_none_or(|&(_, clue)| clue != Clue::None) {
            rows.push(Default::default());
        }
        rows.last_mut().into_iter().for_each(|(list, _)| joins.chains.push(list, entry));
        return Ok(None);
    }
    match node.check.as_deref().expect("only a row with a last condition is in doubt") {
        Check::Negation(negation) => negation::decide(joins, code, (node, negation), (entry, clue)),
        Check::Timer(timer) => timer::decide(joins, code, (node, timer), RowId(entry.id)).map(|()| None),
    }
}
