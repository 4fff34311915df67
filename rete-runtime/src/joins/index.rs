//! Finds the bucket of a key, and files entries in it.

use core::hint;

use super::{
    Code, Full, Joins, SMALL,
    memory::{add_to_view, count_current, is_current},
    negation,
    plan::Alpha,
    program::{Index, Probe},
    search::Ages,
    store::{Bucket, Entry, Fields, RowId, Sorting, ViewOf},
};
use crate::{matcher::FactRef, plan::Leaf};

/// The most tokens that are searched with no index.
const FEW: usize = SMALL / 4 + 1;

#[inline(always)]
fn hash(joins: &Joins, code: &dyn Code, key: Option<Leaf>, row: &[u32]) -> u64 {
    key.map_or(0, |key| code.call(key, joins, row, &[]))
}

#[inline(always)]
fn shortcut(joins: &Joins, probe: &Probe, row: &[u32]) -> Option<Bucket> {
    probe.shortcut.and_then(|(column, index)| joins.indexes[index].bucket(row[column as usize]))
}

/// Whether the log of a memory has all that a probe may find, and little else.
#[inline(always)]
pub(super) fn is_short(joins: &Joins, probe: &Probe) -> bool {
    let memory = &joins.memories[probe.source.id];
    memory.is_walked && memory.log.len() <= if probe.source.ty.is_some() && probe.index.key.is_some() { 1 } else { FEW }
}

/// What a probe walks in place of its index, unless that is in use from now on: [`Bucket::NONE`] for the log of its
/// memory, or [`Bucket::TABLE`] for all facts of its type.
#[cfg_attr(not(debug_assertions), inline(always))]
fn stand_in(joins: &mut Joins, code: &dyn Code, probe: &Probe) -> Result<Option<Bucket>, Full> {
    if !joins.indexes[probe.index.id].is_in_use {
        if probe.takes_all() && (probe.range.is_none() || joins.memories[probe.source.id].count as usize <= SMALL) {
            return Ok(Some(Bucket::NONE));
        }
        if probe.source.ty.is_none() && probe.joiner.is_some() && count_current(joins, &probe.source, FEW + 1) <= FEW {
            return Ok(Some(Bucket::NONE));
        }
        // A few searches of a few facts cost less than an index.
        let (walked, table) = (&mut joins.indexes[probe.index.id].walked, probe.source.ty.map(|ty| &joins.tables[ty]));
        if let Some(table) = table.filter(|table| *walked as usize + table.count() < 2 * SMALL) {
            *walked += table.count() as u32 + 1;
            return Ok(Some(Bucket::TABLE));
        }
        take_into_use(joins, code, probe)?;
    }
    Ok(None)
}

/// The bucket that a probe leads a row to, if there is one.
#[inline(always)]
pub(super) fn bucket(joins: &mut Joins, code: &dyn Code, probe: &Probe, row: &[u32]) -> Result<Option<Bucket>, Full> {
    let known = stand_in(joins, code, probe)?.or_else(|| shortcut(joins, probe, row));
    Ok(known.or_else(|| joins.buckets.find(probe.index.class, hash(joins, code, probe.key, row))))
}

/// The same, where nothing else can stand in for its list.
pub(super) fn listed_bucket(
    joins: &mut Joins,
    code: &dyn Code,
    probe: &Probe,
    row: &[u32],
) -> Result<Option<Bucket>, Full> {
    if !joins.indexes[probe.index.id].is_in_use {
        take_into_use(joins, code, probe)?;
    }
    bucket(joins, code, probe, row)
}

/// The bucket that a probe leads a row to, which is made if it is not there and a row could wait in it.
#[inline(always)]
pub(super) fn ensure_bucket(joins: &mut Joins, code: &dyn Code, probe: &Probe, row: &[u32]) -> Result<Bucket, Full> {
    match stand_in(joins, code, probe)?.or_else(|| shortcut(joins, probe, row)) {
        Some(bucket) => Ok(bucket),
        None => {
            let (class, hash) = (probe.index.class, hash(joins, code, probe.key, row));
            match joins.buckets.find(class, hash) {
                Some(bucket) => Ok(bucket),
                None if probe.source.is_reference => Ok(Bucket::EMPTY),
                None => add_bucket(joins, class, hash),
            }
        }
    }
}

/// The bucket in which an index of this class and key files the entry with these slots, which is made if it is not there.
#[inline(always)]
pub(super) fn home(
    joins: &mut Joins,
    code: &dyn Code,
    (class, key): (u32, Option<Leaf>),
    slots: &[u32],
) -> Result<Bucket, Full> {
    let hash = hash(joins, code, key, slots);
    joins.buckets.find(class, hash).map_or_else(|| add_bucket(joins, class, hash), Ok)
}

#[inline(never)]
fn add_bucket(joins: &mut Joins, class: u32, hash: u64) -> Result<Bucket, Full> {
    joins.garbage.debt += 1;
    joins.garbage.buckets += 1;
    joins.buckets.add(class, hash, joins.program.classes[class].width).ok_or(Full)
}

