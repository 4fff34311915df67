//! Keeps a new fact of a late pattern from walking, again and again, the many facts that earlier patterns turn away.
//!
//! A join of three patterns stores no partial match. So where a probe meets a large bucket, it remembers which
//! of those facts had partners in the earlier patterns, and looks at the others again only when they get one.

use alloc::{collections::BTreeSet, vec::Vec};

use smallvec::{SmallVec, smallvec};

use super::{
    Code, Full, Joins, index,
    memory::{is_current, logged},
    program::{Node, Probe},
    search::{Ages, Search},
    store::{Bucket, Tick},
};

/// What one probe of one node remembers. For each of its buckets, every member that has partners is a candidate.
#[derive(Clone, Default)]
pub(super) struct Semijoin {
    buckets: BTreeSet<Bucket>,
    candidates: BTreeSet<(Bucket, u32)>,
}

/// Offers what a probe finds from the fact of one input alone, until one is wanted.
fn search_from(
    joins: &mut Joins,
    code: &dyn Code,
    (node, probe): (&Node, &Probe),
    (column, slot): (u32, u32),
    is_wanted: impl FnMut(&Joins, u32) -> bool,
) -> Result<bool, Full> {
    let mut row: SmallVec<[u32; 4]> = smallvec![0; node.inputs.len()];
    row[column as usize] = slot;
    joins.settings.work += 1;
    let Some(bucket) = index::bucket(joins, code, probe, &row)? else { return Ok(false) };
    Ok(Search { probe, bucket, row: &row, ages: Ages::All }.find(joins, code, is_wanted).is_some())
}

/// Whether a fact is still a member of the memory that a probe searches, in this bucket.
fn is_member(joins: &Joins, Probe { source, index, .. }: &Probe, (bucket, slot): (Bucket, u32)) -> bool {
    joins.indexes[index.id as usize].bucket(slot) == Some(bucket)
        && source.ty.is_some_and(|ty| joins.tables[ty as usize].is_in(slot, source.bit))
}

/// Puts the facts of a large bucket that are no dead ends on the stack of a turn.
#[inline(never)]
pub(super) fn push_all(
    joins: &mut Joins,
    code: &dyn Code,
    node: &Node,
    number: u32,
    search: Search<'_>,
) -> Result<(), Full> {
    let (Search { probe, bucket, .. }, mut slots) = (search, Vec::new());
    if !joins.semijoins.get(&(node.id, number)).is_some_and(|known| known.buckets.contains(&bucket)) {
        Search { ages: Ages::All, ..search }.find(joins, code, |_, slot| {
            slots.push(slot);
            false
        });
    }
    let known = joins.semijoins.entry((node.id, number)).or_default();
    known.buckets.insert(bucket);
    known.candidates.extend(slots.drain(..).map(|slot| (bucket, slot)));
    slots.extend(known.candidates.range((bucket, 0)..=(bucket, u32::MAX)).map(|&(_, slot)| slot));

    for slot in slots {
        let mut has_partners = is_member(joins, probe, (bucket, slot));
        for &(onward, _) in probe.partners {
            has_partners = has_partners
                && search_from(joins, code, (node, &node.probes[onward as usize]), (probe.position, slot), |_, _| {
                    true
                })?;
        }
        if !has_partners {
            joins.semijoins.entry((node.id, number)).or_default().candidates.remove(&(bucket, slot));
        } else if probe.source.ty.is_some_and(|ty| search.admits(&joins.tables[ty as usize], slot)) {
            joins.scratch.stack.push(slot);
        }
    }
    Ok(())
}

/// Before a node's turn, makes candidates of the facts that are new since its last, or have new partners.
#[inline(never)]
pub(super) fn add_candidates(joins: &mut Joins, code: &dyn Code, node: &Node, since: Tick) -> Result<(), Full> {
    let new = |joins: &Joins, Probe { source, .. }: &Probe| {
        Vec::from_iter(
            logged(joins, source, since).filter(|&entry| is_current(joins, source, entry)).map(|entry| entry.id),
        )
    };
    for key in Vec::from_iter(joins.semijoins.range((node.id, 0)..(node.id + 1, 0)).map(|(&key, _)| key)) {
        let probe = &node.probes[key.1 as usize];
        let mut slots = new(joins, probe);
        for [onward, back] in
            probe.partners.iter().map(|&pair| <[u32; 2]>::from(pair).map(|number| &node.probes[number as usize]))
        {
            for partner in new(joins, onward) {
                search_from(joins, code, (node, back), (onward.position, partner), |_, slot| {
                    slots.push(slot);
                    false
                })?;
            }
        }
        let (index, known) = (&joins.indexes[probe.index.id as usize], joins.semijoins.entry(key).or_default());
        let placed = slots.into_iter().filter_map(|slot| Some((index.bucket(slot)?, slot)));
        known.candidates.extend(placed.filter(|(bucket, _)| known.buckets.contains(bucket)));
    }
    Ok(())
}

/// Forgets the buckets that have become small, and the facts that have left theirs. Gives how many facts stay.
pub(super) fn sweep(joins: &mut Joins, is_large: impl Fn(usize) -> bool) -> usize {
    let mut all = core::mem::take(&mut joins.semijoins);
    all.retain(|&(node, number), Semijoin { buckets, candidates }| {
        let probe = &joins.program.node(node).probes[number as usize];
        buckets.retain(|&bucket| is_large(joins.buckets[(bucket, probe.index.list)].len()));
        candidates.retain(|&placed| buckets.contains(&placed.0) && is_member(joins, probe, placed));
        !buckets.is_empty()
    });
    joins.semijoins = all;
    candidates(joins)
}

/// How many facts all semijoins remember.
pub(super) fn candidates(joins: &Joins) -> usize {
    joins.semijoins.values().map(|known| known.candidates.len()).sum()
}
