//! The loops of a query.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use crate::{
    emit::{Emitter, term::number},
    plan::{
        Leaf,
        joins::{Limit, Look, QueryStep},
    },
};

impl Emitter<'_> {
    /// Statements that run `each` for every row, which is `__left`. Unless `is_ordered`, the rows come in any order.
    pub(in crate::emit) fn query_loops(self, steps: &[QueryStep], is_ordered: bool, each: TokenStream) -> TokenStream {
        let loops = self.loops(steps, is_ordered, &mut Vec::new(), each);
        quote! {
            let __rete::Reader { memory: __memory, matcher: __network } = __reader;
            let (__home, __left): (_, &[__rete::u32; 0]) = (__network, &[]);
            #loops
        }
    }

    fn loops(self, steps: &[QueryStep], is_ordered: bool, row: &mut Vec<Ident>, each: TokenStream) -> TokenStream {
        let [step, rest @ ..] = steps else { return each };
        let slot = format_ident!("__at{}", row.len());
        let (outer, extended) = (row.clone(), quote!(let __left = &[#(#row,)* #slot];));
        let finds = |look: &Look| {
            let (found, test) = (self.found(look), look.test.iter().map(|test| self.query_test(test)));
            quote!(#found.any(|#slot| { #extended true #(&& #test)* }))
        };
        match step {
            QueryStep::Test(test) => {
                let (test, inner) = (self.query_test(test), self.loops(rest, is_ordered, row, each));
                quote!(if #test { #inner })
            }
            QueryStep::Any(looks, is_wanted) => {
                let (finds, inner) = (looks.iter().map(finds), self.loops(rest, is_ordered, row, each));
                quote!(if (#(#finds)&&*) == #is_wanted { #inner })
            }
            QueryStep::Each(ty, looks) => {
                let (look, guards) = looks.split_last().expect("a pattern has a search");
                let (guards, mut found) = (guards.iter().map(finds), self.found(look));
                if is_ordered && look.limits.iter().any(Option::is_some) {
                    let ty = number(*ty);
                    found = quote!(__network.oldest_first(#ty, #found));
                }
                *row = [outer, vec![slot.clone()]].concat();
                let (test, inner) =
                    (look.test.iter().map(|test| self.query_test(test)), self.loops(rest, is_ordered, row, each));
                quote!(if true #(&& #guards)* { for #slot in #found { #extended if true #(&& #test)* { #inner } } })
            }
        }
    }

    fn query_test(self, test: &Leaf) -> TokenStream {
        let test = self.leaf(test, true);
        quote!(__plan::passes(|| { #test }))
    }

    /// An iterator over the slots that a search finds.
    fn found(self, Look { index, key, limits, .. }: &Look) -> TokenStream {
        let key = key.as_ref().map_or(quote!(0), |key| self.leaf(key, true));
        let [from, to] = limits.each_ref().map(|limit| {
            let Some(Limit { order, inclusive }) = limit else { return quote!(__plan::UNLIMITED) };
            let order = self.leaf(order, true);
            quote!(__rete::Some(__plan::Limit { order: |__slot: __rete::u32| { let __right = &[__slot]; #order }, inclusive: #inclusive }))
        });
        quote!(__network.between(#index, || { #key }, #from, #to))
    }
}
