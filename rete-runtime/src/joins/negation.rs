//! Decides `not` and `exists`.
//!
//! A row keeps one witness, and looks again only when that goes. A row with none waits in the bucket where one would
//! come. This is done in every cycle, so a match that is absent for just one is new when it is back.

use core::mem;

use smallvec::SmallVec;

use super::{
    Code, Full, Joins, index,
    memory::{count, is_current, is_current_row},
    program::{Negation, Node},
    row,
    search::{Ages, Search, copy_slots},
    store::{Bucket, Entry, List, RowId, State, Tick},
};
use crate::{matcher::Count, plan::NodeId};

/// Has the rows that a new member of an alpha memory may be a witness of look at it.
#[inline(never)]
pub(super) fn enter(joins: &mut Joins, guards: &[u32], fact: Entry) {
    for &guard in guards {
        let linked = &joins.program.guards[guard];
        let unkeyed = mem::take(&mut joins.guards.unkeyed[guard]);
        doubt(joins, unkeyed, false);
        if let Some(node) = linked.ordered {
            // Until it has run, it has no row to offer the fact to.
            if joins.nodes[node].ran != Tick::START {
                joins.guards.arrived.push((node, fact));
            }
        } else if let Some(bucket) = joins.indexes[linked.index].bucket(fact.id) {
            let waiting = mem::take(&mut joins.buckets[(bucket, linked.list)]);
            doubt(joins, waiting, false);
        }
    }
}

/// Has the rows whose witness leaves an alpha memory look for another.
#[inline(never)]
pub(super) fn leave(joins: &mut Joins, guards: &[u32], slot: u32) {
    for &guard in guards {
        if let Some(rows) = joins.guards.witnessed.remove(&(guard, slot)) {
            doubt(joins, rows, joins.program.guards[guard].tests_only_keys);
        }
    }
}

#[inline]
pub(super) fn doubt(joins: &mut Joins, rows: List, share_witnesses: bool) {
    if !rows.is_empty() {
        joins.guards.unsure.push((rows, share_witnesses));
    }
}

/// Gives a node that is needed again all that waited for it.
pub(super) fn resume(joins: &mut Joins, node: NodeId) {
    let Some((rows, mut facts)) = joins.guards.parked.remove(&node) else { return };
    doubt(joins, rows, false);
    while let Some(fact) = joins.chains.pop(&mut facts) {
        joins.guards.arrived.push((node, fact));
    }
}

/// Decides every row that is in doubt.
#[inline]
pub(super) fn decide_all(joins: &mut Joins, code: &dyn Code) -> Result<(), Full> {
    if joins.guards.arrived.is_empty() && joins.guards.unsure.is_empty() { Ok(()) } else { work_off(joins, code) }
}

fn work_off(joins: &mut Joins, code: &dyn Code) -> Result<(), Full> {
    while let Some(&(node, fact)) = joins.guards.arrived.last() {
        if joins.schedule.is_paused(node) {
            joins.garbage.debt += 1;
            joins.chains.push(&mut joins.guards.parked.entry(node).or_default().1, fact);
        } else {
            offer(joins, code, node, fact)?;
        }
        joins.guards.arrived.pop();
    }
    while let Some(&(mut rest, share_witnesses)) = joins.guards.unsure.last() {
        let entry = joins.chains.iter(rest).next().expect("no list in doubt is empty");
        let node = joins.rows[RowId(entry.id)].node;
        let (is_current, is_paused) = (is_current_row(joins, entry), joins.schedule.is_paused(node));
        let verdict = (is_current && !is_paused).then(|| look(joins, code, entry)).transpose()?;

        joins.settings.work += 1;
        joins.guards.unsure.pop();
        joins.chains.pop(&mut rest);
        match verdict {
            Some(Verdict::Witness(slot)) => {
                let alike = if share_witnesses { mem::take(&mut rest) } else { List::default() };
                witness(joins, RowId(entry.id), slot, alike);
            }
            Some(Verdict::None(bucket)) => wait(joins, RowId(entry.id), bucket),
            None if is_current => joins.chains.push(&mut joins.guards.parked.entry(node).or_default().0, entry),
            None => {}
        }
        doubt(joins, rest, share_witnesses);
    }
    Ok(())
}

enum Verdict {
    Witness(u32),
    /// With the bucket to wait in, unless the alpha memory is empty or has no key.
    None(Option<Bucket>),
}

#[inline]
fn negation_of(joins: &Joins, node: NodeId) -> (&'static Node, &'static Negation) {
    let node = joins.program.node(node);
    (node, node.negation.as_ref().expect("only the rows of a negation are in doubt"))
}

#[inline]
pub(super) fn fits(joins: &Joins, code: &dyn Code, negation: &Negation, row: &[u32], slot: u32) -> bool {
    negation.test.is_none_or(|test| code.call(test, joins, row, &[slot]) == 0)
}

