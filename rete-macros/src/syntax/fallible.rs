//! Finds a `?` that would leave users' code.

use proc_macro2::Span;
use syn::{
    Expr,
    visit::{self, Visit},
};

use super::{Code, macros::arguments};

impl Code {
    /// Its first `?` that belongs to no closure or function within it.
    pub fn question_mark(&self) -> Option<Span> {
        let mut search = Search(None);
        self.text.contains('?').then(|| syn::parse2::<Expr>(self.tokens.clone()).map(|own| search.visit_expr(&own)));
        search.0
    }
}

struct Search(Option<Span>);

impl Visit<'_> for Search {
    fn visit_expr_try(&mut self, tried: &syn::ExprTry) {
        visit::visit_expr_try(self, tried);
        self.0.get_or_insert(tried.question_token.span);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        arguments(call).iter().for_each(|argument| self.visit_expr(argument));
    }

    fn visit_expr_closure(&mut self, _: &syn::ExprClosure) {}

    fn visit_expr_async(&mut self, _: &syn::ExprAsync) {}

    fn visit_item(&mut self, _: &syn::Item) {}
}
