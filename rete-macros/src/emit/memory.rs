//! The typed storage of a rule set, and the checks of what was assumed of its types.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::{PathArguments, spanned::Spanned};

use super::{Emitter, lifetime::kept, store, term::Block};
use crate::{
    check::{FieldName, Fold, Standard, TypeKind},
    names::{fingerprint, generated_at, member_name},
    syntax::Code,
};

fn aggregate_type(fold: &Fold) -> TokenStream {
    match fold {
        Fold::Standard(standard, Code { tokens, .. }) => {
            let (name, requirement) = match standard {
                Standard::Sum => (quote!(Sum), quote!(Summable)),
                Standard::Collect => (quote!(Collect), quote!(Collection)),
                Standard::First => (quote!(First), quote!(Extreme)),
            };
            let ty = kept(tokens);
            quote!(__rete::#name<<#ty as __rete::#requirement>::Checked>)
        }
        Fold::Mean => quote!(__rete::Mean),
        Fold::Custom(Code { tokens, .. }) => quote!(<#tokens as __rete::Aggregating>::Checked),
    }
}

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
            let (fact, ty) = (self.fact(ty), self.ty(ty));
            quote_spanned!(fact.span()=> type #fact = <#ty as __rete::DerivesFact>::Checked;)
        });
        // An input must be a field even if no rule asks for it yet.
        let inputs = types.all.iter().flat_map(|ty| match &ty.kind {
            TypeKind::Goal { answer, inputs } => inputs.iter().map(|input| (*answer, input)).collect(),
            TypeKind::Written(_) => Vec::new(),
        });
        let inputs = inputs.map(|(answer, input)| Block::new(self, false).input(answer, &FieldName(input.clone())));
        quote!(#(#facts)* #(const _: fn() = || { #inputs; };)* #(#aliases)* #(#spellings)* #(#writes)* #(#distinct)*)
    }

    pub(super) fn memory(self) -> TokenStream {
        let count = self.model.types.all.len();
        let (stores, types): (Vec<_>, Vec<_>) = (0..count).map(|ty| (store(ty), self.ty(ty))).unzip();
        let (numbers, leaves, saving) = (0..count as u32, self.leaf_names(), self.saving());
        let facts = (0..count).map(|ty| self.fact(ty));
        let operations = facts.clone().map(|fact| quote_spanned!(fact.span()=> __rete::TypeOps::of::<#fact>()));
        let differences = facts.map(|fact| {
            quote_spanned! {fact.span()=>
                let (__a, __b) = (__rete::DerivesFact::borrowed(__a), __rete::DerivesFact::borrowed(__b));
                __rete::fields(__a).differences(__a, __b)
            }
        });
        let memory = self.shown_name("Facts");
        quote! {
            use #memory as __Memory;

            #[derive(__rete::Default)]
            pub struct #memory { #(#stores: __rete::Store<#types>,)* }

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
        for id in 0..types.all.len() {
            let (name, ty, number) = (types.saved_name(id), self.ty(id), id as u32);
            if types.is_goal(id) {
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

    /// The field of `__Values` for a fold. Wherever it is used, an error in its type is on the user's token.
    fn fold_field(self, number: u32) -> Ident {
        let span = match &self.plan.folds[number as usize] {
            Fold::Standard(_, code) | Fold::Custom(code) => generated_at(code.span),
            Fold::Mean => Span::call_site(),
        };
        format_ident!("fold{number}", span = span)
    }

    pub(super) fn fold(self, number: u32) -> TokenStream {
        let field = self.fold_field(number);
        quote_spanned!(field.span()=> __values.#field)
    }

    pub(super) fn values(self) -> TokenStream {
        let numbers: Vec<u32> = (0..self.plan.folds.len() as u32).collect();
        let folds: Vec<_> = numbers.iter().map(|&number| self.fold_field(number)).collect();
        let names: Vec<_> = folds.iter().map(|field| format_ident!("__{field}", span = field.span())).collect();
        let definitions = self.plan.folds.iter().map(aggregate_type);
        let each = |write: fn(&Ident, &Ident) -> TokenStream| folds.iter().zip(&names).map(move |(a, b)| write(a, b));
        let fields = each(|field, ty| quote_spanned!(ty.span()=> #field: __rete::Fold<#ty>));
        let new = each(|field, ty| {
            let output = quote_spanned!(ty.span()=> <#ty as __rete::Aggregate>::Output);
            quote_spanned!(ty.span()=> #field: __rete::Fold::new(
                __rete::change(__rete::PhantomData::<#output>).same(),
                |__value: &#output| __rete::describe(__value).get(__value),
            ))
        });
        let new: Vec<_> = new.collect();
        // Each fold's bound has an `impl` of its own, where an error in its type is reported.
        let clones = folds.iter().zip(&names).zip(&numbers).map(|((field, ty), number)| {
            quote_spanned! {ty.span()=>
                impl __rete::CloneFold<#number> for __Values where for<'any> __rete::Fold<#ty>: __rete::Clone {
                    fn clone_fold(&self, __into: &mut Self) {
                        __into.#field = __rete::Clone::clone(&self.#field);
                    }
                }
            }
        });
        let places: Vec<_> = numbers.iter().map(|&number| self.fold(number)).collect();
        quote! {
            #(#[allow(non_camel_case_types)] type #names = #definitions;)*

            pub struct __Values { #(#fields,)* keys: __rete::Keys }

            impl __rete::Default for __Values {
                fn default() -> Self {
                    Self { keys: __rete::Default::default(), #(#new,)* }
                }
            }

            #(#clones)*

            impl __rete::Clone for __Values where #(for<'any> Self: __rete::CloneFold<#numbers>,)* {
                fn clone(&self) -> Self {
                    let mut __clone = Self { keys: __rete::Clone::clone(&self.keys), #(#new,)* };
                    #(__rete::CloneFold::<#numbers>::clone_fold(self, &mut __clone);)*
                    __clone
                }
            }

            impl __rete::Values for __Values {
                fn keys(&mut self) -> &mut __rete::Keys {
                    &mut self.keys
                }

                fn fold(&mut self, __fold: __rete::u32) -> &mut dyn __rete::AnyFold {
                    let __values = self;
                    match __fold {
                        #(#numbers => &mut #places,)*
                        _ => __rete::unplanned(),
                    }
                }
            }
        }
    }
}
