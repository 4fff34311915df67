//! `fragment name;` and `include path;`.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Path, parse::Parser};

use super::{
    item,
    outline::{self, Item},
};
use crate::{
    diagnostics::Diagnostics,
    tokens::{is_symbol, is_word, regroup, stream, trees},
};

pub fn is_header(item: &Item) -> bool {
    item.is("fragment")
}

/// The path of an `include` that is well formed.
pub fn included_path(item: &Item) -> Option<Path> {
    let [keyword, path @ .., end] = &item.tokens[..] else { return None };
    let is_include = is_word(keyword, "include")
        && is_symbol(end, ';')
        && item.attributes_named("doc").count() == item.attributes.len();
    is_include.then(|| Path::parse_mod_style.parse2(stream(path)).ok())?
}

/// Gives the fragment's name, and reports what can be known to be wrong before it is included anywhere.
pub fn parse<'a>(header: &'a Item, items: &[Item], diagnostics: &mut Diagnostics) -> Option<&'a Ident> {
    let [_, TokenTree::Ident(name), _] = &header.tokens[..] else {
        let message = "expected `fragment name;`, and then its items\nnote: a fragment is as visible as its module";
        diagnostics.error(stream(&header.tokens), message);
        return None;
    };
    let own = items.iter().flat_map(|item| outline::items(without_dollar_crate(item.to_token_stream())));
    let own = own.filter(|item| included_path(item).is_none());
    item::parse(quote!(struct Fragment; #(#own)*), diagnostics);
    Some(name)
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