/// Looks for a witness of a row. This changes nothing that shows.
fn look(joins: &mut Joins, code: &dyn Code, entry: Entry) -> Result<Verdict, Full> {
    let (id, state) = (RowId(entry.id), joins.rows[RowId(entry.id)].state);
    let (node, negation @ Negation { probe, is_exists, reverse, .. }) = negation_of(joins, joins.rows[id].node);
    joins.busy = Some(node.source.id);
    if !joins.logs.reserve(1) {
        return Err(Full);
    }
    // A key that can panic is not computed ahead of the pattern's own tests.
    if joins.memories[probe.source.id].count == 0 {
        return Ok(Verdict::None(None));
    }
    let row = &copy_slots(joins, id)[..];
    let bucket = index::ensure_bucket(joins, code, probe, row)?;
    let had_none = state != State::Undecided && (state == State::Blocked) == *is_exists;
    let (ages, mut tests) = (if had_none { Ages::after(entry.tick) } else { Ages::ALL }, 0);
    let found = Search { probe, bucket, row, ages }.find(joins, code, |joins, slot| {
        tests += 1;
        fits(joins, code, negation, row, slot)
    });
    count(joins, node.source.id, Count::Tests, tests);
    match (found, reverse) {
        (Some(slot), _) => joins.guards.witnessed.try_reserve(1).map(|()| Verdict::Witness(slot)).map_err(|_| Full),
        (None, Some(reverse)) => Ok(Verdict::None(Some(index::home(joins, code, &reverse.index, row)?))),
        (None, None) => Ok(Verdict::None(Some(bucket).filter(|&bucket| bucket != Bucket::NONE))),
    }
}

/// Makes a new fact the witness of the rows in its range that have none.
fn offer(joins: &mut Joins, code: &dyn Code, node: NodeId, fact: Entry) -> Result<(), Full> {
    let ((node, negation), row) = (negation_of(joins, node), &[fact.id][..]);
    let probe = negation.reverse.as_ref().expect("only a negation with a range is offered facts");
    joins.busy = Some(node.source.id);
    let is_current = is_current(joins, &negation.probe.source, fact);
    let Some(bucket) = is_current.then(|| index::bucket(joins, code, probe, row)).transpose()?.flatten() else {
        return Ok(());
    };
    let (mut hits, mut tests) = (SmallVec::<[RowId; 8]>::new(), 0);
    Search { probe, bucket, row, ages: Ages::ALL }.find(joins, code, |joins, id| {
        tests += 1;
        hits.extend(fits(joins, code, negation, joins.rows.slots(RowId(id)), fact.id).then_some(RowId(id)));
        false
    });
    count(joins, node.source.id, Count::Tests, tests);
    if !(joins.chains.reserve(hits.len())
        && joins.logs.reserve(hits.len())
        && joins.guards.witnessed.try_reserve(1).is_ok())
    {
        return Err(Full);
    }
    // Their entries in the index stay behind, out of date.
    joins.garbage.debt += hits.len();
    hits.into_iter().for_each(|id| witness(joins, id, fact.id, List::default()));
    Ok(())
}

#[inline]
fn set_witnessed(joins: &mut Joins, id: RowId, has_witness: bool) -> &'static Negation {
    let (node, negation) = negation_of(joins, joins.rows[id].node);
    match (negation.is_exists == has_witness, joins.rows[id].state) {
        (true, State::Open | State::Fired) | (false, State::Blocked) => {}
        (true, _) => row::open(joins, node, id),
        (false, _) => row::block(joins, node, id),
    }
    negation
}

/// Gives a row a witness, and with it some that had the same one before.
fn witness(joins: &mut Joins, id: RowId, slot: u32, alike: List) {
    let guard = set_witnessed(joins, id, true).guard;
    let rows = joins.guards.witnessed.entry((guard, slot)).or_default();
    joins.chains.push(rows, Entry { tick: joins.tick, id: id.0 });
    joins.chains.merge(rows, alike);
}

/// Has a row with no witness wait for one.
#[inline]
fn wait(joins: &mut Joins, id: RowId, bucket: Option<Bucket>) {
    let Negation { guard, reverse, .. } = set_witnessed(joins, id, false);
    let (guard, entry) = (*guard, Entry { tick: joins.tick, id: id.0 });
    match (bucket, reverse) {
        (None, _) => joins.chains.push(&mut joins.guards.unkeyed[guard], entry),
        (Some(bucket), None) => {
            joins.chains.push(&mut joins.buckets[(bucket, joins.program.guards[guard].list)], entry)
        }
        (Some(bucket), Some(reverse)) => index::file_row(joins, reverse, bucket, entry),
    }
}
