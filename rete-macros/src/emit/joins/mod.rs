//! Writes generated joins: their leaves, the alpha tests of each type, their loops and their table.

mod query;
mod route;
mod table;
mod trigger;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::Emitter;
use crate::{
    names::text,
    plan::{LeafId, joins::Joins},
};

/// What each part of the joins is written from.
struct Writer<'a> {
    emitter: Emitter<'a>,
    joins: &'a Joins,
    leaves: Vec<Ident>,
}

impl<'a> Emitter<'a> {
    fn writer(self, joins: &'a Joins) -> Writer<'a> {
        Writer { emitter: self, joins, leaves: self.leaf_names().collect() }
    }

    pub(super) fn joins(self, joins: &'a Joins) -> TokenStream {
        let writer = self.writer(joins);
        let (routes, triggers) = (self.naming_the_state(writer.routes()), writer.triggers());
        let (lookups, leaves, table) = (writer.lookups(), writer.leaves(), writer.table());
        quote!(#routes #triggers #lookups #leaves #table)
    }

    /// The members of `Memory` that lead to them.
    pub(super) fn joins_in_memory(self, joins: &'a Joins) -> TokenStream {
        let writer = self.writer(joins);
        let (routes, triggers) =
            ((0..joins.routes.len()).map(route::name), (0..joins.triggers.len()).map(|at| writer.trigger_name(at)));
        let leaves = &writer.leaves;
        quote! {
            const JOIN_LEAVES: &'static [__rete::joins::LeafFn<Self>] = &[#(#leaves),*];
            const ROUTES: &'static [__rete::joins::RouteFn<Self>] = &[#(#routes),*];
            const TRIGGERS: &'static [__rete::joins::TriggerFn<Self>] = &[#(#triggers),*];
        }
    }
}

impl Writer<'_> {
    fn trigger_name(&self, at: usize) -> Ident {
        let rule = &self.emitter.model.rules[self.joins.triggers[at].1 as usize];
        format_ident!("__{}_join{at}", text(&rule.written.named.name))
    }

    /// An expression for whether the slots in `row` pass a test.
    fn passes(&self, test: LeafId, row: &TokenStream) -> TokenStream {
        let test = &self.leaves[test as usize];
        quote!(#test(__memory, __joins, #row, &[]) == 0)
    }

    fn leaves(&self) -> TokenStream {
        let emitter = self.emitter;
        let functions = emitter.plan.network.leaves.iter().zip(&self.leaves).map(|((leaf, rule), name)| {
            let (lints, body) = (emitter.named(*rule).into_iter().flat_map(|named| &named.lints), emitter.leaf(leaf, false));
            quote! {
                #(#lints)*
                #[inline]
                fn #name(__memory: &__Memory, __network: &__Matcher, __left: &[__rete::u32], __right: &[__rete::u32]) -> __rete::u64 {
                    let __home = __network;
                    #body
                }
            }
        });
        functions.collect()
    }
}
