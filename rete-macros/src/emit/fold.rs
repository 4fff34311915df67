//! `__Folds`: the typed state of a rule set's aggregates.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use super::{Emitter, lifetime::kept};
use crate::{
    check::{Fold, Standard},
    names::generated_at,
    syntax::Code,
};

fn aggregate_type(fold: &Fold) -> TokenStream {
    match fold {
        Fold::Standard(standard, Code { tokens, .. }) => {
            let (name, requirement) = match standard {
                Standard::Sum => (quote!(Sum), quote!(Summable)),
                Standard::Collect => (quote!(Collect), quote!(Collection)),
                Standard::First => (quote!(First), quote!(Extreme)),
            };
            let ty = kept(tokens);
            quote!(__rete::#name<<#ty as __rete::#requirement>::Checked>)
        }
        Fold::Mean => quote!(__rete::Mean),
        Fold::Custom(Code { tokens, .. }) => quote!(<#tokens as __rete::Aggregating>::Checked),
    }
}

/// The name of the type of the aggregate in this field.
fn fold_alias(field: &Ident) -> Ident {
    format_ident!("__{field}", span = field.span())
}

impl Emitter<'_> {
    /// The field of `__Folds` for a fold. Wherever it is used, an error in its type is on the user's token.
    pub(super) fn fold(self, number: u32) -> Ident {
        let span = match &self.plan.folds[number as usize] {
            Fold::Standard(_, code) | Fold::Custom(code) => generated_at(code.span),
            Fold::Mean => Span::call_site(),
        };
        format_ident!("fold{number}", span = span)
    }

    /// The type of a fold's aggregate.
    pub(super) fn aggregate(self, number: u32) -> Ident {
        fold_alias(&self.fold(number))
    }

    /// The `Item` or the `Output` of that.
    pub(super) fn fold_type(self, number: u32, which: &str) -> TokenStream {
        let ty = self.aggregate(number);
        let which = Ident::new(which, ty.span());
        quote_spanned!(ty.span()=> <#ty as __rete::Aggregate>::#which)
    }

    pub(super) fn folds(self) -> TokenStream {
        let numbers: Vec<u32> = (0..self.plan.folds.len() as u32).collect();
        let folds: Vec<_> = numbers.iter().map(|&number| self.fold(number)).collect();
        let names: Vec<_> = folds.iter().map(fold_alias).collect();
        let definitions = self.plan.folds.iter().map(aggregate_type);
        let each = |write: fn(&Ident, &Ident) -> TokenStream| folds.iter().zip(&names).map(move |(a, b)| write(a, b));
        let fields = each(|field, ty| quote_spanned!(ty.span()=> #field: __rete::Fold<#ty>));
        let new = each(|field, ty| {
            let output = quote_spanned!(ty.span()=> <#ty as __rete::Aggregate>::Output);
            quote_spanned!(ty.span()=> #field: __rete::Fold::new(
                __rete::change(__rete::PhantomData::<#output>).compare(),
                |__value: &#output| {
                    let __hash = __rete::hashed(__value).get(__value);
                    __rete::Digests::of_aggregate(__value, __hash, || __rete::printed(__value).get(__value))
                },
                |__value: &#output| __rete::describe(__value).get(__value),
            ))
        });
        let new: Vec<_> = new.collect();
        // Each fold's bound has an `impl` of its own, where an error in its type is reported.
        let clones = folds.iter().zip(&names).zip(&numbers).map(|((field, ty), number)| {
            quote_spanned! {ty.span()=>
                impl __rete::CloneFold<#number> for __Folds where for<'any> __rete::Fold<#ty>: __rete::Clone {
                    fn clone_fold(&self, __into: &mut Self) {
                        __into.#field = __rete::Clone::clone(&self.#field);
                    }
                }
            }
        });
        // A type that is wrong would be reported again if it came last, wherever the size of the struct matters.
        quote! {
            #(#[allow(non_camel_case_types)] type #names = #definitions;)*

            pub struct __Folds { #(#fields,)* _last: () }

            impl __rete::Default for __Folds {
                fn default() -> Self {
                    Self { #(#new,)* _last: () }
                }
            }

            #(#clones)*

            impl __rete::Clone for __Folds where #(for<'any> Self: __rete::CloneFold<#numbers>,)* {
                fn clone(&self) -> Self {
                    let mut __clone = Self { #(#new,)* _last: () };
                    #(__rete::CloneFold::<#numbers>::clone_fold(self, &mut __clone);)*
                    __clone
                }
            }
        }
    }
}
