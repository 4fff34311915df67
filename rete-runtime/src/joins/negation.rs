//! Decides `not` and `exists`.
//!
//! A row keeps one witness, and looks again only when that goes. A row with none waits in the bucket where one would
//! come.

use core::mem;

use smallvec::SmallVec;

use super::{
    Code, Full, Joins, SMALL, bar,
    choice::{self, Verdict},
    index,
    memory::{count, is_current},
    program::{Negation, Node, Source, Stage},
    recall, row,
    search::{Ages, Search},
    state::{Checks, Clue, Guess},
    store::{Bucket, Entry, List, RowId, State, Tick},
};
use crate::{matcher::Count, plan::NodeId};

/// How many walks of a bucket cost less than to sort it.
const WALKS_PER_SORT: u64 = 8;

/// Makes room for a fact to [`enter`] an alpha memory.
#[inline]
pub(super) fn expect_member(joins: &mut Joins, alpha: u32) -> Result<(), Full> {
    let Checks { arrived, to_recheck, .. } = &joins.checks;
    // Only a burst of changes makes these lists long.
    if arrived.len() + to_recheck.len() < 1024 { Ok(()) } else { expect_one_of_many(joins, alpha) }
}

#[inline(never)]
fn expect_one_of_many(joins: &mut Joins, alpha: u32) -> Result<(), Full> {
    let (groups, checks) = (joins.program.alpha(alpha).witness_groups.len(), &mut joins.checks);
    (checks.expect_doubts(2 * groups) && checks.arrived.try_reserve(groups).is_ok()).then_some(()).ok_or(Full)
}

/// Has the rows that a new member of an alpha memory may be a witness of look at it.
#[inline(never)]
pub(super) fn enter(joins: &mut Joins, alpha: u32, fact: Entry) {
    for &group in &joins.program.alpha(alpha).witness_groups {
        let linked = &joins.program.witness_groups[group];
        if !joins.checks.unkeyed[group].is_empty() {
            joins.checks.to_recheck.push((mem::take(&mut joins.checks.unkeyed[group]), Clue::None));
        }
        if let Some(node) = linked.ordered {
            // Until it has run, it has no row to offer the fact to.
            if joins.nodes[node].ran != Tick::START {
                joins.checks.arrived.push((node, fact));
            }
        } else if let Some((bucket, list)) = joins.indexes[linked.index].bucket(fact.id).zip(linked.list) {
            let waiting = mem::take(&mut joins.buckets[(bucket, list)]);
            joins.checks.recheck(waiting, Clue::Newcomer(fact.id));
        }
    }
}

/// Has the rows whose witness leaves an alpha memory look for another.
#[inline(never)]
pub(super) fn leave(joins: &mut Joins, alpha: u32, slot: u32) {
    for &group in &joins.program.alpha(alpha).witness_groups {
        if let Some(rows) = joins.checks.witnessed.remove(&(group, slot)) {
            let clue = if joins.program.witness_groups[group].shares_witnesses { Clue::Shared } else { Clue::None };
            joins.checks.recheck(rows, clue);
        }
    }
}

/// A witness group, and the slot of a fact in its alpha memory.
pub(super) type Witness = (u32, u32);

#[inline]
pub(super) fn fits(joins: &Joins, code: &dyn Code, stage: &Stage, row: &[u32], slot: u32) -> bool {
    stage.test.is_none_or(|test| code.call(test, joins, row, &[slot]) == 0)
}

/// The same for a slot whose fact may have changed, or gone.
#[inline(always)]
fn is_witness(joins: &mut Joins, code: &dyn Code, (node, stage): (&Node, &Stage), row: &[u32], slot: u32) -> bool {
    count(joins, node.source.id, Count::Tests, 1);
    is_member(joins, stage, slot) && fits(joins, code, stage, row, slot)
}

#[inline(always)]
fn is_member(joins: &Joins, stage: &Stage, slot: u32) -> bool {
    let Source { ty, bit, .. } = stage.probe.source;
    ty.is_some_and(|ty| joins.tables[ty].is_in(slot, bit))
}

