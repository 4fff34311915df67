//! Patterns: Rust's, with comparisons allowed wherever a pattern is.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{
    BinOp, Lit, Member, Pat, Result, Token, braced, bracketed, parenthesized,
    parse::{ParseStream, discouraged::Speculative},
    token::{Brace, Bracket, Paren},
};

use super::{Comparison, Constant, Elements, Expression, Fields, Known, Pattern, foreign};
use crate::names::is_capitalised;

impl Pattern {
    pub fn parse(input: ParseStream<'_>) -> Result<Self> {
        input.parse::<Option<Token![|]>>()?;
        let mut alternatives = vec![Self::parse_one(input)?];
        while input.parse::<Option<Token![|]>>()?.is_some() {
            alternatives.push(Self::parse_one(input)?);
        }
        Ok(if alternatives.len() == 1 { alternatives.remove(0) } else { Self::Or(alternatives) })
    }

    fn parse_one(input: ParseStream<'_>) -> Result<Self> {
        // References are seen through, so `&` says nothing.
        while input.parse::<Option<Token![&]>>()?.is_some() {}
        skip_binding_mode(input)?;
        if let Some(comparison) = peek_comparison(input) {
            input.parse::<BinOp>()?;
            let start = input.fork();
            let operand = operand(input).map_err(|error| foreign::second_comparison(&start).unwrap_or(error))?;
            foreign::in_operand(&operand)?;
            return Ok(Self::Compare(comparison, Expression::new(&operand)?));
        }
        if input.peek(Token![=]) {
            return Err(foreign::single_equals(input));
        }
        if input.parse::<Option<Token![_]>>()?.is_some() {
            return Ok(Self::Ignored);
        }
        let content;
        if input.peek(Bracket) {
            return Ok(Self::Slice(bracketed!(content in input).span.join(), Elements::parse(&content)?.0));
        }
        if input.peek(Paren) {
            let span = parenthesized!(content in input).span.join();
            let (mut elements, has_comma) = Elements::parse(&content)?;
            let is_grouping = elements.first.len() == 1 && !has_comma;
            return Ok(if is_grouping { elements.first.remove(0) } else { Self::Tuple(span, elements) });
        }
        if input.peek(Lit) || input.peek(Token![-]) || input.peek(Token![..]) {
            return Self::parse_constant(input);
        }
        let ahead = input.fork();
        let path = ahead
            .parse::<syn::ExprPath>()
            .map_err(|error| syn::Error::new(error.span(), "expected a pattern, or a comparison such as `> 5`"))?
            .path;
        if ahead.peek(Token![..]) {
            return Self::parse_constant(input);
        }
        input.parse::<syn::ExprPath>()?;
        match path.get_ident().filter(|name| !is_capitalised(name)) {
            _ if input.peek(Brace) || input.peek(Paren) => Ok(Self::Struct(path, Fields::parse(input)?)),
            Some(name) => {
                let inner = input.parse::<Option<Token![@]>>()?.map(|_| Self::parse_one(input)).transpose()?;
                Ok(Self::Variable(name.clone(), inner.map(Box::new)))
            }
            None => Ok(Self::Constant(Constant::of_path(&path))),
        }
    }

    fn parse_constant(input: ParseStream<'_>) -> Result<Self> {
        let pattern = Pat::parse_single(input)?;
        let known = match &pattern {
            Pat::Lit(syn::ExprLit { lit: Lit::Str(text), .. }) => return Ok(Self::Text(text.clone())),
            Pat::Lit(syn::ExprLit { lit: Lit::ByteStr(bytes), .. }) => return Ok(Self::Bytes(bytes.clone())),
            Pat::Lit(literal) => Known::of_expression(&syn::Expr::Lit(literal.clone())),
            Pat::Range(range) => Some(Known::of_range(range)),
            _ => None,
        };
        let known = known.ok_or_else(|| syn::Error::new_spanned(&pattern, "expected a constant or a range"))?;
        Ok(Self::Constant(Constant { tokens: pattern.into_token_stream(), known }))
    }
}

/// A variable's type decides whether it is a copy or a reference, so `ref` and `mut` say nothing.
fn skip_binding_mode(input: ParseStream<'_>) -> Result<()> {
    input.parse::<Option<Token![ref]>>()?;
    input.parse::<Option<Token![mut]>>().map(drop)
}

fn peek_comparison(input: ParseStream<'_>) -> Option<Comparison> {
    Comparison::new(&input.fork().parse().ok()?)
}

