//! Gives a join its turn, and keeps what its loops find.
//!
//! Each input in turn gives *seeds*: its entries since the join last ran. The inputs before it offer only older
//! entries, so each new row is found once.

use super::{
    Code, Full, Joins, Turn,
    budget::{self, Budget},
    index,
    memory::{count_current, is_current, logged},
    product,
    program::{MemoryId, Node, Operand, Source, Way},
    row::{self, Found},
    search::{SMALL, copy_slots},
    store::{Entry, List, RowId, Tick},
};

/// Has a node that is behind catch up, unless it turns out to be asleep. If this fails it has no effect.
#[inline(always)]
pub(super) fn take(joins: &mut Joins, code: &impl Code, node: &'static Node) -> Result<(), Full> {
    let (progress, way) = (&joins.nodes[node.id], &node.way);
    let Some(trigger) = node.plain_trigger.filter(|_| !progress.is_storing) else { return take_any(joins, code, node) };
    // The most common turn is that of a join of facts, one of whose inputs has news.
    let (ran, mut seeded) = (progress.ran, None);
    for (input, at) in way.inputs.iter().zip(0..) {
        let memory = &joins.memories[input.source.id];
        if memory.count == 0 || memory.log.has_after(ran) && seeded.replace((at, &input.source)).is_some() {
            return take_any(joins, code, node);
        }
    }
    joins.busy = Some(node.source.id);
    let mut turn = new_turn(joins, code, (node, way), ran);
    if let Some((input, source)) = seeded
        && run_from(joins, code, &mut turn, trigger, (input, source)).is_err()
    {
        return give_up(joins, code, &turn);
    }
    turn.budget.settle(joins, node, turn.found.len());
    keep(joins, node, &turn.found)?;
    end(joins, node);
    Ok(())
}

/// The same for any turn.
#[inline(never)]
pub(super) fn take_any(joins: &mut Joins, code: &dyn Code, node: &'static Node) -> Result<(), Full> {
    if let Some(&gate) = node.gates.iter().find(|&&gate| joins.memories[gate].count == 0) {
        close(joins, gate);
        return Ok(());
    }
    let (ran, way) = (joins.nodes[node.id].ran, joins.way_of(node));
    if joins.nodes[node.id].is_storing {
        // The agenda has passed nodes that have just woken, and so gives them no turn.
        for &id in node.stored.iter().flat_map(|stored| &stored.nodes) {
            if joins.schedule.is_due(id) {
                take_any(joins, code, joins.program.node(id))?;
            }
        }
    }
    joins.busy = Some(node.source.id);
    if let Some(trigger) = way.trigger {
        let mut turn = new_turn(joins, code, (node, way), ran);
        let result =
            if way.has_context { run_in_context(joins, &mut turn, trigger) } else { run(joins, &mut turn, trigger) };
        if result.is_err() {
            return give_up(joins, code, &turn);
        }
        turn.budget.settle(joins, node, turn.found.len());
        match way.has_parent {
            true => keep_with_tokens(joins, code, (node, way), &turn.found)?,
            false => keep(joins, node, &turn.found)?,
        }
    } else {
        product::multiply(joins, node, ran)?;
    }
    end(joins, node);
    Ok(())
}

/// Has the nodes that wait for an empty alpha memory get no turn until it has a fact.
fn close(joins: &mut Joins, gate: MemoryId) {
    if core::mem::replace(&mut joins.memories[gate].is_open, false) {
        joins.schedule.flip(joins.program.alpha(gate).plan.gated);
    }
}

#[inline(always)]
fn new_turn<'a>(
    joins: &Joins,
    code: &'a dyn Code,
    (node, way): (&'static Node, &'static Way),
    since: Tick,
) -> Turn<'a> {
    Turn { code, node, way, since, done: 0, found: Found::default(), budget: Budget::new(joins) }
}

#[inline(always)]
fn end(joins: &mut Joins, node: &Node) {
    joins.nodes[node.id].ran = joins.tick;
    joins.schedule.set_behind(node.id, false);
}

