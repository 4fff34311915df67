//! A typed copy of each rule, in source order, which only rust-analyzer sees.
//!
//! The network's code is a poor guide for an editor: it merges conditions, and has none for a rule that does not
//! parse. The copy is made from a sketch, so it is there while a rule is half typed. To complete a name,
//! rust-analyzer expands the macro a second time with a marker at the cursor, and needs the two expansions to agree
//! up to the marker. So what is written before a token never depends on that token, nor on whether it is there.

mod code;
mod condition;
mod pattern;

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

use crate::{
    names::plumbing,
    syntax::sketch::{Item, ItemKind, Rule, sketch},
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
    let ((state, items), plumbing) = (sketch(input), plumbing());
    // A fragment's `self` has no type yet.
    let state = state.map_or_else(|| quote!(()), |name| quote!(#name));
    let copies = items.iter().map(|item| copy(item, &state));
    quote! {
        #[allow(warnings)]
        const _: () = {
            mod __editor {
                pub use #plumbing::{ActionError, Done, Handle, IntoIterator, Pending, Result, Target, bind, never, peel, u64, unboxed, usize};
                pub fn element<I: IntoIterator>(_: I) -> I::Item { loop {} }
                pub fn defer() -> Pending { loop {} }
                pub fn slice<T>(all: &[T]) -> &[T] { all }
                pub fn handle<X: Target>(_: X) -> Handle<X::Fact> { loop {} }
                pub fn edit<X: Target>(_: X, _: impl ::core::ops::FnOnce(&mut X::Fact)) {}
                pub fn target<'a, X: Target>(_: X) -> &'a mut X::Fact { loop {} }
            }
            #(#copies)*
        };
    }
}

fn copy(Item { cfgs, kind }: &Item, state: &TokenStream) -> TokenStream {
    let copy = match kind {
        ItemKind::Group(members) => members.iter().map(|member| copy(member, state)).collect(),
        ItemKind::Facts(types) => quote!(#({ let _: (#types); })*),
        ItemKind::Rule(rule) => {
            let statements = Scope::default().rule(rule);
            quote! {
                trait __Rule { fn __copy(&mut self) -> __editor::Result<(), __editor::ActionError>; }
                impl __Rule for #state {
                    fn __copy(&mut self) -> __editor::Result<(), __editor::ActionError> {
                        #statements
                        loop {}
                    }
                }
            }
        }
    };
    quote!(#(#[#cfgs])* const _: () = { #copy };)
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

    fn rule(mut self, Rule { parameters, conditions, salience, heads, action }: &Rule) -> TokenStream {
        let (names, types): (Vec<_>, Vec<_>) = parameters.iter().map(|(name, ty)| (name, ty)).unzip();
        names.iter().for_each(|name| self.declare(name));
        let conditions = self.conditions(conditions);
        let values = salience.iter().chain(heads).map(|value| self.expression(value));
        let action = action.iter().map(|action| self.code(action));
        quote!(#(let #names: #types = loop {};)* #conditions #(#values)* #({ #action };)*)
    }
}

/// A local of the copy, which the user's code cannot see.
fn local(number: usize) -> Ident {
    Ident::new(&format!("__v{number}"), Span::mixed_site())
}
