//! A fragment is a `macro_rules!` that adds its items to whatever it is given, and passes that to the next macro.

use proc_macro2::{Literal, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::Path;

use crate::{
    diagnostics::{Diagnostics, place},
    names::fingerprint,
    syntax::{
        self,
        outline::{Item, is_symbol, is_word, regroup, trees},
    },
};

/// The path of an `include` that is well formed.
pub fn included_path(item: &Item) -> Option<Path> {
    let [keyword, path @ .., end] = &item.tokens[..] else { return None };
    let is_doc = |tokens: TokenStream| tokens.into_iter().next().is_some_and(|first| is_word(&first, "doc"));
    let is_include = is_word(keyword, "include")
        && is_symbol(end, ';')
        && item.attributes.iter().all(|(_, brackets)| is_doc(brackets.stream()));
    is_include.then(|| syn::parse::Parser::parse2(Path::parse_mod_style, path.iter().cloned().collect()).ok())?
}

pub fn define(header: &Item, items: &[Item], diagnostics: &mut Diagnostics) -> TokenStream {
    let [_, TokenTree::Ident(name), _] = &header.tokens[..] else {
        let header: TokenStream = header.tokens.iter().cloned().collect();
        diagnostics.error(
            header,
            "expected `fragment name;`, and then its items\nnote: a fragment is as visible as its module",
        );
        return TokenStream::new();
    };
    check_syntax(items, diagnostics);
    let items = quote!(#(#items)*);
    // Exported macros share their crate's root, so each needs a name of its own.
    let id = fingerprint(&format!("{:?} {name} {items}", place(name.span())));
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

/// Reports what can be known to be wrong before the fragment is included anywhere.
fn check_syntax(items: &[Item], diagnostics: &mut Diagnostics) {
    let own = items.iter().map(|item| syntax::outline::items(without_dollar_crate(item.to_token_stream())));
    let own = own.flatten().filter(|item| included_path(item).is_none());
    syntax::parse(quote!(struct Fragment; #(#own)*), diagnostics);
}

/// `$crate` is two tokens until the fragment's macro is expanded.
fn without_dollar_crate(tokens: TokenStream) -> TokenStream {
    let tokens = trees(tokens);
    let kept = (0..tokens.len()).filter_map(|at| match &tokens[at..] {
        [dollar, name, ..] if is_symbol(dollar, '$') && is_word(name, "crate") => None,
        [TokenTree::Group(group), ..] => Some(regroup(group, without_dollar_crate(group.stream())).into()),
        _ => Some(tokens[at].clone()),
    });
    kept.collect()
}
