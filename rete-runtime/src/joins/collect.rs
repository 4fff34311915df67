//! Takes the entries of a collector's inputs into their groups, and out again.
//!
//! A member leaves as soon as its entry ends. All that runs user code waits for the collector's turn, which ends by
//! publishing each group that has changed (`result`).

use alloc::vec::Vec;
use core::{mem, slice};

use super::{
    Accumulator, Code, Collector, Full, Joins, Lane, Purpose,
    memory::{count, is_current},
    parts::{self, Ingredient},
    placing::{Places, Placing, find_places},
    program::{Node, Source},
    recall, result,
    row::{self, Found},
    store::{Entry, Group, GroupKey, Groups, Member, NONE, RowId, Watcher, from_word, sees_members, to_word},
    watch,
};
use crate::{
    FactId,
    aggregate::Keys,
    compare::Digests,
    hash::{combine, shorten},
    matcher::{Count, FactRef, Facts},
    plan::{Leaf, word},
};

/// A collector, and its node.
#[derive(Clone, Copy)]
pub(super) struct Collecting {
    pub id: u32,
    pub plan: &'static Collector,
    pub node: &'static Node,
}

impl Collecting {
    #[inline]
    pub fn new(joins: &Joins, id: u32) -> Self {
        Self { id, plan: joins.program.collector(id), node: joins.program.node(joins.program.collecting[id]) }
    }

    #[inline]
    fn source(self, feed: u16) -> &'static Source {
        &self.node.way.inputs[usize::from(feed)].source
    }

    #[inline]
    pub fn lanes(self) -> impl Iterator<Item = Lane> {
        self.plan.accumulators.iter().filter_map(|own| own.lane())
    }

    /// Each aggregate that keeps an item for every member, with its place among the accumulators and its writer.
    #[inline]
    pub fn folds(self) -> impl Iterator<Item = (usize, Lane, Leaf)> {
        let fold = |(at, own): (usize, &Accumulator)| {
            if let Accumulator::Fold(lane, item) = *own { Some((at, lane, item)) } else { None }
        };
        self.plan.accumulators.iter().enumerate().filter_map(fold)
    }

    /// Whether the order of a group's members shows.
    fn is_ordered(self, code: &mut dyn Code) -> bool {
        match self.plan.purpose {
            Purpose::Scope | Purpose::Union => false,
            Purpose::Total => {
                !self.plan.ranks.is_empty() || self.folds().any(|(_, lane, _)| code.lane(lane).needs_order())
            }
            Purpose::By | Purpose::Merge | Purpose::Anchor(_) => true,
        }
    }

    /// How users know the facts of some members.
    #[cold]
    pub fn facts<'a>(self, joins: &Joins, rows: impl IntoIterator<Item = &'a [u32]>) -> Vec<FactId> {
        let mut facts = Vec::new();
        for row in rows {
            parts::ages(joins, self.plan.feeds[0].parts, row, &mut |_, ingredient| {
                facts.extend(if let Ingredient::Fact(fact, _) = ingredient { Some(fact) } else { None });
            });
        }
        joins.public_ids(facts)
    }
}

/// A step stays on its list until its user code has returned, but for that of aggregates, which a panic leaves stale.
pub(super) fn take_turn(joins: &mut Joins, code: &mut dyn Code, node: &'static Node, id: u32) -> Result<(), Full> {
    let own = Collecting::new(joins, id);
    let (ran, arrivals) = (joins.nodes[node.id].ran, &mut joins.groups[id].arrivals);
    let start = arrivals.len();
    for (input, feed) in node.way.inputs.iter().zip(0..) {
        for entry in joins.memories[input.source.id].log.after(&joins.logs, ran) {
            arrivals.try_reserve(1).map_err(|_| arrivals.truncate(start)).map_err(|()| Full)?;
            arrivals.push((feed, entry));
        }
    }
    joins.nodes[node.id].ran = joins.tick;
    if !joins.groups[id].leavers.is_empty() {
        drop_items(joins, code, own);
        while joins.groups[id].pop_leaver().is_some() {}
    }
    let is_ordered = *joins.groups[id].is_ordered.get_or_insert_with(|| own.is_ordered(code));
    while let Some(&(feed, entry)) = joins.groups[id].arrivals.last() {
        match is_current(joins, own.source(feed), entry) {
            true => admit(joins, code, (own, is_ordered), feed, entry)?,
            false => _ = joins.groups[id].arrivals.pop(),
        }
    }
    while let Some(&group) = joins.groups[id].dirty.last() {
        result::publish(joins, code, own, group)?;
    }
    Ok(())
}

