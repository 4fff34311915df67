//! Numbers as people write them: with either decimal mark, groups of thousands, and signs of currency or percent.

use std::borrow::Cow;

use rust_decimal::Decimal;

use crate::error::Quoted;

/// What is known of how a column writes its numbers.
#[derive(Clone, Copy)]
pub struct Style {
    pub is_integer: bool,
    /// Whether a program wrote the number, with a decimal point and no groups.
    pub is_exact: bool,
    /// Whether the header says that the numbers are percentages.
    pub is_percent: bool,
    /// The decimal mark that other cells prove.
    pub mark: Option<char>,
    /// Whether anything about the file suggests decimal commas.
    pub may_have_commas: bool,
    /// Whether the kind of file is one that has decimal points.
    pub has_points: bool,
    /// Whether any cell of the column has a percent sign.
    pub has_percent_signs: bool,
}

enum Mark {
    Absent,
    Known(char),
    /// As in `1,234`, where it may also group thousands.
    Doubtful(char),
}

fn other(mark: char) -> char {
    if mark == '.' { ',' } else { '.' }
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

fn begins_groups(digits: &str) -> bool {
    (1..=3).contains(&digits.len()) && !digits.starts_with('0') && is_digits(digits)
}

fn mark_of(number: &str) -> Mark {
    let Some(at) = number.rfind(['.', ',']) else { return Mark::Absent };
    let (before, last, after) = (&number[..at], char::from(number.as_bytes()[at]), &number[at + 1..]);
    match before.contains(last) {
        true => Mark::Known(other(last)),
        false if after.len() == 3 && begins_groups(before) => Mark::Doubtful(last),
        false => Mark::Known(last),
    }
}

/// Whether a number has only an optional minus, digits and a decimal point.
pub fn is_plain(text: &str) -> bool {
    let digits = text.strip_prefix('-').unwrap_or(text);
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, "0"));
    [whole, fraction].iter().all(|part| !part.is_empty() && is_digits(part))
}

/// Whether text such as `1,2,3` makes sense as a list. In `25,000` the second item would begin with a zero.
pub fn is_list(text: &str) -> bool {
    let is_padded = |item: &str| item.starts_with('0') && item.as_bytes().get(1).is_some_and(u8::is_ascii_digit);
    text.contains(',') && text.split(',').all(|item| is_plain(item) && !is_padded(item))
}

/// The decimal marks that the numbers in a cell prove. In a test with no sign or range, `1,2` may be a list.
pub fn proven_marks(cell: &str, is_test: bool, is_integer: bool) -> impl Iterator<Item = char> {
    let may_be_list =
        is_integer || is_test && !cell.contains(|sign| "<>=≤≥≠%$€£¥".contains(sign)) && !cell.contains("..");
    let runs = cell.split(|letter: char| !letter.is_ascii_digit() && letter != '.' && letter != ',');
    let numbers = runs.flat_map(|run| run.split("..")).map(|number| number.trim_matches(','));
    let sure = numbers.filter(move |number| !(is_list(number) && (may_be_list || number.matches(',').count() > 1)));
    sure.filter_map(|number| if let Mark::Known(mark) = mark_of(number) { Some(mark) } else { None })
}

impl Style {
    /// The plain spelling of a number.
    pub fn read(self, written: &str) -> Result<Cow<'_, str>, String> {
        if !written.is_empty() && is_digits(written) && !self.has_percent_signs {
            return Ok(written.into());
        }
        let is_currency = |letter: char| letter.is_whitespace() || "$€£¥".contains(letter);
        let percentage = written.strip_suffix('%');
        let signed = percentage.unwrap_or(written).trim_matches(is_currency);
        let (sign, unsigned) = match signed.strip_prefix(['-', '−']) {
            Some(rest) => ("-", rest),
            None => ("", signed.strip_prefix('+').unwrap_or(signed)),
        };
        let unsigned = unsigned.trim_start_matches(is_currency);
        let (number, exponent) = unsigned.split_at(unsigned.find(['e', 'E']).unwrap_or(unsigned.len()));

