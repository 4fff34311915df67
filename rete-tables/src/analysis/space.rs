//! The space of all inputs.
//!
//! An axis has a *point* for each position that some value has. So `<= 24` and `>= 25` leave a gap in a column of
//! decimals, and none in a column of integers.

use super::Example;
use crate::{
    input::Input,
    positions::{FIRST, NULL, Sets, Span, intersection, meeting, normalise},
    scale::Values,
    value::{Kind, days_between, numbers_between},
};

pub struct Axis<'a> {
    pub header: &'a str,
    input: &'a Input,
    values: &'a dyn Values,
    /// The position of each point.
    positions: Vec<u32>,
    /// The points of each different cell.
    sets: Sets,
}

pub struct Space<'a> {
    pub axes: Vec<Axis<'a>>,
    pub rows: u32,
}

/// A span of each axis.
pub type Region = Vec<Span>;

impl<'a> Axis<'a> {
    fn new(header: &'a str, input: &'a Input, values: &'a dyn Values) -> Self {
        let mut axis = Self { header, input, values, positions: Vec::new(), sets: Sets::new() };
        let mut points_below = Vec::new();
        for position in 0..=input.numbering.end() {
            points_below.push(axis.positions.len() as u32);
            if position < input.numbering.end() && input.allows(position) && axis.has_value(position) {
                axis.positions.push(position);
            }
        }
        let (mut set, point) = (Vec::new(), |position: u32| points_below[position as usize]);
        for cell in 0..input.sets.len() {
            set.extend(input.sets.get(cell).iter().map(|span| Span { start: point(span.start), end: point(span.end) }));
            normalise(&mut set);
            axis.sets.push(set.drain(..));
        }
        axis
    }

    fn has_value(&self, position: u32) -> bool {
        match position {
            ..NULL => false,
            NULL => self.input.traits.is_optional,
            FIRST.. => {
                self.input.numbering.rank(position).err().is_none_or(|above| self.between(position, above).is_some())
            }
        }
    }

    /// A value in the stretch below a rank, if there is one. Text is described and not made up.
    fn between(&self, position: u32, above: u32) -> Option<String> {
        let Input { spellings, numbering, traits, .. } = self.input;
        let spelling = |rank: u32| (rank < numbering.values).then(|| spellings.get(rank as usize));
        let is_there = |plain: &String| self.values.position_of(plain) == Some(position);
        // Without ranges, all the stretches have this position.
        let ranks = if numbering.has_ranges { above..=above } else { 0..=numbering.values };
        let mut stretches = ranks.rev().map(|rank| (rank.checked_sub(1).and_then(spelling), spelling(rank)));
        match traits.kind {
            Kind::Bool | Kind::Variant(_) => None,
            Kind::Integer | Kind::Fraction => {
                stretches.find_map(|(low, high)| numbers_between(low, high).find(is_there))
            }
            Kind::Date => stretches.find_map(|(low, high)| days_between(low, high).find(is_there)),
            Kind::Text if !numbering.has_ranges => Some("any other text".into()),
            Kind::Text => match stretches.next()? {
                (Some(low), _) => Some(format!("any text just after {low:?}")),
                (None, high) => high.filter(|high| !high.is_empty()).map(|high| format!("any text before {high:?}")),
            },
        }
    }

    fn describe(&self, position: u32) -> String {
        match position {
            NULL => "null".into(),
            position => match self.input.numbering.rank(position).map(|rank| self.input.spellings.get(rank as usize)) {
                Ok(text) if self.input.traits.kind == Kind::Text => format!("{text:?}"),
                Ok(plain) => plain.into(),
                Err(above) => self.between(position, above).expect("each point has a value"),
            },
        }
    }

    pub fn whole(&self) -> Span {
        Span { start: 0, end: self.positions.len() as u32 }
    }

    /// The points that a row's cell fits.
    #[inline]
    pub fn set(&self, row: u32) -> &[Span] {
        self.sets.get(self.input.cells[row as usize] as usize)
    }

    /// The spans of that cell which reach into another.
    #[inline]
    pub fn meeting(&self, row: u32, span: Span) -> &[Span] {
        meeting(self.set(row), span)
    }
}

impl<'a> Space<'a> {
    pub fn new(columns: impl Iterator<Item = (&'a str, &'a Input, &'a dyn Values)>, rows: usize) -> Self {
        let axes = columns.map(|(header, input, values)| Axis::new(header, input, values)).collect();
        Self { axes, rows: rows as u32 }
    }

    pub fn whole(&self) -> Region {
        self.axes.iter().map(Axis::whole).collect()
    }

    /// A column in which nothing fits a row.
    pub fn empty_axis(&self, row: u32) -> Option<&Axis<'a>> {
        self.axes.iter().find(|axis| axis.set(row).is_empty())
    }

    /// The rows that fit any input.
    pub fn live_rows(&self) -> Vec<u32> {
        (0..self.rows).filter(|&row| self.empty_axis(row).is_none()).collect()
    }

    pub fn fills(&self, row: u32, region: &[Span]) -> bool {
        self.axes.iter().zip(region).all(|(axis, &span)| matches!(axis.meeting(row, span), [own] if own.covers(span)))
    }

    /// For as many axes as two rows have one, a span that both fit.
    pub fn shared(&self, a: u32, b: u32) -> impl Iterator<Item = Span> {
        self.axes.iter().map_while(move |axis| intersection(axis.set(a), axis.set(b)).last())
    }

    /// The input in a region that makes the best example: with no `None`, and next to values that cells name.
    pub fn typical(&self, region: &[Span]) -> Region {
        let point = |(axis, span): (&Axis<'_>, &Span)| match axis.positions[span.start as usize] {
            ..=FIRST => span.end - 1,
            _ => span.start,
        };
        self.axes.iter().zip(region).map(point).map(Span::of).collect()
    }

    pub fn positions(&self, input: &[Span]) -> Vec<u32> {
        self.axes.iter().zip(input).map(|(axis, point)| axis.positions[point.start as usize]).collect()
    }

    /// An input, without the columns of which a region around it has every value.
    pub fn example(&self, input: &[Span], region: &[Span]) -> Example {
        let all = self.axes.iter().zip(self.positions(input)).zip(region);
        let named = all.filter(|((axis, _), span)| **span != axis.whole());
        Example(named.map(|((axis, position), _)| (axis.header.into(), axis.describe(position))).collect())
    }
}
