//! A fragment is a `macro_rules!` that adds its items to whatever it is given, and passes that to the next macro.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

use crate::{
    diagnostics::Diagnostics,
    names::fingerprint,
    syntax::{fragment, outline::Item},
    tokens::{file, line},
};

pub fn define(header: &Item, items: &[Item], diagnostics: &mut Diagnostics) -> TokenStream {
    let Some(name) = fragment::parse(header, items, diagnostics) else { return TokenStream::new() };
    let items = quote!(#(#items)*);
    // Exported macros share their crate's root, so each needs a name of its own.
    let id = fingerprint(&format!("{}:{} {name} {items}", file(name.span()), line(name.span())));
    let (unique, id) = (format_ident!("__fragment_{id:x}"), Literal::u64_unsuffixed(id));
    let attributes = Item { attributes: header.attributes.clone(), tokens: Vec::new() };
    quote! {
        #[doc(hidden)]
        #[macro_export]
        #[allow(non_local_definitions, clippy::crate_in_macro_def)]
        macro_rules! #unique {
            ({ $($__next:tt)* } $($__rest:tt)*) => { $($__next)*! { $($__rest)* #id { #items } } };
        }

        #attributes
        #[doc(inline)]
        #[allow(unused_imports, unreachable_pub)]
        pub use #unique as #name;
    }
}
