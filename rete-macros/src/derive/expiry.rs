//! `#[fact(expires = ..)]`: the time at which a fact goes.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Member, spanned::Spanned};

use super::{Fact, Shape};
use crate::{names::generated_at, tokens::rename};

impl Fact<'_> {
    /// The members of `Fact` for it. Named fields are variables, as in a rule.
    pub(super) fn expiry(&self) -> Option<TokenStream> {
        let (time, mut words) = (self.expires.as_ref()?, Vec::<Ident>::new());
        rename(time.to_token_stream(), &mut |word| {
            words.push(word.clone());
            word
        });
        let arms = self.shapes.iter().map(|Shape { path, fields, .. }| {
            let is_named = |member: &Member| match member {
                Member::Named(name) => words.iter().find(|word| *word == name),
                Member::Unnamed(_) => None,
            };
            let names = Vec::from_iter(fields.iter().filter_map(|field| is_named(&field.member)));
            let time = quote_spanned!(generated_at(time.span())=> let __time: __rete::u64 = #time; __time);
            quote!(#path { #(#names,)* .. } => { #(let #names = __rete::bind(#names).get(#names);)* #time })
        });
        Some(quote! {
            const EXPIRES: __rete::bool = true;

            #[inline]
            fn expiry(&self) -> __rete::u64 {
                match self { #(#arms)* }
            }
        })
    }
}
