//! Takes facts into and out of the alpha memories.
//!
//! A fact leaves at once when it is retracted, which runs no user code. Any other change waits for the next cycle, when
//! the generated *route* of its type makes the tests.

use core::mem;

use super::{
    Code, Full, Joins, SMALL, bar, index, infer,
    memory::{add_to_view, count, drop_outdated, log},
    negation,
    plan::Alpha,
    query,
    store::{Entry, Fields, NONE, News, Premise, Tick, ones},
    watch,
};
use crate::matcher::{Count, FactRef};

/// One fact on its way through its route, which passes it the constants of each alpha memory that it comes to.
pub struct Routing<'a> {
    code: &'a dyn Code,
    entry: Entry,
    /// The fields that have changed.
    news: Fields,
    /// Whether some alpha memories are to be left out.
    is_selective: bool,
}

impl<'a> Routing<'a> {
    /// Takes a fact that was staged after a tick out of the alpha memories that read what has changed. Gives none if it
    /// is gone. `alphas` are those of its type.
    ///
    /// # Errors
    /// If there is no room to file it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn begin(
        joins: &mut Joins,
        Route { code, slot, since, is_selective }: Route<'a>,
        ty: u32,
        alphas: &[&Alpha],
    ) -> Result<Option<Self>, Full> {
        let entry = Entry { tick: joins.tick.advance(), id: slot };
        let news = match joins.tables[ty].news(slot, since) {
            News::Gone => return Ok(None),
            News::Born => Fields::VALUES,
            News::Changed(fields) => {
                let (fact, table) = (FactRef { ty, slot }, &joins.tables[ty]);
                let members = table.alphas(slot, 0);
                if table.keys.meets(fields) {
                    index::unfile_fact(joins, fact, Some(fields));
                }
                outdate(joins, code, (fact, entry.tick), fields, (0, members), |bit| alphas[bit as usize])?;
                if alphas.len() > 64 {
                    outdate_further(joins, code, (fact, entry.tick), fields)?;
                }
                fields
            }
        };
        Ok(Some(Self { code, entry, news, is_selective }))
    }

    /// Has the tests that [remember](Joins::remembered) what they said of the fact be made again.
    #[inline(always)]
    pub fn forget_verdicts(&self, joins: &mut Joins, ty: u32) {
        joins.tables[ty].verdicts.clear(self.entry.id);
    }

    /// Whether the fact has to be tested for an alpha memory.
    #[inline(always)]
    pub fn concerns(&self, joins: &mut Joins, alpha: &Alpha) -> bool {
        let concerns =
            alpha.tested.meets(self.news) && (!self.is_selective || is_selected(joins, alpha.id, self.entry.id));
        if concerns {
            joins.busy = Some(alpha.id);
            count(joins, alpha.id, Count::Tests, 1);
        }
        concerns
    }

    /// Has the fact enter an alpha memory.
    ///
    /// # Errors
    /// If there is no room to file it.
    #[inline(always)]
    pub fn enters(&self, joins: &mut Joins, alpha: &Alpha) -> Result<(), Full> {
        index::file_member(joins, self.code, alpha, self.entry.id)?;
        enter(joins, alpha, self.entry);
        Ok(())
    }

    /// The same with less code, for a rule set that has very many.
    ///
    /// # Errors
    /// As for [`enters`](Self::enters).
    #[inline(never)]
    pub fn enters_by_table(&self, joins: &mut Joins, alpha: u32) -> Result<(), Full> {
        self.enters(joins, &joins.program.plan.alphas[alpha as usize])
    }
}

/// What a route is given: a slot, and the tick after which it has changed.
#[derive(Clone, Copy)]
pub struct Route<'a> {
    code: &'a dyn Code,
    /// The slot.
    pub slot: u32,
    since: Tick,
    is_selective: bool,
}

/// Brings the alpha memories up to date.
#[inline(always)]
pub(super) fn file_news(joins: &mut Joins, code: &(impl Code + ?Sized), erased: &dyn Code) -> Result<(), Full> {
    while let Some(&(FactRef { ty, slot }, since)) = joins.news.staged.get(joins.news.filed) {
        joins.news.filing_since = Some(joins.tick);
        code.route(ty, joins, Route { code: erased, slot, since, is_selective: joins.settings.has_paused })?;
        joins.tables[ty].unstage(slot);
        joins.news.filed += 1;
    }
    joins.news.staged.clear();
    (joins.news.filed, joins.news.filing_since) = (0, None);
    Ok(())
}

