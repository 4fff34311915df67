//! `#[derive(Fact)]`.

mod shard;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{Attribute, Data, DeriveInput, Generics, Member, Type, parse_quote, spanned::Spanned};

use crate::{
    diagnostics::{Diagnostics, did_you_mean},
    names::{generated_at, member_name, plumbing},
};

/// A mask has this many bits for fields.
const MAX_FIELDS: usize = 125;

struct Field<'a> {
    member: Member,
    ty: &'a Type,
    bit: usize,
    is_key: bool,
    is_shard: bool,
}

/// A struct, or one variant of an enum.
struct Shape<'a> {
    path: TokenStream,
    variant: Option<&'a syn::Ident>,
    fields: Vec<Field<'a>>,
}

struct Fact<'a> {
    input: &'a DeriveInput,
    is_set: bool,
    shapes: Vec<Shape<'a>>,
    /// The fields' names, by bit.
    names: Vec<String>,
}

pub fn expand(input: &DeriveInput) -> TokenStream {
    let mut diagnostics = Diagnostics::default();
    let (fact, plumbing) = (Fact::read(input, &mut diagnostics), plumbing());
    let (implementation, lookups, errors) = (fact.implementation(), fact.lookups(), diagnostics.into_tokens());
    quote! {
        #[allow(private_bounds, private_interfaces, unreachable_patterns, unused_variables, unused_mut)]
        const _: () = {
            use #plumbing as __rete;
            #implementation
            #lookups
        };
        #errors
    }
}

