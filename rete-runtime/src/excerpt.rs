//! The text of a user's value, cut short so that one large fact does not swell every proof and report that it is in.

use alloc::string::String;
use core::fmt::{self, Debug, Write};

/// In characters.
const LONGEST: usize = 2_000;

struct Excerpt {
    text: String,
    room: usize,
}

impl Write for Excerpt {
    fn write_str(&mut self, piece: &str) -> fmt::Result {
        let mut letters = piece.chars();
        self.room -= letters.by_ref().take(self.room).count();
        self.text.push_str(&piece[..piece.len() - letters.as_str().len()]);
        // The error stops the printing of the rest.
        if letters.as_str().is_empty() { Ok(()) } else { Err(fmt::Error) }
    }
}

/// What `Debug` prints, or the start of that and `…`.
pub(crate) fn excerpt(value: &dyn Debug) -> String {
    // Most facts fit, where `format!` would start with no room at all.
    let mut excerpt = Excerpt { text: String::with_capacity(56), room: LONGEST };
    if write!(excerpt, "{value:?}").is_err() {
        excerpt.text.push('…');
    }
    excerpt.text
}
