//! The comparison operators.

use proc_macro2::Span;
use syn::BinOp;

#[derive(Clone, Copy)]
pub struct Comparison {
    pub operator: Operator,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Operator {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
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
