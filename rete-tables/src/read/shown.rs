//! The text that a workbook's cell shows, without its colours, currency and groups of thousands.

use calamine::DataRef;
use rust_decimal::{Decimal, RoundingStrategy};

/// `format` is the code of the cell's number format, such as `#,##0.00`.
pub fn shown(value: &DataRef<'_>, format: &str) -> String {
    match value {
        DataRef::Empty => String::new(),
        DataRef::Int(value) => number(*value as f64, format),
        DataRef::Float(value) => number(*value, format),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.clone(),
        DataRef::SharedString(text) => (*text).into(),
        DataRef::Bool(value) => value.to_string(),
        DataRef::Error(error) => error.to_string(),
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

/// The first section of a format, without literal text, colours and padding.
fn symbols(format: &str) -> String {
    let (mut letters, mut symbols) = (format.chars(), String::new());
    while let Some(letter) = letters.next() {
        match letter {
            ';' => break,
            '"' => _ = letters.find(|&end| end == '"'),
            '[' => _ = letters.find(|&end| end == ']'),
            '\\' | '_' | '*' => _ = letters.next(),
            _ => symbols.push(letter),
        }
    }
    symbols
}

fn number(value: f64, format: &str) -> String {
    let symbols = symbols(format);
    let (percent, value) = if symbols.contains('%') { ("%", value * 100.0) } else { ("", value) };
    // A spreadsheet shows 15 digits, which hides the error in a sum such as 0.1 + 0.2.
    let Ok(exact) = Decimal::from_scientific(&format!("{value:.14e}")) else { return format!("{value:e}{percent}") };
    let (whole, fraction) = symbols.split_once('.').unwrap_or((&symbols, ""));
    // General, scientific, fractions and numbers in thousands do not fix the decimals of the value itself.
    let is_fixed =
        symbols.contains(['0', '#', '?']) && !symbols.contains(['E', 'e', '/']) && !symbols.trim_end().ends_with(',');
    if !is_fixed {
        return format!("{}{percent}", exact.normalize());
    }
    let decimals = fraction.matches(['0', '#', '?']).count() as u32;
    let mut rounded = exact.round_dp_with_strategy(decimals, RoundingStrategy::MidpointAwayFromZero).normalize();
    rounded.rescale(rounded.scale().max(fraction.matches('0').count() as u32));
    let padding = whole.matches('0').count().saturating_sub(rounded.abs().trunc().to_string().len());
    format!("{}{}{}{percent}", if rounded < Decimal::ZERO { "-" } else { "" }, "0".repeat(padding), rounded.abs())
}
