//! What the runtime needs to keep redacted values out of the text of generic facts and of aggregates.

use proc_macro2::TokenStream;
use quote::quote;

use super::{Emitter, term::number};
use crate::{
    check::{FieldName, Op, Reads, Term, TypeId, TypeKind},
    names::member_name,
    plan::{Lane, Leaf},
    secrets::{holds_secrets, type_arguments},
    syntax::Use,
};

impl Emitter<'_> {
    /// `Has::has_secret_arguments`, if the type has arguments. Its own `derive` cannot see what they are.
    pub(super) fn secret_arguments(self, ty: TypeId) -> Option<TokenStream> {
        let TypeKind::Written(spellings) = &self.model.types.all[ty].kind else { return None };
        let is_named = |alias: &&(syn::Ident, syn::Path)| spellings[0].is_ident(&alias.0);
        let path = self.model.types.aliases.iter().find(is_named).map_or(&spellings[0], |(_, path)| path);
        let test = holds_secrets(type_arguments(&path.segments.last()?.arguments))?;
        Some(self.naming_the_state(
            quote!(fn has_secret_arguments(__visited: &mut __rete::Visited) -> __rete::bool { #test }),
        ))
    }

    /// `Memory::sources`, if there is any aggregate with a value.
    pub(super) fn sources_of_aggregates(self) -> Option<TokenStream> {
        let arms = Vec::from_iter(self.contributions().map(|(Lane { fold, lane }, value)| {
            let mut sources = Vec::new();
            self.add_sources(value, &mut sources);
            let sources = sources.iter().map(|(ty, reads)| (number(*ty), self.reads(*ty, reads)));
            let sources = sources.map(|(ty, fields)| quote!((#ty, #fields)));
            quote!((#fold, #lane) => const { &[#(#sources),*] },)
        }));
        (!arms.is_empty()).then(|| {
            quote! {
                fn sources(__fold: __rete::u32, __lane: __rete::u32) -> &'static [(__rete::u32, __rete::Mask)] {
                    match (__fold, __lane) { #(#arms)* _ => &[] }
                }
            }
        })
    }

    fn contributions(&self) -> impl Iterator<Item = (Lane, &Term)> {
        self.plan.writers.iter().filter_map(|(leaf, _)| match leaf {
            Leaf::Contribution { lane, value, .. } => Some((*lane, value)),
            _ => None,
        })
    }

    /// Adds the fields that a value is computed from.
    fn add_sources(self, value: &Term, sources: &mut Vec<(TypeId, Reads)>) {
        let only = |member| Reads { fields: [member_name(member)].into(), ..Reads::default() };
        let mut add = |source| sources.extend(Some(source).filter(|source| !sources.contains(source)));
        match (&value.op, value.as_fact_field()) {
            (_, Some((fact, member))) if let Op::Fact(ty) = fact.op => add((ty, only(member))),
            (&Op::Fact(ty), _) => add((ty, Reads { everything: true, ..Reads::default() })),
            (Op::Input(_, answer, FieldName(member)), _) => add((*answer, only(member))),
            (&Op::Folded(fold, lane), _) => {
                let inner = self.contributions().filter(|(own, _)| (own.fold, own.lane) == (fold, lane));
                inner.for_each(|(_, inner)| self.add_sources(inner, sources));
            }
            (Op::Code(code, bindings, _), _) => {
                for mention in code.mentions() {
                    let Some(at) = bindings.iter().position(|own| own.name == mention.name) else { continue };
                    match (&value.args[at], mention.usage) {
                        (_, Use::Identity) => {}
                        (fact, Use::Field(member)) if fact.is_fact() => {
                            self.add_sources(&Op::Field(FieldName(member)).of([fact.clone()]), sources);
                        }
                        (variable, _) => self.add_sources(variable, sources),
                    }
                }
            }
            _ => value.args.iter().for_each(|arg| self.add_sources(arg, sources)),
        }
    }
}
