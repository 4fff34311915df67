//! Leaves loops unfinished during a turn, and makes cursors of them when it has ended.

use alloc::{boxed::Box, collections::BinaryHeap, vec::Vec};
use core::{cmp::Reverse, mem, ptr};

use super::{Account, Cursor, Prefix, Queue, Site};
use crate::joins::{
    Full, IS_TIGHT, Joins, Place, SMALL, Turn, index,
    loops::Horizon,
    memory::count_new,
    program::{Deferral, Node, Operand, Way},
    rank::Key,
    recall, row,
    search::Search,
    store::{Bucket, NONE},
};

/// The rows that one firing pays for.
const ROWS_PER_FIRING: u64 = 2;

/// The facts that allow a rule one unfired row.
const FACTS_PER_ROW: u64 = if IS_TIGHT { 16 } else { 1 };

/// A loop that a turn has not begun.
#[derive(Clone)]
pub(super) struct Deferred {
    place: Place,
    bucket: Bucket,
    /// That of its prefix.
    key: Key,
    prefix: Prefix,
    horizon: Horizon,
}

/// Leaves a search for later, if its bucket is large and its rule is set to make more unfired rows than there are facts.
///
/// # Errors
/// If there is no room, or if the node first has to switch to its beta memories.
pub(in crate::joins) fn defers(
    joins: &mut Joins,
    turn: &mut Turn<'_>,
    place: Place,
    search: Search<'_>,
) -> Result<bool, Full> {
    let Some(Deferral { rule, .. }) = turn.node.deferral.filter(|_| search.size(joins) > SMALL) else {
        return Ok(false);
    };
    if !mem::replace(&mut turn.is_crowded, true) {
        joins.cursors.begin_turn(count_new(joins, turn.way.joined_inputs(), turn.horizon.since));
    }
    let expected = (turn.found.len() as u64).saturating_mul(joins.cursors.seeds.into()) / u64::from(turn.taken.max(1));
    let is_wasteful = !joins.cursors.deferred.is_empty()
        || debt(joins, rule).saturating_add(expected) > joins.fact_count as u64 / FACTS_PER_ROW;
    // A rule that has matches to recognise has to see them in this cycle.
    if !is_wasteful || recall::has_any_to_recognise(joins, rule) {
        return Ok(false);
    }
    if search.probe.range.is_some() && search.at_most(joins, turn.code, SMALL).is_some() {
        return Ok(false);
    }
    if turn.way.has_context {
        return if is_any_part_lazy(joins, turn.node) { Err(Full) } else { Ok(false) };
    }
    let Some(bucket) = index::listed_bucket(joins, turn.code, search.probe, search.row)? else { return Ok(false) };
    let site = Site { node: turn.node, way: turn.way, place };
    if joins.cursors.deferred.last().is_none_or(|last| last.bucket != bucket) {
        Search { bucket, ..search }.expect_view(joins, site.view(joins))?;
    }
    let entry = |(at, input): (usize, &Operand)| match input.source.ty {
        _ if place.outer >> at & 1 == 0 => NONE,
        Some(_) => search.row[usize::from(input.column)],
        None => turn.seed,
    };
    let prefix = Prefix::from_iter(turn.way.inputs.iter().enumerate().map(entry));
    let key = site.key(joins, turn.code, &site.row(joins, &prefix, None), 0);
    let has_room = row::room(joins) > joins.cursors.deferred.len() && joins.cursors.deferred.try_reserve(1).is_ok();
    has_room.then_some(()).ok_or(Full)?;
    let horizon = Horizon { until: turn.horizon.until.min(joins.tick), ..turn.horizon };
    joins.cursors.deferred.push(Deferred { place, bucket, key, prefix, horizon });
    Ok(true)
}

/// Whether the part whose loops a product runs could leave cursors, if it had turns of its own.
fn is_any_part_lazy(joins: &Joins, product: &Node) -> bool {
    product.stored.iter().flat_map(|stored| &stored.nodes).any(|&part| joins.program.node(part).deferral.is_some())
}

fn debt(joins: &mut Joins, rule: u32) -> u64 {
    let (now, account) = (joins.nodes[joins.program.rules[rule].end].firings.0, joins.cursors.accounts.entry(rule));
    let Account { debt, firings, .. } = account.or_default();
    *debt = debt.saturating_sub(ROWS_PER_FIRING.saturating_mul(now.saturating_sub(mem::replace(firings, now))));
    *debt
}

/// Has `keep` make the rows of a turn count, and adds its cursors. If this fails it has no effect.
#[inline(never)]
pub(in crate::joins) fn keep_with(
    joins: &mut Joins,
    (node, way): (&'static Node, &'static Way),
    (rows, cycle): (usize, u64),
    keep: impl FnOnce(&mut Joins) -> Result<(), Full>,
) -> Result<(), Full> {
    let Some(Deferral { rule, .. }) = node.deferral else { return keep(joins) };
    let (new, count) = (new_cursors(joins, (node, way), cycle)?, joins.cursors.deferred.len());
    keep(joins)?;
    let (end, account) = (joins.program.rules[rule].end, joins.cursors.accounts.entry(rule).or_default());
    account.debt += rows as u64;
    new.into_iter().for_each(|(queue, cursor)| account.queues[queue].cursors.push(Reverse(cursor)));
    if count > 0 {
        joins.cursors.len += count;
        joins.garbage.debt += count;
        (joins.nodes[end].has_cursors, joins.nodes[end].has_had_cursors) = (true, true);
        joins.schedule.set_queued(end, true);
    }
    Ok(())
}

/// A cursor for each loop and bucket that a turn has left, with the number of a queue that has room for it.
fn new_cursors(
    joins: &mut Joins,
    (node, way): (&'static Node, &'static Way),
    cycle: u64,
) -> Result<Vec<(usize, Box<Cursor>)>, Full> {
    let (cursors, mut new) = (&mut joins.cursors, Vec::new());
    let group = |own: &Deferred| (own.place.probe, own.bucket);
    cursors.deferred.sort_unstable_by(|a, b| group(a).cmp(&group(b)).then_with(|| b.key.cmp(&a.key)));
    for alike in cursors.deferred.chunk_by(|a, b| group(a) == group(b)) {
        let (&Deferred { place, bucket, horizon, .. }, mut prefixes) = (&alike[0], Vec::new());
        let site = Site { node, way, place };
        let queues = &mut cursors.accounts.entry(site.deferral().rule).or_default().queues;
        let at = queues.iter().take_while(|queue| !ptr::eq(queue.site.probe(), site.probe())).count();
        queues.extend((at == queues.len()).then(|| Queue { site, cursors: BinaryHeap::new(), usual: 0 }));
        let room = queues[at].cursors.try_reserve(new.len() + 1).and(new.try_reserve(1));
        room.and(prefixes.try_reserve_exact(alike.len())).map_err(|_| Full)?;
        prefixes.extend(alike.iter().map(|own| own.prefix.clone()));
        let (key, from) = (Key::new(), Key::new());
        new.push((at, Box::new(Cursor { key, next: None, from, prefixes, bucket, taken: 0, horizon, cycle })));
    }
    Ok(new)
}
