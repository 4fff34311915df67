//! `#[fact(expires = ..)]`: the time at which a fact goes.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Expr, Member, spanned::Spanned};

use super::{Fact, Shape};
use crate::{diagnostics::Diagnostics, names::generated_at, tokens::rename};

/// The words in an expression.
fn words(time: &Expr) -> Vec<Ident> {
    let mut words = Vec::new();
    rename(time.to_token_stream(), &mut |word| {
        words.push(word.clone());
        word
    });
    words
}

impl Fact<'_> {
    /// Drops an expression that is a mistake.
    pub(super) fn check_expiry(&mut self, diagnostics: &mut Diagnostics) {
        let Some(time) = &self.expires else { return };
        let has = |shape: &Shape<'_>, word: &Ident| {
            shape.fields.iter().any(|field| matches!(&field.member, Member::Named(own) if own == word))
        };
        let words = words(time);
        let missing = words
            .iter()
            .filter(|word| self.shapes.iter().any(|shape| has(shape, word)))
            .find_map(|word| Some((word, self.shapes.iter().find(|shape| !has(shape, word))?.variant?)));
        let message = match missing {
            _ if words.is_empty() || time.to_token_stream().to_string().replace(' ', "").contains("now!(") => {
                "`expires` is a time on the clock, computed from the fields\nhelp: keep the fact's time in a field, and write `at + 60`".into()
            }
            Some((word, variant)) => format!("the variant `{variant}` has no `{word}`\nhelp: add it, or write `match self {{ .. }}` in a method, and call that"),
            None => return,
        };
        diagnostics.error(time, message);
        self.expires = None;
    }

    /// The members of `Fact` for it, if it has one. Named fields are variables, as in a rule.
    pub(super) fn expiry(&self) -> Option<TokenStream> {
        let time = self.expires.as_ref()?;
        let words = words(time);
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
