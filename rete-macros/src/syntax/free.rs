//! Finds the names that users' code takes from outside itself. Unlike a mention, each is certain.

use std::collections::BTreeSet;

use proc_macro2::Ident;
use syn::{
    Block, Expr, Lit,
    parse::Parser,
    visit::{self, Visit},
};

use super::{
    Code,
    macros::{arguments, captures, is_formatting},
};
use crate::names::is_capitalised;

impl Code {
    /// The lower-case names that it uses as values and binds nowhere.
    pub fn free_names(&self) -> Vec<Ident> {
        let mut names = Names::default();
        let statements = Block::parse_within.parse2(self.tokens.clone()).unwrap_or_default();
        statements.iter().for_each(|statement| names.visit_stmt(statement));
        names.used.retain(|name| !is_capitalised(name) && name != "self" && names.bound.insert(name.clone()));
        names.used
    }
}

#[derive(Default)]
struct Names {
    used: Vec<Ident>,
    bound: BTreeSet<Ident>,
}

impl Visit<'_> for Names {
    fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
        self.bound.insert(pattern.ident.clone());
        visit::visit_pat_ident(self, pattern);
    }

    fn visit_item(&mut self, item: &syn::Item) {
        if let syn::Item::Fn(function) = item {
            self.bound.insert(function.sig.ident.clone());
        }
    }

    fn visit_expr_path(&mut self, path: &syn::ExprPath) {
        self.used.extend(path.path.get_ident().cloned());
    }

    fn visit_expr_call(&mut self, call: &syn::ExprCall) {
        call.args.iter().for_each(|argument| self.visit_expr(argument));
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        for argument in arguments(call) {
            match &argument {
                Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. }) if is_formatting(call) => {
                    let names = captures(&text.token().to_string());
                    let names = names.iter().filter_map(|name| syn::parse_str::<Ident>(name).ok());
                    self.used.extend(names.map(|mut name| {
                        name.set_span(text.span());
                        name
                    }));
                }
                // A named argument.
                Expr::Assign(assign) => {
                    if let Expr::Path(name) = &*assign.left {
                        self.bound.extend(name.path.get_ident().cloned());
                    }
                    self.visit_expr(&assign.right);
                }
                other => self.visit_expr(other),
            }
        }
    }
}
