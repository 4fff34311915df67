//! Recognises what people bring from other rule languages, to say how it is written here.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{
    BinOp, Error, Expr, Member, Path, Result, Token,
    parse::ParseStream,
    token::{Brace, Paren},
};

use super::{Comparison, Known, word::peek_word};
use crate::{
    names::is_capitalised,
    tokens::{is_symbol, is_word, stream, trees},
};

const RULE: &str = "help: a rule is `rule name { conditions => action }`";
const COMMA: &str = "conditions are separated by commas\nhelp: write `,` here";
const ONE_COMPARISON: &str =
    "a field takes one comparison at a time\nhelp: name it twice, as in `total: > 1, total: < 5`, or use `if`";
const NO_ARROW: &str = "expected `=>` before the action";

/// An error on the next token, which may be a symbol of two characters.
fn at_next(input: ParseStream<'_>, message: impl std::fmt::Display) -> Error {
    let operator = input.fork().parse::<BinOp>().ok().filter(|_| !input.peek(Token![->]));
    match (operator, input.fork().parse::<Token![->]>()) {
        (Some(operator), _) => Error::new_spanned(operator, message),
        (_, Ok(arrow)) => Error::new_spanned(arrow, message),
        _ => input.error(message),
    }
}

fn keyword(input: ParseStream<'_>) -> Option<String> {
    let is = |word| peek_word(input, word);
    if is("when") {
        Some(format!("there is no `when`: the conditions come first\n{RULE}"))
    } else if is("then") || input.peek(Token![->]) {
        Some(format!("write `=>` between the conditions and the action\n{RULE}"))
    } else if is("salience") {
        Some("salience is an attribute\nhelp: write `#[salience(10)]` before the rule".into())
    } else {
        None
    }
}

/// The error for what stands where a rule's braces should.
pub fn instead_of_body(input: ParseStream<'_>) -> Error {
    at_next(input, keyword(input).unwrap_or_else(|| format!("expected `{{`\n{RULE}")))
}

/// Refuses a start that no condition has.
pub fn before_condition(input: ParseStream<'_>) -> Result<()> {
    let ahead = input.fork();
    let name = ahead.parse::<Ident>().ok().filter(|name| !is_capitalised(name));
    let is_binder = ahead.peek(Token![<-])
        || ahead.peek(Token![:]) && !ahead.peek(Token![::])
        || ahead.peek(Token![=]) && !ahead.peek(Token![==]) && !ahead.peek(Token![=>]);
    let message = match name {
        Some(name) if is_binder => {
            format!("a fact is named with `@`, and a value with `let`\nhelp: write `{name} @ Type {{ .. }}`, or `let {name} = ..`")
        }
        Some(_) if ahead.peek(Token![!]) && !ahead.peek(Token![!=]) => NO_ARROW.into(),
        Some(name) if name == "infer" && ahead.peek(syn::Ident) => NO_ARROW.into(),
        _ if input.peek(Brace) || input.peek(Token![self]) && input.peek2(Token![.]) => NO_ARROW.into(),
        _ if input.peek(Token![!]) => "a condition is negated with `not`\nhelp: write `not Type { .. }`, or `if !test`".into(),
        _ if input.peek(Paren) => {
            "a condition has no parentheses round it\nhelp: write `Order { id }`, and group conditions with braces, as in `not { A, B }`".into()
        }
        _ => match keyword(input) {
            Some(message) => message,
            None => return Ok(()),
        },
    };
    Err(at_next(input, message))
}

/// The error for what follows a condition, when that is no comma.
pub fn after_condition(input: ParseStream<'_>) -> Error {
    let message = if input.peek(Token![&&]) || input.peek(Token![;]) || peek_word(input, "and") {
        COMMA.into()
    } else if input.peek(Token![|]) || peek_word(input, "or") {
        "alternatives are written with `either`\nhelp: write `either { A } or { B }`".into()
    } else if input.peek(Token![if]) {
        "this `if` is a condition of its own\nhelp: put a comma before it".into()
    } else if input.peek(Token![where]) {
        "a test begins with `if`".into()
    } else if peek_word(input, "from") {
        "there is no `from`\nhelp: match the elements of a collection with `for pattern in &collection`".into()
    } else {
        keyword(input).unwrap_or_else(|| "expected `,` before another condition, or `=>` before the action".into())
    };
    at_next(input, message)
}

/// The error for what follows a field or an element, when that is no comma.
pub fn after_field(input: ParseStream<'_>, between: &str) -> Error {
    let operator = input.fork().parse::<BinOp>().ok().filter(|operator| Comparison::new(operator).is_some());
    let message = match operator.map(|operator| operator.to_token_stream()) {
        Some(operator) => {
            format!(
                "a comparison comes after the field's name and a colon\nhelp: write `Type {{ field: {operator} value }}`"
            )
        }
        None if input.peek(Token![=]) => return single_equals(input),
        None if input.peek(Token![.]) && !input.peek(Token![..]) => {
            "a pattern names one field at a time\n\
             help: nest the patterns, as in `address: Address { state: \"NY\" }`, or bind the field and test it with `if`"
                .into()
        }
        None => format!("expected `,` between {between}"),
    };
    at_next(input, message)
}

pub fn single_equals(input: ParseStream<'_>) -> Error {
    input.error(
        "`=` does not compare\nhelp: write `field: value` for a pattern, or `field: == value` for any expression",
    )
}

