//! Lifetimes, and the type parameters of the rule set, neither of which the type of a fact can have.

use proc_macro2::Ident;
use quote::ToTokens;
use syn::{
    Lifetime, Path, Type,
    visit::{self, Visit},
};

use crate::{diagnostics::Diagnostics, tokens::rename};

const LIFETIME: &str = "a fact cannot borrow, since the engine keeps it\n\
    help: have it own its data, as with a `String` or an `Arc<str>`, or write `'static` here";
const PARAMETER: &str = "the type of a fact cannot use a parameter of the rule set, whose rules are compiled only once\n\
    help: name a concrete type here; for several, write the `rules!` in a macro of your own";

/// A name that is out of place, with its message and what can stand in for it.
type Stray = (Ident, &'static str, &'static str);

pub fn refuse(path: &Path, parameters: &[Ident], diagnostics: &mut Diagnostics) {
    strays(path, parameters).first().into_iter().for_each(|(name, message, _)| diagnostics.error(name, *message));
}

/// The path with stand-ins for those, so that they cause no further errors.
pub fn replaced(path: &Path, parameters: &[Ident]) -> Path {
    let strays = strays(path, parameters);
    let stand_in = |name: &Ident| Some(Ident::new(strays.iter().find(|own| own.0 == *name)?.2, name.span()));
    let replaced =
        (!strays.is_empty()).then(|| rename(path.to_token_stream(), &mut |name| stand_in(&name).unwrap_or(name)));
    replaced.and_then(|tokens| syn::parse2(tokens).ok()).unwrap_or_else(|| path.clone())
}

fn strays(path: &Path, parameters: &[Ident]) -> Vec<Stray> {
    let mut search = Search { parameters, strays: Vec::new() };
    search.visit_path(path);
    search.strays
}

struct Search<'a> {
    parameters: &'a [Ident],
    strays: Vec<Stray>,
}

impl Visit<'_> for Search<'_> {
    fn visit_lifetime(&mut self, lifetime: &Lifetime) {
        self.strays.extend((lifetime.ident != "static").then(|| (lifetime.ident.clone(), LIFETIME, "static")));
    }

    fn visit_path(&mut self, path: &Path) {
        let first = path.segments.first().map(|first| &first.ident).filter(|first| self.parameters.contains(first));
        self.strays.extend(first.map(|first| (first.clone(), PARAMETER, "bool")));
        visit::visit_path(self, path);
    }

    fn visit_type(&mut self, ty: &Type) {
        // These may bind lifetimes of their own.
        if !matches!(ty, Type::FnPtr(_) | Type::TraitObject(_)) {
            visit::visit_type(self, ty);
        }
    }
}
