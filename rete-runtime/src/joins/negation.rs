//! Decides `not` and `exists`.
//!
//! A row keeps one witness, and looks again only when that goes. A row with none waits in the bucket where one would
//! come.

use core::mem;

use smallvec::SmallVec;

use super::{
    Code, Full, Joins, index,
    memory::{count, is_current},
    program::{Negation, Node},
    row,
    search::{Ages, Search, copy_slots},
    store::{Bucket, Entry, List, RowId, State, Tick},
};
use crate::{matcher::Count, plan::NodeId};

/// Has the rows that a new member of an alpha memory may be a witness of look at it.
#[inline(never)]
pub(super) fn enter(joins: &mut Joins, alpha: u32, fact: Entry) {
    for &group in &joins.program.alpha(alpha).witness_groups {
        let linked = &joins.program.witness_groups[group];
        let unkeyed = mem::take(&mut joins.checks.unkeyed[group]);
        joins.checks.recheck(unkeyed, false);
        if let Some(node) = linked.ordered {
            // Until it has run, it has no row to offer the fact to.
            if joins.nodes[node].ran != Tick::START {
                joins.checks.arrived.push((node, fact));
            }
        } else if let Some(bucket) = joins.indexes[linked.index].bucket(fact.id) {
            let waiting = mem::take(&mut joins.buckets[(bucket, linked.list)]);
            joins.checks.recheck(waiting, false);
        }
    }
}

/// Has the rows whose witness leaves an alpha memory look for another.
#[inline(never)]
pub(super) fn leave(joins: &mut Joins, alpha: u32, slot: u32) {
    for &group in &joins.program.alpha(alpha).witness_groups {
        if let Some(rows) = joins.checks.witnessed.remove(&(group, slot)) {
            joins.checks.recheck(rows, joins.program.witness_groups[group].tests_only_keys);
        }
    }
}

/// A witness group, and the slot of a fact in its alpha memory.
pub(super) type Witness = (u32, u32);

#[inline]
pub(super) fn fits(joins: &Joins, code: &dyn Code, negation: &Negation, row: &[u32], slot: u32) -> bool {
    negation.test.is_none_or(|test| code.call(test, joins, row, &[slot]) == 0)
}

/// Gives a row a witness, or has it wait for one. If this fails it has no effect.
#[inline(always)]
pub(super) fn decide(
    joins: &mut Joins,
    code: &dyn Code,
    (node, negation): (&Node, &Negation),
    entry: Entry,
) -> Result<Option<Witness>, Full> {
    let (id, Negation { probe, is_exists, reverse, .. }) = (RowId(entry.id), negation);
    // A key that can panic is not computed ahead of the pattern's own tests.
    if joins.memories[probe.source.id].count == 0 {
        wait(joins, (node, negation), id, None);
        return Ok(None);
    }
    let (state, row) = (joins.rows[id].state, &copy_slots(joins, id)[..]);
    let bucket = index::ensure_bucket(joins, code, probe, row)?;
    let had_none = state != State::Undecided && (state == State::Blocked) == *is_exists;
    let (ages, mut tests) = (if had_none { Ages::after(entry.tick) } else { Ages::ALL }, 0);
    let found = Search { probe, bucket, row, ages }.find(joins, code, |joins, slot| {
        tests += 1;
        fits(joins, code, negation, row, slot)
    });
    count(joins, node.source.id, Count::Tests, tests);
    if let Some(slot) = found {
        joins.checks.witnessed.try_reserve(1).map_err(|_| Full)?;
        witness(joins, (node, negation), id, slot);
        return Ok(Some((negation.group, slot)));
    }
    let bucket = reverse
        .as_ref()
        .map_or(Ok(bucket), |reverse| index::home(joins, code, (reverse.index.class, reverse.index.key), row))?;
    wait(joins, (node, negation), id, Some(bucket).filter(|&bucket| bucket.has_lists()));
    Ok(None)
}

/// Makes a new fact the witness of the rows in its range that have none.
pub(super) fn offer(joins: &mut Joins, code: &dyn Code, node: NodeId, fact: Entry) -> Result<(), Full> {
    let (node, row) = (joins.program.node(node), &[fact.id][..]);
    let Some(negation @ Negation { reverse: Some(probe), .. }) = node.negation() else {
        unreachable!("only a negation with a range is offered facts")
    };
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
        && joins.checks.witnessed.try_reserve(1).is_ok())
    {
        return Err(Full);
    }
    // Their entries in the index stay behind, out of date.
    joins.garbage.debt += hits.len();
    hits.into_iter().for_each(|id| witness(joins, (node, negation), id, fact.id));
    Ok(())
}

fn witness(joins: &mut Joins, (node, negation): (&Node, &Negation), id: RowId, slot: u32) {
    row::set_passing(joins, node, id, negation.is_exists);
    let rows = joins.checks.witnessed.entry((negation.group, slot)).or_default();
    joins.chains.push(rows, Entry { tick: joins.tick, id: id.0 });
}

/// Gives a row's new witness to rows that had the same one as it before.
pub(super) fn share(joins: &mut Joins, witness: Witness, alike: List) {
    if !alike.is_empty() {
        joins.chains.merge(joins.checks.witnessed.entry(witness).or_default(), alike);
    }
}

/// Has a row with no witness wait for one: in a bucket, unless the alpha memory is empty or has no index.
#[inline]
fn wait(joins: &mut Joins, (node, negation): (&Node, &Negation), id: RowId, bucket: Option<Bucket>) {
    row::set_passing(joins, node, id, !negation.is_exists);
    let (group, entry) = (negation.group, Entry { tick: joins.tick, id: id.0 });
    match (bucket, &negation.reverse) {
        (None, _) => joins.chains.push(&mut joins.checks.unkeyed[group], entry),
        (Some(bucket), None) => {
            joins.chains.push(&mut joins.buckets[(bucket, joins.program.witness_groups[group].list)], entry)
        }
        (Some(bucket), Some(reverse)) => index::file_row(joins, reverse, bucket, entry),
    }
}
