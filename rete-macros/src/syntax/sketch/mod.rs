//! Reads rules that may be half typed. Any tokens give a sketch, and each token keeps its place in it.

mod code;
mod condition;
mod pattern;

pub use code::{Code, Piece, Write};
pub use condition::{Condition, Members};
pub use pattern::{Element, Field, Pattern};
use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};

use super::outline::{self, split_at_arrow, split_at_commas};
use crate::tokens::{delimited, is_one_of, is_symbol, is_word, stream, trees};

pub struct Item {
    /// What is in the brackets of each `#[cfg]`.
    pub cfgs: Vec<TokenStream>,
    pub kind: ItemKind,
}

pub enum ItemKind {
    Group(Vec<Item>),
    /// A rule or a query.
    Rule(Rule),
    Facts(Vec<TokenStream>),
}

pub struct Rule {
    pub parameters: Vec<(Ident, TokenStream)>,
    pub conditions: Vec<Condition>,
    pub salience: Vec<Code>,
    pub heads: Vec<Code>,
    /// An action, or the result of a query.
    pub action: Option<Code>,
}

/// The name of the struct, unless this is a fragment, and the items that name types or hold code.
pub fn sketch(input: TokenStream) -> (Option<Ident>, Vec<Item>) {
    let items = outline::items(input);
    let state = items.first().filter(|first| first.is("struct")).and_then(outline::Item::name);
    (state.cloned(), items.iter().filter_map(item).collect())
}

fn item(written: &outline::Item) -> Option<Item> {
    let kind = match (written.members(), written.body()) {
        (Some(members), _) => ItemKind::Group(members.iter().filter_map(item).collect()),
        (None, Some(body)) if written.is("rule") || written.is("query") => {
            ItemKind::Rule(rule(written, &trees(body.stream())))
        }
        _ if written.lists_types() => {
            let types = written.tokens[1..].split(|token| is_symbol(token, ',') || is_symbol(token, ';'));
            let types = types.filter_map(|tokens| tokens.split(|token| is_word(token, "as")).next());
            ItemKind::Facts(types.map(stream).collect())
        }
        _ => return None,
    };
    Some(Item { cfgs: written.attributes_named("cfg").map(TokenStream::from_iter).collect(), kind })
}

fn rule(written: &outline::Item, body: &[TokenTree]) -> Rule {
    let list = written.after_visibility().get(2).and_then(|list| delimited(list, Delimiter::Parenthesis));
    let list = list.map_or_else(Vec::new, |list| trees(list.stream()));
    let parameters = split_at_commas(&list).into_iter().filter_map(|parameter| {
        let [TokenTree::Ident(name), _colon, ty @ ..] = parameter else { return None };
        Some((name.clone(), stream(ty)))
    });
    let (conditions, effect) = split_at_arrow(body);
    let (heads, action) = match effect {
        [first, TokenTree::Ident(_), ..] if is_one_of(first, &["prefer", "block"]) => (Vec::new(), None),
        [first, heads @ ..] if is_word(first, "infer") => (split_at_commas(heads), None),
        [code @ .., last] if is_symbol(last, ',') => (Vec::new(), Some(code)),
        code => (Vec::new(), Some(code)),
    };
    Rule {
        parameters: parameters.collect(),
        conditions: Condition::list(conditions),
        salience: written.attributes_named("salience").map(|tokens| Code::new(&tokens[1..])).collect(),
        heads: heads.into_iter().map(Code::new).collect(),
        action: action.map(Code::new),
    }
}