/// Files a fact that is not yet in an index. That alone has no effect, so it can be done before a step that may fail.
#[inline(always)]
fn file_fact(joins: &mut Joins, code: &dyn Code, index: &Index, slot: u32) -> Result<(), Full> {
    let bucket = home(joins, code, (index.class, index.key), &[slot])?;
    let facts = &mut joins.indexes[index.id];
    facts.reserve(slot).then(|| facts.file(slot, bucket, &mut joins.buckets[(bucket, index.list)])).ok_or(Full)
}

/// Files a fact in the indexes of an alpha memory that it is about to enter, and makes room for the rest.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn file_member(joins: &mut Joins, code: &dyn Code, alpha: &Alpha, slot: u32) -> Result<(), Full> {
    if !joins.logs.reserve(1) {
        return Err(Full);
    }
    if alpha.has_witnesses {
        negation::expect_member(joins, alpha.id)?;
    }
    if alpha.is_queried {
        joins.news.unplaced.try_reserve(1).map_err(|_| Full)?;
    }
    for &index in alpha.indexes {
        if joins.indexes[index].is_in_use && joins.indexes[index].bucket(slot).is_none() {
            file_in(joins, code, index, slot)?;
        }
    }
    Ok(())
}

#[inline(never)]
fn file_in(joins: &mut Joins, code: &dyn Code, index: u32, slot: u32) -> Result<(), Full> {
    file_fact(joins, code, &joins.program.indexes[index].index, slot)
}

/// Takes a fact out of the indexes on any of these fields, or else out of all.
#[inline(always)]
pub(super) fn unfile_fact(joins: &mut Joins, FactRef { ty, slot }: FactRef, fields: Option<Fields>) {
    for &id in &joins.tables[ty].indexes {
        let filing = &joins.program.indexes[id];
        if fields.is_none_or(|fields| filing.fields.meets(fields)) {
            joins.indexes[id].unfile(slot, &mut joins.buckets, filing.index.list);
        }
    }
}

/// Reads the buckets of a fact, and its links to those, while the caller still waits for the fact itself.
#[inline(never)]
pub(super) fn read_ahead(joins: &Joins, FactRef { ty, slot }: FactRef) {
    let buckets = joins.tables[ty].indexes.iter().filter_map(|&index| joins.indexes[index].bucket(slot));
    hint::black_box(buckets.fold(0, |all, bucket| all ^ joins.buckets.peek(bucket)));
}

/// Files a row in the index that a probe searches.
pub(super) fn file_row(joins: &mut Joins, probe: &Probe, bucket: Bucket, entry: Entry) {
    joins.chains.push(&mut joins.buckets[(bucket, probe.index.list)], entry);
    if joins.memories[probe.source.id].has_views {
        for view in [probe.view(), ViewOf(probe.index.id, Sorting::Firing(None))] {
            add_to_view(joins, (probe.source.id, view, bucket), entry);
        }
    }
}

/// Finds the bucket of each token of some ages, and makes room to [file](file_tokens) them all.
pub(super) fn find_homes(joins: &mut Joins, code: &dyn Code, probe: &Probe, ages: Ages) -> Result<(), Full> {
    joins.scratch.tokens.clear();
    let mut rest = joins.memories[probe.source.id].log;
    while let Some(token) = rest.step(&joins.logs, ages.after) {
        if ages.admit(token.tick) && is_current(joins, &probe.source, token) {
            let bucket =
                home(joins, code, (probe.index.class, probe.index.key), &joins.rows.copy_slots(RowId(token.id)))?;
            joins.scratch.tokens.try_reserve(1).map_err(|_| Full)?;
            joins.scratch.tokens.push((token, bucket));
        }
    }
    joins.chains.reserve(joins.scratch.tokens.len()).then_some(()).ok_or(Full)
}

pub(super) fn file_tokens(joins: &mut Joins, probe: &Probe) {
    while let Some((token, bucket)) = joins.scratch.tokens.pop() {
        file_row(joins, probe, bucket, token);
    }
}

/// Notes that an index may have facts from here on, which have to leave it when they change.
pub(super) fn expect_facts(joins: &mut Joins, ty: u32, index: u32) {
    let table = &mut joins.tables[ty];
    if !table.indexes.contains(&index) {
        table.indexes.push(index);
        table.keys = table.keys | joins.program.indexes[index].fields;
    }
}

/// Files the entries of an index at its first search. Many an index leads from a type that never changes, and so has none.
#[cold]
fn take_into_use(joins: &mut Joins, code: &dyn Code, probe @ Probe { source, index, .. }: &Probe) -> Result<(), Full> {
    if let Some(ty) = source.ty {
        expect_facts(joins, ty, index.id);
        let (users, mut next) = (&joins.program.indexes[index.id].alphas, joins.tables[ty].next_younger(None));
        while let Some(slot) = next {
            let table = &joins.tables[ty];
            next = table.next_younger(next);
            let is_wanted = users.iter().zip(0..).any(|(users, word)| table.alphas(slot, word) & users != 0);
            if is_wanted && joins.indexes[index.id].bucket(slot).is_none() {
                file_fact(joins, code, index, slot)?;
            }
        }
    } else if let Some(node) = probe.joiner {
        // Its turn ends by filing the later ones.
        find_homes(joins, code, probe, Ages::until(joins.nodes[node].ran))?;
        file_tokens(joins, probe);
    }
    joins.indexes[index.id].is_in_use = true;
    Ok(())
}
