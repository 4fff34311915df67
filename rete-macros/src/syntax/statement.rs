//! The statements in users' code that show where a value goes.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{BinOp, Block, Expr, Member, Pat, Stmt, parse::Parser, visit::Visit};

use super::{Code, Known};
use crate::tokens::{is_symbol, is_word, trees};

impl Code {
    /// Each `let name = value;`, in order.
    pub fn locals(&self) -> Vec<(Ident, Code)> {
        let mut found = Vec::new();
        locals(self.tokens.clone(), &mut found);
        found
    }

    /// If this is a closure, the fields of its parameter that it changes, each with whether it assigns a constant.
    pub fn assignments(&self) -> Vec<(Member, bool)> {
        let Ok(closure) = syn::parse2::<syn::ExprClosure>(self.tokens.clone()) else { return Vec::new() };
        let parameter = match closure.inputs.first() {
            Some(Pat::Type(typed)) => typed.pat.to_token_stream(),
            other => other.to_token_stream(),
        };
        let mut assignments = Assignments { parameter: parameter.to_string(), with_calls: true, found: Vec::new() };
        assignments.note_call(&closure.body);
        assignments.visit_expr(&closure.body);
        assignments.found
    }

    /// The first field of a variable from outside that it assigns to, as in `order.total = 0`.
    pub fn assigned_field(&self, variable: &Ident) -> Option<Member> {
        let statements = self.text.contains('=').then(|| Block::parse_within.parse2(self.tokens.clone()))?.ok()?;
        let mut assignments = Assignments { parameter: variable.to_string(), with_calls: false, found: Vec::new() };
        statements.iter().for_each(|statement| assignments.visit_stmt(statement));
        let (member, _) = assignments.found.into_iter().next()?;
        self.free_names().contains(variable).then_some(member)
    }
}

fn locals(tokens: TokenStream, found: &mut Vec<(Ident, Code)>) {
    for statement in trees(tokens).split(|token| is_symbol(token, ';')) {
        let after_let = statement.iter().skip_while(|token| !is_word(token, "let")).skip(1);
        if let Some(TokenTree::Ident(name)) = after_let.clone().find(|token| !is_word(token, "mut")) {
            let value = after_let.skip_while(|token| !is_symbol(token, '=')).skip(1).cloned().collect();
            found.extend(Code::new(value).map(|value| (name.clone(), value)));
        }
        for token in statement {
            if let TokenTree::Group(group) = token {
                locals(group.stream(), found);
            }
        }
    }
}

struct Assignments {
    parameter: String,
    /// Whether a method call may count as one.
    with_calls: bool,
    found: Vec<(Member, bool)>,
}

impl Assignments {
    /// Notes the parameter's field that a place lies in.
    fn note(&mut self, place: &Expr, is_constant: bool) {
        match place {
            Expr::Field(field) if field.base.to_token_stream().to_string() == self.parameter => {
                self.found.push((field.member.clone(), is_constant))
            }
            Expr::Field(field) => self.note(&field.base, false),
            Expr::Index(index) => self.note(&index.expr, false),
            _ => {}
        }
    }

    /// A method whose value is dropped, as in `order.items.push(..)`, is there to change its receiver.
    fn note_call(&mut self, statement: &Expr) {
        if let (true, Expr::MethodCall(call)) = (self.with_calls, statement) {
            self.note(&call.receiver, false);
        }
    }
}

impl Visit<'_> for Assignments {
    fn visit_expr_assign(&mut self, assign: &syn::ExprAssign) {
        self.note(&assign.left, Known::of_expression(&assign.right).is_some());
    }

    fn visit_expr_binary(&mut self, binary: &syn::ExprBinary) {
        use BinOp::*;
        if let AddAssign(_) | SubAssign(_) | MulAssign(_) | DivAssign(_) | RemAssign(_) | BitXorAssign(_)
        | BitAndAssign(_) | BitOrAssign(_) | ShlAssign(_) | ShrAssign(_) = binary.op
        {
            self.note(&binary.left, false);
        }
    }

    fn visit_stmt(&mut self, statement: &Stmt) {
        if let Stmt::Expr(expression, Some(_)) = statement {
            self.note_call(expression);
        }
        syn::visit::visit_stmt(self, statement);
    }
}
