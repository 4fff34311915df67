//! What can be told from a name's spelling, and how generated code names the runtime.

use proc_macro_crate::{FoundCrate, crate_name};
use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Lifetime, Member, ext::IdentExt};

/// The runtime's hidden module, under whatever name the user's manifest gives the crate.
pub fn plumbing() -> TokenStream {
    let name = match crate_name("rete-runtime") {
        Ok(FoundCrate::Name(name)) => name,
        Ok(FoundCrate::Itself) | Err(_) => "rete_runtime".to_owned(),
    };
    let name = Ident::new(&name, Span::call_site());
    quote!(::#name::plumbing)
}

/// Whether a name is that of a type, variant or constant.
pub fn is_capitalised(name: &Ident) -> bool {
    name.unraw().to_string().starts_with(char::is_uppercase)
}

/// Whether a name is spelt like a variable.
pub fn is_lower_case(name: &str) -> bool {
    name.starts_with(|first: char| first.is_lowercase() || first == '_')
}

/// Whether a name is spelt like a constant, and so may be equal to one that is spelt otherwise.
pub fn is_all_capitals(name: &Ident) -> bool {
    let name = name.to_string();
    name.len() > 1 && !name.contains(char::is_lowercase)
}

pub fn member_name(member: &Member) -> String {
    match member {
        Member::Named(name) => name.unraw().to_string(),
        Member::Unnamed(index) => index.index.to_string(),
    }
}

/// The number that stands for a name or a string (FNV-1a). The runtime computes the same.
pub fn fingerprint(text: &str) -> u64 {
    text.bytes().fold(0xCBF2_9CE4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01B3))
}

/// A span that points at the user's token, and that lints know to be generated.
pub fn generated_at(span: Span) -> Span {
    Span::call_site().located_at(span)
}

/// A type with this lifetime wherever it leaves one out.
pub fn with_lifetime(ty: TokenStream, lifetime: &str) -> TokenStream {
    let named = Lifetime::new(&format!("'{lifetime}"), Span::call_site());
    let is =
        |token: Option<&TokenTree>, symbol| matches!(token, Some(TokenTree::Punct(punct)) if punct.as_char() == symbol);
    let tokens: Vec<TokenTree> = ty.into_iter().collect();
    let filled = tokens.iter().enumerate().map(|(at, token)| match token {
        TokenTree::Group(group) => {
            let mut inner = Group::new(group.delimiter(), with_lifetime(group.stream(), lifetime));
            inner.set_span(group.span());
            inner.into_token_stream()
        }
        TokenTree::Ident(name) if name == "_" && at > 0 && is(tokens.get(at - 1), '\'') => {
            named.ident.to_token_stream()
        }
        _ if is(Some(token), '&') && !is(tokens.get(at + 1), '\'') => quote!(#token #named),
        _ => token.to_token_stream(),
    });
    filled.collect()
}
