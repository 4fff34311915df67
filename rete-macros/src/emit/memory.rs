//! The typed storage of a rule set, and the checks of what was assumed of its types.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::{PathArguments, spanned::Spanned};

use super::{Emitter, fold, store};
use crate::{
    check::{Fold, TypeKind},
    names::{fingerprint, generated_at, member_name},
};

impl Emitter<'_> {
    /// Aliases, and assertions about types that the macro knows only by their spelling.
    pub(super) fn types(self) -> TokenStream {
        let types = &self.model.types;
        let aliases = types.aliases.iter().map(|(alias, path)| {
            match path.segments.iter().all(|segment| matches!(segment.arguments, PathArguments::None)) {
                true => quote!(use #path as #alias;),
                false => quote!(type #alias = #path;),
            }
        });
        let spellings = types.all.iter().flat_map(|ty| match &ty.kind {
            TypeKind::Written(spellings) => spellings[1..].iter().map(|other| (&spellings[0], other)).collect(),
            TypeKind::Goal { .. } => Vec::new(),
        });
        let spellings = spellings.map(|(first, other)| {
            quote_spanned!(generated_at(other.span())=> const _: () = __rete::same_type::<#first, #other>();)
        });
        let writes = self.model.writes.iter().map(|(ty, member)| {
            let (ty, name) = (self.ty(*ty), member_name(member));
            let (field, message) = (fingerprint(&name), format!("`{name}` is a key, which cannot change; retract the fact and insert another"));
            quote_spanned!(generated_at(member.span())=> const _: () = ::core::assert!(!__rete::is_key::<#ty>(#field), #message);)
        });
        let distinct = self.model.distinct.iter().map(|(value, pattern)| {
            let (value, pattern) = (&value.tokens, &pattern.tokens);
            let message = format!("`{value}` fits `{pattern}`, so this pattern depends on that head; spell the two alike");
            quote_spanned!(generated_at(pattern.span())=> const _: () = ::core::assert!(!::core::matches!(#value, #pattern), "{}", #message);)
        });
        quote!(#(#aliases)* #(#spellings)* #(#writes)* #(#distinct)*)
    }

    pub(super) fn memory(self) -> TokenStream {
        let count = self.model.types.all.len();
        let (stores, types): (Vec<_>, Vec<_>) = (0..count).map(|ty| (store(ty), self.ty(ty))).unzip();
        let (numbers, leaves, saving) = (0..count as u32, self.leaf_names(), self.saving());
        let operations = types.iter().map(|ty| quote_spanned!(generated_at(ty.span())=> __rete::TypeOps::of::<#ty>()));
        let differences =
            types.iter().map(|ty| quote_spanned!(generated_at(ty.span())=> __rete::fields(__a).differences(__a, __b)));
        quote! {
            #[derive(__rete::Default)]
            pub struct __Memory { #(#stores: __rete::Store<#types>,)* }

            #[derive(__rete::Default)]
            pub struct __Staged { #(#stores: __rete::Stage<#types>,)* }

            impl __rete::Clone for __Memory where #(for<'any> #types: __rete::Clone,)* {
                fn clone(&self) -> Self {
                    Self { #(#stores: __rete::Clone::clone(&self.#stores),)* }
                }
            }

            #saving

            impl __rete::Memory for __Memory {
                type Staged = __Staged;
                type Values = __Values;
                const LEAVES: &'static [__rete::LeafFn<Self>] = &[#(#leaves),*];
                const TYPES: &'static [__rete::TypeOps<Self>] = &[#(#operations),*];

                fn program() -> &'static __rete::Program {
                    __PROGRAM.get()
                }
            }

            #(impl __rete::Has<#types> for __Memory {
                const TYPE: __rete::u32 = #numbers;

                #[inline]
                fn store(&self) -> &__rete::Store<#types> {
                    &self.#stores
                }

                #[inline]
                fn store_mut(&mut self) -> &mut __rete::Store<#types> {
                    &mut self.#stores
                }

                #[inline]
                fn stage(__staged: &mut __Staged) -> &mut __rete::Stage<#types> {
                    &mut __staged.#stores
                }

                #[inline]
                fn differences(__a: &#types, __b: &#types) -> __rete::Mask {
                    #differences
                }

                fn describe(__fact: &#types) -> __rete::Option<&dyn __rete::Debug> {
                    __rete::describe(__fact).get(__fact)
                }
            })*
        }
    }

    /// How each type is saved. Like `Clone`, this holds only when the facts allow it.
    fn saving(self) -> TokenStream {
        let (types, mut bounds, mut saved) = (&self.model.types, Vec::new(), Vec::new());
        for (id, each) in types.all.iter().enumerate() {
            let (name, ty, number) = (types.saved_name(id), self.ty(id), id as u32);
            if matches!(each.kind, TypeKind::Goal { .. }) {
                saved.push(quote!(goals::<#number>(#name)));
            } else {
                saved.push(quote!(facts::<#ty>(#name)));
                bounds.push(quote!(for<'any> #ty: __rete::Savable));
            }
        }
        quote! {
            __rete::if_serde! {
                impl __rete::Saved for __Memory where #(#bounds,)* {
                    const SAVED: &'static [__rete::SavedType<Self>] = &[#(__rete::SavedType::#saved),*];
                }
            }
        }
    }

    pub(super) fn values(self) -> TokenStream {
        let numbers: Vec<u32> = (0..self.plan.folds.len() as u32).collect();
        let folds: Vec<_> = numbers.iter().copied().map(fold).collect();
        let aggregates = self.plan.folds.iter().map(|fold| match fold {
            Fold::Standard(name, ty) => {
                let (name, span, ty) = (format_ident!("{name}"), generated_at(ty.span), &ty.tokens);
                quote_spanned!(span=> __rete::#name<#ty>)
            }
            Fold::Mean => quote!(__rete::Mean),
            Fold::Custom(path) => path.tokens.clone(),
        });
        let aggregates: Vec<_> = aggregates.collect();
        quote! {
            pub struct __Values { keys: __rete::Keys, #(#folds: __rete::Fold<#aggregates>,)* }

            impl __rete::Default for __Values {
                fn default() -> Self {
                    Self {
                        keys: __rete::Default::default(),
                        #(#folds: __rete::Fold::new(
                            __rete::change(__rete::PhantomData::<<#aggregates as __rete::Aggregate>::Output>).same(),
                            |__value: &<#aggregates as __rete::Aggregate>::Output| __rete::describe(__value).get(__value),
                        ),)*
                    }
                }
            }

            impl __rete::Clone for __Values where #(for<'any> __rete::Fold<#aggregates>: __rete::Clone,)* {
                fn clone(&self) -> Self {
                    Self { keys: __rete::Clone::clone(&self.keys), #(#folds: __rete::Clone::clone(&self.#folds),)* }
                }
            }

            impl __rete::Values for __Values {
                fn keys(&mut self) -> &mut __rete::Keys {
                    &mut self.keys
                }

                fn fold(&mut self, __fold: __rete::u32) -> &mut dyn __rete::AnyFold {
                    match __fold {
                        #(#numbers => &mut self.#folds,)*
                        _ => __rete::unplanned(),
                    }
                }
            }
        }
    }
}
