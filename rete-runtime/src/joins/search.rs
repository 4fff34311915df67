//! Finds the entries of a memory that may fit a row.
//!
//! A small bucket is walked, and its facts are told apart by a bit for each alpha memory. A large one gets a
//! [`View`] for each memory that is looked up in it, so a hot key or a selective test costs no more than what it finds.

use alloc::vec::Vec;
use core::mem;

use super::{
    Code, Joins,
    memory::{is_current, is_current_row, slots},
    program::{MemoryId, Probe},
    store::{Bucket, Direction, Entry, RowId, Table, Tick, View, ViewOf},
};
use crate::compare::Order;

/// The most entries that are walked with no view. A debug build has few, so that small tests reach both ways.
pub(super) const SMALL: usize = if cfg!(debug_assertions) { 2 } else { 32 };

/// Which entries a search is for.
#[derive(Clone, Copy)]
pub(super) enum Ages {
    All,
    /// Those that were there at a tick.
    Until(Tick),
    /// Those that came after it.
    After(Tick),
}

impl Ages {
    #[inline]
    fn admit(self, listed: Tick) -> bool {
        match self {
            Self::All => true,
            Self::Until(tick) => listed <= tick,
            Self::After(tick) => listed > tick,
        }
    }
}

/// One search of a bucket.
#[derive(Clone, Copy)]
pub(super) struct Search<'a> {
    pub probe: &'a Probe,
    pub bucket: Bucket,
    pub row: &'a [u32],
    pub ages: Ages,
}

