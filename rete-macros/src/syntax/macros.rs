//! What is known of the arguments of the macros in users' code.

use syn::{Expr, Token, punctuated::Punctuated};

/// Macros whose arguments are expressions. Any other may give a name a meaning of its own.
const PLAIN: [&str; 9] = ["insert", "retract", "modify", "handle", "vec", "dbg", "assert", "assert_eq", "assert_ne"];
const FORMATTING: [&str; 8] = ["format", "print", "println", "eprint", "eprintln", "write", "writeln", "panic"];

fn is_among(call: &syn::Macro, names: &[&str]) -> bool {
    names.iter().any(|name| call.path.is_ident(name))
}

pub fn is_formatting(call: &syn::Macro) -> bool {
    is_among(call, &FORMATTING)
}

/// The arguments of a macro that is known to take expressions.
pub fn arguments(call: &syn::Macro) -> Punctuated<Expr, Token![,]> {
    let is_known = is_among(call, &PLAIN) || is_formatting(call);
    is_known.then(|| call.parse_body_with(Punctuated::parse_terminated).ok()).flatten().unwrap_or_default()
}

/// The names that a format string would capture: `{name}`, `{name:?}` and `{:width$}`.
pub fn captures(literal: &str) -> Vec<String> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let unescaped = literal.replace("{{", "");
    let holes = unescaped.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
    let names = holes.flat_map(|hole| {
        let (name, format) = hole.split_once(':').unwrap_or((hole, ""));
        let widths = format.split('$').rev().skip(1).filter_map(move |before| before.rsplit(|c| !is_word(c)).next());
        widths.map(|width| width.trim_start_matches('0')).chain([name.trim()])
    });
    names.filter(|name| !name.is_empty()).map(str::to_owned).collect()
}
