//! Chooses where to cut a region in two.

use super::space::{Region, Space};
use crate::positions::Span;

/// A cut is chosen by looking at about this many rows.
const SAMPLE: usize = 24;

/// A part of the space, with the rows that reach into it, in order.
pub struct Part {
    pub region: Region,
    pub rows: Vec<u32>,
}

impl Part {
    /// The two sides of the cut that leaves the fewest pairs of rows together. There is none if the rows that were
    /// sampled, which include the first, all fill the region.
    pub fn cut(&self, space: &Space<'_>) -> Option<[Self; 2]> {
        let sample = self.rows.iter().step_by(self.rows.len().div_ceil(SAMPLE));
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
