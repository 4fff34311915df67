//! Dates as people write them. The plain spelling is `2024-01-31`.

use chrono::{Month, NaiveDate};

use super::text::unquote;
use crate::error::Quoted;

fn parts(date: &str) -> Option<[&str; 3]> {
    if date.len() == 8 && date.bytes().all(|byte| byte.is_ascii_digit()) {
        return Some([&date[..4], &date[4..6], &date[6..]]);
    }
    let mut parts =
        date.split(|letter: char| letter.is_whitespace() || "-/.,".contains(letter)).filter(|part| !part.is_empty());
    let found = [parts.next()?, parts.next()?, parts.next()?];
    parts.next().is_none().then_some(found)
}

/// Whether the day comes before the month, if the numbers alone show it.
fn is_day_first(first: &str, second: &str) -> Option<bool> {
    let [first, second] = [first.parse::<u8>().ok()?, second.parse().ok()?];
    ((first > 12) != (second > 12)).then_some(first > 12)
}

/// For each date in a cell that proves it, whether the day comes first.
pub fn proven_orders(cell: &str) -> impl Iterator<Item = bool> {
    let runs = cell.split(|letter: char| !letter.is_ascii_digit() && letter != '/' && letter != '-');
    runs.filter_map(parts)
        .filter(|[_, _, year]| year.len() == 4)
        .filter_map(|[first, second, _]| is_day_first(first, second))
}

/// The text within DMN's `date("…")` or `@"…"`.
pub fn in_literal(written: &str) -> Option<&str> {
    let call = || written.strip_prefix("date")?.trim_start().strip_prefix('(')?.strip_suffix(')');
    written.strip_prefix('@').or_else(call).map(str::trim)
}

/// The plain spelling of a date. `day_first` is what other cells of the column prove.
pub fn read(written: &str, day_first: Option<bool>) -> Result<String, String> {
    let literal = in_literal(written).unwrap_or(written);
    let date = unquote(literal)?.unwrap_or(literal.into());
    let midnights = [" 00:00:00", "T00:00:00", " 00:00", " 0:00"];
    let date = midnights.iter().find_map(|time| date.strip_suffix(time)).unwrap_or(&date);

    let no_date =
        || format!("{} is not a date with a full year and no time; write it as `2024-01-31`", Quoted(written));
    let is_name = |part: &str| part.starts_with(char::is_alphabetic);
    let [year, month, day] = match parts(date).ok_or_else(no_date)? {
        [year, month, day] if year.len() == 4 && !is_name(year) => [year, month, day],
        [_, _, year] if year.len() != 4 => return Err(no_date()),
        [month, day, year] if is_name(month) => [year, month, day],
        [day, month, year] if is_name(month) || date.contains('.') || day == month => [year, month, day],
        [first, second, year] => match is_day_first(first, second).or(day_first) {
            Some(true) => [year, second, first],
            Some(false) => [year, first, second],
            None => {
                return Err(format!(
                    "{} could have the day or the month first; write it as `2024-01-31`",
                    Quoted(written)
                ));
            }
        },
    };
    let month = month.parse().ok().or_else(|| Some(month.parse::<Month>().ok()?.number_from_month()));
    let date = || NaiveDate::from_ymd_opt(year.parse().ok()?, month?, day.parse().ok()?);
    date().map(|date| date.to_string()).ok_or_else(|| format!("{} is not a day of the calendar", Quoted(written)))
}

/// Dates that may lie between two. The column's type decides which of them do, and may have a time of day.
pub fn days_between(below: Option<&str>, above: Option<&str>) -> impl Iterator<Item = String> {
    let [below, above] = [below, above].map(|date| date?.parse::<NaiveDate>().ok());
    let days = [below.and_then(|day| day.succ_opt()), above.and_then(|day| day.pred_opt()), Some(NaiveDate::default())];
    days.into_iter().flatten().map(|day| day.to_string()).chain(below.map(|day| format!("{day}T12:00:00")))
}
