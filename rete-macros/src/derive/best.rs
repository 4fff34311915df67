//! `#[fact(min)]` and `#[fact(max)]`: which of two facts that agree in all other fields is the better.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

use super::{Fact, Field};
use crate::{diagnostics::Diagnostics, names::generated_at};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Best {
    Min,
    Max,
}

impl<'a> Fact<'a> {
    pub(super) fn ranked_fields(&self) -> impl Iterator<Item = &Field<'a>> {
        self.fields().filter(|field| field.best.is_some())
    }

    pub(super) fn check_best(&self, diagnostics: &mut Diagnostics) {
        for (at, field) in self.ranked_fields().enumerate() {
            let message = match () {
                () if !self.is_set => "`min` and `max` choose among inferred facts; put `#[fact(set)]` on the type",
                () if at > 0 => "only one field can be `min` or `max`; to rank by several, put them in a tuple",
                () if field.is_shard => {
                    "the shard field cannot be `min` or `max`, since rivals have to be on one worker"
                }
                () => continue,
            };
            diagnostics.error(&field.member, message);
        }
    }

    /// The members of `Fact` for it.
    pub(super) fn best(&self) -> Option<TokenStream> {
        let Field { member, ty, best, .. } = self.ranked_fields().next()?;
        let [a, b] =
            if *best == Some(Best::Min) { [quote!(self), quote!(__other)] } else { [quote!(__other), quote!(self)] };
        let span = generated_at(ty.span());
        let rank = match ["f32", "f64"].contains(&ty.to_token_stream().to_string().as_str()) {
            true => quote_spanned!(span=> ::core::cmp::PartialOrd::partial_cmp(&#a.#member, &#b.#member)),
            false => quote_spanned!(span=> __rete::Some(::core::cmp::Ord::cmp(&#a.#member, &#b.#member))),
        };
        let contest =
            self.identity([format_ident!("hash_contest"), format_ident!("same_contest")], |field| field.best.is_none());
        Some(quote! {
            const IS_RANKED: __rete::bool = true;

            #contest

            #[inline]
            fn rank(&self, __other: &Self) -> __rete::Option<::core::cmp::Ordering> {
                #rank
            }
        })
    }
}
