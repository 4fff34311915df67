//! Chooses where to cut a region in two.

use super::space::{Region, Space};
use crate::positions::Span;

/// So many rows are most often enough to choose a cut by.
pub const SAMPLE: usize = 24;

/// A part of the space, with the rows that reach into it, in order.
pub struct Part {
    pub region: Region,
    pub rows: Vec<u32>,
}

impl Part {
    /// The two sides of the cut that leaves the fewest pairs of rows together. It looks at the first row and
    /// at `most` in all, and finds no cut if those all fill the region.
    pub fn cut(&self, space: &Space<'_>, most: usize) -> Option<[Self; 2]> {
        // By the golden ratio, since a fixed step can fall in with a pattern in the rows.
        let scattered =
            |turn: usize| (u64::from((turn as u32).wrapping_mul(0x9E37_79B9)) * self.rows.len() as u64) >> 32;
        let place = |turn: usize| if most >= self.rows.len() { turn } else { scattered(turn) as usize };
        let sample = (0..most.min(self.rows.len())).map(|turn| &self.rows[place(turn)]);
        let (mut starts, mut ends, mut cuts) = (Vec::new(), Vec::new(), Vec::new());
        let mut best = None;
        for (at, (axis, &span)) in space.axes.iter().zip(&self.region).enumerate() {
            for spans in sample.clone().map(|&row| axis.meeting(row, span)) {
                starts.push(spans[0].start);
                ends.push(spans[spans.len() - 1].end);
                let Span { start, end } = spans[spans.len() / 2];
                cuts.extend([start, end].into_iter().filter(|&cut| span.start < cut && cut < span.end));
            }
            starts.sort_unstable();
            ends.sort_unstable();
            for cut in cuts.drain(..) {
                let below = starts.partition_point(|&start| start < cut);
                let above = ends.len() - ends.partition_point(|&end| end <= cut);
                let own = (below * below + above * above, at, cut);
                best = Some(best.unwrap_or(own).min(own));
            }
            starts.clear();
            ends.clear();
        }
        let (_, at, cut) = best?;
        let sides = [Span { end: cut, ..self.region[at] }, Span { start: cut, ..self.region[at] }];
        Some(sides.map(|side| {
            let mut region = self.region.clone();
            region[at] = side;
            let rows = self.rows.iter().copied().filter(|&row| !space.axes[at].meeting(row, side).is_empty());
            Self { region, rows: rows.collect() }
        }))
    }

    pub fn pairs(&self) -> u64 {
        (self.rows.len() as u64).pow(2) / 2
    }
}
