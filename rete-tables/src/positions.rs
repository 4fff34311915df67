//! Positions, and sets of them.
//!
//! The values that a column's cells name divide all other values into stretches that no cell can tell apart.
//! A *position* numbers one such value or stretch, so that a cell is a few spans of numbers whatever its type.

/// The position of a value that cannot be compared, such as NaN.
pub const INCOMPARABLE: u32 = 0;
/// The position of `None`.
pub const NULL: u32 = 1;
/// The first position of an ordinary value.
pub const FIRST: u32 = 2;

/// How a column numbers its values and stretches.
#[derive(Clone, Copy, Default)]
pub struct Numbering {
    /// How many different values its cells name.
    pub values: u32,
    /// Whether any cell has a range. If not, all the stretches share the position [`FIRST`].
    pub has_ranges: bool,
}

impl Numbering {
    /// The position of the value with this rank.
    #[inline]
    pub fn at(self, rank: u32) -> u32 {
        FIRST + 1 + (rank << u32::from(self.has_ranges))
    }

    /// The position of the stretch below the value with this rank.
    #[inline]
    pub fn below(self, rank: u32) -> u32 {
        FIRST + if self.has_ranges { 2 * rank } else { 0 }
    }

    /// The position after the last.
    pub fn end(self) -> u32 {
        self.at(self.values)
    }

    /// The inverse of `at`, or else of `below`, as a binary search gives it.
    pub fn rank(self, position: u32) -> Result<u32, u32> {
        match (position - FIRST, self.has_ranges) {
            (0, _) => Err(0),
            (offset, false) => Ok(offset - 1),
            (offset, true) if offset % 2 == 1 => Ok(offset / 2),
            (offset, true) => Err(offset / 2),
        }
    }
}

/// The positions from `start` up to, but without, `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn of(position: u32) -> Self {
        Self { start: position, end: position + 1 }
    }

    pub fn clip(self, other: Self) -> Self {
        Self { start: self.start.max(other.start), end: self.end.min(other.end) }
    }

    pub fn is_empty(self) -> bool {
        self.start >= self.end
    }

    pub fn covers(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }
}

/// Makes a *set* of spans: in order, none empty, and no two touching.
pub fn normalise(spans: &mut Vec<Span>) {
    spans.retain(|span| !span.is_empty());
    spans.sort_unstable();
    spans.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
}

/// The spans of a set that reach into another span.
#[inline]
pub fn meeting(set: &[Span], span: Span) -> &[Span] {
    let rest = &set[set.partition_point(|own| own.end <= span.start)..];
    &rest[..rest.partition_point(|own| own.start < span.end)]
}

pub fn contains(set: &[Span], position: u32) -> bool {
    !meeting(set, Span::of(position)).is_empty()
}

pub fn intersection<'a>(a: &'a [Span], b: &'a [Span]) -> impl Iterator<Item = Span> + 'a {
    let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    short.iter().flat_map(move |&span| meeting(long, span).iter().map(move |other| other.clip(span)))
}

/// All of `whole` that is not in a set.
pub fn complement(set: &[Span], whole: Span) -> Vec<Span> {
    let starts = [whole.start].into_iter().chain(set.iter().map(|span| span.end));
    let ends = set.iter().map(|span| span.start).chain([whole.end]);
    let mut rest = Vec::from_iter(starts.zip(ends).map(|(start, end)| Span { start, end }.clip(whole)));
    normalise(&mut rest);
    rest
}

/// Many sets in one allocation.
pub struct Sets {
    spans: Vec<Span>,
    starts: Vec<usize>,
}

impl Sets {
    pub fn new() -> Self {
        Self { spans: Vec::new(), starts: vec![0] }
    }

    pub fn push(&mut self, set: impl IntoIterator<Item = Span>) {
        self.spans.extend(set);
        self.starts.push(self.spans.len());
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline]
    pub fn get(&self, at: usize) -> &[Span] {
        &self.spans[self.starts[at]..self.starts[at + 1]]
    }
}
