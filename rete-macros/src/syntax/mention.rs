//! Finds the names in users' code that may be variables.

use proc_macro2::{Delimiter, Span, TokenTree};
use quote::ToTokens;
use syn::Member;

use super::{
    code::{Code, Piece, begins_double, is_punct},
    macros::captures,
};

/// A name in code that may be a variable.
pub struct Mention {
    pub name: String,
    pub span: Span,
    pub usage: Use,
}

#[derive(Clone)]
pub enum Use {
    Whole,
    Field(Member),
    /// Alone in `handle!`, or as what `retract!` or `modify!` acts on.
    Identity,
    /// Before a colon, where it most likely names a field.
    Label,
}

impl Code {
    pub fn mentions(&self) -> Vec<Mention> {
        let mut found = Vec::new();
        mentions(&self.with_locals_renamed().as_ref().unwrap_or(self).pieces, &mut found);
        found
    }
}

fn mentions(pieces: &[Piece], found: &mut Vec<Mention>) {
    for (at, piece) in pieces.iter().enumerate() {
        match piece {
            Piece::Token(TokenTree::Ident(name)) => {
                let follows = |symbol| at >= 2 && begins_double(pieces, at - 2, symbol);
                let is_member = at >= 1 && is_punct(pieces.get(at - 1), '.') && !follows('.');
                let is_macro =
                    is_punct(pieces.get(at + 1), '!') && matches!(pieces.get(at + 2), Some(Piece::Group(..)));
                if !(is_member || is_macro || follows(':') || begins_double(pieces, at + 1, ':')) {
                    found.push(Mention { name: name.to_string(), span: name.span(), usage: usage(&pieces[at + 1..]) });
                }
            }
            Piece::Token(TokenTree::Literal(literal))
                if at == 0 || [',', ';'].into_iter().any(|separator| is_punct(pieces.get(at - 1), separator)) =>
            {
                let names = captures(&literal.to_string());
                found.extend(names.into_iter().map(|name| Mention { name, span: literal.span(), usage: Use::Whole }));
            }
            Piece::Group(_, _, inner) => mentions(inner, found),
            Piece::Call(call, _) => {
                match call.target().map(|target| (target, target.as_name())) {
                    Some((_, Some(name))) => {
                        found.push(Mention { name: name.to_string(), span: name.span(), usage: Use::Identity })
                    }
                    Some((target, None)) => mentions(&target.pieces, found),
                    None => {}
                }
                call.values().into_iter().for_each(|value| mentions(&value.pieces, found));
            }
            Piece::Token(_) | Piece::Return(_) => {}
        }
    }
}

/// How a name is used, from what comes after it.
fn usage(after: &[Piece]) -> Use {
    let is_method =
        matches!(after.get(2), Some(Piece::Group(Delimiter::Parenthesis, ..))) || begins_double(after, 2, ':');
    match after {
        [dot, Piece::Token(member), ..] if is_punct(Some(dot), '.') && !is_method => {
            syn::parse2(member.to_token_stream()).map_or(Use::Whole, Use::Field)
        }
        _ if is_punct(after.first(), ':') => Use::Label,
        _ => Use::Whole,
    }
}
