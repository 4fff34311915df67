//! `#[derive(Fact)]`. This file reads the type, and the others write its traits.

mod best;
mod difference;
mod expiry;
mod implementation;
mod lookup;
mod redact;
mod shard;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Attribute, Data, DeriveInput, Expr, Generics, Member, Type, parse_quote};

use self::best::Best;
use crate::{
    diagnostics::{Diagnostics, did_you_mean},
    names::{member_name, plumbing},
};

/// A mask has this many bits for fields.
const MAX_FIELDS: usize = 125;

struct Field<'a> {
    member: Member,
    ty: &'a Type,
    bit: usize,
    is_key: bool,
    is_shard: bool,
    best: Option<Best>,
    is_redacted: bool,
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
    is_redacted: bool,
    expires: Option<Expr>,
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

/// Which of the `allowed` words the attributes hold as `#[fact(word)]`, and the value of `expires`.
fn options(
    attributes: &[Attribute],
    allowed: &[&'static str],
    diagnostics: &mut Diagnostics,
) -> (Vec<&'static str>, Option<Expr>) {
    let (mut found, mut expires) = (Vec::new(), None);
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("fact")) {
        let parsed = attribute.parse_nested_meta(|meta| {
            match meta.path.to_token_stream().to_string().as_str() {
                "expires" if !allowed.contains(&"expires") => {
                    return Err(meta.error("`#[fact(expires = ..)]` goes on the type"));
                }
                "expires" if expires.is_some() => {
                    return Err(meta.error("a fact expires once; combine the two with `min`"));
                }
                "expires" => {
                    let value = meta.value().map_err(|_| meta.error("say when, as in `#[fact(expires = at + 60)]`"))?;
                    expires = Some(value.parse()?);
                }
                name if allowed.contains(&name) => found.extend(allowed.iter().find(|&&word| word == name)),
                "set" => return Err(meta.error("`#[fact(set)]` goes on the type")),
                "key" => return Err(meta.error("`#[fact(key)]` goes on a field of a struct")),
                "min" | "max" => return Err(meta.error("`#[fact(min)]` and `#[fact(max)]` go on a field of a struct")),
                "shard" => return Err(meta.error("`#[fact(shard)]` goes on a field")),
                "redact" => return Err(meta.error("`#[fact(redact)]` goes on a field, or on the type")),
                name => {
                    return Err(meta.error(format!(
                        "unknown option `{name}`; a fact takes `set`, `key`, `shard`, `redact`, `expires`, `min` and `max`{}",
                        did_you_mean(name, ["set", "key", "shard", "redact", "expires", "min", "max"])
                    )));
                }
            }
            Ok(())
        });
        parsed.unwrap_or_else(|error| diagnostics.add(error));
    }
    (found, expires)
}

impl<'a> Fact<'a> {
    fn read(input: &'a DeriveInput, diagnostics: &mut Diagnostics) -> Self {
        let (own, expires) = options(&input.attrs, &["set", "redact", "expires"], diagnostics);
        let [is_set, is_redacted] = ["set", "redact"].map(|word| own.contains(&word));
        let mut fact = Self { input, is_set, is_redacted, expires, shapes: Vec::new(), names: Vec::new() };
        match &input.data {
            Data::Struct(data) => fact.add_shape(None, &data.fields, diagnostics),
            Data::Enum(data) => {
                for variant in &data.variants {
                    options(&variant.attrs, &[], diagnostics);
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
        fact.check_best(diagnostics);
        fact.check_expiry(diagnostics);
        fact
    }

    fn add_shape(&mut self, variant: Option<&'a syn::Ident>, fields: &'a syn::Fields, diagnostics: &mut Diagnostics) {
        let (path, allowed) = match variant {
            Some(name) => (quote!(Self::#name), &["shard", "redact"][..]),
            None => (quote!(Self), &["key", "shard", "redact", "min", "max"][..]),
        };
        let fields = fields.iter().zip(fields.members()).map(|(field, member)| {
            let name = member_name(&member);
            let bit = self.names.iter().position(|known| *known == name).unwrap_or_else(|| {
                self.names.push(name);
                self.names.len() - 1
            });
            let (words, _) = options(&field.attrs, allowed, diagnostics);
            let [is_key, is_shard, is_redacted] = ["key", "shard", "redact"].map(|word| words.contains(&word));
            let best = match ["min", "max"].map(|word| words.contains(&word)) {
                [true, is_both] => {
                    if is_both {
                        diagnostics.error(&member, "a field is `min` or `max`, not both");
                    }
                    Some(Best::Min)
                }
                [false, is_max] => is_max.then_some(Best::Max),
            };
            Field { member, ty: &field.ty, bit, is_key, is_shard, best, is_redacted }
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
        for Field { ty, .. } in self.ranked_fields().filter(|field| self.is_generic(field)) {
            predicates.push(parse_quote!(#ty: ::core::cmp::Ord));
        }
        for Field { ty, .. } in self.fields().filter(|field| field.is_shard && self.is_generic(field)) {
            predicates.push(parse_quote!(#ty: __rete::ShardKey));
        }
        generics
    }
}
