//! Users' Rust, with the calls of our macros turned into typed code.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};

use super::{Scope, local, pattern::one_field};
use crate::{
    syntax::sketch::{Code, Piece, Write},
    tokens::regroup,
};

impl Scope {
    /// The parentheses keep what is unfinished from taking in the next statement.
    pub(super) fn expression(&self, code: &Code) -> TokenStream {
        let code = self.code(code);
        quote!(let _ = (#code);)
    }

    pub(super) fn code(&self, Code(pieces): &Code) -> TokenStream {
        let call = |function: TokenStream, arguments: &Code| {
            let arguments = self.code(arguments);
            quote!(__editor::#function(#arguments))
        };
        let piece = |piece: &Piece| match piece {
            Piece::Token(token) => token.to_token_stream(),
            Piece::Group(brackets, inner) => regroup(brackets, self.code(inner)).into_token_stream(),
            Piece::Return(word) => quote!(#word __editor::Done::done()),
            Piece::Modify(target, writes) => self.modify(target, writes),
            Piece::Edit(arguments) => call(quote!(edit), arguments),
            Piece::Handle(target) => call(quote!(handle), target),
            Piece::Now => quote!((*__editor::never::<__editor::u64>())),
            Piece::Defer => quote!(__editor::defer()),
            Piece::Steer => quote!({}),
            Piece::Change(arguments) => {
                let statement = self.expression(arguments);
                quote!({ #statement })
            }
        };
        pieces.iter().map(piece).collect()
    }

    fn modify(&self, target: &Code, writes: &[Write]) -> TokenStream {
        let (fact, place) = (local(0), local(1));
        let path = match &target.0[..] {
            [Piece::Token(TokenTree::Ident(name))] => self.find(name).and_then(|variable| variable.fact.as_ref()),
            _ => None,
        };
        let writes = writes.iter().map(|write| {
            let (mut member, value) =
                (write.iter().map(|(member, _)| member), write.iter().map(|(_, value)| self.code(value)));
            let find = match path {
                Some(path) => {
                    let field = one_field(path, member.next(), &place);
                    quote!(let #field = #fact else { loop {} };)
                }
                None => quote!(let #place = &mut #fact #(.#member)*;),
            };
            quote!({ #find #(*#place = (#value);)* })
        });
        let target = self.code(target);
        quote!({ let #fact = __editor::target(#target); #(#writes)* })
    }
}
