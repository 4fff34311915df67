//! Tells the locals of users' code from the variables of its rule that have the same names.
//!
//! A parsed name does not say which token it came from, so each token that may be a local is first given a name of
//! its own. What cannot be parsed, such as the arguments of an unknown macro, is taken to have no locals.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{Ident, TokenStream};
use quote::format_ident;
use syn::{
    Block,
    parse::Parser,
    visit::{self, Visit},
};

use super::{Code, macros::arguments};
use crate::{names::is_capitalised, tokens::rename};

impl Code {
    /// The same code with each local under a name that no variable has, if it has locals.
    pub(super) fn with_locals_renamed(&self) -> Option<Self> {
        if !["|", "let", "for", "match"].iter().any(|binder| self.text.contains(binder)) {
            return None;
        }
        let names = locals(&self.tokens, &BTreeMap::new()).filter(|names| !names.is_empty())?;
        let mut written = BTreeMap::new();
        let numbered = rename(self.tokens.clone(), &mut |name| {
            if !names.contains(&name) {
                return name;
            }
            let own = format_ident!("__local{}", written.len(), span = name.span());
            written.insert(own.clone(), name);
            own
        });
        let locals = locals(&numbered, &written)?;
        let mut restore = |name: Ident| written.get(&name).filter(|_| !locals.contains(&name)).cloned().unwrap_or(name);
        Self::new(rename(numbered, &mut restore)).ok()
    }
}

/// The names that bind or use a local. `written` has the spelling of those that were numbered.
fn locals(tokens: &TokenStream, written: &BTreeMap<Ident, Ident>) -> Option<BTreeSet<Ident>> {
    let statements = Block::parse_within.parse2(tokens.clone()).ok()?;
    let mut scopes = Scopes { written, visible: Vec::new(), locals: BTreeSet::new() };
    statements.iter().for_each(|statement| scopes.visit_stmt(statement));
    Some(scopes.locals)
}

struct Scopes<'a> {
    written: &'a BTreeMap<Ident, Ident>,
    visible: Vec<Ident>,
    locals: BTreeSet<Ident>,
}

impl Scopes<'_> {
    fn spelling(&self, name: &Ident) -> Ident {
        self.written.get(name).unwrap_or(name).clone()
    }

    fn scoped(&mut self, work: impl FnOnce(&mut Self)) {
        let outer = self.visible.len();
        work(self);
        self.visible.truncate(outer);
    }
}

impl Visit<'_> for Scopes<'_> {
    fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
        if !is_capitalised(&pattern.ident) && pattern.ident != "self" {
            self.visible.push(self.spelling(&pattern.ident));
            self.locals.insert(pattern.ident.clone());
        }
        visit::visit_pat_ident(self, pattern);
    }

    fn visit_expr_path(&mut self, path: &syn::ExprPath) {
        let local = path.path.get_ident().filter(|name| self.visible.contains(&self.spelling(name))).cloned();
        self.locals.extend(local);
    }

    fn visit_item(&mut self, _: &syn::Item) {}

    fn visit_macro(&mut self, call: &syn::Macro) {
        arguments(call).iter().for_each(|argument| self.scoped(|scopes| scopes.visit_expr(argument)));
    }

    fn visit_block(&mut self, block: &Block) {
        self.scoped(|scopes| visit::visit_block(scopes, block));
    }

    fn visit_arm(&mut self, arm: &syn::Arm) {
        self.scoped(|scopes| visit::visit_arm(scopes, arm));
    }

    fn visit_expr_closure(&mut self, closure: &syn::ExprClosure) {
        self.scoped(|scopes| visit::visit_expr_closure(scopes, closure));
    }

    fn visit_expr_while(&mut self, repeat: &syn::ExprWhile) {
        self.scoped(|scopes| visit::visit_expr_while(scopes, repeat));
    }

    fn visit_local(&mut self, local: &syn::Local) {
        local.init.iter().for_each(|init| self.visit_local_init(init));
        self.visit_pat(&local.pat);
    }

    fn visit_expr_let(&mut self, test: &syn::ExprLet) {
        self.visit_expr(&test.expr);
        self.visit_pat(&test.pat);
    }

    fn visit_expr_if(&mut self, choice: &syn::ExprIf) {
        self.scoped(|scopes| {
            scopes.visit_expr(&choice.cond);
            scopes.visit_block(&choice.then_branch);
        });
        choice.else_branch.iter().for_each(|(_, otherwise)| self.visit_expr(otherwise));
    }

    fn visit_expr_for_loop(&mut self, each: &syn::ExprForLoop) {
        self.visit_expr(&each.expr);
        self.scoped(|scopes| {
            scopes.visit_pat(&each.pat);
            scopes.visit_block(&each.body);
        });
    }
}
