//! Takes the entries of a collector's inputs into their groups, and out again.
//!
//! A member leaves as soon as its entry ends. All that runs user code waits for the collector's turn, which ends by
//! publishing each group that has changed (`result`).

use core::{mem, slice};

use super::{
    Code, Collector, Feed, Full, Joins, Purpose,
    memory::{count, is_current},
    parts::{self, Ingredient},
    placing::{Places, Placing},
    program::{Operand, Source},
    recall, result,
    row::{self, Found},
    store::{Entry, Group, GroupKey, Groups, Member, NONE, RowId, Watcher, from_word, sees_members, to_word},
    top, watch,
};
use crate::{
    aggregate::Keys,
    compare::Digests,
    hash::{combine, shorten},
    matcher::{Count, FactRef},
    plan::{Leaf, word},
};

/// Whether the order of a group's members shows.
fn is_ordered(own: &Collector, code: &mut dyn Code) -> bool {
    match own.purpose {
        Purpose::Scope | Purpose::Union => false,
        Purpose::Total => !own.ranks.is_empty() || own.folds().any(|(_, lane, _)| code.lane(lane).needs_order()),
        Purpose::By | Purpose::Top(_) | Purpose::Merge | Purpose::Anchor(_) => true,
    }
}

/// The memories whose entries become members.
#[inline(always)]
fn inputs(joins: &Joins, own: &Collector) -> &'static [Operand] {
    &joins.program.node(own.node).way.inputs
}

/// The turn of a collector that has no code of its own.
#[inline(never)]
pub(crate) fn take_any_turn(joins: &mut Joins, code: &mut dyn Code, collector: u32) -> Result<(), Full> {
    take_turn(joins, code, joins.program.collector(collector))
}

/// A step stays on its list until its user code has returned, but for that of aggregates, which a panic leaves stale.
///
/// Generated code calls this with a constant, which leaves only the steps of that collector and its aggregates.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn take_turn(joins: &mut Joins, code: &mut dyn Code, own: &Collector) -> Result<(), Full> {
    let inputs = inputs(joins, own);

    let (ran, groups) = (&mut joins.nodes[own.node].ran, &mut joins.groups[own.id]);
    let start = groups.arrivals.len();
    for (Operand { source, .. }, feed) in inputs.iter().zip(0..) {
        for entry in joins.memories[source.id].log.after(&joins.logs, *ran) {
            groups.arrivals.try_reserve(1).map_err(|_| groups.arrivals.truncate(start)).map_err(|()| Full)?;
            groups.arrivals.push((feed, entry));
        }
    }
    *ran = joins.tick;
    if !groups.leavers.is_empty() {
        drop_items(groups, code, own);
        while groups.pop_leaver().is_some() {}
    }
    let is_ordered = *groups.is_ordered.get_or_insert_with(|| is_ordered(own, code));
    while let Some(&(feed, entry)) = joins.groups[own.id].arrivals.last() {
        let source = &inputs[usize::from(feed)].source;
        match is_current(joins, source, entry) {
            true => admit(joins, code, (own, is_ordered), (feed, source), entry)?,
            false => _ = joins.groups[own.id].arrivals.pop(),
        }
    }
    while let Some(&group) = joins.groups[own.id].dirty.last() {
        result::publish(joins, code, own, group)?;
    }
    if own.is_top() { top::show_entrants(joins, code, own) } else { Ok(()) }
}

/// Takes the items of the members that have left out of their groups' aggregates, unless that was done.
#[inline(always)]
fn drop_items(Groups { leavers, groups, .. }: &mut Groups, code: &mut dyn Code, own: &Collector) {
    for (_, lane, _) in own.folds() {
        let lane = code.lane(lane);
        leavers.iter().for_each(|&(member, group)| update_folds(&mut groups[group], || lane.remove(group, member)));
    }
}

/// Frees the members that have left a collector which gets no turn in this cycle, and the results of its empty groups.
#[inline]
pub(super) fn tidy(joins: &mut Joins, code: &mut dyn Code) {
    while let Some(&id) = joins.deserted.last() {
        let at = joins.deserted.len() - 1;
        if !joins.groups[id].leavers.is_empty() && !joins.schedule.is_paused(joins.program.collector(id).node) {
            let_go(joins, code, joins.program.collector(id));
        }
        joins.deserted.swap_remove(at);
        joins.groups[id].is_deserted = false;
    }
}

#[inline(never)]
fn let_go(joins: &mut Joins, code: &mut dyn Code, own: &Collector) {
    joins.busy = Some(joins.program.node(own.node).source.id);
    drop_items(&mut joins.groups[own.id], code, own);
    while let Some(group) = joins.groups[own.id].pop_leaver() {
        if joins.groups[own.id].groups[group].count == 0 && !own.is_top() {
            result::hide(joins, own, group);
            own.lanes().for_each(|lane| code.lane(lane).close(group));
        }
    }
}

/// Runs the code of a group's aggregates. If that panics, they are all made afresh.
#[inline]
fn update_folds(group: &mut Group, update: impl FnOnce()) {
    let was_stale = mem::replace(&mut group.is_stale, true);
    update();
    group.is_stale = was_stale;
}

