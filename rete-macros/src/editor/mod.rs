//! A typed copy of each rule, in source order, which only rust-analyzer sees.
//!
//! The network's code is a poor guide for an editor: it merges conditions, and has none for a rule that does not
//! parse. The copy is made without parsing, so it is there while a rule is half typed. To complete a name,
//! rust-analyzer expands the macro a second time with a marker at the cursor, and needs the two expansions to agree
//! up to the marker. So what is written before a token never depends on that token, nor on whether it is there.

mod action;
mod condition;
mod pattern;

use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use quote::quote;

use crate::{
    names::plumbing,
    syntax::outline::{self, Item, split_at_arrow, split_at_commas},
    tokens::{delimited, is_symbol, is_word, trees},
};

/// A call that rustc drops unread, so the copy costs a build nothing and repeats no error.
pub fn request(input: &TokenStream) -> TokenStream {
    let plumbing = plumbing();
    quote! {
        #[allow(unexpected_cfgs)]
        const _: () = {
            #[cfg(rust_analyzer)]
            #plumbing::typed_copy! { #input }
        };
    }
}

pub fn typed_copy(input: TokenStream) -> TokenStream {
    let (items, plumbing) = (outline::items(input), plumbing());
    // A fragment's `self` has no type yet.
    let state = items.first().filter(|first| first.is("struct")).and_then(Item::name);
    let state = state.map_or_else(|| quote!(()), |name| quote!(#name));
    let copies = items.iter().map(|item| copy(item, &state));
    quote! {
        #[allow(warnings)]
        const _: () = {
            mod __editor {
                pub use #plumbing::{ActionError, Done, Handle, IntoIterator, Result, Target, bind, never, peel, u64, usize};
                pub fn element<I: IntoIterator>(_: I) -> I::Item { loop {} }
                pub fn slice<T>(all: &[T]) -> &[T] { all }
                pub fn handle<X: Target>(_: X) -> Handle<X::Fact> { loop {} }
                pub fn edit<X: Target>(_: X, _: impl ::core::ops::FnOnce(&mut X::Fact)) {}
                pub fn target<'a, X: Target>(_: X) -> &'a mut X::Fact { loop {} }
            }
            #(#copies)*
        };
    }
}

fn copy(item: &Item, state: &TokenStream) -> TokenStream {
    let attribute = |name| {
        let all = item.attributes.iter().map(|(_, brackets)| trees(brackets.stream()));
        all.filter(move |tokens| tokens.first().is_some_and(|first| is_word(first, name)))
    };
    let cfgs = attribute("cfg").map(|tokens| quote!(#[#(#tokens)*]));
    let copy = match (item.members(), item.body()) {
        (Some(members), _) => members.iter().map(|member| copy(member, state)).collect(),
        (None, Some(body)) if item.is("rule") || item.is("query") => {
            let (mut scope, body) = (Scope::default(), trees(body.stream()));
            let parameters = item.after_visibility().get(2).and_then(|list| delimited(list, Delimiter::Parenthesis));
            let parameters = parameters.map_or_else(Vec::new, |list| trees(list.stream()));
            let parameters = scope.parameters(&parameters);
            let (conditions, effect) = split_at_arrow(&body);
            let conditions = scope.conditions(conditions);
            let salience = attribute("salience").map(|tokens| scope.expression(&tokens[1..])).collect::<TokenStream>();
            let effect = scope.effect(effect);
            quote! {
                trait __Rule { fn __copy(&mut self) -> __editor::Result<(), __editor::ActionError>; }
                impl __Rule for #state {
                    fn __copy(&mut self) -> __editor::Result<(), __editor::ActionError> {
                        #parameters #conditions #salience #effect
                        loop {}
                    }
                }
            }
        }
        _ if item.is("facts") => {
            let types = item.tokens[1..].split(|token| is_symbol(token, ',') || is_symbol(token, ';'));
            let types = types.filter_map(|tokens| tokens.split(|token| is_word(token, "as")).next());
            types.map(|ty| quote!({ let _: (#(#ty)*); })).collect()
        }
        _ => return TokenStream::new(),
    };
    quote!(#(#cfgs)* const _: () = { #copy };)
}

/// The variables that are bound so far.
#[derive(Clone, Default)]
struct Scope {
    variables: Vec<Variable>,
}

#[derive(Clone)]
struct Variable {
    name: Ident,
    /// If it names a fact, the type or variant of its pattern.
    fact: Option<TokenStream>,
}

impl Scope {
    fn find(&self, name: &Ident) -> Option<&Variable> {
        self.variables.iter().find(|variable| variable.name == *name)
    }

    fn declare(&mut self, name: &Ident) {
        self.variables.push(Variable { name: name.clone(), fact: None });
    }

    fn parameters(&mut self, tokens: &[TokenTree]) -> TokenStream {
        let each = split_at_commas(tokens).into_iter().filter_map(|parameter| {
            let [TokenTree::Ident(name), _colon, ty @ ..] = parameter else { return None };
            self.declare(name);
            Some(quote!(let #name: #(#ty)* = loop {};))
        });
        each.collect()
    }
}

/// A local of the copy, which the user's code cannot see.
fn local(number: usize) -> Ident {
    Ident::new(&format!("__v{number}"), Span::mixed_site())
}
