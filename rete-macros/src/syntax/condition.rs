//! Conditions.

use proc_macro2::{Ident, TokenStream, TokenTree};
use syn::{
    Expr, Path, RangeLimits, Result, Token, Type, braced, parenthesized,
    parse::{Parse, ParseStream, discouraged::Speculative},
    punctuated::Punctuated,
    token::{Brace, Paren},
};

use super::{
    Aggregate, Code, Condition, ConditionKind, Expression, FactPattern, Fields, Function, Over, Pattern, Source,
    foreign,
    outline::{split_at_arrow, split_at_commas},
    word::{peek_word, take_word},
};
use crate::{diagnostics::did_you_mean, names::is_capitalised, tokens::trees};

const KEYWORDS: [&str; 9] = ["not", "exists", "forall", "either", "highest", "lowest", "after", "during", "need"];

/// Parses conditions up to a `=>` or the end. After a mistake it goes on from the next comma, to find more.
pub fn conditions(input: ParseStream<'_>) -> Result<Vec<Condition>> {
    let (mut all, mut errors) = (Vec::new(), Vec::new());
    while !at_end(input) {
        let ahead = input.fork();
        match condition_and_comma(&ahead) {
            Ok(condition) => {
                all.push(condition);
                input.advance_to(&ahead);
            }
            Err(error) => errors.push(match all.last().and_then(|last| take_stray_keys(last, input)) {
                Some(error) => error,
                None => foreign::sigil(skip_condition(input)?).unwrap_or(error),
            }),
        }
    }
    let combined = errors.into_iter().reduce(|mut first, next| {
        first.combine(next);
        first
    });
    combined.map_or(Ok(all), Err)
}

fn at_end(input: ParseStream<'_>) -> bool {
    input.is_empty() || input.peek(Token![=>])
}

fn condition_and_comma(input: ParseStream<'_>) -> Result<Condition> {
    let condition = condition(input)?;
    if !at_end(input) && input.parse::<Option<Token![,]>>()?.is_none() {
        return Err(foreign::after_condition(input));
    }
    Ok(condition)
}

/// Takes the names after the first comma of `by a, b, c`, and gives the error for them.
fn take_stray_keys(previous: &Condition, input: ParseStream<'_>) -> Option<syn::Error> {
    let (ConditionKind::Aggregate(Aggregate { over, .. }) | ConditionKind::Best { over, .. }) = &previous.kind else {
        return None;
    };
    let (mut keys, ahead) = (vec![over.by.first().filter(|_| over.by.len() == 1)?.clone()], input.fork());
    while let Ok(name) = ahead.parse::<Ident>()
        && !is_capitalised(&name)
        && (at_end(&ahead) || ahead.parse::<Token![,]>().is_ok())
    {
        keys.push(name);
        input.advance_to(&ahead);
    }
    let (span, keys) = (keys.get(1)?.span(), keys.iter().map(Ident::to_string).collect::<Vec<_>>().join(", "));
    Some(syn::Error::new(span, format!("several variables after `by` go in parentheses\nhelp: write `by ({keys})`")))
}

/// Takes the tokens of one condition and its comma, without parsing them.
fn skip_condition(input: ParseStream<'_>) -> Result<TokenStream> {
    let rest = trees(input.cursor().token_stream());
    let conditions = split_at_arrow(&rest).0;
    let length = conditions.len().min(split_at_commas(conditions)[0].len() + 1);
    (0..length.max(1)).map(|_| input.parse::<TokenTree>()).collect()
}

/// Parses one condition, or several in braces.
fn nested(input: ParseStream<'_>) -> Result<Vec<Condition>> {
    if input.peek(Brace) { block(input) } else { Ok(vec![condition(input)?]) }
}

fn block(input: ParseStream<'_>) -> Result<Vec<Condition>> {
    let content;
    let braces = braced!(content in input);
    let all = conditions(&content)?;
    if !content.is_empty() {
        return Err(content.error("only `forall` has a `=>` among its conditions"));
    }
    if all.is_empty() {
        return Err(syn::Error::new(braces.span.join(), "expected a condition in these braces"));
    }
    Ok(all)
}

