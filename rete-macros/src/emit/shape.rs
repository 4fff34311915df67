//! Shapes and their parts, as Rust patterns.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

use crate::check::{Part, Sequence, Shape};

/// A pattern that binds nothing.
pub fn fitting(shape: &Shape, span: Span) -> TokenStream {
    match shape {
        Shape::Struct(path, members) => quote_spanned!(span=> #path { #(#members: _,)* .. }),
        Shape::Sequence(sequence) => elements(sequence, None, span),
        Shape::Bytes(bytes) => quote!(#bytes),
    }
}

/// A pattern that has `name`, or another pattern, in the place of a part.
pub fn binding(part: &Part, name: &dyn ToTokens, span: Span) -> TokenStream {
    match part {
        Part::Field(path, member) => quote_spanned!(span=> #path { #member: #name, .. }),
        Part::FromEnd(path, after) => {
            let after = (0..*after).map(|_| quote!(_));
            quote_spanned!(span=> #path(.., #name #(, #after)*))
        }
        Part::Element(sequence, position) => elements(sequence, Some((*position, name)), span),
    }
}

fn elements(sequence: &Sequence, bound: Option<(usize, &dyn ToTokens)>, span: Span) -> TokenStream {
    let each = (0..sequence.length).map(|at| match (bound.filter(|&(own, _)| own == at), sequence.rest == Some(at)) {
        (Some((_, name)), true) => quote!(#name @ ..),
        (Some((_, name)), false) => quote!(#name),
        (None, true) => quote!(..),
        (None, false) => quote!(_),
    });
    if sequence.is_slice { quote_spanned!(span=> [#(#each,)*]) } else { quote_spanned!(span=> (#(#each,)*)) }
}
