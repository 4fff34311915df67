//! Finds the entries of a memory that may fit a row.
//!
//! A bucket is walked, and its facts are told apart by a bit for each alpha memory. A large one gets a [`View`] for a
//! range, or for a memory whose walk was mostly in vain. So a hot key or a selective test costs no more than it finds.

use alloc::vec::Vec;
use core::{cell::Cell, mem};

use smallvec::SmallVec;

use super::{
    Code, End, Full, Joins, Range, SMALL, index,
    limits::{TAKEN_FOR_GRANTED, expect_to_allocate},
    memory::{count_current, is_current, is_current_row, logged, slots},
    program::{Probe, Source},
    rank::Key,
    reference,
    store::{Bucket, Direction, Entry, FixedView, List, Sorting, Stab, Stretch, Tick, View, ViewOf},
};
use crate::{compare::Order, hash::stir, plan::Leaf};

/// Which entries a search is for: those that came after one tick, and no later than another.
#[derive(Clone, Copy)]
pub(super) struct Ages {
    pub after: Tick,
    until: Tick,
}

impl Ages {
    pub const ALL: Self = Self::until(Tick::NEVER);

    #[inline]
    pub const fn until(tick: Tick) -> Self {
        Self { after: Tick::START, until: tick }
    }

    #[inline]
    pub const fn after(tick: Tick) -> Self {
        Self { after: tick, until: Tick::NEVER }
    }

    #[inline]
    pub fn admit(self, listed: Tick) -> bool {
        self.after < listed && listed <= self.until
    }
}

enum AnyView<'a> {
    Own(&'a mut View),
    Fixed(&'a FixedView),
}

/// One search of a bucket.
#[derive(Clone, Copy)]
pub(super) struct Search<'a> {
    pub probe: &'a Probe,
    pub bucket: Bucket,
    pub row: &'a [u32],
    pub ages: Ages,
}

impl<'a> Search<'a> {
    /// One for the entries that came no later than a tick.
    #[inline]
    pub fn until(probe: &'a Probe, bucket: Bucket, row: &'a [u32], tick: Tick) -> Self {
        Self { probe, bucket, row, ages: Ages::until(tick) }
    }

    /// The most entries that it could find.
    #[inline]
    pub fn size(self, joins: &Joins) -> usize {
        match self.bucket.has_lists() {
            true => joins.buckets[(self.bucket, self.probe.index.list)].len(),
            false => joins.memories[self.probe.source.id].count as usize,
        }
    }

    /// All entries, unless they are more than so many or there is no room to find them.
    pub fn at_most(self, joins: &mut Joins, code: &dyn Code, most: usize) -> Option<SmallVec<[u32; 16]>> {
        let mut all = SmallVec::new();
        let one_more = self.find(joins, code, |_, id| {
            all.push(id);
            all.len() > most
        });
        joins.settings.work += all.len() as u64;
        matches!(one_more, Ok(None)).then_some(all)
    }

    /// Offers entries by their keys, from a key on, until one is the last that is wanted. It ignores any range.
    pub fn in_firing_order(
        self,
        joins: &mut Joins,
        of: ViewOf,
        key: &dyn Fn(&Joins, u32) -> Key,
        from: &Key,
        mut is_last: impl FnMut(u32) -> bool,
    ) {
        let (source, mut steps) = (&self.probe.source, 0);
        self.with_view(joins, of, |joins, view| {
            let is_current = |entry| is_current(joins, source, entry);
            view.sort(&is_current, |a, b| key(joins, a.id) <= key(joins, b.id));
            let stretch = Stretch {
                direction: Direction::Up,
                has_begun: |entry: Entry| key(joins, entry.id) >= *from,
                reaches: |_| true,
            };
            view.find(&is_current, stretch, None, |entry| {
                steps += 1;
                self.ages.admit(entry.tick) && is_last(entry.id)
            })
        });
        joins.settings.work += steps;
    }

    /// Offers entries until one is wanted, and gives that. Within a range the nearest comes first, if there are many.
    #[inline]
    pub fn find(
        self,
        joins: &mut Joins,
        code: &dyn Code,
        mut is_wanted: impl FnMut(&Joins, u32) -> bool,
    ) -> Result<Option<u32>, Full> {
        if self.bucket == Bucket::NONE {
            return Ok(self.find_in_log(joins, &mut is_wanted));
        }
        let list = self.bucket.has_lists().then(|| joins.buckets[(self.bucket, self.probe.index.list)]);
        match self.probe.source.ty.filter(|_| list.is_none_or(|list| list.len() <= SMALL)) {
            Some(ty) => Ok(self.walk(joins, (ty, list), is_wanted).0),
            None => self.find_slowly(joins, code, &mut is_wanted),
        }
    }

