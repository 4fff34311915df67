//! The pieces from which trees are printed.

use alloc::{format, string::String};
use core::fmt::{self, Display, Write};

/// Users' text, with control characters escaped so that it cannot pass for another line of the tree.
pub(crate) struct Line<'a>(pub &'a str);

impl Display for Line<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| if c.is_control() { c.escape_debug().fmt(f) } else { f.write_char(c) })
    }
}

/// What stands before an item, and before the items within it.
pub(crate) fn branch(is_last: bool) -> (&'static str, &'static str) {
    if is_last { ("└─ ", "   ") } else { ("├─ ", "│  ") }
}

/// The most facts that are printed under one condition, unless `{:#}` asks for all.
const LONGEST_LIST: usize = 10;

/// The items to print, and the line that stands for the rest.
pub(crate) fn abridge<'a, T>(f: &fmt::Formatter<'_>, items: &'a [T]) -> (&'a [T], Option<String>) {
    match items.split_at_checked(LONGEST_LIST) {
        Some((first, rest)) if rest.len() > 1 && !f.alternate() => (first, Some(format!("and {} more", rest.len()))),
        _ => (items, None),
    }
}

/// Writes each item on a new line, as a leaf.
pub(crate) fn write_list(
    f: &mut fmt::Formatter<'_>,
    indent: &str,
    items: impl IntoIterator<Item: Display>,
) -> fmt::Result {
    let mut items = items.into_iter().peekable();
    while let Some(item) = items.next() {
        write!(f, "\n{indent}{}{item}", branch(items.peek().is_none()).0)?;
    }
    Ok(())
}
