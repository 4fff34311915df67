//! Gives a node its turn.

use super::{
    Code, Full, Joins, Seeds, Turn, Work,
    budget::{self, Budget, UNCOUNTED},
    cursor, infer,
    keep::{keep, keep_all},
    listing,
    loops::{Horizon, Resumed},
    memory::count_current,
    product,
    program::{MemoryId, Node, Outlet, Source, Way},
    progress::Progress,
    row::Found,
    seeds::{run, run_from_each, run_in_context},
    store::{Entry, Log, Tick},
    unroll,
};

/// Has a node that is behind catch up, unless it turns out to be asleep. If this fails it has no effect.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn take(joins: &mut Joins, code: &mut impl Code, node: &'static Node) -> Result<(), Full> {
    let (progress, way) = (&joins.nodes[node.id], &node.way);
    let Some(trigger) = node.plain_trigger.filter(|_| !progress.uses_beta && !progress.restarts) else {
        return take_any(joins, code, node);
    };
    if way.has_parent
        && !joins.memories[way.inputs[0].source.id].log.has_after(progress.ran)
        && !has_tokens(joins, &way.inputs[0].source)
    {
        return end(joins, code, node);
    }
    let progress = &joins.nodes[node.id];
    // The most common turn is that of a join, one of whose inputs has news.
    let (ran, mut seeded) = (progress.ran, None);
    for (input, at) in way.inputs.iter().zip(0..) {
        let memory = &joins.memories[input.source.id];
        if memory.count == 0 || memory.log.has_after(ran) && seeded.replace((at, &input.source)).is_some() {
            return take_any(joins, code, node);
        }
    }
    if node.other_gates.iter().any(|&gate| joins.memories[gate].count == 0) {
        return take_any(joins, code, node);
    }
    joins.busy = Some(node.source.id);
    let Some((input, source)) = seeded else { return end(joins, code, node) };
    let is_counted = input >= UNCOUNTED && node.stored.is_some();
    let mut turn = new_turn(code, (node, way), ran, if is_counted { Budget::new(joins) } else { Budget::UNLIMITED });
    let mut seeds = Seeds::new(source, joins.memories[source.id].log);
    if code.trigger(trigger, joins, &mut turn, input, &mut seeds).is_err() {
        let is_exhausted = turn.budget.is_exhausted();
        return switch_or_fail(joins, code, node, is_exhausted);
    }
    if is_counted {
        turn.budget.settle(joins, node, turn.found.len());
    }
    let Turn { found, is_crowded, .. } = turn;
    keep_all(joins, code, (node, way), &found, is_crowded)?;
    end(joins, code, node)
}

/// Whether a parent has any that is up to date.
#[inline(always)]
fn has_tokens(joins: &mut Joins, parent: &Source) -> bool {
    joins.memories[parent.id].log.len() > 0 && count_current(joins, parent, 1) > 0
}

/// The same for any turn.
#[inline(never)]
pub(super) fn take_any(joins: &mut Joins, code: &mut dyn Code, node: &'static Node) -> Result<(), Full> {
    if let Some(&gate) = node.gates.iter().find(|&&gate| joins.memories[gate].count == 0) {
        close(joins, gate);
        return Ok(());
    }
    take_awake(joins, code, node)
}

/// The same, whatever the gates say.
#[inline]
pub(super) fn take_awake(joins: &mut Joins, code: &mut dyn Code, node: &'static Node) -> Result<(), Full> {
    if joins.nodes[node.id].uses_beta {
        fill_beta_memories(joins, code, node)?;
    }
    joins.busy = Some(node.source.id);
    let way = joins.way_of(node);
    match (way.trigger, node.work) {
        (Some(trigger), _) => return join(joins, code, (node, way), trigger),
        (_, Work::Join(_) | Work::Product) => product::multiply(joins, code, node)?,
        (_, Work::Unroll(list)) => unroll::unroll(joins, code, node, list)?,
        (_, Work::Collect(collector)) => code.collect(collector, joins)?,
        (_, Work::Steer) => listing::steer(joins, node),
        (_, Work::Repair) => infer::repair(joins, node.id)?,
        (_, Work::Announce) => {
            infer::announce(joins, code, node.id)?;
            end(joins, code, node)?;
            joins.schedule.set_behind(node.id, infer::has_elections(joins, node.id));
            return Ok(());
        }
        (_, Work::Publish) => infer::publish(joins, code),
    }
    end(joins, code, node)
}

