//! The trait `Fact`: how two facts differ, and what makes them one.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::{Data, parse_quote, spanned::Spanned};

use super::{Fact, Field, Shape, difference::difference};
use crate::names::generated_at;

impl Fact<'_> {
    /// A `match` on `self` and `other`, with the statements of `each` for the fields of a shared shape.
    fn zip(
        &self,
        mismatch: TokenStream,
        each: impl Fn(&Field<'_>, &syn::Ident, &syn::Ident) -> TokenStream,
    ) -> TokenStream {
        let arms = self.shapes.iter().map(|Shape { path, fields, .. }| {
            let members: Vec<_> = fields.iter().map(|field| &field.member).collect();
            let [a, b] = ["a", "b"].map(|side| fields.iter().map(|field| local(side, field)).collect::<Vec<_>>());
            let statements = fields.iter().zip(a.iter().zip(&b)).map(|(field, (a, b))| each(field, a, b));
            quote!((#path { #(#members: #a),* }, #path { #(#members: #b),* }) => { #(#statements)* })
        });
        quote!(match (self, __other) { #(#arms)* _ => { #mismatch } })
    }

    fn differences(&self) -> TokenStream {
        let compare = self.zip(quote!(__fields.values = __rete::EVERY_FIELD;), |Field { bit, ty, .. }, a, b| {
            let difference = difference(ty, &quote!(#a), &quote!(#b));
            quote!(let __wants_form = __forms & 1 << #bit != 0; __fields.note(1 << #bit, #difference);)
        });
        quote!((&self, __other: &Self, __forms: __rete::Mask) -> __rete::Differences {
            let mut __fields = <__rete::Differences as __rete::Default>::default();
            #compare
            __fields
        })
    }

    /// The same for a generic type, where its parameters turn out to have more traits.
    fn generic_differences(&self, has_debug: bool) -> Option<TokenStream> {
        let (name, mut generics, differences) = (&self.input.ident, self.generics(), self.differences());
        let (predicates, debug) =
            (&mut generics.make_where_clause().predicates, has_debug.then(|| quote!(+ __rete::Debug)));
        let mut generic = self.fields().filter(|field| self.is_generic(field)).map(|field| field.ty).peekable();
        generic.peek()?;
        generic.for_each(|ty| predicates.push(parse_quote!(#ty: ::core::cmp::PartialEq + 'static #debug)));
        let (parameters, arguments, bounds) = generics.split_for_impl();
        Some(quote! {
            #[automatically_derived]
            impl #parameters __rete::CompareFields<#has_debug> for #name #arguments #bounds {
                #[inline]
                fn all_differences #differences
            }
        })
    }

    fn fields_with_forms(&self) -> TokenStream {
        let (bits, types): (Vec<_>, Vec<_>) = self.fields().map(|field| (field.bit, field.ty)).unzip();
        quote! {
            fn fields_with_forms() -> __rete::Mask {
                0 #(| if __rete::change(__rete::PhantomData::<#types>).has_forms() { 1 << #bits } else { 0 })*
            }
        }
    }

    /// The two methods that hash and compare some fields.
    pub(super) fn identity(
        &self,
        [hash_name, same_name]: [syn::Ident; 2],
        counts: impl Fn(&Field<'_>) -> bool + Copy,
    ) -> TokenStream {
        let only_identifying = |code: fn(Span, &syn::Ident, &syn::Ident) -> TokenStream| {
            move |field: &Field<'_>, a: &syn::Ident, b: &syn::Ident| {
                if counts(field) { code(generated_at(field.ty.span()), a, b) } else { TokenStream::new() }
            }
        };
        let hash = self.zip(
            quote!(),
            only_identifying(
                |span, a, _| quote_spanned!(span=> __rete::Hash::hash(&__rete::identity(#a).get(#a), __hasher);),
            ),
        );
        let same = self.zip(
            quote!(return false;),
            only_identifying(
                |span, a, b| quote_spanned!(span=> if __rete::identity(#a).get(#a) != __rete::identity(#b).get(#b) { return false; }),
            ),
        );
        let variant = matches!(self.input.data, Data::Enum(_))
            .then(|| quote!(__rete::Hash::hash(&::core::mem::discriminant(self), __hasher);));
        quote! {
            #[inline]
            fn #hash_name<__H: __rete::Hasher>(&self, __hasher: &mut __H) {
                let __other = self;
                #variant
                #hash
            }

            #[inline]
            fn #same_name(&self, __other: &Self) -> __rete::bool {
                #same
                true
            }
        }
    }

    pub(super) fn implementation(&self) -> TokenStream {
        let (name, names, generics) = (&self.input.ident, &self.names, self.generics());
        let (parameters, arguments, bounds) = generics.split_for_impl();
        let key: u128 = self.keys().map(|field| 1 << field.bit).sum();
        let (kind, marker) = match (self.is_set, key) {
            (true, _) => (quote!(Set), quote!(SetMember)),
            (false, 0) => (quote!(Plain), quote!(Modifiable)),
            (false, _) => (quote!(Keyed), quote!(Modifiable)),
        };
        let (text, differences, forms) = (name.to_string(), self.differences(), self.fields_with_forms());
        let methods = [format_ident!("hash_identity"), format_ident!("same_identity")];
        let identity = (self.is_set || key != 0).then(|| self.identity(methods, |field| self.identifies(field)));
        let (shard, best) = (self.shard(), self.best());
        let (redaction, expiry) = (self.redaction(), self.expiry());
        let compare = [false, true].map(|has_debug| self.generic_differences(has_debug));
        quote! {
            #[automatically_derived]
            impl #parameters __rete::Fact for #name #arguments #bounds {
                const NAME: &'static __rete::str = #text;
                const FIELDS: &'static [&'static __rete::str] = &[#(#names),*];
                const IDENTITY: __rete::Identity = __rete::Identity::#kind;
                const KEY: __rete::Mask = #key;

                #[inline]
                fn differences #differences

                #forms
                #identity
                #shard
                #redaction
                #expiry
                #best
            }

            #[automatically_derived]
            impl #parameters __rete::#marker for #name #arguments #bounds {}

            #(#compare)*
        }
    }
}

fn local(side: &str, field: &Field<'_>) -> syn::Ident {
    format_ident!("__{side}{}", field.bit, span = generated_at(field.ty.span()))
}