/// Which of the `allowed` words the attributes hold as `#[fact(word)]`.
fn words(attributes: &[Attribute], allowed: &[&'static str], diagnostics: &mut Diagnostics) -> Vec<&'static str> {
    let mut found = Vec::new();
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("fact")) {
        let parsed = attribute.parse_nested_meta(|meta| {
            match meta.path.to_token_stream().to_string().as_str() {
                name if allowed.contains(&name) => found.extend(allowed.iter().find(|&&word| word == name)),
                "set" => return Err(meta.error("`#[fact(set)]` goes on the type")),
                "key" => return Err(meta.error("`#[fact(key)]` goes on a field of a struct")),
                "shard" => return Err(meta.error("`#[fact(shard)]` goes on a field")),
                name => {
                    return Err(meta.error(format!(
                        "unknown option `{name}`; a fact takes `set`, `key` and `shard`{}",
                        did_you_mean(name, ["set", "key", "shard"])
                    )));
                }
            }
            Ok(())
        });
        parsed.unwrap_or_else(|error| diagnostics.add(error));
    }
    found
}

impl<'a> Fact<'a> {
    fn read(input: &'a DeriveInput, diagnostics: &mut Diagnostics) -> Self {
        let is_set = !words(&input.attrs, &["set"], diagnostics).is_empty();
        let mut fact = Self { input, is_set, shapes: Vec::new(), names: Vec::new() };
        match &input.data {
            Data::Struct(data) => fact.add_shape(None, &data.fields, diagnostics),
            Data::Enum(data) => {
                for variant in &data.variants {
                    words(&variant.attrs, &[], diagnostics);
                    fact.add_shape(Some(&variant.ident), &variant.fields, diagnostics);
                }
            }
            Data::Union(data) => diagnostics.error(data.union_token, "a union cannot be a fact; use an enum"),
        }
        if fact.names.len() > MAX_FIELDS {
            diagnostics
                .error(&input.ident, format!("a fact has at most {MAX_FIELDS} fields; move some into a nested struct"));
            fact.shapes.clear();
        }
        if let Some(key) = fact.keys().next().filter(|_| fact.is_set) {
            diagnostics.error(&key.member, "a set fact is its own key; use `#[fact(set)]` or `#[fact(key)]`, not both");
        }
        fact.check_shard(diagnostics);
        fact
    }

    fn add_shape(&mut self, variant: Option<&'a syn::Ident>, fields: &'a syn::Fields, diagnostics: &mut Diagnostics) {
        let (path, allowed) = match variant {
            Some(name) => (quote!(Self::#name), &["shard"][..]),
            None => (quote!(Self), &["key", "shard"][..]),
        };
        let fields = fields.iter().zip(fields.members()).map(|(field, member)| {
            let name = member_name(&member);
            let bit = self.names.iter().position(|known| *known == name).unwrap_or_else(|| {
                self.names.push(name);
                self.names.len() - 1
            });
            let words = words(&field.attrs, allowed, diagnostics);
            Field { member, ty: &field.ty, bit, is_key: words.contains(&"key"), is_shard: words.contains(&"shard") }
        });
        let fields = fields.collect();
        self.shapes.push(Shape { path, variant, fields });
    }

    fn fields(&self) -> impl Iterator<Item = &Field<'a>> {
        self.shapes.iter().flat_map(|shape| &shape.fields)
    }

    fn keys(&self) -> impl Iterator<Item = &Field<'a>> {
        self.fields().filter(|field| field.is_key)
    }

    fn identifies(&self, field: &Field<'_>) -> bool {
        self.is_set || field.is_key
    }

    fn is_generic(&self, field: &Field<'_>) -> bool {
        let words = field.ty.to_token_stream().to_string();
        let mut words = words.split(|c: char| !c.is_alphanumeric() && c != '_');
        words.any(|word| self.input.generics.type_params().any(|parameter| parameter.ident == word))
    }

    /// The type's generics, with the bounds that a fact needs.
    fn generics(&self) -> Generics {
        let mut generics = self.input.generics.clone();
        let predicates = &mut generics.make_where_clause().predicates;
        predicates.push(parse_quote!(Self: 'static));
        for Field { ty, .. } in self.fields().filter(|field| self.identifies(field) && self.is_generic(field)) {
            predicates.push(parse_quote!(#ty: __rete::Identifying));
        }
        for Field { ty, .. } in self.fields().filter(|field| field.is_shard && self.is_generic(field)) {
            predicates.push(parse_quote!(#ty: __rete::ShardKey));
        }
        generics
    }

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
        let compare = self.zip(quote!(__fields = __rete::EVERY_FIELD;), |Field { bit, .. }, a, b| {
            quote!(if !__rete::change(__rete::type_of(#a)).same()(#a, #b) { __fields |= 1 << #bit; })
        });
        quote!((&self, __other: &Self) -> __rete::Mask { let mut __fields = 0; #compare __fields })
    }

    fn identity(&self) -> TokenStream {
        let only_identifying = |code: fn(Span, &syn::Ident, &syn::Ident) -> TokenStream| {
            move |field: &Field<'_>, a: &syn::Ident, b: &syn::Ident| {
                if self.identifies(field) { code(generated_at(field.ty.span()), a, b) } else { TokenStream::new() }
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
            fn hash_identity<__H: __rete::Hasher>(&self, __hasher: &mut __H) {
                let __other = self;
                #variant
                #hash
            }

            #[inline]
            fn same_identity(&self, __other: &Self) -> __rete::bool {
                #same
                true
            }
        }
    }

    fn implementation(&self) -> TokenStream {
        let (name, names, generics) = (&self.input.ident, &self.names, self.generics());
        let (parameters, arguments, bounds) = generics.split_for_impl();
        let key: u128 = self.keys().map(|field| 1 << field.bit).sum();
        let (kind, marker) = match (self.is_set, key) {
            (true, _) => (quote!(Set), quote!(SetMember)),
            (false, 0) => (quote!(Plain), quote!(Modifiable)),
            (false, _) => (quote!(Keyed), quote!(Modifiable)),
        };
        let (text, differences) = (name.to_string(), self.differences());
        let (identity, shard) = ((self.is_set || key != 0).then(|| self.identity()), self.shard());
        let generic: Vec<_> = self.fields().filter(|field| self.is_generic(field)).map(|field| field.ty).collect();
        let compare = (!generic.is_empty()).then(|| {
            let mut generics = generics.clone();
            let predicates = &mut generics.make_where_clause().predicates;
            generic.iter().for_each(|ty| predicates.push(parse_quote!(#ty: ::core::cmp::PartialEq + 'static)));
            let bounds = &generics.where_clause;
            quote!(#[automatically_derived] impl #parameters __rete::CompareFields for #name #arguments #bounds { #[inline] fn all_differences #differences })
        });
        quote! {
            #[automatically_derived]
            impl #parameters __rete::Fact for #name #arguments #bounds {
                const NAME: &'static __rete::str = #text;
                const FIELDS: &'static [&'static __rete::str] = &[#(#names),*];
                const IDENTITY: __rete::Identity = __rete::Identity::#kind;
                const KEY: __rete::Mask = #key;

                #[inline]
                fn differences #differences

                #identity
                #shard
            }

            #[automatically_derived]
            impl #parameters __rete::#marker for #name #arguments #bounds {}

            #compare
        }
    }

    /// What `Engine::find` takes.
    fn lookups(&self) -> TokenStream {
        let by_field = |field: &Field<'_>, key: TokenStream| {
            let (member, span) = (&field.member, generated_at(field.ty.span()));
            (
                quote_spanned!(span=> let __a = #key; __rete::Hash::hash(&__rete::identity(__a).get(__a), __hasher);),
                quote_spanned!(span=> ({ let (__a, __b) = (#key, &self.#member); __rete::identity(__a).get(__a) == __rete::identity(__b).get(__b) })),
            )
        };
        let keys: Vec<_> = self.keys().collect();
        let mut lookups = Vec::new();
        match keys[..] {
            _ if self.is_set => {
                lookups.push((
                    quote!(Self),
                    (
                        quote!(__rete::Fact::hash_identity(__key, __hasher);),
                        quote!(__rete::Fact::same_identity(self, __key)),
                    ),
                ));
            }
            [] => {}
            [field @ Field { ty, member, .. }] => {
                lookups.push((ty.to_token_stream(), by_field(field, quote!(__key))));
                if is_string(ty) {
                    lookups.push((
                        quote!(__rete::str),
                        (quote!(__rete::Hash::hash(__key, __hasher);), quote!(*self.#member == *__key)),
                    ));
                }
            }
            _ => {
                let parts = keys
                    .iter()
                    .zip((0..).map(syn::Index::from))
                    .map(|(field, index)| by_field(field, quote!(&__key.#index)));
                let (hashes, tests): (Vec<_>, Vec<_>) = parts.unzip();
                let types = keys.iter().map(|field| field.ty);
                lookups.push((quote!((#(#types),*)), (quote!(#(#hashes)*), quote!(#(#tests)&&*))));
            }
        }
        let (name, generics) = (&self.input.ident, self.generics());
        let (parameters, arguments, bounds) = generics.split_for_impl();
        let implement = |(key, (hash, test)): (TokenStream, (TokenStream, TokenStream))| {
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

fn local(side: &str, field: &Field<'_>) -> syn::Ident {
    format_ident!("__{side}{}", field.bit, span = generated_at(field.ty.span()))
}

/// Whether a type is spelt as one of the standard strings.
fn is_string(ty: &Type) -> bool {
    let text = ty.to_token_stream().to_string().replace(' ', "");
    let last = text.rsplit("::").next().unwrap_or_default();
    ["String", "Box<str>", "Rc<str>", "Arc<str>", "Cow<'static,str>", "&'staticstr"].contains(&last)
}
