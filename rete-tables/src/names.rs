//! Matches what people write with the names of fields and variants.

use crate::error::Quoted;

/// A name without its letter case, or what separates its words: `Credit Score` is `credit_score`.
fn letters(name: &str) -> impl Iterator<Item = char> {
    // A dash at either end is no separator: `A-` is not `A`.
    let inside = name.find(char::is_alphanumeric).unwrap_or(0)..name.rfind(char::is_alphanumeric).unwrap_or(0);
    let is_letter = move |&(at, letter): &(usize, char)| {
        !(letter.is_whitespace() || letter == '_' || inside.contains(&at) && "-/".contains(letter))
    };
    name.char_indices().filter(is_letter).flat_map(|(_, letter)| letter.to_lowercase())
}

/// Which of the names is written. If two differ only in case, one has to be written exactly.
pub fn find(written: &str, names: &[&str]) -> Option<usize> {
    names.iter().position(|name| *name == written).or_else(|| {
        let mut alike = (0..names.len()).filter(|&at| letters(names[at]).eq(letters(written)));
        alike.next().filter(|_| alike.next().is_none())
    })
}

/// The field that a header names, with or without a sign of percent or currency after it.
pub fn find_field(header: &str, fields: &[&str]) -> Option<usize> {
    let bare = ["(%)", "[%]", "%", "($)", "(€)", "(£)", "(¥)"].iter().find_map(|unit| header.strip_suffix(unit));
    find(header, fields).or_else(|| find(bare?, fields))
}

/// Whether a header says that its numbers are percentages.
pub fn is_percent(header: &str) -> bool {
    let header = header.to_lowercase();
    header.contains('%') || header.contains("percent") || header.split([' ', '_']).any(|word| word == "pct")
}

/// The name that was probably meant.
pub fn nearest<'a>(written: &str, names: &[&'a str]) -> Option<&'a str> {
    let written = String::from_iter(letters(written).take(100));
    let distance = |name: &&str| strsim::damerau_levenshtein(&written, &String::from_iter(letters(name)));
    names.iter().copied().min_by_key(distance).filter(|name| distance(name) <= written.len().div_ceil(3))
}

/// The end of a message about a name that is none of these: the nearest, or else the first few.
pub fn suggest(written: &str, names: &[&str]) -> String {
    const LISTED: usize = 20;
    if let Some(name) = nearest(written, names) {
        return format!("; did you mean {}?", Quoted(name));
    }
    let listed = Vec::from_iter(names.iter().take(LISTED).map(|name| Quoted(name).to_string()));
    format!("; the choices are {}{}", listed.join(", "), if names.len() > LISTED { " and more" } else { "" })
}
