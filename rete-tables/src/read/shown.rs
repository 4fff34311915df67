//! The text that a workbook's cell shows, without its colours, currency and groups of thousands.

use calamine::DataRef;
use rust_decimal::{Decimal, RoundingStrategy};

use crate::value::is_plain;

/// The days up to the year 10000, where a spreadsheet's dates end.
const DAYS: f64 = 2_958_466.0;
/// Text of a format that changes what a number means as a test, as in `>= 700` and `700+`.
const SIGNS: &str = "<>=≤≥+";

/// `format` is the code of the cell's number format, such as `#,##0.00`.
pub fn shown(value: &DataRef<'_>, format: &str) -> String {
    match value {
        DataRef::Empty => String::new(),
        DataRef::Int(value) => number(*value as f64, format),
        DataRef::Float(value) => number(*value, format),
        DataRef::String(text) => typed(text),
        DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.clone(),
        DataRef::SharedString(text) => typed(text),
        DataRef::Bool(value) => value.to_string(),
        DataRef::Error(error) => error.to_string(),
        DataRef::DateTime(time) if !(0.0..DAYS).contains(&time.as_f64()) => "####".into(),
        DataRef::DateTime(time) => {
            let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
            let (date, clock) =
                (format!("{year:04}-{month:02}-{day:02}"), format!("{hour:02}:{minute:02}:{second:02}"));
            match symbols(format).to_lowercase() {
                format if !format.contains(['h', 's']) => date,
                format if format.contains(['d', 'y']) => format!("{date}T{clock}"),
                _ => clock,
            }
        }
    }
}

/// Text such as `2.000` may have thousands. In quotes it does not pass for a stored number, and is the same text.
fn typed(text: &str) -> String {
    if is_plain(text.trim().trim_end_matches('%')) && text.contains('.') {
        format!("\"{}\"", text.trim())
    } else {
        text.into()
    }
}

/// The first section of a format, without colours, padding and words.
fn symbols(format: &str) -> String {
    let (mut letters, mut symbols, mut is_conditional) = (format.chars(), String::new(), false);
    let signs = |text: String| {
        if text.chars().all(|own| SIGNS.contains(own) || "- ".contains(own)) { text } else { String::new() }
    };
    while let Some(letter) = letters.next() {
        match letter {
            ';' if !is_conditional => break,
            '"' => symbols += &signs(letters.by_ref().take_while(|&end| end != '"').collect()),
            '\\' => symbols += &signs(letters.next().into_iter().collect()),
            '[' => {
                is_conditional |= letters.as_str().starts_with(['<', '>', '=']);
                letters.find(|&end| end == ']');
            }
            '_' | '*' => _ = letters.next(),
            _ => symbols.push(letter),
        }
    }
    // With a condition to choose the section, the value is taken as it is stored. A sign then follows it, and is refused.
    symbols.retain(|own| !is_conditional || own == '%' || SIGNS.contains(own));
    symbols
}

fn number(value: f64, format: &str) -> String {
    let symbols = symbols(format).replace("E+", "E").replace("e+", "E");
    let (before, after) = symbols.split_at(symbols.find(['0', '#', '?', 'G']).unwrap_or(0));
    let signs = |text: &str| String::from_iter(text.chars().filter(|&own| SIGNS.contains(own)));
    let (sign, mut digits) = (signs(before.trim_end_matches('+')), digits(value, &symbols));
    // After a sign it reads like typed text, in which three decimals could be thousands.
    if let Some(point) =
        digits.find('.').filter(|point| !sign.is_empty() && digits.trim_end_matches('%').len() == point + 4)
    {
        digits.insert(point + 4, '0');
    }
    sign + &digits + &signs(after)
}

fn digits(value: f64, symbols: &str) -> String {
    let (percent, value) = if symbols.contains('%') { ("%", value * 100.0) } else { ("", value) };
    let (whole, fraction) = symbols.split_once('.').unwrap_or((symbols, ""));
    // General, scientific, fractions and numbers in thousands do not fix the decimals of the value itself.
    let is_fixed =
        symbols.contains(['0', '#', '?']) && !symbols.contains(['E', 'e', '/']) && !symbols.trim_end().ends_with(',');
    let value = if is_fixed && value.abs() < 1e-14 { 0.0 } else { value };
    // A spreadsheet shows 15 digits, which hides the error in a sum such as 0.1 + 0.2.
    let Ok(exact) = Decimal::from_scientific(&format!("{value:.14e}")) else { return format!("{value:e}{percent}") };
    if !is_fixed {
        return format!("{}{percent}", exact.normalize());
    }
    let decimals = fraction.matches(['0', '#', '?']).count() as u32;
    let mut rounded = exact.round_dp_with_strategy(decimals, RoundingStrategy::MidpointAwayFromZero).normalize();
    rounded.rescale(rounded.scale().max(fraction.matches('0').count() as u32));
    let padding = whole.matches('0').count().saturating_sub(rounded.abs().trunc().to_string().len());
    let mut digits = format!("{}{}", "0".repeat(padding), rounded.abs());
    // A code such as a postal one may have dashes among its digits.
    let (mut at, mut groups) =
        (digits.len(), whole.trim_matches(|symbol| symbol != '0').split('-').skip(1).collect::<Vec<_>>());
    while let Some(group) = groups.pop().filter(|_| decimals == 0) {
        at = at.saturating_sub(group.len());
        digits.insert(at, '-');
    }
    format!("{}{digits}{percent}", if rounded < Decimal::ZERO { "-" } else { "" })
}
