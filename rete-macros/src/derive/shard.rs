//! `#[fact(shard)]`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::{Fact, Field, Shape};
use crate::{
    diagnostics::Diagnostics,
    names::{generated_at, member_name},
};

impl<'a> Shape<'a> {
    fn shard_fields(&self) -> impl Iterator<Item = &Field<'a>> {
        self.fields.iter().filter(|field| field.is_shard)
    }
}

impl Fact<'_> {
    /// Reports the mistakes in marking shard fields, and then forgets the marks.
    pub(super) fn check_shard(&mut self, diagnostics: &mut Diagnostics) {
        let Some(first) = self.fields().find(|field| field.is_shard) else { return };
        if let Some(second) = self.shapes.iter().find_map(|shape| shape.shard_fields().nth(1)) {
            diagnostics.error(&second.member, "a fact has one shard field; to shard by two values, make them a tuple");
        } else if let Some(unmarked) = self.shapes.iter().find(|shape| shape.shard_fields().next().is_none()) {
            diagnostics
                .error(unmarked.variant, "another variant has a `#[fact(shard)]` field, so this one needs one too");
        } else if !first.is_key && self.keys().next().is_some() {
            let help = "help: write `#[fact(key, shard)]`";
            let why = "the shard field must be part of the key, or two workers could each hold a fact with one key";
            diagnostics.error(&first.member, format!("{why}\n{help}"));
        } else {
            return;
        }
        self.shapes.iter_mut().flat_map(|shape| &mut shape.fields).for_each(|field| field.is_shard = false);
    }

    /// The members of `Fact` that say how it is sharded, if it is.
    pub(super) fn shard(&self) -> Option<TokenStream> {
        let ty = self.fields().find(|field| field.is_shard)?.ty;
        let marked = || self.shapes.iter().flat_map(|shape| shape.shard_fields().map(move |field| (shape, field)));
        let names = marked().map(|(shape, field)| {
            let variant = shape.variant.map(ToString::to_string).unwrap_or_default();
            let field = member_name(&field.member);
            quote!((#variant, #field))
        });
        let arms = marked().map(|(Shape { path, .. }, Field { member, bit, ty: own, .. })| {
            quote_spanned!(generated_at(own.span())=> #path { #member: __key, .. } => (__key, 1 << #bit),)
        });
        // An inherent item of `Encoding` comes before that of `Unpinned`, if the type meets its bounds.
        let encoding = quote_spanned!(generated_at(ty.span())=> __rete::shard::Encoding::<#ty>);
        let shard =
            quote_spanned!(generated_at(ty.span())=> __rete::Shard::new::<#ty>(&[#(#names),*], #encoding::IS_PINNED));
        let hash = quote_spanned!(generated_at(ty.span())=> #encoding::hash(__key, __hasher));
        Some(quote! {
            const SHARD: __rete::Option<__rete::Shard> = {
                use __rete::shard::Unpinned as _;
                __rete::Some(#shard)
            };

            #[inline]
            fn hash_shard<__H: __rete::Hasher>(&self, __hasher: &mut __H) -> __rete::Mask {
                use __rete::shard::Unpinned as _;
                let (__key, __field) = match self { #(#arms)* };
                #hash;
                __field
            }
        })
    }
}
