//! The grammar of an input cell: DMN's simple unary tests, with `!=` and `null`.

use std::ops::Bound::{self, Excluded, Included, Unbounded};

use crate::{
    error::Quoted,
    source::Notation,
    value::{Kind, Reader, is_dash, is_list, outside_quotes},
};

/// What a cell asks of a value. Values are the numbers that the caller gave them.
pub enum Test {
    Anything,
    OneOf(Vec<Item>),
    NoneOf(Vec<Item>),
}

#[derive(Clone, Copy)]
pub enum Item {
    /// `None` stands for `null`.
    Equal(Option<u32>),
    Unequal(Option<u32>),
    Range(Bound<u32>, Bound<u32>),
}

impl Test {
    pub fn items(&self) -> &[Item] {
        match self {
            Self::Anything => &[],
            Self::OneOf(items) | Self::NoneOf(items) => items,
        }
    }
}

/// Parses a cell. `number` is given each value in its plain spelling.
pub fn parse(cell: &str, reader: Reader, number: &mut dyn FnMut(&str) -> Result<u32, String>) -> Result<Test, String> {
    if cell.is_empty() || is_dash(cell) {
        return Ok(Test::Anything);
    }
    let mut parser = Parser { reader: reader.for_cell(cell), number, items: Vec::new() };
    let after_not = cell.split_at_checked(3).filter(|(word, _)| word.eq_ignore_ascii_case("not"));
    if let Some(rest) = after_not.and_then(|(_, rest)| rest.trim_start().strip_prefix('(')) {
        let unclosed = || format!("{} does not end with the `)` of its `not(`", Quoted(cell));
        parser.list(rest.strip_suffix(')').ok_or_else(unclosed)?)?;
        return Ok(Test::NoneOf(parser.items));
    }
    parser.list(cell)?;
    Ok(Test::OneOf(parser.items))
}

struct Parser<'a> {
    reader: Reader,
    number: &'a mut dyn FnMut(&str) -> Result<u32, String>,
    items: Vec<Item>,
}

impl Parser<'_> {
    fn list(&mut self, list: &str) -> Result<(), String> {
        let mut start = 0;
        for (at, letter) in outside_quotes(list) {
            if letter == ',' && !self.is_within_value(&list[..at], &list[at + 1..]) {
                self.item(list[start..at].trim())?;
                start = at + 1;
            }
        }
        self.item(list[start..].trim())
    }

    /// Whether a comma may belong to a value, as in `1,500` and `May 1, 2024`.
    fn is_within_value(&self, before: &str, after: &str) -> bool {
        let is_digit = |letter: char| letter.is_ascii_digit();
        match self.reader.kind {
            _ if self.reader.notation == Notation::Feel || !before.ends_with(is_digit) => false,
            Kind::Integer | Kind::Fraction => after.starts_with(is_digit),
            Kind::Date => {
                let (year, rest) = after.trim_start().split_at_checked(4).unwrap_or_default();
                year.parse::<u16>().is_ok()
                    && (rest.starts_with("..") || !rest.starts_with(|next| is_digit(next) || "-/.".contains(next)))
            }
            _ => false,
        }
    }

    fn item(&mut self, item: &str) -> Result<(), String> {
        let after = |signs: &[&str]| signs.iter().find_map(|sign| item.strip_prefix(sign)).map(str::trim_start);
        if after(&["=>", "=<", "=="]).is_some() {
            return Err(format!("{} is not a test; the signs are `< <= > >= = !=`", Quoted(item)));
        }
        let parsed = if let Some(value) = after(&["!=", "<>", "≠"]) {
            Item::Unequal(self.value_or_null(value)?)
        } else if let Some(value) = after(&["<=", "≤"]) {
            Item::Range(Unbounded, Included(self.value(value)?))
        } else if let Some(value) = after(&[">=", "≥"]) {
            Item::Range(Included(self.value(value)?), Unbounded)
        } else if let Some(value) = after(&["<"]) {
            Item::Range(Unbounded, Excluded(self.value(value)?))
        } else if let Some(value) = after(&[">"]) {
            Item::Range(Excluded(self.value(value)?), Unbounded)
        } else if let Some(value) = after(&["="]) {
            Item::Equal(self.value_or_null(value)?)
        } else if item.starts_with(['[', '(', ']']) {
            self.interval(item)?
        } else if self.reader.kind.is_number() && is_list(item) {
            return self.unspaced_numbers(item);
        } else {
            Item::Equal(self.value_or_null(item).map_err(|message| self.with_hint(message, item))?)
        };
        self.items.push(parsed);
        Ok(())
    }

    fn interval(&mut self, item: &str) -> Result<Item, String> {
        let malformed = || {
            let quotes = if self.reader.kind == Kind::Text { "; put text in double quotes" } else { "" };
            format!("{} is not a range such as `[1..5]` or `[1..5)`{quotes}", Quoted(item))
        };
        let inner = item[1..].strip_suffix([']', ')', '[']).ok_or_else(malformed)?;
        let (dots, _) = outside_quotes(inner).find(|&(at, _)| inner[at..].starts_with("..")).ok_or_else(malformed)?;
        let (low, high) = (&inner[..dots], &inner[dots + 2..]);
        if high.starts_with('.') {
            return Err(malformed());
        }
        let bound = |value, is_closed| if is_closed { Included(value) } else { Excluded(value) };
        let (low, high) = (self.value(low.trim())?, self.value(high.trim())?);
        Ok(Item::Range(bound(low, item.starts_with('[')), bound(high, item.ends_with(']'))))
    }

    /// Takes `1,2,3` as a list, unless it could as well be one number.
    fn unspaced_numbers(&mut self, item: &str) -> Result<(), String> {
        let has_thousands =
            item.split(',').skip(1).all(|group| group.split('.').next().is_some_and(|whole| whole.len() == 3));
        let has_decimals =
            self.reader.kind == Kind::Fraction && item.matches(',').count() == 1 && self.reader.operand(item).is_ok();
        if has_decimals || has_thousands && item.find(',') <= Some(3 + usize::from(item.starts_with('-'))) {
            let (list, number) = (item.replace(',', ", "), format!("= {item}"));
            return Err(format!(
                "{} could be a list or one number; write {} or {}",
                Quoted(item),
                Quoted(&list),
                Quoted(&number)
            ));
        }
        item.split(',').try_for_each(|value| self.item(value))
    }

    fn with_hint(&self, message: String, item: &str) -> String {
        let joins = |sign: &str| {
            item.split_once(sign)
                .is_some_and(|(low, high)| [low, high].iter().all(|end| self.reader.operand(end.trim()).is_ok()))
        };
        if ["..", " to ", " - ", "-", "–"].into_iter().any(joins) {
            message + "; write a range as `[1..5]`"
        } else {
            message
        }
    }

    fn value_or_null(&mut self, written: &str) -> Result<Option<u32>, String> {
        if written.eq_ignore_ascii_case("null") { Ok(None) } else { self.value(written).map(Some) }
    }

    fn value(&mut self, written: &str) -> Result<u32, String> {
        if written.eq_ignore_ascii_case("null") {
            return Err("nothing is less or more than `null`".into());
        }
        (self.number)(&self.reader.operand(written)?)
    }
}