/// Takes the items of the members that have left out of their groups' aggregates, unless that was done.
#[inline]
fn drop_items(joins: &mut Joins, code: &mut dyn Code, own: Collecting) {
    for (_, lane, _) in own.folds() {
        let (lane, Groups { leavers, groups, .. }) = (code.lane(lane), &mut joins.groups[own.id]);
        leavers.iter().for_each(|&(member, group)| update_folds(&mut groups[group], || lane.remove(group, member)));
    }
}

/// Frees the members that have left a collector which gets no turn in this cycle, and the results of its empty groups.
#[inline]
pub(super) fn tidy(joins: &mut Joins, code: &mut dyn Code) {
    while let Some(&id) = joins.deserted.last() {
        let at = joins.deserted.len() - 1;
        if !joins.groups[id].leavers.is_empty() && !joins.schedule.is_paused(joins.program.collecting[id]) {
            let_go(joins, code, Collecting::new(joins, id));
        }
        joins.deserted.swap_remove(at);
        joins.groups[id].is_deserted = false;
    }
}

#[inline(never)]
fn let_go(joins: &mut Joins, code: &mut dyn Code, own: Collecting) {
    joins.busy = Some(own.node.source.id);
    drop_items(joins, code, own);
    while let Some(group) = joins.groups[own.id].pop_leaver() {
        if joins.groups[own.id].groups[group].count == 0 {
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
fn admit(
    joins: &mut Joins,
    code: &mut dyn Code,
    (own, is_ordered): (Collecting, bool),
    feed: u16,
    entry: Entry,
) -> Result<(), Full> {
    let (source, is_keeper) = (own.source(feed), usize::from(feed) == own.plan.feeds.len());
    let copy = source.ty.is_none().then(|| joins.rows.copy_slots(RowId(entry.id)));
    let row = copy.as_deref().unwrap_or(slice::from_ref(&entry.id));
    count(joins, own.node.source.id, Count::Tests, 1);
    let id = joins.groups[own.id].reserve_member().filter(|_| row::room(joins) > 0).ok_or(Full)?;
    let group = find_group(joins, code, own, (feed, is_keeper), row)?;
    let Group { joins_itself, count: fellows, .. } = joins.groups[own.id].groups[group];
    let folds = || own.folds().filter(|&(at, ..)| !is_keeper && sees_members(at, joins_itself));
    let places = if is_keeper || !is_ordered {
        Places::default()
    } else {
        find_places(joins, code, own, (group, id), (feed, row))?
    };
    for (_, lane, item) in folds() {
        code.lane(lane).reserve(group, id).then_some(()).ok_or(Full)?;
        code.write(item, joins, row, id);
    }
    let mut enrolled = Found::default();
    if own.plan.purpose == Purpose::Scope {
        let new = enrolled.add_any(joins, own.node, &own.node.way, &[entry.id])?;
        joins.rows.set_cell(new, source.columns, group);
        joins.logs.reserve(2).then_some(()).ok_or(Full)?;
        result::show(joins, code, own, group)?;
    }
    let watcher = Watcher { table: joins.program.table_of(own.id), id };
    watch::add_entry(joins, watcher, source, entry.id)?;
    if own.plan.purpose == Purpose::Merge {
        result::note_reason(joins, own, group, (feed, row));
    }

    let groups = &mut joins.groups[own.id];
    groups.link(Member::new(entry, group, feed, source.ty.is_none(), is_keeper), places.next.unwrap_or(NONE));
    groups.arrivals.pop();
    for (order, placing) in places.placings {
        match placing {
            Placing::Sorted(place) => groups.place(id, group, order, place),
            Placing::Best => {
                (groups.ranking_mut(group, order).best, groups.ranking_mut(group, order).is_new) = (id, true)
            }
        }
    }
    joins.member_count += 1;
    if enrolled.len() > 0 {
        row::open_all(joins, own.node, &enrolled)?;
    }
    let is_youngest = fellows == 0 || places.next.is_none();
    update_folds(&mut joins.groups[own.id].groups[group], || {
        folds().for_each(|(_, lane, _)| code.lane(lane).add(group, id, is_youngest))
    });
    Ok(())
}

/// The group of a row, which is made if it is not there, and is dirty from now on.
fn find_group(
    joins: &mut Joins,
    code: &mut dyn Code,
    own: Collecting,
    (feed, is_keeper): (u16, bool),
    row: &[u32],
) -> Result<u32, Full> {
    let planned = own.plan.feeds.get(usize::from(feed)).filter(|_| !is_keeper);
    let (key, mut hashed) = (planned.and_then(|feed| feed.key), None);
    let is_only = own.plan.purpose == Purpose::Total && own.plan.scope.is_none();
    if is_only && joins.groups[own.id].groups.len() > 0 {
        joins.groups[own.id].mark(0);
        return Ok(0);
    }
    if own.plan.purpose != Purpose::Union {
        let mut prefix = mem::take(&mut code.values().keys.prefix);
        prefix.clear();
        prefix.extend(own.plan.scope.map(|scope| joins.birth(joins.program.table_of(scope), row[0])));
        match (own.plan.purpose, planned) {
            (Purpose::Merge, Some(feed)) => {
                parts::ingredients(joins, feed.parts, row, &mut |ingredient| match ingredient {
                    Ingredient::Fact(FactRef { ty, slot }, _) => prefix.push(joins.birth(ty, slot)),
                    Ingredient::Element(element) => prefix.push(element.identity()),
                    Ingredient::Branch(_) | Ingredient::Group(..) => {}
                })
            }
            (Purpose::Anchor(owners), Some(feed)) => {
                prefix.extend(recall::owner_words(joins, code, &feed.parts[..owners], row))
            }
            _ => {}
        }
        // A key has at least one piece.
        prefix.extend((prefix.is_empty() && key.is_none()).then_some(0));
        code.values().keys.prefix = prefix;
        let (hash, found) = look_up(joins, code, own.id, key, row);
        if let Some(group) = found {
            joins.groups[own.id].mark(group);
            return Ok(group);
        }
        hashed = Some((hash, code.values().keys.word));
    }
    let new = joins.groups[own.id].reserve_group().ok_or(Full)?;
    own.lanes().all(|lane| code.lane(lane).reserve(new, new)).then_some(()).ok_or(Full)?;
    let joins_itself = own.plan.joins_itself.is_none_or(|test| code.call(test, joins, row, &[]) == 0);
    let digests = planned.and_then(|feed| feed.digest).map(|digest| {
        code.write(digest, joins, row, 0);
        let Digests { hash, unordered, text, is_partial } = code.values().keys.digests;
        let text = if is_partial { combine(joins.settings.origin.into(), joins.tick.advance().number()) } else { text };
        ((word::of_hash(combine(hash, text)), word::of_hash(unordered)), is_partial)
    });
    let store = || GroupKey::Stored(visit_key(joins, code, key, row, Keys::STORE) as u32);
    let key = hashed.map(|(_, word)| word.map(to_word).map_or_else(store, GroupKey::Word));
    let groups = &mut joins.groups[own.id];
    groups.open(own.plan.scope.map_or(NONE, |_| row[0]), key, hashed.map_or(0, |(hash, _)| hash));
    let group = &mut groups.groups[new];
    (group.joins_itself, (group.digests, group.is_nameless)) = (joins_itself, digests.unwrap_or_default());
    groups.mark(new);
    Ok(new)
}

#[inline]
fn visit_key(joins: &Joins, code: &mut dyn Code, key: Option<Leaf>, row: &[u32], task: u32) -> u64 {
    match key {
        Some(key) => code.write(key, joins, row, task),
        None => code.values().keys.visit(joins.hasher(), task).finish(),
    }
}

/// The hash of a row's key after the prefix that has been set, and the group that has that key.
#[inline]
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
pub(super) fn check_member(joins: &mut Joins, collector: u32, id: u32) {
    let own = Collecting::new(joins, collector);
    let Some(&Member { entry, feed, is_token, .. }) =
        joins.groups[collector].members.get(id).filter(|member| member.group != NONE)
    else {
        return;
    };
    if is_current(joins, own.source(feed), entry) {
        return;
    }
    let groups = &mut joins.groups[collector];
    let group = groups.unlink(id);
    groups.leavers.push((id, group));
    if !mem::replace(&mut groups.is_deserted, true) {
        joins.deserted.push(collector);
    }
    groups.mark(group);
    joins.member_count -= 1;
    joins.settings.work += 1;
    joins.watches.stale += if is_token { joins.program.node(own.source(feed).node).premises - 1 } else { 0 };
    joins.schedule.set_behind(own.node.id, true);
    // Within a recursion, nothing may outlive its one reason even for a turn.
    if own.plan.purpose == Purpose::Union {
        result::hide(joins, own, group);
    }
}

/// Has every member watch its entry anew.
pub(super) fn watch_all(joins: &mut Joins) -> Result<(), Full> {
    for own in Vec::from_iter((0..joins.groups.end()).map(|id| Collecting::new(joins, id))) {
        for id in 0..joins.groups[own.id].members.end() {
            let Member { entry, feed, group, .. } = joins.groups[own.id].members[id];
            if group != NONE {
                let watcher = Watcher { table: joins.program.table_of(own.id), id };
                watch::add_entry(joins, watcher, own.source(feed), entry.id)?;
            }
        }
    }
    Ok(())
}
