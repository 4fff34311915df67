//! Cuts tokens into items and lists without parsing them, so it works on text that is half typed.

use proc_macro2::{Delimiter, Group, Ident, Punct, TokenStream, TokenTree};
use quote::{ToTokens, TokenStreamExt};

use crate::{
    names::{is_all_capitals, is_capitalised},
    tokens::{delimited, is_one_of, is_symbol, is_word, regroup, starts_with, trees},
};

/// The words that begin an item.
pub const ITEMS: [&str; 7] = ["rule", "query", "group", "facts", "reference", "backward", "include"];

/// The struct, or one item after it.
#[derive(Clone, Default)]
pub struct Item {
    /// Each `#` with its brackets.
    pub attributes: Vec<(Punct, Group)>,
    pub tokens: Vec<TokenTree>,
}

impl Item {
    /// The tokens after `pub` or `pub(..)`.
    pub fn after_visibility(&self) -> &[TokenTree] {
        match &self.tokens[..] {
            [first, TokenTree::Group(_), rest @ ..] | [first, rest @ ..] if is_word(first, "pub") => rest,
            all => all,
        }
    }

    pub fn is(&self, keyword: &str) -> bool {
        self.after_visibility().first().is_some_and(|first| is_word(first, keyword))
    }

    /// Whether it is `facts` or `reference`.
    pub fn lists_types(&self) -> bool {
        self.is("facts") || self.is("reference")
    }

    pub fn name(&self) -> Option<&Ident> {
        match self.after_visibility() {
            [_, TokenTree::Ident(name), ..] => Some(name),
            _ => None,
        }
    }

    /// What is in the brackets of each attribute with this name.
    pub fn attributes_named(&self, name: &str) -> impl Iterator<Item = Vec<TokenTree>> {
        let all = self.attributes.iter().map(|(_, brackets)| trees(brackets.stream()));
        all.filter(move |tokens| tokens.first().is_some_and(|first| is_word(first, name)))
    }

    pub fn body(&self) -> Option<&Group> {
        delimited(self.tokens.last()?, Delimiter::Brace)
    }

    /// The items in a `group`.
    pub fn members(&self) -> Option<Vec<Self>> {
        self.body().filter(|_| self.is("group")).map(|body| items(body.stream()))
    }

    /// The item with other tokens in its braces.
    pub fn with_body(mut self, tokens: TokenStream) -> Self {
        if let Some(TokenTree::Group(body)) = self.tokens.last_mut() {
            *body = regroup(body, tokens);
        }
        self
    }
}

impl ToTokens for Item {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        for (pound, brackets) in &self.attributes {
            tokens.append(pound.clone());
            tokens.append(brackets.clone());
        }
        tokens.extend(self.tokens.iter().cloned());
    }
}

/// Cuts tokens into items. One ends in a `;` or in braces or, if it is broken, where the next begins.
pub fn items(tokens: TokenStream) -> Vec<Item> {
    let (mut all, mut item, tokens) = (Vec::new(), Item::default(), trees(tokens));
    let mut rest = &tokens[..];
    while let [token, after @ ..] = rest {
        let attribute = match rest {
            [TokenTree::Punct(pound), brackets, ..] if pound.as_char() == '#' => {
                delimited(brackets, Delimiter::Bracket).map(|brackets| (pound.clone(), brackets.clone()))
            }
            _ => None,
        };
        let is_start = attribute.is_some()
            || matches!(after, [TokenTree::Ident(_) | TokenTree::Literal(_), ..]) && is_one_of(token, &ITEMS);
        if is_start && !item.after_visibility().is_empty() {
            all.push(std::mem::take(&mut item));
        }
        rest = &after[usize::from(attribute.is_some())..];
        match attribute {
            Some(attribute) => item.attributes.push(attribute),
            // The `;` after `backward Type { .. }`.
            None if is_symbol(token, ';') && item.tokens.is_empty() => {}
            None => item.tokens.push(token.clone()),
        }
        if item.body().is_some() || is_symbol(token, ';') && !item.tokens.is_empty() {
            all.push(std::mem::take(&mut item));
        }
    }
    all.extend((!item.tokens.is_empty() || !item.attributes.is_empty()).then_some(item));
    all
}

/// What comes before the first `=>`, and what comes after it.
pub fn split_at_arrow(tokens: &[TokenTree]) -> (&[TokenTree], &[TokenTree]) {
    let arrow = (0..tokens.len()).find(|&at| starts_with(&tokens[at..], ['=', '>']));
    arrow.map_or((tokens, &[]), |at| (&tokens[..at], &tokens[at + 2..]))
}

/// The parts between commas, empty ones too. A comma among a type's arguments parts nothing.
pub fn split_at_commas(tokens: &[TokenTree]) -> Vec<&[TokenTree]> {
    let (mut parts, mut start, mut open) = (Vec::new(), 0, 0_usize);
    for (at, token) in tokens.iter().enumerate() {
        if is_symbol(token, '<') {
            let is_after_type = matches!(&tokens[..at], [.., TokenTree::Ident(name)]
                if is_capitalised(name) && !is_all_capitals(name));
            open += usize::from(is_after_type || at >= 2 && starts_with(&tokens[at - 2..], [':', ':']));
        } else if is_symbol(token, '>') {
            open = open.saturating_sub(1);
        } else if is_symbol(token, ',') && open == 0 {
            parts.push(&tokens[start..at]);
            start = at + 1;
        }
    }
    parts.push(&tokens[start..]);
    parts
}
