//! What the spelling of a path tells of the type, variant or function that it names.

use quote::ToTokens;
use syn::{Expr, Path, PathArguments};

use crate::names::{is_all_capitals, is_capitalised};

/// Capitalised names that can begin a fact's expression without being its type.
const NO_FACTS: [&str; 5] = ["Self", "Default", "From", "Into", "Clone"];

/// Whether it ends in a type, a variant or a constant, and not in a function.
pub fn ends_in_capital(path: &Path) -> bool {
    path.segments.last().is_some_and(|last| is_capitalised(&last.ident))
}

/// Whether it goes on from a type to a variant, a constant or a function.
fn goes_on(path: &Path) -> bool {
    path.segments.iter().rev().nth(1).is_some_and(|segment| is_capitalised(&segment.ident))
}

/// The type in a path.
pub fn type_of(path: &Path) -> Path {
    let segments = path.segments.iter().take(path.segments.len() - usize::from(goes_on(path))).cloned().collect();
    Path { leading_colon: path.leading_colon, segments }
}

pub fn name_and_arguments(ty: &Path) -> (String, String) {
    let last = ty.segments.last().expect("a path has a segment");
    let arguments = match &last.arguments {
        PathArguments::AngleBracketed(arguments) => arguments.args.to_token_stream().to_string(),
        _ => String::new(),
    };
    (last.ident.to_string(), arguments)
}

/// The path as a pattern, if it names a variant.
pub fn variant(path: &Path) -> Option<Path> {
    (goes_on(path) && ends_in_capital(path)).then(|| as_pattern(path))
}

/// The path with no arguments, which a pattern infers.
pub fn as_pattern(path: &Path) -> Path {
    let mut path = path.clone();
    path.segments.iter_mut().for_each(|segment| segment.arguments = PathArguments::None);
    path
}

/// The path on one line, with no spaces.
pub fn spelling(path: &Path) -> String {
    path.to_token_stream().to_string().replace(' ', "")
}

/// Whether an expression is spelt like a constant that belongs to no type: `ORDER` or `defaults::ORDER`.
pub(super) fn is_free_constant(expression: &Expr) -> bool {
    let Expr::Path(syn::ExprPath { path, .. }) = expression else { return false };
    path.segments.last().is_some_and(|last| is_all_capitals(&last.ident)) && !goes_on(path)
}

/// The path in `Type { .. }`, `Type(..)`, `Type`, `Type::Variant ..` or `Type::function(..)`.
pub(super) fn constructed(expression: &Expr) -> Option<&Path> {
    let path = match expression {
        Expr::Struct(literal) => &literal.path,
        Expr::Path(path) => &path.path,
        Expr::Call(call) => match &*call.func {
            Expr::Path(path) => &path.path,
            _ => return None,
        },
        _ => return None,
    };
    let names_a_type = ends_in_capital(path) || goes_on(path);
    (names_a_type && !NO_FACTS.iter().any(|name| path.segments[0].ident == name)).then_some(path)
}
