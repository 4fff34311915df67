//! Writes generated joins: the alpha tests of each type, their loops and their table.

mod collector;
mod constants;
mod query;
mod route;
mod table;
mod trigger;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::Emitter;
use crate::{
    names::text,
    plan::{Joins, LeafId},
};

/// What each part of the joins is written from.
struct Writer<'a> {
    emitter: Emitter<'a>,
    joins: &'a Joins,
    leaves: Vec<Ident>,
}

impl<'a> Emitter<'a> {
    fn writer(self) -> Writer<'a> {
        Writer { emitter: self, joins: &self.plan.joins, leaves: self.leaf_names().collect() }
    }

    pub(super) fn joins(self) -> TokenStream {
        let writer = self.writer();
        [
            self.naming_the_state(writer.routes()),
            writer.triggers(),
            writer.lookups(),
            writer.collectors(),
            writer.table(),
        ]
        .into_iter()
        .collect()
    }

    /// The members of `Memory` that lead to them, and to the leaves.
    pub(super) fn joins_in_memory(self) -> TokenStream {
        let (writer, joins, writers) = (self.writer(), &self.plan.joins, self.writer_names());
        let (routes, triggers) =
            ((0..joins.routes.len()).map(route::name), (0..joins.triggers.len()).map(|at| writer.trigger_name(at)));
        let (leaves, collectors) = (&writer.leaves, writer.collector_names());
        quote! {
            const LEAVES: &'static [__rete::joins::LeafFn<Self>] = &[#(#leaves),*];
            const WRITERS: &'static [__rete::joins::WriterFn<Self>] = &[#(#writers),*];
            const ROUTES: &'static [__rete::joins::RouteFn<Self>] = &[#(#routes),*];
            const TRIGGERS: &'static [__rete::joins::TriggerFn<Self>] = &[#(#triggers),*];
            const COLLECTORS: &'static [__rete::joins::CollectorFn<Self>] = &[#(#collectors),*];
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
}
