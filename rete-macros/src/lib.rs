//! The macros of `rete-runtime`, which re-exports and documents them.
//!
//! `rules!` runs four stages, each plain data in and out: `syntax` parses, `check` resolves names and
//! finds mistakes, `plan` chooses the network, and `emit` writes the code.

mod check;
mod derive;
mod diagnostics;
mod emit;
mod names;
mod plan;
mod syntax;

use proc_macro::TokenStream;

use crate::diagnostics::Diagnostics;

/// Makes a type a fact.
///
/// `#[fact(set)]` on the type makes equal values one fact. `#[fact(key)]` on one or more fields makes
/// a fact replace the one that has the same key.
#[proc_macro_derive(Fact, attributes(fact))]
pub fn derive_fact(input: TokenStream) -> TokenStream {
    derive::expand(&syn::parse_macro_input!(input)).into()
}

/// Compiles a struct and its rules to a Rete network.
///
/// Set `RETE_EXPAND` to the struct's name while building to see the generated code.
#[proc_macro]
pub fn rules(input: TokenStream) -> TokenStream {
    expand_rules(input.into()).into()
}

fn expand_rules(input: proc_macro2::TokenStream) -> proc_macro2::TokenStream {
    let mut diagnostics = Diagnostics::default();
    let mut output = proc_macro2::TokenStream::new();
    if let Some(rule_set) = syntax::parse(input, &mut diagnostics) {
        let model = check::check(&rule_set, &mut diagnostics);
        let plan = plan::plan(&model);
        output = emit::emit(&model, &plan);
    }
    // An editor completes names only in code that comes before the errors.
    output.extend(diagnostics.into_tokens());
    output
}
