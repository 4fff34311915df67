//! Publishes a group: works out its result, once all its members have come and gone, so that nothing flickers.
//!
//! A group that has a result is in its collector's table and alpha memory, where joins read it like a fact.

use core::mem;

use super::{
    Accumulator, Code, Collector, Fields, Full, Joins, Lane, Purpose, alpha, index, memory, parts, placing,
    plan::try_each,
    recall::{self, Subject},
    store::{Entry, Group, GroupKey, NONE, sees_members},
    top,
};
use crate::{
    aggregate::Outcome,
    compare::{Difference, Order},
    fact::RawHandle,
    matcher::{Count, FactRef, Obstacle, ValueRef},
    plan::{Leaf, Part},
};

/// Publishes the last dirty group of a collector.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn publish(joins: &mut Joins, code: &mut dyn Code, own: &Collector, id: u32) -> Result<(), Full> {
    let Group { count, keepers, shown_count, joins_itself, .. } = joins.groups[own.id].groups[id];
    joins.settings.work += 1;
    if count == 0 && keepers == 0 {
        close(joins, code, own, id);
        return Ok(());
    }
    if let Purpose::Top(count) = own.purpose {
        return top::adjust(joins, code, own, count, id);
    }
    let mut holds = true;
    try_each(
        own.accumulators,
        #[inline(always)]
        |at, accumulator| {
            let sees = sees_members(at, joins_itself);
            let difference = match *accumulator {
                Accumulator::Absent => (count == 0).then_some(Difference::None),
                Accumulator::Count => Some(differs(sees && count != shown_count)),
                Accumulator::Best => choose(joins, code, own, id, 1)?.map(|_| take_news(joins, own, id, 1)),
                Accumulator::Extreme(..) if !sees => None,
                Accumulator::Extreme(lane, item, order) => extreme(joins, code, (own, id), (lane, item, order))?,
                Accumulator::Fold(lane, _) => fold(joins, code, (own, id), lane, sees)?,
            };
            if difference != Some(Difference::None) {
                let group = &mut joins.groups[own.id].groups[id];
                (holds, group.change) =
                    (holds && difference.is_some(), group.change.max(difference.unwrap_or(Difference::Value)));
            }
            Ok(())
        },
    )?;
    let (group, purpose) = (&mut joins.groups[own.id].groups[id], own.purpose);
    (group.shown_count, group.is_stale) = (count, false);
    // The first member gives a group its age, and its key a form. Any branch of a merged match may give its name a value.
    let is_reformed = match purpose {
        Purpose::By => group.has_new_first,
        Purpose::Merge => group.has_new_first || joins.recalls.is_retesting || has_values(own),
        _ => false,
    };
    let change = group.change.max(if is_reformed { Difference::Form } else { Difference::None });
    match (holds, is_shown(joins, own, id)) {
        (false, _) => hide(joins, own, id),
        (true, false) => show(joins, code, own, id)?,
        (true, true) if change != Difference::None => renew(joins, own, id, change)?,
        (true, true) => {}
    }
    joins.groups[own.id].unmark_last();
    Ok(())
}

fn has_values(own: &Collector) -> bool {
    own.feeds.iter().flat_map(|feed| feed.parts).any(|part| part.any(&|part| matches!(part, Part::Value { .. })))
}

#[inline]
fn differs(differs: bool) -> Difference {
    if differs { Difference::Value } else { Difference::None }
}

/// How the best member in one order differs from the last, which is then no news.
#[inline]
fn take_news(joins: &mut Joins, own: &Collector, id: u32, order: usize) -> Difference {
    differs(mem::take(&mut joins.groups[own.id].ranking_mut(id, order).is_new))
}

/// How the value of a `min` or `max` differs from the last, if it has one.
#[cfg_attr(not(debug_assertions), inline(always))]
fn extreme(
    joins: &mut Joins,
    code: &mut dyn Code,
    (own, id): (&Collector, u32),
    (lane, item, order): (Lane, Leaf, usize),
) -> Result<Option<Difference>, Full> {
    let best = choose(joins, code, own, id, order)?;
    if !joins.groups[own.id].ranking(id, order).is_new {
        return Ok(best.map(|_| Difference::None));
    }
    best.into_iter().for_each(|best| _ = code.write(item, joins, joins.member(own.id, best), id));
    let lane = code.lane(lane);
    lane.adopt(id);
    let outcome = lane.publish(id);
    take_news(joins, own, id, order);
    difference(joins, (own, id), outcome)
}

