//! The struct and the items after it. Each item is parsed alone, so a mistake in one hides no other.

use proc_macro2::{Group, Ident, TokenStream};
use quote::ToTokens;
use syn::{
    Attribute, Expr, ItemStruct, Member, Result, Token, Type, Visibility, braced, parenthesized,
    parse::{Parse, ParseStream, Parser},
    punctuated::Punctuated,
    token::{Brace, Paren},
};

use super::{
    Answers, Backward, Code, Condition, Declared, Effect, Expression, Head, Known, Named, Query, Rule, RuleSet,
    Selection,
    code::{constructed, without_trailing_comma},
    condition::conditions,
    foreign,
    outline::{self, ITEMS, Item},
    salvage,
    strategy::criteria,
    word::{peek_word, take_word},
};
use crate::{
    diagnostics::{Diagnostics, Levels, choices, did_you_mean, is_lint, lenient},
    names::is_capitalised,
};

pub fn parse(input: TokenStream, diagnostics: &mut Diagnostics) -> Option<RuleSet> {
    let items = outline::items(input);
    let Some((state, items)) = items.split_first().filter(|(first, _)| first.is("struct")) else {
        let help = "help: write `struct Name;` first, or `fragment name;` for rules that a rule set includes";
        let first = items.first().and_then(|item| item.tokens.first());
        diagnostics.error(first, format!("`rules!` begins with a struct\n{help}"));
        return None;
    };
    let mut state: ItemStruct = syn::parse2(state.to_token_stream()).map_err(|error| diagnostics.add(error)).ok()?;
    let levels = Levels::default().within(&mut state.attrs);
    let mut parser = Items { set: RuleSet::new(state, diagnostics), diagnostics, levels };
    parser.items(items, None);
    Some(parser.set)
}

fn comma_separated<T: Parse>(input: ParseStream<'_>) -> Result<Vec<T>> {
    Ok(Punctuated::<T, Token![,]>::parse_terminated(input)?.into_iter().collect())
}

impl RuleSet {
    fn new(mut state: ItemStruct, diagnostics: &mut Diagnostics) -> Self {
        let mut strategy = Vec::new();
        for attribute in state.attrs.extract_if(.., |attribute| attribute.path().is_ident("strategy")) {
            match attribute.parse_args_with(comma_separated::<Expr>) {
                Ok(words) => words.iter().for_each(|word| {
                    criteria(word).map_or_else(|error| diagnostics.add(error), |more| strategy.extend(more))
                }),
                Err(error) => diagnostics.add(error),
            }
        }
        let mut optimised = true;
        for attribute in state.attrs.extract_if(.., |attribute| attribute.path().is_ident("unoptimised")) {
            optimised = false;
            if attribute.meta.require_path_only().is_err() {
                diagnostics.error(attribute, "`#[unoptimised]` takes nothing\nhelp: to optimise, leave it out");
            }
        }
        Self {
            state,
            strategy,
            optimised,
            rules: Vec::new(),
            groups: Vec::new(),
            queries: Vec::new(),
            facts: Vec::new(),
            backward: Vec::new(),
            salvaged: Vec::new(),
        }
    }
}

struct Items<'a> {
    set: RuleSet,
    diagnostics: &'a mut Diagnostics,
    /// What the struct says of our warnings.
    levels: Levels,
}

