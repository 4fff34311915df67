//! A view of a bucket that does not change, which any number of threads can search.

use alloc::vec::Vec;
use core::ops::Range;

use hashbrown::HashMap;
use once_cell::race::OnceBox;

use super::{Bucket, Direction, Entry, Stab, Stretch, ViewOf};

/// For each alpha memory of a reference type, the views of all its large buckets, once they have been needed.
pub type FixedViews = Vec<OnceBox<HashMap<(ViewOf, Bucket), FixedView, foldhash::fast::FixedState>>>;

/// Its entries are in order, and all are up to date.
pub struct FixedView {
    entries: Vec<Entry>,
    /// If they are windows: for each stretch that halving leads to, at its middle, the one that reaches furthest.
    furthest: Vec<Entry>,
    /// Whether two entries were in no order, so that the first need not be the least.
    pub has_rivals: bool,
}

impl FixedView {
    /// `outlasts` says whether one window ends later than another, if the entries are windows.
    pub fn new(entries: Vec<Entry>, has_rivals: bool, outlasts: Option<&dyn Fn(Entry, Entry) -> bool>) -> Self {
        let mut furthest = Vec::new();
        if let Some(outlasts) = outlasts {
            furthest.clone_from(&entries);
            note_furthest(&mut furthest, outlasts);
        }
        Self { entries, furthest, has_rivals }
    }

    /// Offers the entries of a stretch until one is wanted, and gives that.
    pub fn find(
        &self,
        Stretch { direction, has_begun, reaches }: Stretch<impl Fn(Entry) -> bool, impl Fn(Entry) -> bool>,
        mut is_wanted: impl FnMut(Entry) -> bool,
    ) -> Option<Entry> {
        let is_up = direction == Direction::Up;
        let (lower, upper) = self.entries.split_at(self.entries.partition_point(|&entry| has_begun(entry) != is_up));
        let entries: &mut dyn Iterator<Item = &Entry> = if is_up { &mut upper.iter() } else { &mut lower.iter().rev() };
        entries.copied().take_while(|&entry| reaches(entry)).find(|&entry| is_wanted(entry))
    }

    /// Offers the windows that hold a value until one is wanted, and gives that.
    pub fn stab(&self, value: &Stab<'_>, is_wanted: &mut dyn FnMut(Entry) -> bool) -> Option<Entry> {
        let begun = self.entries.partition_point(|&entry| (value.has_begun)(entry));
        self.find_open(0..self.entries.len(), begun, value, is_wanted)
    }

    fn find_open(
        &self,
        Range { start, end }: Range<usize>,
        begun: usize,
        value: &Stab<'_>,
        is_wanted: &mut dyn FnMut(Entry) -> bool,
    ) -> Option<Entry> {
        let middle = start.midpoint(end);
        if start >= end.min(begun) || !(value.reaches)(self.furthest[middle]) {
            return None;
        }
        Some(self.entries[middle])
            .filter(|&own| middle < begun && (value.reaches)(own) && is_wanted(own))
            .or_else(|| self.find_open(start..middle, begun, value, is_wanted))
            .or_else(|| self.find_open(middle + 1..end, begun, value, is_wanted))
    }
}

fn note_furthest(windows: &mut [Entry], outlasts: &dyn Fn(Entry, Entry) -> bool) -> Option<Entry> {
    let (earlier, rest) = windows.split_at_mut(windows.len() / 2);
    let (middle, later) = rest.split_first_mut()?;
    for theirs in [earlier, later].into_iter().filter_map(|half| note_furthest(half, outlasts)) {
        *middle = if outlasts(theirs, *middle) { theirs } else { *middle };
    }
    Some(*middle)
}

#[cfg(test)]
mod tests {
    use core::cell::Cell;

    use super::*;

    #[test]
    fn a_wide_window_among_narrow_ones_is_found_in_few_steps() {
        let (end, steps) = (|window: Entry| if window.id == 3 { 5000 } else { window.id + 2 }, Cell::new(0));
        let (entries, outlasts) = ((0..1000).map(|id| Entry { id, ..Entry::default() }), &|a, b| end(a) > end(b));
        let reaches = &|window| steps.replace(steps.get() + 1) < 60 && end(window) >= 900;
        let value =
            Stab { is_current: &|_| true, has_begun: &|window| window.id <= 900, reaches, outlasts, dice: None };
        let mut found = Vec::new();
        FixedView::new(entries.collect(), false, Some(outlasts)).stab(&value, &mut |window| {
            found.push(window.id);
            false
        });
        found.sort_unstable();
        assert_eq!(found, [3, 898, 899, 900]);
    }
}
