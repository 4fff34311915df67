//! The criteria of `#[strategy(..)]`.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{Expr, Result};

use crate::diagnostics::choices;

/// Mirrors the runtime's `Criterion`.
#[derive(Clone, Debug)]
pub enum Criterion {
    Recency,
    FirstPattern,
    Specificity,
    Simplicity,
    Depth,
    Breadth,
    LeastUsed,
    Order,
    /// With its seed.
    Random(TokenStream),
}

impl Criterion {
    /// Whether it goes by when a match arose.
    pub fn is_by_arrival(&self) -> bool {
        matches!(self, Self::Depth | Self::Breadth)
    }
}

/// Each word of `#[strategy(..)]`, with the criteria that it stands for.
const CRITERIA: [(&str, &[Criterion]); 9] = [
    ("recency", &[Criterion::Recency]),
    ("specificity", &[Criterion::Specificity]),
    ("simplicity", &[Criterion::Simplicity]),
    ("depth", &[Criterion::Depth]),
    ("breadth", &[Criterion::Breadth]),
    ("least_used", &[Criterion::LeastUsed]),
    ("order", &[Criterion::Order]),
    ("lex", &[Criterion::Recency, Criterion::Specificity]),
    ("mea", &[Criterion::FirstPattern, Criterion::Recency, Criterion::Specificity]),
];

pub fn criteria(word: &Expr) -> Result<Vec<Criterion>> {
    if let Expr::Call(call) = word
        && call.func.to_token_stream().to_string() == "random"
        && call.args.len() == 1
    {
        return Ok(vec![Criterion::Random(call.args[0].to_token_stream())]);
    }
    let name = word.to_token_stream().to_string();
    match CRITERIA.iter().find(|(known, _)| *known == name) {
        Some((_, criteria)) => Ok(criteria.to_vec()),
        None if name == "random" => Err(syn::Error::new_spanned(word, "`random` needs a seed, as in `random(7)`")),
        None => {
            let known: Vec<_> = CRITERIA.iter().map(|(known, _)| *known).chain(["random"]).collect();
            Err(syn::Error::new_spanned(word, format!("unknown strategy `{name}`{}", choices(&name, &known))))
        }
    }
}