/// Refuses a test that assigns, or that has a pattern among its operands.
pub fn in_test(test: &Expr) -> Result<()> {
    let mut open = vec![test];
    while let Some(part) = open.pop() {
        match part {
            Expr::Assign(assign) => {
                return Err(Error::new_spanned(assign.eq_token, "`=` does not compare\nhelp: write `==`"));
            }
            Expr::Paren(inner) => open.push(&inner.expr),
            Expr::Binary(binary) if matches!(binary.op, BinOp::And(_) | BinOp::Or(_)) => {
                if matches!((&binary.op, &*binary.right), (BinOp::And(_), Expr::Struct(_))) {
                    return Err(Error::new_spanned(binary.op, COMMA));
                }
                open.extend([&*binary.left, &*binary.right]);
            }
            _ => {}
        }
    }
    Ok(())
}

/// Refuses `field: > 1 && field < 5`, which would compare the field with a `bool`.
pub fn in_operand(operand: &Expr) -> Result<()> {
    match operand {
        Expr::Binary(binary) if matches!(binary.op, BinOp::And(_) | BinOp::Or(_)) => {
            Err(Error::new_spanned(binary.op, ONE_COMPARISON))
        }
        Expr::MethodCall(call)
            if call.method == "into" && call.args.is_empty() && Known::of_expression(operand).is_none() =>
        {
            let message = "this is computed apart from the field, so `into()` cannot tell which type to make\n\
                help: name the type, as in `== u64::from(value)`";
            Err(Error::new(call.method.span(), message))
        }
        _ => Ok(()),
    }
}

/// Refuses an `.await` in an action that has no `async` to hold it. One within a macro's arguments may have.
pub fn in_action(action: &TokenStream) -> Result<()> {
    let (mut open, mut awaited) = (vec![trees(action.clone())], None);
    while let Some(tokens) = open.pop() {
        for (at, token) in tokens.iter().enumerate() {
            match token {
                TokenTree::Group(group) if at == 0 || !is_symbol(&tokens[at - 1], '!') => {
                    open.push(trees(group.stream()))
                }
                _ if is_word(token, "async") => return Ok(()),
                _ if is_word(token, "await") => awaited = Some(token.span()),
                _ => {}
            }
        }
    }
    let message = "an action cannot await\n\
        help: in a rule with `need`, keep `defer!()` in `self`; await once `run` has returned, insert the answer, and `resume`";
    awaited.map_or(Ok(()), |span| Err(Error::new(span, message)))
}

/// The error for `> 1 && < 5` or `< 1 || > 5`, in an operand that did not parse.
pub fn second_comparison(operand: ParseStream<'_>) -> Option<Error> {
    while !operand.peek(Token![,]) {
        let ahead = operand.fork();
        match (ahead.parse::<BinOp>(), ahead.parse::<BinOp>().ok().as_ref().and_then(Comparison::new)) {
            (Ok(BinOp::And(and)), Some(_)) => return Some(Error::new_spanned(and, ONE_COMPARISON)),
            (Ok(BinOp::Or(or)), Some(_)) => {
                return Some(Error::new_spanned(or, "alternatives are separated by one `|`\nhelp: write `< 1 | > 5`"));
            }
            _ => operand.parse::<TokenTree>().ok()?,
        };
    }
    None
}

/// The error for `name @` before a word such as `highest` or `not`.
pub fn named_keyword(name: &Ident, keyword: &str) -> Error {
    let help = match keyword {
        "highest" | "lowest" => format!("\nhelp: write `{keyword}(..) over {name} @ Type {{ .. }}`"),
        _ => String::new(),
    };
    Error::new(name.span(), format!("`{name} @` names a fact, so it goes just before the fact's type{help}"))
}

/// Refuses `let best = highest(..) over ..`.
pub fn in_aggregate(function: &Path) -> Result<()> {
    let pairs = [("highest", "max"), ("lowest", "min")];
    let Some((word, aggregate)) = pairs.into_iter().find(|(word, _)| function.is_ident(word)) else { return Ok(()) };
    let help =
        format!("help: write `{word}(..) over ..`, which brings its variables out, or `{aggregate}` for the value");
    Err(Error::new_spanned(function, format!("`{word}` chooses a match, and takes no `let`\n{help}")))
}

/// Refuses `total += 1` and `total = 1` in the braces of `modify!`.
pub fn before_write(input: ParseStream<'_>) -> Result<()> {
    let ahead = input.fork();
    let Ok(member) = ahead.parse::<Member>() else { return Ok(()) };
    let operator = ahead.fork().parse::<BinOp>().map(ToTokens::into_token_stream);
    let operator = operator.or_else(|_| ahead.fork().parse::<Token![=]>().map(ToTokens::into_token_stream));
    let Some(operator) = operator.ok().filter(|operator| operator.to_string().ends_with('=')) else { return Ok(()) };
    let field = member.into_token_stream();
    let help =
        format!("help: write `{field}: value`, or give `modify!` a closure: `|fact| fact.{field} {operator} ..`");
    Err(Error::new_spanned(operator, format!("a field's new value comes after a colon\n{help}")))
}

/// The error for the first `?x` or `$x` in tokens that did not parse.
pub fn sigil(tokens: TokenStream) -> Option<Error> {
    let tokens = trees(tokens);
    (0..tokens.len()).find_map(|at| match &tokens[at..] {
        [TokenTree::Group(group), ..] => sigil(group.stream()),
        [sign, TokenTree::Ident(name), ..] if is_symbol(sign, '$') || is_symbol(sign, '?') && name != "as" => {
            let help =
                format!("help: write `{name}`; its first use binds it, and `{name} @ Type {{ .. }}` names a fact");
            let both = stream(&tokens[at..at + 2]);
            Some(Error::new_spanned(both, format!("a variable has no `{sign}` before it\n{help}")))
        }
        _ => None,
    })
}
