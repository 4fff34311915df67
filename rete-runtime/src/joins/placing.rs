//! Finds where a new member goes in its group: by age, and in each order in which the best is wanted.

use alloc::vec::Vec;
use core::{iter, mem};

use smallvec::SmallVec;

use super::{
    Accumulator, Code, Collector, Feed, Full, Joins, SMALL,
    parts::{self, Ingredient},
    store::{Group, NONE, Place},
};
use crate::{
    FactId,
    compare::Order,
    matcher::{Facts, Obstacle},
    plan::{Leaf, Part},
};

/// Where a new member goes.
#[derive(Default)]
pub(super) struct Places {
    /// The member that it comes before.
    pub next: Option<u32>,
    /// With the number of each order in which it has one.
    pub placings: SmallVec<[(usize, Placing); 2]>,
}

#[derive(Clone, Copy)]
pub(super) enum Placing {
    Sorted(Place),
    Best,
}

impl Places {
    /// A small group is walked, and knows only its best members. A large one keeps a tree for each order.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn find(
        &mut self,
        joins: &mut Joins,
        code: &dyn Code,
        own: &Collector,
        (group, id): (u32, u32),
        (feed, row): (u16, &[u32]),
    ) -> Result<(), Full> {
        let Group { count: fellows, joins_itself, is_sorted: was_sorted, .. } = joins.groups[own.id].groups[group];
        let ranks = own.ranks.iter().zip(1..).filter(|&(_, order)| joins_itself || is_first_order(own, order));
        let is_sorted = was_sorted || fellows as usize > SMALL || own.is_top();
        if is_sorted && !was_sorted {
            sort(joins, code, own, group, ranks.clone())?;
        }
        if is_sorted && !joins.groups[own.id].trees.iter_mut().all(|tree| tree.reserve(id)) {
            return Err(Full);
        }
        // Ties among the best are decided as they are compared.
        if !own.is_top() {
            self.find_by_age(joins, own, group, (feed, row), is_sorted);
        }
        for (&rank, order) in ranks {
            match stand(joins, code, own, (group, order, rank), (feed, row), is_sorted) {
                Ok(None) => {}
                Ok(Some(placing)) => self.placings.push((order, placing)),
                Err(other) => return Err(incomparable(joins, own, other, row)),
            }
        }
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn find_by_age(
        &mut self,
        joins: &mut Joins,
        own: &Collector,
        group: u32,
        (feed, row): (u16, &[u32]),
        is_sorted: bool,
    ) {
        let last = joins.groups[own.id].groups[group].last;
        // Most members are the youngest so far, and to see that reads no other.
        let age = if let &[Feed { parts: &[Part::Fact { column, ty, .. }, ..], .. }] = own.feeds {
            joins.birth(ty, row[column as usize])
        } else {
            0
        };
        let latest = &mut joins.groups[own.id].groups[group].latest;
        let is_youngest = age > mem::replace(latest, age.max(*latest));
        let (groups, new) = (&joins.groups[own.id], (feed, row));
        let is_older = |other| is_older(joins, own, other, new);
        let is_last = last == NONE || is_youngest || is_older(last);
        if is_sorted {
            let (place, next) =
                groups.trees[0].seek(groups.ranking(group, 0).tree.first(), |other| is_last || is_older(other));
            self.placings.push((0, Placing::Sorted(place)));
            self.next = next;
        } else if !is_last {
            let earlier =
                |&member: &u32| Some(groups.previous(member)).filter(|&other| other != NONE && !is_older(other));
            self.next = iter::successors(Some(last), earlier).last();
        }
    }
}

/// How users know the facts of some members.
#[cold]
pub(super) fn facts_of<'a>(joins: &Joins, own: &Collector, rows: impl IntoIterator<Item = &'a [u32]>) -> Vec<FactId> {
    let mut facts = Vec::new();
    for row in rows {
        parts::ages(joins, own.feeds[0].parts, row, &mut |_, ingredient| {
            facts.extend(if let Ingredient::Fact(fact, _) = ingredient { Some(fact) } else { None });
        });
    }
    joins.public_ids(facts)
}

