//! The alpha tests of each type: a `match` on each field that patterns compare with constants, and then the rest.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use super::{Writer, table::alpha_name};
use crate::{
    check::{Op, TypeId},
    emit::term::{Block, number},
    names::{fingerprint, generated_at},
    plan::{FieldSwitch, Leaf, Route},
};

/// The alpha memories that get code of their own for a fact to enter them. More would slow the build.
const MOST_INLINED: usize = 256;

pub(super) fn name(ty: TypeId) -> Ident {
    format_ident!("__route{ty}")
}

impl Writer<'_> {
    pub(super) fn routes(&self) -> TokenStream {
        let functions = self.joins.routes.iter().enumerate().map(|(ty, route)| {
            let (name, body, alphas) = (name(ty), self.route(route), self.alphas_of(ty));
            let (has_verdicts, ty) = (self.joins.verdicts.contains_key(&ty), number(ty));
            let forget = has_verdicts.then(|| quote!(__routing.forget_verdicts(__joins, #ty);));
            quote! {
                fn #name(__memory: &__Memory, __joins: &mut __Joins, __route: __plan::Route<'_>) -> __rete::Result<(), __plan::Full> {
                    let __alphas: &[&__plan::Alpha] = const { &[#(&#alphas),*] };
                    let __rete::Some(__routing) = __plan::Routing::begin(__joins, __route, #ty, __alphas)? else { return __rete::Ok(()) };
                    #forget
                    let __left = &[__route.slot];
                    #body
                    __rete::Ok(())
                }
            }
        });
        functions.collect()
    }

    fn alphas_of(&self, ty: TypeId) -> impl Iterator<Item = Ident> {
        self.joins.alphas.iter().enumerate().filter(move |(_, alpha)| alpha.ty == ty).map(|(id, _)| alpha_name(id))
    }

    fn route(&self, Route { sources, switches }: &Route) -> TokenStream {
        let sources = sources.iter().map(|&(alpha, is_tested)| {
            let (own, name) = (&self.joins.alphas[alpha as usize], alpha_name(alpha as usize));
            let test = own.test.filter(|_| is_tested).map(|test| self.passes(test, &quote!(__left))).into_iter();
            let enters = if (alpha as usize) < MOST_INLINED && self.emitter.model.written.optimised {
                quote!(enters(__joins, &#name))
            } else {
                quote!(enters_by_table(__joins, #alpha))
            };
            quote!(if __routing.concerns(__joins, &#name) #(&& #test)* { __routing.#enters?; })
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
                let value = block.unboxed(subject);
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
