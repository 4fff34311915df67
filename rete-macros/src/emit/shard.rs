//! The outline from which `rete-timely` decides whether a rule set can be sharded.

use proc_macro2::TokenStream;
use quote::quote;

use super::Emitter;
use crate::{
    check::{
        Effect, Rule, TypeKind,
        equal::{Clause, Mention, equalities},
    },
    names::{member_name, text},
    syntax::{Call, Criterion},
};

fn mention(mention: &Mention) -> TokenStream {
    let (Mention { ty, variant, .. }, (fields, values)): (_, (Vec<_>, Vec<_>)) = (mention, mention.values().unzip());
    quote!(__rete::shard::Mention { ty: #ty, variant: #variant, values: &[#((#fields, #values)),*] })
}

fn clauses(all: &[Clause]) -> TokenStream {
    let each = all.iter().map(|clause| match clause {
        Clause::Fact(pattern) => {
            let pattern = mention(pattern);
            quote!(Fact(#pattern))
        }
        Clause::Nested(needs_match, branches) => {
            let branches = branches.iter().map(|branch| clauses(branch));
            quote!(Nested { needs_match: #needs_match, branches: &[#(#branches),*] })
        }
    });
    quote!(&[#(__rete::shard::Clause::#each),*])
}

fn deed(rule: &Rule<'_>, heads: &[Mention]) -> TokenStream {
    let action = match &rule.effect {
        Effect::Act(action) => action,
        Effect::Prefer(..) | Effect::Block(_) => return quote!(Steers),
        Effect::Infer(_) => {
            let heads = heads.iter().map(mention);
            return quote!(Infers(&[#(#heads),*]));
        }
    };
    let calls = action.code.map(|code| code.calls()).unwrap_or_default();
    if calls.iter().any(|(call, _)| matches!(call, Call::Halt)) {
        quote!(Halts)
    } else if rule.written.group.is_some() || calls.iter().any(|(call, _)| matches!(call, Call::Focus(_))) {
        quote!(Focuses)
    } else if action.has_need {
        quote!(Needs)
    } else {
        quote!(Acts)
    }
}

impl Emitter<'_> {
    fn rule_outline(self, rule: &Rule<'_>) -> Option<TokenStream> {
        if matches!(&rule.effect, Effect::Infer(heads) if heads.iter().any(|head| self.model.types.is_hidden(head.ty)))
        {
            return None;
        }
        let (conditions, heads) = equalities(self.model, rule);
        let (name, clauses, deed) = (text(&rule.written.named.name), clauses(&conditions), deed(rule, &heads));
        Some(quote!(__rete::shard::RuleOutline { name: #name, clauses: #clauses, deed: __rete::shard::Deed::#deed }))
    }

    pub(super) fn outline(self) -> TokenStream {
        let (written, all) = (self.model.written, &self.model.types.all);
        let (name, types) = (text(&written.state.ident), (0..all.len()).map(|ty| self.ty(ty)));
        let rules = self.model.rules.iter().filter_map(|rule| self.rule_outline(rule));
        let backward = all.iter().filter_map(|ty| {
            let TypeKind::Goal { answer, inputs } = &ty.kind else { return None };
            let inputs = inputs.iter().map(member_name);
            Some(quote!((#answer, &[#(#inputs),*])))
        });
        let shared_criterion = written.strategy.iter().find_map(|criterion| match criterion {
            Criterion::LeastUsed => Some(quote!(Some("least_used"))),
            Criterion::Random(_) => Some(quote!(Some("random"))),
            _ => None,
        });
        let shared_criterion = shared_criterion.unwrap_or_else(|| quote!(None));
        let facts = (0..all.len()).filter(|&ty| !self.model.types.is_hidden(ty));
        let (numbers, facts): (Vec<_>, Vec<_>) = facts.map(|ty| (ty as u32, self.ty(ty))).unzip();
        quote! {
            impl __rete::shard::Outlined for __Memory {
                const OUTLINE: &'static __rete::shard::Outline = &__rete::shard::Outline {
                    name: #name,
                    types: &[#(__rete::shard::TypeOutline::of::<#types>()),*],
                    rules: &[#(#rules),*],
                    backward: &[#(#backward),*],
                    shared_criterion: __rete::#shared_criterion,
                };
            }

            impl<__E> __rete::shard::Table<__E> for __Memory where #(__E: __rete::shard::For<#facts>,)* {
                fn entry(__ty: __rete::u32) -> __rete::Option<__E> {
                    match __ty {
                        #(#numbers => __rete::Some(<__E as __rete::shard::For<#facts>>::entry()),)*
                        _ => __rete::None,
                    }
                }
            }
        }
    }
}