/// Takes the turn anew through beta memories, if it was the budget that ran out.
#[cold]
fn give_up(joins: &mut Joins, code: &dyn Code, turn: &Turn<'_>) -> Result<(), Full> {
    joins.scratch.stack.clear();
    if !turn.budget.is_exhausted() {
        return Err(Full);
    }
    budget::wake_beta_memories(joins, turn.node);
    take_any(joins, code, turn.node)
}

/// Runs the loops from each new entry of one input.
#[inline(always)]
fn run_from(
    joins: &mut Joins,
    code: &(impl Code + ?Sized),
    turn: &mut Turn<'_>,
    trigger: u32,
    (input, source): (u32, &Source),
) -> Result<(), Full> {
    let mut rest = joins.memories[source.id].log;
    while let Some(seed) = rest.step(&joins.logs, turn.since) {
        joins.settings.work += 1;
        if is_current(joins, source, seed) {
            code.trigger(trigger, joins, turn, input, seed.id)?;
        }
        turn.budget.check(joins, turn.node, turn.found.len())?;
    }
    Ok(())
}

/// Runs the loops from all that is new.
fn run(joins: &mut Joins, turn: &mut Turn<'_>, trigger: u32) -> Result<(), Full> {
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
    while let Some(slot) = joins.tables[ty].next_younger(last) {
        joins.settings.work += 1;
        if joins.tables[ty].is_in(slot, bit) {
            turn.code.trigger(trigger, joins, turn, 0, slot)?;
        }
        last = Some(slot);
    }
    Ok(())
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
fn run_in_context(joins: &mut Joins, turn: &mut Turn<'_>, trigger: u32) -> Result<(), Full> {
    let (way, mut combinations) = (turn.way, 1_usize);
    for Operand { source, .. } in way.inputs[..way.joined.start].iter().chain(&way.inputs[way.joined.end..]) {
        let size = joins.memories[source.id].log.len();
        combinations =
            combinations.saturating_mul(if size > 1 { count_current(joins, source, SMALL + 1) } else { size });
    }
    joins.scratch.entries.resize(way.inputs.len(), 0);
    let result = if combinations > SMALL { Err(Full) } else { combine(joins, turn, trigger, 0, false) };
    // Where there is no room for all rows, there may be for cursors.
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

/// Makes the rows of a turn count.
#[inline(always)]
fn keep(joins: &mut Joins, node: &Node, found: &Found) -> Result<(), Full> {
    match found.len() {
        0 => Ok(()),
        _ if node.check.is_some() => leave_undecided(joins, node, found),
        _ => row::open_all(joins, node, found),
    }
}

#[inline(never)]
fn leave_undecided(joins: &mut Joins, node: &Node, found: &Found) -> Result<(), Full> {
    let mut undecided = List::default();
    found.commit(joins, node, |joins, id| joins.chains.push(&mut undecided, Entry { tick: joins.tick, id: id.0 }))?;
    joins.guards.doubt(undecided, false);
    Ok(())
}

/// The same for a join that also files the new tokens of its parent, for its facts to find.
#[inline(never)]
fn keep_with_tokens(joins: &mut Joins, code: &dyn Code, (node, way): (&Node, &Way), found: &Found) -> Result<(), Full> {
    let probe = way.probes.last().expect("a join with a parent has a probe that leads back");
    joins.scratch.tokens.clear();
    let mut rest = joins.memories[probe.source.id].log;
    while let Some(token) = rest.step(&joins.logs, joins.nodes[node.id].ran) {
        if is_current(joins, &probe.source, token) {
            let bucket =
                index::home(joins, code, (probe.index.class, probe.index.key), &copy_slots(joins, RowId(token.id)))?;
            joins.scratch.tokens.try_reserve(1).map_err(|_| Full)?;
            joins.scratch.tokens.push((token, bucket));
        }
    }
    joins.chains.reserve(joins.scratch.tokens.len() + found.len()).then_some(()).ok_or(Full)?;
    keep(joins, node, found)?;
    while let Some((token, bucket)) = joins.scratch.tokens.pop() {
        index::file_row(joins, probe, bucket, token);
    }
    Ok(())
}
