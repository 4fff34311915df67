//! What `Engine::find` takes.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::{Type, spanned::Spanned};

use super::{Fact, Field};
use crate::names::generated_at;

/// One type of key by which a fact can be found.
struct Lookup {
    key: TokenStream,
    hash: TokenStream,
    test: TokenStream,
}

impl Lookup {
    /// `value` is a reference to the key's value for this field.
    fn by_field(Field { member, ty, .. }: &Field<'_>, value: TokenStream) -> Self {
        let span = generated_at(ty.span());
        Self {
            key: ty.to_token_stream(),
            hash: quote_spanned!(span=> let __a = #value; __rete::Hash::hash(&__rete::identity(__a).get(__a), __hasher);),
            test: quote_spanned!(span=> ({ let (__a, __b) = (#value, &self.#member); __rete::identity(__a).get(__a) == __rete::identity(__b).get(__b) })),
        }
    }

    fn by_str(Field { member, .. }: &Field<'_>) -> Self {
        let hash = quote!(__rete::Hash::hash(__key, __hasher););
        Self { key: quote!(__rete::str), hash, test: quote!(*self.#member == *__key) }
    }

    fn by_tuple(fields: &[&Field<'_>]) -> Self {
        let indexes = (0..).map(syn::Index::from);
        let parts: Vec<_> =
            fields.iter().zip(indexes).map(|(field, at)| Self::by_field(field, quote!(&__key.#at))).collect();
        let (keys, tests) = (parts.iter().map(|part| &part.key), parts.iter().map(|part| &part.test));
        let hash = parts.iter().map(|part| part.hash.clone()).collect();
        Self { key: quote!((#(#keys),*)), hash, test: quote!(#(#tests)&&*) }
    }

    fn by_whole() -> Self {
        let hash = quote!(__rete::Fact::hash_identity(__key, __hasher););
        Self { key: quote!(Self), hash, test: quote!(__rete::Fact::same_identity(self, __key)) }
    }
}

impl Fact<'_> {
    pub(super) fn lookups(&self) -> TokenStream {
        let keys: Vec<_> = self.keys().collect();
        let lookups = match keys[..] {
            _ if self.is_set => vec![Lookup::by_whole()],
            [] => Vec::new(),
            [field] if is_string(field.ty) => vec![Lookup::by_field(field, quote!(__key)), Lookup::by_str(field)],
            [field] => vec![Lookup::by_field(field, quote!(__key))],
            _ => vec![Lookup::by_tuple(&keys)],
        };
        let (name, generics) = (&self.input.ident, self.generics());
        let (parameters, arguments, bounds) = generics.split_for_impl();
        let implement = |Lookup { key, hash, test }| {
            quote! {
                #[automatically_derived]
                impl #parameters __rete::Lookup<#key> for #name #arguments #bounds {
                    fn hash_key<__H: __rete::Hasher>(__key: &#key, __hasher: &mut __H) { #hash }
                    fn has_key(&self, __key: &#key) -> __rete::bool { #test }
                }
            }
        };
        lookups.into_iter().map(implement).collect()
    }
}

/// Whether a type is spelt as one of the standard strings.
fn is_string(ty: &Type) -> bool {
    let text = ty.to_token_stream().to_string().replace(' ', "");
    let last = text.rsplit("::").next().unwrap_or_default();
    ["String", "Box<str>", "Rc<str>", "Arc<str>", "Cow<'static,str>", "&'staticstr"].contains(&last)
}
