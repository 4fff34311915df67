//! Takes facts into and out of the alpha memories and their indexes.
//!
//! A fact leaves at once when it is retracted, which runs no user code. Any other change waits for the next cycle.

use core::mem;

use super::{
    Code, Full, Joins, index,
    memory::{add_to_view, count, log},
    negation,
    program::Alpha,
    store::{Entry, Fields, News, ViewOf},
};
use crate::matcher::{Count, FactRef};

/// One fact on its way through the generated alpha tests.
pub struct Routing<'a> {
    joins: &'a mut Joins,
    slot: u32,
    /// The fields that have changed.
    news: Fields,
    /// The one alpha memory that is catching up, if it is not news to all.
    only: Option<u32>,
    /// Whether the fact is new, and no rule was ever disabled, so that it concerns every alpha memory.
    concerns_all: bool,
}

impl Routing<'_> {
    /// What tests are given.
    #[inline]
    #[must_use]
    pub fn joins(&self) -> &Joins {
        self.joins
    }

    /// Whether the fact has to be tested for an alpha memory.
    #[inline]
    pub fn concerns(&mut self, alpha: u32) -> bool {
        let concerns = self.concerns_all || self.is_news_to(alpha);
        if concerns {
            self.joins.busy = Some(alpha);
            count(self.joins, alpha, Count::Tests, 1);
        }
        concerns
    }

    #[inline]
    fn is_news_to(&mut self, alpha: u32) -> bool {
        let is_news = self.joins.program.alphas[alpha as usize].tested.meets(self.news)
            && self.only.is_none_or(|only| only == alpha);
        is_news && !misses(self.joins, alpha, self.slot)
    }

    /// Notes that it has passed.
    #[inline]
    pub fn enters(&mut self, alpha: u32) {
        self.joins.scratch.alphas.push(alpha);
    }
}

/// Whether an alpha memory is paused, in which case it will test the slot later.
#[inline]
fn misses(joins: &mut Joins, alpha: u32, slot: u32) -> bool {
    let is_paused = joins.is_paused(alpha);
    if is_paused {
        joins.news.missed.insert((alpha, slot));
    }
    is_paused
}

/// Brings the alpha memories up to date.
#[inline]
pub(super) fn file_news(joins: &mut Joins, code: &dyn Code) -> Result<(), Full> {
    if mem::replace(&mut joins.news.is_filing, true) {
        unfile_interrupted(joins);
    }
    while let Some(&(fact, since)) = joins.news.staged.get(joins.news.filed) {
        match joins.tables[fact.ty as usize].news(fact.slot, since) {
            News::Gone => {}
            News::Born => {
                let concerns_all = joins.settings.idle_users.is_empty();
                test(code, fact, Routing { joins, slot: fact.slot, news: Fields::VALUES, only: None, concerns_all });
                admit(joins, code, fact.slot, |_| {})?;
            }
            News::Changed(news) => refile(joins, code, fact, news)?,
        }
        joins.tables[fact.ty as usize].unstage(fact.slot);
        joins.news.filed += 1;
    }
    joins.news.staged.clear();
    (joins.news.filed, joins.news.is_filing) = (0, false);
    while let Some(&alpha) = joins.news.resumed.last() {
        test_missed(joins, code, alpha)?;
        joins.news.resumed.pop();
    }
    Ok(())
}

/// A new fact whose filing has failed may be in some indexes, and may have been given other keys since.
#[cold]
fn unfile_interrupted(joins: &mut Joins) {
    if let Some(&(fact, since)) = joins.news.staged.get(joins.news.filed)
        && matches!(joins.tables[fact.ty as usize].news(fact.slot, since), News::Born)
    {
        unfile(joins, fact, Fields::VALUES);
    }
}

/// Lists the alpha memories that a fact enters.
#[inline(always)]
fn test(code: &dyn Code, fact: FactRef, mut routing: Routing<'_>) {
    routing.joins.scratch.alphas.clear();
    code.route(fact, &mut routing);
}

/// Has a fact enter the listed alpha memories. It leaves any others after all that can fail, and before it enters.
#[inline(always)]
fn admit(joins: &mut Joins, code: &dyn Code, slot: u32, leave: impl FnOnce(&mut Joins)) -> Result<(), Full> {
    let (program, entering) = (joins.program, 0..joins.scratch.alphas.len());
    for at in entering.clone() {
        let alpha = &program.alphas[joins.scratch.alphas[at] as usize];
        for index in &alpha.indexes {
            let facts = &joins.indexes[index.id as usize];
            if facts.is_in_use && facts.bucket(slot).is_none() {
                joins.busy = Some(alpha.source.id);
                index::file_fact(joins, code, index, slot)?;
            }
        }
    }
    joins.logs.reserve(entering.len()).then_some(()).ok_or(Full)?;
    leave(joins);
    entering.for_each(|at| enter(joins, &program.alphas[joins.scratch.alphas[at] as usize], slot));
    Ok(())
}