/// Gives a row a witness, or has it wait for one. If this fails it has no effect.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn decide(
    joins: &mut Joins,
    code: &dyn Code,
    (node, negation): (&Node, &Negation),
    (entry, clue): (Entry, Clue),
) -> Result<Option<Witness>, Full> {
    let (id, Negation { guards, last, is_exists, reverse, choice, .. }) = (RowId(entry.id), negation);
    // A key that can panic is not computed ahead of the pattern's own tests.
    if joins.memories[last.probe.source.id].count == 0 {
        wait(joins, (node, negation), id, last.group, None);
        return Ok(None);
    }
    let (state, row) = (joins.rows[id].state, &joins.rows.copy_slots(id)[..]);
    for guard in guards {
        if let (bucket, None) = find(joins, code, (node, guard), row, Past::Unknown)? {
            wait(joins, (node, negation), id, guard.group, Some(bucket));
            return Ok(None);
        }
    }
    let may_bar = bar::applies(joins, node, negation);
    let past = match state {
        // Its fact may have been barred until now, by a witness that has gone.
        State::Undecided if may_bar => Past::HadOne,
        State::Undecided => Past::Unknown,
        _ if (state == State::Blocked) == *is_exists => Past::HadNone(entry.tick),
        _ => Past::HadOne,
    };
    let (bucket, found) = match (choice, clue) {
        (None, Clue::Newcomer(slot)) if is_witness(joins, code, (node, last), row, slot) => (Bucket::NONE, Some(slot)),
        (None, _) => find(joins, code, (node, last), row, past)?,
        (Some(choice), _) => (Bucket::NONE, choice::best(joins, code, (node, last, choice), row)?),
    };
    // A row that has its witness looks at no other, unless it wants the best.
    let home = reverse.as_ref().filter(|_| found.is_none() || choice.is_some());
    let home = home
        .map(|own| index::home(joins, code, (own.index.class, own.index.key), row).map(|home| (own, home)))
        .transpose()?;
    (found.is_none() || joins.checks.expect_witness()).then_some(()).ok_or(Full)?;
    match found {
        Some(slot) if may_bar => {
            row::set_passing(joins, node, id, false);
            bar::bar(joins, negation, id, slot);
        }
        Some(slot) => witness(joins, (node, negation), id, slot),
        None if home.is_some() => row::set_passing(joins, node, id, !is_exists),
        None => wait(joins, (node, negation), id, last.group, Some(bucket)),
    }
    if let Some((reverse, home)) = home {
        index::file_row(joins, reverse, home, Entry { tick: joins.tick, id: id.0 });
    }
    Ok(found.map(|slot| (last.group, slot)))
}

/// What the last search for a row's witness found.
#[derive(Clone, Copy, PartialEq)]
enum Past {
    Unknown,
    /// Among the facts up to this tick.
    HadNone(Tick),
    /// It has gone, so the search begins at a random place. Else blockers that leave in order would each be chosen.
    HadOne,
}

/// The bucket that a stage leads a row to, and a fact in it that fits.
#[cfg_attr(not(debug_assertions), inline(always))]
fn find(
    joins: &mut Joins,
    code: &dyn Code,
    (node, stage): (&Node, &Stage),
    row: &[u32],
    past: Past,
) -> Result<(Bucket, Option<u32>), Full> {
    let (bucket, mut tests) = (index::ensure_bucket(joins, code, &stage.probe, row)?, 0);
    if bucket.has_lists() && joins.buckets[(bucket, stage.probe.index.list)].is_empty() {
        return Ok((bucket, None));
    }
    let ages = if let Past::HadNone(tick) = past { Ages::after(tick) } else { Ages::ALL };
    let (search, mut is_wanted) = (Search { probe: &stage.probe, bucket, row, ages }, |joins: &Joins, slot| {
        tests += 1;
        fits(joins, code, stage, row, slot)
    });
    // Rows that test only keys move to the next witness as one.
    let is_choosy = search.size(joins) > SMALL && !joins.program.witness_groups[stage.group].shares_witnesses;
    let found = match past {
        Past::Unknown if is_choosy => find_first(joins, code, (stage, search), &mut is_wanted)?,
        Past::HadOne if is_choosy => search.find_any(joins, code, is_wanted)?,
        _ => search.find(joins, code, is_wanted)?,
    };
    count(joins, node.source.id, Count::Tests, tests);
    Ok((bucket, found))
}

