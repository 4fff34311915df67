//! The forms of expression that planning can use.

use proc_macro2::Ident;
use quote::ToTokens;
use syn::{BinOp, Expr, Member, Result, UnOp, parse::ParseStream};

use super::{Code, Comparison, Constant, Known, foreign};
use crate::names::is_capitalised;

/// A Rust expression, with as much of its structure as planning can use.
#[derive(Clone)]
pub struct Expression {
    pub code: Code,
    pub form: Form,
}

#[derive(Clone)]
pub enum Form {
    Name(Ident),
    /// `name.field`.
    Field(Ident, Member),
    /// `name.clone()` or `name.to_owned()`.
    CopyOf(Ident),
    /// `name.into()`, `name.to_string()` or `*name`, which may be of another type than the name.
    Converted(Ident),
    Constant(Constant),
    And(Vec<Expression>),
    Compare(Comparison, Box<[Expression; 2]>),
    Other,
}

impl Form {
    /// The variable whose value it is, perhaps copied or converted.
    pub fn variable(&self) -> Option<&Ident> {
        match self {
            Self::Name(name) | Self::CopyOf(name) | Self::Converted(name) => Some(name),
            _ => None,
        }
    }
}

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

/// Whether an expression takes its type from what it is compared with, so that the two cannot be computed apart.
fn has_open_type(expression: &Expr) -> bool {
    match expression {
        Expr::Paren(inner) => has_open_type(&inner.expr),
        Expr::MethodCall(call) if call.turbofish.is_none() => match call.method.to_string().as_str() {
            "into" | "try_into" | "parse" => call.args.is_empty() && Known::of_expression(expression).is_none(),
            "sum" | "product" | "collect" => matches!(*call.receiver, Expr::MethodCall(_)),
            "unwrap" | "expect" | "unwrap_or_default" => has_open_type(&call.receiver),
            _ => false,
        },
        _ => false,
    }
}

/// An operand that is compiled on its own, where rustc would call its parentheses unnecessary.
fn operand(expression: &Expr) -> Result<Expression> {
    if let Expr::Paren(inner) = expression { operand(&inner.expr) } else { Expression::new(expression) }
}

fn form(expression: &Expr) -> Result<Form> {
    if let Expr::Paren(inner) = expression {
        return form(&inner.expr);
    }
    if let Some(known) = Known::of_expression(expression) {
        return Ok(Form::Constant(Constant { tokens: expression.to_token_stream(), known }));
    }
    let form = match expression {
        Expr::Field(field) => name_of(&field.base).map(|name| Form::Field(name, field.member.clone())),
        Expr::MethodCall(call) if call.method == "clone" || call.method == "to_owned" => {
            name_of(&call.receiver).map(Form::CopyOf)
        }
        Expr::MethodCall(call) if call.method == "into" || call.method == "to_string" => {
            name_of(&call.receiver).map(Form::Converted)
        }
        Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => name_of(&unary.expr).map(Form::Converted),
        Expr::Binary(binary) if matches!(binary.op, BinOp::And(_)) => {
            let (mut rest, mut parts) = (expression, Vec::new());
            while let Expr::Binary(syn::ExprBinary { left, op: BinOp::And(_), right, .. }) = rest {
                parts.push(&**right);
                rest = left;
            }
            parts.push(rest);
            // A chain with a `let` is one test, since its later parts use what the `let` binds.
            let has_let = parts.iter().any(|part| matches!(part, Expr::Let(_)));
            (!has_let).then(|| parts.into_iter().rev().map(operand).collect::<Result<_>>()).transpose()?.map(Form::And)
        }
        Expr::Binary(binary) if has_open_type(&binary.left) || has_open_type(&binary.right) => None,
        Expr::Binary(binary) => match Comparison::new(&binary.op) {
            Some(comparison) => {
                Some(Form::Compare(comparison, Box::new([operand(&binary.left)?, operand(&binary.right)?])))
            }
            None => None,
        },
        _ => name_of(expression).map(Form::Name),
    };
    Ok(form.unwrap_or(Form::Other))
}
