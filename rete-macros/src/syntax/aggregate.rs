//! The function in `let name: Type = function(value) over ..`.

use proc_macro2::Ident;
use quote::ToTokens;
use syn::{Path, Result};

use super::{Code, path::ends_in_capital};
use crate::diagnostics::choices;

const STANDARD: [&str; 7] = ["count", "count_distinct", "sum", "mean", "min", "max", "collect"];

pub enum Function {
    Count,
    CountDistinct,
    Fold(Fold),
    /// `min` or `max`.
    Extreme {
        fold: Fold,
        highest: bool,
    },
}

#[derive(Clone, Hash)]
pub enum Fold {
    /// One of the runtime's, with the written type.
    Standard(Standard, Code),
    Mean,
    Custom(Code),
}

#[derive(Clone, Copy, Hash)]
pub enum Standard {
    Sum,
    Collect,
    /// The first member in an order, for `min` and `max`.
    First,
}

impl Function {
    /// `name` and `ty` are those of the `let`.
    pub(super) fn new(function: &Path, has_value: bool, name: &Ident, ty: Option<&Code>) -> Result<Self> {
        let word = function.to_token_stream().to_string();
        let refuse = |message: String| Err(syn::Error::new_spanned(function, message));
        Ok(match (word.as_str(), has_value, ty.cloned()) {
            ("count", false, _) => Self::Count,
            ("count", true, _) => {
                return refuse(
                    "`count()` takes no value\nhelp: `count_distinct(value)` counts different values".into(),
                );
            }
            (word, ..) if !STANDARD.contains(&word) && !ends_in_capital(function) => {
                return refuse(format!("unknown aggregate `{word}`{}", choices(word, &STANDARD)));
            }
            (_, false, _) => return refuse(format!("`{word}` needs the value that each match contributes")),
            ("count_distinct", ..) => Self::CountDistinct,
            (.., None) => {
                return refuse(format!(
                    "write the type of this aggregate, as with `Iterator::sum`: `let {name}: Type = ..`"
                ));
            }
            ("sum", _, Some(ty)) => Self::Fold(Fold::Standard(Standard::Sum, ty)),
            ("collect", _, Some(ty)) => Self::Fold(Fold::Standard(Standard::Collect, ty)),
            ("mean", ..) => Self::Fold(Fold::Mean),
            ("min" | "max", _, Some(ty)) => {
                Self::Extreme { fold: Fold::Standard(Standard::First, ty), highest: word == "max" }
            }
            _ => Self::Fold(Fold::Custom(Code::verbatim(function))),
        })
    }
}
