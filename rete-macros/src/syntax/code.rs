//! Users' Rust, kept as tokens. Only the calls of our own macros in it are parsed.

use std::{
    hash::{Hash, Hasher},
    rc::Rc,
};

use proc_macro2::{Delimiter, Ident, Spacing, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{
    BinOp, Expr, ExprBinary, FieldValue, Member, Path, Result, Token, UnOp,
    parse::{ParseStream, Parser},
    punctuated::Punctuated,
};

use super::{
    Known, Source, foreign,
    path::{constructed, is_free_constant},
};
use crate::tokens::{first_span, is_symbol, is_word, without_trailing_comma};

const MODIFY: &str = "expected `modify!(fact { field: value })` or `modify!(fact, |fact| ..)`";

/// The methods of `str` that give an iterator over pieces of it.
const SPLITTERS: [&str; 7] =
    ["split", "split_whitespace", "split_ascii_whitespace", "split_terminator", "split_inclusive", "rsplit", "lines"];

#[derive(Clone)]
pub struct Code {
    pub tokens: TokenStream,
    pub pieces: Rc<[Piece]>,
    /// Two pieces of code that read the same are the same.
    pub text: Rc<str>,
    pub span: Span,
}

impl Hash for Code {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.text.hash(hasher);
    }
}

pub enum Piece {
    Token(TokenTree),
    Group(Delimiter, Span, Vec<Piece>),
    Call(Call, Ident),
    /// `return` with no value.
    Return(Span),
}

pub enum Call {
    /// With the type or variant that the code constructs, if its spelling tells.
    Insert(Code, Option<Path>),
    Retract(Code),
    Modify(Code, Vec<Assignment>),
    Edit(Code, Code),
    Handle(Code),
    Focus(Ident),
    Halt,
    Defer,
    Now,
}

/// One `field: value` of a `modify!`.
pub struct Assignment {
    pub member: Member,
    pub value: Code,
    /// What the value is, if it is a constant.
    pub constant: Option<Known>,
}

impl Code {
    pub fn new(tokens: TokenStream) -> Result<Self> {
        Ok(Self::of(pieces(tokens.clone())?.into(), tokens))
    }

    /// Code that is not searched for calls: a type, a pattern or a constant.
    pub fn verbatim(tokens: impl ToTokens) -> Self {
        let tokens = tokens.into_token_stream();
        Self::of(tokens.clone().into_iter().map(Piece::Token).collect(), tokens)
    }

    fn of(pieces: Rc<[Piece]>, tokens: TokenStream) -> Self {
        Self { pieces, text: tokens.to_string().into(), span: first_span(&tokens), tokens }
    }

    pub fn source(&self) -> Source {
        Source::new(self.tokens.clone())
    }

    /// The name that is all of this code.
    pub fn as_name(&self) -> Option<&Ident> {
        match &*self.pieces {
            [Piece::Token(TokenTree::Ident(name))] => Some(name),
            _ => None,
        }
    }

    /// Whether it is `handle!` of a name, and nothing else.
    pub fn is_handle(&self) -> bool {
        matches!(&*self.pieces, [Piece::Call(Call::Handle(target), _)] if target.as_name().is_some())
    }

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

    /// Whether it names a collection or spells one out, so that no call can put the elements in another order.
    pub fn is_sequence_in_place(&self) -> bool {
        fn is_in_place(expression: &Expr) -> bool {
            match expression {
                Expr::Reference(reference) => is_in_place(&reference.expr),
                Expr::Field(field) => is_in_place(&field.base),
                Expr::MethodCall(call) => call.method == "iter" && is_in_place(&call.receiver),
                _ => matches!(expression, Expr::Path(_) | Expr::Array(_) | Expr::Range(_)),
            }
        }
        syn::parse2(self.tokens.clone()).is_ok_and(|expression| is_in_place(&expression))
    }

    /// The place in `place.split(..)` and its like, if what follows only leaves pieces out or trims them.
    pub fn split_text(&self) -> Option<Expr> {
        let is_trim = |function: &Expr| function.to_token_stream().to_string().starts_with("str :: trim");
        let mut expression = syn::parse2::<Expr>(self.tokens.clone()).ok()?;
        while let Expr::MethodCall(call) = expression {
            let name = call.method.to_string();
            if SPLITTERS.contains(&name.as_str()) {
                let place = Self::verbatim(&call.receiver);
                return (place.as_name().is_some() || place.as_place().is_some()).then_some(*call.receiver);
            }
            let keeps_pieces = ["filter", "skip", "take", "rev"].contains(&name.as_str())
                || name == "map" && call.args.iter().all(is_trim);
            expression = keeps_pieces.then_some(*call.receiver)?;
        }
        None
    }

