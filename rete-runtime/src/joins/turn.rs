//! Gives a join its turn, and keeps what its loops find.

use super::{
    Code, Full, Joins, Turn,
    budget::{self, Budget},
    index,
    memory::is_current,
    product,
    program::{MemoryId, Node, Way},
    row::{self, Found},
    search::copy_slots,
    seeds::{run, run_from, run_in_context},
    store::{Entry, List, RowId, Tick},
};

/// Has a node that is behind catch up, unless it turns out to be asleep. If this fails it has no effect.
#[inline(always)]
pub(super) fn take(joins: &mut Joins, code: &impl Code, node: &'static Node) -> Result<(), Full> {
    let (progress, way) = (&joins.nodes[node.id], &node.way);
    let Some(trigger) = node.plain_trigger.filter(|_| !progress.uses_beta) else { return take_any(joins, code, node) };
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
        return switch_or_fail(joins, code, &turn);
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
    if joins.nodes[node.id].uses_beta {
        // The agenda is already past nodes that have just woken, so they get their turns here.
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
            return switch_or_fail(joins, code, &turn);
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
fn switch_or_fail(joins: &mut Joins, code: &dyn Code, turn: &Turn<'_>) -> Result<(), Full> {
    joins.scratch.stack.clear();
    if !turn.budget.is_exhausted() {
        return Err(Full);
    }
    budget::wake_beta_memories(joins, turn.node);
    take_any(joins, code, turn.node)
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
    joins.checks.recheck(undecided, false);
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
