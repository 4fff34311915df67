//! Drops what is out of date, once there may be as much of that as of the rest.

use core::mem;

use super::{
    IS_TIGHT, Joins, SMALL, bar, cursor, infer,
    memory::{count_rows, is_current, is_live},
    recall, row,
    state::{Garbage, Parked},
    store::{Chains, Entry, Heap, List, RowId, Rows, State, Tick, ViewOf},
    valve,
};

/// The garbage that is never worth a sweep.
const SLACK: usize = if IS_TIGHT { 4 } else { 512 };

/// Sweeps what is due.
#[inline(always)]
pub(super) fn tidy(joins: &mut Joins) {
    let Garbage { debt, kept, logged, .. } = joins.garbage;
    if debt > kept + joins.fact_count / 2 + SLACK
        || joins.logs.len() > 2 * (logged + joins.fact_count) + SLACK
        || joins.fact_count == 0
    {
        sweep_if_due(joins);
    }
}

#[inline(never)]
fn sweep_if_due(joins: &mut Joins) {
    let Garbage { debt, kept, logged, .. } = joins.garbage;
    // An engine that has lost all its facts is left with no garbage, unless that is little beside the free rows.
    let is_emptied =
        joins.fact_count == 0 && debt > 0 && joins.rows.end() as usize <= 64 * (debt + joins.rows.len() + 64);
    if debt > kept + joins.fact_count / 2 + SLACK || is_emptied {
        // Most buckets have facts and so stay, and to walk them all misses the cache.
        let are_lists_due = listed(joins) > 2 * (joins.garbage.listed + joins.fact_count) + SLACK;
        sweep_some(joins, is_emptied || are_lists_due);
    }
    if joins.logs.len() > 2 * (logged + joins.fact_count) + SLACK {
        sweep_logs(joins);
    }
}

/// Frees the rows that are not live, their entries in lists, and the buckets that this leaves empty.
pub(super) fn sweep(joins: &mut Joins) {
    sweep_some(joins, true);
}

fn listed(joins: &Joins) -> usize {
    joins.chains.len() + joins.buckets.len()
}

/// Frees the rows that are not live, and `with_lists` their entries and the empty buckets too. An entry that stays is
/// older than any row that takes its number, and so is out of date.
#[inline(never)]
fn sweep_some(joins: &mut Joins, with_lists: bool) {
    debug_assert!(joins.tick != Tick::START, "it is laid out");
    // A row that takes the place of another has to be later than every entry for that.
    joins.tick.advance();
    joins.fired = None;
    let paused_rows = sweep_rows(joins);
    if with_lists && (joins.chains.len() > 0 || joins.garbage.buckets > 0) {
        sweep_lists(joins);
        (joins.garbage.buckets, joins.garbage.listed) = (0, listed(joins));
    }
    joins.deadlines.retain(|Entry { tick, id }| joins.rows[RowId(id)].tick <= tick);
    sweep_views(joins);
    cursor::sweep(joins);
    bar::sweep(joins);
    let held_back = valve::sweep(joins) + joins.cursors.len() + joins.bars.len();
    infer::drop_dead_derivations(joins);
    joins.rows.gather_free();
    recall::sweep(joins);
    let kept = joins.rows.len()
        + joins.buckets.len()
        + joins.recalls.mark_count
        + held_back
        + joins.member_count
        + joins.inferences.derivations.len()
        + joins.inferences.slots() / 4
        + joins.program.witness_groups.len();
    // A walk of the rows costs the free ones too.
    let kept = kept.max(joins.rows.end() as usize / 4);
    joins.garbage = Garbage { debt: 0, kept, paused_rows, ..joins.garbage };
}

