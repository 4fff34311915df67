//! The macros of `rete-runtime` and `rete-tables`, which re-export and document them.
//!
//! `rules!` runs four stages, each plain data in and out: `syntax` parses, `check` resolves names and
//! finds mistakes, `plan` chooses the network, and `emit` writes the code. Before them, `gather` decides
//! `#[cfg]`s and fetches fragments. Beside them, `editor` writes a copy of the rules for rust-analyzer.
//! Below all of these lie `diagnostics`, `names`, `secrets` and `tokens`.

mod check;
mod columns;
mod derive;
mod diagnostics;
mod editor;
mod emit;
#[cfg(test)]
mod expansion;
mod gather;
#[cfg(test)]
mod mutation;
mod names;
mod plan;
mod secrets;
mod syntax;
mod tokens;

use proc_macro::TokenStream;

use crate::{diagnostics::Diagnostics, gather::Outcome};

/// Makes a type a fact.
///
/// `#[fact(set)]` on the type makes equal values one fact. `#[fact(key)]` on one or more fields makes
/// a fact replace the one that has the same key. `#[fact(shard)]` on a field has `rete-timely` choose
/// the fact's worker by it. `#[fact(redact)]` on a field or on the type keeps its value out of every proof, report,
/// trace, recording and error.
#[proc_macro_derive(Fact, attributes(fact))]
pub fn derive_fact(input: TokenStream) -> TokenStream {
    derive::expand(&syn::parse_macro_input!(input)).into()
}

/// Makes a struct the input of a decision table, whose headers may then name its fields.
///
/// A column is a number, a decimal, a string, a `bool`, a date, an enum without fields, or an `Option` of one. Any
/// other field needs no trait, and is an error only if a header names it.
#[proc_macro_derive(Columns)]
pub fn derive_columns(input: TokenStream) -> TokenStream {
    columns::expand(&syn::parse_macro_input!(input)).into()
}

/// Compiles a struct and its rules to a Rete network.
///
/// Set `RETE_EXPAND` to the struct's name while building to see the generated code.
#[proc_macro]
pub fn rules(input: TokenStream) -> TokenStream {
    expand_rules(input.into()).into()
}

/// The later rounds of a `rules!` that has an `include`.
#[doc(hidden)]
#[proc_macro]
pub fn gather(input: TokenStream) -> TokenStream {
    let mut diagnostics = Diagnostics::default();
    finish(gather::resume(input.into(), &mut diagnostics), diagnostics).into()
}

/// The round of a `rules!` after rustc has decided its `#[cfg]`s.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn decided(round: TokenStream, ballot: TokenStream) -> TokenStream {
    let mut diagnostics = Diagnostics::default();
    finish(gather::decided(round.into(), ballot.into(), &mut diagnostics), diagnostics).into()
}

/// The copy of a `rules!` that rust-analyzer reads.
#[doc(hidden)]
#[proc_macro]
pub fn typed_copy(input: TokenStream) -> TokenStream {
    editor::typed_copy(input.into()).into()
}

fn expand_rules(input: proc_macro2::TokenStream) -> proc_macro2::TokenStream {
    let mut diagnostics = Diagnostics::default();
    let site = gather::site(&input);
    let input = syntax::normalise(input, site, &mut diagnostics);
    // An editor follows a token to the first place where it comes out.
    let mut output = editor::request(&input);
    output.extend(finish(gather::begin(input, site, &mut diagnostics), diagnostics));
    output
}

fn finish(outcome: Outcome, mut diagnostics: Diagnostics) -> proc_macro2::TokenStream {
    let mut output = match outcome {
        Outcome::Expanded(output) => output,
        Outcome::Complete(input) => compile(input, &mut diagnostics).unwrap_or_default(),
    };
    // An editor completes names only in code that comes before the errors.
    output.extend(diagnostics.into_tokens());
    output
}

fn compile(input: proc_macro2::TokenStream, diagnostics: &mut Diagnostics) -> Option<proc_macro2::TokenStream> {
    let rule_set = syntax::parse(input, diagnostics)?;
    let model = check::check(&rule_set, diagnostics);
    let plan = plan::plan(&model);
    Some(emit::emit(&model, &plan))
}
