//! One cycle, and the switching of rules between cycles.

use super::{Code, Full, Joins, agenda, alpha, decision, query, recall, sweep};
use crate::matcher::{Extent, Obstacle, Off, Stop};

/// Does work that runs user code. Until it has ended well, the matcher counts as interrupted.
pub(super) fn attempt<T>(joins: &mut Joins, work: impl FnOnce(&mut Joins) -> Result<T, Full>) -> Result<T, Stop> {
    let result = work(joins);
    conclude(joins, result)
}

#[inline(always)]
fn conclude<T>(joins: &mut Joins, result: Result<T, Full>) -> Result<T, Stop> {
    let Ok(value) = result else { return Err(stop(joins)) };
    joins.busy = None;
    Ok(value)
}

#[cold]
fn stop(joins: &mut Joins) -> Stop {
    // The rows of the turn that failed are garbage.
    sweep::sweep(joins);
    let memory = *joins.busy.get_or_insert(0);
    Stop::new(Obstacle::Memory(joins.settings.limit), joins.user_of(memory))
}

#[inline(always)]
pub(super) fn settle(joins: &mut Joins, code: &impl Code, extent: Extent) -> Result<(), Stop> {
    let result = end_cycle(joins, code, extent);
    conclude(joins, result)
}

#[inline(always)]
fn end_cycle(joins: &mut Joins, code: &impl Code, extent: Extent) -> Result<(), Full> {
    joins.next = None;
    if !joins.is_settled || joins.busy.is_some() {
        take_in_changes(joins, code)?;
    }
    joins.clocks.cycle += 1;
    if extent != Extent::Facts {
        joins.next = agenda::find_next(joins, code)?;
    }
    Ok(())
}

#[inline(always)]
fn take_in_changes(joins: &mut Joins, code: &impl Code) -> Result<(), Full> {
    joins.start();
    if joins.busy.is_some() {
        alpha::recover(joins);
        joins.scratch.stack.clear();
    }
    agenda::discard_fired(joins);
    alpha::file_news(joins, code)?;
    if joins.recalls.is_due() || !joins.news.resumed.is_empty() || !joins.program.plan.eager.is_empty() {
        do_what_cannot_wait(joins, code)?;
    }
    if !joins.news.unplaced.is_empty() {
        query::place_all(joins, code)?;
    }
    decision::decide_all(joins, code)?;
    sweep::tidy(joins);
    (joins.clocks.settled, joins.is_settled) = (joins.clocks.stamp, true);
    Ok(())
}

#[inline(never)]
fn do_what_cannot_wait(joins: &mut Joins, code: &dyn Code) -> Result<(), Full> {
    alpha::resume(joins, code)?;
    recall::restore_marks(joins);
    decision::decide_all(joins, code)?;
    decision::pass_deadlines(joins, code)?;
    agenda::bring_up_eager(joins, code)?;
    // What these rules remember is of matches that come in this very cycle, so they cannot wait for their turn.
    let mut from = 0;
    while let Some(rule) = joins.recalls.next_due(from) {
        agenda::bring_up(joins, code, rule)?;
        recall::recognise(joins, rule);
        from = rule + 1;
    }
    Ok(())
}

/// Disables or enables a rule. A memory that only disabled rules need runs no user code, and catches up later.
pub(super) fn switch(joins: &mut Joins, rule: u32, reason: Off, enabled: bool) {
    joins.start();
    if !joins.settings.disabled.set(rule, reason, enabled) {
        return;
    }
    let program = joins.program;
    joins.settings.has_paused = true;
    joins.settings.idle_users.resize(program.users.len(), 0);
    for &memory in &program.rules[rule].memories {
        let idle = &mut joins.settings.idle_users[memory as usize];
        *idle = if enabled { *idle - 1 } else { *idle + 1 };
        match program.node_of(memory).map(|node| node.id) {
            Some(node) => {
                joins.schedule.set_paused(node, joins.is_paused(memory));
                if enabled {
                    decision::resume(joins, node);
                }
            }
            None => joins.news.resumed.extend(enabled.then_some(memory)),
        }
    }
    if enabled {
        joins.garbage.paused_rows = 0;
        // The marks that it kept on facts that have gone are now garbage.
        joins.garbage.debt += 1;
    }
    recall::switch(joins, rule);
    (joins.is_settled, joins.next) = (false, None);
}
