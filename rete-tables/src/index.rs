//! Finds the rows that fit, by intersecting a bit vector from each column.
//!
//! A vector of all rows for each position would take quadratic memory. So rows are cut into *blocks*, each with
//! vectors only for the positions at which its own cells begin or end. Up to 64 blocks make a *section*, in which one
//! word for each position says which blocks are worth a look.

use std::{array, iter, ops::Range};

use crate::{input::Input, positions::Span};

const WORDS: usize = 8;
const BLOCK: usize = 64 * WORDS;
const SECTION: usize = 64 * BLOCK;

/// A bit for each row of a block, in one cache line.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(align(64))]
struct Vector([u64; WORDS]);

/// Where one block's vector changes, among 64 places.
#[derive(Clone, Copy, Default)]
struct Changes {
    places: u64,
    /// The vector that holds before the first of those places.
    before: u32,
}

/// One column of a section.
struct Strip {
    /// The positions at which a cell of the section begins or ends. A *place* counts those up to a position.
    /// If the column has few positions, there is no list, and each position is its own place.
    edges: Option<Vec<u32>>,
    /// For each place, the blocks in which a cell fits.
    blocks: Vec<u64>,
    /// Says which vector holds, for each 64 places and within that for each block.
    /// It is empty if `vectors` has one for every place and block.
    changes: Vec<Changes>,
    vectors: Vec<Vector>,
}

struct Section {
    blocks: usize,
    strips: Vec<Strip>,
}

pub struct Index {
    rows: usize,
    sections: Vec<Section>,
}

impl Strip {
    fn new(input: &Input, rows: Range<usize>) -> Self {
        let ends = |row| input.set(row).iter().flat_map(|&Span { start, end }| [start, end]);
        let positions = input.numbering.end() as usize + 1;
        let flips = rows.clone().flat_map(ends).count();
        // A value makes two positions, so a table of one section needs no list.
        let edges = (positions > 64 + 2 * flips).then(|| {
            let mut edges = Vec::from_iter(rows.clone().flat_map(ends));
            edges.sort_unstable();
            edges.dedup();
            edges
        });
        let (places, blocks) = (edges.as_ref().map_or(positions, |edges| edges.len() + 1), rows.len().div_ceil(BLOCK));
        let changes = vec![Changes::default(); places.div_ceil(64) * blocks];
        let vectors = Vec::with_capacity(blocks + flips.min(places * blocks));
        let mut strip = Self { edges, blocks: vec![0; places], changes, vectors };

        for (block, first) in rows.clone().step_by(BLOCK).enumerate() {
            let own = (first..rows.end.min(first + BLOCK)).flat_map(|row| ends(row).map(move |end| (end, row - first)));
            let mut flips = Vec::from_iter(own);
            flips.sort_unstable_by_key(|&(position, _)| position);
            strip.add_block(block, blocks, &flips);
        }
        for place in 1..places {
            strip.blocks[place] ^= strip.blocks[place - 1];
        }
        // With few places there is room for a vector for each place and block. One place's are then side by side.
        if places <= BLOCK {
            let all = (0..places as u32).flat_map(|place| (0..blocks).map(move |block| (place, block)));
            strip.vectors = all.map(|(place, block)| *strip.vector(place, block, blocks)).collect();
            strip.changes = Vec::new();
        }
        strip.vectors.shrink_to_fit();
        strip
    }

    #[inline]
    fn vector(&self, place: u32, block: usize, blocks: usize) -> &Vector {
        &self.vectors[match self.changes.get(place as usize / 64 * blocks + block) {
            Some(changes) => (changes.before + (changes.places << (63 - place % 64)).count_ones()) as usize,
            None => place as usize * blocks + block,
        }]
    }

    /// Sweeps over the positions at which each row's bit flips. It leaves only the flips in `self.blocks`.
    fn add_block(&mut self, block: usize, blocks: usize, flips: &[(u32, usize)]) {
        let (mut vector, mut before) = (Vector::default(), self.vectors.len() as u32);
        self.vectors.push(vector);
        for flips in flips.chunk_by(|a, b| a.0 == b.0) {
            let (place, was_empty) = (self.place(flips[0].0) as usize, vector == Vector::default());
            flips.iter().for_each(|&(_, row)| vector.0[row / 64] ^= 1 << (row % 64));
            self.vectors.push(vector);
            self.changes[place / 64 * blocks + block].places |= 1 << (place % 64);
            self.blocks[place] ^= u64::from(was_empty != (vector == Vector::default())) << block;
        }
        for changes in self.changes.iter_mut().skip(block).step_by(blocks) {
            changes.before = before;
            before += changes.places.count_ones();
        }
    }

