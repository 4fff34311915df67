//! The static tables that describe the types and rules to the runtime.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{Expr, ExprLit, Lit};

use super::{Emitter, term::number};
use crate::{
    check::{self, Effect, NestedField, Reads, Salience, TypeId},
    names::{fingerprint, text},
    plan::{self, Anchor, Arm, Column, Condition, NodeId, Part, Witness},
    syntax::{self, Criterion, Named},
    tokens::{file, line},
};

pub(super) fn option(value: Option<impl ToTokens>) -> TokenStream {
    value.map_or(quote!(__rete::None), |value| quote!(__rete::Some(#value)))
}

/// The variant of the runtime's enum that has the same name.
pub(super) fn variant(value: impl std::fmt::Debug) -> TokenStream {
    format_ident!("{}", format!("{value:?}")).into_token_stream()
}

pub(super) fn parts(all: &[Part]) -> TokenStream {
    let part = |Part(column, what): &Part| match what {
        Column::Holds(text, witness) => {
            let witness = option(witness.map(|witness| match witness {
                Witness::Fact(node) => quote!(__rete::Witness::Fact { node: #node, column: #column }),
                Witness::Member(collector) => {
                    quote!(__rete::Witness::Member { column: #column, collector: #collector })
                }
            }));
            quote!(Holds { text: #text, witness: #witness })
        }
        Column::Fact { ty, alpha } => {
            let ty = number(*ty);
            quote!(Fact { column: #column, ty: #ty, alpha: #alpha })
        }
        Column::Element => quote!(Element { column: #column }),
        Column::Either { collector, merged, arms } => {
            let (apart, arms): (Vec<_>, Vec<_>) =
                arms.iter().map(|Arm { is_apart, parts: own }| (*is_apart, parts(own))).unzip();
            quote!(Either { column: #column, collector: #collector, merged: #merged, arms: &[#(__rete::Arm { is_apart: #apart, parts: #arms }),*] })
        }
        Column::Group { collector, members } => {
            let members = parts(members);
            quote!(Group { column: #column, collector: #collector, members: #members })
        }
        Column::Best { collector, parts: best, text } => {
            let best = parts(best);
            quote!(Best { column: #column, collector: #collector, parts: #best, text: #text })
        }
        Column::Value { collector, accumulator, text } => {
            quote!(Value { column: #column, collector: #collector, accumulator: #accumulator, text: #text })
        }
    };
    let all = all.iter().map(part);
    quote!(&[#(__rete::Part::#all),*])
}

/// The text of a doc comment, without the space after each `///`.
fn doc(named: &Named) -> TokenStream {
    let lines = named.docs.iter().filter_map(|doc| match &doc.meta.require_name_value().ok()?.value {
        Expr::Lit(ExprLit { lit: Lit::Str(line), .. }) => {
            let line = line.value();
            Some(line.strip_prefix(' ').unwrap_or(&line).to_token_stream())
        }
        computed => Some(computed.to_token_stream()),
    });
    lines.reduce(|above, line| quote!(#above, "\n", #line)).map_or(quote!(""), |all| quote!(::core::concat!(#all)))
}

fn group(named: &Named) -> TokenStream {
    let (name, doc, file, line) = (text(&named.name), doc(named), file(named.name.span()), line(named.name.span()));
    quote!(__rete::Group { name: #name, doc: #doc, file: #file, line: #line })
}

fn rule(named: &Named, group: Option<usize>, plan: &plan::Rule, effect: TokenStream) -> TokenStream {
    let (name, line, group) = (text(&named.name), line(named.name.span()), option(group.map(number)));
    let (file, parts, plan::Rule { end, is_keyed, slots, .. }) = (file(named.name.span()), parts(&plan.parts), plan);
    let conditions = plan.conditions.iter().map(|Condition { text, line, step, until }| {
        let until = option(*until);
        quote!(__rete::Condition { text: #text, line: #line, step: #step, until: #until })
    });
    let (calls, doc) = (option(plan.calls), doc(named));
    quote!(__rete::Rule {
        name: #name,
        doc: #doc,
        file: #file,
        line: #line,
        group: #group,
        end: #end,
        parts: #parts,
        calls: #calls,
        is_keyed: #is_keyed,
        conditions: &[#(#conditions),*],
        slots: &[#(#slots),*],
        effect: __rete::Effect::#effect,
    })
}

fn effect(rule: &check::Rule<'_>, plan: &plan::Rule) -> TokenStream {
    match &rule.effect {
        Effect::Act(action) => {
            let salience = if let Salience::Literal(salience) = action.salience { salience } else { 0 };
            let (specificity, need, plan::Rule { ceiling, runs_code, .. }) =
                (rule.body.specificity, action.has_need, plan);
            let syntax::Rule { once, auto_focus, .. } = rule.written;
            let computed = option(plan.salience.map(|plan::ComputedSalience { leaf, part, column }| {
                let column = option(column);
                quote!(__rete::ComputedSalience { leaf: #leaf, part: #part, column: #column })
            }));
            let anchors = plan.anchors.iter().map(|Anchor { slot, owners, collector, key, levels }| {
                quote!(__rete::Anchor { slot: #slot, owners: &[#(#owners),*], collector: #collector, key: #key, levels: &[#(#levels),*] })
            });
            quote!(Act(__rete::Action {
                salience: #salience, computed: #computed, ceiling: #ceiling, specificity: #specificity, once: #once,
                auto_focus: #auto_focus, need: #need, runs_code: #runs_code, anchors: &[#(#anchors),*],
            }))
        }
        Effect::Infer(_) => {
            let (types, leaves): (Vec<_>, Vec<_>) = plan.heads.iter().map(|&(ty, leaf)| (number(ty), leaf)).unzip();
            let ((repair, announce, recursive), written) = (plan.stratum, number(rule.index));
            quote!(Infer(__rete::Inference {
                heads: &[#((#types, #leaves)),*], repair: #repair, announce: #announce, recursive: #recursive, written: #written,
            }))
        }
        Effect::Prefer(rules, by) => {
            let rules = rules.iter().copied().map(number);
            quote!(Prefer(&[#(#rules),*], #by))
        }
        Effect::Block(rules) => {
            let rules = rules.iter().copied().map(number);
            quote!(Block(&[#(#rules),*]))
        }
    }
}

impl Emitter<'_> {
    pub(super) fn tables(self) -> TokenStream {
        let (model, plan, written) = (self.model, self.plan, self.model.written);
        let (name, types) = (
            text(&written.state.ident),
            plan.repairs.iter().enumerate().map(|(ty, &repair)| self.fact_type(ty, repair)),
        );
        let rules = model.rules.iter().zip(&plan.rules).enumerate().map(|(index, (checked, planned))| {
            // A rule that backward chaining adds is switched with its written rule, and not with the group.
            let group = checked.written.group.filter(|_| index == checked.index);
            rule(&checked.written.named, group, planned, effect(checked, planned))
        });
        let queries =
            written.queries.iter().map(|query| rule(&query.named, None, &plan::Rule::default(), quote!(Answer)));
        let groups = written.groups.iter().map(group);
        // Where `recency` has tied, it does so again.
        let mut has_recency = false;
        let is_new =
            |own: &&Criterion| !matches!(own, Criterion::Recency) || !std::mem::replace(&mut has_recency, true);
        let strategy = written.strategy.iter().filter(is_new).map(|criterion| match criterion {
            Criterion::Random(seed) => quote!(Random(#seed)),
            plain => variant(plain),
        });
        quote! {
            static __PLAN: __rete::Plan = __rete::Plan {
                name: #name,
                types: &[#(#types),*],
                rules: &[#(#rules,)* #(#queries,)*],
                groups: &[#(#groups),*],
                strategy: &[#(__rete::Criterion::#strategy),*],
            };
        }
    }

    fn fact_type(self, ty: TypeId, repair: Option<NodeId>) -> TokenStream {
        let types = &self.model.types;
        let (goal, backward) = (types.is_hidden(ty), types.directions(ty).next().is_some());
        let (answer, nested) = (backward && repair.is_some(), types.all[ty].nested.iter().map(NestedField::name));
        let is_blocked = |rule: &check::Rule<'_>| {
            matches!(&rule.effect, Effect::Act(action) if !action.has_need) && rule.body.negates(ty)
        };
        let blocks =
            Vec::from_iter((0_u32..).zip(&self.model.rules).filter(|(_, rule)| is_blocked(rule)).map(|(at, _)| at));
        let (reference, ty, repair) = (types.is_reference(ty), self.fact(ty), option(repair));
        quote_spanned! {ty.span()=>
            __rete::FactType {
                nested: &[#(#nested),*], repair: #repair, goal: #goal, backward: #backward, answer: #answer, reference: #reference,
                blocks: &[#(#blocks),*],
                ..__rete::FactType::of::<#ty>()
            }
        }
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
}