/// Makes the last arrival a member.
#[cfg_attr(not(debug_assertions), inline(always))]
fn admit(
    joins: &mut Joins,
    code: &mut dyn Code,
    (own, is_ordered): (&Collector, bool),
    (feed, source): (u16, &Source),
    entry: Entry,
) -> Result<(), Full> {
    let is_keeper = usize::from(feed) == own.feeds.len();
    let copy = source.ty.is_none().then(|| joins.rows.copy_slots(RowId(entry.id)));
    let row = copy.as_deref().unwrap_or(slice::from_ref(&entry.id));
    count(joins, joins.program.node(own.node).source.id, Count::Tests, 1);
    let id = joins.groups[own.id].reserve_member().filter(|_| row::room(joins) > 0).ok_or(Full)?;
    (!own.is_top() || joins.groups[own.id].entrants.try_reserve(1).is_ok()).then_some(()).ok_or(Full)?;
    let group = find_group(joins, code, own, (feed, is_keeper), row)?;
    let &Group { joins_itself, count: fellows, .. } = joins.groups[own.id].mark(group);
    let folds = || own.folds().filter(|&(at, ..)| !is_keeper && sees_members(at, joins_itself));
    let mut places = Places::default();
    if is_ordered && !is_keeper {
        places.find(joins, code, own, (group, id), (feed, row))?;
    }
    for (_, lane, item) in folds() {
        code.lane(lane).reserve(group, id).then_some(()).ok_or(Full)?;
        code.write(item, joins, row, id);
    }
    let enrolled =
        if own.purpose == Purpose::Scope { enrol(joins, code, own, group, entry)? } else { Found::default() };
    watch::add_entry(joins, Watcher { table: own.alpha.ty, id }, source, entry.id)?;
    if own.purpose == Purpose::Merge {
        result::note_reason(joins, own, group, (feed, row));
    }

    let groups = &mut joins.groups[own.id];
    groups.link(Member::new(entry, group, feed, source.ty.is_none(), is_keeper), places.next.unwrap_or(NONE));
    groups.arrivals.pop();
    for &(order, placing) in &places.placings {
        match placing {
            Placing::Sorted(place) => groups.place(id, group, order, place),
            Placing::Best => {
                let ranking = groups.ranking_mut(group, order);
                (ranking.best, ranking.is_new) = (id, true);
            }
        }
    }
    if own.is_top() {
        top::admit(groups, id);
    }
    joins.member_count += 1;
    if enrolled.len() > 0 {
        row::open_all(joins, joins.program.node(own.node), &enrolled)?;
    }
    let is_youngest = fellows == 0 || places.next.is_none();
    for (_, lane, _) in folds() {
        update_folds(&mut joins.groups[own.id].groups[group], || code.lane(lane).add(group, id, is_youngest));
    }
    Ok(())
}

/// Makes the row of an entry with its scope, and shows that.
#[inline(never)]
fn enrol(joins: &mut Joins, code: &dyn Code, own: &Collector, scope: u32, entry: Entry) -> Result<Found, Full> {
    let (node, mut enrolled) = (joins.program.node(own.node), Found::default());
    let new = enrolled.add_any(joins, node, &node.way, &[entry.id])?;
    joins.rows.set_cell(new, node.way.inputs[0].source.columns, scope);
    joins.logs.reserve(2).then_some(()).ok_or(Full)?;
    result::show(joins, code, own, scope).map(|()| enrolled)
}

/// The group of a row, which is made if it is not there.
#[cfg_attr(not(debug_assertions), inline(always))]
fn find_group(
    joins: &mut Joins,
    code: &mut dyn Code,
    own: &Collector,
    (feed, is_keeper): (u16, bool),
    row: &[u32],
) -> Result<u32, Full> {
    let is_only = own.purpose == Purpose::Total && own.scope.is_none();
    if is_only && joins.groups[own.id].groups.len() > 0 {
        return Ok(0);
    }
    let planned = own.feeds.get(usize::from(feed)).filter(|_| !is_keeper);
    if own.purpose == Purpose::Union {
        return open_group(joins, code, (own, planned), row, None);
    }
    let key = planned.and_then(|feed| feed.key);
    let prefix = &mut code.values().keys.prefix;
    prefix.clear();
    prefix.extend(own.scope.map(|scope| joins.birth(joins.program.table_of(scope), row[0])));
    if let (Purpose::Merge | Purpose::Anchor(_), Some(feed)) = (own.purpose, planned) {
        add_identity(joins, code, (own.purpose, feed), row);
    }
    // A key has at least one piece.
    if key.is_none() && code.values().keys.prefix.is_empty() {
        code.values().keys.prefix.push(0);
    }
    let (hash, found) = look_up(joins, code, own.id, key, row);
    found.map_or_else(|| open_group(joins, code, (own, planned), row, Some(hash)), Ok)
}

