//! Looks at tokens and rebuilds them, with no idea of what they say.

use proc_macro2::{Delimiter, Group, Ident, Spacing, Span, TokenStream, TokenTree};

pub fn trees(tokens: TokenStream) -> Vec<TokenTree> {
    tokens.into_iter().collect()
}

pub fn stream(tokens: &[TokenTree]) -> TokenStream {
    tokens.iter().cloned().collect()
}

/// The same brackets round other tokens.
pub fn regroup(group: &Group, tokens: TokenStream) -> Group {
    let mut new = Group::new(group.delimiter(), tokens);
    new.set_span(group.span());
    new
}

pub fn delimited(token: &TokenTree, delimiter: Delimiter) -> Option<&Group> {
    match token {
        TokenTree::Group(group) if group.delimiter() == delimiter => Some(group),
        _ => None,
    }
}

pub fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(name) if name == word)
}

pub fn is_one_of(token: &TokenTree, words: &[&str]) -> bool {
    matches!(token, TokenTree::Ident(name) if words.contains(&name.to_string().as_str()))
}

pub fn is_symbol(token: &TokenTree, symbol: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == symbol)
}

/// Whether the tokens begin with a symbol of two characters, such as `=>`.
pub fn starts_with(tokens: &[TokenTree], [first, second]: [char; 2]) -> bool {
    matches!(tokens, [TokenTree::Punct(a), b, ..]
        if a.as_char() == first && a.spacing() == Spacing::Joint && is_symbol(b, second))
}

pub fn without_trailing_comma(tokens: TokenStream) -> TokenStream {
    let mut tokens = trees(tokens);
    tokens.pop_if(|last| is_symbol(last, ','));
    tokens.into_iter().collect()
}

/// The same tokens with each name changed, at any depth.
pub fn rename(tokens: TokenStream, change: &mut impl FnMut(Ident) -> Ident) -> TokenStream {
    let renamed = |token: TokenTree| match token {
        TokenTree::Ident(name) => change(name).into(),
        TokenTree::Group(group) => regroup(&group, rename(group.stream(), change)).into(),
        other => other,
    };
    tokens.into_iter().map(renamed).collect()
}

pub fn first_span(tokens: &TokenStream) -> Span {
    tokens.clone().into_iter().next().map_or_else(Span::call_site, |first| first.span())
}

/// The line and column at which a span starts, and those at which it ends. Only a compiler knows them.
pub fn extent(span: Span) -> Option<[(usize, usize); 2]> {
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
