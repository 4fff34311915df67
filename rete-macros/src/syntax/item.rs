//! The struct and the items after it. Each item is parsed alone, so a mistake in one hides no other.

use proc_macro2::{Group, Ident, TokenStream};
use quote::ToTokens;
use syn::{
    Attribute, GenericArgument, ItemStruct, PathArguments, Result, Token, Type, Visibility, braced, parenthesized,
    parse::{ParseStream, Parser},
    punctuated::Punctuated,
    token::{Brace, Paren},
};

use super::{
    Answers, Backward, Declared, Named, Query, Rule, RuleSet,
    attribute::{is_lint, lenient},
    effect::{query_body, rule_body},
    foreign,
    outline::{self, ITEMS, Item},
    salvage,
    word::comma_separated,
};
use crate::{
    diagnostics::{Diagnostics, Levels, did_you_mean},
    tokens::stream,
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
            _ if item.lists_types() => stream(&item.tokens),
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
            word @ ("facts" | "reference") => {
                let types = Punctuated::<_, Token![,]>::parse_separated_nonempty_with(input, Declared::parse)?;
                self.set.facts.extend(types.into_iter().map(|ty| Declared { is_reference: word == "reference", ..ty }));
                input
                    .parse::<Token![;]>()
                    .map_err(|_| syn::Error::new(keyword.span(), format!("expected `{word} A, B;`")))?;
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
        let Some((answers, answer)) = answers(&output) else {
            return Err(syn::Error::new_spanned(output, "a query gives a `Vec<T>`, an `Option<T>` or a `bool`"));
        };
        let mut query = Query { named, parameters, output, answer, answers, body: None };
        let parsed = body(input).and_then(|body| in_braces(&body, |input| query_body(input, answers)));
        let outcome = parsed.map(|body| query.body = Some(body));
        self.set.queries.push(query);
        outcome
    }
}

/// How many answers a query of this type gives, and the type of each.
fn answers(output: &Type) -> Option<(Answers, Option<Type>)> {
    let Type::Path(output) = output else { return None };
    let last = output.path.segments.last()?;
    let kinds = [("Vec", Answers::All), ("Option", Answers::First), ("bool", Answers::Any)];
    let (_, answers) = kinds.into_iter().find(|(name, _)| last.ident == name)?;
    match &last.arguments {
        PathArguments::AngleBracketed(list) if let [GenericArgument::Type(ty)] = Vec::from_iter(&list.args)[..] => {
            Some((answers, Some(ty.clone())))
        }
        _ => Some((answers, None)),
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

impl Declared {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        Ok(Self {
            is_reference: false,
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
