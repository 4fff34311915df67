//! Users' Rust, and the calls of our macros in it.

use proc_macro2::{Delimiter, Group, TokenTree};

use crate::{
    syntax::outline::split_at_commas,
    tokens::{delimited, is_symbol, is_word, trees},
};

pub struct Code(pub Vec<Piece>);

pub enum Piece {
    Token(TokenTree),
    Group(Group, Code),
    /// `return` with no value.
    Return(TokenTree),
    Modify(Code, Vec<Write>),
    /// The arguments of a `modify!` with a closure.
    Edit(Code),
    Handle(Code),
    Now,
    Defer,
    /// `focus!` or `halt!`.
    Steer,
    /// The arguments of any other of our macros.
    Change(Code),
}

/// A field of a `modify!` with its value, or nothing after the last comma.
pub type Write = Option<(TokenTree, Code)>;

impl Code {
    pub(super) fn new(mut tokens: &[TokenTree]) -> Self {
        let mut pieces = Vec::new();
        while let [token, rest @ ..] = tokens {
            tokens = rest;
            pieces.push(match (token, rest) {
                (TokenTree::Ident(name), [bang, TokenTree::Group(arguments), rest @ ..])
                    if is_symbol(bang, '!')
                        && let Some(call) = call(&name.to_string(), &trees(arguments.stream())) =>
                {
                    tokens = rest;
                    call
                }
                (TokenTree::Group(group), _) => Piece::Group(group.clone(), Self::new(&trees(group.stream()))),
                _ if is_word(token, "return")
                    && rest.first().is_none_or(|end| is_symbol(end, ';') || is_symbol(end, ',')) =>
                {
                    Piece::Return(token.clone())
                }
                _ => Piece::Token(token.clone()),
            });
        }
        Self(pieces)
    }
}

fn call(name: &str, arguments: &[TokenTree]) -> Option<Piece> {
    let write = |field: &[TokenTree]| Some((field.first()?.clone(), Code::new(field.get(2..).unwrap_or(field))));
    Some(match (name, arguments) {
        ("modify", _) if arguments.iter().any(|token| is_symbol(token, '|')) => Piece::Edit(Code::new(arguments)),
        ("modify", [target @ .., last]) if let Some(fields) = delimited(last, Delimiter::Brace) => {
            Piece::Modify(Code::new(target), split_at_commas(&trees(fields.stream())).into_iter().map(write).collect())
        }
        ("insert" | "retract" | "modify", _) => Piece::Change(Code::new(arguments)),
        ("handle", _) => Piece::Handle(Code::new(arguments)),
        ("now", _) => Piece::Now,
        ("defer", []) => Piece::Defer,
        ("focus" | "halt", _) => Piece::Steer,
        _ => return None,
    })
}
