//! Conditions as their authors wrote them, for messages and explanations.

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use crate::tokens::{extent, first_span, line};

/// Where a condition is, and how it is written.
#[derive(Clone)]
pub struct Source {
    pub tokens: TokenStream,
    pub text: String,
    pub line: u32,
}

impl Source {
    pub fn new(tokens: TokenStream) -> Self {
        let mut printer = Printer::default();
        printer.print(tokens.clone());
        Self { line: line(first_span(&tokens)), text: printer.text, tokens }
    }
}

/// Prints tokens on one line, with a space wherever the source has any.
#[derive(Default)]
struct Printer {
    text: String,
    end: Option<(usize, usize)>,
}

impl Printer {
    fn print(&mut self, tokens: TokenStream) {
        for token in tokens {
            let TokenTree::Group(group) = &token else {
                self.word(&token.to_string(), extent(token.span()));
                continue;
            };
            let (open, close) = match group.delimiter() {
                Delimiter::Parenthesis => ("(", ")"),
                Delimiter::Brace => ("{", "}"),
                Delimiter::Bracket => ("[", "]"),
                Delimiter::None => ("", ""),
            };
            // A group that was given a new span no longer knows those of its brackets.
            let whole = extent(group.span());
            self.word(open, whole.map(|[(line, column), _]| [(line, column), (line, column + 1)]));
            self.print(group.stream());
            self.word(close, whole.map(|[_, (line, column)]| [(line, column.saturating_sub(1)), (line, column)]));
        }
    }

    fn word(&mut self, word: &str, extent: Option<[(usize, usize); 2]>) {
        if word.is_empty() {
            return;
        }
        if !self.text.is_empty() && extent.is_none_or(|[start, _]| Some(start) != self.end) {
            self.text.push(' ');
        }
        self.text.push_str(word);
        self.end = extent.map(|[_, end]| end);
    }
}
