//! The forms of expression that planning can use.

use proc_macro2::Ident;
use quote::ToTokens;
use syn::{BinOp, Expr, Member, Result, UnOp, parse::ParseStream};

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

impl Code {
    /// The name and the fields in `name.field.field`, if that is all of this code.
    pub fn as_place(&self) -> Option<(Ident, Vec<Member>)> {
        let (mut base, mut members) = (syn::parse2::<Expr>(self.tokens.clone()).ok()?, Vec::new());
        while let Expr::Field(field) = base {
            members.insert(0, field.member);
            base = *field.base;
        }
        let Expr::Path(root) = base else { return None };
        let name = root.path.get_ident()?.clone();
        (!members.is_empty()).then_some((name, members))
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
            (!has_let)
                .then(|| parts.into_iter().rev().map(Expression::new).collect::<Result<_>>())
                .transpose()?
                .map(Form::And)
        }
        Expr::Binary(binary) if has_open_type(&binary.left) || has_open_type(&binary.right) => None,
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

impl Operator {
    /// The operator that says the same with the sides exchanged.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::LessOrEqual => Self::GreaterOrEqual,
            Self::Greater => Self::Less,
            Self::GreaterOrEqual => Self::LessOrEqual,
            Self::Equal | Self::NotEqual => self,
        }
    }

    /// The ranges, with both ends included, of the integers that compare so with `number`.
    pub fn intervals(self, number: i128) -> Option<Vec<(i128, i128)>> {
        let (below, above) = ((i128::MIN, number.checked_sub(1)?), (number.checked_add(1)?, i128::MAX));
        Some(match self {
            Self::Equal => vec![(number, number)],
            Self::NotEqual => vec![below, above],
            Self::Less => vec![below],
            Self::LessOrEqual => vec![(i128::MIN, number)],
            Self::Greater => vec![above],
            Self::GreaterOrEqual => vec![(number, i128::MAX)],
        })
    }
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
