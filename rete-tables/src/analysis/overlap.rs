//! Finds rows that fit the same input.

use std::{collections::BTreeMap, ops::ControlFlow};

use super::{
    Example,
    cut::{Part, SAMPLE},
    space::Space,
};
use crate::positions::Span;

/// The search stops when this many rows overlap an earlier one.
const MOST: usize = 1_000;
/// So few rows are compared pair by pair.
const FEW: usize = 16;

/// Rows that overlap an earlier one of another class, each with that row and an input that fits both.
/// The flag says whether the search stopped early.
pub fn overlaps(space: &Space<'_>, class: &dyn Fn(u32) -> u32) -> (Vec<(u32, u32, Example)>, bool) {
    let mut search = Search { space, class, found: BTreeMap::new() };
    let stopped = search.run().is_break();
    let with_example = |(row, earlier)| {
        let shared = Vec::from_iter(space.shared(row, earlier));
        (row, earlier, space.example(&space.typical(&shared), &shared))
    };
    (search.found.into_iter().map(with_example).collect(), stopped)
}

struct Search<'a> {
    space: &'a Space<'a>,
    class: &'a dyn Fn(u32) -> u32,
    found: BTreeMap<u32, u32>,
}

impl Search<'_> {
    fn run(&mut self) -> ControlFlow<()> {
        let mut open = vec![Part { region: self.space.whole(), rows: self.space.live_rows() }];
        while let Some(part) = open.pop() {
            if part.rows.windows(2).all(|pair| (self.class)(pair[0]) == (self.class)(pair[1])) {
                continue;
            }
            let pays = |[below, above]: &[Part; 2]| 20 * (below.pairs() + above.pairs()) < 19 * part.pairs();
            // To look at every row costs far less than to compare all pairs.
            let mut samples = [SAMPLE, usize::MAX].into_iter().filter(|_| part.rows.len() > FEW);
            match samples.find_map(|most| part.cut(self.space, most).filter(pays)) {
                Some(sides) => open.extend(sides.into_iter().rev()),
                None => self.sweep(&self.best_spans(&part))?,
            }
        }
        ControlFlow::Continue(())
    }

    /// The spans of the rows, in order, on the axis where the fewest pairs of them meet. That serves where no cut
    /// does, as with long lists. If no axis helps, all rows get the same span.
    fn best_spans(&self, part: &Part) -> Vec<(Span, u32)> {
        let mut best = (part.pairs(), Vec::from_iter(part.rows.iter().map(|&row| (Span::of(0), row))));
        for (axis, &span) in self.space.axes.iter().zip(&part.region).take_while(|_| part.rows.len() > FEW) {
            let spans = part.rows.iter().flat_map(|&row| axis.meeting(row, span).iter().map(move |&own| (own, row)));
            let mut spans = Vec::from_iter(spans);
            spans.sort_unstable();
            let pairs = (0..spans.len()).map(|at| later_meeting(&spans, at) as u64).sum();
            if pairs < best.0 {
                best = (pairs, spans);
            }
        }
        best.1
    }

    fn sweep(&mut self, spans: &[(Span, u32)]) -> ControlFlow<()> {
        // A run of rows of one class is passed in one step.
        let mut run_ends = Vec::new();
        for run in spans.chunk_by(|a, b| (self.class)(a.1) == (self.class)(b.1)) {
            let end = run_ends.len() + run.len();
            run_ends.resize(end, end);
        }
        for (at, &(span, a)) in spans.iter().enumerate() {
            let mut next = at + 1;
            while let Some(&(_, b)) = spans.get(next).filter(|(other, _)| other.start < span.end) {
                let is_alike = (self.class)(a) == (self.class)(b);
                next = if is_alike { run_ends[next] } else { next + 1 };
                if !is_alike && self.space.shared(a, b).count() == self.space.axes.len() {
                    self.found.entry(a.max(b)).or_insert(a.min(b));
                    if self.found.len() == MOST {
                        return ControlFlow::Break(());
                    }
                }
            }
        }
        ControlFlow::Continue(())
    }
}

/// How many later spans meet one.
fn later_meeting(spans: &[(Span, u32)], at: usize) -> usize {
    spans[at + 1..].partition_point(|(other, _)| other.start < spans[at].0.end)
}
