//! Takes facts into and out of the alpha memories.
//!
//! A fact leaves at once when it is retracted, which runs no user code. Any other change waits for the next cycle.

use core::mem;

use super::{
    Code, Full, Joins, index,
    memory::{add_to_view, count, log},
    negation,
    program::{Alpha, Type},
    routing::{self, Word},
    store::{Bucket, Entry, Fields, News, ViewOf, ones},
};
use crate::matcher::{Count, FactRef};

/// Brings the alpha memories up to date.
#[inline(always)]
pub(super) fn file_news(joins: &mut Joins, code: &impl Code) -> Result<(), Full> {
    while let Some(&(fact, since)) = joins.news.staged.get(joins.news.filed) {
        let ty = &joins.program.types[fact.ty];
        match joins.tables[fact.ty].news(fact.slot, since) {
            News::Gone => joins.tables[fact.ty].unstage(fact.slot),
            News::Born => {
                routing::route(joins, code, ty, fact, true);
                admit(joins, code, ty, fact, true)?;
            }
            News::Changed(fields) => refile(joins, code, ty, fact, fields)?,
        }
        joins.news.filed += 1;
    }
    joins.news.staged.clear();
    joins.news.filed = 0;
    Ok(())
}

/// Takes a fact out of the alpha memories that read what has changed, and into those that it now fits.
#[inline(always)]
fn refile(joins: &mut Joins, code: &impl Code, ty: &Type, fact: FactRef, fields: Fields) -> Result<(), Full> {
    let is_tested = routing::note_change(joins, ty, fact, fields);
    let has_moved = joins.tables[fact.ty].keys.meets(fields);
    if has_moved {
        index::unfile_fact(joins, fact, Some(fields));
    }
    routing::route(joins, code, ty, fact, is_tested);
    admit(joins, code, ty, fact, is_tested || has_moved)
}

/// Undoes what a filing that failed has left behind. A new fact may have been given other keys since.
#[cold]
pub(super) fn recover(joins: &mut Joins) {
    joins.routing.clear();
    if let Some(&(fact, since)) = joins.news.staged.get(joins.news.filed)
        && matches!(joins.tables[fact.ty].news(fact.slot, since), News::Born)
    {
        index::unfile_fact(joins, fact, None);
    }
}

/// Has the alpha memories that are needed again test the facts that they missed, unless they are paused again.
pub(super) fn resume(joins: &mut Joins, code: &dyn Code) -> Result<(), Full> {
    while let Some(&id) = joins.news.resumed.last() {
        let (ty, bit) = joins.program.alphas[id];
        while !joins.is_paused(id)
            && let Some(&(_, slot)) = joins.news.missed.range((id, 0)..(id + 1, 0)).next()
        {
            if joins.tables[ty].handle(slot).is_some() && !joins.tables[ty].is_in(slot, bit) {
                let (fact, ty) = (FactRef { ty, slot }, &joins.program.types[ty]);
                routing::route_to_one(joins, code, ty, fact, bit);
                admit(joins, code, ty, fact, true)?;
            }
            joins.news.missed.remove(&(id, slot));
        }
        joins.news.resumed.pop();
    }
    Ok(())
}

/// Has a fact that has been routed leave and enter its alpha memories, after all that can fail.
#[inline(always)]
fn admit(joins: &mut Joins, code: &dyn Code, ty: &Type, fact: FactRef, may_be_unfiled: bool) -> Result<(), Full> {
    if may_be_unfiled && !joins.tables[fact.ty].indexes.is_empty() {
        index::file_routed_fact(joins, code, ty, fact)?;
    }
    if !joins.logs.reserve(ty.alphas.len()) {
        return Err(Full);
    }
    let (entry, table) = (Entry { tick: joins.tick.advance(), id: fact.slot }, &mut joins.tables[fact.ty]);
    table.unstage(fact.slot);
    let word = mem::take(joins.routing.word(0));
    word.apply(table.alphas_mut(fact.slot, 0));
    leave_and_enter(joins, ty, 0, word, entry);
    if ty.words > 1 {
        admit_further(joins, ty, fact, entry);
    }
    Ok(())
}

