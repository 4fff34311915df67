//! Users' code, with the calls of our macros replaced by calls of the runtime.

use proc_macro2::{Group, Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

use super::constant;
use crate::{
    check::{Variable, hash_of},
    names::{fingerprint, generated_at, member_name},
    syntax::{Assignment, Call, Code, Named, Piece},
};

/// What the calls in one piece of code can refer to.
#[derive(Clone, Copy, Default)]
pub struct Surroundings<'a> {
    pub variables: &'a [Variable],
    pub groups: &'a [Named],
    pub is_action: bool,
}

impl Surroundings<'_> {
    pub fn code(self, code: &Code) -> TokenStream {
        self.pieces(&code.pieces)
    }

    fn pieces(self, pieces: &[Piece]) -> TokenStream {
        let piece = |piece: &Piece| match piece {
            Piece::Token(token) => token.to_token_stream(),
            Piece::Group(delimiter, span, inner) => {
                let mut group = Group::new(*delimiter, self.pieces(inner));
                group.set_span(*span);
                group.into_token_stream()
            }
            Piece::Call(call, name) => self.call(call, generated_at(name.span())),
            Piece::Return(span) if self.is_action => quote_spanned!(generated_at(*span)=> return __rete::Done::done()),
            Piece::Return(span) => quote_spanned!(*span=> return),
        };
        pieces.iter().map(piece).collect()
    }

    fn call(self, call: &Call, span: Span) -> TokenStream {
        let on_target = |target: &Code, work: TokenStream| {
            let (at, target) = (generated_at(target.span), self.target(target));
            quote_spanned!(at=> { #target let __target = __rete::target::<Self, _>(__transaction, __target); #work })
        };
        match call {
            Call::Insert(fact, _) => {
                let fact = self.code(fact);
                quote_spanned!(span=> __rete::insert::<Self, _>(__transaction, #fact))
            }
            Call::Retract(target) => on_target(target, quote_spanned!(span=> __transaction.retract(__target);)),
            Call::Modify(target, fields) => {
                on_target(target, fields.iter().map(|field| self.write(target, field)).collect())
            }
            Call::Edit(target, edit) => {
                let edit = self.code(edit);
                on_target(target, quote_spanned!(span=> __transaction.modify(__target, #edit);))
            }
            Call::Handle(target) => {
                let target = self.target(target);
                quote_spanned!(span=> ({ #target __rete::handle(__memory, __joins, __target) }))
            }
            Call::Focus(group) if self.groups.iter().any(|known| known.name == *group) => {
                let group = constant(group);
                quote_spanned!(span=> __transaction.focus(Self::#group))
            }
            Call::Focus(_) => quote!(()),
            Call::Halt => quote_spanned!(span=> __transaction.halt()),
            Call::Defer => quote_spanned!(span=> __transaction.defer()),
            Call::Now => quote_spanned!(span=> __joins.now()),
        }
    }

    /// Statements that put a matched fact or a handle in `__target`.
    fn target(self, target: &Code) -> TokenStream {
        let (span, target) = (generated_at(target.span), self.code(target));
        quote_spanned!(span=> let __target = #target; let __target = __rete::FactOrHandle::checked(__target);)
    }

    fn write(self, target: &Code, Assignment { member, value, constant }: &Assignment) -> TokenStream {
        let span = generated_at(syn::spanned::Spanned::span(member));
        let is_target = |name: &Ident| target.as_name() == Some(name);
        let variable = self.variables.iter().find(|variable| is_target(&variable.name));
        let place = match variable.and_then(|variable| variable.fact.as_ref()?.variant.as_ref()) {
            Some(variant) => {
                quote_spanned!(span=> match __fact { #variant { #member: __place, .. } => __place, _ => __rete::other_variant() })
            }
            None => quote_spanned!(span=> &mut __fact.#member),
        };
        let constant = constant.as_ref().map_or(0, |known| hash_of(known) | 1);
        let (name, value) = (fingerprint(&member_name(member)), self.code(value));
        // The assignment gives a value of the wrong type a plainer error than an argument would.
        quote_spanned! {span=>
            let __field = __rete::Field::new(__target, |__fact| #place);
            let __value;
            if false { __value = __field.never(); } else { __value = #value; }
            let __patch = __field.set(__rete::change(__field.ty()).compare(), __value);
            __transaction.write::<#name, _, _>(__target, __patch, #constant);
        }
    }
}
