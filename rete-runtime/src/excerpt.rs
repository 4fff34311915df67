//! The text of a user's value, cut short so that one large fact does not swell every proof and report that it is in.

use alloc::string::String;
use core::fmt::{self, Debug, Write};

/// In characters.
const LONGEST: usize = 2_000;

struct Excerpt {
    text: String,
    room: usize,
    is_cut: bool,
}

impl Write for Excerpt {
    fn write_str(&mut self, piece: &str) -> fmt::Result {
        let mut letters = piece.chars();
        self.room -= letters.by_ref().take(self.room).count();
        self.text.push_str(&piece[..piece.len() - letters.as_str().len()]);
        self.is_cut |= !letters.as_str().is_empty();
        // An error would stop the printing sooner, but a user's `Debug` may unwrap it.
        Ok(())
    }
}

/// What `Debug` prints, or the start of that and `…`.
pub(crate) fn excerpt(value: &dyn Debug) -> String {
    // Most facts fit, where `format!` would start with no room at all.
    let mut excerpt = Excerpt { text: String::with_capacity(56), room: LONGEST, is_cut: false };
    _ = write!(excerpt, "{value:?}");
    if excerpt.is_cut {
        excerpt.text.push('…');
    }
    excerpt.text
}
