//! `#[derive(Columns)]`, for the input of a decision table.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DataStruct, DeriveInput, Error, Fields, parse_quote};

use crate::names::{plumbing_of, text};

pub fn expand(input: &DeriveInput) -> TokenStream {
    let Data::Struct(DataStruct { fields: Fields::Named(fields), .. }) = &input.data else {
        let message = "a table's headers name the fields of its input, so that has to be a struct with named fields";
        return Error::new_spanned(&input.ident, message).into_compile_error();
    };
    let fields = Vec::from_iter(fields.named.iter().filter_map(|field| field.ident.as_ref()));
    let (names, places, count) = (fields.iter().map(|field| text(field)), 0..fields.len(), fields.len());
    let (name, mut generics, plumbing) = (&input.ident, input.generics.clone(), plumbing_of("rete-tables"));
    generics.make_where_clause().predicates.push(parse_quote!(Self: 'static));
    let ((parameters, arguments, bounds), name_text) = (generics.split_for_impl(), text(name));
    quote! {
        const _: () = {
            use #plumbing::{self as __tables, Required as _};

            #[automatically_derived]
            impl #parameters __tables::Columns for #name #arguments #bounds {
                type Positions = [::core::primitive::u32; #count];
                const POSITIONS: Self::Positions = [0; #count];
                const NAME: &'static ::core::primitive::str = #name_text;
                const FIELDS: &'static [&'static ::core::primitive::str] = &[#(#names),*];

                fn field(__at: ::core::primitive::usize) -> __tables::FieldOrReason<Self> {
                    match __at {
                        #(#places => __tables::Access::new(|__input: &Self| &__input.#fields).value().field(),)*
                        _ => ::core::unreachable!(),
                    }
                }
            }
        };
    }
}
