//! The attributes that are ours: those of the struct, those of a rule, and the levels of our warnings.

use quote::ToTokens;
use syn::{Attribute, Expr, ItemStruct, Meta, Result, parse_quote};

use super::{Expression, Rule, RuleSet, strategy::criteria, word::comma_separated};
use crate::diagnostics::{Diagnostics, Levels, Lint, choices};

impl RuleSet {
    /// A rule set with no items yet.
    pub(super) fn new(mut state: ItemStruct, diagnostics: &mut Diagnostics) -> Self {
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

impl Rule {
    pub(super) fn apply(&mut self, attribute: &Attribute) -> Result<()> {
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

pub fn is_lint(attribute: &Attribute) -> bool {
    ["allow", "expect", "warn", "deny", "forbid"].iter().any(|level| attribute.path().is_ident(level))
}

/// An `expect` as an `allow`: it goes on each function of a rule, and not all of those would meet it.
pub fn lenient(mut attribute: Attribute) -> Attribute {
    if let Meta::List(list) = &mut attribute.meta
        && list.path.is_ident("expect")
    {
        list.path = parse_quote!(allow);
    }
    attribute
}

impl Levels {
    /// The levels in an item with these attributes. Takes our lints out of them, since rustc does not know those.
    pub(super) fn within(&self, attributes: &mut Vec<Attribute>) -> Self {
        let mut levels = self.clone();
        attributes.retain_mut(|attribute| {
            let listed = attribute.parse_args_with(comma_separated::<Meta>);
            let (true, Some(level), Ok(listed)) = (is_lint(attribute), attribute.path().get_ident(), listed) else {
                return true;
            };
            let (level, mut others) = (level.clone(), Vec::new());
            for entry in &listed {
                let lint = Lint::ALL.into_iter().find(|lint| entry.path().is_ident(lint.name()));
                if lint.is_some() || entry.path().is_ident("warnings") || entry.path().is_ident("deprecated") {
                    levels.set(lint, &level);
                }
                others.extend(lint.is_none().then_some(entry));
            }
            if others.len() < listed.len() {
                attribute.meta = parse_quote!(#level(#(#others),*));
            }
            others.iter().any(|entry| !entry.path().is_ident("reason"))
        });
        levels
    }
}
