//! Takes a cursor further, when it could lead to its rule's best match.

use alloc::{boxed::Box, vec};
use core::cmp::Reverse;

use smallvec::SmallVec;

use super::{Cursor, Prefix, Queue, Site};
use crate::joins::{
    Code, Full, Joins, SMALL, Work,
    loops::Resumed,
    memory::{is_current, logged},
    program::{Column, Node, Operand},
    rank::{self, Key, LEFT_OUT, UNKNOWN},
    search::Search,
    store::{Entry, RowId, from_word},
    turn,
};

type Batch = SmallVec<[u32; 16]>;

/// Takes one step with the best cursor of the rule that ends in a node, unless no match that is left could come before
/// `top`. Gives the node that has new rows. If this fails it has no effect.
pub(in crate::joins) fn advance(
    joins: &mut Joins,
    code: &mut dyn Code,
    end: &'static Node,
    top: Option<RowId>,
) -> Result<Option<&'static Node>, Full> {
    let Some(rule) = end.rule.filter(|_| can_match(joins, end)) else { return Ok(None) };
    let bounds = (0..joins.cursors.queues(rule).len()).filter_map(|at| Some((bound(joins, code, (rule, at))?, at)));
    let Some((bound, at)) = bounds.min() else {
        joins.nodes[end.id].has_cursors = false;
        return Ok(None);
    };
    if top.is_some_and(|top| bound.iter().copied().gt(rank::key(joins, top).iter().map(from_word))) {
        return Ok(None);
    }
    step(joins, code, (rule, at)).map(Some)
}

/// Whether each of a rule's patterns has a fact, and each part of it that keeps all its tokens has one.
fn can_match(joins: &mut Joins, end: &Node) -> bool {
    let Joins { memories, cursors, schedule, .. } = joins;
    let queues = end.rule.map_or(&[][..], |rule| cursors.queues(rule));
    let may_have_tokens = |Operand { source, column, .. }: &Operand| {
        let feeds = |queue: &Queue| (*column..column + source.columns).contains(&queue.site.deferral().column);
        memories[source.id].count > 0
            || source.ty.is_none() && schedule.is_dormant(source.node)
            || queues.iter().any(feeds)
    };
    end.columns.iter().all(|column| memories[column.alpha].count > 0)
        && (!matches!(end.work, Work::Product) || end.fullest_way().inputs.iter().all(may_have_tokens))
}

fn queue(joins: &mut Joins, (rule, at): (u32, usize)) -> &mut Queue {
    &mut joins.cursors.queues(rule)[at]
}

/// The best key that a match from the cursors of a queue could have. The cursor on top is then up to date.
fn bound(joins: &mut Joins, code: &dyn Code, id: (u32, usize)) -> Option<Key> {
    loop {
        let Queue { site, cursors, .. } = &joins.cursors.accounts[&id.0].queues[id.1];
        let (site, Reverse(cursor)) = (*site, cursors.peek()?);
        if let Some((prefix, next)) = cursor.prefixes.last().zip(current_next(joins, site, cursor))
            && site.is_current(joins, prefix, cursor.horizon.until)
        {
            let mut row = site.row(joins, prefix, Some(next));
            for column in &joins.program.end(id.0).columns {
                let slot = &mut row[usize::from(column.at)];
                *slot = if *slot == LEFT_OUT { only_member(joins, column).unwrap_or(UNKNOWN) } else { *slot };
            }
            return Some(site.key(joins, code, &row, cursor.cycle));
        }
        let cursor = take_top(joins, id);
        put_back(joins, code, id, cursor);
    }
}

fn take_top(joins: &mut Joins, id: (u32, usize)) -> Box<Cursor> {
    let Reverse(cursor) = queue(joins, id).cursors.pop().expect("the queue has a cursor");
    joins.cursors.len -= cursor.prefixes.len();
    cursor
}

/// Brings a cursor up to date and puts it in a queue that has room, unless nothing is left of it.
fn put_back(joins: &mut Joins, code: &dyn Code, id: (u32, usize), mut cursor: Box<Cursor>) {
    let site = queue(joins, id).site;
    if refresh(joins, code, site, &mut cursor).is_some() {
        joins.cursors.len += cursor.prefixes.len();
        queue(joins, id).cursors.push(Reverse(cursor));
    }
}

fn current_next(joins: &Joins, site: Site, cursor: &Cursor) -> Option<u32> {
    let tick = cursor.horizon.of_input(site.place.input);
    cursor.next.filter(|&id| is_current(joins, &site.probe().source, Entry { tick, id }))
}

