//! Quotes, and the strings that cannot do without them.

use std::borrow::Cow;

use crate::error::{Quoted, is_invisible};

/// The quotes that close one that opens. Editors curl them either way.
fn closers(opener: char) -> Option<&'static [char]> {
    match opener {
        '"' => Some(&['"']),
        '“' | '”' | '„' => Some(&['”', '“', '"']),
        '\'' | '‘' => Some(&['\'', '’']),
        _ => None,
    }
}

/// Whether a cell is `-`, or a dash that an editor made of that.
pub fn is_dash(cell: &str) -> bool {
    matches!(cell, "-" | "–" | "—" | "−")
}

/// The characters that are not within quotes. A quote opens only where a value can begin.
pub fn outside_quotes(text: &str) -> impl Iterator<Item = (usize, char)> {
    let (mut open, mut is_escaped, mut may_open) = (None::<&[char]>, false, true);
    text.char_indices().filter(move |&(_, letter)| {
        if let Some(ends) = open {
            open = Some(ends).filter(|ends| is_escaped || !ends.contains(&letter));
            is_escaped = !is_escaped && letter == '\\';
            return false;
        }
        open = closers(letter).filter(|_| may_open);
        may_open = may_open && letter.is_whitespace() && open.is_none() || ",<>=≤≥≠([].@".contains(letter);
        open.is_none()
    })
}

/// The string within quotes, if the text begins with one.
pub fn unquote(text: &str) -> Result<Option<Cow<'_, str>>, String> {
    let mut letters = text.chars();
    let Some(ends) = letters.next().and_then(closers) else { return Ok(None) };
    let mut string = String::new();
    while let Some(letter) = letters.next() {
        match letter {
            '\\' => string.push(match letters.next() {
                Some('n') => '\n',
                Some('r') => '\r',
                Some('t') => '\t',
                Some('u') if let Some(letter) = code_point(letters.as_str()) => {
                    letters.nth(3);
                    letter
                }
                Some(own) if own == '\\' || closers(own).is_some() => own,
                _ => {
                    return Err(format!(
                        "{} has a backslash that is not one of `\\\\ \\\" \\n \\r \\t \\u00e9`",
                        Quoted(text)
                    ));
                }
            }),
            _ if !ends.contains(&letter) => string.push(letter),
            _ if letters.as_str().is_empty() => return Ok(Some(string.into())),
            _ => return Err(format!("{} goes on after its closing quote", Quoted(text))),
        }
    }
    Err(format!("{} has no closing quote", Quoted(text)))
}

/// The character whose four hexadecimal digits begin the text.
fn code_point(text: &str) -> Option<char> {
    char::from_u32(u32::from_str_radix(text.get(..4)?, 16).ok()?)
}

/// Whether a cell holds what a spreadsheet shows for a formula that failed.
pub fn is_formula_error(cell: &str) -> bool {
    cell.starts_with('#')
        && (cell == "#N/A"
            || cell.ends_with(['!', '?']) && !cell.contains(char::is_lowercase)
            || cell.starts_with("###"))
}

/// Refuses a string with no quotes that is more likely a slip. It would match nothing, and a later row would win.
pub fn check_bare(text: &str) -> Result<(), String> {
    let count = |brackets: [char; 2]| text.matches(brackets).count();
    let is_call = text.split_once('(').is_some_and(|(name, _)| {
        name.starts_with(char::is_lowercase) && !name.ends_with(' ') || name.trim_end().eq_ignore_ascii_case("not")
    });
    let is_span = |(low, high): (&str, &str)| {
        (low.len() == high.len() || low.len().max(high.len()) <= 3)
            && matches!([low, high].map(|end| end.trim().parse::<u64>()), [Ok(low), Ok(high)] if low < high)
    };
    let cause = if text.contains(is_invisible) {
        "has a line break or a character that does not show; separate values with commas"
    } else if text.contains(['’', '‘', '“', '”']) {
        "has a curly quote, which does not match a straight one; type it again"
    } else if text.starts_with(['<', '>', '=', '!', '(', '[', ']', '≤', '≥', '≠', '*', '?'])
        || text.ends_with('*')
        || is_dash(text)
        || ["--", "any", "otherwise", "else"].iter().any(|word| text.eq_ignore_ascii_case(word))
        || is_call
        || ["not ", "NOT ", "in ("].iter().any(|word| text.starts_with(word))
        || text.contains("..")
        || count(['(', '[']) != count([')', ']'])
    {
        "looks like a test but is none; see what a cell can hold"
    } else if text.split_once('-').is_some_and(is_span) {
        "looks like a range"
    } else if text.contains([';', '|', '，']) || [" or ", " OR "].iter().any(|word| text.contains(word)) {
        "looks like a list; separate values with commas"
    } else {
        return Ok(());
    };
    Err(format!("{} {cause}; put it in double quotes to mean just this text", Quoted(text)))
}
