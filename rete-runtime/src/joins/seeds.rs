//! Chooses the entries that the loops of a join start from.
//!
//! Each input in turn gives *seeds*: its entries since the join last ran. The inputs before it offer only older
//! entries, so each new row is found once.

use super::{
    Code, Full, Joins, SMALL, Turn,
    memory::{count_current, is_current, logged},
    program::{Operand, Source},
    store::Tick,
};

/// Runs the loops from each new entry of one input.
#[inline(always)]
pub(super) fn run_from(
    joins: &mut Joins,
    code: &(impl Code + ?Sized),
    turn: &mut Turn<'_>,
    trigger: u32,
    (input, source): (u32, &Source),
) -> Result<(), Full> {
    let (mut rest, since) = (joins.memories[source.id].log, turn.since);
    run_from_each(
        joins,
        code,
        turn,
        (trigger, input),
        #[inline(always)]
        |joins| {
            let seed = rest.step(&joins.logs, since)?;
            Some((seed.id, is_current(joins, source, seed)))
        },
    )
}

/// `next` gives an entry of the input, and whether that is a seed.
#[inline(always)]
fn run_from_each(
    joins: &mut Joins,
    code: &(impl Code + ?Sized),
    turn: &mut Turn<'_>,
    (trigger, input): (u32, u32),
    mut next: impl FnMut(&Joins) -> Option<(u32, bool)>,
) -> Result<(), Full> {
    // From either of the first two inputs, a join with beta memories would take the same steps.
    let paused = (input < 2 && !turn.way.has_context).then(|| turn.budget.pause(joins));
    while let Some((entry, is_seed)) = next(joins) {
        joins.settings.work += 1;
        if is_seed {
            code.trigger(trigger, joins, turn, input, entry)?;
        }
        turn.budget.check(joins, turn.node, turn.found.len())?;
    }
    paused.into_iter().for_each(|paused| turn.budget.resume(joins, paused));
    Ok(())
}

/// Runs the loops from all that is new.
pub(super) fn run(joins: &mut Joins, turn: &mut Turn<'_>, trigger: u32) -> Result<(), Full> {
    let (inputs, code) = (turn.way.joined_inputs(), turn.code);
    turn.done = 0;
    if turn.since == Tick::START {
        let Some(Operand { source: first, .. }) = inputs.first() else {
            return code.trigger(trigger, joins, turn, 0, 0);
        };
        // Logs drop what every reader has seen, and a dormant node does not count as one.
        if turn.node.starts_dormant || joins.nodes[turn.node.id].ran != Tick::START {
            return match first.ty.filter(|_| !joins.memories[first.id].is_walked) {
                Some(ty) => run_from_members(joins, turn, trigger, (ty, first.bit)),
                None => run_from(joins, code, turn, trigger, (0, first)),
            };
        }
    }
    if let Some(smallest) = smallest_if_new(joins, turn) {
        return run_from(joins, code, turn, trigger, smallest);
    }
    for (input, at) in inputs.iter().zip(0..) {
        if joins.memories[input.source.id].log.has_after(turn.since) {
            run_from(joins, code, turn, trigger, (at, &input.source))?;
            turn.done |= 1 << at;
        }
    }
    Ok(())
}

/// Runs the loops from each fact of a type that is in the first input, which has this bit.
#[cold]
fn run_from_members(joins: &mut Joins, turn: &mut Turn<'_>, trigger: u32, (ty, bit): (u32, u32)) -> Result<(), Full> {
    let mut last = None;
    let next = |joins: &Joins| {
        last = joins.tables[ty].next_younger(last);
        last.map(|slot| (slot, joins.tables[ty].is_in(slot, bit)))
    };
    run_from_each(joins, turn.code, turn, (trigger, 0), next)
}

/// The smallest input, if all of its entries are new. It then leads to every row, and no other has to.
#[inline]
fn smallest_if_new(joins: &Joins, turn: &Turn<'_>) -> Option<(u32, &'static Source)> {
    // New tokens are not in their index until the turn has ended.
    let inputs = turn.way.joined_inputs().iter().take(if turn.way.has_parent { 1 } else { usize::MAX });
    let (at, Operand { source, .. }) =
        (0..).zip(inputs).min_by_key(|(_, input)| joins.memories[input.source.id].count)?;
    let memory = &joins.memories[source.id];
    let new = || logged(joins, source, turn.since).filter(|&entry| is_current(joins, source, entry)).count();
    let is_new =
        turn.since == Tick::START || memory.log.len() >= memory.count as usize && new() == memory.count as usize;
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
fn combine(joins: &mut Joins, turn: &mut Turn<'_>, trigger: u32, at: usize, is_new: bool) -> Result<(), Full> {
    let (at, ran) = (if at == turn.way.joined.start { turn.way.joined.end } else { at }, joins.nodes[turn.node.id].ran);
    let Some(Operand { source, .. }) = turn.way.inputs.get(at) else {
        // A beta memory would save finding a row for the second time.
        if is_new && ran != Tick::START {
            turn.budget.charge_for_rows(turn.found.len());
            turn.budget.foresee(
                joins,
                turn.node,
                joins.memories[turn.way.inputs[turn.way.joined.start].source.id].count,
            )?;
        }
        turn.since = if is_new { Tick::START } else { ran };
        run(joins, turn, trigger)?;
        turn.budget.charge_for_rows(turn.found.len());
        return Ok(());
    };
    let mut rest = joins.memories[source.id].log;
    while let Some(entry) = rest.step(&joins.logs, Tick::START) {
        if is_current(joins, source, entry) {
            joins.scratch.entries[at] = entry.id;
            combine(joins, turn, trigger, at + 1, is_new || entry.tick > ran)?;
        }
    }
    Ok(())
}
