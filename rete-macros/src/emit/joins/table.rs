//! The static table that describes the joins to the runtime.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::{Writer, constants::Constants};
use crate::{
    check::{Reads, Term, TypeId},
    emit::{
        Emitter,
        table::{option, parts, variant},
        term::number,
    },
    plan::{
        Accumulator, Alpha, Alternative, Bounds, Check, Choice, Collector, Descent, DescentKind, End, Feed, GATES,
        Index, Input, Join, Lane, Negation, Node, NodeId, Probe, Purpose, Sorted, Stage, Work,
    },
};

/// The place of an index's list in a bucket.
pub(super) fn place_of_list(class: u32, list: u32, is_shared: bool) -> TokenStream {
    if is_shared { quote!(__plan::shared_list(#class)) } else { quote!(#list) }
}

/// The constant that says whether the two sides of a key hash alike.
pub(super) fn agreement(pair: usize) -> Ident {
    format_ident!("__HASH_ALIKE_{pair}")
}

pub(super) fn alpha_name(alpha: usize) -> Ident {
    format_ident!("__ALPHA_{alpha}")
}

fn node_set(nodes: &BTreeSet<NodeId>) -> TokenStream {
    let mut words = BTreeMap::<u32, u64>::new();
    nodes.iter().for_each(|node| *words.entry(node / 64).or_default() |= 1 << (node % 64));
    let words = words.iter().map(|(word, bits)| quote!((#word, #bits)));
    quote!(&[#(#words),*])
}

fn input(input: Input) -> TokenStream {
    match input {
        Input::Alpha(alpha) => quote!(__plan::Input::Alpha(#alpha)),
        Input::Tokens(node) => quote!(__plan::Input::Tokens(#node)),
    }
}

fn probe(constants: &mut Constants, probe: &Probe) -> Ident {
    constants.name("PROBE", probe, || [quote!(__plan::Probe), probe_value(probe)])
}

fn probe_value(Probe { input: own, index, fallback, key, shortcut, range, .. }: &Probe) -> TokenStream {
    let index = fallback.as_ref().map_or(quote!(#index), |(fallback, pairs)| {
        let pairs = pairs.iter().copied().map(agreement);
        quote!(if #(#pairs)&&* { #index } else { #fallback })
    });
    let range = range.as_ref().map(|Bounds { order, bound, above, inclusive, end, caption }| {
        let end = option(end.map(|End { bound, above, inclusive, order }| {
            let order = option(order);
            quote!(__plan::End { bound: #bound, above: #above, inclusive: #inclusive, order: #order })
        }));
        quote!(&__plan::Range { order: #order, bound: #bound, above: #above, inclusive: #inclusive, end: #end, caption: #caption })
    });
    let (input, key, range) = (input(*own), option(*key), option(range));
    let shortcut = option(shortcut.map(|(column, index)| quote!((#column, #index))));
    quote!(__plan::Probe { input: #input, index: #index, key: #key, shortcut: #shortcut, range: #range })
}

fn negation(
    emitter: Emitter<'_>,
    constants: &mut Constants,
    Negation { is_exists, stages, choice, reverse, bars, text }: &Negation,
) -> TokenStream {
    let reverse = option(reverse.as_ref().map(|own| probe(constants, own)));
    let stages = stages.iter().map(|Stage { probe: own, test, shares_witnesses }| {
        let (own, test) = (probe(constants, own), option(*test));
        quote!(__plan::Stage { probe: #own, test: #test, shares_witnesses: #shares_witnesses })
    });
    let choice = option(choice.as_ref().map(|Choice { rank, value, tests_only_links }| {
        let is_total = emitter.is_indexed([value, value], quote!(range));
        quote!(__plan::Choice { rank: #rank, is_total: #is_total, tests_only_links: #tests_only_links })
    }));
    let bars = option(*bars);
    quote!(&__plan::Negation {
        is_exists: #is_exists, stages: &[#(#stages),*], choice: #choice, reverse: #reverse, bars: #bars, text: #text,
    })
}

pub(super) fn collector_name(collector: usize) -> Ident {
    format_ident!("__COLLECTOR_{collector}")
}

fn collector(id: usize, node: usize, own: &Collector) -> TokenStream {
    let Collector { alpha, purpose, scope, feeds, ranks, accumulators, joins_itself, .. } = own;
    let feeds = feeds.iter().map(|Feed { key, digest, parts: own }| {
        let (key, digest, parts) = (option(*key), option(*digest), parts(own));
        quote!(__plan::Feed { key: #key, digest: #digest, parts: #parts })
    });
    let accumulators = accumulators.iter().map(|accumulator| match accumulator {
        Accumulator::Absent => quote!(Absent),
        Accumulator::Count => quote!(Count),
        Accumulator::Fold(Lane { fold, lane }, item) => quote!(Fold(__plan::Lane { fold: #fold, lane: #lane }, #item)),
        Accumulator::Extreme(Lane { fold, lane }, item, order) => {
            quote!(Extreme(__plan::Lane { fold: #fold, lane: #lane }, #item, #order))
        }
        Accumulator::Best => quote!(Best),
    });
    let purpose = match purpose {
        Purpose::Anchor(owners) => quote!(Anchor(#owners)),
        Purpose::Top(count) => quote!(Top(#count)),
        plain => variant(plain),
    };
    let (scope, joins_itself) = (option(*scope), option(*joins_itself));
    let (name, alpha, [id, node]) = (collector_name(id), alpha_name(*alpha as usize), [id, node].map(number));
    quote!(const #name: &__plan::Collector = &__plan::Collector {
        id: #id, node: #node, alpha: &#alpha,
        purpose: __plan::Purpose::#purpose,
        scope: #scope,
        feeds: &[#(#feeds),*],
        ranks: &[#(#ranks),*],
        accumulators: &[#(__plan::Accumulator::#accumulators),*],
        joins_itself: #joins_itself,
    };)
}

fn check(emitter: Emitter<'_>, constants: &mut Constants, check: &Check) -> TokenStream {
    match check {
        Check::Negation(own) => {
            let own = negation(emitter, constants, own);
            quote!(__plan::Check::Negation(#own))
        }
        Check::Timer { start, end, text } => {
            let end = option(*end);
            quote!(__plan::Check::Timer(__plan::Timer { start: #start, end: #end, text: #text }))
        }
    }
}

fn join(constants: &mut Constants, Join { trigger, probes, tests, .. }: &Join) -> TokenStream {
    let probes = probes.iter().map(|own| probe(constants, own));
    quote!(__plan::Join { trigger: #trigger, probes: &[#(#probes),*], tests: &[#(#tests),*] })
}

fn inputs(inputs: &[Input]) -> TokenStream {
    let inputs = inputs.iter().copied().map(input);
    quote!(&[#(#inputs),*])
}

fn node(emitter: Emitter<'_>, constants: &mut Constants, node: &Node) -> TokenStream {
    let alternative = option(node.alternative.as_ref().map(|alternative| match alternative {
        Alternative::Stored(own, stored) => {
            let (inputs, join) = (inputs(own), join(constants, stored));
            quote!(__plan::Alternative::Stored(#inputs, &#join))
        }
        Alternative::Inlined(at) => quote!(__plan::Alternative::Inlined(#at)),
    }));
    let work = match &node.work {
        Work::Join(own) => {
            let own = join(constants, own);
            quote!(Join(&#own))
        }
        Work::Product => quote!(Product),
        Work::Unroll(list) => quote!(Unroll(#list)),
        Work::Collect(collector) => quote!(Collect(#collector)),
        Work::Steer => quote!(Steer),
        Work::Repair => quote!(Repair),
        Work::Announce => quote!(Announce),
        Work::Publish => quote!(Publish),
    };
    let (check, rule) = (option(node.check.as_ref().map(|own| check(emitter, constants, own))), option(node.rule));
    let (inputs, readers, Node { is_dependent, caption, .. }) = (inputs(&node.inputs), node_set(&node.readers), node);
    quote!(__plan::Node {
        readers: #readers, inputs: #inputs, work: __plan::Work::#work, alternative: #alternative, check: #check,
        is_dependent: #is_dependent, rule: #rule, caption: #caption,
    })
}

fn sorted(Sorted { alpha, key, pairs, order, by_age, query, caption }: &Sorted) -> TokenStream {
    let (pairs, key, order) = (pairs.iter().copied().map(agreement), option(*key), option(*order));
    let key = quote!(if true #(&& #pairs)* { #key } else { __rete::None });
    quote!(__plan::Sorted { alpha: #alpha, key: #key, order: #order, by_age: #by_age, query: #query, caption: #caption })
}

fn step(Descent { is_first, kind, test }: &Descent) -> TokenStream {
    let kind = match kind {
        DescentKind::Entries(own) => {
            let own = input(*own);
            quote!(Entries(#own))
        }
        DescentKind::Groups(collector) => quote!(Groups(#collector)),
        DescentKind::Facts(alpha) => quote!(Facts(#alpha)),
        DescentKind::Search(node, probe) => quote!(Search(#node, #probe)),
        DescentKind::Filter => quote!(Filter),
        DescentKind::Check(node) => quote!(Check(#node)),
    };
    let test = option(*test);
    quote!(__plan::Step { is_first: #is_first, kind: __plan::StepKind::#kind, test: #test })
}

impl Writer<'_> {
    pub(super) fn table(&self) -> TokenStream {
        let (joins, agreements, constants) = (self.joins, self.agreements(), &mut Constants::default());
        let alphas = Vec::from_iter(joins.alphas.iter().enumerate().map(|alpha| self.alpha(constants, alpha)));
        let indexes = Vec::from_iter(joins.indexes.iter().map(|index| self.index(constants, index)));
        let nodes = Vec::from_iter(joins.nodes.iter().map(|own| node(self.emitter, constants, own)));
        let (constants, steps) =
            (&constants.items, self.emitter.plan.rules.iter().map(|rule| Vec::from_iter(rule.steps.iter().map(step))));
        let collectors = joins.nodes.iter().enumerate().filter_map(|(node, own)| {
            let Work::Collect(id) = own.work else { return None };
            Some(collector(id as usize, node, &joins.collectors[id as usize]))
        });
        let collector_names = (0..joins.collectors.len()).map(collector_name);
        let sorted = joins.sorted.iter().map(sorted);
        let (names, eager) = ((0..joins.alphas.len()).map(alpha_name), node_set(&joins.eager));
        quote! {
            use __rete::joins as __plan;
            #agreements
            #constants
            #(#alphas)*
            #(#collectors)*
            static __JOINS: __plan::JoinPlan = __plan::JoinPlan {
                plan: &__PLAN,
                alphas: &[#(#names),*],
                indexes: &[#(#indexes),*],
                nodes: &[#(#nodes),*],
                collectors: &[#(#collector_names),*],
                eager: #eager,
                sorted: &[#(#sorted),*],
                steps: &[#(&[#(#steps),*]),*],
            };
            static __PROGRAM: __plan::ProgramCell = __plan::ProgramCell::new(&__JOINS);
        }
    }

    /// Two sides hash alike if an index can serve their comparison, or if neither is hashed at all.
    fn agreements(&self) -> TokenStream {
        let (mut sides, mut constants) = (HashMap::new(), Vec::new());
        let is_indexed = |a: &Term, b: &Term| self.emitter.is_indexed([a, b], quote!(pair));
        for (at, [a, b]) in self.joins.pairs.iter().enumerate() {
            let [first, second] = [a, b].map(|side| {
                let name = format_ident!("__IS_HASHED_{}", sides.len());
                let name = sides.entry(side.hash).or_insert_with(|| {
                    let is_hashed = is_indexed(side, side);
                    constants.push(quote!(const #name: __rete::bool = #is_hashed;));
                    name
                });
                name.clone()
            });
            let (name, both) = (agreement(at), is_indexed(a, b));
            constants.push(quote!(const #name: __rete::bool = #both || !(#first || #second);));
        }
        constants.into_iter().collect()
    }

    /// A constant for some fields of a type.
    fn mask(&self, constants: &mut Constants, ty: TypeId, fields: &Reads) -> TokenStream {
        constants
            .name("FIELDS", (ty, fields), || [quote!(__rete::Mask), self.emitter.reads(ty, fields)])
            .into_token_stream()
    }

    fn alpha(&self, constants: &mut Constants, (id, alpha): (usize, &Alpha)) -> TokenStream {
        let Alpha {
            ty,
            bit,
            reads,
            tested,
            retested,
            readers,
            gated,
            indexes,
            has_witnesses,
            is_queried,
            is_watched,
            infers,
            may_be_barred,
            caption,
            ..
        } = alpha;
        let mut fields =
            |fields| if alpha.is_of_results { quote!(__rete::EVERY_FIELD) } else { self.mask(constants, *ty, fields) };
        let retested = if *retested == Reads::default() && !alpha.is_of_results { quote!(0) } else { fields(retested) };
        let [reads, tested] = [reads, tested].map(fields);
        let mut words = BTreeMap::<u32, [u64; GATES]>::new();
        gated.iter().for_each(|&(node, gate)| words.entry(node / 64).or_default()[gate] |= 1 << (node % 64));
        let gated = words.iter().map(|(word, gates)| quote!((#word, [#(#gates),*])));
        let (name, [id, ty, bit], readers) = (alpha_name(id), [id, *ty, *bit].map(number), node_set(readers));
        quote! {
            const #name: __plan::Alpha = __plan::Alpha {
                id: #id,
                ty: #ty,
                bit: #bit,
                reads: __plan::Fields::watched(#reads, #retested, #infers),
                tested: __plan::Fields::watched(#tested, #retested, #infers),
                retested: #retested,
                readers: #readers,
                gated: &[#(#gated),*],
                indexes: &[#(#indexes),*],
                has_witnesses: #has_witnesses,
                is_watched: #is_watched,
                may_be_barred: #may_be_barred,
                is_queried: #is_queried,
                caption: #caption,
            };
        }
    }

    fn index(
        &self,
        constants: &mut Constants,
        Index { key, fields, class, list, is_shared, caption }: &Index,
    ) -> TokenStream {
        let list = place_of_list(*class, *list, *is_shared);
        let (key, fields) =
            (option(*key), option(fields.as_ref().map(|(ty, fields)| self.mask(constants, *ty, fields))));
        quote!(__plan::Index { key: #key, fields: #fields, class: #class, list: #list, caption: #caption })
    }
}
