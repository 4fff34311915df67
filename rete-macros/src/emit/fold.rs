//! `__Values`: the typed state of a rule set's aggregates.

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
    /// The field of `__Values` for a fold. Wherever it is used, an error in its type is on the user's token.
    fn fold_field(self, number: u32) -> Ident {
        let span = match &self.plan.folds[number as usize] {
            Fold::Standard(_, code) | Fold::Custom(code) => generated_at(code.span),
            Fold::Mean => Span::call_site(),
        };
        format_ident!("fold{number}", span = span)
    }

    pub(super) fn fold(self, number: u32) -> TokenStream {
        let field = self.fold_field(number);
        quote_spanned!(field.span()=> __values.#field)
    }

    /// The type of what a fold keeps of each member.
    pub(super) fn fold_item(self, number: u32) -> TokenStream {
        let ty = fold_alias(&self.fold_field(number));
        quote_spanned!(ty.span()=> <#ty as __rete::Aggregate>::Item)
    }

    pub(super) fn values(self) -> TokenStream {
        let numbers: Vec<u32> = (0..self.plan.folds.len() as u32).collect();
        let folds: Vec<_> = numbers.iter().map(|&number| self.fold_field(number)).collect();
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
                impl __rete::CloneFold<#number> for __Values where for<'any> __rete::Fold<#ty>: __rete::Clone {
                    fn clone_fold(&self, __into: &mut Self) {
                        __into.#field = __rete::Clone::clone(&self.#field);
                    }
                }
            }
        });
        let places: Vec<_> = numbers.iter().map(|&number| self.fold(number)).collect();
        quote! {
            #(#[allow(non_camel_case_types)] type #names = #definitions;)*

            pub struct __Values { #(#fields,)* keys: __rete::Keys, elements: __rete::Vec<__rete::Element> }

            impl __rete::Default for __Values {
                fn default() -> Self {
                    Self { keys: __rete::Default::default(), elements: __rete::Vec::new(), #(#new,)* }
                }
            }

            #(#clones)*

            impl __rete::Clone for __Values where #(for<'any> Self: __rete::CloneFold<#numbers>,)* {
                fn clone(&self) -> Self {
                    let mut __clone = Self { keys: __rete::Clone::clone(&self.keys), elements: __rete::Vec::new(), #(#new,)* };
                    #(__rete::CloneFold::<#numbers>::clone_fold(self, &mut __clone);)*
                    __clone
                }
            }

            impl __rete::Values for __Values {
                fn keys(&mut self) -> &mut __rete::Keys {
                    &mut self.keys
                }

                fn elements(&mut self) -> &mut __rete::Vec<__rete::Element> {
                    &mut self.elements
                }

                fn fold(&mut self, __fold: __rete::u32) -> &mut dyn __rete::AnyFold {
                    let __values = self;
                    match __fold {
                        #(#numbers => &mut #places,)*
                        _ => __rete::unplanned(),
                    }
                }
            }
        }
    }
}
