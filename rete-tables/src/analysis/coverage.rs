//! Finds the inputs that no row fits, and the rows that win for no input.

use super::{
    Warning,
    cut::{Part, SAMPLE},
    space::{Region, Space},
};
use crate::{index::Index, positions::Span};

const MOST_GAPS: usize = 20;
/// The search may look at this many cells, and at this many more for each cell of the table.
const BUDGET: usize = 2_000_000;
const BUDGET_PER_CELL: usize = 100;

/// The warnings about a table whose rows have these numbers. If `hides_rows`, only the first row that fits wins.
pub fn coverage(space: &Space<'_>, index: &Index, numbers: &[u32], seeks_gaps: bool, hides_rows: bool) -> Vec<Warning> {
    let live = space.live_rows();
    let mut may_win = vec![!hides_rows; numbers.len()];
    let (mut gaps, mut warnings) = (Vec::new(), Vec::new());
    let mut budget = BUDGET + BUDGET_PER_CELL * live.len() * space.axes.len();
    let mut open = vec![Part { region: space.whole(), rows: live.clone() }];
    open.retain(|part| part.region.iter().all(|span| !span.is_empty()));

    while budget > 0
        && let Some(mut part) = open.pop()
    {
        budget = budget.saturating_sub((1 + part.rows.len()) * space.axes.len());
        let seeks_gaps = seeks_gaps && gaps.len() <= MOST_GAPS;
        let Some(&first) = part.rows.first() else {
            let is_known = |gap: &Region| gap.iter().zip(&part.region).all(|(gap, &own)| !gap.clip(own).is_empty());
            if seeks_gaps && !gaps.iter().any(is_known) {
                let input = space.typical(&part.region);
                let gap = widen(space, &live, input.clone());
                warnings.push(if gaps.len() < MOST_GAPS {
                    Warning::Gap(space.example(&input, &gap))
                } else {
                    Warning::MoreGaps
                });
                gaps.push(gap);
            }
            continue;
        };
        may_win[first as usize] = true;
        let filler = part.rows.iter().position(|&row| space.fills(row, &part.region));
        part.rows.truncate(filler.map_or(usize::MAX, |at| at + 1));
        if seeks_gaps && filler.is_none() || part.rows.iter().any(|&row| !may_win[row as usize]) {
            open.extend(part.cut(space, SAMPLE).expect("the first row does not fill the region").into_iter().rev());
        }
    }
    open.iter().flat_map(|part| &part.rows).for_each(|&row| may_win[row as usize] = true);

    let mut by_number = Vec::from_iter(0..space.rows);
    by_number.sort_by_key(|&row| numbers[row as usize]);
    for row in by_number {
        let number = numbers[row as usize];
        if let Some(axis) = space.empty_axis(row) {
            warnings.push(Warning::NeverFits { row: number, header: axis.header.into() });
        } else if !may_win[row as usize] {
            let input = space.typical(&Vec::from_iter(space.shared(row, row)));
            let winner = index.hits(space.positions(&input)).next().expect("the row itself fits");
            // A column that this row leaves open may still decide the winner.
            let example = space.example(&input, &input);
            warnings.push(Warning::NeverWins { row: number, example, winner: numbers[winner] });
        }
    }
    warnings.extend((!open.is_empty()).then_some(Warning::Unfinished));
    warnings
}

/// A large empty region around an input that no row fits, so that a gap which was cut up is reported once.
fn widen(space: &Space<'_>, rows: &[u32], mut gap: Region) -> Region {
    // The columns that do not matter at all go first, which keeps the example short.
    for must_be_whole in [true, false] {
        for (at, axis) in space.axes.iter().enumerate() {
            let meets = |row, other: usize| other == at || !space.axes[other].meeting(row, gap[other]).is_empty();
            let in_line = rows.iter().filter(|&&row| (0..gap.len()).all(|other| meets(row, other)));
            let free = in_line.flat_map(|&row| axis.set(row)).fold(axis.whole(), |free, taken| {
                let is_below = taken.end <= gap[at].start;
                free.clip(if is_below { Span { start: taken.end, ..free } } else { Span { end: taken.start, ..free } })
            });
            if free == axis.whole() || !must_be_whole {
                gap[at] = free;
            }
        }
    }
    gap
}
