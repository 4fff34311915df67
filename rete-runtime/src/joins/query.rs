//! Keeps the indexes that queries search, and lets their generated loops do so.
//!
//! A query has only a shared reference. So its indexes are filled in every cycle, and a fact leaves them at once.

use alloc::vec::Vec;

use super::{
    Code, Full, Joins, index,
    memory::is_current,
    plan::Sorted,
    store::{Entry, NONE},
};
use crate::compare::Order;

/// Puts off placing a new member until all facts are filed, since a tree may still hold facts that have changed.
#[inline(never)]
pub(super) fn enter(joins: &mut Joins, alpha: u32, member: Entry) {
    joins.news.unplaced.push((alpha, member));
}

#[inline(never)]
pub(super) fn leave(joins: &mut Joins, alpha: u32, slot: u32) {
    for &sorted in &joins.program.alpha(alpha).sorted {
        if let Some(bucket) = joins.trees[sorted].owner(slot) {
            let parent =
                joins.trees[sorted].remove(slot, &mut joins.buckets[(bucket, joins.program.list_of_sorted(sorted))]);
            if joins.program.plan.sorted[sorted as usize].by_age {
                let table = &joins.tables[joins.program.alpha(alpha).plan.ty];
                joins.trees[sorted].date_removed(parent, |slot| *table.birth(slot));
            }
        }
    }
}

/// Puts the members that wait in their trees.
pub(super) fn place_all(joins: &mut Joins, code: &dyn Code) -> Result<(), Full> {
    while let Some(&(alpha, member)) = joins.news.unplaced.last() {
        let linked = joins.program.alpha(alpha);
        joins.busy = Some(alpha);
        // A filing that failed may have been undone.
        if is_current(joins, &linked.source, member) && joins.tables[linked.plan.ty].is_in(member.id, linked.plan.bit) {
            linked.sorted.iter().try_for_each(|&sorted| place(joins, code, sorted, member.id))?;
        }
        joins.news.unplaced.pop();
    }
    Ok(())
}

fn place(joins: &mut Joins, code: &dyn Code, id: u32, slot: u32) -> Result<(), Full> {
    if joins.trees[id].owner(slot).is_some() {
        return Ok(());
    }
    let Sorted { alpha, key, order, by_age, .. } = joins.program.plan.sorted[id as usize];
    let bucket = index::home(joins, code, (joins.program.class_of_sorted(id), key), &[slot])?;
    (joins.trees[id].reserve(slot) && (!by_age || joins.trees[id].reserve_age(slot))).then_some(()).ok_or(Full)?;
    let (table, root) = (&joins.tables[joins.program.alpha(alpha).plan.ty], (bucket, joins.program.list_of_sorted(id)));
    let (place, _) = joins.trees[id].seek(joins.buckets[root].first(), |other| match order {
        Some(order) => Order::from_leaf(code.call(order, joins, &[other], &[slot])) != Order::Greater,
        None => table.birth(other) < table.birth(slot),
    });
    joins.trees[id].insert(slot, place, bucket, &mut joins.buckets[root]);
    if by_age {
        joins.trees[id].date_inserted(slot, |slot| *table.birth(slot));
    }
    joins.settings.work += 1;
    Ok(())
}

/// One end of the range that a query searches.
#[derive(Clone, Copy)]
pub struct Limit<F = fn(u32) -> u64> {
    /// Orders a fact against it, as a leaf does.
    pub order: F,
    /// Whether a fact may equal it.
    pub inclusive: bool,
}

/// A limit that is not there.
pub const UNLIMITED: Option<Limit> = None;

/// Whether a fact lies on one side of a limit. Values of two types have no order, and then none does.
#[inline(always)]
fn is_beyond(limit: &Option<Limit<impl Fn(u32) -> u64>>, side: Order, slot: u32) -> bool {
    limit.as_ref().is_some_and(|Limit { order, inclusive }| match Order::from_leaf(order(slot)) {
        Order::Equal => !inclusive,
        order => order == side,
    })
}

/// What the loops of a query call.
impl Joins {
    /// The facts of a [`Sorted`] index that may have a key, which is hashed only if there are any, and lie between two
    /// limits. They have yet to be tested.
    #[inline(always)]
    pub fn between(
        &self,
        id: u32,
        key: impl FnOnce() -> u64,
        from: Option<Limit<impl Fn(u32) -> u64>>,
        to: Option<Limit<impl Fn(u32) -> u64>>,
    ) -> impl Iterator<Item = u32> {
        let (_, first) = self.trees[id].seek(self.root(id, key), |slot| is_beyond(&from, Order::Less, slot));
        self.trees[id].from(first).take_while(move |&slot| !is_beyond(&to, Order::Greater, slot))
    }

    /// The same, oldest first, for an index that is kept `by_age`. The first costs only a logarithm of their number.
    #[inline]
    pub fn oldest_between(
        &self,
        id: u32,
        key: impl FnOnce() -> u64,
        from: Option<Limit<impl Fn(u32) -> u64>>,
        to: Option<Limit<impl Fn(u32) -> u64>>,
    ) -> impl Iterator<Item = u32> {
        let ty = self.program.alpha(self.program.plan.sorted[id as usize].alpha).plan.ty;
        let ends = (move |slot| is_beyond(&from, Order::Less, slot), move |slot| is_beyond(&to, Order::Greater, slot));
        self.trees[id].oldest_within(self.root(id, key), ends, move |slot| self.birth(ty, slot))
    }

    /// That of the tree for a key.
    #[inline(always)]
    fn root(&self, id: u32, key: impl FnOnce() -> u64) -> u32 {
        let sorted = &self.program.plan.sorted[id as usize];
        let hash = (self.memories[sorted.alpha].count > 0).then(|| sorted.key.map_or(0, |_| key()));
        let bucket = hash.and_then(|hash| self.buckets.find(self.program.class_of_sorted(id), hash));
        bucket.map_or(NONE, |bucket| self.buckets[(bucket, self.program.list_of_sorted(id))].first())
    }

    /// Puts facts of one type in order of age.
    pub fn oldest_first(&self, ty: u32, slots: impl Iterator<Item = u32>) -> Vec<u32> {
        let mut slots = Vec::from_iter(slots);
        slots.sort_unstable_by_key(|&slot| self.tables[ty].birth(slot));
        slots
    }
}

/// Whether the leaf of a test passes.
#[inline(always)]
pub fn passes(test: impl FnOnce() -> u64) -> bool {
    test() == 0
}
