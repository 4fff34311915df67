//! Constants in patterns and expressions, and what their spelling tells of their values.

use std::hash::{Hash, Hasher};

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::{Expr, Lit, Path, RangeLimits, Token, UnOp, punctuated::Punctuated};

use super::path::variant;
use crate::names::{is_capitalised, text};

#[derive(Clone)]
pub struct Constant {
    pub tokens: TokenStream,
    pub known: Known,
}

impl Hash for Constant {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.tokens.to_string().hash(hasher);
    }
}

impl Constant {
    pub(super) fn of_path(path: &Path) -> Self {
        let tokens = path.to_token_stream();
        Self { known: Known::of_path(path).unwrap_or_else(|| Known::Named(tokens.to_string())), tokens }
    }

    /// The one name that it is, unless every program knows that.
    pub fn as_name(&self) -> Option<Ident> {
        syn::parse2(self.tokens.clone()).ok().filter(|name| name != "None")
    }

    /// The variant in a path, whatever its fields. A path that `is_bare` may name a constant of the type instead.
    pub fn of_variant(path: &Path, is_bare: bool) -> Option<Self> {
        let variant = variant(path)?;
        let name = variant.segments.last()?.ident.to_string();
        Some(match Known::of_path(path) {
            Some(Known::Named(_)) if is_bare => Self { tokens: path.to_token_stream(), known: Known::Named(name) },
            _ => Self { tokens: quote!(#variant { .. }), known: Known::Symbol(name) },
        })
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum Known {
    Integer(i128),
    /// The integers between these, both included.
    Between(i128, i128),
    Text(String),
    /// A `bool`, a `char` or a variant: another spelling is another value.
    Symbol(String),
    /// A named constant, which may equal one that is spelt otherwise.
    Named(String),
    /// A float, or another value that cannot be told from its spelling.
    Opaque(String),
    /// A range with a bound that is no integer.
    OpaqueRange(String),
}

impl Known {
    pub fn of_path(path: &Path) -> Option<Self> {
        let name = &path.segments.last()?.ident;
        // A single capital may be a constant too.
        is_capitalised(name).then(|| match text(name).contains(char::is_lowercase) {
            true => Self::Symbol(name.to_string()),
            false => Self::Named(path.to_token_stream().to_string()),
        })
    }

    fn of_literal(literal: &Lit) -> Self {
        let opaque = || Self::Opaque(literal.to_token_stream().to_string());
        match literal {
            Lit::Int(number) if !number.suffix().starts_with('f') => {
                number.base10_parse().map_or_else(|_| opaque(), Self::Integer)
            }
            Lit::Byte(byte) => Self::Integer(byte.value().into()),
            Lit::Str(text) => Self::Text(text.value()),
            Lit::Char(letter) => Self::Symbol(format!("{:?}", letter.value())),
            Lit::Bool(truth) => Self::Symbol(truth.value.to_string()),
            _ => opaque(),
        }
    }

    /// The value of an expression that is a constant, or a string constant made into another string type.
    pub fn of_expression(expression: &Expr) -> Option<Self> {
        let as_text = |inner: &Expr| Self::of_expression(inner).filter(|known| matches!(known, Self::Text(_)));
        match expression {
            Expr::Lit(literal) => Some(Self::of_literal(&literal.lit)),
            Expr::Path(path) => Self::of_path(&path.path),
            Expr::Paren(inner) => Self::of_expression(&inner.expr),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => match Self::of_expression(&unary.expr)? {
                Self::Integer(number) => Some(Self::Integer(-number)),
                _ => Some(Self::Opaque(expression.to_token_stream().to_string())),
            },
            Expr::MethodCall(call) if ["into", "to_owned", "to_string"].iter().any(|name| call.method == name) => {
                as_text(&call.receiver)
            }
            Expr::Call(call) if call.func.to_token_stream().to_string() == "String :: from" => {
                as_text(call.args.first()?)
            }
            _ => None,
        }
    }

    /// The same, or a struct, variant, tuple, array or `vec!` that is made of constants.
    pub fn of_value(expression: &Expr) -> Option<Self> {
        let is_constant = |part: &Expr| Self::of_value(part).is_some();
        let is_made_of_constants = match expression {
            Expr::Struct(literal) => {
                literal.rest.is_none() && literal.fields.iter().all(|field| is_constant(&field.expr))
            }
            Expr::Call(call) => {
                matches!(*call.func, Expr::Path(_)) && is_constant(&call.func) && call.args.iter().all(is_constant)
            }
            Expr::Tuple(tuple) => tuple.elems.iter().all(is_constant),
            Expr::Array(array) => array.elems.iter().all(is_constant),
            Expr::Macro(call) if call.mac.path.is_ident("vec") => {
                let elements = call.mac.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
                elements.is_ok_and(|elements| elements.iter().all(is_constant))
            }
            _ => false,
        };
        let whole = || is_made_of_constants.then(|| Self::Opaque(expression.to_token_stream().to_string()));
        Self::of_expression(expression).or_else(whole)
    }

    pub fn of_range(range: &syn::ExprRange) -> Self {
        let bound = |bound: &Option<Box<Expr>>, open: i128| match bound.as_deref().map(Self::of_expression) {
            None => Some(open),
            Some(Some(Self::Integer(number))) => Some(number),
            Some(_) => None,
        };
        let excluded = i128::from(range.end.is_some() && matches!(range.limits, RangeLimits::HalfOpen(_)));
        match bound(&range.start, i128::MIN).zip(bound(&range.end, i128::MAX)) {
            Some((start, end)) => Self::Between(start, end.saturating_sub(excluded)),
            None => Self::OpaqueRange(range.to_token_stream().to_string()),
        }
    }

    /// Whether no value fits both. With a named constant that is only what the spelling suggests.
    pub fn excludes(&self, other: &Self) -> bool {
        let interval = |known: &Self| match *known {
            Self::Integer(number) => Some((number, number)),
            Self::Between(start, end) => Some((start, end)),
            _ => None,
        };
        match (interval(self), interval(other)) {
            (Some(a), Some(b)) => a.1 < b.0 || b.1 < a.0,
            _ => match (self, other) {
                (Self::Opaque(_) | Self::OpaqueRange(_), _) | (_, Self::Opaque(_) | Self::OpaqueRange(_)) => false,
                (Self::Symbol(a) | Self::Named(a), Self::Symbol(b) | Self::Named(b))
                | (Self::Text(a), Self::Text(b)) => a != b,
                (Self::Named(_), _) | (_, Self::Named(_)) => true,
                _ => false,
            },
        }
    }
}
