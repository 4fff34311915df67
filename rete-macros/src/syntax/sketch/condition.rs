//! Conditions.

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};

use super::{code::Code, pattern::Pattern};
use crate::{
    syntax::outline::{split_at_arrow, split_at_commas},
    tokens::{delimited, is_symbol, is_word, stream, trees},
};

pub enum Condition {
    /// The path is empty after the last comma.
    Fact {
        name: Option<Ident>,
        path: TokenStream,
        pattern: Pattern,
        guard: Option<Code>,
    },
    /// `if`, `after` or `during`.
    Test(Code),
    Let(Pattern, Option<TokenStream>, Code),
    For(Pattern, Code),
    /// `not`, `exists` or `forall`, whose variables stay inside.
    Closed(Vec<Condition>),
    /// The conditions of all branches.
    Either(Vec<Condition>),
    Best(Members),
    Aggregate(Pattern, Option<TokenStream>, Members),
}

/// `(value) over conditions by keys`.
pub struct Members {
    pub value: Code,
    pub conditions: Vec<Condition>,
    pub by: Code,
    /// The tokens of `by`, without parentheses.
    pub keys: Vec<TokenTree>,
}

/// What comes before the first token that passes a test, and what comes after it if there is one.
fn split_at(tokens: &[TokenTree], test: impl Fn(usize) -> bool) -> (&[TokenTree], Option<&[TokenTree]>) {
    (0..tokens.len()).find(|&at| test(at)).map_or((tokens, None), |at| (&tokens[..at], Some(&tokens[at + 1..])))
}

fn split_at_word<'a>(tokens: &'a [TokenTree], word: &str) -> (&'a [TokenTree], Option<&'a [TokenTree]>) {
    split_at(tokens, |at| is_word(&tokens[at], word))
}

impl Condition {
    pub(super) fn list(tokens: &[TokenTree]) -> Vec<Self> {
        split_at_commas(tokens).into_iter().map(Self::new).collect()
    }

    fn new(tokens: &[TokenTree]) -> Self {
        let (keyword, rest) = match tokens {
            [TokenTree::Ident(word), rest @ ..] if !rest.first().is_some_and(|next| is_symbol(next, '@')) => {
                (word.to_string(), rest)
            }
            _ => (String::new(), tokens),
        };
        match keyword.as_str() {
            "if" | "after" | "during" => Self::Test(Code::new(rest)),
            "let" => Self::binding(rest),
            "for" => {
                let (pattern, elements) = split_at_word(rest, "in");
                Self::For(Pattern::new(pattern), Code::new(elements.unwrap_or_default()))
            }
            "not" | "exists" | "forall" => Self::Closed(Self::nested(rest)),
            "either" => Self::Either(rest.split(|token| is_word(token, "or")).flat_map(Self::nested).collect()),
            "highest" | "lowest" => {
                let (value, over) = split_at_word(rest, "over");
                Self::Best(Members::new(value, over.unwrap_or_default()))
            }
            "need" => Self::fact(rest),
            _ => Self::fact(tokens),
        }
    }

    /// One condition, or several in braces.
    fn nested(tokens: &[TokenTree]) -> Vec<Self> {
        let Some(block) = tokens.first().and_then(|first| delimited(first, Delimiter::Brace)) else {
            return vec![Self::new(tokens)];
        };
        let block = trees(block.stream());
        let (each, holds) = split_at_arrow(&block);
        [each, holds].into_iter().flat_map(Self::list).collect()
    }

    fn fact(tokens: &[TokenTree]) -> Self {
        let (pattern, guard) = split_at_word(tokens, "if");
        let (name, (path, pattern)) = match pattern {
            [TokenTree::Ident(name), at, pattern @ ..] if is_symbol(at, '@') => {
                (Some(name.clone()), Pattern::of_fact(pattern))
            }
            _ => (None, Pattern::of_fact(pattern)),
        };
        Self::Fact { name, path, pattern, guard: guard.map(Code::new) }
    }

    /// What follows `let`.
    fn binding(tokens: &[TokenTree]) -> Self {
        let is_alone = |tokens: &[TokenTree], at: usize, symbol, before| {
            is_symbol(&tokens[at], symbol)
                && !tokens.get(at + 1).is_some_and(|next| is_symbol(next, symbol))
                && !tokens[..at].last().is_some_and(|last| is_symbol(last, before))
        };
        let (left, right) = split_at(tokens, |at| is_alone(tokens, at, '=', '.'));
        let (pattern, ty) = split_at(left, |at| is_alone(left, at, ':', ':'));
        let (pattern, ty) = (Pattern::new(pattern), ty.map(stream));
        match split_at_word(right.unwrap_or_default(), "over") {
            (value, None) => Self::Let(pattern, ty, Code::new(value)),
            (call, Some(over)) => {
                Self::Aggregate(pattern, ty, Members::new(&call[call.len().saturating_sub(1)..], over))
            }
        }
    }
}

impl Members {
    fn new(value: &[TokenTree], over: &[TokenTree]) -> Self {
        let (conditions, by) = split_at_word(over, "by");
        let by = by.unwrap_or_default();
        let keys = match by {
            [TokenTree::Group(list)] => trees(list.stream()),
            _ => by.to_vec(),
        };
        Self { value: Code::new(value), conditions: Condition::nested(conditions), by: Code::new(by), keys }
    }
}