fn condition(input: ParseStream<'_>) -> Result<Condition> {
    with_source(input, kind).map(|(kind, source)| Condition { kind, source })
}

fn with_source<T>(input: ParseStream<'_>, parse: fn(ParseStream<'_>) -> Result<T>) -> Result<(T, Source)> {
    let mut cursor = input.cursor();
    let parsed = parse(input)?;
    let mut tokens = TokenStream::new();
    while cursor < input.cursor()
        && let Some((token, next)) = cursor.token_tree()
    {
        tokens.extend([token]);
        cursor = next;
    }
    Ok((parsed, Source::new(tokens)))
}

fn kind(input: ParseStream<'_>) -> Result<ConditionKind> {
    if input.parse::<Option<Token![if]>>()?.is_some() {
        return Expression::parse_test(input).map(ConditionKind::If);
    }
    if input.parse::<Option<Token![let]>>()?.is_some() {
        return binding(input);
    }
    if input.parse::<Option<Token![for]>>()?.is_some() {
        let pattern = Pattern::parse(input)?;
        input.parse::<Token![in]>()?;
        return Ok(ConditionKind::For(pattern, Expression::parse(input)?));
    }
    match KEYWORDS.into_iter().find(|word| take_word(input, word)) {
        Some("not") => nested(input).map(ConditionKind::Not),
        Some("exists") => nested(input).map(ConditionKind::Exists),
        Some("forall") => forall(input),
        Some("either") => either(input),
        Some(word @ ("highest" | "lowest")) => {
            let content;
            parenthesized!(content in input);
            let value = Expression::parse(&content)?;
            let has_count = content.parse::<Option<Token![,]>>()?.is_some() && !content.is_empty();
            let count = has_count.then(|| Expression::parse(&content)).transpose()?;
            content.parse::<Option<Token![,]>>()?;
            if !content.is_empty() {
                return Err(content.error(format!("`{word}` takes a value and a count; put several values in a tuple")));
            }
            Ok(ConditionKind::Best { highest: word == "highest", value, count, over: over(input)? })
        }
        Some("after") => Ok(ConditionKind::Time { start: Expression::parse(input)?, end: None }),
        Some("during") => during(input),
        Some(_) => with_source(input, fact).map(|(pattern, source)| ConditionKind::Need(pattern, source)),
        None => fact(input).map(ConditionKind::Fact),
    }
}

fn fact(input: ParseStream<'_>) -> Result<FactPattern> {
    foreign::before_condition(input)?;
    let name = input
        .peek2(Token![@])
        .then(|| input.parse().and_then(|name| input.parse::<Token![@]>().map(|_| name)))
        .transpose()?;
    let path: Path =
        input.parse().map_err(|error| syn::Error::new(error.span(), "expected a condition, such as `Order { id }`"))?;
    if let Some(last) = path.segments.last().filter(|last| !is_capitalised(&last.ident)) {
        let word = last.ident.to_string();
        if let Some(name) = name.as_ref().filter(|_| KEYWORDS.contains(&word.as_str())) {
            return Err(foreign::named_keyword(name, &word));
        }
        let help = did_you_mean(&word, KEYWORDS.into_iter().filter(|keyword| *keyword != word));
        return Err(syn::Error::new_spanned(
            &path,
            format!("expected the capitalised name of a fact type; a test begins with `if`{help}"),
        ));
    }
    let fields = Fields::parse(input)?;
    let guard = input.parse::<Option<Token![if]>>()?.map(|_| Expression::parse_test(input)).transpose()?;
    Ok(FactPattern { name, path, fields, guard })
}

