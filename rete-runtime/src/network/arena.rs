//! One vector of words that holds every token, with circular lists threaded through it.

use alloc::vec::Vec;
use core::{
    mem,
    ops::{Index, IndexMut},
};

/// Blocks of words, addressed by `u32`. Address 0 means none.
#[derive(Clone, Default)]
pub(crate) struct Arena {
    words: Vec<u32>,
    /// The words from here on are zeros that no block has had yet.
    top: usize,
}

/// An address, unless it is 0, which stands for none.
#[inline]
pub(super) fn some(address: u32) -> Option<u32> {
    (address != 0).then_some(address)
}

/// One panic with no arguments keeps every access short.
#[cold]
fn outside() -> ! {
    unreachable!("addresses lie in the arena")
}

impl Index<u32> for Arena {
    type Output = u32;

    #[inline(always)]
    fn index(&self, address: u32) -> &u32 {
        if (address as usize) < self.words.len() { &self.words[address as usize] } else { outside() }
    }
}

impl IndexMut<u32> for Arena {
    #[inline(always)]
    fn index_mut(&mut self, address: u32) -> &mut u32 {
        if (address as usize) < self.words.len() { &mut self.words[address as usize] } else { outside() }
    }
}

/// Room for the first tokens, so that a small engine allocates once.
const FIRST_BLOCKS: usize = 4096;
/// Room that `reserve` keeps for the buckets and links that go with new tokens.
const SLACK: usize = 256;
/// How many more words are zeroed when the room runs out.
const STEP: usize = 512;

impl Arena {
    #[inline]
    pub fn is_started(&self) -> bool {
        self.top != 0
    }

    /// Sets aside the first `reserved` words, as zeros.
    pub fn start(&mut self, reserved: u32) {
        self.top = reserved as usize;
        self.words.reserve(self.top + FIRST_BLOCKS);
        self.words.resize(self.top + SLACK + STEP, 0);
    }

    /// The same, for a network that will make no token.
    pub fn start_without_blocks(&mut self, reserved: u32) {
        self.top = reserved as usize;
        self.words.resize(self.top, 0);
    }

    pub fn clear(&mut self) {
        self.words.clear();
        self.top = 0;
    }

    pub fn bytes(&self) -> usize {
        self.top * size_of::<u32>()
    }

    /// Whether `words` more can be had.
    #[inline(always)]
    pub fn reserve(&mut self, words: usize) -> bool {
        words.saturating_add(SLACK) <= self.words.len() - self.top || self.grow(words)
    }

    #[cold]
    fn grow(&mut self, words: usize) -> bool {
        let end = words.saturating_add(self.top + SLACK + STEP);
        let fits = end <= u32::MAX as usize && self.words.try_reserve(end - self.words.len()).is_ok();
        if fits {
            self.words.resize(end, 0);
        }
        fits
    }

    /// A block of zeros, from the free list at `class` if that has one.
    #[inline(always)]
    pub fn allocate(&mut self, class: u32, size: u32) -> u32 {
        self.allocate_among(class, 1, size)
    }

    /// The same, from the first of several lists. A larger block loses its end for good, which lets one phase of a
    /// run reuse the memory of the last.
    #[inline(always)]
    pub fn allocate_among(&mut self, first_class: u32, classes: u32, size: u32) -> u32 {
        let (mut class, mut free) = (first_class, self[first_class]);
        while free == 0 && class + 1 < first_class + classes {
            class += 1;
            free = self[class];
        }
        if free != 0 {
            self[class] = self[free];
            self.zero(free, size);
            return free;
        }
        let start = self.top;
        assert!(start + size as usize <= self.words.len() || self.grow(size as usize), "the engine is out of memory");
        self.top = start + size as usize;
        start as u32
    }

    #[inline(always)]
    pub fn free(&mut self, class: u32, block: u32) {
        self[block] = mem::replace(&mut self[class], block);
    }

    #[inline(always)]
    pub fn zero(&mut self, start: u32, length: u32) {
        let start = start as usize;
        self.words.get_mut(start..start + length as usize).unwrap_or_else(|| outside()).fill(0);
    }

    #[inline(always)]
    pub fn slice(&self, start: u32, length: u32) -> &[u32] {
        let start = start as usize;
        self.words.get(start..start + length as usize).unwrap_or_else(|| outside())
    }

    /// Several words for one check of bounds.
    #[inline(always)]
    pub fn read<const N: usize>(&self, start: u32) -> [u32; N] {
        *self.slice(start, N as u32).as_array().unwrap_or_else(|| outside())
    }

    #[inline(always)]
    pub fn write<const N: usize>(&mut self, start: u32, words: [u32; N]) {
        let block = self.words.get_mut(start as usize..start as usize + N).and_then(<[u32]>::as_mut_array);
        *block.unwrap_or_else(|| outside()) = words;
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
        let [high, low] = self.read(address);
        u64::from(high) << 32 | u64::from(low)
    }

    #[inline]
    pub fn set_long(&mut self, address: u32, value: u64) {
        self.write(address, [(value >> 32) as u32, value as u32]);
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

    #[inline(always)]
    pub fn push(&mut self, list: u32, cell: u32) {
        let tail = self.extend_to(list, cell, cell);
        self.write(cell, [list, tail]);
    }

    /// Has a list go on with `first` and end with `last`, and gives what came before those.
    #[inline(always)]
    pub fn extend_to(&mut self, list: u32, first: u32, last: u32) -> u32 {
        let tail = match mem::replace(&mut self[list + PREVIOUS], last) {
            0 => list,
            tail => tail,
        };
        self[tail + NEXT] = first;
        tail
    }

    #[inline(always)]
    pub fn unlink(&mut self, cell: u32) {
        let [next, previous] = self.read(cell);
        self.close_gap(previous, next);
    }

    #[inline(always)]
    pub fn close_gap(&mut self, previous: u32, next: u32) {
        self[previous + NEXT] = next;
        self[next + PREVIOUS] = previous;
    }

    /// Moves every cell of `from` to the end of `to`.
    pub fn splice(&mut self, from: u32, to: u32) {
        if let Some(first) = self.front(from) {
            let last = self[from + PREVIOUS];
            self[first + PREVIOUS] = self.extend_to(to, first, last);
            self[last + NEXT] = to;
            self.write(from, [0, 0]);
        }
    }
}
