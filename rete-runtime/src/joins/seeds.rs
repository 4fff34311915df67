//! Chooses the entries that the loops of a join start from.
//!
//! Each input in turn gives *seeds*: its entries since the join last ran. The inputs before it offer only older
//! entries, so each new row is found once.

use super::{
    Code, Full, Joins, SMALL, Seeds, Turn,
    budget::UNCOUNTED,
    memory::{count_current, is_current, logged},
    program::{Operand, Source},
    store::{Entry, Log, Tick},
};

/// Runs the loops from each new entry of one input.
#[inline(always)]
fn run_from(
    joins: &mut Joins,
    code: &(impl Code + ?Sized),
    turn: &mut Turn<'_>,
    trigger: u32,
    (input, source): (u32, &'static Source),
) -> Result<(), Full> {
    let seeds = Seeds::new(source, joins.memories[source.id].log);
    run_from_each(joins, code, turn, (trigger, input), seeds)
}

#[inline(always)]
pub(super) fn run_from_each(
    joins: &mut Joins,
    code: &(impl Code + ?Sized),
    turn: &mut Turn<'_>,
    (trigger, input): (u32, u32),
    mut seeds: Seeds,
) -> Result<(), Full> {
    let paused = (input < UNCOUNTED && !turn.way.has_context).then(|| turn.budget.pause(joins));
    code.trigger(trigger, joins, turn, input, &mut seeds)?;
    paused.into_iter().for_each(|paused| turn.budget.resume(joins, paused));
    Ok(())
}

/// Runs the loops from all that is new.
pub(super) fn run(joins: &mut Joins, turn: &mut Turn<'_>, trigger: u32) -> Result<(), Full> {
    let (inputs, code) = (turn.way.joined_inputs(), turn.code);
    turn.horizon.done = 0;
    if turn.horizon.since == Tick::START {
        let Some(Operand { source: first, .. }) = inputs.first() else {
            return code.trigger(trigger, joins, turn, 0, &mut Seeds::new(&turn.node.source, Log::default()));
        };
        // Logs drop what every reader has seen, and a dormant node does not count as one.
        if turn.node.starts_dormant || joins.nodes[turn.node.id].ran != Tick::START {
            return match first.ty.filter(|_| !joins.memories[first.id].is_walked) {
                Some(_) => run_from_members(joins, turn, trigger, fewest_facts(joins, inputs)),
                None => run_from(joins, code, turn, trigger, (0, first)),
            };
        }
    }
    let since = turn.horizon.since;
    let mut with_news = (0..).zip(inputs).filter(|(_, input)| joins.memories[input.source.id].log.has_after(since));
    match (with_news.next(), with_news.next()) {
        (None, _) => return Ok(()),
        (Some((at, only)), None) if since != Tick::START => {
            return run_from(joins, code, turn, trigger, (at, &only.source));
        }
        _ => {}
    }
    if let Some(smallest) = smallest_if_new(joins, turn) {
        return run_from(joins, code, turn, trigger, smallest);
    }
    for (input, at) in inputs.iter().zip(0..) {
        if joins.memories[input.source.id].log.has_after(turn.horizon.since) {
            let earlier = turn.taken;
            run_from(joins, code, turn, trigger, (at, &input.source))?;
            // If it has no older entry, no later input leads to a row.
            if turn.taken.wrapping_sub(earlier) == joins.memories[input.source.id].count {
                break;
            }
            turn.horizon.done |= 1 << at;
        }
    }
    Ok(())
}

/// The first input, or if that is reference data, the one whose type has the fewest facts.
fn fewest_facts(joins: &Joins, inputs: &'static [Operand]) -> (u32, u32, &'static Source) {
    let choices = (0..).zip(inputs).take(if inputs[0].source.is_reference { usize::MAX } else { 1 });
    let choices = choices.filter_map(|(at, Operand { source, .. })| Some((at, source.ty?, source)));
    choices.min_by_key(|&(_, ty, _)| joins.tables[ty].count()).expect("the first input has facts")
}

/// Runs the loops from each fact of a type that is in one input.
#[cold]
fn run_from_members(
    joins: &mut Joins,
    turn: &mut Turn<'_>,
    trigger: u32,
    (input, ty, source): (u32, u32, &'static Source),
) -> Result<(), Full> {
    let mut last = None;
    while let Some(id) = joins.tables[ty].next_younger(last) {
        last = Some(id);
        if joins.tables[ty].is_in(id, source.bit) {
            let only = Log::of(Entry { tick: joins.tick, id });
            run_from_each(joins, turn.code, turn, (trigger, input), Seeds::new(source, only))?;
        }
    }
    Ok(())
}

/// The smallest input, if it is not the first and all its entries are new. It then leads to every row.
#[inline]
fn smallest_if_new(joins: &Joins, turn: &Turn<'_>) -> Option<(u32, &'static Source)> {
    // New tokens are not in their index until the turn has ended.
    let inputs = turn.way.joined_inputs().iter().take(if turn.way.has_parent { 1 } else { usize::MAX });
    let (at, Operand { source, .. }) =
        (0..).zip(inputs).min_by_key(|(_, input)| joins.memories[input.source.id].count)?;
    let memory = Some(&joins.memories[source.id]).filter(|_| at > 0)?;
    let new = || logged(joins, source, turn.horizon.since).filter(|&entry| is_current(joins, source, entry)).count();
    let is_new = turn.horizon.since == Tick::START
        || memory.log.len() >= memory.count as usize && new() == memory.count as usize;
    is_new.then_some((at, source))
}

/// Has a product run the loops of one of its parts, which it does while the others have few rows.
pub(super) fn run_in_context(joins: &mut Joins, turn: &mut Turn<'_>, trigger: u32) -> Result<(), Full> {
    let (way, mut combinations) = (turn.way, 1_usize);
    for Operand { source, .. } in way.inputs[..way.joined.start].iter().chain(&way.inputs[way.joined.end..]) {
        let size = joins.memories[source.id].log.len();
        combinations =
            combinations.saturating_mul(if size > 1 { count_current(joins, source, SMALL + 1) } else { size });
    }
    joins.scratch.entries.resize(way.inputs.len(), 0);
    let result = if combinations > SMALL { Err(Full) } else { combine(joins, turn, trigger, 0, false) };
    // Where there is no room for all rows, there may be behind valves.
    result.inspect_err(|Full| turn.budget.exhaust())
}

/// Runs the loops for each combination of entries of the inputs that they do not join, from one of those on.
fn combine(joins: &mut Joins, turn: &mut Turn<'_>, trigger: u32, mut at: usize, mut is_new: bool) -> Result<(), Full> {
    let ran = joins.nodes[turn.node.id].ran;
    'inputs: loop {
        at = if at == turn.way.joined.start { turn.way.joined.end } else { at };
        let Some(Operand { source, .. }) = turn.way.inputs.get(at) else { break };
        let mut rest = joins.memories[source.id].log;
        while let Some(entry) = rest.step(&joins.logs, Tick::START) {
            if is_current(joins, source, entry) {
                joins.scratch.entries[at] = entry.id;
                // Most inputs have one entry, and the last needs no call.
                if !rest.has_after(Tick::START) {
                    (at, is_new) = (at + 1, is_new || entry.tick > ran);
                    continue 'inputs;
                }
                combine(joins, turn, trigger, at + 1, is_new || entry.tick > ran)?;
            }
        }
        return Ok(());
    }
    // A beta memory would save finding a row for the second time.
    if is_new && ran != Tick::START {
        turn.budget.charge_for_rows(turn.found.len());
        let seeds = joins.memories[turn.way.inputs[turn.way.joined.start].source.id].count;
        turn.budget.foresee(joins, turn.node, seeds)?;
    }
    turn.horizon.since = if is_new { Tick::START } else { ran };
    run(joins, turn, trigger)?;
    turn.budget.charge_for_rows(turn.found.len());
    Ok(())
}