#[cold]
pub(super) fn incomparable(joins: &mut Joins, own: &Collector, member: u32, row: &[u32]) -> Full {
    let facts = facts_of(joins, own, [joins.member(own.id, member), row]);
    joins.fail(Obstacle::Incomparable(facts))
}

/// Whether an order is that of the first accumulator.
fn is_first_order(own: &Collector, order: usize) -> bool {
    order == 1 && matches!(own.accumulators[0], Accumulator::Extreme(..) | Accumulator::Best)
}

/// Whether a member comes before a row of some input.
#[inline]
fn is_older(joins: &Joins, own: &Collector, member: u32, (feed, row): (u16, &[u32])) -> bool {
    let (theirs, other) = (joins.groups[own.id].members[member].feed, joins.member(own.id, member));
    match own.feeds[usize::from(feed)].parts {
        _ if theirs != feed => theirs < feed,
        &[Part::Fact { column, ty, .. }] => {
            joins.birth(ty, other[column as usize]) < joins.birth(ty, row[column as usize])
        }
        parts => parts::age(joins, parts, other) < parts::age(joins, parts, row),
    }
}

/// Where a row stands in one order, unless that is nowhere. Fails with a member that it cannot be compared with.
#[cfg_attr(not(debug_assertions), inline(always))]
fn stand(
    joins: &Joins,
    code: &dyn Code,
    own: &Collector,
    (group, order, rank): (u32, usize, Leaf),
    new: (u16, &[u32]),
    is_sorted: bool,
) -> Result<Option<Placing>, u32> {
    let (groups, rival) = (&joins.groups[own.id], core::cell::Cell::new(None));
    let ranking = groups.ranking(group, order);
    if !is_sorted && ranking.is_lost || Order::from_leaf(code.call(rank, joins, new.1, new.1)) == Order::Unknown {
        return Ok(None);
    }
    let is_better = |other| match Order::from_leaf(code.call(rank, joins, joins.member(own.id, other), new.1)) {
        Order::Equal => is_older(joins, own, other, new),
        Order::Unknown => rival.replace(Some(other)).is_some(),
        order => order == Order::Less,
    };
    let placing = match is_sorted {
        true => Some(Placing::Sorted(groups.trees[order].seek(ranking.tree.first(), is_better).0)),
        false => (ranking.best == NONE || !is_better(ranking.best)).then_some(Placing::Best),
    };
    rival.get().map_or(Ok(placing), Err)
}

/// Puts the members of a group that has become large in its trees. After a failure it goes on where it was.
#[cold]
fn sort<'a>(
    joins: &mut Joins,
    code: &dyn Code,
    own: &Collector,
    group: u32,
    ranks: impl Iterator<Item = (&'a Leaf, usize)>,
) -> Result<(), Full> {
    let members = Vec::from_iter(joins.groups[own.id].list(group));
    let greatest = members.iter().copied().max().unwrap_or(0);
    joins.groups[own.id].trees.iter_mut().all(|tree| tree.reserve(greatest)).then_some(()).ok_or(Full)?;
    for (&rank, order) in ranks {
        for &member in &members {
            if joins.groups[own.id].trees[order].owner(member).is_some() {
                continue;
            }
            let row = joins.member(own.id, member).to_vec();
            match stand(joins, code, own, (group, order, rank), (0, &row), true) {
                Ok(Some(Placing::Sorted(place))) => joins.groups[own.id].place(member, group, order, place),
                Ok(_) => {}
                Err(other) => return Err(incomparable(joins, own, other, &row)),
            }
        }
    }
    let groups = &mut joins.groups[own.id];
    for member in members {
        let (last, _) = groups.trees[0].seek(groups.ranking(group, 0).tree.first(), |_| true);
        groups.place(member, group, 0, last);
    }
    groups.groups[group].is_sorted = true;
    Ok(())
}
