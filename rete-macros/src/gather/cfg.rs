//! `#[cfg]` and `#[cfg_attr]` on items.
//!
//! All predicates go to rustc on one ballot: an item with a `cfg_attr` for each, of which those that hold remain.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::quote;

use crate::{
    syntax::outline::{self, Item},
    tokens::{delimited, is_symbol, is_word, regroup, stream, trees},
};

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
    let mut parts = parts.map(stream);
    let (predicate, rest) = (parts.next()?, parts.collect::<Vec<_>>());
    if is_word(name, "cfg_attr") {
        return Some(Conditional { predicate, attributes: Some(rest) });
    }
    (is_word(name, "cfg") && rest.is_empty()).then_some(Conditional { predicate, attributes: None })
}

/// The predicates on the items, by their text.
fn predicates(items: &[Item]) -> BTreeMap<String, TokenStream> {
    let own = items.iter().flat_map(|item| &item.attributes).filter_map(|(_, brackets)| conditional(brackets));
    let within = items.iter().filter_map(Item::members).flat_map(|members| predicates(&members));
    own.map(|own| (own.predicate.to_string(), own.predicate)).chain(within).collect()
}

/// The attributes of the ballot, unless there is nothing to decide.
pub fn ballot(items: &[Item]) -> Option<TokenStream> {
    let predicates = predicates(items);
    let questions = predicates.values().enumerate().map(|(index, predicate)| {
        let number = index.to_string();
        quote!(#[cfg_attr(#predicate, doc = #number)])
    });
    (!predicates.is_empty()).then(|| questions.collect())
}

/// The items that the ballot leaves, or nothing if the first, which the rest belong to, goes.
pub fn apply(items: &[Item], ballot: TokenStream) -> Option<Vec<Item>> {
    let answers = outline::items(ballot).into_iter().flat_map(|item| item.attributes);
    let answers: Vec<TokenTree> = answers.filter_map(|(_, brackets)| brackets.stream().into_iter().last()).collect();
    let numbers: BTreeSet<usize> =
        answers.iter().filter_map(|number| number.to_string().trim_matches('"').parse().ok()).collect();
    let texts = predicates(items).into_keys().enumerate();
    let holding = texts.filter(|(index, _)| numbers.contains(index)).map(|(_, text)| text).collect();
    let mut items = items.iter().map(|item| decide(item, &holding));
    let first = items.next()??;
    Some([first].into_iter().chain(items.flatten()).collect())
}

fn decide(item: &Item, holding: &BTreeSet<String>) -> Option<Item> {
    let mut decided = Item { attributes: Vec::new(), tokens: item.tokens.clone() };
    for (pound, brackets) in &item.attributes {
        let Some(Conditional { predicate, attributes }) = conditional(brackets) else {
            decided.attributes.push((pound.clone(), brackets.clone()));
            continue;
        };
        match (holding.contains(&predicate.to_string()), attributes) {
            (false, None) => return None,
            (true, Some(attributes)) => {
                decided.attributes.extend(attributes.into_iter().map(|each| (pound.clone(), regroup(brackets, each))));
            }
            _ => {}
        }
    }
    let Some(members) = item.members() else { return Some(decided) };
    let members = members.iter().filter_map(|member| decide(member, holding));
    Some(decided.with_body(quote!(#(#members)*)))
}
