//! Writes the code for a planned rule set. All of it but the user's struct and its constants lies in an
//! anonymous `const`, where `__rete` names the runtime's plumbing.

mod action;
mod code;
mod leaf;
mod memory;
mod query;
#[cfg(feature = "shard")]
mod shard;
mod stand_in;
mod table;
mod term;

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{Generics, parse_quote, spanned::Spanned};

use crate::{
    check::{Model, TypeId, TypeKind, constant_name},
    names::{generated_at, plumbing},
    plan::Plan,
    syntax::Named,
};

/// What every part of the expansion is written from.
#[derive(Clone, Copy)]
struct Emitter<'a> {
    model: &'a Model<'a>,
    plan: &'a Plan,
}

pub fn emit(model: &Model<'_>, plan: &Plan) -> TokenStream {
    let emitter = Emitter { model, plan };
    let (state, plumbing) = (&model.written.state, plumbing());
    let constants = emitter.constants(&plumbing);
    let parts = [
        emitter.naming_the_state(emitter.types()),
        emitter.memory(),
        emitter.values(),
        emitter.leaves(),
        emitter.tables(),
        emitter.actions(),
        emitter.queries(),
        emitter.rule_set(),
        #[cfg(feature = "shard")]
        emitter.outline(),
    ];
    let expansion = quote! {
        #state
        #constants
        #[allow(non_snake_case, private_bounds, private_interfaces, unreachable_pub)]
        const _: () = {
            use #plumbing as __rete;
            #(#parts)*
        };
    };
    show_if_asked(&state.ident, &expansion);
    expansion
}

fn show_if_asked(name: &Ident, expansion: &TokenStream) {
    if std::env::var("RETE_EXPAND").is_ok_and(|asked| name == &asked) {
        let file = syn::parse2(expansion.clone());
        eprintln!("{}", file.map_or_else(|_| expansion.to_string(), |file| prettyplease::unparse(&file)));
    }
}

/// The constant that names a rule or group.
fn constant(name: &Ident) -> Ident {
    Ident::new(&constant_name(name), name.span())
}

/// The field of `__Memory`, and of `__Staged`, for a type.
fn store(ty: TypeId) -> Ident {
    format_ident!("facts{ty}")
}

impl Emitter<'_> {
    fn ty(self, ty: TypeId) -> TokenStream {
        match &self.model.types.all[ty].kind {
            TypeKind::Written(spellings) => spellings[0].to_token_stream(),
            TypeKind::Goal { .. } => {
                let number = ty as u32;
                quote!(__rete::Goal<#number>)
            }
        }
    }

    /// A fact type where it is required to be one.
    fn fact(self, ty: TypeId) -> Ident {
        format_ident!("__Fact{ty}", span = generated_at(self.ty(ty).span()))
    }

    /// The name of a generated type that rustc may show to the user.
    fn shown_name(self, what: &str) -> Ident {
        let state = &self.model.written.state.ident;
        format_ident!("{what}Of{state}", span = generated_at(state.span()))
    }

    /// The type of the user's struct.
    fn state(self) -> TokenStream {
        let state = &self.model.written.state;
        let (name, (_, arguments, _)) = (&state.ident, state.generics.split_for_impl());
        quote!(#name #arguments)
    }

    /// The generics of the user's struct, after the lifetime of a borrow of the engine.
    fn borrowing_generics(self) -> Generics {
        let mut generics = self.model.written.state.generics.clone();
        generics.params.insert(0, parse_quote!('engine));
        generics
    }

    fn constants(self, plumbing: &TokenStream) -> TokenStream {
        let written = self.model.written;
        let define = |kind: TokenStream, index: u32, Named { name, docs, .. }: &Named| {
            let (constant, text) = (constant(name), table::text(name));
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

    fn rule_set(self) -> TokenStream {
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