/// The same for any other aggregate.
#[cfg_attr(not(debug_assertions), inline(always))]
fn fold(
    joins: &mut Joins,
    code: &mut dyn Code,
    (own, id): (&Collector, u32),
    lane: Lane,
    sees: bool,
) -> Result<Option<Difference>, Full> {
    let (lane, groups) = (code.lane(lane), &joins.groups[own.id]);
    if sees && (groups.groups[id].is_stale || lane.is_stale(id)) {
        lane.rebuild(id, &mut groups.list(id));
        memory::count(joins, joins.program.node(own.node).source.id, Count::Tests, groups.groups[id].count as usize);
    }
    difference(joins, (own, id), lane.publish(id))
}

#[inline(always)]
fn difference(joins: &mut Joins, (own, id): (&Collector, u32), outcome: Outcome) -> Result<Option<Difference>, Full> {
    match outcome {
        Outcome::Nothing => Ok(None),
        Outcome::Value(difference) => Ok(Some(difference)),
        Outcome::Overflow => Err(overflow(joins, own, id)),
    }
}

#[cold]
fn overflow(joins: &mut Joins, own: &Collector, id: u32) -> Full {
    let facts = placing::facts_of(joins, own, joins.groups[own.id].list(id).map(|member| joins.member(own.id, member)));
    joins.fail(Obstacle::Overflow(facts))
}

/// The first member of a group in one order, which is found again if it was lost.
#[inline(always)]
fn choose(joins: &mut Joins, code: &dyn Code, own: &Collector, id: u32, order: usize) -> Result<Option<u32>, Full> {
    let groups = &joins.groups[own.id];
    match groups.ranking(id, order) {
        ranking if ranking.is_lost || groups.groups[id].is_sorted => choose_anew(joins, code, own, id, order),
        ranking => Ok(Some(ranking.best).filter(|&best| best != NONE)),
    }
}

#[inline(never)]
fn choose_anew(
    joins: &mut Joins,
    code: &dyn Code,
    own: &Collector,
    id: u32,
    order: usize,
) -> Result<Option<u32>, Full> {
    let (groups, rank) = (&joins.groups[own.id], own.ranks[order - 1]);
    let ranking = groups.ranking(id, order);
    let mut best = None;
    if groups.groups[id].is_sorted {
        best = groups.trees[order].seek(ranking.tree.first(), |_| false).1;
    } else {
        let compare = |a, b| Order::from_leaf(code.call(rank, joins, joins.member(own.id, a), joins.member(own.id, b)));
        let mut rivals = None;
        for member in groups.list(id) {
            match compare(member, best.unwrap_or(member)) {
                Order::Less | Order::Unknown if compare(member, member) == Order::Unknown => {}
                Order::Unknown => rivals = rivals.or(best.zip(Some(member))),
                order if order == Order::Less || best.is_none() => best = Some(member),
                _ => {}
            }
        }
        if let Some((a, b)) = rivals {
            let row = joins.member(own.id, b).to_vec();
            return Err(placing::incomparable(joins, own, a, &row));
        }
    }
    let ranking = joins.groups[own.id].ranking_mut(id, order);
    ranking.is_new |= mem::replace(&mut ranking.best, best.unwrap_or(NONE)) != ranking.best;
    ranking.is_lost = false;
    Ok(best)
}

#[inline(never)]
fn close(joins: &mut Joins, code: &mut dyn Code, own: &Collector, id: u32) {
    if !own.is_top() {
        hide(joins, own, id);
    }
    own.lanes().for_each(|lane| code.lane(lane).close(id));
    joins.groups[own.id].unmark_last();
    if let Some(GroupKey::Stored(key)) = joins.groups[own.id].close(id) {
        code.values().keys.remove(key);
    }
}

#[inline]
fn is_shown(joins: &Joins, own: &Collector, id: u32) -> bool {
    joins.tables[own.alpha.ty].handle(id).is_some()
}

/// Gives a group its place in the table, unless it has it. If this fails it has no effect.
pub(super) fn show(joins: &mut Joins, code: &dyn Code, own: &Collector, slot: u32) -> Result<(), Full> {
    if is_shown(joins, own, slot) {
        return Ok(());
    }
    let alpha = own.alpha;
    joins.tables[alpha.ty].reserve(slot as usize + 1).then_some(()).ok_or(Full)?;
    index::file_member(joins, code, alpha, slot)?;
    joins.groups[own.id].births += 1;
    let (handle, tick) = (RawHandle { birth: joins.groups[own.id].births, origin: 0, slot }, joins.tick.advance());
    joins.tables[alpha.ty].insert(handle, tick, None);
    alpha::enter(joins, alpha, Entry { tick, id: slot });
    Ok(())
}

