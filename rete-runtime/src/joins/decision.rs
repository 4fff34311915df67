//! Works off the rows that are in doubt: those whose last condition, a negation or a timer, may have changed.
//!
//! This is done in every cycle, so a match that is absent for just one is new when it is back.

use super::{
    Code, Full, Joins,
    memory::is_current_row,
    negation,
    program::Check,
    store::{Entry, List, RowId},
    timer,
};
use crate::plan::NodeId;

/// Gives a node that is needed again all that waited for it.
pub(super) fn resume(joins: &mut Joins, node: NodeId) {
    let Some((rows, mut facts)) = joins.checks.parked.remove(&node) else { return };
    joins.checks.recheck(rows, false);
    while let Some(fact) = joins.chains.pop(&mut facts) {
        joins.checks.arrived.push((node, fact));
    }
}

/// Decides every row that is in doubt.
#[inline]
pub(super) fn decide_all(joins: &mut Joins, code: &dyn Code) -> Result<(), Full> {
    if joins.checks.arrived.is_empty() && joins.checks.to_recheck.is_empty() {
        Ok(())
    } else {
        recheck_all(joins, code)
    }
}

fn recheck_all(joins: &mut Joins, code: &dyn Code) -> Result<(), Full> {
    while let Some(&(node, fact)) = joins.checks.arrived.last() {
        if joins.schedule.is_paused(node) {
            joins.garbage.debt += 1;
            joins.chains.push(&mut joins.checks.parked.entry(node).or_default().1, fact);
        } else {
            negation::offer(joins, code, node, fact)?;
        }
        joins.checks.arrived.pop();
    }
    while let Some(&(rows, share_witnesses)) = joins.checks.to_recheck.last() {
        let entry = joins.chains.iter(rows).next().expect("no list in doubt is empty");
        let witness = decide(joins, code, entry)?;
        let mut rest = rows;
        joins.chains.pop(&mut rest);
        joins.checks.to_recheck.pop();
        match witness.filter(|_| share_witnesses) {
            Some(witness) => negation::share(joins, witness, rest),
            None => joins.checks.recheck(rest, share_witnesses),
        }
    }
    Ok(())
}

/// Decides the rows whose deadlines the clock has reached.
pub(super) fn pass_deadlines(joins: &mut Joins, code: &dyn Code) -> Result<(), Full> {
    while let Some(entry) = timer::first_due(joins) {
        // Any deadline that this adds is a later one.
        decide(joins, code, entry)?;
        joins.deadlines.drop_first();
    }
    Ok(())
}

/// Decides a row unless it has ended or is paused, and gives its witness if it has one. If this fails it has no effect.
#[inline(always)]
fn decide(joins: &mut Joins, code: &dyn Code, entry: Entry) -> Result<Option<negation::Witness>, Full> {
    joins.settings.work += 1;
    if !is_current_row(joins, entry) {
        return Ok(None);
    }
    let node = joins.program.node(joins.rows[RowId(entry.id)].node);
    joins.busy = Some(node.source.id);
    (joins.logs.reserve(1) && joins.chains.reserve(1)).then_some(()).ok_or(Full)?;
    match node.check.as_deref().expect("only a row with a last condition is in doubt") {
        _ if joins.schedule.is_paused(node.id) => {
            let parked: &mut (List, List) = joins.checks.parked.entry(node.id).or_default();
            joins.chains.push(&mut parked.0, entry);
            Ok(None)
        }
        Check::Negation(negation) => negation::decide(joins, code, (node, negation), entry),
        Check::Timer(timer) => timer::decide(joins, code, (node, timer), RowId(entry.id)).map(|()| None),
    }
}
