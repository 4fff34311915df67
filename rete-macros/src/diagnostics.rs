//! Collects a block's errors and warnings, so that one build reports them all.

use std::fmt::Display;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Attribute, Meta, Token, parse_quote, punctuated::Punctuated};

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
        errors.sort_by_cached_key(|error| place(error.span()));
        // Directly in a module, an error makes rustc keep quiet about that module's unknown names.
        let errors = errors.into_iter().map(syn::Error::into_compile_error);
        let warnings = self.warnings;
        quote!(#(const _: () = { #errors };)* #warnings)
    }
}

/// The file and line of a span, when the macro runs in a compiler.
pub fn place(span: Span) -> Option<(String, usize)> {
    proc_macro::is_available().then(|| (span.unwrap().file(), span.unwrap().line()))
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
    const ALL: [Self; 4] = [Self::NeverMatches, Self::DuplicateRule, Self::JoinedById, Self::ScanningJoin];

    fn name(self) -> &'static str {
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

pub fn is_lint(attribute: &Attribute) -> bool {
    ["allow", "expect", "warn", "deny", "forbid"].iter().any(|level| attribute.path().is_ident(level))
}

/// An `expect` as an `allow`: it goes on each function of a rule, and not all of those would meet it.
pub fn lenient(mut attribute: Attribute) -> Attribute {
    if let Meta::List(list) = &mut attribute.meta
        && list.path.is_ident("expect")
    {
        list.path = parse_quote!(allow);
    }
    attribute
}

impl Levels {
    /// The levels in an item with these attributes. Takes our lints out of them, since rustc does not know those.
    pub fn within(&self, attributes: &mut Vec<Attribute>) -> Self {
        let mut levels = self.clone();
        attributes.retain_mut(|attribute| {
            let listed = attribute.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated);
            let (true, Some(level), Ok(listed)) = (is_lint(attribute), attribute.path().get_ident(), listed) else {
                return true;
            };
            let (level, mut others) = (level.clone(), Vec::new());
            for entry in &listed {
                let lint = Lint::ALL.into_iter().find(|lint| entry.path().is_ident(lint.name()));
                if lint.is_some() || entry.path().is_ident("warnings") || entry.path().is_ident("deprecated") {
                    levels.0.push((lint, level.clone()));
                }
                others.extend(lint.is_none().then_some(entry));
            }
            if others.len() < listed.len() {
                attribute.meta = parse_quote!(#level(#(#others),*));
            }
            others.iter().any(|entry| !entry.path().is_ident("reason"))
        });
        levels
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
