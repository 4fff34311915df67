//! Makes tokens that came through other macros read as if they were written in place, and bounds
//! their nesting, since every later stage recurses on it.

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Expr, Result};

use super::outline::items;
use crate::{
    diagnostics::Diagnostics,
    tokens::{delimited, is_one_of, is_symbol, stream},
};

const MAX_NESTING: usize = 64;
/// A chain such as `a + b + ..` has no brackets, but its tree is as deep as it is long.
const MAX_CHAIN: usize = 2000;

/// Gives every name the hygiene of `site`, so that a variable, `self` or a name in a format string is the same
/// whichever macro wrote it. An item that nests too deeply is reported and left out.
pub fn normalise(input: TokenStream, site: Span, diagnostics: &mut Diagnostics) -> TokenStream {
    let mut output = Vec::new();
    for item in items(input) {
        let before = output.len();
        if let Err(error) = copy(item.into_token_stream(), site, 0, &mut output) {
            output.truncate(before);
            diagnostics.add(error);
        }
    }
    output.into_iter().collect()
}

fn copy(tokens: TokenStream, site: Span, outer: usize, output: &mut Vec<TokenTree>) -> Result<()> {
    // What nests without brackets: `not not ..` up to the next comma, and a run of operators.
    let (mut words, mut operators, mut chain) = (0, 0, 0);
    for mut token in tokens {
        if is_symbol(&token, ',') || is_symbol(&token, ';') {
            (words, chain) = (0, 0);
        }
        chain = if delimited(&token, Delimiter::Brace).is_some() { 0 } else { chain + 1 };
        if chain > MAX_CHAIN {
            let message =
                format!("this expression is more than {MAX_CHAIN} tokens long\nhelp: move it into a function");
            return Err(syn::Error::new(token.span(), message));
        }
        words += usize::from(is_symbol(&token, '@') || is_one_of(&token, &["not", "exists", "over"]));
        operators = if matches!(token, TokenTree::Punct(_)) { operators + 1 } else { 0 };
        let depth = outer + words;
        if depth.max(operators) > MAX_NESTING {
            let help = "help: move a part into a function, or into an `infer` rule of its own";
            return Err(syn::Error::new(token.span(), format!("this nests more than {MAX_NESTING} deep\n{help}")));
        }
        let span = token.span().resolved_at(site);
        match &token {
            TokenTree::Group(group) => {
                let mut inner = Vec::new();
                copy(group.stream(), site, depth + 1, &mut inner)?;
                let delimiter = match group.delimiter() {
                    Delimiter::None if has_operator(&inner) => Delimiter::Parenthesis,
                    Delimiter::None => {
                        output.append(&mut inner);
                        continue;
                    }
                    visible => visible,
                };
                token = Group::new(delimiter, inner.into_iter().collect()).into();
                token.set_span(span);
            }
            // Its hygiene is what says which crate it is.
            TokenTree::Ident(name) if name == "$crate" => {}
            _ => token.set_span(span),
        }
        output.push(token);
    }
    Ok(())
}

/// Whether a macro's argument needs brackets to stay one operand. rustc ignores the invisible ones in our output.
fn has_operator(argument: &[TokenTree]) -> bool {
    use Expr::{Binary, Cast, Closure, Range, Reference, Unary};
    let parsed = syn::parse2(stream(argument));
    matches!(parsed, Ok(Binary(_) | Cast(_) | Closure(_) | Range(_) | Reference(_) | Unary(_)))
}
