//! Finds the inputs that no row fits, and the rows that win for no input.

use super::{
    Warning,
    cut::Part,
    space::{Region, Space},
};
use crate::{index::Index, positions::Span};

const MOST_GAPS: usize = 20;
/// The search may look at this many cells, and at this many more for each cell of the table.
const BUDGET: [usize; 2] = [2_000_000, 100];

/// The warnings about a table whose rows have these numbers. If `hides_rows`, only the first row that fits wins.
pub fn coverage(space: &Space<'_>, index: &Index, numbers: &[u32], seeks_gaps: bool, hides_rows: bool) -> Vec<Warning> {
    let live = space.live_rows();
    let mut may_win = vec![!hides_rows; numbers.len()];
    let mut gaps: Vec<Region> = Vec::new();
    let mut budget = BUDGET[0] + BUDGET[1] * live.len() * space.axes.len();
    let mut open = vec![Part { region: space.whole(), rows: live.clone() }];
    open.retain(|part| part.region.iter().all(|span| span.start < span.end));

    while budget > 0
        && let Some(mut part) = open.pop()
    {
        budget = budget.saturating_sub((1 + part.rows.len()) * space.axes.len());
        let seeks_gaps = seeks_gaps && gaps.len() <= MOST_GAPS;
        let Some(&first) = part.rows.first() else {
            let is_known = |gap: &Region| gap.iter().zip(&part.region).all(|(gap, &own)| gap.covers(own));
            if seeks_gaps && !gaps.iter().any(is_known) {
                gaps.push(widen(space, &live, part.region));
            }
            continue;
        };
        may_win[first as usize] = true;
        let filler = part.rows.iter().position(|&row| space.fills(row, &part.region));
        part.rows.truncate(filler.map_or(usize::MAX, |at| at + 1));
        if seeks_gaps && filler.is_none() || part.rows.iter().any(|&row| !may_win[row as usize]) {
            open.extend(part.cut(space).expect("the first row does not fill the region").into_iter().rev());
        }
    }
    open.iter().flat_map(|part| &part.rows).for_each(|&row| may_win[row as usize] = true);

    let mut warnings = Vec::from_iter(gaps.iter().take(MOST_GAPS).map(|gap| Warning::Gap(space.example(gap))));
    warnings.extend((gaps.len() > MOST_GAPS).then_some(Warning::MoreGaps));
    let mut by_number = Vec::from_iter(0..space.rows);
    by_number.sort_by_key(|&row| numbers[row as usize]);
    for row in by_number {
        let number = numbers[row as usize];
        if let Some(axis) = space.empty_axis(row) {
            warnings.push(Warning::NeverFits { row: number, header: axis.header.into() });
        } else if !may_win[row as usize] {
            let input = Vec::from_iter(space.shared(row, row));
            let winner = index.hits(space.positions(&input)).next().expect("the row itself fits");
            // A column that this row leaves open may still decide the winner.
            let example =
                space.example_where(&input, |at| space.axes[at].set(winner as u32) != [space.axes[at].whole()]);
            warnings.push(Warning::NeverWins { row: number, example, winner: numbers[winner] });
        }
    }
    warnings.extend((!open.is_empty()).then_some(Warning::Unfinished));
    warnings
}

/// Grows an empty region as far as it stays empty, so that a gap which was cut up is reported once.
fn widen(space: &Space<'_>, rows: &[u32], mut gap: Region) -> Region {
    for (at, axis) in space.axes.iter().enumerate() {
        let is_in_line = |&&row: &&u32| {
            (0..gap.len()).all(|other| other == at || !space.axes[other].meeting(row, gap[other]).is_empty())
        };
        gap[at] = rows.iter().filter(is_in_line).flat_map(|&row| axis.set(row)).fold(axis.whole(), |free, taken| {
            free.clip(if taken.end <= gap[at].start {
                Span { start: taken.end, ..free }
            } else {
                Span { end: taken.start, ..free }
            })
        });
    }
    gap
}