/// The fact in an alpha memory, if it has just one and that is at hand.
fn only_member(joins: &Joins, column: &Column) -> Option<u32> {
    let (source, table) = (&joins.program.alpha(column.alpha).source, &joins.tables[column.ty]);
    let newest = || logged(joins, source, Default::default()).next().filter(|&entry| is_current(joins, source, entry));
    match (table.count(), joins.memories[column.alpha].count) {
        (1, _) => table.next_younger(None),
        (_, 1) => newest().map(|entry| entry.id),
        _ => None,
    }
}

fn search<'a>(site: Site, cursor: &Cursor, row: &'a [u32]) -> Search<'a> {
    Search::until(site.probe(), cursor.bucket, row, cursor.horizon.of_input(site.place.input))
}

/// Up to so many entries of a cursor's bucket, from the one with a key on.
fn entries(joins: &mut Joins, code: &dyn Code, site: Site, (search, from): (Search<'_>, &Key), most: usize) -> Batch {
    let mut batch = Batch::new();
    search.in_firing_order(joins, site.view(joins), &|joins, id| site.entry_key(joins, code, id), from, |id| {
        batch.push(id);
        batch.len() == most
    });
    batch
}

/// Moves a cursor past all that has gone, unless that leaves nothing.
fn refresh(joins: &mut Joins, code: &dyn Code, site: Site, cursor: &mut Cursor) -> Option<()> {
    joins.settings.work += 1;
    while cursor.prefixes.pop_if(|prefix| !site.is_current(joins, prefix, cursor.horizon.until)).is_some() {}
    let (prefix, known) = (cursor.prefixes.last()?, current_next(joins, site, cursor));
    let next = known.or_else(|| entries(joins, code, site, (search(site, cursor, &[]), &cursor.from), 1).pop())?;
    cursor.key = site.key(joins, code, &site.row(joins, prefix, Some(next)), cursor.cycle);
    (cursor.next, cursor.from) = (Some(next), site.entry_key(joins, code, next));
    Some(())
}

/// Joins the best prefix of the cursor on top of a queue with its next entries.
fn step(joins: &mut Joins, code: &mut dyn Code, id: (u32, usize)) -> Result<&'static Node, Full> {
    let Queue { site, cursors, usual } = queue(joins, id);
    cursors.try_reserve(1).map_err(|_| Full)?;
    let (site, Reverse(top)) = (*site, cursors.peek().expect("its bound was found"));
    let prefix = Prefix::from_slice(top.prefixes.last().expect("a cursor has a prefix"));
    let mut own = Box::new(Cursor { key: Key::new(), from: top.from.clone(), prefixes: vec![prefix], ..**top });
    // Each step doubles how far it has come, so one whose matches all fire takes few.
    let stride = 1 + if own.taken == 0 { *usual } else { own.taken };
    *usual = if own.taken == 0 { *usual * 7 / 8 } else { own.taken };
    joins.busy = Some(site.node.source.id);
    let (batch, next) = next_batch(joins, code, site, &own, stride);
    let resumed = Resumed { place: site.place, prefix: &own.prefixes[0], batch: &batch };
    turn::resume(joins, code, (site.node, site.way), resumed, (own.horizon, own.cycle))?;

    let mut others = take_top(joins, id);
    others.prefixes.pop();
    put_back(joins, code, id, others);
    if next.is_some() {
        (own.next, own.taken) = (next, own.taken + stride);
        put_back(joins, code, id, own);
    }
    Ok(site.node)
}

/// The entries that the next step of a cursor takes, and the one after those.
fn next_batch(joins: &mut Joins, code: &dyn Code, site: Site, cursor: &Cursor, stride: usize) -> (Batch, Option<u32>) {
    let row = site.row(joins, &cursor.prefixes[0], None);
    let search = search(site, cursor, &row[site.deferral().column.into()..]);
    // A walk in firing order ignores a range, and is given up once it has cost as much as all that is in that.
    if site.probe().range.is_some()
        && stride > SMALL
        && let Some(mut all) = search.at_most(joins, code, stride)
    {
        all.retain(|id| site.entry_key(joins, code, *id) >= cursor.from);
        return (all, None);
    }
    let mut batch = entries(joins, code, site, (search, &cursor.from), stride + 1);
    let next = if batch.len() > stride { batch.pop() } else { None };
    (batch, next)
}