/// Gives how many of those that stay only disabled rules have.
fn sweep_rows(joins: &mut Joins) -> usize {
    let (program, mut paused, ids) = (joins.program, 0, (0..joins.rows.end()).map(RowId));
    for id in ids.clone() {
        let row = joins.rows[id];
        if row.tick == Tick::NEVER {
            continue;
        }
        if row.is_queued {
            joins.nodes[row.node].heap = Heap::default();
        }
        let node = program.node(row.node);
        let is_replaced = row.state == State::Blocked && node.check.is_none();
        if row.state != State::Found && !is_replaced && is_live(joins, id) {
            paused += usize::from(joins.schedule.is_paused(row.node));
            continue;
        }
        joins.rows[id].is_queued = false;
        count_rows(joins, node, -i32::from(matches!(row.state, State::Open | State::Fired)));
        joins.rows.free(id);
    }
    for id in ids.rev() {
        let row = &mut joins.rows[id];
        if let (true, State::Open, node) = (mem::take(&mut row.is_queued), row.state, row.node) {
            row::queue(joins, node, id);
        }
    }
    let collecting = program.plan.collectors.iter().zip(joins.groups.iter());
    paused
        + collecting
            .filter(|(collector, _)| joins.schedule.is_paused(collector.node))
            .map(|(_, groups)| groups.members.len())
            .sum::<usize>()
}

/// After the rows were swept, each that has its tick is live.
fn retain_rows(chains: &mut Chains, rows: &Rows, list: &mut List) -> bool {
    chains.retain(list, usize::MAX, |Entry { tick, id }| rows[RowId(id)].tick <= tick);
    !list.is_empty()
}

fn sweep_lists(joins: &mut Joins) {
    let (mut chains, mut parked) = (mem::take(&mut joins.chains), mem::take(&mut joins.checks.parked));
    for (&node, Parked { rows, facts }) in &mut parked {
        if let Some(negation) = joins.program.node(node).negation() {
            chains.retain(facts, usize::MAX, |fact| is_current(joins, &negation.last.probe.source, fact));
        }
        rows.retain_mut(|(list, _)| retain_rows(&mut chains, &joins.rows, list));
    }
    let Joins { program, rows, checks, buckets, .. } = joins;
    checks.witnessed.retain(|_, list| retain_rows(&mut chains, rows, list));
    if checks.witnessed.capacity() > 8 * checks.witnessed.len().max(64) {
        checks.witnessed.shrink_to(2 * checks.witnessed.len());
    }
    checks.to_recheck.retain_mut(|(list, _)| retain_rows(&mut chains, rows, list));
    checks.unkeyed.iter_mut().for_each(|list| _ = retain_rows(&mut chains, rows, list));
    buckets.sweep(
        |class| program.classes[class].width,
        |class, lists| {
            let places = &program.classes[class].row_lists;
            places.iter().for_each(|&place| _ = retain_rows(&mut chains, rows, &mut lists[place as usize]));
        },
    );
    (joins.chains, joins.checks.parked) = (chains, parked);
}

/// Drops the views of what has become small.
fn sweep_views(joins: &mut Joins) {
    let Joins { program, views, memories, buckets, .. } = joins;
    views.retain(|&(memory, ViewOf(index, _), bucket), _| {
        memories[memory].has_views = false;
        buckets[(bucket, program.indexes[index].index.list)].len() > SMALL / 2
    });
    views.keys().for_each(|&(memory, ..)| memories[memory].has_views = true);
}

/// Drops the entries that are out of date, or that every reader has seen.
#[inline(never)]
fn sweep_logs(joins: &mut Joins) {
    // After a bulk load there is much to walk, and nothing is out of date.
    if mem::replace(&mut joins.garbage.outdated, joins.outdated) == joins.outdated {
        joins.garbage.logged = joins.logs.len();
        return;
    }
    let (program, mut logs) = (joins.program, mem::take(&mut joins.logs));
    let alphas = program.types.iter().flat_map(|ty| ty.alphas.iter()).map(|alpha| (&alpha.source, alpha.plan.readers));
    for (source, readers) in
        alphas.chain(program.nodes.iter().filter(|node| node.rule.is_none()).map(|node| (&node.source, node.readers)))
    {
        let mut log = joins.memories[source.id].log;
        if log.len() > 1 {
            let ran = joins.schedule.behind(readers).map(|node| joins.nodes[node].ran);
            let seen = if joins.memories[source.id].is_walked { Tick::START } else { ran.min().unwrap_or(Tick::NEVER) };
            if !log.has_after(seen) {
                log.clear(&mut logs);
            }
            log.retain(&mut logs, usize::MAX, |entry| entry.tick > seen && is_current(joins, source, entry));
            joins.memories[source.id].log = log;
        }
    }
    (joins.garbage.logged, joins.logs) = (logs.len() + joins.memories.len() / 2, logs);
}