/// Takes a fact out of those of 64 alpha memories that read these fields.
#[cfg_attr(not(debug_assertions), inline(always))]
fn outdate<'a>(
    joins: &mut Joins,
    code: &dyn Code,
    (fact, tick): (FactRef, Tick),
    fields: Fields,
    (word, members): (u32, u64),
    alpha_of: impl Fn(u32) -> &'a Alpha,
) -> Result<(), Full> {
    for bit in ones(members) {
        let alpha = alpha_of(64 * word + bit);
        if alpha.tested.meets(fields) && !joins.settings.has_paused {
            *joins.tables[fact.ty].alphas_mut(fact.slot, word) ^= 1 << bit;
            leave(joins, alpha, fact.slot);
        } else if alpha.reads.meets(fields) {
            renew(joins, code, alpha, Entry { tick, id: fact.slot }, fields)?;
        }
    }
    Ok(())
}

#[inline(never)]
fn outdate_further(joins: &mut Joins, code: &dyn Code, changed: (FactRef, Tick), fields: Fields) -> Result<(), Full> {
    let (FactRef { ty, slot }, mut last) = (changed.0, 0);
    while let Some(word) = joins.tables[ty].later_word_in_use(slot, last) {
        let alphas = &joins.program.types[ty].alphas;
        outdate(joins, code, changed, fields, (word, joins.tables[ty].alphas(slot, word)), |bit| alphas[bit].plan)?;
        last = word;
    }
    Ok(())
}

/// Removes a changed fact from an alpha memory, and adds it again at once if no test has to be made.
#[inline(never)]
fn renew(joins: &mut Joins, code: &dyn Code, alpha: &Alpha, entry: Entry, fields: Fields) -> Result<(), Full> {
    let stays = is_selected(joins, alpha.id, entry.id) && !alpha.tested.meets(fields);
    if stays {
        joins.busy = Some(alpha.id);
        index::file_member(joins, code, alpha, entry.id)?;
        reenter(joins, alpha, entry);
    } else {
        remove(joins, alpha, entry.id);
    }
    Ok(())
}

/// Whether an alpha memory is to test a slot now. One that only disabled rules need does so later.
#[inline(never)]
fn is_selected(joins: &mut Joins, alpha: u32, slot: u32) -> bool {
    let is_paused = joins.is_paused(alpha);
    if is_paused && joins.news.catching_up.is_none() {
        joins.news.missed.insert((alpha, if joins.program.alpha(alpha).source.is_reference { NONE } else { slot }));
    }
    !is_paused && joins.news.catching_up.is_none_or(|only| only == alpha)
}

/// Undoes the filing of a fact, if that is what failed, so that it can be done again.
#[cold]
pub(super) fn recover(joins: &mut Joins) {
    joins.news.catching_up = None;
    let Some(begun) = joins.news.filing_since.take() else { return };
    let (fact, since) = joins.news.staged[joins.news.filed];
    for alpha in joins.program.types[fact.ty].alphas.iter() {
        let log = &mut joins.memories[alpha.source.id].log;
        log.retain(&mut joins.logs, 1, |entry| entry.id != fact.slot || entry.tick <= begun);
    }
    joins.views.clear();
    if matches!(joins.tables[fact.ty].news(fact.slot, since), News::Born) {
        let members = mem::take(joins.tables[fact.ty].alphas_mut(fact.slot, 0));
        withdraw(joins, fact, members);
    }
}

/// Has the alpha memories that are needed again test the facts that they missed, unless they are paused again.
///
/// One stays listed if it has missed a fact whose inference was interrupted, and has yet to be decided.
pub(super) fn resume(joins: &mut Joins, code: &dyn Code) -> Result<(), Full> {
    for at in (0..joins.news.resumed.len()).rev() {
        let (id, mut undecided) = (joins.news.resumed[at], None::<u32>);
        let Alpha { ty, bit, .. } = joins.program.plan.alphas[id as usize];
        if !joins.is_paused(id) && joins.news.missed.remove(&(id, NONE)) {
            joins.news.missed.extend(joins.tables[ty].slots().map(|slot| (id, slot)));
        }
        while !joins.is_paused(id)
            && let Some(&(_, slot)) =
                joins.news.missed.range((id, undecided.map_or(0, |slot| slot + 1))..(id + 1, 0)).next()
        {
            let is_missing = joins.tables[ty].handle(slot).is_some() && !joins.tables[ty].is_in(slot, bit);
            if is_missing && infer::is_unannounced(joins, FactRef { ty, slot }) {
                undecided = Some(slot);
                continue;
            }
            if is_missing {
                (joins.news.catching_up, joins.busy) = (Some(id), Some(id));
                bar::touch(joins, id, slot);
                code.route(ty, joins, Route { code, slot, since: Tick::START, is_selective: true })?;
                joins.news.catching_up = None;
            }
            joins.news.missed.remove(&(id, slot));
        }
        if undecided.is_none() {
            joins.news.resumed.swap_remove(at);
        }
    }
    Ok(())
}