/// The agenda is already past nodes that have just woken, so they get their turns here.
#[inline(never)]
fn fill_beta_memories(joins: &mut Joins, code: &mut dyn Code, node: &Node) -> Result<(), Full> {
    for &id in node.stored.iter().flat_map(|stored| &stored.nodes) {
        if joins.schedule.is_due(id) {
            take_any(joins, code, joins.program.node(id))?;
        }
    }
    Ok(())
}

/// The turn of a node that runs generated loops.
#[inline(never)]
fn join(
    joins: &mut Joins,
    code: &mut dyn Code,
    (node, way): (&'static Node, &'static Way),
    trigger: u32,
) -> Result<(), Full> {
    let Progress { ran, restarts, .. } = joins.nodes[node.id];
    let mut turn = new_turn(code, (node, way), if restarts { Tick::START } else { ran }, Budget::new(joins));
    let result =
        if way.has_context { run_in_context(joins, &mut turn, trigger) } else { run(joins, &mut turn, trigger) };
    let Turn { found, budget, is_crowded, .. } = turn;
    if result.is_err() {
        return switch_or_fail(joins, code, node, budget.is_exhausted());
    }
    budget.settle(joins, node, found.len());
    keep_all(joins, code, (node, way), &found, is_crowded)?;
    joins.nodes[node.id].restarts = false;
    end(joins, code, node)
}

/// Takes one step of a loop that was left unfinished in a cycle. If this fails it has no effect.
pub(super) fn resume(
    joins: &mut Joins,
    code: &mut dyn Code,
    (node, way): (&'static Node, &'static Way),
    resumed: Resumed<'_>,
    (horizon, cycle): (Horizon, u64),
) -> Result<(), Full> {
    let (trigger, input) = (way.trigger.expect("only a join has loops"), usize::from(resumed.place.seed));
    let seeds =
        Seeds::new(&way.inputs[input].source, Log::of(Entry { tick: horizon.until, id: resumed.prefix[input] }));
    let mut turn = Turn {
        horizon,
        resumed: Some(&resumed),
        is_crowded: true,
        // It has to go the way that it was left on.
        ..new_turn(code, (node, way), horizon.since, Budget::UNLIMITED)
    };
    joins.cursors.begin_turn(1);
    run_from_each(joins, code, &mut turn, (trigger, input as u32), seeds)
        .inspect_err(|Full| joins.scratch.stack.clear())?;
    let found = turn.found;
    cursor::keep_with(joins, (node, way), (found.len(), cycle), |joins| keep(joins, code, node, (&found, cycle)))
}

/// Has the nodes that wait for an empty alpha memory get no turn until it has a fact.
fn close(joins: &mut Joins, gate: MemoryId) {
    if core::mem::replace(&mut joins.memories[gate].is_open, false) {
        joins.schedule.flip(joins.program.alpha(gate).plan.gated);
    }
}

#[inline(always)]
fn new_turn<'a>(
    code: &'a dyn Code,
    (node, way): (&'static Node, &'static Way),
    since: Tick,
    budget: Budget,
) -> Turn<'a> {
    let (horizon, found) = (Horizon { since, until: Tick::NEVER, done: 0 }, Found::default());
    Turn { code, node, way, horizon, found, budget, taken: 0, seed: 0, is_crowded: false, resumed: None }
}

#[inline(always)]
fn end(joins: &mut Joins, code: &mut dyn Code, node: &Node) -> Result<(), Full> {
    joins.nodes[node.id].ran = joins.tick;
    if node.outlet == Outlet::Heads {
        // It stays behind until all its rows are concluded from.
        infer::conclude(joins, code, node)?;
    }
    joins.schedule.set_behind(node.id, false);
    Ok(())
}

/// Takes the turn anew through beta memories, if it was the budget that ran out.
#[cold]
fn switch_or_fail(joins: &mut Joins, code: &mut dyn Code, node: &'static Node, is_exhausted: bool) -> Result<(), Full> {
    joins.scratch.stack.clear();
    if !is_exhausted {
        return Err(Full);
    }
    budget::wake_beta_memories(joins, node);
    take_awake(joins, code, node)
}
