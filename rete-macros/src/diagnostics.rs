//! Collects a block's errors and warnings, so that one build reports them all.

use std::fmt::Display;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

use crate::tokens::{file, line};

#[derive(Default)]
pub struct Diagnostics {
    errors: Vec<syn::Error>,
    warnings: TokenStream,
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

    /// A macro cannot warn on stable Rust, so this uses a deprecated constant, named after the lint, at `span`.
    pub fn warn(&mut self, lint: Lint, levels: &Levels, span: Span, message: impl Display) {
        let name = Ident::new(lint.name(), span);
        let level = levels.0.iter().rfind(|(known, _)| known.is_none_or(|known| known == lint)).map(|(_, level)| level);
        if level.is_some_and(|level| level == "allow" || level == "expect") {
            return;
        }
        let level = level.map(|level| quote_spanned!(level.span()=> #[#level(deprecated)]));
        let note = format!("{message}\nnote: `#[allow({name})]` on the rule silences this");
        let declared = Ident::new(lint.name(), Span::call_site());
        self.warnings.extend(quote! {
            #level
            const _: () = {
                #[deprecated(note = #note)]
                #[allow(non_upper_case_globals)]
                const #declared: () = ();
                #name
            };
        });
    }

    /// The number of errors.
    pub fn count(&self) -> usize {
        self.errors.len()
    }

    pub fn into_tokens(self) -> TokenStream {
        let mut errors: Vec<syn::Error> = self.errors.into_iter().flatten().collect();
        errors.sort_by_cached_key(|error| (file(error.span()), line(error.span())));
        // Directly in a module, an error makes rustc keep quiet about that module's unknown names.
        let errors = errors.into_iter().map(syn::Error::into_compile_error);
        let warnings = self.warnings;
        quote!(#(const _: () = { #errors };)* #warnings)
    }
}

/// One of our warnings.
#[derive(Clone, Copy, PartialEq)]
pub enum Lint {
    NeverMatches,
    DuplicateRule,
    JoinedById,
    ScanningJoin,
}

impl Lint {
    pub const ALL: [Self; 4] = [Self::NeverMatches, Self::DuplicateRule, Self::JoinedById, Self::ScanningJoin];

    pub fn name(self) -> &'static str {
        match self {
            Self::NeverMatches => "never_matches",
            Self::DuplicateRule => "duplicate_rule",
            Self::JoinedById => "joined_by_id",
            Self::ScanningJoin => "scanning_join",
        }
    }
}

/// The levels that attributes give to one of our warnings, or to all. The last holds.
#[derive(Clone, Default)]
pub struct Levels(Vec<(Option<Lint>, Ident)>);

impl Levels {
    pub fn set(&mut self, lint: Option<Lint>, level: &Ident) {
        self.0.push((lint, level.clone()));
    }
}

/// The candidate that a name is most likely a misspelling of.
pub fn nearest<T: Display>(name: &str, candidates: impl IntoIterator<Item = T>) -> Option<T> {
    let scored = candidates.into_iter().map(|each| (strsim::damerau_levenshtein(name, &each.to_string()), each));
    let near = scored.filter(|(distance, _)| *distance <= name.len().max(3) / 3);
    near.min_by_key(|(distance, _)| *distance).map(|(_, nearest)| nearest)
}

/// A line of help that names the nearest candidate, or nothing if none is near.
pub fn did_you_mean(name: &str, candidates: impl IntoIterator<Item = impl Display>) -> String {
    nearest(name, candidates).map_or_else(String::new, |nearest| format!("\nhelp: did you mean `{nearest}`?"))
}

/// A line of help that names the nearest of a few fixed words or, if none is near, them all.
pub fn choices(name: &str, words: &[&str]) -> String {
    match nearest(name, words) {
        Some(_) => did_you_mean(name, words),
        None => format!("\nhelp: write one of `{}`", words.join("`, `")),
    }
}
