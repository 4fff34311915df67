//! Patterns.

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use quote::quote;

use super::code::Code;
use crate::{
    names::is_capitalised,
    syntax::outline::split_at_commas,
    tokens::{is_one_of, is_symbol, starts_with, trees},
};

pub enum Pattern {
    /// Any number of patterns for one value: alternatives, or the two sides of an `@`.
    Each(Vec<Pattern>),
    Variable(Ident),
    /// A variable that is also the name of its field.
    Shorthand(Ident),
    /// A constant, or the other side of a comparison.
    Value(Code),
    /// A path, and the fields in its braces.
    Fields(TokenStream, Vec<Field>),
    /// A tuple struct or variant or, with no path, a tuple or a slice.
    Elements(TokenStream, Delimiter, Vec<(Element, Pattern)>),
}

pub struct Field {
    /// Nothing, after the last comma.
    pub member: Option<TokenTree>,
    pub pattern: Pattern,
}

pub enum Element {
    One,
    Rest,
    NamedRest,
}

fn is_rest(tokens: &[TokenTree]) -> bool {
    tokens.len() == 2 && starts_with(tokens, ['.', '.'])
}

impl Pattern {
    const IGNORED: Self = Self::Each(Vec::new());

    pub(super) fn new(tokens: &[TokenTree]) -> Self {
        let is_operator = |token: &&TokenTree| ['=', '!', '<', '>'].into_iter().any(|symbol| is_symbol(token, symbol));
        match tokens.iter().take(2).take_while(is_operator).count() {
            0 => Self::Each(tokens.split(|token| is_symbol(token, '|')).map(Self::alternative).collect()),
            operator => Self::Value(Code::new(&tokens[operator..])),
        }
    }

    fn alternative(tokens: &[TokenTree]) -> Self {
        match tokens {
            [mode, inner @ ..] if is_symbol(mode, '&') || is_one_of(mode, &["ref", "mut"]) => Self::alternative(inner),
            [TokenTree::Ident(name)] if name == "_" => Self::IGNORED,
            _ if is_rest(tokens) => Self::IGNORED,
            [TokenTree::Ident(name)] if !is_capitalised(name) && name != "true" && name != "false" => {
                Self::Variable(name.clone())
            }
            [TokenTree::Ident(name), at, inner @ ..] if is_symbol(at, '@') => {
                Self::Each(vec![Self::Variable(name.clone()), Self::new(inner)])
            }
            [.., TokenTree::Group(brackets)] => Self::within(path(tokens), brackets),
            _ => Self::Value(Code::new(tokens)),
        }
    }

    /// The path of a fact's pattern, and the pattern.
    pub(super) fn of_fact(tokens: &[TokenTree]) -> (TokenStream, Self) {
        let pattern = tokens.iter().find_map(|token| match token {
            TokenTree::Group(brackets) => Some(Self::within(path(tokens), brackets)),
            _ => None,
        });
        (path(tokens), pattern.unwrap_or(Self::IGNORED))
    }

    fn within(path: TokenStream, brackets: &Group) -> Self {
        let (tokens, delimiter) = (trees(brackets.stream()), brackets.delimiter());
        let parts = split_at_commas(&tokens).into_iter();
        if delimiter == Delimiter::Brace {
            return Self::Fields(path, parts.filter(|part| !is_rest(part)).map(field).collect());
        }
        let element = |index: usize, part: &[TokenTree]| match part {
            _ if is_rest(part) || part.is_empty() && index > 0 => Element::Rest,
            [_, _, rest @ ..] if is_rest(rest) && delimiter == Delimiter::Bracket => Element::NamedRest,
            _ => Element::One,
        };
        let elements = parts.enumerate().map(|(index, part)| (element(index, part), Self::new(part)));
        Self::Elements(path, delimiter, elements.collect())
    }
}

fn field(tokens: &[TokenTree]) -> Field {
    let pattern = match tokens {
        [] => Pattern::IGNORED,
        [mode, rest @ ..] if is_one_of(mode, &["ref", "mut"]) => return field(rest),
        [TokenTree::Ident(name)] => Pattern::Shorthand(name.clone()),
        [_, colon, pattern @ ..] if is_symbol(colon, ':') => Pattern::new(pattern),
        [_, other @ ..] => Pattern::new(other),
    };
    Field { member: tokens.first().cloned(), pattern }
}

/// The path before the first brackets, as Rust writes it in a pattern.
fn path(tokens: &[TokenTree]) -> TokenStream {
    let mut path = TokenStream::new();
    for (at, token) in tokens.iter().take_while(|token| !matches!(token, TokenTree::Group(_))).enumerate() {
        if is_symbol(token, '<') && matches!(tokens[..at], [.., TokenTree::Ident(_)]) {
            path.extend(quote!(::));
        }
        path.extend([token.clone()]);
    }
    path
}
