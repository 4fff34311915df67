//! The alpha tests of each type: a `match` on each field that patterns compare with constants, and then the rest.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use super::Writer;
use crate::{
    check::{Op, TypeId},
    emit::term::{Block, number},
    names::{fingerprint, generated_at},
    plan::{FieldSwitch, Leaf, Route},
};

pub(super) fn name(ty: TypeId) -> Ident {
    format_ident!("__route{ty}")
}

impl Writer<'_> {
    pub(super) fn routes(&self) -> TokenStream {
        let functions = self.joins.routes.iter().enumerate().map(|(ty, route)| {
            let (name, body) = (name(ty), self.route(route));
            quote! {
                fn #name(__memory: &__Memory, __joins: &mut __Matcher, __slot: __rete::u32) {
                    let __left = &[__slot];
                    #body
                }
            }
        });
        functions.collect()
    }

    fn route(&self, Route { sources, switches }: &Route) -> TokenStream {
        let sources = sources.iter().map(|&(alpha, is_tested)| {
            let own = &self.joins.alphas[alpha as usize];
            let (test, bit) = (own.test.filter(|_| is_tested), number(own.bit));
            let (alpha, test) = (number(alpha), test.map(|test| self.passes(test, &quote!(__left))).into_iter());
            quote!(if __joins.concerns(#alpha, #bit) #(&& #test)* { __joins.enters(#bit); })
        });
        sources.chain(switches.iter().map(|switch| self.switch(switch))).collect()
    }

    fn switch(&self, FieldSwitch { case, cases, distinct, .. }: &FieldSwitch) -> TokenStream {
        let Leaf::Case(subject, tests) = &self.joins.cases[*case as usize] else {
            unreachable!("a switch looks cases up")
        };
        let (mut block, routes) = (Block::new(self.emitter, false), cases.iter().map(|case| self.route(case)));
        let is_text = matches!(tests[0].op, Op::IsText(_));
        let scrutinee = match is_text {
            true => {
                let value = block.value(subject);
                quote_spanned!(generated_at(subject.span)=> __rete::fingerprint(__rete::Str::str(#value)))
            }
            false => block.matched(subject),
        };
        let patterns: Vec<TokenStream> = tests
            .iter()
            .map(|test| match &test.op {
                Op::IsText(text) => {
                    let text = fingerprint(text);
                    quote!(#text)
                }
                _ => block.pattern(test),
            })
            .collect();
        // Two names may stand for one value, and then a fact takes both ways.
        let body = block.finish(match *distinct || is_text {
            true => quote!(match #scrutinee { #(#patterns => { #routes })* _ => {} }),
            false => quote!(#(match #scrutinee { #patterns => { #routes } _ => {} })*),
        });
        quote!({ #body })
    }
}
