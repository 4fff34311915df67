//! Finds the rows that fit, by intersecting a bit vector from each column.
//!
//! A vector of all rows for each position would take quadratic memory. So rows are cut into *blocks*, each with
//! vectors only for the positions at which its own cells begin or end. Up to 64 blocks make a *section*, in which one
//! word for each position says which blocks are worth a look.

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
    /// For each 64 places, and within that for each block.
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
    fn new(input: &Input, rows: std::ops::Range<usize>) -> Self {
        let ends = |row| input.set(row).iter().flat_map(|&Span { start, end }| [start, end]);
        let positions = input.numbering.end() as usize + 1;
        let edges = (positions > 2 * rows.clone().flat_map(ends).count()).then(|| {
            let mut edges = Vec::from_iter(rows.clone().flat_map(ends));
            edges.sort_unstable();
            edges.dedup();
            edges
        });
        let (places, blocks) = (edges.as_ref().map_or(positions, |edges| edges.len() + 1), rows.len().div_ceil(BLOCK));
        let changes = vec![Changes::default(); places.div_ceil(64) * blocks];
        let mut strip = Self { edges, blocks: vec![0; places], changes, vectors: Vec::new() };

        for (block, first) in rows.clone().step_by(BLOCK).enumerate() {
            let own = (first..rows.end.min(first + BLOCK)).flat_map(|row| ends(row).map(move |end| (end, row - first)));
            let mut flips = Vec::from_iter(own);
            flips.sort_unstable_by_key(|&(position, _)| position);
            strip.add_block(block, blocks, &flips);
        }
        for place in 1..places {
            strip.blocks[place] ^= strip.blocks[place - 1];
        }
        strip.vectors.shrink_to_fit();
        strip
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

    #[inline]
    fn rows(&self, block: usize, places: &[u32]) -> [u64; WORDS] {
        let mut rows = [u64::MAX; WORDS];
        for (strip, &place) in self.strips.iter().zip(places) {
            let changes = strip.changes[place as usize / 64 * self.blocks + block];
            let vector = changes.before + (changes.places << (63 - place % 64)).count_ones();
            rows.iter_mut().zip(&strip.vectors[vector as usize].0).for_each(|(row, fitting)| *row &= fitting);
        }
        rows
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

    /// The rows that fit a position in each column, in order.
    #[inline]
    pub fn hits<P: Clone>(&self, positions: P) -> Hits<'_, P> {
        Hits {
            index: self,
            places: positions.clone(),
            positions,
            sections: 0,
            blocks: 0,
            first: 0,
            rows: [0; WORDS],
            word: WORDS,
        }
    }
}

/// A search under way. Each set of bits has lost those that were visited.
#[derive(Clone)]
pub struct Hits<'a, P> {
    index: &'a Index,
    positions: P,
    places: P,
    /// How many sections have been entered.
    sections: usize,
    blocks: u64,
    /// The first row of the block.
    first: usize,
    rows: [u64; WORDS],
    word: usize,
}

impl<P: AsRef<[u32]> + AsMut<[u32]>> Iterator for Hits<'_, P> {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        loop {
            while let Some(bits) = self.rows.get_mut(self.word) {
                if *bits != 0 {
                    // With no input columns, nothing clears the bits past the last row.
                    return Some(self.first + 64 * self.word + take_lowest(bits)).filter(|&row| row < self.index.rows);
                }
                self.word += 1;
            }
            while self.blocks == 0 {
                self.blocks =
                    self.index.sections.get(self.sections)?.blocks(self.positions.as_ref(), self.places.as_mut());
                self.sections += 1;
            }
            let (section, block) = (self.sections - 1, take_lowest(&mut self.blocks));
            let rows = self.index.sections[section].rows(block, self.places.as_ref());
            if rows != [0; WORDS] {
                (self.first, self.rows, self.word) = (section * SECTION + block * BLOCK, rows, 0);
            }
        }
    }
}

#[inline]
fn take_lowest(bits: &mut u64) -> usize {
    let lowest = bits.trailing_zeros();
    *bits &= *bits - 1;
    lowest as usize
}