impl Items<'_> {
    fn items(&mut self, items: &[Item], group: Option<usize>) {
        let mut is_lost = false;
        for item in items {
            let is_known = ITEMS.iter().any(|keyword| item.is(keyword));
            let outcome = (|input: ParseStream<'_>| self.item(input, group)).parse2(item.to_token_stream());
            let has_failed = outcome.is_err();
            // What follows a broken item, up to the next keyword, is most likely the rest of it.
            if let Some(error) = outcome.err().filter(|_| is_known || !is_lost) {
                self.diagnostics.add(error);
                self.salvage(item);
            }
            is_lost = has_failed && !(is_known && item.body().is_some_and(|_| item.tokens.len() == 3));
        }
    }

    fn salvage(&mut self, item: &Item) {
        let tokens = match item.body() {
            _ if item.is("facts") => item.tokens.iter().cloned().collect(),
            Some(body) => body.stream(),
            None => return,
        };
        self.set.salvaged.extend(salvage::fact_types(tokens));
    }

    fn item(&mut self, input: ParseStream<'_>, group: Option<usize>) -> Result<()> {
        let mut attributes = Attribute::parse_outer(input)?;
        if let visibility @ (Visibility::Public(_) | Visibility::Restricted(_)) = input.parse()? {
            self.diagnostics.error(visibility, "an item is as visible as the struct\nhelp: remove this");
        }
        let expected = format!("expected one of `{}`", ITEMS.join("`, `"));
        let keyword: Ident = input.parse().map_err(|error| syn::Error::new(error.span(), &expected))?;
        let docs = attributes.extract_if(.., |attribute| attribute.path().is_ident("doc")).collect();
        let levels = group.map_or(&self.levels, |group| &self.set.groups[group].levels).within(&mut attributes);
        let outer = group.map_or(&self.set.state.attrs, |group| &self.set.groups[group].lints);
        let own = attributes.extract_if(.., |attribute| is_lint(attribute));
        let lints = outer.iter().filter(|attribute| is_lint(attribute)).cloned().chain(own).map(lenient).collect();
        let named = || name(input, &keyword).map(|name| Named { name, docs, lints, levels });
        match keyword.to_string().as_str() {
            "rule" => return self.rule(input, named()?, group, &attributes),
            word if group.is_some() && ITEMS.contains(&word) => {
                return Err(syn::Error::new(keyword.span(), "a group holds only rules"));
            }
            "query" => self.query(input, named()?)?,
            "group" => {
                self.set.groups.push(named()?);
                self.items(&outline::items(body(input)?.stream()), Some(self.set.groups.len() - 1));
            }
            "facts" => {
                self.set
                    .facts
                    .extend(Punctuated::<_, Token![,]>::parse_separated_nonempty_with(input, Declared::parse)?);
                input.parse::<Token![;]>().map_err(|_| syn::Error::new(keyword.span(), "expected `facts A, B;`"))?;
            }
            "backward" => self.set.backward.push(Backward::parse(input)?),
            // Those that are well formed have been replaced by now.
            "include" => return Err(syn::Error::new(keyword.span(), "expected `include path::to::fragment;`")),
            word => return Err(syn::Error::new(keyword.span(), format!("{expected}{}", did_you_mean(word, ITEMS)))),
        }
        attributes.iter().for_each(|attribute| {
            self.diagnostics.error(attribute, format!("this attribute does not apply to `{keyword}`"))
        });
        Ok(())
    }

    fn rule(
        &mut self,
        input: ParseStream<'_>,
        named: Named,
        group: Option<usize>,
        attributes: &[Attribute],
    ) -> Result<()> {
        let mut rule = Rule { named, group, salience: None, once: false, repeat: false, auto_focus: false, body: None };
        for attribute in attributes {
            rule.apply(attribute).unwrap_or_else(|error| self.diagnostics.add(error));
        }
        let body = if input.peek(Brace) { input.parse() } else { Err(foreign::instead_of_body(input)) };
        let parsed = body.and_then(|body| in_braces(&body, rule_body));
        let outcome = parsed.map(|body| rule.body = Some(body));
        self.set.rules.push(rule);
        outcome
    }

    fn query(&mut self, input: ParseStream<'_>, named: Named) -> Result<()> {
        if !input.peek(Paren) || !input.peek2(Token![->]) {
            return Err(syn::Error::new(named.name.span(), "expected `query name(parameters) -> Type { .. }`"));
        }
        let content;
        parenthesized!(content in input);
        let parameter =
            |input: ParseStream<'_>| Ok((input.parse()?, input.parse::<Token![:]>().and_then(|_| input.parse())?));
        let parameters = Punctuated::<_, Token![,]>::parse_terminated_with(&content, parameter)?.into_iter().collect();
        input.parse::<Token![->]>()?;
        let output: Type = input.parse()?;
        let outer = match &output {
            Type::Path(path) => path.path.segments.last().map(|last| last.ident.to_string()),
            _ => None,
        };
        let answers = match outer.as_deref() {
            Some("Vec") => Answers::All,
            Some("Option") => Answers::First,
            Some("bool") => Answers::Any,
            _ => return Err(syn::Error::new_spanned(output, "a query gives a `Vec<T>`, an `Option<T>` or a `bool`")),
        };
        let mut query = Query { named, parameters, output, answers, body: None };
        let parsed = body(input).and_then(|body| in_braces(&body, |input| query_body(input, answers)));
        let outcome = parsed.map(|body| query.body = Some(body));
        self.set.queries.push(query);
        outcome
    }
}

