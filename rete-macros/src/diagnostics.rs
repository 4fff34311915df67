//! Collects a block's errors, so that one build reports them all.

use std::fmt::Display;

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;

#[derive(Default)]
pub struct Diagnostics {
    errors: Vec<syn::Error>,
}

impl Diagnostics {
    pub fn add(&mut self, error: syn::Error) {
        self.errors.push(error);
    }

    pub fn error(&mut self, at: impl ToTokens, message: impl Display) {
        self.add(syn::Error::new_spanned(at, message));
    }

    pub fn error_at(&mut self, span: Span, message: impl Display) {
        self.add(syn::Error::new(span, message));
    }

    pub fn count(&self) -> usize {
        self.errors.len()
    }

    pub fn into_tokens(self) -> TokenStream {
        self.errors.into_iter().map(syn::Error::into_compile_error).collect()
    }
}

/// A line of help that names the nearest candidate, or nothing if none is near.
pub fn did_you_mean(name: &str, candidates: impl IntoIterator<Item = impl Display>) -> String {
    let scored = candidates
        .into_iter()
        .map(|each| each.to_string())
        .map(|each| (strsim::damerau_levenshtein(name, &each), each));
    let nearest = scored.min().filter(|(distance, _)| *distance <= name.len().max(3) / 3);
    nearest.map_or_else(String::new, |(_, nearest)| format!("\nhelp: did you mean `{nearest}`?"))
}
