//! Finds the fact types in an item that does not parse. The rule set still knows them, so the code that
//! inserts them shows no errors of its own.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::{
    Path,
    parse::{ParseStream, Parser},
};

use super::outline::{split_at_arrow, split_at_commas};
use crate::{
    names::{is_all_capitals, is_capitalised},
    tokens::{delimited, is_one_of, is_symbol, is_word, stream, trees},
};

pub fn fact_types(body: TokenStream) -> Vec<Path> {
    let (body, mut found) = (trees(body), Vec::new());
    let (conditions, effect) = split_at_arrow(&body);
    in_conditions(conditions, &mut found);
    if effect.first().is_some_and(|first| is_word(first, "infer")) {
        in_conditions(effect, &mut found);
    }
    inserted(&body, &mut found);
    found
}

fn in_conditions(tokens: &[TokenTree], found: &mut Vec<Path>) {
    for mut rest in split_at_commas(tokens) {
        let mut is_code = false;
        while let [token, after @ ..] = rest {
            is_code = is_one_of(token, &["if", "let", "for", "after", "during", "then", "self"])
                || is_symbol(token, '.')
                || is_code && !is_word(token, "over");
            let path = if is_code { None } else { leading_type(rest) };
            rest = after;
            if let Some((path, left)) = path {
                found.push(path);
                rest = &rest[rest.len() - left..];
                rest = &rest[usize::from(matches!(rest, [TokenTree::Group(_), ..]))..];
            } else if let Some(block) = delimited(token, Delimiter::Brace).filter(|_| !is_code) {
                // After the last comma, braces may be an action that lacks its `=>`.
                let inner = trees(block.stream());
                if !inner.iter().any(|token| is_symbol(token, ';')) {
                    in_conditions(&inner, found);
                }
            }
        }
    }
}

fn inserted(tokens: &[TokenTree], found: &mut Vec<Path>) {
    for (at, token) in tokens.iter().enumerate() {
        let TokenTree::Group(group) = token else { continue };
        let inner = trees(group.stream());
        if matches!(&tokens[..at], [.., name, bang] if is_word(name, "insert") && is_symbol(bang, '!')) {
            found.extend(leading_type(&inner).map(|(path, _)| path));
        }
        inserted(&inner, found);
    }
}

/// The type or variant that the tokens begin with, and how many tokens come after it.
fn leading_type(tokens: &[TokenTree]) -> Option<(Path, usize)> {
    let parse = |input: ParseStream<'_>| Ok((input.parse::<Path>()?, input.parse::<TokenStream>()?));
    let (path, rest) = parse.parse2(stream(tokens)).ok()?;
    let name = &path.segments.last()?.ident;
    (is_capitalised(name) && !is_all_capitals(name)).then(|| (path, rest.into_iter().count()))
}
