//! The braces of a rule or a query: its conditions, and what follows their `=>`.

use syn::{Expr, Member, Result, Token, parenthesized, parse::ParseStream, token::Paren};

use super::{
    Answers, Code, Condition, Effect, Expression, Head, Known, Selection,
    condition::conditions,
    foreign,
    path::{constructed, ends_in_capital},
    word::{comma_separated, peek_word, take_word},
};
use crate::tokens::without_trailing_comma;

pub fn rule_body(input: ParseStream<'_>) -> Result<(Vec<Condition>, Effect)> {
    let conditions = conditions(input)?;
    let arrow: Token![=>] = input.parse().map_err(|_| after(input, &conditions, "expected `=>` and an action"))?;
    let is_effect = |word| peek_word(input, word) && input.peek2(syn::Ident) && take_word(input, word);
    let effect = if is_effect("infer") {
        Effect::Infer(comma_separated::<Expr>(input)?.iter().map(Head::new).collect::<Result<_>>()?)
    } else if is_effect("block") {
        Effect::Block(Selection::parse(input)?)
    } else if is_effect("prefer") {
        let (start, selection) = (input.span(), Selection::parse(input)?);
        let span = if input.is_empty() { start } else { input.span() };
        let amount = take_word(input, "by").then(|| input.parse::<Expr>()).transpose()?;
        match amount.as_ref().and_then(Known::of_expression) {
            Some(Known::Integer(by)) if i64::try_from(by).is_ok() => Effect::Prefer(selection, by as i64),
            _ => return Err(syn::Error::new(span, "`prefer` needs an integer, as in `prefer rules(a, b) by 10`")),
        }
    } else if input.is_empty() {
        return Err(syn::Error::new_spanned(arrow, "expected an action after `=>`\nhelp: write `{}` to do nothing"));
    } else {
        let action = trailing_code(input)?;
        foreign::in_action(&action.tokens)?;
        Effect::Act(action)
    };
    Ok((conditions, effect))
}

/// The error for what is missing after some conditions.
fn after(input: ParseStream<'_>, conditions: &[Condition], message: &str) -> syn::Error {
    match conditions.last() {
        Some(last) => syn::Error::new_spanned(&last.source.tokens, format!("{message} after this")),
        None => syn::Error::new(input.span(), message),
    }
}

/// The rest of an item, less a last comma.
fn trailing_code(input: ParseStream<'_>) -> Result<Code> {
    Code::new(without_trailing_comma(input.parse()?))
}

pub fn query_body(input: ParseStream<'_>, answers: Answers) -> Result<(Vec<Condition>, Option<Code>)> {
    let conditions = conditions(input)?;
    let result = match (input.parse::<Option<Token![=>]>>()?, answers) {
        (None, Answers::Any) => None,
        (Some(arrow), Answers::Any) => {
            return Err(syn::Error::new_spanned(
                arrow,
                "a `bool` query has no `=>`: it is true if its conditions match",
            ));
        }
        _ if input.is_empty() => {
            return Err(after(input, &conditions, "expected `=>` and the value that each match gives"));
        }
        _ => Some(trailing_code(input)?),
    };
    Ok((conditions, result))
}

impl Head {
    fn new(head: &Expr) -> Result<Self> {
        let unnamed =
            || syn::Error::new_spanned(head, "`infer` needs a fact that begins with its type, as in `Alarm { level }`");
        let path = constructed(head).ok_or_else(unnamed)?.clone();
        let fields: Vec<(Member, &Expr)> = match head {
            Expr::Struct(literal) => literal.fields.iter().map(|field| (field.member.clone(), &field.expr)).collect(),
            Expr::Call(call) if ends_in_capital(&path) => (0..).map(Member::from).zip(&call.args).collect(),
            _ => Vec::new(),
        };
        let fields = fields.into_iter().map(|(member, value)| Ok((member, Expression::new(value)?)));
        Ok(Self { expression: Expression::new(head)?, path, fields: fields.collect::<Result<_>>()? })
    }
}

impl Selection {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let expected =
            "expected `rules(a, b)`, or `rules`, perhaps `not`, then `matching`, `changing` or `mentioning` and a type";
        if !take_word(input, "rules") {
            return Err(input.error(expected));
        }
        if input.peek(Paren) {
            let content;
            parenthesized!(content in input);
            return comma_separated(&content).map(Self::Rules);
        }
        let negated = take_word(input, "not");
        let verb = ["matching", "changing", "mentioning"]
            .into_iter()
            .find(|verb| take_word(input, verb))
            .ok_or_else(|| input.error(expected))?;
        Ok(Self::About { negated, matching: verb != "changing", changing: verb != "matching", path: input.parse()? })
    }
}
