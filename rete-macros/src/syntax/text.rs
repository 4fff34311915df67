//! Conditions as their authors wrote them, for messages and explanations.

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};

use super::Source;

/// The line and column at which a span starts, and those at which it ends.
fn extent(span: Span) -> Option<[(usize, usize); 2]> {
    let span = proc_macro::is_available().then(|| span.unwrap())?;
    let end = span.end();
    Some([(span.line(), span.column()), (end.line(), end.column())])
}

pub fn line(span: Span) -> u32 {
    extent(span).map_or(0, |[(line, _), _]| line as u32)
}

pub fn file(span: Span) -> String {
    if proc_macro::is_available() { span.unwrap().file() } else { String::new() }
}

impl Source {
    pub fn new(tokens: TokenStream) -> Self {
        let line = tokens.clone().into_iter().next().map_or(0, |first| line(first.span()));
        let mut printer = Printer::default();
        printer.print(tokens.clone());
        Self { tokens, text: printer.text, line }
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
