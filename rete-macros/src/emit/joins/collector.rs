//! The turn of each collector, which rustc specialises to its plan.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::{Writer, table::collector_name};
use crate::names::text;

/// The collectors that get code of their own. More would slow the build.
const MOST_SPECIALISED: usize = 24;

impl Writer<'_> {
    pub(super) fn collector_names(&self) -> impl Iterator<Item = Ident> {
        let most = if self.emitter.model.written.optimised { MOST_SPECIALISED } else { 0 };
        self.joins.collectors.iter().take(most).enumerate().map(|(id, own)| {
            let rule = self.emitter.named(own.rule).map(|rule| text(&rule.name));
            format_ident!("__{}_collect{id}", rule.unwrap_or_default())
        })
    }

    pub(super) fn collectors(&self) -> TokenStream {
        let functions = self.collector_names().enumerate().map(|(id, name)| {
            let collector = collector_name(id);
            quote! {
                fn #name(__memory: &mut __Memory, __values: &mut __rete::Values, __joins: &mut __Joins) -> __rete::Result<(), __plan::Full> {
                    __rete::collect(__memory, __values, __joins, #collector)
                }
            }
        });
        functions.collect()
    }
}
