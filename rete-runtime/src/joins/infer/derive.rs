//! Turns the rows of `infer` rules into facts, and tells the alpha memories of those.
//!
//! To find out whether a conclusion is known misses the cache several times in a large memory. So rows are concluded
//! from in batches, and each step reads ahead for the whole batch, which lets the misses overlap.

use alloc::vec::Vec;
use core::{hint, mem};

use super::{
    Inferences, best,
    standing::{SILENCED, SUPPORTED, UNBORN, WITHDRAWN},
    support::{WORTH_READING_AHEAD, doubt, forget, inference, regain, support, tell},
};
use crate::{
    fact::{Differences, Mask, Verdict},
    joins::{
        Code, Fields, Full, Joins, agenda, alpha, life,
        memory::{count_rows, is_current_row},
        program::Node,
        row,
        store::{Derivation, Entry, NONE, News, RowId, State, Tick, Watcher},
        watch,
    },
    matcher::{Count, FactRef, Facts},
    plan::{Inference, Leaf, NodeId},
};

const BATCH: usize = 128;

/// Concludes a rule's heads from each row in the heap of its node, and frees the row.
pub(in crate::joins) fn conclude(joins: &mut Joins, code: &mut dyn Code, node: &Node) -> Result<(), Full> {
    let Inference { heads, announce, repair, .. } = *inference(joins, node.id);
    recover(joins, code);
    while joins.nodes[node.id].heap.top().is_some() {
        while let Some(id) = agenda::top(joins, node.id).filter(|_| joins.inferences.batch.len() < BATCH) {
            joins.rows.pop(&mut joins.nodes[node.id].heap);
            joins.inferences.batch.push(Entry { tick: joins.rows[id].tick, id: id.0 });
        }
        let count = joins.inferences.batch.len();
        joins.inferences.derivations.reserve(count * heads.len(), node.shape.cells).then_some(()).ok_or(Full)?;
        joins.inferences.chore(repair).expect(count * heads.len(), joins.fact_count).then_some(()).ok_or(Full)?;
        joins.inferences.verdicts.clear();
        for &(ty, head) in heads {
            let slots = code.proposals(ty).reserve(count * heads.len()).ok_or(Full)?;
            let has_room = joins.inferences.chore(announce).news.try_reserve(count * heads.len()).is_ok();
            (has_room
                && joins.tables[ty].reserve(slots)
                && joins.inferences.reserve(ty, slots)
                && best::expect(joins, ty, count * heads.len()))
            .then_some(())
            .ok_or(Full)?;
            joins.inferences.batch.iter().for_each(|entry| _ = code.write(head, joins, joins.row(entry.id), 0));
            code.proposals(ty).judge(count, &mut joins.inferences.verdicts);
        }
        if count >= WORTH_READING_AHEAD {
            read_ahead(joins, heads, count);
        }
        let is_roomy = row::room(joins) >= 2 * count * heads.len();
        for at in 0..count {
            let entry = joins.inferences.batch[at];
            (is_roomy || row::room(joins) >= 2 * heads.len()).then_some(()).ok_or(Full)?;
            for (head, &(ty, _)) in heads.iter().enumerate() {
                let slot = match joins.inferences.verdicts[head * count + at] {
                    Verdict::Known(slot) => slot,
                    Verdict::New(number) => code.proposals(ty).admit(number),
                };
                uphold(joins, FactRef { ty, slot }, (node, entry), announce)?;
            }
            count_rows(joins, node, -1);
            joins.rows.reuse(RowId(entry.id));
        }
        joins.settings.meter.add(node.source.id, Count::Firings, count as u64);
        joins.nodes[node.id].has_held |= count > 0;
        joins.settings.work += count as u64;
        joins.inferences.batch.clear();
        heads.iter().for_each(|&(ty, _)| code.proposals(ty).dismiss());
    }
    joins.schedule.set_queued(node.id, false);
    Ok(())
}

/// Reads the standing of each known fact in a batch, and the head of its list.
fn read_ahead(joins: &Joins, heads: &[(u32, Leaf)], count: usize) {
    let Inferences { verdicts, derivations, .. } = &joins.inferences;
    for (&(ty, _), verdicts) in heads.iter().zip(verdicts.chunks(count.max(1))) {
        let first = |verdict: &Verdict| match *verdict {
            Verdict::Known(slot) => joins.inferences.get(FactRef { ty, slot }).map(|own| own.derivations),
            Verdict::New(_) => None,
        };
        hint::black_box(verdicts.iter().filter_map(first).fold(0, |all, id| all ^ derivations.next(id)));
    }
}

/// Takes in one derivation of the fact in a slot, which may be new.
#[inline]
fn uphold(joins: &mut Joins, fact: FactRef, (node, row): (&Node, Entry), announce: NodeId) -> Result<(), Full> {
    let standing = *joins.inferences.of(fact);
    let waits = joins.inferences.has_contests() && best::stand(joins, fact);
    let is_new = !waits
        && standing.flags == 0
        && standing.derivations == NONE
        && joins.tables[fact.ty].handle(fact.slot).is_none();
    if is_new && life::begin(joins, fact, None).1 {
        tell(joins, fact, Tick::START, Some(announce));
    }
    let is_support = is_new || standing.is(WITHDRAWN) && !waits;
    if is_support && watch::add_row(joins, Watcher { table: fact.ty, id: fact.slot }, node, RowId(row.id)).is_err() {
        doubt(joins, fact, inference(joins, node.id).repair);
        return Err(Full);
    }
    let (inferences, cells) = (&mut joins.inferences, joins.rows.cells(RowId(row.id)));
    let own = |next| Derivation { node: node.id, tick: row.tick, cells, next };
    if standing.is(SUPPORTED) {
        let second = *inferences.derivations.next_mut(standing.derivations);
        *inferences.derivations.next_mut(standing.derivations) = inferences.derivations.add(own(second));
    } else {
        inferences.of(fact).derivations = inferences.derivations.add(own(standing.derivations));
    }
    if is_new {
        inferences.of(fact).flags = SUPPORTED;
    } else if is_support {
        regain(joins, fact, node.id);
    }
    Ok(())
}