    #[inline]
    fn place(&self, position: u32) -> u32 {
        self.edges.as_ref().map_or(position, |edges| edges.partition_point(|&edge| edge <= position) as u32)
    }
}

impl Section {
    /// The blocks in which each column has a cell that fits. It notes the places, unless there are no such blocks.
    #[inline]
    fn blocks(&self, positions: &[u32], places: &mut [u32]) -> u64 {
        let mut blocks = u64::MAX >> (64 - self.blocks);
        for ((strip, &position), place) in self.strips.iter().zip(positions).zip(places) {
            *place = strip.place(position);
            blocks &= strip.blocks[*place as usize];
            if blocks == 0 {
                break;
            }
        }
        blocks
    }

    /// Sets `rows` to those of a block that fit, and says whether there are any.
    #[inline]
    fn intersect(&self, block: usize, places: &[u32], rows: &mut Vector) -> bool {
        let vectors = self.strips.iter().zip(places).map(|(strip, &place)| strip.vector(place, block, self.blocks));
        rows.0 = vectors.fold([u64::MAX; WORDS], |all, own| array::from_fn(|word| all[word] & own.0[word]));
        rows.0.iter().fold(0, |any, word| any | word) != 0
    }
}

impl Index {
    pub fn new(inputs: &[Input], rows: usize) -> Self {
        let section = |first: usize| {
            let own = first..rows.min(first + SECTION);
            let strips = inputs.iter().map(|input| Strip::new(input, own.clone())).collect();
            Section { blocks: own.len().div_ceil(BLOCK), strips }
        };
        Self { rows, sections: (0..rows).step_by(SECTION).map(section).collect() }
    }

    /// The first block from this one on that has rows which fit. It leaves those in `rows`.
    #[inline]
    fn next_block(&self, from: usize, positions: &[u32], places: &mut [u32], rows: &mut Vector) -> Option<usize> {
        let mut wanted = u64::MAX << (from % 64);
        for (at, section) in self.sections.iter().enumerate().skip(from / 64) {
            let mut blocks = section.blocks(positions, places) & std::mem::replace(&mut wanted, u64::MAX);
            while blocks != 0 {
                let block = take_lowest(&mut blocks);
                if section.intersect(block, places, rows) {
                    return Some(64 * at + block);
                }
            }
        }
        None
    }

    /// The first row that fits a position in each column. `places` is room for a number for each.
    #[inline]
    pub fn first(&self, positions: &[u32], places: &mut [u32]) -> Option<usize> {
        let mut rows = Vector::default();
        Some(BLOCK * self.next_block(0, positions, places, &mut rows)? + rows.take_lowest()?)
    }

    /// All the rows that fit, in order.
    #[inline]
    pub fn hits<P: AsRef<[u32]> + AsMut<[u32]> + Clone>(
        &self,
        positions: P,
    ) -> impl Iterator<Item = usize> + Clone + use<'_, P> {
        let (mut places, mut rows, mut next_block) = (positions.clone(), Vector::default(), 0);
        let all = iter::from_fn(move || {
            loop {
                if let Some(row) = rows.take_lowest() {
                    return Some(BLOCK * (next_block - 1) + row);
                }
                next_block = 1 + self.next_block(next_block, positions.as_ref(), places.as_mut(), &mut rows)?;
            }
        });
        // With no input columns, nothing clears the bits past the last row.
        all.take(self.rows)
    }
}

impl Vector {
    /// Clears the lowest bit and gives its number, with no branch on its word, which would be mispredicted.
    #[inline]
    fn take_lowest(&mut self) -> Option<usize> {
        let word = self.0.iter().rev().fold(0_u32, |words, &word| words << 1 | u32::from(word != 0)).trailing_zeros();
        Some(64 * word as usize + take_lowest(self.0.get_mut(word as usize)?))
    }
}

#[inline]
fn take_lowest(bits: &mut u64) -> usize {
    let lowest = bits.trailing_zeros();
    *bits &= *bits - 1;
    lowest as usize
}
