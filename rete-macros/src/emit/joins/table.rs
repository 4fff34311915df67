//! The static table that describes the joins to the runtime.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::Writer;
use crate::{
    check::Reads,
    emit::{table::option, term::number},
    plan::joins::{Alpha, Alternative, Descent, DescentKind, Index, Input, Join, Negation, Node, Probe, Range},
};

/// The constant that says whether the two sides of a key hash alike.
pub(super) fn agreement(pair: usize) -> Ident {
    format_ident!("__HASH_ALIKE_{pair}")
}

fn input(input: Input) -> TokenStream {
    match input {
        Input::Alpha(alpha) => quote!(__plan::Input::Alpha(#alpha)),
        Input::Tokens(node) => quote!(__plan::Input::Tokens(#node)),
    }
}

fn probe(Probe { input: own, position, index, fallback, key, shortcut, range, .. }: &Probe) -> TokenStream {
    let index = fallback.as_ref().map_or(quote!(#index), |(fallback, pairs)| {
        let pairs = pairs.iter().copied().map(agreement);
        quote!(if #(#pairs)&&* { #index } else { #fallback })
    });
    let range = range.as_ref().map(|Range { order, bound, above, inclusive, caption }| {
        quote!(&__plan::Range { order: #order, bound: #bound, above: #above, inclusive: #inclusive, caption: #caption })
    });
    let (input, key, range) = (input(*own), option(*key), option(range));
    let shortcut = option(shortcut.map(|(column, index)| quote!((#column, #index))));
    quote!(__plan::Probe { input: #input, position: #position, index: #index, key: #key, shortcut: #shortcut, range: #range })
}

fn negation(Negation { is_exists, probe: own, test, tests_only_keys, reverse, text }: &Negation) -> TokenStream {
    let (own, test, reverse) = (probe(own), option(*test), option(reverse.as_ref().map(probe)));
    quote!(&__plan::Negation { is_exists: #is_exists, probe: #own, test: #test, tests_only_keys: #tests_only_keys, reverse: #reverse, text: #text })
}

fn join(Join { trigger, probes }: &Join) -> TokenStream {
    let probes = probes.iter().map(probe);
    quote!(__plan::Join { trigger: #trigger, probes: &[#(#probes),*] })
}

fn inputs(inputs: &[Input]) -> TokenStream {
    let inputs = inputs.iter().copied().map(input);
    quote!(&[#(#inputs),*])
}

fn node(node: &Node) -> TokenStream {
    let alternative = option(node.alternative.as_ref().map(|alternative| match alternative {
        Alternative::Stored(own, stored) => {
            let (inputs, join) = (inputs(own), join(stored));
            quote!(__plan::Alternative::Stored(#inputs, &#join))
        }
        Alternative::Inlined(at) => quote!(__plan::Alternative::Inlined(#at)),
    }));
    let (inputs, join) = (inputs(&node.inputs), option(node.join.as_ref().map(join)));
    let (negation, rule, caption) = (option(node.negation.as_ref().map(negation)), option(node.rule), &node.caption);
    quote!(__plan::Node { inputs: #inputs, join: #join, alternative: #alternative, negation: #negation, rule: #rule, caption: #caption })
}

fn step(Descent { part, kind, test }: &Descent) -> TokenStream {
    let kind = match kind {
        DescentKind::Members(alpha) => quote!(Members(#alpha)),
        DescentKind::Facts(alpha) => quote!(Facts(#alpha)),
        DescentKind::Search(node, probe) => quote!(Search(#node, #probe)),
        DescentKind::Filter => quote!(Filter),
        DescentKind::Negation(node) => quote!(Negation(#node)),
    };
    let test = option(*test);
    quote!(__plan::Step { part: #part, kind: __plan::StepKind::#kind, test: #test })
}

impl Writer<'_> {
    pub(super) fn table(&self) -> TokenStream {
        let (joins, agreements) = (self.joins, self.agreements());
        let (alphas, indexes) =
            (joins.alphas.iter().map(|alpha| self.alpha(alpha)), joins.indexes.iter().map(|index| self.index(index)));
        let (nodes, steps) =
            (joins.nodes.iter().map(node), joins.steps.iter().map(|steps| Vec::from_iter(steps.iter().map(step))));
        quote! {
            use __rete::joins as __plan;
            #agreements
            static __JOINS: __plan::JoinPlan = __plan::JoinPlan {
                plan: &__PLAN,
                alphas: &[#(#alphas),*],
                indexes: &[#(#indexes),*],
                nodes: &[#(#nodes),*],
                steps: &[#(&[#(#steps),*]),*],
            };
            static __PROGRAM: __plan::ProgramCell = __plan::ProgramCell::new(&__JOINS);
        }
    }

    /// Two sides hash alike if an index can serve their comparison, or if neither is hashed at all.
    fn agreements(&self) -> TokenStream {
        let constants = self.joins.pairs.iter().enumerate().map(|(at, [a, b])| {
            let [both, first, second] =
                [[a, b], [a, a], [b, b]].map(|sides| self.emitter.is_indexed(&sides.map(Clone::clone), quote!(pair)));
            let name = agreement(at);
            quote!(const #name: __rete::bool = #both || !(#first || #second);)
        });
        self.emitter.naming_the_state(constants.collect())
    }

    fn alpha(&self, Alpha { ty, reads, tested, retested, caption, .. }: &Alpha) -> TokenStream {
        let [reads, tested] = [reads, tested].map(|fields| self.emitter.reads(*ty, fields));
        let (retested, ty) =
            (if *retested == Reads::default() { quote!(0) } else { self.emitter.reads(*ty, retested) }, number(*ty));
        quote!(__plan::Alpha { ty: #ty, reads: #reads, tested: #tested, retested: #retested, caption: #caption })
    }

    fn index(&self, Index { key, fields, class, list, caption }: &Index) -> TokenStream {
        let (key, fields) = (option(*key), option(fields.as_ref().map(|(ty, fields)| self.emitter.reads(*ty, fields))));
        quote!(__plan::Index { key: #key, fields: #fields, class: #class, list: #list, caption: #caption })
    }
}
