//! What costly tests have said of each fact of one type.

use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::Array;

/// Two bits for each test and slot: whether it has been made since the fact last changed, and whether it passed.
///
/// Tests have only a shared reference. If two threads note a verdict at once one may be lost, and is then found again.
#[derive(Default)]
pub struct Verdicts(Array<AtomicU32>);

impl Verdicts {
    pub fn bytes(&self) -> usize {
        self.0.capacity() * size_of::<AtomicU32>()
    }

    /// Forgets those of a slot, and makes room for new ones if that is to be had.
    #[inline]
    pub fn clear(&mut self, slot: u32) {
        match self.0.get_mut(slot) {
            Some(verdicts) => *verdicts.get_mut() = 0,
            None => self.reach(slot),
        }
    }

    #[inline(never)]
    fn reach(&mut self, slot: u32) {
        let (len, more) = (slot as usize + 16, (slot - self.0.end()) as usize + 16);
        if self.0.try_reserve(more).is_ok() {
            self.0.resize_with(len, AtomicU32::default);
        }
    }

    /// Makes the test with this number, of which there are 16, unless its verdict is known.
    #[inline(always)]
    pub fn get_or_test(&self, slot: u32, number: u32, test: impl FnOnce() -> bool) -> bool {
        let (verdicts, is_known) = (self.0.get(slot), 1 << (2 * number));
        let known = verdicts.map_or(0, |verdicts| verdicts.load(Relaxed));
        if known & is_known != 0 {
            return known & is_known << 1 != 0;
        }
        let passes = test();
        verdicts
            .into_iter()
            .for_each(|all| all.store(known | is_known | if passes { is_known << 1 } else { 0 }, Relaxed));
        passes
    }
}

impl Clone for Verdicts {
    fn clone(&self) -> Self {
        Self(self.0.iter().map(|verdicts| AtomicU32::new(verdicts.load(Relaxed))).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_verdict_lasts_until_its_slot_is_cleared() {
        let mut verdicts = Verdicts::default();
        verdicts.clear(40);
        assert!(verdicts.get_or_test(40, 15, || true) && !verdicts.get_or_test(40, 0, || false));
        assert!(verdicts.get_or_test(40, 15, || false) && !verdicts.get_or_test(40, 0, || true));
        verdicts.clear(40);
        assert!(!verdicts.get_or_test(40, 15, || false));
    }
}
