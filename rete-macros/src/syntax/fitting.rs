//! What the spelling of a pattern tells of the values that fit it.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Member;

use super::{Constant, Expression, Form, Known, Operator, Pattern};

impl Pattern {
    /// The constants of which one must fit, if it says as much.
    pub fn constants(&self) -> Option<Vec<Constant>> {
        let text = |tokens, known| Some(vec![Constant { tokens, known }]);
        match self {
            Self::Constant(constant) => Some(vec![constant.clone()]),
            Self::Text(literal) => text(quote!(#literal), Known::Text(literal.value())),
            Self::Variable(_, inner) => inner.as_ref()?.constants(),
            Self::Or(alternatives) => {
                alternatives.iter().map(Self::constants).collect::<Option<Vec<_>>>().map(|all| all.concat())
            }
            Self::Compare(comparison, Expression { form: Form::Constant(constant), .. }) => {
                match (comparison.operator, &constant.known) {
                    (Operator::Equal, _) => Some(vec![constant.clone()]),
                    (operator, &Known::Integer(number)) => {
                        let [(start, end)] = operator.intervals(number)?[..] else { return None };
                        text(TokenStream::new(), Known::Between(start, end))
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// The one value that fits, as an expression, if it is made of constants.
    pub fn only_value(&self) -> Option<TokenStream> {
        match self {
            Self::Constant(Constant {
                known: Known::Between(..) | Known::Opaque(_) | Known::OpaqueRange(_), ..
            }) => None,
            Self::Constant(constant) => Some(constant.tokens.clone()),
            Self::Tuple(_, elements) if elements.rest.is_none() => {
                let values = elements.first.iter().map(Self::only_value).collect::<Option<Vec<_>>>()?;
                Some(quote!((#(#values,)*)))
            }
            Self::Struct(path, fields) if fields.last.is_empty() => {
                let members = fields.known.iter().map(|(member, _)| member);
                let values =
                    fields.known.iter().map(|(_, pattern)| pattern.only_value()).collect::<Option<Vec<_>>>()?;
                Some(match fields.known.first()?.0 {
                    Member::Named(_) => quote!(#path { #(#members: #values),* }),
                    Member::Unnamed(_) => quote!(#path(#(#values),*)),
                })
            }
            _ => None,
        }
    }
}