        let mark = match mark_of(number) {
            Mark::Absent => '.',
            Mark::Doubtful(_) if self.is_exact => '.',
            Mark::Known(mark) => mark,
            Mark::Doubtful(mark) => self.settle(mark, written).ok_or_else(|| doubt(written, number, mark))?,
        };
        let (whole, fraction) = number.split_once(mark).unwrap_or((number, ""));
        let separators = [other(mark), ' ', '\u{a0}', '\u{202f}', '\'', '’', '_'];
        let mut groups = whole.split(separators);
        let is_whole_sound = is_digits(whole)
            || groups.next().is_some_and(begins_groups) && groups.all(|group| group.len() == 3 && is_digits(group));
        let is_exponent_sound = exponent.is_empty() || exponent[1..].parse::<i16>().is_ok();
        if !is_whole_sound || !is_digits(fraction) || !is_exponent_sound || whole.is_empty() && fraction.is_empty() {
            return Err(format!("{} is not a number", Quoted(written)));
        }
        if percentage.is_some() && !self.is_percent {
            return Err(format!(
                "{} has a percent sign, and could mean that number or a hundredth of it; write the number that is \
                 meant, or end the header with `(%)` if 5% means 5",
                Quoted(written)
            ));
        }
        // A cell that loses its format shows a hundredth of what it did.
        if percentage.is_none() && self.has_percent_signs && number.contains(|digit| matches!(digit, '1'..='9')) {
            return Err(format!("{} has no percent sign, and other cells of its column do", Quoted(written)));
        }
        // A spreadsheet writes a long whole number as `1.23457E+11`, and has then lost its last digits.
        if self.is_integer && (!exponent.is_empty() || fraction.bytes().any(|digit| digit != b'0')) {
            return Err(format!("{} is not a whole number written in full", Quoted(written)));
        }
        let mut plain = String::from(sign);
        plain.extend(if whole.is_empty() { "0" } else { whole }.chars().filter(char::is_ascii_digit));
        if !self.is_integer && !fraction.is_empty() {
            plain.extend([".", fraction]);
        }
        Ok((plain + exponent).into())
    }

    /// The decimal mark of a number that has this one before its last three digits.
    fn settle(self, doubtful: char, written: &str) -> Option<char> {
        let is_usual = !self.may_have_commas
            && if doubtful == ',' {
                self.is_integer || written.contains(['$', '£'])
            } else {
                self.has_points && !written.contains('€')
            };
        // Nobody writes 25 as `25.000`, so in a column of integers that is a mistake about the marks.
        self.mark.or(is_usual.then_some('.')).filter(|&mark| !self.is_integer || mark != doubtful)
    }
}

fn doubt(written: &str, number: &str, mark: char) -> String {
    let (whole, short) = (number.replace(mark, ""), number.trim_end_matches('0').trim_end_matches(mark));
    let decimal = if short == number {
        format!("{} with four decimals", Quoted(&format!("{number}0")))
    } else {
        Quoted(short).to_string()
    };
    format!("{} could have thousands or decimals; write {}, or {decimal}", Quoted(written), Quoted(&whole))
}

/// Numbers that may lie between two, the roundest first. The column's type decides which of them do.
pub fn numbers_between(below: Option<&str>, above: Option<&str>) -> impl Iterator<Item = String> {
    // For a type that refuses what lies far from the ends, as one for a probability does.
    const STEP: Decimal = Decimal::from_parts(1, 0, 0, false, 4);
    type Guess = fn(Option<&str>, Option<&str>) -> Option<String>;
    fn parse<T: std::str::FromStr>(text: Option<&str>) -> Option<T> {
        text?.parse().ok()
    }
    let guesses: [Guess; 11] = [
        |below, _| Some(parse::<i128>(below)?.checked_add(1)?.to_string()),
        |_, above| Some(parse::<i128>(above)?.checked_sub(1)?.to_string()),
        |below, _| Some(parse::<Decimal>(below)?.floor().checked_add(Decimal::ONE)?.to_string()),
        |_, above| Some(parse::<Decimal>(above)?.ceil().checked_sub(Decimal::ONE)?.to_string()),
        |below, above| {
            Some((parse::<Decimal>(below)?.checked_add(parse(above)?)? / Decimal::TWO).normalize().to_string())
        },
        |below, _| Some(parse::<Decimal>(below)?.checked_add(STEP)?.to_string()),
        |_, above| Some(parse::<Decimal>(above)?.checked_sub(STEP)?.to_string()),
        |below, _| Some(parse::<u128>(below)?.checked_add(1)?.to_string()),
        |below, above| Some(parse::<f64>(below)?.midpoint(parse(above).unwrap_or(f32::MAX.into())).to_string()),
        |_, above| Some(parse::<f64>(above)?.midpoint(f32::MIN.into()).to_string()),
        |_, _| Some("0".into()),
    ];
    guesses.into_iter().filter_map(move |guess| guess(below, above))
}