/// What follows `let`.
fn binding(input: ParseStream<'_>) -> Result<ConditionKind> {
    let (start, pattern) = (input.span(), Pattern::parse(input)?);
    let ty = input.parse::<Option<Token![:]>>()?.map(|_| input.parse::<Type>()).transpose()?;
    input.parse::<Token![=]>()?;
    let value: Expr = input.parse()?;
    if !peek_word(input, "over") {
        return Ok(ConditionKind::Let(pattern, ty, Expression::new(&value)?));
    }
    let not_a_call =
        || syn::Error::new_spanned(&value, "expected one aggregate before `over`, such as `sum(total)` or `count()`");
    let Expr::Call(call) = &value else { return Err(not_a_call()) };
    let Expr::Path(function) = &*call.func else { return Err(not_a_call()) };
    foreign::in_aggregate(&function.path)?;
    let Pattern::Variable(name, None) = pattern else {
        return Err(syn::Error::new(start, "give this aggregate a plain name, and take it apart in another `let`"));
    };
    if let Some(extra) = call.args.get(1) {
        let is_extreme = ["min", "max"].iter().any(|word| function.path.is_ident(word));
        let help =
            if is_extreme { "\nhelp: `lowest(value, 3)` and `highest(value, 3)` keep the best three" } else { "" };
        return Err(syn::Error::new_spanned(
            extra,
            format!("an aggregate takes one value; put several in a tuple{help}"),
        ));
    }
    let argument = call.args.first().map(Expression::new).transpose()?;
    let (over, ty) = (over(input)?, ty.map(Code::verbatim));
    let function = Function::new(&function.path, argument.is_some(), &name, ty.as_ref())?;
    Ok(ConditionKind::Aggregate(Aggregate { name, ty, function, argument, over }))
}

fn over(input: ParseStream<'_>) -> Result<Over> {
    if !take_word(input, "over") {
        return Err(input.error("expected `over` and the conditions to choose among"));
    }
    let conditions = nested(input)?;
    let by = match take_word(input, "by") {
        false => Vec::new(),
        true if input.peek(Paren) => {
            let content;
            let parentheses = parenthesized!(content in input);
            if content.is_empty() {
                let message = "`by` needs a variable\nhelp: for one group of all matches, leave `by` out";
                return Err(syn::Error::new(parentheses.span.join(), message));
            }
            Punctuated::<_, Token![,]>::parse_terminated_with(&content, Ident::parse)?.into_iter().collect()
        }
        true => vec![input.parse()?],
    };
    Ok(Over { conditions, by })
}

fn forall(input: ParseStream<'_>) -> Result<ConditionKind> {
    let content;
    let braces = braced!(content in input);
    let each = conditions(&content)?;
    content.parse::<Option<Token![=>]>>()?;
    let holds = conditions(&content)?;
    if each.is_empty() || holds.is_empty() || !content.is_empty() {
        return Err(syn::Error::new(braces.span.join(), "expected `forall { conditions => conditions }`"));
    }
    Ok(ConditionKind::Forall(each, holds))
}

/// A merged match keeps a bit for each branch.
const MAX_BRANCHES: usize = 32;

fn either(input: ParseStream<'_>) -> Result<ConditionKind> {
    let branch = || match input.peek(Brace) {
        true => block(input),
        false => Err(input.error("each branch is in braces\nhelp: write `either { A } or { B }`")),
    };
    let mut branches = vec![branch()?];
    while take_word(input, "or") {
        if branches.len() == MAX_BRANCHES {
            let help = "help: put this and the later branches in an `either` of their own, as one branch";
            return Err(input.error(format!("an `either` has at most {MAX_BRANCHES} branches\n{help}")));
        }
        branches.push(branch()?);
    }
    if branches.len() == 1 {
        return Err(input.error("expected `or { .. }` after the first branch of `either`"));
    }
    Ok(ConditionKind::Either(branches))
}

fn during(input: ParseStream<'_>) -> Result<ConditionKind> {
    let range = match input.parse()? {
        Expr::Paren(inner) => *inner.expr,
        other => other,
    };
    match range {
        Expr::Range(syn::ExprRange {
            start: Some(start), limits: RangeLimits::HalfOpen(_), end: Some(end), ..
        }) => Ok(ConditionKind::Time { start: Expression::new(&start)?, end: Some(Expression::new(&end)?) }),
        other => Err(syn::Error::new_spanned(other, "expected `start..end` after `during`")),
    }
}
