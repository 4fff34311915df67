//! An input column, with each cell turned into a set of positions.

use std::ops::Bound::{Excluded, Included, Unbounded};

use foldhash::HashMap;

use crate::{
    cell::{self, Item, Test},
    columns::Traits,
    error::{Problems, Quoted},
    positions::{FIRST, INCOMPARABLE, NULL, Numbering, Sets, Span, complement, contains, normalise},
    scale::Values,
    source::{Column, Notation, Texts},
    value::{Kind, Reader},
};

pub struct Input {
    pub traits: Traits,
    pub numbering: Numbering,
    /// The plain spelling of each value that a cell names, by rank.
    pub spellings: Texts,
    /// What `-` fits.
    pub anything: Span,
    /// The values that DMN lists. A lookup takes any other as incomparable, which no cell of DMN fits.
    pub allowed: Option<Vec<Span>>,
    /// The positions of each different cell.
    pub sets: Sets,
    /// Which of those each row has.
    pub cells: Vec<u32>,
}

/// Numbers the values of a column as they are met.
struct Operands<'a> {
    values: &'a mut dyn Values,
    spellings: Texts,
    /// The first number of each string, by its lower case.
    strings: HashMap<String, u32>,
}

impl Operands<'_> {
    fn number(&mut self, plain: &str) -> Result<u32, String> {
        self.values.add(plain)?;
        self.spellings.push(plain);
        Ok(self.spellings.len() as u32 - 1)
    }

    /// Refuses `ny` beside `NY`, since one of them would most likely match nothing.
    fn check_case(&mut self, number: u32) -> Result<u32, String> {
        let text = self.spellings.get(number as usize);
        let first = self.spellings.get(*self.strings.entry(text.to_lowercase()).or_insert(number) as usize);
        let advice = "letter case matters here, so make them alike, or put one in double quotes if both are meant";
        if first == text {
            Ok(number)
        } else {
            Err(format!("{} is also written {}; {advice}", Quoted(text), Quoted(first)))
        }
    }

    fn are_uneven_numbers(&self, ends: [u32; 2]) -> bool {
        let [low, high] = ends.map(|end| self.spellings.get(end as usize));
        low.len() != high.len() && low.chars().chain(high.chars()).all(|letter| letter.is_ascii_digit())
    }

    fn test(&mut self, cell: &str, reader: Reader, traits: Traits) -> Result<Test, String> {
        let is_bare_text = traits.kind == Kind::Text && !cell.contains(['"', '“', '”']);
        let mut number =
            |plain: &str| self.number(plain).and_then(|own| if is_bare_text { self.check_case(own) } else { Ok(own) });
        let test = cell::parse(cell, reader, &mut number)?;
        // A DMN model does not know the field's type.
        let may_be_null = traits.is_optional || reader.notation == Notation::Feel;
        for item in test.items() {
            match item {
                Item::Range(..) if !traits.is_ordered => {
                    return Err(format!("{} is a range, and these values have no order; list them", Quoted(cell)));
                }
                Item::Range(Included(low) | Excluded(low), Included(high) | Excluded(high))
                    if traits.kind == Kind::Text && self.are_uneven_numbers([*low, *high]) =>
                {
                    return Err(
                        "this column holds text, which is compared letter by letter; give both ends as many digits"
                            .into(),
                    );
                }
                Item::Equal(None) | Item::Unequal(None) if !may_be_null => {
                    return Err("this column always has a value, so it is never `null`; `-` fits anything".into());
                }
                _ => {}
            }
        }
        Ok(test)
    }
}