impl Search<'_> {
    /// Offers entries until one is wanted, and gives that. Within a range the nearest comes first, if there are many.
    #[inline]
    pub fn find(
        self,
        joins: &mut Joins,
        code: &dyn Code,
        mut is_wanted: impl FnMut(&Joins, u32) -> bool,
    ) -> Option<u32> {
        let list = joins.buckets[(self.bucket, self.probe.index.list)];
        match self.probe.source.ty {
            _ if list.is_empty() => None,
            Some(ty) if list.len() <= SMALL => {
                joins.settings.work += list.len() as u64;
                let table = &joins.tables[ty as usize];
                joins.indexes[self.probe.index.id as usize]
                    .slots(list)
                    .find(|&slot| self.admits(table, slot) && is_wanted(joins, slot))
            }
            _ => self.find_slowly(joins, code, &mut is_wanted),
        }
    }

    /// Puts all entries on the stack of a turn.
    #[inline(always)]
    pub fn push_all(self, joins: &mut Joins, code: &dyn Code) {
        let list = joins.buckets[(self.bucket, self.probe.index.list)];
        match self.probe.source.ty {
            _ if list.is_empty() => {}
            Some(ty) if list.len() <= SMALL => {
                joins.settings.work += list.len() as u64;
                let table = &joins.tables[ty as usize];
                for slot in joins.indexes[self.probe.index.id as usize].slots(list) {
                    if self.admits(table, slot) {
                        joins.scratch.stack.push(slot);
                    }
                }
            }
            _ => self.push_all_slowly(joins, code),
        }
    }

    #[inline(never)]
    fn push_all_slowly(self, joins: &mut Joins, code: &dyn Code) {
        let mut stack = mem::take(&mut joins.scratch.stack);
        self.find_slowly(joins, code, &mut |_, id| {
            stack.push(id);
            false
        });
        joins.scratch.stack = stack;
    }

    /// Whether a fact is in the alpha memory, and of the right age.
    #[inline(always)]
    pub fn admits(&self, table: &Table, slot: u32) -> bool {
        let source = &self.probe.source;
        table.is_in(slot, source.bit)
            && match self.ages {
                Ages::All => true,
                Ages::Until(tick) => table.is_unchanged(slot, &source.reads, tick),
                Ages::After(tick) => !table.is_unchanged(slot, &source.reads, tick),
            }
    }

    #[inline(never)]
    fn find_slowly(
        self,
        joins: &mut Joins,
        code: &dyn Code,
        is_wanted: &mut dyn FnMut(&Joins, u32) -> bool,
    ) -> Option<u32> {
        let place = (self.bucket, self.probe.index.list);
        if self.probe.source.ty.is_some() || self.probe.range.is_some() && joins.buckets[place].len() > SMALL {
            return self.find_in_view(joins, code, is_wanted);
        }
        drop_outdated_rows(joins, place);
        let mut entries = joins.chains.iter(joins.buckets[place]);
        entries.find(|entry| self.ages.admit(entry.tick) && is_wanted(joins, entry.id)).map(|entry| entry.id)
    }

    fn find_in_view(
        self,
        joins: &mut Joins,
        code: &dyn Code,
        is_wanted: &mut dyn FnMut(&Joins, u32) -> bool,
    ) -> Option<u32> {
        let (Self { probe, bucket, row, ages }, source) = (self, &self.probe.source);
        let key = (source.id, probe.view(), bucket);
        with_view(
            joins,
            key,
            |joins| self.new_view(joins),
            |joins, view| {
                let is_current = |entry| is_current(joins, source, entry);
                let order = |leaf, left: &[u32], right: Entry| {
                    Order::from_leaf(code.call(leaf, joins, left, slots(joins, source, &right.id)))
                };
                let mut admits = |entry: Entry| ages.admit(entry.tick) && is_wanted(joins, entry.id);
                let Some(range) = probe.range else {
                    view.sort(&is_current, |a, b| a.tick <= b.tick);
                    let is_past = |entry: Entry| matches!(ages, Ages::After(tick) if entry.tick <= tick);
                    let found =
                        view.find(&is_current, |_| true, Direction::Down, |entry| is_past(entry) || admits(entry));
                    return found.filter(|&entry| !is_past(entry));
                };
                view.sort(&is_current, |a, b| order(range.order, slots(joins, source, &a.id), b) != Order::Greater);
                // Values of two types have no order, and then every entry is offered.
                let is_lower = |entry| match order(range.bound, row, entry) {
                    Order::Less => true,
                    Order::Equal => range.above != range.inclusive,
                    Order::Greater => false,
                    Order::Unknown => !range.above,
                };
                view.find(&is_current, is_lower, if range.above { Direction::Up } else { Direction::Down }, admits)
            },
        )
        .map(|entry| entry.id)
    }

    fn new_view(self, joins: &mut Joins) -> View {
        let (list, source) = (joins.buckets[(self.bucket, self.probe.index.list)], &self.probe.source);
        let mut entries: Vec<Entry> = match source.ty.map(|ty| &joins.tables[ty as usize]) {
            None => joins.chains.iter(list).collect(),
            Some(table) => {
                let members = joins.indexes[self.probe.index.id as usize]
                    .slots(list)
                    .filter(|&slot| table.is_in(slot, source.bit));
                members.map(|id| Entry { tick: table.last_change(id, source.reads), id }).collect()
            }
        };
        entries.reverse();
        View::new(entries, list.len())
    }
}

fn drop_outdated_rows(joins: &mut Joins, place: (Bucket, u32)) {
    let (mut chains, mut list) = (mem::take(&mut joins.chains), joins.buckets[place]);
    chains.retain(&mut list, usize::MAX, |entry| is_current_row(joins, entry));
    (joins.chains, joins.buckets[place]) = (chains, list);
}

/// Works with a view, which is made if it is not there. If the work panics, the view is lost and nothing else.
pub(super) fn with_view<T>(
    joins: &mut Joins,
    key: (MemoryId, ViewOf, Bucket),
    make: impl FnOnce(&mut Joins) -> View,
    work: impl FnOnce(&Joins, &mut View) -> T,
) -> T {
    let known = joins.views.remove(&key);
    joins.memories[key.0 as usize].views -= u32::from(known.is_some());
    let mut view = known.unwrap_or_else(|| make(joins));
    let result = work(joins, &mut view);
    joins.views.insert(key, view);
    joins.memories[key.0 as usize].views += 1;
    result
}

/// The slots of a row, free of the borrow.
#[inline]
pub(super) fn copy_slots(joins: &Joins, row: RowId) -> smallvec::SmallVec<[u32; 8]> {
    joins.rows.slots(row).iter().copied().collect()
}