    /// The wanted fact that lies farthest into its range. This walks the whole bucket, and needs no view.
    pub fn find_farthest(
        self,
        joins: &mut Joins,
        code: &dyn Code,
        range: &Range,
        mut is_wanted: impl FnMut(&Joins, u32) -> bool,
    ) -> Option<u32> {
        let list = self.bucket.has_lists().then(|| joins.buckets[(self.bucket, self.probe.index.list)]);
        let (farther, mut farthest) = (if range.above { Order::Greater } else { Order::Less }, None);
        self.walk(joins, (self.probe.source.ty?, list), |joins, slot| {
            let is_farther = |other| Order::from_leaf(code.call(range.order, joins, &[slot], &[other])) == farther;
            if farthest.is_none_or(is_farther) && is_wanted(joins, slot) {
                farthest = Some(slot);
            }
            false
        });
        farthest
    }

    /// Searches a list of facts, or else all of their type. Also gives how many more it passed over than it offered.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn walk(
        self,
        joins: &mut Joins,
        (ty, mut rest): (u32, Option<List>),
        mut is_wanted: impl FnMut(&Joins, u32) -> bool,
    ) -> (Option<u32>, usize) {
        let (Source { bit, reads, .. }, Ages { after, until }) = (&self.probe.source, self.ages);
        let (table, index, mut last) = (&joins.tables[ty], &joins.indexes[self.probe.index.id], None);
        let (mut steps, mut offered) = (0_usize, 0);
        loop {
            last = match &mut rest {
                Some(rest) => index.step(rest),
                None => table.next_older(last),
            };
            let Some(slot) = last else { break };
            let is_of_age = || {
                table.is_unchanged(slot, reads, until)
                    && (after == Tick::START || !table.is_unchanged(slot, reads, after))
            };
            steps += 1;
            if table.is_in(slot, *bit) && is_of_age() {
                offered += 1;
                if is_wanted(joins, slot) {
                    break;
                }
            }
        }
        joins.settings.work += steps as u64;
        (last, steps.saturating_sub(2 * offered))
    }

    /// Like [`find`](Self::find), for many facts, but it begins anywhere.
    ///
    /// A row that loses its witness takes the next by this. Facts often go in the order in which they are searched, and
    /// it would then lose each in turn. But they as often go from the far end of a range, so one search in two begins at
    /// the near end.
    pub fn find_any(
        self,
        joins: &mut Joins,
        code: &dyn Code,
        mut is_wanted: impl FnMut(&Joins, u32) -> bool,
    ) -> Result<Option<u32>, Full> {
        let bucket = index::listed_bucket(joins, code, self.probe, self.row)?;
        let dice = self.row.iter().fold(stir(0, joins.clocks.cycle), |dice, &slot| stir(dice, slot.into()));
        let has_near_end = matches!(self.probe.view().1, Sorting::Range(_));
        let dice = Some(stir(dice, 0)).filter(|_| !has_near_end || dice % 2 == 0);
        bucket.map_or(Ok(None), |bucket| Self { bucket, ..self }.find_in_view(joins, code, dice, &mut is_wanted))
    }

    /// Whether its bucket has so many facts that [`find`](Self::find) comes to them in the order of its range.
    pub fn is_large(self, joins: &Joins) -> bool {
        self.bucket.has_lists() && joins.buckets[(self.bucket, self.probe.index.list)].len() > SMALL
    }

    /// Whether its bucket is large, and any two of its values that were compared had an order.
    pub fn is_in_one_order(self, joins: &mut Joins, code: &dyn Code) -> Result<bool, Full> {
        let Some(range) = self.probe.range.filter(|_| self.is_large(joins)) else { return Ok(false) };
        if let Some(view) = self.fixed_view(joins, code) {
            return Ok(!view.has_rivals);
        }
        self.expect_view(joins, self.probe.view())?;
        Ok(self.with_view(joins, self.probe.view(), |joins, view| {
            self.sort(joins, code, view, range.order);
            !view.has_rivals
        }))
    }

    /// Each new entry is compared with both its neighbours, so no two in a view can be rivals unnoticed.
    fn sort(self, joins: &Joins, code: &dyn Code, view: &mut View, order: Leaf) {
        let (source, has_rivals) = (&self.probe.source, Cell::new(view.has_rivals));
        view.sort(&|entry| is_current(joins, source, entry), |a, b| {
            let order =
                Order::from_leaf(code.call(order, joins, slots(joins, source, &a.id), slots(joins, source, &b.id)));
            has_rivals.update(|has_rivals| has_rivals || order == Order::Unknown);
            order != Order::Greater
        });
        view.has_rivals = has_rivals.get();
    }

    /// Puts all entries on the stack of a turn. It drops none from a log, which an outer loop may be walking.
    #[inline]
    pub fn push_all(self, joins: &mut Joins, code: &dyn Code) -> Result<(), Full> {
        let (mut stack, source) = (mem::take(&mut joins.scratch.stack), &self.probe.source);
        let mut push = |id| stack.try_reserve(1).map(|()| stack.push(id)).is_ok();
        let left_out = if self.bucket == Bucket::NONE {
            joins.settings.work += joins.memories[source.id].log.len() as u64;
            let entries = logged(joins, source, self.ages.after).filter(|entry| self.ages.admit(entry.tick));
            Ok(entries.filter(|&entry| is_current(joins, source, entry)).map(|entry| entry.id).find(|&id| !push(id)))
        } else {
            self.find(joins, code, |_, id| !push(id))
        };
        joins.scratch.stack = stack;
        left_out?.map_or(Ok(()), |_| Err(Full))
    }

    #[inline]
    fn find_in_log(self, joins: &mut Joins, mut is_wanted: impl FnMut(&Joins, u32) -> bool) -> Option<u32> {
        let (source, mut current, mut passed) = (&self.probe.source, 0, 0);
        let entries = logged(joins, source, self.ages.after).inspect(|_| passed += 1);
        let mut entries = entries.filter(|&entry| is_current(joins, source, entry)).inspect(|_| current += 1);
        let found = entries.find(|entry| self.ages.admit(entry.tick) && is_wanted(joins, entry.id));
        drop(entries);
        joins.settings.work += passed as u64;
        if passed > current {
            count_current(joins, source, current + 1);
        }
        found.map(|entry| entry.id)
    }

    #[inline(never)]
    fn find_slowly(
        self,
        joins: &mut Joins,
        code: &dyn Code,
        is_wanted: &mut dyn FnMut(&Joins, u32) -> bool,
    ) -> Result<Option<u32>, Full> {
        let (place, key) =
            ((self.bucket, self.probe.index.list), (self.probe.source.id, self.probe.view(), self.bucket));
        let has_view = || joins.memories[key.0].has_views && joins.views.contains_key(&key);
        let is_walked = |_: &u32| self.probe.range.is_none() && !has_view() && self.fixed_view(joins, code).is_none();
        if let Some(ty) = self.probe.source.ty.filter(is_walked) {
            let (found, waste) = self.walk(joins, (ty, Some(joins.buckets[place])), is_wanted);
            if waste > SMALL / 2 && self.expect_view(joins, key.1).is_ok() {
                self.with_view(joins, key.1, |_, _| ());
            }
            return Ok(found);
        }
        if self.probe.source.ty.is_some() || self.probe.range.is_some() && joins.buckets[place].len() > SMALL {
            return self.find_in_view(joins, code, None, is_wanted);
        }
        drop_outdated_rows(joins, place);
        let mut entries = joins.chains.iter(joins.buckets[place]);
        Ok(entries.find(|entry| self.ages.admit(entry.tick) && is_wanted(joins, entry.id)).map(|entry| entry.id))
    }

    fn find_in_view(
        self,
        joins: &mut Joins,
        code: &dyn Code,
        dice: Option<u64>,
        is_wanted: &mut dyn FnMut(&Joins, u32) -> bool,
    ) -> Result<Option<u32>, Full> {
        if let Some(view) = self.fixed_view(joins, code) {
            return Ok(self.find_among(joins, code, (AnyView::Fixed(view), dice), is_wanted).map(|entry| entry.id));
        }
        self.expect_view(joins, self.probe.view())?;
        let find = |joins: &Joins, view: &mut View| self.find_among(joins, code, (AnyView::Own(view), dice), is_wanted);
        Ok(self.with_view(joins, self.probe.view(), find).map(|entry| entry.id))
    }

    #[inline]
    fn fixed_view<'j>(self, joins: &'j Joins, code: &dyn Code) -> Option<&'j FixedView> {
        let source = &self.probe.source;
        source.is_reference.then(|| reference::view(joins, code, source, (self.probe.view(), self.bucket)))?
    }

    fn find_among(
        self,
        joins: &Joins,
        code: &dyn Code,
        (view, dice): (AnyView<'_>, Option<u64>),
        is_wanted: &mut dyn FnMut(&Joins, u32) -> bool,
    ) -> Option<Entry> {
        let (Self { probe, row, ages, .. }, source) = (self, &self.probe.source);
        let is_current = |entry| is_current(joins, source, entry);
        let mut admits = |entry: Entry| ages.admit(entry.tick) && is_wanted(joins, entry.id);
        let Some(range) = probe.range else {
            let reaches = |entry: Entry| entry.tick > ages.after;
            let stretch = Stretch { direction: Direction::Down, has_begun: |_| true, reaches };
            return match view {
                AnyView::Fixed(view) => view.find(stretch, admits),
                AnyView::Own(view) => {
                    view.sort(&is_current, |a, b| a.tick <= b.tick);
                    view.find(&is_current, stretch, dice, admits)
                }
            };
        };
        let order = |leaf, left: &[u32], right: Entry| {
            Order::from_leaf(code.call(leaf, joins, left, slots(joins, source, &right.id)))
        };
        let order_of = |leaf, a: Entry, b| order(leaf, slots(joins, source, &a.id), b);
        // Values of two types have no order, and then every entry is offered.
        let is_within = |leaf, above: bool, inclusive, entry| match order(leaf, row, entry) {
            Order::Unknown => true,
            Order::Equal => inclusive,
            order => (order == Order::Greater) == above,
        };
        let has_begun = |entry| is_within(range.bound, range.above, range.inclusive, entry);
        let reaches = |entry| range.end.is_none_or(|end| is_within(end.bound, end.above, end.inclusive, entry));
        if let Some(End { order: Some(ends), above, .. }) = range.end {
            let wanted = |above| if above { Order::Greater } else { Order::Less };
            let outlasts = &|a, b| order_of(ends, a, b) == wanted(above);
            let value = Stab { is_current: &is_current, has_begun: &has_begun, reaches: &reaches, outlasts, dice };
            let precedes = |a, b| order_of(range.order, a, b) != wanted(!range.above);
            return match view {
                AnyView::Fixed(view) => view.stab(&value, &mut admits),
                AnyView::Own(view) => view.windows(&is_current, precedes).stab(&value, &mut admits),
            };
        }
        let stretch =
            Stretch { direction: if range.above { Direction::Up } else { Direction::Down }, has_begun, reaches };
        match view {
            AnyView::Fixed(view) => view.find(stretch, admits),
            AnyView::Own(view) => {
                self.sort(joins, code, view, range.order);
                view.find(&is_current, stretch, dice, admits)
            }
        }
    }

    /// Fails unless there is room for a view of its bucket, with all its entries in order.
    #[inline]
    pub fn expect_view(self, joins: &Joins, of: ViewOf) -> Result<(), Full> {
        let (cost, key) = (View::cost(self.size(joins)), (self.probe.source.id, of, self.bucket));
        if cost < TAKEN_FOR_GRANTED {
            Ok(())
        } else {
            expect_to_allocate(joins.views.get(&key).map_or(cost, View::debt))
        }
    }

    /// Works with a view of its bucket, which is made if it is not there. If the work panics, the views are lost and nothing else.
    #[inline(always)]
    fn with_view<T>(self, joins: &mut Joins, of: ViewOf, work: impl FnOnce(&Joins, &mut View) -> T) -> T {
        let (mut views, memory) = (mem::take(&mut joins.views), self.probe.source.id);
        joins.memories[memory].has_views = true;
        let result = work(joins, views.entry((memory, of, self.bucket)).or_insert_with(|| self.new_view(joins)));
        joins.views = views;
        result
    }

    fn new_view(self, joins: &Joins) -> View {
        let (list, source) = (joins.buckets[(self.bucket, self.probe.index.list)], &self.probe.source);
        let mut entries: Vec<Entry> = match source.ty.map(|ty| &joins.tables[ty]) {
            None => joins.chains.iter(list).collect(),
            Some(table) => {
                let members =
                    joins.indexes[self.probe.index.id].slots(list).filter(|&slot| table.is_in(slot, source.bit));
                members.map(|id| Entry { tick: table.last_change(id, source.reads), id }).collect()
            }
        };
        entries.reverse();
        let mut view = View::new(entries, list.len());
        view.is_of_reference = source.is_reference;
        view
    }
}

fn drop_outdated_rows(joins: &mut Joins, place: (Bucket, u32)) {
    let (mut chains, mut list) = (mem::take(&mut joins.chains), joins.buckets[place]);
    chains.retain(&mut list, usize::MAX, |entry| is_current_row(joins, entry));
    (joins.chains, joins.buckets[place]) = (chains, list);
}
