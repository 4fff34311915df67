//! Writes the code for a planned rule set. All of it but the user's struct and its constants lies in an
//! anonymous `const`, where `__rete` names the runtime's plumbing.

mod action;
mod code;
mod element;
mod fold;
mod joins;
mod leaf;
mod lifetime;
mod memory;
mod nested;
mod query;
mod redact;
mod rule_set;
mod shape;
mod shard;

mod table;
mod term;

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{Generics, parse_quote, spanned::Spanned};

use crate::{
    check::{Model, TypeId, TypeKind},
    names::{constant_name, generated_at, plumbing, text},
    plan::Plan,
    tokens::rename,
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
        emitter.folds(),
        emitter.leaves(),
        emitter.joins(),
        emitter.tables(),
        emitter.actions(),
        emitter.queries(),
        emitter.rule_set(),
        if cfg!(feature = "shard") { emitter.outline() } else { TokenStream::new() },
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
    /// An alias, so that a mistake in the type's spelling is reported once.
    fn ty(self, ty: TypeId) -> TokenStream {
        format_ident!("__Type{ty}", span = generated_at(self.spelt(ty).span())).into_token_stream()
    }

    fn spelt(self, ty: TypeId) -> TokenStream {
        match &self.model.types.all[ty].kind {
            TypeKind::Written(spellings) => spellings[0].to_token_stream(),
            TypeKind::Goal { .. } | TypeKind::Failure => {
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

    /// Conditions lie outside the `impl` of the user's struct, and `Self` in them means that struct all the same.
    fn naming_the_state(self, tokens: TokenStream) -> TokenStream {
        let state = text(&self.model.written.state.ident);
        rename(tokens, &mut |name| if name == "Self" { Ident::new(&state, name.span()) } else { name })
    }
}