/// Adds what a merged match, or the owner of an anchor, is made of to the prefix of a key.
#[inline(never)]
fn add_identity(joins: &Joins, code: &mut dyn Code, (purpose, feed): (Purpose, &Feed), row: &[u32]) {
    if let Purpose::Anchor(owners) = purpose {
        let words = recall::owner_words(joins, code, &feed.parts[..owners], row);
        return code.values().keys.prefix.extend(words);
    }
    let prefix = &mut code.values().keys.prefix;
    parts::ingredients(joins, feed.parts, row, &mut |ingredient| match ingredient {
        Ingredient::Fact(FactRef { ty, slot }, _) => prefix.push(joins.birth(ty, slot)),
        Ingredient::Element(element) => prefix.push(element.identity()),
        Ingredient::Branch(_) | Ingredient::Group(..) => {}
    });
}

/// Makes the group of a row whose key has just been looked up, if it has a hash.
#[inline(never)]
fn open_group(
    joins: &mut Joins,
    code: &mut dyn Code,
    (own, planned): (&Collector, Option<&Feed>),
    row: &[u32],
    hash: Option<u32>,
) -> Result<u32, Full> {
    let (new, word) = (joins.groups[own.id].reserve_group().ok_or(Full)?, code.values().keys.word);
    own.lanes().all(|lane| code.lane(lane).reserve(new, new)).then_some(()).ok_or(Full)?;
    code.values().keys.reserve().then_some(()).ok_or(Full)?;
    let joins_itself = own.joins_itself.is_none_or(|test| code.call(test, joins, row, &[]) == 0);
    let digests = planned.and_then(|feed| feed.digest).map(|digest| {
        code.write(digest, joins, row, 0);
        let Digests { hash, unordered, text, is_partial } = code.values().keys.digests;
        let text = if is_partial { combine(joins.settings.origin.into(), joins.tick.advance().number()) } else { text };
        ((word::of_hash(combine(hash, text)), word::of_hash(unordered)), is_partial)
    });
    let store = || GroupKey::Stored(visit_key(joins, code, planned.and_then(|feed| feed.key), row, Keys::STORE) as u32);
    let key = hash.map(|_| word.map(to_word).map_or_else(store, GroupKey::Word));
    let groups = &mut joins.groups[own.id];
    groups.open(own.scope.map_or(NONE, |_| row[0]), key, hash.unwrap_or(0));
    let group = &mut groups.groups[new];
    (group.joins_itself, (group.digests, group.is_nameless)) = (joins_itself, digests.unwrap_or_default());
    Ok(new)
}

#[inline(always)]
fn visit_key(joins: &Joins, code: &mut dyn Code, key: Option<Leaf>, row: &[u32], task: u32) -> u64 {
    match key {
        Some(key) => code.write(key, joins, row, task),
        None => code.values().keys.visit(joins.hasher(), task).finish(),
    }
}

/// The hash of a row's key after the prefix that has been set, and the group that has that key.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn look_up(
    joins: &Joins,
    code: &mut dyn Code,
    collector: u32,
    key: Option<Leaf>,
    row: &[u32],
) -> (u32, Option<u32>) {
    let hash = shorten(visit_key(joins, code, key, row, Keys::HASH));
    let word = code.values().keys.word;
    let has_key = |other| match other {
        GroupKey::Word(other) => word == Some(from_word(&other)),
        GroupKey::Stored(other) => word.is_none() && visit_key(joins, code, key, row, other) != 0,
    };
    (hash, joins.groups[collector].find(hash, has_key))
}

/// Takes a member out of its group, if its entry has ended.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn check_member(joins: &mut Joins, own: &Collector, id: u32) {
    let Some(&Member { entry, feed, is_token, .. }) =
        joins.groups[own.id].members.get(id).filter(|member| member.group != NONE)
    else {
        return;
    };
    let source = &inputs(joins, own)[usize::from(feed)].source;
    if is_current(joins, source, entry) {
        return;
    }
    let groups = &mut joins.groups[own.id];
    if own.is_top() {
        top::demote(groups, id);
    }
    let group = groups.unlink(id);
    groups.leavers.push((id, group));
    if !mem::replace(&mut groups.is_deserted, true) {
        joins.deserted.push(own.id);
    }
    groups.mark(group);
    joins.member_count -= 1;
    joins.settings.work += 1;
    joins.watches.stale += if is_token { joins.program.node(source.node).premises - 1 } else { 0 };
    joins.schedule.set_behind(own.node, true);
    // Within a recursion, nothing may outlive its one reason even for a turn.
    if own.purpose == Purpose::Union {
        result::hide(joins, own, group);
    } else if own.is_top() {
        result::hide(joins, own, id);
    }
}

/// Has every member watch its entry anew.
pub(super) fn watch_all(joins: &mut Joins) -> Result<(), Full> {
    for own in joins.program.plan.collectors {
        for id in 0..joins.groups[own.id].members.end() {
            let Member { entry, feed, group, .. } = joins.groups[own.id].members[id];
            if group != NONE {
                watch::add_entry(
                    joins,
                    Watcher { table: own.alpha.ty, id },
                    &inputs(joins, own)[usize::from(feed)].source,
                    entry.id,
                )?;
            }
        }
    }
    Ok(())
}