fn name(input: ParseStream<'_>, keyword: &Ident) -> Result<Ident> {
    let span = if input.is_empty() { keyword.span() } else { input.span() };
    input.parse().map_err(|_| syn::Error::new(span, format!("expected a name, as in `{keyword} gold_discount`")))
}

fn body(input: ParseStream<'_>) -> Result<Group> {
    if input.peek(Brace) { input.parse() } else { Err(input.error("expected `{`")) }
}

/// Parses what is in braces, so that a missing token is reported at the closing one.
fn in_braces<T>(body: &Group, parse: impl FnOnce(ParseStream<'_>) -> Result<T>) -> Result<T> {
    let parse_content = |input: ParseStream<'_>| {
        let content;
        braced!(content in input);
        parse(&content)
    };
    parse_content.parse2(body.to_token_stream())
}

/// The error for what is missing after some conditions.
fn after(input: ParseStream<'_>, conditions: &[Condition], message: &str) -> syn::Error {
    match conditions.last() {
        Some(last) => syn::Error::new_spanned(&last.source.tokens, format!("{message} after this")),
        None => syn::Error::new(input.span(), message),
    }
}

impl Rule {
    fn apply(&mut self, attribute: &Attribute) -> Result<()> {
        let flag = match attribute.path().to_token_stream().to_string().as_str() {
            "salience" if self.salience.is_some() => {
                return Err(syn::Error::new_spanned(attribute, "this rule already has a salience"));
            }
            "salience" => {
                return attribute.parse_args_with(Expression::parse).map(|salience| self.salience = Some(salience));
            }
            "once" => &mut self.once,
            "repeat" => &mut self.repeat,
            "auto_focus" => &mut self.auto_focus,
            name => {
                let help = choices(name, &["salience", "once", "repeat", "auto_focus"]);
                return Err(syn::Error::new_spanned(
                    attribute.path(),
                    format!("unknown attribute `{name}` on a rule{help}"),
                ));
            }
        };
        *flag = true;
        attribute.meta.require_path_only().map(|_| ())
    }
}

fn rule_body(input: ParseStream<'_>) -> Result<(Vec<Condition>, Effect)> {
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
        Effect::Act(trailing_code(input)?)
    };
    Ok((conditions, effect))
}

/// The rest of an item, less a last comma.
fn trailing_code(input: ParseStream<'_>) -> Result<Code> {
    Code::new(without_trailing_comma(input.parse()?))
}

fn query_body(input: ParseStream<'_>, answers: Answers) -> Result<(Vec<Condition>, Option<Code>)> {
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
        let is_constructor = path.segments.last().is_some_and(|last| is_capitalised(&last.ident));
        let fields: Vec<(Member, &Expr)> = match head {
            Expr::Struct(literal) => literal.fields.iter().map(|field| (field.member.clone(), &field.expr)).collect(),
            Expr::Call(call) if is_constructor => (0..).map(Member::from).zip(&call.args).collect(),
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

impl Declared {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        Ok(Self {
            path: input.parse()?,
            alias: input.parse::<Option<Token![as]>>()?.map(|_| input.parse()).transpose()?,
        })
    }
}

impl Backward {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let path = input.parse()?;
        if input.parse::<Option<Token![;]>>()?.is_some() {
            return Ok(Self { path, inputs: Vec::new() });
        }
        Ok(Self { path, inputs: in_braces(&body(input)?, comma_separated)? })
    }
}
