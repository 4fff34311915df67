//! Reads and writes the arena's words, and the circular lists that are threaded through them.

use core::{
    mem,
    ops::{Deref, DerefMut, Index, IndexMut},
};

/// Words that are addressed by `u32`. Address 0 means none.
#[derive(Clone, Default)]
pub(crate) struct Words<S>(pub(super) S);

/// The words as a slice. That stays in registers, where a vector's address and length are read again after each write.
pub(crate) type Local<'a> = Words<&'a mut [u32]>;

/// An address, unless it is 0, which stands for none.
#[inline]
pub(crate) fn some(address: u32) -> Option<u32> {
    (address != 0).then_some(address)
}

/// One panic with no arguments keeps every access short.
#[cold]
fn outside() -> ! {
    unreachable!("addresses lie in the arena")
}

impl<S: Deref<Target = [u32]>> Index<u32> for Words<S> {
    type Output = u32;

    #[inline(always)]
    fn index(&self, address: u32) -> &u32 {
        if (address as usize) < self.0.len() { &self.0[address as usize] } else { outside() }
    }
}

impl<S: DerefMut<Target = [u32]>> IndexMut<u32> for Words<S> {
    #[inline(always)]
    fn index_mut(&mut self, address: u32) -> &mut u32 {
        if (address as usize) < self.0.len() { &mut self.0[address as usize] } else { outside() }
    }
}

impl<S: Deref<Target = [u32]>> Words<S> {
    #[inline(always)]
    pub fn slice(&self, start: u32, length: u32) -> &[u32] {
        let start = start as usize;
        self.0.get(start..start + length as usize).unwrap_or_else(|| outside())
    }

    /// Reads a word only to have it in the cache. Any address will do.
    #[inline(always)]
    pub fn peek(&self, address: u32) -> u32 {
        self.0.get(address as usize).copied().unwrap_or(0)
    }

    /// Several words for one check of bounds.
    #[inline(always)]
    pub fn read<const N: usize>(&self, start: u32) -> [u32; N] {
        *self.slice(start, N as u32).as_array().unwrap_or_else(|| outside())
    }

    /// A number in two words.
    #[inline(always)]
    pub fn long(&self, address: u32) -> u64 {
        long(self.read(address))
    }

    #[inline(always)]
    pub fn wide(&self, address: u32) -> u128 {
        let [a, b, c, d] = self.read(address);
        u128::from(long([c, d])) << 64 | u128::from(long([a, b]))
    }
}

#[inline(always)]
pub(crate) fn long([low, high]: [u32; 2]) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

#[inline(always)]
fn halves(value: u64) -> [u32; 2] {
    [value as u32, (value >> 32) as u32]
}

/// Zeroes a block of between `N` and `2 * N` words from both ends.
#[inline(always)]
fn zero_ends<const N: usize>(block: &mut [u32]) {
    let tail = block.len() - N;
    block[..N].fill(0);
    block[tail..].fill(0);
}

impl<S: DerefMut<Target = [u32]>> Words<S> {
    /// For a step that writes several times.
    #[inline(always)]
    pub fn local(&mut self) -> Local<'_> {
        Words(&mut self.0)
    }

    #[inline(always)]
    pub fn slice_mut(&mut self, start: u32, length: u32) -> &mut [u32] {
        let start = start as usize;
        self.0.get_mut(start..start + length as usize).unwrap_or_else(|| outside())
    }

    #[inline(always)]
    pub fn zero(&mut self, start: u32, length: u32) {
        let block = self.slice_mut(start, length);
        // Most tokens are so short that a call to `memset` costs more than it saves.
        match block.len() {
            4..=7 => zero_ends::<4>(block),
            8..=16 => zero_ends::<8>(block),
            17..=32 => zero_ends::<16>(block),
            _ => block.fill(0),
        }
    }

    #[inline(always)]
    pub fn write<const N: usize>(&mut self, start: u32, words: [u32; N]) {
        *self.slice_mut(start, N as u32).as_mut_array().unwrap_or_else(|| outside()) = words;
    }

    #[inline(always)]
    pub fn copy(&mut self, from: u32, to: u32, length: u32) {
        let mut words = self.local();
        // Rows are a few words long, for which a call to `memmove` costs more than it saves.
        match length {
            0 => {}
            1 => words[to] = words[from],
            2 => words.write(to, words.read::<2>(from)),
            3 => words.write(to, words.read::<3>(from)),
            _ => (0..length).for_each(|offset| words[to + offset] = words[from + offset]),
        }
    }

    #[inline(always)]
    pub fn set_long(&mut self, address: u32, value: u64) {
        self.write(address, halves(value));
    }

    #[inline(always)]
    pub fn set_wide(&mut self, address: u32, value: u128) {
        let ([a, b], [c, d]) = (halves(value as u64), halves((value >> 64) as u64));
        self.write(address, [a, b, c, d]);
    }
}

const NEXT: u32 = 0;
const PREVIOUS: u32 = 1;

/// A list is a head of two words and cells of two words in a ring. A head of zeros is empty.
impl<S: Deref<Target = [u32]>> Words<S> {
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
}

impl<S: DerefMut<Target = [u32]>> Words<S> {
    #[inline(always)]
    pub fn push(&mut self, list: u32, cell: u32) {
        let mut words = self.local();
        let tail = words.extend_to(list, cell, cell);
        words.write(cell, [list, tail]);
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
        self.local().close_gap(previous, next);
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
