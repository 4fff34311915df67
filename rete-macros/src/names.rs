//! What can be told from a name's spelling, and the names that generated code uses.

use proc_macro_crate::{FoundCrate, crate_name};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::{Member, ext::IdentExt};

/// The runtime's hidden module.
pub fn plumbing() -> TokenStream {
    plumbing_of("rete-runtime")
}

/// A package's hidden module, under whatever name the user's manifest gives the crate.
pub fn plumbing_of(package: &str) -> TokenStream {
    let name = match crate_name(package) {
        Ok(FoundCrate::Name(name)) => name,
        Ok(FoundCrate::Itself) | Err(_) => package.replace('-', "_"),
    };
    let name = Ident::new(&name, Span::call_site());
    quote!(::#name::plumbing)
}

/// A name without its `r#`.
pub fn text(name: &Ident) -> String {
    name.unraw().to_string()
}

/// The name of the constant for a rule or group.
pub fn constant_name(name: &Ident) -> String {
    text(name).to_uppercase()
}

/// Whether a name is that of a type, variant or constant.
pub fn is_capitalised(name: &Ident) -> bool {
    text(name).starts_with(char::is_uppercase)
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
        Member::Named(name) => text(name),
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
