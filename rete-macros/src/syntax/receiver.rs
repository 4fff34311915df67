//! Finds the variables that users' code calls methods on.

use proc_macro2::Ident;
use syn::{
    Expr, ExprMethodCall,
    visit::{self, Visit},
};

use super::Code;

impl Code {
    /// Each call like `variable.field.method(..)`, as its variable and its method.
    pub fn receivers(&self) -> Vec<(Ident, String)> {
        let mut calls = Calls(Vec::new());
        syn::parse2::<Expr>(self.tokens.clone()).iter().for_each(|expression| calls.visit_expr(expression));
        calls.0
    }
}

struct Calls(Vec<(Ident, String)>);

impl Visit<'_> for Calls {
    fn visit_expr_method_call(&mut self, call: &ExprMethodCall) {
        let mut receiver = &*call.receiver;
        while let Expr::Field(field) = receiver {
            receiver = &field.base;
        }
        if let Expr::Path(path) = receiver
            && !call.args.is_empty()
        {
            self.0.extend(path.path.get_ident().map(|name| (name.clone(), call.method.to_string())));
        }
        visit::visit_expr_method_call(self, call);
    }
}
