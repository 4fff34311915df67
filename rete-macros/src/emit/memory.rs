//! The typed storage of a rule set, and the checks of what was assumed of its types.

use std::collections::BTreeMap;

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::{PathArguments, spanned::Spanned};

use super::{Emitter, store, term::Block};
use crate::{
    check::{Effect, FieldName, TypeId, TypeKind},
    names::{fingerprint, generated_at, member_name},
};

impl Emitter<'_> {
    /// The trait whose message fits, should a type be no fact.
    fn requirement(self, ty: TypeId) -> Ident {
        Ident::new(if self.model.types.all[ty].is_presumed { "Inserted" } else { "DerivesFact" }, self.fact(ty).span())
    }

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
            TypeKind::Goal { .. } | TypeKind::Failure => Vec::new(),
        });
        let spellings = spellings.map(|(first, other)| {
            quote_spanned!(generated_at(other.span())=> const _: () = __rete::same_type::<#first, #other>();)
        });
        let writes = self.model.writes.iter().map(|(ty, member)| {
            let (ty, name) = (self.fact(*ty), member_name(member));
            let (field, message) = (fingerprint(&name), format!("`{name}` is a key, which cannot change; retract the fact and insert another"));
            quote_spanned!(generated_at(member.span())=> const _: () = ::core::assert!(!__rete::is_key::<#ty>(#field), #message);)
        });
        let distinct = self.model.distinct.iter().map(|(value, patterns)| {
            let (value, patterns): (_, Vec<_>) = (&value.tokens, patterns.iter().map(|each| &each.tokens).collect());
            let (span, message) = match patterns[..] {
                [only] => (only.span(), format!("`{value}` fits `{only}`, so this pattern depends on that head")),
                _ => (value.span(), format!("`{value}` fits a pattern that is spelt otherwise, which so depends on this head")),
            };
            let message = format!("{message}; spell the two alike");
            quote_spanned!(generated_at(span)=> const _: () = ::core::assert!(!::core::matches!(#value, #(#patterns)|*), "{}", #message);)
        });
        let facts = (0..types.all.len()).map(|ty| {
            let (fact, requirement, spelt, ty) = (self.fact(ty), self.requirement(ty), self.spelt(ty), self.ty(ty));
            quote_spanned!(fact.span()=> type #ty = #spelt; type #fact = <#ty as __rete::#requirement>::Checked;)
        });
        let heads = self
            .model
            .rules
            .iter()
            .flat_map(|rule| if let Effect::Infer(heads) = &rule.effect { &heads[..] } else { &[] });
        let inferred = heads.filter(|head| !types.is_hidden(head.ty)).map(|head| (head.ty, head.fact.span));
        let inferred = BTreeMap::from_iter(inferred);
        let unranked = (0..types.all.len()).filter(|&ty| !types.is_hidden(ty)).filter_map(|ty| {
            let message = match (inferred.contains_key(&ty), types.directions(ty).next()) {
                (_, Some(_)) => "a type with `min` or `max` cannot be `backward`",
                (false, None) => "`min` and `max` choose among inferred facts, and no rule infers this type; use `lowest` or `highest`",
                (true, None) => return None,
            };
            let ty = self.fact(ty);
            Some(quote_spanned!(ty.span()=> const _: () = ::core::assert!(!<#ty as __rete::Fact>::IS_RANKED, #message);))
        });
        let inferred = inferred.iter().map(|(&ty, &span)| {
            let (ty, message) = (self.fact(ty), "this type expires, but an inferred fact lasts as long as its reasons; let those expire, or use `insert!`");
            quote_spanned!(generated_at(span)=> const _: () = ::core::assert!(!<#ty as __rete::Fact>::EXPIRES, #message);)
        });
        // An input must be a field even if no rule asks for it yet.
        let inputs = types.all.iter().flat_map(|ty| match &ty.kind {
            TypeKind::Goal { answer, inputs } => inputs.iter().map(|input| (*answer, input)).collect(),
            TypeKind::Written(_) | TypeKind::Failure => Vec::new(),
        });
        let inputs = inputs.map(|(answer, input)| Block::new(self, false).input(answer, &FieldName(input.clone())));
        quote!(#(#facts)* #(const _: fn() = || { #inputs; };)* #(#aliases)* #(#spellings)* #(#writes)* #(#distinct)* #(#inferred)* #(#unranked)*)
    }

    pub(super) fn memory(self) -> TokenStream {
        let (count, folds) = (self.model.types.all.len(), self.plan.folds.len() as u32);
        let (stores, types): (Vec<_>, Vec<_>) = (0..count).map(|ty| (store(ty), self.ty(ty))).unzip();
        let (numbers, code, saving) = (0..count as u32, self.joins_in_memory(), self.saving());
        let fold_numbers = 0..folds;
        // Where a function that owns the folds names their types, a wrong one is not reported again for its drop.
        let aggregates = Vec::from_iter(
            (0..folds)
                .map(|fold| self.aggregate(fold))
                .map(|ty| quote_spanned!(ty.span()=> let _: __rete::PhantomData<#ty>;)),
        );
        let fields = (0..folds).map(|fold| self.fold(fold));
        let lanes = fields.clone().map(|fold| quote_spanned!(fold.span()=> __folds.#fold.lane(__lane)));
        let clearing = fields.map(|fold| quote_spanned!(fold.span()=> __folds.#fold.clear();));
        let facts = (0..count).map(|ty| self.fact(ty));
        let operations = facts.map(|fact| quote_spanned!(fact.span()=> __rete::TypeOps::of::<#fact>()));
        let differences = (0..count).map(|ty| self.requirement(ty)).map(|requirement| {
            quote_spanned! {requirement.span()=>
                let (__a, __b) = (__rete::#requirement::borrowed(__a), __rete::#requirement::borrowed(__b));
                __rete::fields(__a).differences(__a, __b, __forms)
            }
        });
        let is_reference = |ty| self.model.types.is_reference(ty);
        let store_types = (0..count).map(|ty| if is_reference(ty) { quote!(SharedStore) } else { quote!(Store) });
        let clear_stores = (0..count).map(|ty| (is_reference(ty), store(ty)));
        let clear_stores = clear_stores
            .map(|(is_shared, store)| is_shared.then(|| quote!(fn clear_store(&mut self) { self.#store.clear(); })));
        let (secret_arguments, sources) =
            ((0..count).map(|ty| self.secret_arguments(ty)), self.sources_of_aggregates());
        let failures = self.model.types.find_failure().map(|ty| ty as u32).into_iter();
        let defers = self.model.rules.iter().any(|rule| matches!(&rule.effect, Effect::Act(action) if action.defers()));
        let has_reference = (0..count).any(is_reference);
        let (memory, nested) = (self.shown_name("FactTypes"), (0..count).map(|ty| self.nested_differences(ty)));
        quote! {
            use {#memory as __Memory, __rete::joins::Joins as __Joins};

            pub struct #memory { #(#stores: __rete::#store_types<#types>,)* folds: __Folds }

            impl __rete::Default for __Memory {
                #[inline]
                fn default() -> Self {
                    #(#aggregates)*
                    Self { #(#stores: __rete::Default::default(),)* folds: __rete::Default::default() }
                }
            }

            #[derive(__rete::Default)]
            pub struct __Staged { #(#stores: __rete::Stage<#types>,)* }

            impl __rete::Clone for __Memory where #(for<'any> #types: __rete::Clone,)* for<'any> __Folds: __rete::Clone {
                fn clone(&self) -> Self {
                    #(#aggregates)*
                    Self { #(#stores: __rete::Clone::clone(&self.#stores),)* folds: __rete::Clone::clone(&self.folds) }
                }
            }

            #saving

            impl __rete::Memory for __Memory {
                type Staged = __Staged;

                #code
                const TYPES: &'static [__rete::TypeOps<Self>] = &[#(#operations),*];

                const HAS_REFERENCE: __rete::bool = #has_reference;
                const DEFERS: __rete::bool = #defers;
                #(const FAILURES: __rete::Option<__rete::Failures<Self>> = __rete::Some(__rete::Failures::of::<#failures>());)*

                #sources

                fn plan() -> &'static __rete::Plan { &__PLAN }

                #[inline]
                fn matcher() -> __Joins { __Joins::new(__PROGRAM.get()) }

                #[inline]
                fn lane(&mut self, __fold: __rete::u32, __lane: __rete::u32) -> &mut dyn __rete::AnyLane {
                    let __folds = &mut self.folds;
                    match __fold { #(#fold_numbers => #lanes,)* _ => __rete::unplanned() }
                }

                fn clear_folds(&mut self) {
                    let __folds = &mut self.folds;
                    #(#clearing)*
                }
            }

            #(#[diagnostic::do_not_recommend] impl __rete::Has<#types> for __Memory {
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
                fn differences(__a: &#types, __b: &#types, __forms: __rete::Mask) -> __rete::Differences {
                    #differences
                }

                #clear_stores
                #nested
                #secret_arguments

                fn describe(__fact: &#types) -> __rete::Option<&dyn __rete::Debug> {
                    __rete::describe(__fact).get(__fact)
                }
            })*
        }
    }

    /// How each type is saved. Like `Clone`, this holds only when the facts allow it.
    fn saving(self) -> TokenStream {
        let (types, mut bounds, mut saved) = (&self.model.types, Vec::new(), Vec::new());
        for id in 0..types.all.len() {
            let (name, ty, number) = (types.saved_name(id), self.ty(id), id as u32);
            if types.is_hidden(id) {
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
}
