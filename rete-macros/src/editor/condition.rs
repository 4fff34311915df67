//! Conditions, as statements that bind their variables.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::quote;

use super::{Scope, Variable, local, pattern::split_path};
use crate::{
    syntax::outline::{split_at_arrow, split_at_commas},
    tokens::{delimited, is_symbol, is_word, trees},
};

/// What comes before the first token that passes a test, and what comes after it if there is one.
fn split_at(tokens: &[TokenTree], test: impl Fn(usize) -> bool) -> (&[TokenTree], Option<&[TokenTree]>) {
    (0..tokens.len()).find(|&at| test(at)).map_or((tokens, None), |at| (&tokens[..at], Some(&tokens[at + 1..])))
}

fn split_at_word<'a>(tokens: &'a [TokenTree], word: &str) -> (&'a [TokenTree], Option<&'a [TokenTree]>) {
    split_at(tokens, |at| is_word(&tokens[at], word))
}

impl Scope {
    pub(super) fn conditions(&mut self, tokens: &[TokenTree]) -> TokenStream {
        split_at_commas(tokens).into_iter().map(|condition| self.condition(condition)).collect()
    }

    fn condition(&mut self, tokens: &[TokenTree]) -> TokenStream {
        let (keyword, rest) = match tokens {
            [TokenTree::Ident(word), rest @ ..] if !rest.first().is_some_and(|next| is_symbol(next, '@')) => {
                (word.to_string(), rest)
            }
            _ => (String::new(), tokens),
        };
        match keyword.as_str() {
            "if" | "after" | "during" => self.expression(rest),
            "let" => self.binding(rest),
            "for" => {
                let (pattern, elements) = split_at_word(rest, "in");
                let elements = self.code(elements.unwrap_or_default());
                self.computed(quote!(__editor::element((#elements))), pattern)
            }
            "not" | "exists" | "forall" => {
                let inner = self.clone().nested(rest);
                quote!({ #inner })
            }
            // A later branch's names stand as uses of the first's, so that all are renamed together.
            "either" => rest.split(|token| is_word(token, "or")).map(|branch| self.nested(branch)).collect(),
            "highest" | "lowest" => {
                let (value, over) = split_at_word(rest, "over");
                self.members(value, over.unwrap_or_default()).0
            }
            "need" => self.fact(rest),
            _ => self.fact(tokens),
        }
    }

    /// One condition, or several in braces.
    fn nested(&mut self, tokens: &[TokenTree]) -> TokenStream {
        let Some(block) = tokens.first().and_then(|first| delimited(first, Delimiter::Brace)) else {
            return self.condition(tokens);
        };
        let block = trees(block.stream());
        let (each, holds) = split_at_arrow(&block);
        [each, holds].into_iter().map(|conditions| self.conditions(conditions)).collect()
    }

    fn fact(&mut self, tokens: &[TokenTree]) -> TokenStream {
        let (pattern, guard) = split_at_word(tokens, "if");
        let (name, pattern) = match pattern {
            [TokenTree::Ident(name), at, pattern @ ..] if is_symbol(at, '@') => (Some(name), pattern),
            _ => (None, pattern),
        };
        let ((path, fields), fact) = (split_path(pattern), local(0));
        // After a trailing comma there is no pattern yet.
        let shape = if path.is_empty() { quote!(_) } else { quote!(#path { .. }) };
        let mut copy = quote!(let #fact = __editor::never(); let #shape = #fact else { loop {} };);
        if let Some(name) = name {
            copy.extend(if self.find(name).is_some() { quote!(let _ = #name;) } else { quote!(let #name = #fact;) });
            self.variables.push(Variable { name: name.clone(), fact: Some(path.clone()) });
        }
        copy.extend(fields.map(|fields| self.fields(&path, fields, &fact, 1)));
        copy.extend(guard.map(|guard| self.expression(guard)));
        copy
    }

    /// What follows `let`.
    fn binding(&mut self, tokens: &[TokenTree]) -> TokenStream {
        let is_alone = |tokens: &[TokenTree], at: usize, symbol, before| {
            is_symbol(&tokens[at], symbol)
                && !tokens.get(at + 1).is_some_and(|next| is_symbol(next, symbol))
                && !tokens[..at].last().is_some_and(|last| is_symbol(last, before))
        };
        let (left, right) = split_at(tokens, |at| is_alone(tokens, at, '=', '.'));
        let (pattern, ty) = split_at(left, |at| is_alone(left, at, ':', ':'));
        let (value, over) = split_at_word(right.unwrap_or_default(), "over");
        let ty = ty.map(|ty| quote!(#(#ty)*));
        let Some(over) = over else {
            let (value, ty, typed) = (self.code(value), ty.unwrap_or_else(|| quote!(_)), local(0));
            return self.computed(quote!({ let #typed: #ty = (#value); #typed }), pattern);
        };
        let outer = self.variables.len();
        let (members, by) = self.members(&value[value.len().saturating_sub(1)..], over);
        let inner = self.variables.split_off(outer);
        self.variables
            .extend(inner.into_iter().filter(|variable| by.iter().any(|key| is_word(key, &variable.name.to_string()))));
        let ty = ty.unwrap_or_else(|| quote!(__editor::usize));
        let result = self.computed(quote!(*__editor::never::<#ty>()), pattern);
        quote!(#members #result)
    }

    /// Matches a pattern against a value that code computes.
    fn computed(&mut self, value: TokenStream, pattern: &[TokenTree]) -> TokenStream {
        let place = local(0);
        let pattern = self.pattern(pattern, &place, 1);
        quote!(let #place = &#value; let #place = __editor::peel(#place).get(#place); #pattern)
    }

    /// The conditions after `over` and the value that each match gives, with the tokens after `by`.
    fn members(&mut self, value: &[TokenTree], over: &[TokenTree]) -> (TokenStream, Vec<TokenTree>) {
        let (conditions, by) = split_at_word(over, "by");
        let (conditions, by) = (self.nested(conditions), by.unwrap_or_default());
        let (value, keys) = (self.expression(value), self.expression(by));
        let by = match by {
            [TokenTree::Group(list)] => trees(list.stream()),
            _ => by.to_vec(),
        };
        (quote!(#conditions #value #keys), by)
    }
}
