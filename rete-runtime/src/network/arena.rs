//! One vector of words that holds every token, with circular lists threaded through it.

use alloc::vec::Vec;
use core::ops::{Index, IndexMut};

/// Blocks of words, addressed by `u32`. Address 0 means none.
#[derive(Clone, Default)]
pub(crate) struct Arena {
    words: Vec<u32>,
}

impl Index<u32> for Arena {
    type Output = u32;

    #[inline]
    fn index(&self, address: u32) -> &u32 {
        &self.words[address as usize]
    }
}

impl IndexMut<u32> for Arena {
    #[inline]
    fn index_mut(&mut self, address: u32) -> &mut u32 {
        &mut self.words[address as usize]
    }
}

/// Room for the first tokens, so that a small engine allocates once.
const FIRST_BLOCKS: usize = 2048;
/// Room that `reserve` keeps for the buckets and links that go with new tokens.
const SLACK: usize = 256;

impl Arena {
    pub fn is_started(&self) -> bool {
        !self.words.is_empty()
    }

    /// Sets aside the first `reserved` words, as zeros.
    pub fn start(&mut self, reserved: u32) {
        self.words.reserve(reserved as usize + FIRST_BLOCKS);
        self.words.resize(reserved as usize, 0);
    }

    pub fn clear(&mut self) {
        self.words.clear();
    }

    pub fn bytes(&self) -> usize {
        self.words.len() * size_of::<u32>()
    }

    /// Whether `words` more can be had.
    #[inline]
    pub fn reserve(&mut self, words: usize) -> bool {
        let words = words.saturating_add(SLACK);
        words <= u32::MAX as usize - self.words.len() && self.words.try_reserve(words).is_ok()
    }

    /// A block of zeros, from the free list at `class` if that has one.
    #[inline]
    pub fn allocate(&mut self, class: u32, size: u32) -> u32 {
        let free = self[class];
        if free != 0 {
            self[class] = self[free];
            self.zero(free, size);
            return free;
        }
        let start = self.words.len();
        let end = u32::try_from(start + size as usize).expect("an engine holds at most 16 GiB of tokens");
        self.words.resize(end as usize, 0);
        start as u32
    }

    #[inline]
    pub fn free(&mut self, class: u32, block: u32) {
        self[block] = self[class];
        self[class] = block;
    }

    #[inline]
    pub fn zero(&mut self, start: u32, length: u32) {
        self.words[start as usize..][..length as usize].fill(0);
    }

    #[inline]
    pub fn slice(&self, start: u32, length: u32) -> &[u32] {
        &self.words[start as usize..][..length as usize]
    }

    #[inline]
    pub fn copy(&mut self, from: u32, to: u32, length: u32) {
        // Rows are a few words long, for which a call to `memmove` costs more than it saves.
        for offset in 0..length {
            self[to + offset] = self[from + offset];
        }
    }

    /// Two words, the more significant first, so that slices of them order as the numbers do.
    #[inline]
    pub fn long(&self, address: u32) -> u64 {
        let words = self.slice(address, 2);
        u64::from(words[0]) << 32 | u64::from(words[1])
    }

    #[inline]
    pub fn set_long(&mut self, address: u32, value: u64) {
        self.words[address as usize..][..2].copy_from_slice(&[(value >> 32) as u32, value as u32]);
    }

    #[inline]
    pub fn wide(&self, address: u32) -> u128 {
        u128::from(self.long(address)) << 64 | u128::from(self.long(address + 2))
    }

    #[inline]
    pub fn set_wide(&mut self, address: u32, value: u128) {
        self.set_long(address, (value >> 64) as u64);
        self.set_long(address + 2, value as u64);
    }
}

const NEXT: u32 = 0;
const PREVIOUS: u32 = 1;

/// A list is a head of two words and cells of two words in a ring. A head of zeros is empty.
impl Arena {
    #[inline]
    pub fn front(&self, list: u32) -> Option<u32> {
        self.after(list, list)
    }

    #[inline]
    pub fn after(&self, list: u32, cell: u32) -> Option<u32> {
        Some(self[cell + NEXT]).filter(|&next| next != list && next != 0)
    }

    #[inline]
    pub fn before(&self, list: u32, cell: u32) -> Option<u32> {
        Some(self[cell + PREVIOUS]).filter(|&previous| previous != list && previous != 0)
    }

    /// The cells or heads on both sides of a cell.
    pub fn neighbours(&self, cell: u32) -> (u32, u32) {
        (self[cell + PREVIOUS], self[cell + NEXT])
    }

    pub fn cells(&self, list: u32) -> impl Iterator<Item = u32> {
        core::iter::successors(self.front(list), move |&cell| self.after(list, cell))
    }

    #[inline]
    pub fn push(&mut self, list: u32, cell: u32) {
        self.append(list, cell, cell);
    }

    #[inline]
    fn append(&mut self, list: u32, first: u32, last: u32) {
        let tail = match self[list + PREVIOUS] {
            0 => list,
            tail => tail,
        };
        self[tail + NEXT] = first;
        self[first + PREVIOUS] = tail;
        self[last + NEXT] = list;
        self[list + PREVIOUS] = last;
    }

    #[inline]
    pub fn unlink(&mut self, cell: u32) {
        let (previous, next) = self.neighbours(cell);
        self[previous + NEXT] = next;
        self[next + PREVIOUS] = previous;
    }

    /// Moves every cell of `from` to the end of `to`.
    pub fn splice(&mut self, from: u32, to: u32) {
        if let Some(first) = self.front(from) {
            self.append(to, first, self[from + PREVIOUS]);
            self.zero(from, 2);
        }
    }
}
