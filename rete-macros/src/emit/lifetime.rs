//! Fills in the lifetimes that a written type leaves out.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::Lifetime;

use crate::tokens::{is_symbol, is_word, regroup, trees};

/// The type of an answer, which may borrow from the engine.
pub fn borrowing(ty: impl ToTokens) -> TokenStream {
    filled(ty.into_token_stream(), &Lifetime::new("'engine", Span::call_site()))
}

/// The type of an aggregate. The engine keeps its value, so that can borrow from no fact.
pub fn kept(ty: impl ToTokens) -> TokenStream {
    filled(ty.into_token_stream(), &Lifetime::new("'static", Span::call_site()))
}

fn filled(ty: TokenStream, lifetime: &Lifetime) -> TokenStream {
    let tokens = trees(ty);
    let is_tick = |at: usize| tokens.get(at).is_some_and(|token| is_symbol(token, '\''));
    let each = tokens.iter().enumerate().map(|(at, token)| match token {
        TokenTree::Group(group) => regroup(group, filled(group.stream(), lifetime)).into_token_stream(),
        _ if is_word(token, "_") && at > 0 && is_tick(at - 1) => lifetime.ident.to_token_stream(),
        _ if is_symbol(token, '&') && !is_tick(at + 1) => quote!(#token #lifetime),
        _ => token.to_token_stream(),
    });
    each.collect()
}