/// The expression of a comparison. It ends at a `|`, as in `< 0 | > 9`.
fn operand(input: ParseStream<'_>) -> Result<syn::Expr> {
    let (ahead, mut tokens) = (input.fork(), TokenStream::new());
    while !ahead.peek(Token![|]) || ahead.peek(Token![||]) {
        if ahead.is_empty()
            || ahead.peek(Token![|])
            || ahead.peek(Token![,])
            || ahead.peek(Token![=])
            || ahead.peek(Token![in])
        {
            return input.parse();
        }
        tokens.extend([ahead.parse::<TokenTree>()?]);
    }
    input.advance_to(&ahead);
    let bar: Token![|] = ahead.parse()?;
    if peek_comparison(&ahead).is_none() {
        let help = "help: write `> (a | b)` for one value, or `(> a) | b` for two patterns";
        return Err(syn::Error::new(bar.span, format!("this `|` could be read in two ways\n{help}")));
    }
    syn::parse2(tokens)
}

/// Takes a `..` that is not the start of a range.
fn take_rest(input: ParseStream<'_>) -> Result<bool> {
    let ahead = input.fork();
    let is_rest =
        !ahead.peek(Token![..=]) && ahead.parse::<Token![..]>().is_ok() && (ahead.is_empty() || ahead.peek(Token![,]));
    Ok(is_rest && input.parse::<Token![..]>().map(|_| true)?)
}

impl Elements {
    /// Also gives whether there is a comma.
    fn parse(input: ParseStream<'_>) -> Result<(Self, bool)> {
        let (mut elements, mut has_comma) = (Self::default(), false);
        while !input.is_empty() {
            skip_binding_mode(input)?;
            let (span, ahead) = (input.span(), input.fork());
            let is_named_rest =
                ahead.parse::<Ident>().is_ok() && ahead.parse::<Token![@]>().is_ok() && take_rest(&ahead)?;
            let name = is_named_rest
                .then(|| input.parse().and_then(|name| input.parse::<Token![@]>().map(|_| name)))
                .transpose()?;
            if !take_rest(input)? {
                let side = if elements.rest.is_some() { &mut elements.last } else { &mut elements.first };
                side.push(Pattern::parse(input)?);
            } else if elements.rest.replace(name).is_some() {
                let help = "help: to match any element, bind the whole as `items`, and go on with `for item in items`";
                return Err(syn::Error::new(span, format!("`..` can be used only once in a pattern\n{help}")));
            }
            has_comma |= separator(input, "patterns")?;
        }
        Ok((elements, has_comma))
    }
}

/// Takes the comma after an element, unless that is the last.
fn separator(input: ParseStream<'_>, between: &str) -> Result<bool> {
    if input.is_empty() {
        return Ok(false);
    }
    input.parse::<Token![,]>().map(|_| true).map_err(|_| foreign::after_field(input, between))
}

impl Fields {
    /// Parses `{ .. }`, `( .. )` or nothing.
    pub fn parse(input: ParseStream<'_>) -> Result<Self> {
        let content;
        if input.peek(Paren) {
            let span = parenthesized!(content in input).span.join();
            let Elements { first, rest, last } = Elements::parse(&content)?.0;
            if let Some(Some(name)) = rest {
                return Err(syn::Error::new(name.span(), "only the rest of a slice can have a name"));
            }
            let members = (0..).map(|index| Member::Unnamed(syn::Index { index, span }));
            return Ok(Self { known: members.zip(first).collect(), last, shorthand: Vec::new() });
        }
        let mut fields = Self::default();
        if input.peek(Brace) {
            braced!(content in input);
            while !content.is_empty() {
                if !take_rest(&content)? {
                    fields.parse_field(&content)?;
                }
                separator(&content, "fields")?;
            }
        }
        Ok(fields)
    }

    fn parse_field(&mut self, input: ParseStream<'_>) -> Result<()> {
        skip_binding_mode(input)?;
        let member: Member =
            input.parse().map_err(|error| syn::Error::new(error.span(), "expected the name of a field"))?;
        let pattern = match &member {
            Member::Named(name) if !input.peek(Token![:]) => {
                self.shorthand.push(name.clone());
                Pattern::Variable(name.clone(), None)
            }
            _ => input.parse::<Token![:]>().and_then(|_| Pattern::parse(input))?,
        };
        self.known.push((member, pattern));
        Ok(())
    }
}
