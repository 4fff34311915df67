//! Patterns, as one `let` for each field.

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use quote::quote;

use super::{Scope, local};
use crate::{
    names::is_capitalised,
    syntax::outline::split_at_commas,
    tokens::{is_one_of, is_symbol, starts_with, trees},
};

/// The path at the start of a pattern, as Rust writes it there, and the brackets after it.
pub fn split_path(tokens: &[TokenTree]) -> (TokenStream, Option<&Group>) {
    let end = tokens.iter().position(|token| matches!(token, TokenTree::Group(_))).unwrap_or(tokens.len());
    let mut path = TokenStream::new();
    for (at, token) in tokens[..end].iter().enumerate() {
        if is_symbol(token, '<') && matches!(tokens[..at], [.., TokenTree::Ident(_)]) {
            path.extend(quote!(::));
        }
        path.extend([token.clone()]);
    }
    match tokens.get(end) {
        Some(TokenTree::Group(fields)) => (path, Some(fields)),
        _ => (path, None),
    }
}

/// A pattern that binds one field. With no name yet it is padded, since rust-analyzer looks for a pattern at least as
/// long as the one that has its marker for a name.
pub fn one_field(path: &TokenStream, member: Option<&TokenTree>, place: &Ident) -> TokenStream {
    match member {
        Some(member) => quote!(#path { #member: #place, .. }),
        None => quote!(#path { #[allow(warnings)] .. }),
    }
}

fn is_rest(tokens: &[TokenTree]) -> bool {
    tokens.len() == 2 && starts_with(tokens, ['.', '.'])
}

impl Scope {
    /// Matches a pattern against the reference `value`. Locals from `free` on are unused.
    pub(super) fn pattern(&mut self, tokens: &[TokenTree], value: &Ident, free: usize) -> TokenStream {
        let is_operator = |token: &&TokenTree| ['=', '!', '<', '>'].into_iter().any(|symbol| is_symbol(token, symbol));
        match tokens.iter().take(2).take_while(is_operator).count() {
            0 => tokens.split(|token| is_symbol(token, '|')).map(|each| self.alternative(each, value, free)).collect(),
            operator => self.expression(&tokens[operator..]),
        }
    }

    fn alternative(&mut self, tokens: &[TokenTree], value: &Ident, free: usize) -> TokenStream {
        match tokens {
            [reference, inner @ ..] if is_symbol(reference, '&') => self.alternative(inner, value, free),
            [mode, inner @ ..] if is_one_of(mode, &["ref", "mut"]) => self.alternative(inner, value, free),
            [TokenTree::Ident(name)] if name == "_" => TokenStream::new(),
            _ if is_rest(tokens) => TokenStream::new(),
            [TokenTree::Ident(name)] if !is_capitalised(name) && name != "true" && name != "false" => {
                self.variable(name, value)
            }
            [TokenTree::Ident(name), at, inner @ ..] if is_symbol(at, '@') => {
                [self.variable(name, value), self.pattern(inner, value, free)].into_iter().collect()
            }
            [.., TokenTree::Group(fields)] => self.fields(&split_path(tokens).0, fields, value, free),
            _ => self.expression(tokens),
        }
    }

    /// The name comes first as a use, even if it is new, since it may be the start of one that is bound.
    fn variable(&mut self, name: &Ident, value: &Ident) -> TokenStream {
        let binding = self.bind(name, value);
        quote!(let _ = (#name); #binding)
    }

    fn bind(&mut self, name: &Ident, value: &Ident) -> Option<TokenStream> {
        self.find(name).is_none().then(|| {
            self.declare(name);
            quote!(let #name = __editor::bind(#value).get(#value);)
        })
    }

    /// The fields of a struct or variant or, with no path, the elements of a tuple or slice.
    pub(super) fn fields(&mut self, path: &TokenStream, fields: &Group, value: &Ident, free: usize) -> TokenStream {
        let tokens = trees(fields.stream());
        let parts = split_at_commas(&tokens);
        if fields.delimiter() == Delimiter::Brace {
            let parts = parts.into_iter().filter(|part| !is_rest(part));
            return parts.map(|part| self.field(path, part, value, free)).collect();
        }
        let places: Vec<Ident> = (free..free + parts.len()).map(local).collect();
        let shape = parts.iter().zip(&places).enumerate().map(|(index, (part, place))| match part {
            _ if is_rest(part) => quote!(..),
            [_, _, rest @ ..] if is_rest(rest) && fields.delimiter() == Delimiter::Bracket => quote!(#place @ ..),
            [] if index > 0 => quote!(..),
            _ => quote!(#place),
        });
        let shape = Group::new(fields.delimiter(), quote!(#(#shape),*));
        let whole =
            if fields.delimiter() == Delimiter::Bracket { quote!(__editor::slice(#value)) } else { quote!(#value) };
        let free = free + parts.len();
        let elements: TokenStream =
            parts.iter().zip(&places).map(|(part, place)| self.pattern(part, place, free)).collect();
        quote!(let #path #shape = #whole else { loop {} }; #elements)
    }

    fn field(&mut self, path: &TokenStream, tokens: &[TokenTree], value: &Ident, free: usize) -> TokenStream {
        let place = local(free);
        let pattern = match tokens {
            [] => TokenStream::new(),
            [mode, field @ ..] if is_one_of(mode, &["ref", "mut"]) => return self.field(path, field, value, free),
            [TokenTree::Ident(name)] => self.bind(name, &place).unwrap_or_else(|| quote!(let _ = #name;)),
            [_, colon, pattern @ ..] if is_symbol(colon, ':') => self.pattern(pattern, &place, free + 1),
            [_, other @ ..] => self.pattern(other, &place, free + 1),
        };
        let field = one_field(path, tokens.first(), &place);
        quote!(let #field = #value else { loop {} }; #pattern)
    }
}
