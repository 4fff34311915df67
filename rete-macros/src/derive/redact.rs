//! `#[fact(redact)]`: which fields are secret, and how a fact is shown without them.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::{Fact, Field, Shape};
use crate::{
    names::{member_name, text},
    secrets::holds_secrets,
};

impl Fact<'_> {
    /// The members of `Fact` that it needs for its own secrets, and for those of the facts that it holds.
    pub(super) fn redaction(&self) -> TokenStream {
        if self.is_redacted {
            return quote!(
                const REDACTED: __rete::Mask = __rete::EVERY_FIELD;
            );
        }
        let holds = |Field { ty, bit, .. }: &Field<'_>| {
            holds_secrets([*ty]).map(|test| quote!(if #test { 1 << #bit } else { 0 }))
        };
        let nested = Vec::from_iter(self.fields().filter_map(holds));
        let nested = (!nested.is_empty()).then(
            || quote!(fn fields_with_secrets(__visited: &mut __rete::Visited) -> __rete::Mask { 0 #(| #nested)* }),
        );
        let marked = self.fields().filter(|field| field.is_redacted).fold(0_u128, |mask, field| mask | 1 << field.bit);
        let arms = self.shapes.iter().map(|shape| self.shown(shape));
        let own = (marked != 0).then(|| {
            quote! {
                const REDACTED: __rete::Mask = #marked;

                fn redacted(&self, __hidden: __rete::Mask) -> __rete::Option<__rete::String> {
                    __rete::Some(match self { #(#arms)* })
                }
            }
        });
        quote!(#own #nested)
    }

    /// An arm that gives the text of a struct or a variant.
    fn shown(&self, Shape { path, variant, fields }: &Shape<'_>) -> TokenStream {
        let (name, members) = (text(variant.unwrap_or(&self.input.ident)), fields.iter().map(|field| &field.member));
        let local = |field: &Field<'_>| format_ident!("__field{}", field.bit);
        let shown = fields.iter().map(|field @ Field { bit, .. }| {
            let (name, local) = (member_name(&field.member), local(field));
            match field.is_redacted {
                true => quote!((#name, __rete::None)),
                false => quote!((#name, __rete::describe(#local).get(#local).filter(|_| __hidden >> #bit & 1 == 0))),
            }
        });
        let locals = fields.iter().map(local);
        quote!(#path { #(#members: #locals),* } => __rete::show_fields(#name, &[#(#shown),*]),)
    }
}
