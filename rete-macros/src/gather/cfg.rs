//! `#[cfg]` and `#[cfg_attr]` on items, decided one predicate at a time.

use proc_macro2::{Delimiter, Group, TokenStream};
use quote::quote;

use crate::syntax::outline::{Item, delimited, is_symbol, is_word, regroup, trees};

/// A `cfg` or a `cfg_attr`.
struct Conditional {
    predicate: TokenStream,
    /// The attributes of a `cfg_attr`.
    attributes: Option<Vec<TokenStream>>,
}

fn conditional(brackets: &Group) -> Option<Conditional> {
    let [name, arguments] = &trees(brackets.stream())[..] else { return None };
    let arguments = trees(delimited(arguments, Delimiter::Parenthesis)?.stream());
    let parts = arguments.split(|token| is_symbol(token, ',')).filter(|part| !part.is_empty());
    let mut parts = parts.map(|part| part.iter().cloned().collect::<TokenStream>());
    let (predicate, rest) = (parts.next()?, parts.collect::<Vec<_>>());
    if is_word(name, "cfg_attr") {
        return Some(Conditional { predicate, attributes: Some(rest) });
    }
    (is_word(name, "cfg") && rest.is_empty()).then_some(Conditional { predicate, attributes: None })
}

pub fn first_predicate(items: &[Item]) -> Option<TokenStream> {
    items.iter().find_map(|item| {
        let own = item.attributes.iter().find_map(|(_, brackets)| conditional(brackets));
        own.map(|own| own.predicate).or_else(|| first_predicate(&item.members()?))
    })
}

/// The items once a predicate is known to hold or not, or nothing if the first, which the rest belong to, goes.
pub fn assume(items: &[Item], predicate: &TokenStream, holds: bool) -> Option<Vec<Item>> {
    let predicate = predicate.to_string();
    let mut items = items.iter().map(|item| decide(item, &predicate, holds));
    let first = items.next()??;
    Some([first].into_iter().chain(items.flatten()).collect())
}

fn decide(item: &Item, predicate: &str, holds: bool) -> Option<Item> {
    let mut decided = Item { attributes: Vec::new(), tokens: item.tokens.clone() };
    for (pound, brackets) in &item.attributes {
        match conditional(brackets).filter(|found| found.predicate.to_string() == predicate) {
            None => decided.attributes.push((pound.clone(), brackets.clone())),
            Some(Conditional { attributes: None, .. }) if !holds => return None,
            Some(Conditional { attributes, .. }) => {
                let attributes = attributes.into_iter().flatten().filter(|_| holds);
                decided.attributes.extend(attributes.map(|attribute| (pound.clone(), regroup(brackets, attribute))));
            }
        }
    }
    let Some(members) = item.members() else { return Some(decided) };
    let members = members.iter().filter_map(|member| decide(member, predicate, holds));
    Some(decided.with_body(quote!(#(#members)*)))
}