/// Adds a slot to an alpha memory, once it is filed in the indexes of that.
#[inline(always)]
pub(super) fn enter(joins: &mut Joins, alpha: &Alpha, entry: Entry) {
    let members = joins.tables[alpha.ty].alphas_mut(entry.id, alpha.bit / 64);
    debug_assert!(*members >> (alpha.bit % 64) & 1 == 0);
    *members |= 1 << (alpha.bit % 64);
    announce(joins, alpha, entry);
}

/// Has a member that has changed leave and come back, once there is room in the log.
#[inline(always)]
pub(super) fn reenter(joins: &mut Joins, alpha: &Alpha, entry: Entry) {
    leave(joins, alpha, entry.id);
    announce(joins, alpha, entry);
}

/// Tells all who read or search an alpha memory of a new member.
#[cfg_attr(not(debug_assertions), inline(always))]
fn announce(joins: &mut Joins, alpha: &Alpha, entry: Entry) {
    let memory = log(joins, alpha.id, alpha.readers, entry);
    let (was_open, has_views) = (mem::replace(&mut memory.is_open, true), memory.has_views);
    if !was_open {
        joins.schedule.flip(alpha.gated);
    }
    count(joins, alpha.id, Count::Tokens, 1);
    if has_views {
        add_to_views(joins, alpha.id, entry);
    }
    if alpha.has_witnesses {
        negation::enter(joins, alpha.id, entry);
    }
    if alpha.is_queried {
        query::enter(joins, alpha.id, entry);
    }
}

#[inline(never)]
fn add_to_views(joins: &mut Joins, alpha: u32, entry: Entry) {
    for &view in &joins.program.alpha(alpha).views {
        if let Some(bucket) = joins.indexes[view.0].bucket(entry.id) {
            add_to_view(joins, (alpha, view, bucket), entry);
        }
    }
}

/// Takes a member out of one alpha memory, once its table says that it has changed.
#[inline(always)]
pub(super) fn remove(joins: &mut Joins, alpha: &Alpha, slot: u32) {
    *joins.tables[alpha.ty].alphas_mut(slot, alpha.bit / 64) ^= 1 << (alpha.bit % 64);
    leave(joins, alpha, slot);
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn leave(joins: &mut Joins, alpha: &Alpha, slot: u32) {
    let memory = &mut joins.memories[alpha.id];
    memory.count -= 1;
    if memory.count == 0 {
        memory.log.clear(&mut joins.logs);
    } else if memory.is_walked && memory.log.len() / 4 > memory.count as usize + SMALL {
        drop_outdated(joins, &joins.program.alpha(alpha.id).source);
    }
    joins.settings.work += 1;
    if alpha.has_witnesses && !joins.checks.witnessed.is_empty() {
        negation::leave(joins, alpha.id, slot);
    }
    if alpha.has_witnesses && !joins.bars.is_empty() {
        bar::lift(joins, (alpha.id, slot));
    }
    if alpha.is_queried {
        query::leave(joins, alpha.id, slot);
    }
    if alpha.is_watched {
        watch::wake(joins, Premise::Member(alpha.id, slot));
    }
}

/// Takes a fact out of everything, given the first word of its alpha memories, which has been cleared.
#[inline(always)]
pub(super) fn withdraw(joins: &mut Joins, fact: FactRef, members: u64) {
    let table = &joins.tables[fact.ty];
    if table.words() > 1 || !table.indexes.is_empty() {
        withdraw_further(joins, fact);
    }
    for bit in ones(members) {
        leave(joins, joins.program.types[fact.ty].alphas[bit].plan, fact.slot);
    }
}

#[inline(never)]
fn withdraw_further(joins: &mut Joins, fact: FactRef) {
    let mut last = 0;
    while let Some(word) = joins.tables[fact.ty].later_word_in_use(fact.slot, last) {
        last = word;
        for bit in ones(mem::take(joins.tables[fact.ty].alphas_mut(fact.slot, word))) {
            leave(joins, joins.program.types[fact.ty].alphas[64 * word + bit].plan, fact.slot);
        }
    }
    index::unfile_fact(joins, fact, None);
}