/// Takes a fact that has changed out of the alpha memories that read those fields, and into those that it now fits.
fn refile(joins: &mut Joins, code: &dyn Code, fact: FactRef, news: Fields) -> Result<(), Full> {
    test(code, fact, Routing { joins, slot: fact.slot, news, only: None, concerns_all: false });
    for_each_alpha(joins, fact, |joins, alpha| {
        // One that does not test the fields keeps the fact, as new.
        if alpha.source.reads.meets(news) && !misses(joins, alpha.source.id, fact.slot) && !alpha.tested.meets(news) {
            joins.scratch.alphas.push(alpha.source.id);
        }
    });
    unfile(joins, fact, news);
    admit(joins, code, fact.slot, |joins| {
        for_each_alpha(joins, fact, |joins, alpha| {
            if alpha.source.reads.meets(news) {
                leave(joins, alpha, fact.slot);
            }
        });
    })
}

/// Has an alpha memory test the facts that it missed, unless it is paused again.
#[cold]
fn test_missed(joins: &mut Joins, code: &dyn Code, id: u32) -> Result<(), Full> {
    let alpha = &joins.program.alphas[id as usize];
    while !joins.is_paused(id)
        && let Some(&(_, slot)) = joins.news.missed.range((id, 0)..(id + 1, 0)).next()
    {
        let table = &joins.tables[alpha.ty as usize];
        if table.handle(slot).is_some() && !table.is_in(slot, alpha.source.bit) {
            test(
                code,
                FactRef { ty: alpha.ty, slot },
                Routing { joins, slot, news: Fields::VALUES, only: Some(id), concerns_all: false },
            );
            admit(joins, code, slot, |_| {})?;
        }
        joins.news.missed.remove(&(id, slot));
    }
    Ok(())
}

/// Visits the alpha memories that a fact is in.
#[inline(always)]
fn for_each_alpha(joins: &mut Joins, FactRef { ty, slot }: FactRef, mut visit: impl FnMut(&mut Joins, &'static Alpha)) {
    let (program, mut word) = (joins.program, 0);
    loop {
        let table = &joins.tables[ty as usize];
        let (mut bits, is_last) = (table.alphas(slot, word), word + 1 == table.words());
        while bits != 0 {
            let id = program.types[ty as usize].alphas[64 * word + bits.trailing_zeros() as usize];
            visit(joins, &program.alphas[id as usize]);
            bits &= bits - 1;
        }
        if is_last {
            return;
        }
        word += 1;
    }
}

#[inline(always)]
fn flip_gates(joins: &mut Joins, alpha: &Alpha) {
    alpha.gated.iter().for_each(|(gate, nodes)| joins.schedule.flip_gate(*gate, nodes));
}

#[inline(always)]
fn enter(joins: &mut Joins, alpha: &Alpha, slot: u32) {
    let (id, entry) = (alpha.source.id, Entry { tick: joins.tick.advance(), id: slot });
    debug_assert!(!joins.tables[alpha.ty as usize].is_in(slot, alpha.source.bit));
    joins.tables[alpha.ty as usize].flip(slot, alpha.source.bit);
    let memory = joins.memories[id as usize];
    log(joins, id, &alpha.readers, entry);
    count(joins, id, Count::Tokens, 1);
    if memory.count == 0 {
        flip_gates(joins, alpha);
    }
    if memory.views > 0 {
        add_to_views(joins, alpha, entry);
    }
    alpha.guards.iter().for_each(|&guard| negation::enter(joins, guard, entry));
}

#[inline(never)]
fn add_to_views(joins: &mut Joins, alpha: &Alpha, entry: Entry) {
    for &view in &alpha.views {
        if let ViewOf::Bucket(index, _) = view
            && let Some(bucket) = joins.indexes[index as usize].bucket(entry.id)
        {
            add_to_view(joins, (alpha.source.id, view, bucket), entry);
        }
    }
}

#[inline(always)]
fn leave(joins: &mut Joins, alpha: &Alpha, slot: u32) {
    joins.tables[alpha.ty as usize].flip(slot, alpha.source.bit);
    joins.settings.work += 1;
    let count = &mut joins.memories[alpha.source.id as usize].count;
    if mem::replace(count, *count - 1) == 1 {
        flip_gates(joins, alpha);
    }
    alpha.guards.iter().for_each(|&guard| negation::leave(joins, guard, slot));
}

/// Takes a fact out of the indexes on any of these fields.
#[inline(always)]
fn unfile(joins: &mut Joins, FactRef { ty, slot }: FactRef, fields: Fields) {
    for (index, _) in joins.program.types[ty as usize].indexes.iter().filter(|(_, key)| key.meets(fields)) {
        joins.indexes[index.id as usize].unfile(slot, &mut joins.buckets, index.list);
    }
}

/// Takes a fact that is retracted out of everything.
#[inline]
pub(super) fn withdraw(joins: &mut Joins, fact: FactRef) {
    for_each_alpha(joins, fact, |joins, alpha| leave(joins, alpha, fact.slot));
    unfile(joins, fact, Fields::VALUES);
}
