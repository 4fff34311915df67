//! Has the compiler decide whether one index can serve for another.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::{Emitter, term::Block};
use crate::{
    check::Term,
    plan::{NodeId, StandIn},
};

/// The constant that names an index or its stand-in.
pub fn chosen(index: NodeId) -> Ident {
    format_ident!("__INDEX_{index}")
}

/// An index that is stood in for has no input, and so costs nothing.
pub fn input(index: NodeId, own: &TokenStream) -> TokenStream {
    let chosen = chosen(index);
    quote!(if #chosen == #index { #own } else { __rete::None })
}

impl Emitter<'_> {
    pub(super) fn stand_ins(self) -> TokenStream {
        let constants = self.plan.network.nodes.iter().zip(0..).filter_map(|(node, id): (_, NodeId)| {
            let (StandIn { index, keys }, name) = (node.stand_in.as_ref()?, chosen(id));
            let (theirs, own): (Vec<_>, Vec<_>) = keys
                .iter()
                .map(|[theirs, own]| (self.is_indexed(theirs, quote!(pair)), self.is_indexed(own, quote!(pair))))
                .unzip();
            Some(quote!(const #name: __rete::u32 = if true #(&& #theirs == #own)* { #index } else { #id };))
        });
        constants.collect()
    }

    /// A constant for whether an index can serve the way that `choose` (`pair` or `range`) finds.
    pub(super) fn is_indexed(self, sides: &[Term; 2], choose: TokenStream) -> TokenStream {
        let mut block = Block::new(self, false);
        let [a, b] = sides.each_ref().map(|side| block.value(side));
        let way = block.finish(quote!(__rete::#choose(#a, #b).way()));
        quote!(__rete::is_indexed(&|__memory: &__Memory, __values: &__Values, __network: &__Matcher, __left: __rete::u32| {
            let (__home, __right) = (__network, __left);
            #way
        }))
    }
}
