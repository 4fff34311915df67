//! The forms of expression that planning can use.

use proc_macro2::Ident;
use quote::ToTokens;
use syn::{BinOp, Expr, Result, UnOp, parse::ParseStream};

use super::{Code, Comparison, Constant, Expression, Form, Known, Operator, foreign};
use crate::names::is_capitalised;

impl Expression {
    pub fn parse(input: ParseStream<'_>) -> Result<Self> {
        Self::new(&input.parse()?)
    }

    /// Parses what follows `if`.
    pub(super) fn parse_test(input: ParseStream<'_>) -> Result<Self> {
        let test = input.parse()?;
        foreign::in_test(&test)?;
        Self::new(&test)
    }

    pub fn new(expression: &Expr) -> Result<Self> {
        Ok(Self { code: Code::new(expression.to_token_stream())?, form: form(expression)? })
    }
}

fn name_of(expression: &Expr) -> Option<Ident> {
    match expression {
        Expr::Path(path) => path.path.get_ident().filter(|name| !is_capitalised(name)).cloned(),
        _ => None,
    }
}

fn form(expression: &Expr) -> Result<Form> {
    if let Expr::Paren(inner) = expression {
        return form(&inner.expr);
    }
    if let Some(known) = Known::of_expression(expression) {
        return Ok(Form::Constant(Constant { tokens: expression.to_token_stream(), known }));
    }
    let copies = ["clone", "to_owned", "to_string", "into"];
    let form = match expression {
        Expr::Field(field) => name_of(&field.base).map(|name| Form::Field(name, field.member.clone())),
        Expr::MethodCall(call) if copies.iter().any(|name| call.method == name) => {
            name_of(&call.receiver).map(Form::CopyOf)
        }
        Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => name_of(&unary.expr).map(Form::CopyOf),
        Expr::Binary(binary) if matches!(binary.op, BinOp::And(_)) => {
            let (mut rest, mut parts) = (expression, Vec::new());
            while let Expr::Binary(syn::ExprBinary { left, op: BinOp::And(_), right, .. }) = rest {
                parts.push(&**right);
                rest = left;
            }
            parts.push(rest);
            // A chain with a `let` is one test, since its later parts use what the `let` binds.
            let has_let = parts.iter().any(|part| matches!(part, Expr::Let(_)));
            (!has_let)
                .then(|| parts.into_iter().rev().map(Expression::new).collect::<Result<_>>())
                .transpose()?
                .map(Form::And)
        }
        Expr::Binary(binary) => match Comparison::new(&binary.op) {
            Some(comparison) => Some(Form::Compare(
                comparison,
                Box::new([Expression::new(&binary.left)?, Expression::new(&binary.right)?]),
            )),
            None => None,
        },
        _ => name_of(expression).map(Form::Name),
    };
    Ok(form.unwrap_or(Form::Other))
}

impl Comparison {
    pub(super) fn new(operator: &BinOp) -> Option<Self> {
        let (operator, span) = match operator {
            BinOp::Eq(token) => (Operator::Equal, token.spans[0]),
            BinOp::Ne(token) => (Operator::NotEqual, token.spans[0]),
            BinOp::Lt(token) => (Operator::Less, token.span),
            BinOp::Le(token) => (Operator::LessOrEqual, token.spans[0]),
            BinOp::Gt(token) => (Operator::Greater, token.span),
            BinOp::Ge(token) => (Operator::GreaterOrEqual, token.spans[0]),
            _ => return None,
        };
        Some(Self { operator, span })
    }
}
