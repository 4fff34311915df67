//! When the facts of one type expire.

use alloc::vec::Vec;

use crate::{deadlines::Deadlines, recycle::make_room};

/// The time at which the fact in a slot expires, if there is one.
pub(super) trait TimeOf: Fn(u32) -> Option<u64> {}

impl<F: Fn(u32) -> Option<u64>> TimeOf for F {}

/// Each fact is in the queue under its time, or among the touched. An entry whose slot has another time is stale.
#[derive(Clone, Default)]
pub(super) struct Expiries {
    queue: Deadlines<u32>,
    /// The slots that were filled or written since the queue was last brought up to date.
    touched: Vec<u32>,
}

impl Expiries {
    /// Makes room to touch more slots, if it is to be had.
    pub fn reserve(&mut self, more: usize) -> bool {
        make_room(&mut self.touched, more)
    }

    /// Notes a slot, of so many in all. Once most entries are stale, it starts over.
    #[inline]
    pub fn touch(&mut self, slot: u32, slots: usize) {
        if self.queue.len() + self.touched.len() > 2 * slots + 16 {
            self.touch_all(slots);
        } else {
            self.touched.push(slot);
        }
    }

    #[cold]
    pub fn touch_all(&mut self, slots: usize) {
        self.queue.retain(|_| false);
        self.touched.clear();
        self.touched.extend(0..slots as u32);
    }

    /// Whether [`first`](Self::first) is right.
    #[inline]
    pub fn is_current(&self, time_of: impl TimeOf) -> bool {
        self.touched.is_empty() && self.first().is_none_or(|(time, slot)| time_of(slot) == Some(time))
    }

    /// The earliest time, with its slot.
    #[inline]
    pub fn first(&self) -> Option<(u64, u32)> {
        self.queue.first_by(u64::MAX)
    }

    /// Makes it current, if there is room. If the time of any touched slot is not after `now`, it notes those and
    /// stops short, so that no panic can lose them.
    #[inline]
    pub fn update(&mut self, time_of: impl TimeOf, now: u64, overdue: &mut Vec<u32>) -> bool {
        // In this order most go to the end of the queue. After a panic some are entered twice, which does no harm.
        for &slot in &self.touched {
            let Some(time) = time_of(slot) else { continue };
            if !self.queue.reserve(time) {
                return false;
            }
            self.queue.push(time, slot);
            overdue.extend((time <= now).then_some(slot));
        }
        self.touched.clear();
        while overdue.is_empty() && !self.is_current(&time_of) {
            self.queue.drop_first();
        }
        true
    }
}
