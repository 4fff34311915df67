//! Compares the places within a fact's fields that patterns name.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::{Emitter, shape};
use crate::{
    check::{NestedField, TypeId, Watched},
    names::{fingerprint, generated_at, member_name},
};

/// A pattern on the field, with `inner` at the place.
fn reaching(place: &NestedField, inner: TokenStream) -> TokenStream {
    place.parts.iter().rev().fold(inner, |inner, (part, span)| shape::binding(part, &inner, generated_at(*span)))
}

/// An expression for how the fields `__a` and `__b` differ at the place.
fn difference(place: &NestedField, span: Span) -> TokenStream {
    let (inner, within) = match &place.watched {
        Watched::Value => {
            (None, quote!(__rete::change(__rete::type_of(__a)).compare()(__a, __b, __forms & __bit != 0)))
        }
        Watched::Shape(shape, span) => {
            (Some(shape::fitting(shape, generated_at(*span))), quote!(__rete::Difference::None))
        }
        Watched::Variant(constant) => (Some(constant.tokens.clone()), quote!(__rete::Difference::None)),
    };
    let [a, b] = [quote!(__a), quote!(__b)].map(|name| reaching(place, inner.clone().unwrap_or(name)));
    // With the span that the pattern's own test has, rustc reports a pattern of the wrong type once.
    let (old, new) = (quote_spanned!(span=> __a), quote_spanned!(span=> __b));
    quote! {
        match #old {
            #a => match #new { #b => #within, _ => __rete::Difference::Value },
            _ => match #new { #b => __rete::Difference::Value, _ => __rete::Difference::None },
        }
    }
}

impl Emitter<'_> {
    /// `Has::nested_differences`, if patterns name any such place in the type.
    pub(super) fn nested_differences(self, ty: TypeId) -> Option<TokenStream> {
        let (places, fact, ty) = (&self.model.types.all[ty].nested, self.fact(ty), self.ty(ty));
        let each = places.iter().enumerate().map(|(number, place @ NestedField { variant, member, .. })| {
            let (span, name) = (generated_at(member.span()), fingerprint(&member_name(member)));
            let field = match variant {
                Some(variant) => {
                    quote_spanned!(span=> match __fact { #variant { #member: __part, .. } => __rete::Some(__part), _ => __rete::None })
                }
                None => quote_spanned!(span=> __rete::Some(&__fact.#member)),
            };
            let difference = difference(place, span);
            quote_spanned! {fact.span()=>
                if let __rete::Some((__a, __b)) = __new.values(__old, const { __rete::field::<#fact>(#name) }, |__fact| #field) {
                    let __bit = const { __rete::nested_field::<#fact>(#number) };
                    __fields.note(__bit, #difference);
                }
            }
        });
        let function = quote! {
            #[inline]
            fn nested_differences(__old: &#ty, __new: __rete::Written<'_, #ty>, __forms: __rete::Mask) -> __rete::Differences {
                let mut __fields = <__rete::Differences as __rete::Default>::default();
                #(#each)*
                __fields
            }
        };
        (!places.is_empty()).then(|| self.naming_the_state(function))
    }
}