    /// Whether it is like `name as f64`, which cannot panic.
    pub fn is_cast(&self) -> bool {
        let [Piece::Token(TokenTree::Ident(_)), Piece::Token(word), Piece::Token(TokenTree::Ident(_))] = &*self.pieces
        else {
            return false;
        };
        is_word(word, "as")
    }

    /// Whether it only makes an `i64` of a name or a field, and perhaps negates that.
    pub fn is_conversion(&self) -> bool {
        fn converts(expression: &Expr) -> bool {
            match expression {
                Expr::Paren(inner) => converts(&inner.expr),
                Expr::Cast(cast) => converts(&cast.expr),
                Expr::Field(field) => converts(&field.base),
                Expr::Unary(unary) => matches!(unary.op, UnOp::Neg(_)) && converts(&unary.expr),
                Expr::Call(call) => {
                    call.func.to_token_stream().to_string() == "i64 :: from" && call.args.iter().all(converts)
                }
                _ => matches!(expression, Expr::Path(_)),
            }
        }
        syn::parse2(self.tokens.clone()).is_ok_and(|expression| converts(&expression))
    }

    pub fn is_number(&self) -> bool {
        self.text.trim_start_matches(['-', ' ']).starts_with(|first: char| first.is_ascii_digit())
    }

    /// Whether it is a test with a `let` in it, which only an `if` can hold.
    pub fn is_let_chain(&self) -> bool {
        self.tokens.clone().into_iter().any(|token| is_word(&token, "let"))
    }

    /// Whether it calls a function or a method.
    pub fn has_call(&self) -> bool {
        has_call(&self.pieces)
    }

    /// Whether it is like `a == x || a == y`, each side of which an index could serve.
    pub fn is_either_equality(&self) -> bool {
        fn count_sides(expression: &Expr) -> Option<usize> {
            match expression {
                Expr::Paren(inner) => count_sides(&inner.expr),
                Expr::Binary(ExprBinary { left, op: BinOp::Or(_), right, .. }) => {
                    Some(count_sides(left)? + count_sides(right)?)
                }
                Expr::Binary(ExprBinary { op: BinOp::Eq(_), right, .. }) if !matches!(**right, Expr::Lit(_)) => Some(1),
                _ => None,
            }
        }
        syn::parse2(self.tokens.clone()).is_ok_and(|expression| count_sides(&expression) > Some(1))
    }

    /// Each call of one of our macros, with the macro's name.
    pub fn calls(&self) -> Vec<(&Call, &Ident)> {
        let mut found = Vec::new();
        calls(&self.pieces, &mut found);
        found
    }
}

impl Call {
    /// What `retract!`, `modify!` or `handle!` is applied to.
    pub fn target(&self) -> Option<&Code> {
        match self {
            Self::Retract(target) | Self::Handle(target) | Self::Modify(target, _) | Self::Edit(target, _) => {
                Some(target)
            }
            _ => None,
        }
    }

    pub(super) fn values(&self) -> Vec<&Code> {
        match self {
            Self::Insert(value, _) | Self::Edit(_, value) => vec![value],
            Self::Modify(_, fields) => fields.iter().map(|field| &field.value).collect(),
            _ => Vec::new(),
        }
    }

    fn parse(name: &Ident, arguments: TokenStream) -> Result<Option<Self>> {
        let code = |tokens: TokenStream| match tokens.is_empty() {
            true => Err(syn::Error::new(name.span(), format!("`{name}!` needs a fact"))),
            false => Code::new(without_trailing_comma(tokens)),
        };
        Ok(Some(match name.to_string().as_str() {
            "insert" => {
                let fact = code(arguments)?;
                let path = syn::parse2::<Expr>(fact.tokens.clone()).ok().filter(|fact| !is_free_constant(fact));
                let path = path.and_then(|fact| constructed(&fact).cloned());
                Self::Insert(fact, path)
            }
            "retract" => Self::Retract(code(arguments)?),
            "handle" => Self::Handle(code(arguments)?),
            "modify" if arguments.is_empty() => return Err(syn::Error::new(name.span(), MODIFY)),
            "modify" => Self::parse_modify.parse2(without_trailing_comma(arguments))?,
            "focus" => Self::Focus(
                syn::parse2(arguments)
                    .map_err(|_| syn::Error::new(name.span(), "`focus!` takes the name of a group"))?,
            ),
            "halt" | "now" if !arguments.is_empty() => {
                return Err(syn::Error::new_spanned(arguments, format!("`{name}!` takes nothing")));
            }
            "halt" => Self::Halt,
            "now" => Self::Now,
            // With arguments it is the macro of some other crate.
            "defer" if arguments.is_empty() => Self::Defer,
            _ => return Ok(None),
        }))
    }

