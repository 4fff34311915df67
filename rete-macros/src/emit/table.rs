//! The static tables that describe a network to the runtime.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};

use super::{Emitter, stand_in, term::number};
use crate::{
    check::{self, Effect, NestedField, Reads, Salience, TypeId},
    names::{fingerprint, text},
    plan::{
        self, Arm, Bound, Column, Condition, Inference, Kind, Network, Node, Part, Probe, Question, Range, Ranking,
        Reduction, Route,
    },
    syntax::{self, Criterion, Named},
    tokens::{file, line},
};

pub(super) fn option(value: Option<impl ToTokens>) -> TokenStream {
    value.map_or(quote!(__rete::None), |value| quote!(__rete::Some(#value)))
}

/// The variant of the runtime's enum that has the same name.
fn variant(value: impl std::fmt::Debug) -> Ident {
    format_ident!("{}", format!("{value:?}"))
}

fn parts(all: &[Part]) -> TokenStream {
    let part = |part: &Part| match part {
        Part::Holds(text) => quote!(Holds { text: #text, witness: __rete::None }),
        Part::At(column, Column::Exists(text, join)) => {
            let witness = match join {
                Some(join) => quote!(Entry { join: #join, column: #column }),
                None => quote!(Member { column: #column }),
            };
            quote!(Holds { text: #text, witness: __rete::Some(__rete::Witness::#witness) })
        }
        Part::At(column, Column::Fact { ty, source }) => {
            let ty = number(*ty);
            quote!(Fact { column: #column, ty: #ty, source: #source })
        }
        Part::At(column, Column::Element) => quote!(Element { column: #column }),
        Part::At(column, Column::Either { merged, arms }) => {
            let (apart, arms): (Vec<_>, Vec<_>) =
                arms.iter().map(|Arm { is_apart, parts: own }| (*is_apart, parts(own))).unzip();
            quote!(Either { column: #column, merged: #merged, arms: &[#(__rete::Arm { is_apart: #apart, parts: #arms }),*] })
        }
        Part::At(column, Column::Group(reduce, members)) => {
            let members = parts(members);
            quote!(Group { column: #column, reduce: #reduce, members: #members })
        }
        Part::At(column, Column::Best(best, text)) => {
            let best = parts(best);
            quote!(Best { column: #column, parts: #best, text: #text })
        }
        Part::At(column, Column::Value(text)) => quote!(Value { column: #column, text: #text }),
    };
    let all = all.iter().map(part);
    quote!(&[#(__rete::Part::#all),*])
}

fn ranking(Ranking { parts: all, salience, leads }: &Ranking) -> TokenStream {
    let (parts, salience) = (parts(all), option(*salience));
    quote!(__rete::Ranking { parts: #parts, salience: #salience, leads: #leads })
}

fn bound(Bound { order, above, inclusive }: &Bound) -> TokenStream {
    quote!(__rete::Bound { order: #order, above: #above, inclusive: #inclusive })
}

fn index_of(&Probe { index, has_stand_in, .. }: &Probe) -> TokenStream {
    if has_stand_in { stand_in::chosen(index).into_token_stream() } else { index.into_token_stream() }
}

/// The engine's indexes that its queries look in.
fn queried(queries: &[Option<plan::Query>]) -> impl Iterator<Item = TokenStream> {
    let questions = queries.iter().flatten().flat_map(|query| query.demands.iter().chain([&query.answer]));
    let probes = questions.flat_map(|question| &question.network.nodes).flat_map(|node| match &node.kind {
        Kind::Join(_, probes) => &probes[..],
        _ => &[],
    });
    probes.filter(|probe| probe.outer).map(index_of)
}

fn probe(probe @ Probe { outer, key, test, range, .. }: &Probe) -> TokenStream {
    let range = range.as_ref().map(|Range { from, to, rows, ends, same, by_age }| {
        let (from, to) = (bound(from), option(to.as_ref().map(bound)));
        let (ends, same) = (option(*ends), option(*same));
        quote!(&__rete::Range { from: #from, to: #to, rows: #rows, ends: #ends, same: #same, by_age: #by_age })
    });
    let (key, test, range) = (option(*key), option(*test), option(range));
    let index = index_of(probe);
    quote!(__rete::Probe { index: #index, outer: #outer, key: #key, test: #test, range: #range })
}

fn reduction(reduction: Reduction) -> TokenStream {
    match reduction {
        Reduction::Absent => quote!(Absent),
        Reduction::Present => quote!(Present),
        Reduction::Count => quote!(Count),
        Reduction::Fold(fold) => quote!(Fold(#fold)),
        Reduction::Extreme(fold) => quote!(Extreme(#fold)),
        Reduction::Best => quote!(Best),
    }
}

fn rule(named: &Named, group: Option<usize>, plan: &plan::Rule, effect: TokenStream) -> TokenStream {
    let (name, line, group) = (text(&named.name), line(named.name.span()), option(group.map(number)));
    let (file, end, parts, slots) = (file(named.name.span()), plan.end, parts(&plan.parts), &plan.slots);
    let conditions = plan.conditions.iter().map(|Condition { text, line, until, node, stage, probed }| {
        let until = option(*until);
        quote!(__rete::Condition { text: #text, line: #line, until: #until, node: #node, stage: #stage, probed: #probed })
    });
    quote!(__rete::Rule {
        name: #name,
        file: #file,
        line: #line,
        group: #group,
        end: #end,
        parts: #parts,
        conditions: &[#(#conditions),*],
        slots: &[#(#slots),*],
        effect: __rete::Effect::#effect,
    })
}

impl Emitter<'_> {
    pub(super) fn tables(self) -> TokenStream {
        let (model, plan, written) = (self.model, self.plan, self.model.written);
        let (name, nodes, lazy_from) = (text(&written.state.ident), self.nodes(&plan.network), plan.lazy_from);
        let types = plan.types.iter().enumerate().map(|(ty, planned)| self.fact_type(ty, planned));
        let rules = model.rules.iter().zip(&plan.rules).enumerate().map(|(index, (checked, planned))| {
            // A rule that backward chaining adds is switched with its written rule, and not with the group.
            let (group, effect) =
                (checked.written.group.filter(|_| index == checked.index), self.effect(index, checked));
            rule(&checked.written.named, group, planned, effect)
        });
        let queries =
            written.queries.iter().map(|query| rule(&query.named, None, &plan::Rule::default(), quote!(Answer)));
        let groups = written.groups.iter().map(|group| text(&group.name));
        let strategy = written.strategy.iter().map(|criterion| match criterion {
            Criterion::Random(seed) => quote!(Random(#seed)),
            plain => variant(plain).into_token_stream(),
        });
        let program = plan.joins.is_none().then(|| {
            quote!(
                static __PROGRAM: __rete::ProgramCell = __rete::ProgramCell::new(&__PLAN);
            )
        });
        let (stand_ins, queried) = (self.stand_ins(), queried(&plan.queries));
        quote! {
            #stand_ins
            static __PLAN: __rete::Plan = __rete::Plan {
                name: #name,
                types: &[#(#types),*],
                nodes: #nodes,
                rules: &[#(#rules,)* #(#queries,)*],
                groups: &[#(#groups),*],
                strategy: &[#(__rete::Criterion::#strategy),*],
                lazy_from: #lazy_from,
                queried: &[#(#queried),*],
            };
            #program
        }
    }

    pub(super) fn question_table(self, query: &Named, question: &Question) -> TokenStream {
        let (name, nodes) = (text(&query.name), self.nodes(&question.network));
        let (rule, count) = (rule(query, None, &question.rule, quote!(Answer)), number(question.network.nodes.len()));
        quote!(__rete::Plan { name: #name, types: &[], nodes: #nodes, rules: &[#rule], groups: &[], strategy: &[], lazy_from: #count, queried: &[] })
    }

    fn fact_type(self, ty: TypeId, plan::FactType { repair, route: planned }: &plan::FactType) -> TokenStream {
        let types = &self.model.types;
        let (goal, backward) = (types.is_goal(ty), types.directions(ty).next().is_some());
        let answer = backward && repair.is_some();
        let nested = types.all[ty].nested.iter().map(NestedField::name);
        let (ty, repair, route) = (self.fact(ty), option(*repair), self.route(ty, planned));
        quote_spanned! {ty.span()=>
            __rete::FactType {
                nested: &[#(#nested),*],
                repair: #repair,
                goal: #goal,
                backward: #backward,
                answer: #answer,
                ..__rete::FactType::of::<#ty>(#route)
            }
        }
    }

    fn route(self, ty: TypeId, Route { sources, switches }: &Route) -> TokenStream {
        let switches = switches.iter().map(|plan::FieldSwitch { case, cases, distinct, tested }| {
            let (cases, tested) = (cases.iter().map(|case| self.route(ty, case)), self.reads(ty, tested));
            quote!(__rete::FieldSwitch { case: #case, cases: &[#(#cases),*], distinct: #distinct, tested: #tested })
        });
        let sources = sources.iter().map(|(source, is_tested)| quote!((#source, #is_tested)));
        quote!(__rete::Route { sources: &[#(#sources),*], switches: &[#(#switches),*] })
    }

    fn effect(self, index: usize, rule: &check::Rule<'_>) -> TokenStream {
        let numbers = |rules: &[usize]| rules.iter().copied().map(number).collect::<Vec<_>>();
        match (&rule.effect, &self.plan.rules[index].inference) {
            (Effect::Act(action), _) => {
                let salience = if let Salience::Literal(salience) = action.salience { salience } else { 0 };
                let (specificity, need) = (rule.body.specificity, action.has_need);
                let (syntax::Rule { once, auto_focus, .. }, vigilant) = (rule.written, self.plan.rules[index].vigilant);
                quote!(Act(__rete::Action { salience: #salience, specificity: #specificity, once: #once, auto_focus: #auto_focus, need: #need, vigilant: #vigilant }))
            }
            (Effect::Infer(_), Some(Inference { heads, repair, announce, recursive })) => {
                let (types, leaves): (Vec<_>, Vec<_>) = heads.iter().map(|&(ty, leaf)| (number(ty), leaf)).unzip();
                let written = number(rule.index);
                quote!(Infer(__rete::Inference {
                    heads: &[#((#types, #leaves)),*],
                    repair: #repair,
                    announce: #announce,
                    recursive: #recursive,
                    written: #written,
                }))
            }
            (Effect::Infer(_), None) => unreachable!("each `infer` rule is in a stratum"),
            (Effect::Prefer(rules, by), _) => {
                let rules = numbers(rules);
                quote!(Prefer(&[#(#rules),*], #by))
            }
            (Effect::Block(rules), _) => {
                let rules = numbers(rules);
                quote!(Block(&[#(#rules),*]))
            }
        }
    }

    fn nodes(self, network: &Network) -> TokenStream {
        let nodes = network.nodes.iter().zip(0..).map(|(node @ Node { input, rule, gate, caption, stand_in, .. }, id)| {
            let caption = caption.as_deref().unwrap_or_default();
            let (kind, input, gate) = (self.kind(node), option(*input), option(*gate));
            let input = if stand_in.is_some() { stand_in::input(id, &input) } else { input };
            quote!(__rete::Node { kind: __rete::Kind::#kind, input: #input, rule: #rule, gate: #gate, caption: #caption })
        });
        quote!(&[#(#nodes),*])
    }

    pub(super) fn reads(self, ty: TypeId, reads: &Reads) -> TokenStream {
        let (ty, names) = (self.fact(ty), reads.fields.iter().map(|name| fingerprint(name)));
        let (within, numbers): (Vec<_>, Vec<_>) =
            reads.nested.iter().map(|(field, number)| (fingerprint(field), *number)).unzip();
        match reads.everything {
            true => quote!(__rete::EVERY_FIELD),
            false => quote_spanned!(ty.span()=> __rete::reads::<#ty>(&[#(#names),*], &[#((#within, #numbers)),*])),
        }
    }

    fn kind(self, node: &Node) -> TokenStream {
        match &node.kind {
            Kind::Announce => quote!(Announce),
            Kind::Unit => quote!(Unit),
            Kind::Source { ty, test, reads, tested, retested, infers } => {
                let ([reads, tested], test) = ([reads, tested].map(|fields| self.reads(*ty, fields)), option(*test));
                let retested = if *retested == Reads::default() { quote!(0) } else { self.reads(*ty, retested) };
                let ty = number(*ty);
                quote!(Source { ty: #ty, test: #test, reads: #reads, tested: #tested, retested: #retested, infers: #infers })
            }
            Kind::Index { key, order, same, kin } => {
                let [key, order, same, kin] = [*key, *order, *same, *kin].map(option);
                quote!(Index { key: #key, order: #order, same: #same, kin: #kin })
            }
            Kind::Join(mode, probes) => {
                let (mode, probes) = (variant(mode), probes.iter().map(probe));
                let mode = node.ranked.as_ref().map_or(quote!(__rete::Mode::#mode), |value| {
                    let is_total =
                        self.naming_the_state(self.is_indexed(&[value.clone(), value.clone()], quote!(range)));
                    quote!(if #is_total { __rete::Mode::#mode } else { __rete::Mode::Each })
                });
                quote!(Join(__rete::Join { mode: #mode, probes: &[#(#probes),*] }))
            }
            Kind::Filter { test } => quote!(Filter { test: #test }),
            Kind::For { list } => quote!(For { list: #list }),
            Kind::Timer { start, end } => {
                let end = option(*end);
                quote!(Timer { start: #start, end: #end })
            }
            Kind::Enrol { group, branch, key, digest, parts: all } => {
                let (digest, parts) = (option(*digest), parts(all));
                quote!(Enrol { group: #group, branch: #branch, key: #key, digest: #digest, parts: #parts })
            }
            Kind::Group { purpose, scoped } => {
                let purpose = variant(purpose);
                quote!(Group { purpose: __rete::Purpose::#purpose, scoped: #scoped })
            }
            Kind::Branch { union, branch } => quote!(Branch { union: #union, branch: #branch }),
            Kind::Union => quote!(Union),
            Kind::Member { reduce, enrol, contribution, rank, parts: all } => {
                let ([enrol, contribution, rank], parts) = ([*enrol, *contribution, *rank].map(option), parts(all));
                quote!(Member { reduce: #reduce, enrol: #enrol, contribution: #contribution, rank: #rank, parts: #parts })
            }
            Kind::Reduce(kind) => {
                let kind = reduction(*kind);
                quote!(Reduce(__rete::Reduction::#kind))
            }
            Kind::Attach { reduce, scope, test } => {
                let [scope, test] = [*scope, *test].map(option);
                quote!(Attach { reduce: #reduce, scope: #scope, test: #test })
            }
            Kind::Valve { sink, ranking: own } => {
                let ranking = ranking(own);
                quote!(Valve { sink: #sink, ranking: #ranking })
            }
            Kind::Sink { ranking: own } => {
                let ranking = ranking(own);
                quote!(Sink { ranking: #ranking })
            }
            Kind::Steer { watches } => quote!(Steer { watches: &[#(#watches),*] }),
            Kind::Derive => quote!(Derive),
            Kind::Repair => quote!(Repair),
            Kind::Publish => quote!(Publish),
        }
    }
}
