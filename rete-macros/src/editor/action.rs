//! Users' Rust, with the calls of our macros turned into typed code.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::quote;

use super::{Scope, local, pattern::one_field};
use crate::{
    syntax::outline::split_at_commas,
    tokens::{delimited, is_one_of, is_symbol, is_word, regroup, trees},
};

const MACROS: [&str; 7] = ["insert", "retract", "modify", "handle", "focus", "halt", "now"];

impl Scope {
    /// What follows `=>`.
    pub(super) fn effect(&self, tokens: &[TokenTree]) -> TokenStream {
        match tokens {
            [first, TokenTree::Ident(_), ..] if is_one_of(first, &["prefer", "block"]) => TokenStream::new(),
            [first, heads @ ..] if is_word(first, "infer") => {
                split_at_commas(heads).into_iter().map(|head| self.expression(head)).collect()
            }
            [code @ .., last] if is_symbol(last, ',') => self.statements(code),
            code => self.statements(code),
        }
    }

    fn statements(&self, tokens: &[TokenTree]) -> TokenStream {
        let code = self.code(tokens);
        quote!({ #code };)
    }

    /// The parentheses keep what is unfinished from taking in the next statement.
    pub(super) fn expression(&self, tokens: &[TokenTree]) -> TokenStream {
        let code = self.code(tokens);
        quote!(let _ = (#code);)
    }

    pub(super) fn code(&self, mut tokens: &[TokenTree]) -> TokenStream {
        let mut copy = TokenStream::new();
        while let [token, rest @ ..] = tokens {
            tokens = rest;
            match (token, rest) {
                (name, [bang, TokenTree::Group(arguments), rest @ ..])
                    if is_symbol(bang, '!') && is_one_of(name, &MACROS) =>
                {
                    copy.extend(self.call(&name.to_string(), &trees(arguments.stream())));
                    tokens = rest;
                }
                (TokenTree::Group(group), _) => {
                    copy.extend([TokenTree::from(regroup(group, self.code(&trees(group.stream()))))]);
                }
                _ if is_word(token, "return")
                    && rest.first().is_none_or(|end| is_symbol(end, ';') || is_symbol(end, ',')) =>
                {
                    copy.extend(quote!(#token __editor::Done::done()));
                }
                _ => copy.extend([token.clone()]),
            }
        }
        copy
    }

    fn call(&self, name: &str, arguments: &[TokenTree]) -> TokenStream {
        let fields = arguments.last().and_then(|last| delimited(last, Delimiter::Brace));
        let (code, is_closure) = (self.code(arguments), arguments.iter().any(|token| is_symbol(token, '|')));
        match (name, fields) {
            ("modify", Some(fields)) if !is_closure => {
                self.modify(&arguments[..arguments.len() - 1], &trees(fields.stream()))
            }
            ("modify", _) if is_closure => quote!(__editor::edit(#code)),
            ("handle", _) => quote!(__editor::handle(#code)),
            ("now", _) => quote!((*__editor::never::<__editor::u64>())),
            ("focus" | "halt", _) => quote!({}),
            _ => quote!({ let _ = (#code); }),
        }
    }

    fn modify(&self, target: &[TokenTree], fields: &[TokenTree]) -> TokenStream {
        let (fact, place) = (local(0), local(1));
        let path = match target {
            [TokenTree::Ident(name)] => self.find(name).and_then(|variable| variable.fact.as_ref()),
            _ => None,
        };
        let writes = split_at_commas(fields).into_iter().map(|field| {
            let member = field.first().into_iter();
            let find = match path {
                Some(path) => {
                    let field = one_field(path, field.first(), &place);
                    quote!(let #field = #fact else { loop {} };)
                }
                None => quote!(let #place = &mut #fact #(.#member)*;),
            };
            let write = (!field.is_empty()).then(|| self.code(field.get(2..).unwrap_or(field)));
            let write = write.into_iter();
            quote!({ #find #(*#place = (#write);)* })
        });
        let target = self.code(target);
        quote!({ let #fact = __editor::target(#target); #(#writes)* })
    }
}