impl Input {
    /// Reads a column's cells, and gives the values that they name to `values`.
    pub fn new(
        column: &Column,
        rows: &[u32],
        reader: Reader,
        traits: Traits,
        values: &mut dyn Values,
        problems: &mut Problems,
    ) -> Self {
        let mut operands = Operands { values, strings: HashMap::default(), spellings: Texts::default() };
        traits.kind.all_values().into_iter().flatten().for_each(|value| drop(operands.number(value)));

        // The first test is of the values that the column allows.
        let mut tests = vec![operands.test(column.values.as_deref().unwrap_or_default(), reader, traits)];
        let mut known = HashMap::default();
        let cells = Vec::from_iter(column.cells.iter().map(|cell| {
            *known.entry(cell).or_insert_with(|| {
                tests.push(operands.test(cell, reader, traits));
                tests.len() as u32 - 1
            })
        }));

        let has_ranges = tests.iter().flatten().flat_map(Test::items).any(|item| matches!(item, Item::Range(..)));
        let ranks = operands.values.rank(has_ranges);
        let numbering = Numbering { values: ranks.iter().max().map_or(0, |last| last + 1), has_ranges };
        let mut by_rank = vec![""; numbering.values as usize];
        ranks.iter().zip(operands.spellings.iter()).for_each(|(&rank, plain)| by_rank[rank as usize] = plain);

        let (mut sets, mut errors) = (Sets::new(), HashMap::default());
        // DMN's `-` stands for any value, and a sheet's for anything at all.
        let start = if reader.notation == Notation::Feel { FIRST } else { INCOMPARABLE };
        let (mut anything, mut allowed) = (Span { start, end: numbering.end() }, None);
        for (at, test) in (0..).zip(tests) {
            let set = test.and_then(|test| positions(&test, numbering, &ranks, reader.notation));
            let set = set.map_err(|message| errors.insert(at, message)).ok().flatten();
            if let (0, Some(set)) = (at, &set) {
                anything.start = if contains(set, NULL) { NULL } else { FIRST };
                allowed = Some(set.clone());
            }
            sets.push(set.as_deref().unwrap_or(&[anything]).iter().copied());
        }

        errors.get(&0).into_iter().for_each(|message| problems.add_to_values(&column.header, message));
        for (cell, &row) in cells.iter().zip(rows) {
            errors.get(cell).into_iter().for_each(|message| problems.add(Some(row), Some(&column.header), message));
        }
        Self { traits, numbering, spellings: by_rank.into_iter().collect(), anything, allowed, sets, cells }
    }

    pub fn allows(&self, position: u32) -> bool {
        self.allowed.as_ref().is_none_or(|allowed| contains(allowed, position))
    }

    /// The positions that a row's cell fits.
    #[inline]
    pub fn set(&self, row: usize) -> &[Span] {
        self.sets.get(self.cells[row] as usize)
    }
}

/// The positions that pass a test, unless it is `-`.
fn positions(
    test: &Test,
    numbering: Numbering,
    ranks: &[u32],
    notation: Notation,
) -> Result<Option<Vec<Span>>, String> {
    let (values, at) = (Span { start: FIRST, end: numbering.end() }, |value: u32| numbering.at(ranks[value as usize]));
    let mut set = Vec::new();
    for &item in test.items() {
        match item {
            Item::Equal(value) => set.push(Span::of(value.map_or(NULL, at))),
            Item::Unequal(value) => set.extend(complement(&[Span::of(value.map_or(NULL, at))], values)),
            Item::Range(Included(low) | Excluded(low), Included(high) | Excluded(high)) if at(low) > at(high) => {
                return Err("this range runs backwards; write the lower end first".into());
            }
            Item::Range(low, high) => {
                let start = match low.map(at) {
                    Included(low) => low,
                    Excluded(low) => low + 1,
                    Unbounded => values.start,
                };
                let end = match high.map(at) {
                    Included(high) => high + 1,
                    Excluded(high) => high,
                    Unbounded => values.end,
                };
                set.push(Span { start, end });
            }
        }
    }
    normalise(&mut set);
    Ok(match test {
        Test::OneOf(items)
            if notation != Notation::Feel
                && items.iter().filter(|item| !matches!(item, Item::Equal(None))).count() > 1
                && set.iter().any(|span| span.covers(values)) =>
        {
            return Err(
                "a comma means \"or\", so this fits every value; write `[1..5]` for a range, or `not(a, b)`".into()
            );
        }
        Test::Anything => None,
        Test::OneOf(_) => Some(set),
        Test::NoneOf(_) => Some(complement(&set, values)),
    })
}
