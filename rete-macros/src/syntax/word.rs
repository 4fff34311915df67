//! The smallest steps of parsing: lists, and words that are keywords only where they stand.

use proc_macro2::Ident;
use syn::{
    Result, Token,
    parse::{Parse, ParseStream},
    punctuated::Punctuated,
};

/// Whether the next token is this word, and not a variable or module of the same name.
pub fn peek_word(input: ParseStream<'_>, word: &str) -> bool {
    input.cursor().ident().is_some_and(|(next, _)| next == word) && !input.peek2(Token![@]) && !input.peek2(Token![::])
}

pub fn take_word(input: ParseStream<'_>, word: &str) -> bool {
    peek_word(input, word) && input.parse::<Ident>().is_ok()
}

pub fn comma_separated<T: Parse>(input: ParseStream<'_>) -> Result<Vec<T>> {
    Ok(Punctuated::<T, Token![,]>::parse_terminated(input)?.into_iter().collect())
}
