//! One cycle, and the switching of rules between cycles.

use super::{Code, Full, Joins, agenda, alpha, negation, recall, sweep};
use crate::matcher::{Extent, Obstacle, Off, Stop};

/// Does work that runs user code. Until it has ended well, the matcher counts as interrupted.
#[inline]
pub(super) fn attempt<T>(joins: &mut Joins, work: impl FnOnce(&mut Joins) -> Result<T, Full>) -> Result<T, Stop> {
    let result = work(joins).map_err(|Full| stop(joins))?;
    joins.busy = None;
    Ok(result)
}

#[cold]
fn stop(joins: &mut Joins) -> Stop {
    // The rows of the turn that failed are garbage.
    sweep::sweep(joins);
    Stop::new(Obstacle::Memory(joins.settings.limit), joins.busy.map_or(0, |memory| joins.user_of(memory)))
}

#[inline]
pub(super) fn settle(joins: &mut Joins, code: &dyn Code, extent: Extent) -> Result<(), Full> {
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

fn take_in_changes(joins: &mut Joins, code: &dyn Code) -> Result<(), Full> {
    joins.start();
    alpha::file_news(joins, code)?;
    negation::decide_all(joins, code)?;
    // What these rules remember is of matches that come in this very cycle, so they cannot wait for their turn.
    let mut from = 0;
    while let Some(rule) = joins.recalls.next_due(from) {
        recall::restore_marks(joins, rule);
        agenda::bring_up(joins, code, rule)?;
        recall::recognise(joins, rule);
        from = rule + 1;
    }
    sweep::tidy(joins);
    (joins.clocks.settled, joins.is_settled) = (joins.clocks.stamp, true);
    Ok(())
}

/// Disables or enables a rule. A memory that only disabled rules need runs no user code, and catches up later.
pub(super) fn switch(joins: &mut Joins, rule: u32, reason: Off, enabled: bool) {
    joins.start();
    if !joins.settings.disabled.set(rule, reason, enabled) {
        return;
    }
    let program = joins.program;
    joins.settings.idle_users.resize(program.users.len(), 0);
    for &memory in &program.rules[rule as usize].memories {
        let idle = &mut joins.settings.idle_users[memory as usize];
        *idle = if enabled { *idle - 1 } else { *idle + 1 };
        match program.node_of(memory).map(|node| node.id) {
            Some(node) => {
                joins.schedule.set_paused(node, joins.is_paused(memory));
                if enabled {
                    negation::resume(joins, node);
                }
            }
            None if enabled => joins.news.resumed.push(memory),
            None => {}
        }
    }
    if enabled {
        joins.garbage.paused_rows = 0;
    }
    recall::switch(joins, rule);
    (joins.is_settled, joins.next) = (false, None);
}