/// Takes it out, if it is there. This runs no user code.
pub(super) fn hide(joins: &mut Joins, own: &Collector, slot: u32) {
    if is_shown(joins, own, slot) {
        let place = FactRef { ty: own.alpha.ty, slot };
        before_change(joins, own, slot, Difference::Value);
        let members = joins.tables[place.ty].remove(slot);
        alpha::withdraw(joins, place, members);
        // A meta-rule goes out of force.
        joins.schedule.leave_behind(own.alpha.readers);
    }
}

/// Ends all that was made from a result, and offers it anew.
#[inline(always)]
fn renew(joins: &mut Joins, own: &Collector, slot: u32, change: Difference) -> Result<(), Full> {
    joins.logs.reserve(1).then_some(()).ok_or(Full)?;
    before_change(joins, own, slot, change);
    if change == Difference::Value {
        joins.groups[own.id].groups[slot].renewed = joins.clocks.cycle + 1;
    }
    let (alpha, tick) = (own.alpha, joins.tick.advance());
    joins.tables[alpha.ty].renew(slot, tick);
    alpha::reenter(joins, alpha, Entry { tick, id: slot });
    Ok(())
}

#[inline]
fn before_change(joins: &mut Joins, own: &Collector, slot: u32, change: Difference) {
    // In a retest, a result that passes on a member's match may only seem new.
    let passes_on =
        || matches!(own.purpose, Purpose::Merge | Purpose::Union) || matches!(own.accumulators, [Accumulator::Best]);
    let is_form = change == Difference::Form || joins.recalls.is_retesting && passes_on();
    recall::before_change(
        joins,
        Subject::Slot(FactRef { ty: own.alpha.ty, slot }),
        if is_form { Fields::FORM } else { Fields::VALUES },
    );
    joins.outdated = joins.tick;
    joins.garbage.debt += 1;
}

/// Notes whether a new member makes a merged match new. Its aggregates do only if its branch held the match before,
/// since one more reason for a match is no news.
pub(super) fn note_reason(joins: &mut Joins, own: &Collector, id: u32, (feed, row): (u16, &[u32])) {
    let held = joins.groups[own.id].has_lost(id, feed);
    if is_shown(joins, own, id) && has_changed(joins, own.feeds[usize::from(feed)].parts, row, held) {
        joins.groups[own.id].groups[id].change = Difference::Value;
    }
}

/// Whether the result of a group has become new in this cycle.
pub(super) fn is_renewed(joins: &Joins, collector: u32, group: u32) -> bool {
    joins.groups[collector].groups[group].renewed > joins.clocks.cycle
}

fn has_changed(joins: &Joins, parts: &'static [Part], row: &[u32], held: bool) -> bool {
    let cell = |column: u32| row[column as usize];
    parts.iter().any(|part| match *part {
        Part::Fact { column, ty, alpha } => {
            parts::stamp(joins, FactRef { ty, slot: cell(column) }, alpha) > joins.clocks.settled
        }
        Part::Value { column, collector, .. } => held && is_renewed(joins, collector, cell(column)),
        Part::Best { column, collector, parts, .. } => {
            has_changed(joins, parts, joins.best_of(collector, cell(column)), held)
        }
        Part::Either { column, collector, merged, arms } => {
            let groups = &joins.groups[collector];
            let renews = |member| {
                let parts = arms[usize::from(groups.members[member].feed)].parts;
                has_changed(joins, parts, joins.member(collector, member), held && !merged)
            };
            held && is_renewed(joins, collector, cell(column)) || groups.list(cell(column)).any(renews)
        }
        _ => false,
    })
}

/// The members that give an aggregate its value.
pub(super) fn contributors(
    joins: &Joins,
    ValueRef { collector, accumulator, group }: ValueRef,
) -> impl Iterator<Item = u32> {
    let (groups, planned) =
        (&joins.groups[collector], joins.program.collector(collector).accumulators[accumulator as usize]);
    let only =
        if let Accumulator::Extreme(_, _, order) = planned { Some(groups.ranking(group, order).best) } else { None };
    let count = if only.is_some() { 0 } else { joins.count_of(collector, accumulator, group) };
    only.into_iter().chain(groups.list(group).take(count))
}