    fn parse_modify(input: ParseStream<'_>) -> Result<Self> {
        let target = Code::new(Expr::parse_without_eager_brace(input)?.into_token_stream())?;
        if input.parse::<Option<Token![,]>>()?.is_some() {
            return Ok(Self::Edit(target, Code::new(input.parse()?)?));
        }
        if !input.peek(syn::token::Brace) {
            return Err(syn::Error::new_spanned(target.tokens, MODIFY));
        }
        let content;
        syn::braced!(content in input);
        let write = |input: ParseStream<'_>| foreign::before_write(input).and_then(|()| input.parse());
        let fields = Punctuated::<FieldValue, Token![,]>::parse_terminated_with(&content, write)?;
        let fields = fields.into_iter().map(|FieldValue { member, expr, .. }| {
            Ok(Assignment { member, value: Code::new(expr.to_token_stream())?, constant: Known::of_value(&expr) })
        });
        Ok(Self::Modify(target, fields.collect::<Result<_>>()?))
    }
}

pub(super) fn is_punct(piece: Option<&Piece>, symbol: char) -> bool {
    matches!(piece, Some(Piece::Token(token)) if is_symbol(token, symbol))
}

/// Whether a piece begins a symbol that is this character twice: `::` or `..`.
pub(super) fn begins_double(pieces: &[Piece], at: usize, symbol: char) -> bool {
    let is_joint =
        matches!(pieces.get(at), Some(Piece::Token(TokenTree::Punct(punct))) if punct.spacing() == Spacing::Joint);
    is_joint && is_punct(pieces.get(at), symbol) && is_punct(pieces.get(at + 1), symbol)
}

fn pieces(tokens: TokenStream) -> Result<Vec<Piece>> {
    let mut out = Vec::new();
    let mut tokens = tokens.into_iter().peekable();
    while let Some(token) = tokens.next() {
        let piece = match token {
            TokenTree::Group(group) => {
                let is_qualified = out.len() >= 4 && begins_double(&out, out.len() - 4, ':');
                let call = match &out[..] {
                    [.., Piece::Token(TokenTree::Ident(name)), bang] if is_punct(Some(bang), '!') && !is_qualified => {
                        Call::parse(name, group.stream())?.map(|call| Piece::Call(call, name.clone()))
                    }
                    _ => None,
                };
                match call {
                    Some(call) => {
                        out.truncate(out.len() - 2);
                        call
                    }
                    None => Piece::Group(group.delimiter(), group.span(), pieces(group.stream())?),
                }
            }
            TokenTree::Ident(word)
                if word == "return"
                    && tokens
                        .peek()
                        .is_none_or(|next| matches!(next, TokenTree::Punct(end) if ";,".contains(end.as_char()))) =>
            {
                Piece::Return(word.span())
            }
            token => Piece::Token(token),
        };
        out.push(piece);
    }
    Ok(out)
}

fn calls<'a>(pieces: &'a [Piece], found: &mut Vec<(&'a Call, &'a Ident)>) {
    for piece in pieces {
        match piece {
            Piece::Group(_, _, inner) => calls(inner, found),
            Piece::Call(call, name) => {
                found.push((call, name));
                call.target().into_iter().chain(call.values()).for_each(|code| calls(&code.pieces, found));
            }
            Piece::Token(_) | Piece::Return(_) => {}
        }
    }
}

fn has_call(pieces: &[Piece]) -> bool {
    let is_call =
        |pair: &[Piece]| matches!(pair, [Piece::Token(TokenTree::Ident(_)), Piece::Group(Delimiter::Parenthesis, ..)]);
    pieces.windows(2).any(is_call)
        || pieces.iter().any(|piece| matches!(piece, Piece::Group(_, _, inner) if has_call(inner)))
}