/// Finds the first witness of a row among many facts.
///
/// That of the row before often serves. In `not Bid { amount: > amount }` the highest bid serves all but one, and to
/// find that takes no sorting. Reference data is sorted once for all clones.
#[inline(never)]
fn find_first(
    joins: &mut Joins,
    code: &dyn Code,
    (stage, search): (&Stage, Search<'_>),
    is_wanted: &mut dyn FnMut(&Joins, u32) -> bool,
) -> Result<Option<u32>, Full> {
    joins.checks.guesses.reach(stage.group, Guess::default()).then_some(()).ok_or(Full)?;
    let Guess { slot, walked } = joins.checks.guesses[stage.group];
    if slot.is_some_and(|slot| is_member(joins, stage, slot) && is_wanted(joins, slot)) {
        return Ok(slot);
    }
    let work = joins.settings.work;
    let found = match stage.probe.range.filter(|range| range.end.is_none() && !stage.probe.source.is_reference) {
        Some(range) if walked < WALKS_PER_SORT * search.size(joins) as u64 => {
            search.find_farthest(joins, code, range, is_wanted)
        }
        _ => search.find(joins, code, is_wanted)?,
    };
    joins.checks.guesses[stage.group] = Guess { slot: found.or(slot), walked: walked + (joins.settings.work - work) };
    Ok(found)
}

/// Makes a new fact the witness of the rows in its range that have none, and has those with a worse one look again.
pub(super) fn offer(joins: &mut Joins, code: &dyn Code, node: NodeId, fact: Entry) -> Result<(), Full> {
    let (node, row) = (joins.program.node(node), &[fact.id][..]);
    let Some(negation @ Negation { reverse: Some(probe), last, choice, .. }) = node.negation() else {
        unreachable!("only a negation with an index of its own is offered facts")
    };
    joins.busy = Some(node.source.id);
    let is_current = is_current(joins, &last.probe.source, fact);
    let Some(bucket) = is_current.then(|| index::bucket(joins, code, probe, row)).transpose()?.flatten() else {
        return Ok(());
    };
    let (mut hits, mut tests, mut has_room) = (SmallVec::<[RowId; 8]>::new(), 0, true);
    let search = Search { probe, bucket, row, ages: Ages::ALL };
    let is_sorted = search.is_large(joins);
    search.find(joins, code, |joins, id| {
        tests += 1;
        if !fits(joins, code, last, joins.rows.slots(RowId(id)), fact.id) {
            return false;
        }
        let verdict =
            choice.map_or(Verdict::Better, |choice| choice::judge(joins, code, (last, &choice), RowId(id), fact.id));
        has_room = hits.try_reserve(1).is_ok();
        hits.extend((has_room && verdict == Verdict::Better).then_some(RowId(id)));
        !has_room || is_sorted && verdict == Verdict::WorseForAll
    })?;
    recall::expect_arrivals(joins, node, hits.len())?;
    count(joins, node.source.id, Count::Tests, tests);
    if !(has_room
        && joins.chains.reserve(hits.len())
        && joins.logs.reserve(hits.len())
        && joins.checks.expect_witness())
    {
        return Err(Full);
    }
    // Their entries in the index stay behind, out of date.
    joins.garbage.debt += hits.len();
    let mut in_doubt = List::default();
    for id in hits {
        if choice.is_none() {
            witness(joins, (node, negation), id, fact.id);
        } else {
            row::block(joins, node, id);
            joins.chains.push(&mut in_doubt, Entry { tick: joins.tick, id: id.0 });
        }
    }
    joins.checks.recheck(in_doubt, Clue::None);
    Ok(())
}

fn witness(joins: &mut Joins, (node, negation): (&Node, &Negation), id: RowId, slot: u32) {
    if negation.choice.is_some() {
        row::block(joins, node, id);
        joins.rows.set_cell(id, node.shape.columns - 1, slot);
    }
    row::set_passing(joins, node, id, negation.is_exists);
    let rows = joins.checks.witnessed.entry((negation.last.group, slot)).or_default();
    joins.chains.push(rows, Entry { tick: joins.tick, id: id.0 });
}

/// Gives a row's new witness to rows that had the same one as it before.
pub(super) fn share(joins: &mut Joins, witness: Witness, alike: List) {
    if !alike.is_empty() {
        joins.chains.merge(joins.checks.witnessed.entry(witness).or_default(), alike);
    }
}

/// Has a row with no witness wait for one: in a bucket, unless the alpha memory is empty, has no index or is shared.
#[inline]
fn wait(joins: &mut Joins, (node, negation): (&Node, &Negation), id: RowId, group: u32, bucket: Option<Bucket>) {
    row::set_passing(joins, node, id, !negation.is_exists);
    let list = match bucket.filter(|bucket| bucket.has_lists()).zip(joins.program.witness_groups[group].list) {
        None => &mut joins.checks.unkeyed[group],
        Some(place) => &mut joins.buckets[place],
    };
    joins.chains.push(list, Entry { tick: joins.tick, id: id.0 });
}