/// Puts back the rows of a batch that failed, and the news of an announcement that did. Their facts may yet lose their
/// reason, and so must not be tried first.
#[inline(always)]
pub(in crate::joins) fn recover(joins: &mut Joins, code: &mut dyn Code) {
    if !joins.inferences.batch.is_empty() || joins.inferences.announcing.is_some() {
        put_back(joins, code);
    }
}

#[cold]
fn put_back(joins: &mut Joins, code: &mut dyn Code) {
    if !joins.inferences.batch.is_empty() {
        let types = (0..joins.program.types.end()).filter(|&ty| joins.program.types[ty].is_inferable);
        types.for_each(|ty| code.proposals(ty).dismiss());
    }
    while let Some(entry) = joins.inferences.batch.pop() {
        let node = joins.rows[RowId(entry.id)].node;
        if is_current_row(joins, entry) && joins.rows[RowId(entry.id)].state == State::Open {
            match joins.inferences.is_void(node, entry.tick) {
                true => joins.rows[RowId(entry.id)].state = State::Blocked,
                false => row::queue(joins, node, RowId(entry.id)),
            }
        }
    }
    if let Some(announce) = joins.inferences.announcing.take() {
        let is_inferred = |&mut (fact, _): &mut (FactRef, Tick)| !joins.inferences.is_stated(fact);
        let left = Vec::from_iter(joins.news.staged.extract_if(joins.news.filed.., is_inferred));
        joins.inferences.chore(announce).news.extend(left);
    }
}

/// Files the news of one stratum, and has its facts take the forms of their supports.
pub(in crate::joins) fn announce(joins: &mut Joins, code: &mut dyn Code, node: NodeId) -> Result<(), Full> {
    if joins.news.filing_since.is_some() {
        alpha::recover(joins);
    }
    recover(joins, code);
    if joins.inferences.has_contests() {
        best::elect(joins, code, node)?;
    }
    let mut news = mem::take(&mut joins.inferences.chore(node).news);
    news.retain(
        #[inline(always)]
        |&(fact, since)| date(joins, fact, since),
    );
    if joins.news.staged.is_empty() {
        mem::swap(&mut joins.news.staged, &mut news);
    }
    joins.news.staged.append(&mut news);
    joins.inferences.chore(node).news = news;
    joins.inferences.announcing = Some(node);
    alpha::file_news(joins, code, code)?;
    while !joins.inferences.reforms.is_empty()
        && let Some(&(own, fact)) = joins.inferences.reforms.first().filter(|&&(own, _)| own <= node)
    {
        let forms = adopt_form(joins, code, fact, own);
        joins.inferences.reforms.remove(&(own, fact));
        if forms != 0 {
            joins.settings.meter.touch(fact);
            joins.write(fact, Differences { values: 0, forms }, None);
            alpha::file_news(joins, code, code)?;
        }
    }
    joins.inferences.announcing = None;
    Ok(())
}

/// Dates the news of a fact to now, since the nodes that have had turns meanwhile have not seen it. Gives whether they
/// are to be told, which they are not if it has been withdrawn again.
#[cfg_attr(not(debug_assertions), inline(always))]
fn date(joins: &mut Joins, fact: FactRef, since: Tick) -> bool {
    let (table, standing) = (&mut joins.tables[fact.ty], joins.inferences.of(fact));
    let news = table.news(fact.slot, since);
    if standing.is(WITHDRAWN) {
        standing.flags |= SILENCED | if news == News::Born { UNBORN } else { 0 };
        return false;
    }
    match news {
        News::Born => table.renew(fact.slot, joins.tick.advance()),
        News::Changed(_) => {
            table.edit(fact.slot, Fields::SUPPORT, joins.tick.advance(), 0);
            joins.outdated = joins.tick;
        }
        News::Gone => {}
    }
    true
}

/// Gives a fact the form of its support, if that is of this stratum. Gives the fields that may have changed.
#[cold]
fn adopt_form(joins: &Joins, code: &mut dyn Code, fact: FactRef, announce: NodeId) -> Mask {
    let Some((_, own)) = support(joins, fact).filter(|(_, own)| inference(joins, own.node).announce == announce) else {
        return 0;
    };
    let mut heads = inference(joins, own.node).heads.iter().filter(|&&(ty, _)| ty == fact.ty);
    let adopt = |&(_, head): &(u32, Leaf)| {
        code.write(head, joins, own.cells, 0);
        code.proposals(fact.ty).adopt_form(fact.slot)
    };
    heads.find_map(adopt).unwrap_or(0)
}

/// Removes the facts that inference has ended without.
pub(in crate::joins) fn publish(joins: &mut Joins, code: &mut dyn Code) {
    joins.inferences.unseated = 0;
    // The next facts then take these slots in order, which the cache foresees.
    joins.inferences.withdrawn.sort_unstable();
    while let Some(fact) = joins.inferences.withdrawn.pop() {
        if joins.inferences.of(fact).is(WITHDRAWN) && !(joins.inferences.has_contests() && best::retire(joins, fact)) {
            forget(joins, fact);
            life::end(joins, fact);
            code.discard(fact.ty, fact.slot);
        }
    }
}