#[inline(never)]
fn admit_further(joins: &mut Joins, ty: &Type, fact: FactRef, entry: Entry) {
    for at in 1..ty.words {
        let word = mem::take(joins.routing.word(at));
        if word.leaving | word.entering != 0 {
            word.apply(joins.tables[fact.ty].alphas_mut(fact.slot, at));
            leave_and_enter(joins, ty, at, word, entry);
        }
    }
}

#[inline(always)]
fn leave_and_enter(joins: &mut Joins, ty: &Type, at: u32, Word { leaving, entering, .. }: Word, entry: Entry) {
    for bit in ones(leaving) {
        leave(joins, &ty.alphas[64 * at + bit], entry.id);
    }
    for bit in ones(entering) {
        enter(joins, &ty.alphas[64 * at + bit], entry);
    }
}

#[inline(always)]
fn enter(joins: &mut Joins, alpha: &Alpha, entry: Entry) {
    let memory = log(joins, alpha.source.id, &alpha.readers, entry);
    if !memory.is_open | memory.has_views | !alpha.guards.is_empty() {
        tell_others(joins, alpha, entry);
    }
    count(joins, alpha.source.id, Count::Tokens, 1);
}

/// Tells the gates, the views and the negations of an alpha memory that it has a new member.
#[inline(never)]
fn tell_others(joins: &mut Joins, alpha: &Alpha, entry: Entry) {
    let memory = &mut joins.memories[alpha.source.id];
    if !mem::replace(&mut memory.is_open, true) {
        joins.schedule.flip(&alpha.gated);
    }
    if memory.has_views {
        add_to_views(joins, alpha, entry);
    }
    if !alpha.guards.is_empty() {
        negation::enter(joins, &alpha.guards, entry);
    }
}

#[inline(never)]
fn add_to_views(joins: &mut Joins, alpha: &Alpha, entry: Entry) {
    if alpha.readers.walk_the_log {
        add_to_view(joins, (alpha.source.id, ViewOf::Log, Bucket::NONE), entry);
    }
    for &view in &alpha.views {
        if let ViewOf::Bucket(index, _) = view
            && let Some(bucket) = joins.indexes[index].bucket(entry.id)
        {
            add_to_view(joins, (alpha.source.id, view, bucket), entry);
        }
    }
}

#[inline(always)]
fn leave(joins: &mut Joins, alpha: &Alpha, slot: u32) {
    let memory = &mut joins.memories[alpha.source.id];
    memory.count -= 1;
    if memory.count == 0 {
        memory.log.clear(&mut joins.logs);
    }
    joins.settings.work += 1;
    if !alpha.guards.is_empty() && !joins.guards.witnessed.is_empty() {
        negation::leave(joins, &alpha.guards, slot);
    }
}

/// Takes a fact that is retracted out of everything.
#[inline(always)]
pub(super) fn withdraw(joins: &mut Joins, fact: FactRef) {
    let table = &mut joins.tables[fact.ty];
    let (bits, has_more) = (table.remove(fact.slot), table.words() > 1 || !table.indexes.is_empty());
    for bit in ones(bits) {
        leave(joins, &joins.program.types[fact.ty].alphas[bit], fact.slot);
    }
    if has_more {
        withdraw_further(joins, fact);
    }
}

#[inline(never)]
fn withdraw_further(joins: &mut Joins, fact: FactRef) {
    let ty = &joins.program.types[fact.ty];
    for at in 1..ty.words {
        for bit in ones(mem::take(joins.tables[fact.ty].alphas_mut(fact.slot, at))) {
            leave(joins, &ty.alphas[64 * at + bit], fact.slot);
        }
    }
    index::unfile_fact(joins, fact, None);
}
