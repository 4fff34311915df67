//! What the user's struct gains: its constants, and the trait `RuleSet`.

use proc_macro2::TokenStream;
use quote::quote;

use super::{Emitter, constant};
use crate::{
    names::{constant_name, text},
    syntax::Named,
};

impl Emitter<'_> {
    pub(super) fn constants(self, plumbing: &TokenStream) -> TokenStream {
        let written = self.model.written;
        let define = |kind: TokenStream, index: u32, Named { name, docs, .. }: &Named| {
            let (constant, text) = (constant(name), text(name));
            let fallback = docs.is_empty().then(|| format!("Names `{text}`.")).into_iter();
            quote! {
                #(#docs)* #(#[doc = #fallback])*
                pub const #constant: #plumbing::#kind<Self> = #plumbing::#kind::new(#index, #text);
            }
        };
        let rules = written.rules.iter().zip(0..).map(|(rule, index)| (quote!(RuleId), index, &rule.named));
        let groups = written.groups.iter().zip(0..).map(|(group, index)| (quote!(GroupId), index, group));
        // A name that is used twice has been reported.
        let mut seen = std::collections::BTreeSet::new();
        let constants = rules.chain(groups).filter(|(_, _, named)| seen.insert(constant_name(&named.name)));
        let constants = constants.map(|(kind, index, named)| define(kind, index, named));
        let (state, (parameters, _, bounds)) = (self.state(), written.state.generics.split_for_impl());
        quote! {
            #[allow(dead_code, unreachable_pub)]
            impl #parameters #state #bounds {
                #(#constants)*

                /// The compiled network, which prints as a list, as DOT and as Mermaid.
                #[must_use]
                pub fn network() -> #plumbing::Graph {
                    #plumbing::Graph::of::<Self>()
                }
            }
        }
    }

    pub(super) fn rule_set(self) -> TokenStream {
        let (state, (parameters, _, bounds)) = (self.state(), self.model.written.state.generics.split_for_impl());
        let (generics, dispatch) = (self.borrowing_generics(), self.dispatch());
        let (_, prover_arguments, _) = generics.split_for_impl();
        quote! {
            #[automatically_derived]
            impl #parameters __rete::RuleSet for #state #bounds {
                type Memory = __Memory;
                type View<'engine> = __View<'engine>;
                type Prover<'engine> = __Prover #prover_arguments where Self: 'engine;

                #dispatch

                fn view(reader: __rete::Reader<'_, __Memory>) -> Self::View<'_> {
                    __View(reader)
                }

                fn prover(proving: __rete::Proving<'_, Self>) -> Self::Prover<'_> {
                    __Prover(proving)
                }
            }
        }
    }
}
