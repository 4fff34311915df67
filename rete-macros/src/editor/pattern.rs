//! Patterns, as one `let` for each field.

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use quote::quote;

use super::{Scope, local};
use crate::syntax::sketch::{Element, Field, Pattern};

/// A pattern that binds one field. With no name yet it is padded, since rust-analyzer looks for a pattern at least as
/// long as the one that has its marker for a name.
pub fn one_field(path: &TokenStream, member: Option<&TokenTree>, place: &Ident) -> TokenStream {
    match member {
        Some(member) => quote!(#path { #member: #place, .. }),
        None => quote!(#path { #[allow(warnings)] .. }),
    }
}

impl Scope {
    /// Matches a pattern against the reference `value`. Locals from `free` on are unused.
    pub(super) fn pattern(&mut self, pattern: &Pattern, value: &Ident, free: usize) -> TokenStream {
        match pattern {
            Pattern::Each(patterns) => patterns.iter().map(|each| self.pattern(each, value, free)).collect(),
            // The name comes first as a use, even if it is new, since it may be the start of one that is bound.
            Pattern::Variable(name) => {
                let binding = self.bind(name, value);
                quote!(let _ = (#name); #binding)
            }
            Pattern::Shorthand(name) => self.bind(name, value).unwrap_or_else(|| quote!(let _ = #name;)),
            Pattern::Value(code) => self.expression(code),
            Pattern::Fields(path, fields) => fields.iter().map(|field| self.field(path, field, value, free)).collect(),
            Pattern::Elements(path, delimiter, elements) => {
                let places: Vec<Ident> = (free..free + elements.len()).map(local).collect();
                let shape = elements.iter().zip(&places).map(|((element, _), place)| match element {
                    Element::One => quote!(#place),
                    Element::Rest => quote!(..),
                    Element::NamedRest => quote!(#place @ ..),
                });
                let shape = Group::new(*delimiter, quote!(#(#shape),*));
                let whole = if *delimiter == Delimiter::Bracket {
                    quote!(__editor::slice(#value))
                } else {
                    quote!(__editor::unboxed(#value).get(#value))
                };
                let free = free + elements.len();
                let each = elements.iter().zip(&places).map(|((_, pattern), place)| self.pattern(pattern, place, free));
                quote!(let #path #shape = #whole else { loop {} }; #(#each)*)
            }
        }
    }

    fn bind(&mut self, name: &Ident, value: &Ident) -> Option<TokenStream> {
        self.find(name).is_none().then(|| {
            self.declare(name);
            quote!(let #name = __editor::bind(#value).get(#value);)
        })
    }

    fn field(&mut self, path: &TokenStream, field: &Field, value: &Ident, free: usize) -> TokenStream {
        let place = local(free);
        let (shape, pattern) =
            (one_field(path, field.member.as_ref(), &place), self.pattern(&field.pattern, &place, free + 1));
        quote!(let #shape = __editor::unboxed(#value).get(#value) else { loop {} }; #pattern)
    }
}
