//! One cycle, and the switching of rules between cycles.

use super::{
    Code, Full, Joins, agenda, alpha, collect, decision, infer, listing,
    program::{MemoryId, NEEDS},
    query, recall, reference, sweep, watch,
};
use crate::{
    matcher::{Extent, Obstacle, Off, Stop},
    plan::Effect,
};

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
    Stop::new(joins.obstacle.take().unwrap_or(Obstacle::Memory(joins.settings.limit)), joins.user_of(memory))
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn settle(joins: &mut Joins, code: &mut impl Code, extent: Extent) -> Result<(), Stop> {
    let result = end_cycle(joins, code, extent);
    conclude(joins, result)
}

#[inline(always)]
fn end_cycle(joins: &mut Joins, code: &mut impl Code, extent: Extent) -> Result<(), Full> {
    joins.next = None;
    if !joins.is_settled || joins.busy.is_some() {
        take_in_changes(joins, code)?;
    }
    joins.clocks.cycle += 1;
    if joins.program.is_ranked {
        joins.next = listing::find_next(joins, code, extent)?;
    } else if extent != Extent::Facts {
        joins.next = agenda::find_next(joins, code)?;
    }
    if joins.next.is_none() && !joins.program.reference_types.is_empty() {
        reference::tidy(joins, code)?;
    }
    Ok(())
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn take_in_changes(joins: &mut Joins, code: &mut impl Code) -> Result<(), Full> {
    joins.start();
    if joins.busy.is_some() {
        alpha::recover(joins);
        infer::recover(joins, code);
        joins.scratch.stack.clear();
        (joins.checks.turn, joins.obstacle) = (None, None);
    }
    agenda::discard_fired(joins);
    alpha::file_news(joins, code, code)?;
    if joins.recalls.is_due() || !joins.news.resumed.is_empty() || joins.program.has_upkeep {
        do_what_cannot_wait(joins, code)?;
    }
    if !joins.news.unplaced.is_empty() {
        query::place_all(joins, code)?;
    }
    decision::decide_all(joins, code)?;
    sweep::tidy(joins);
    (joins.clocks.settled, joins.is_settled, joins.recalls.is_retesting) = (joins.clocks.stamp, true, false);
    Ok(())
}

#[inline(never)]
fn do_what_cannot_wait(joins: &mut Joins, code: &mut impl Code) -> Result<(), Full> {
    loop {
        if !joins.news.resumed.is_empty() {
            alpha::resume(joins, code)?;
        }
        decision::decide_all(joins, code)?;
        decision::pass_deadlines(joins, code)?;
        agenda::bring_up_eager(joins, code)?;
        if joins.news.resumed.is_empty() {
            break;
        }
    }
    // What these rules remember is of matches that come in this very cycle, so they cannot wait for their turn.
    let mut from = 0;
    while joins.recalls.is_due()
        && let Some(rule) = joins.recalls.next_due(from)
    {
        agenda::bring_up_for_recall(joins, code, rule)?;
        recall::recognise(joins, code, rule)?;
        from = rule + 1;
    }
    if !joins.attracting.is_empty() && !joins.is_focus_held {
        listing::follow_attraction(joins);
    }
    collect::tidy(joins, code);
    watch::tidy(joins)?;
    Ok(())
}

/// Disables or enables a rule. A memory that only disabled rules need runs no user code, and catches up later.
pub(super) fn switch(joins: &mut Joins, rule: u32, reason: Off, enabled: bool) {
    joins.start();
    let program = joins.program;
    // Others would take an answer that is not fetched for one that does not exist.
    if program.rules[rule].tier == NEEDS || !joins.settings.disabled.set(rule, reason, enabled) {
        return;
    }
    joins.settings.has_paused = true;
    joins.settings.idle_users.resize(program.users.len(), 0);
    let is_version = |&other: &u32| program.inference(other).map_or(other, |inference| inference.written) == rule;
    for version in (0..program.rules.end()).filter(is_version) {
        program.rules[version].memories.iter().for_each(|&memory| count_user(joins, memory, enabled));
        match program.plan.plan.rule(version).effect {
            Effect::Act(_) => recall::switch(joins, version),
            Effect::Infer(_) => infer::switch(joins, version, enabled),
            _ if enabled => joins.schedule.set_behind(program.rules[version].end, true),
            _ => listing::steer(joins, program.end(version)),
        }
    }
    if enabled {
        joins.schedule.set_queued(program.rules[rule].end, program.rules[rule].action.is_some());
        // A group cannot tell which of the changes that it slept through made it new.
        (joins.garbage.paused_rows, joins.recalls.is_retesting) = (0, true);
        // The marks that it kept on facts that have gone are now garbage.
        joins.garbage.debt += 1;
    }
    (joins.is_settled, joins.next) = (false, None);
}

/// Notes that one of the rules that need a memory has been enabled, or disabled.
fn count_user(joins: &mut Joins, memory: MemoryId, enabled: bool) {
    let idle = &mut joins.settings.idle_users[memory as usize];
    *idle = if enabled { *idle - 1 } else { *idle + 1 };
    match joins.program.node_of(memory).map(|node| node.id) {
        Some(node) => {
            joins.schedule.set_paused(node, joins.is_paused(memory));
            if enabled {
                decision::resume(joins, node);
            }
        }
        None => joins.news.resumed.extend(enabled.then_some(memory)),
    }
}
