//! One vector of words that holds every token, handed out in blocks.

use alloc::vec::Vec;
use core::{
    iter, mem,
    ops::{Deref, DerefMut, Range},
};

use super::words::{Words, some};
use crate::recycle::is_worth_keeping;

/// Blocks of words. Those of one size make a class, which is known by the address of its list of free blocks.
#[derive(Clone, Default)]
pub(crate) struct Arena {
    words: Words<Vec<u32>>,
    /// The words from here on are zeros that no block has had yet.
    top: usize,
}

impl Deref for Arena {
    type Target = Words<Vec<u32>>;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.words
    }
}

impl DerefMut for Arena {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.words
    }
}

/// Room for the first tokens, so that a small engine allocates once.
const FIRST_BLOCKS: usize = 4096;
/// Room that `has_room` keeps for the buckets and links that go with new tokens.
const SLACK: usize = 256;
/// How many more words are zeroed when the room runs out.
const STEP: usize = 512;
/// The blocks that one class takes from another at a time, unless it needs more.
const ADOPTED: usize = 256;
/// A class with no more free blocks than this keeps them, as it may well want them again soon.
const SURPLUS: usize = 64;

impl Arena {
    #[inline]
    pub fn is_started(&self) -> bool {
        self.top != 0
    }

    /// Sets aside the first `reserved` words, as zeros.
    pub fn start(&mut self, reserved: u32) {
        self.top = reserved as usize;
        self.words.0.reserve(self.top + FIRST_BLOCKS);
        self.words.0.resize(self.top + SLACK + STEP, 0);
    }

    /// The same, for a network that will make no token.
    pub fn start_without_blocks(&mut self, reserved: u32) {
        self.top = reserved as usize;
        self.words.0.resize(self.top, 0);
    }

    pub fn clear(&mut self) {
        // A word is about a sixteenth of a token.
        if is_worth_keeping(self.words.0.capacity() / 16, self.top / 16) {
            self.words.0.clear()
        } else {
            self.words.0 = Vec::new()
        }
        self.top = 0;
    }

    pub fn bytes(&self) -> usize {
        self.top * size_of::<u32>()
    }

    /// Whether `words` more can be had at once.
    #[inline(always)]
    pub fn has_room(&self, words: usize) -> bool {
        words.saturating_add(SLACK) <= self.words.0.len() - self.top
    }

    /// Gives whether there is now room for `words` more.
    #[cold]
    pub fn grow(&mut self, words: usize) -> bool {
        let (end, length) = (words.saturating_add(self.top + SLACK + STEP), self.words.0.len());
        let fits = end <= u32::MAX as usize && self.words.0.try_reserve(end.saturating_sub(length)).is_ok();
        if fits {
            self.words.0.resize(end.max(length), 0);
        }
        fits
    }

    /// Gives the first of these classes, if it has no free block, some from one that has many. They lose their ends for
    /// good, which lets one phase of a run reuse the memory of the last.
    pub fn adopt(&mut self, mut classes: Range<u32>, wanted: usize) {
        let Some(own) = classes.next().filter(|&own| self[own] == 0) else { return };
        let Some(giver) = classes.find(|&class| self.free_blocks(class).nth(SURPLUS).is_some()) else { return };
        if let Some(last) = self.free_blocks(giver).take(wanted.max(ADOPTED)).last() {
            let rest = mem::take(&mut self[last]);
            self[own] = mem::replace(&mut self[giver], rest);
        }
    }

    fn free_blocks(&self, class: u32) -> impl Iterator<Item = u32> {
        iter::successors(some(self[class]), |&block| some(self[block]))
    }

    /// A block of zeros.
    #[inline(always)]
    pub fn allocate(&mut self, class: u32, size: u32) -> u32 {
        let mut words = self.words.local();
        if let free @ 1.. = words[class] {
            words[class] = words[free];
            words.zero(free, size);
            return free;
        }
        let (start, end) = (self.top, self.top + size as usize);
        assert!(end <= self.words.0.len() || self.grow(size as usize), "the engine is out of memory");
        self.top = end;
        start as u32
    }

    #[inline(always)]
    pub fn free(&mut self, class: u32, block: u32) {
        let mut words = self.words.local();
        words[block] = mem::replace(&mut words[class], block);
    }
}
