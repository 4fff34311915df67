//! Words that are keywords only where they stand.

use proc_macro2::Ident;
use syn::{Token, parse::ParseStream};

/// Whether the next token is this word, and not a variable or module of the same name.
pub fn peek_word(input: ParseStream<'_>, word: &str) -> bool {
    input.cursor().ident().is_some_and(|(next, _)| next == word) && !input.peek2(Token![@]) && !input.peek2(Token![::])
}

pub fn take_word(input: ParseStream<'_>, word: &str) -> bool {
    peek_word(input, word) && input.parse::<Ident>().is_ok()
}
