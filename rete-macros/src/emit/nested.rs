//! Compares the places within a fact's fields that patterns name.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::{Emitter, shape};
use crate::{
    check::{NestedField, TypeId, Watched},
    names::{fingerprint, generated_at, member_name},
};

/// An expression for what lies at the place in the field `__part`, if it has the place and that fits `last`.
fn reaching(place: &NestedField, last: Option<(TokenStream, Span)>) -> TokenStream {
    let step = |pattern: TokenStream, span: Span, inner: TokenStream| {
        // With the spans that the pattern's own test has, rustc reports a pattern of the wrong type once.
        let part = Ident::new("__part", generated_at(place.member.span()));
        quote_spanned! {generated_at(span)=>
            { let #part = __rete::unboxed(__part).get(__part); match #part { #pattern => #inner, _ => __rete::None } }
        }
    };
    let found = match last {
        Some((pattern, span)) => step(pattern, span, quote!(__rete::Some(()))),
        None => quote!(__rete::Some(__part)),
    };
    place.parts.iter().rev().fold(found, |inner, (part, span)| {
        step(shape::binding(part, &quote!(__part), generated_at(*span)), *span, inner)
    })
}

/// An expression for how the fields `__a` and `__b` differ at the place.
fn difference(place: &NestedField, span: Span) -> TokenStream {
    let last = match &place.watched {
        Watched::Value => None,
        Watched::Shape(shape, span) => Some((shape::fitting(shape, generated_at(*span)), *span)),
        Watched::Variant(constant) => Some((constant.tokens.clone(), span)),
    };
    let (within, reach) = match last {
        None => (
            quote!(__rete::change(__rete::type_of(__a)).compare()(__a, __b, __forms & __bit != 0)),
            reaching(place, None),
        ),
        last => (quote!(__rete::Difference::None), reaching(place, last)),
    };
    quote! {
        match [__a, __b].map(|__part| #reach) {
            [__rete::Some(__a), __rete::Some(__b)] => #within,
            [__rete::None, __rete::None] => __rete::Difference::None,
            _ => __rete::Difference::Value,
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
