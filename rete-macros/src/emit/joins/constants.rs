//! Writes each value that a table repeats once, as a constant, since rustc checks and evaluates every copy.

use std::{collections::HashMap, hash::Hash};

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use crate::check::hash_of;

/// The constants so far.
#[derive(Default)]
pub struct Constants {
    /// By a hash of what they mean.
    names: HashMap<u64, Ident>,
    pub items: TokenStream,
}

impl Constants {
    /// The name of the constant that has a meaning. If there is none, `write` gives its type and its value.
    pub fn name(&mut self, kind: &str, meaning: impl Hash, write: impl FnOnce() -> [TokenStream; 2]) -> Ident {
        let number = self.names.len();
        let define = || {
            let (name, [ty, value]) = (format_ident!("__{kind}_{number}"), write());
            self.items.extend(quote!(const #name: #ty = #value;));
            name
        };
        self.names.entry(hash_of(&(kind, meaning))).or_insert_with(define).clone()
    }
}
