//! The rules that a `prefer` or a `block` selects.

use super::model::{Action, Effect, Model, Rule};
use crate::{
    diagnostics::{Diagnostics, did_you_mean},
    syntax::{self, Selection, path::spelling},
};

/// Fills in the rules that each meta-rule steers.
pub fn resolve(model: &mut Model<'_>, diagnostics: &mut Diagnostics) {
    for (index, rule) in model.written.rules.iter().enumerate() {
        let Some((_, syntax::Effect::Prefer(selection, _) | syntax::Effect::Block(selection))) = &rule.body else {
            continue;
        };
        let chosen = select(model, selection, diagnostics);
        if let Effect::Prefer(selected, _) | Effect::Block(selected) = &mut model.rules[index].effect {
            *selected = chosen;
        }
    }
}

fn select(model: &Model<'_>, selection: &Selection, diagnostics: &mut Diagnostics) -> Vec<usize> {
    let Model { types, rules, .. } = model;
    let actions = rules.iter().filter_map(|rule| match &rule.effect {
        Effect::Act(action) => Some((rule, action)),
        _ => None,
    });
    match selection {
        Selection::Rules(names) => {
            let known = || actions.clone().map(|(rule, _)| &rule.written.named.name);
            for name in names.iter().filter(|&name| !known().any(|known| known == name)) {
                let mut help = did_you_mean(&name.to_string(), known());
                if help.is_empty() && rules.iter().all(|rule| rule.written.named.name != *name) {
                    help.push_str("\nhelp: if a `#[cfg]` removes it, name it in a meta-rule with the same `#[cfg]`");
                }
                diagnostics.error(name, format!("there is no rule `{name}` with an action{help}"));
            }
            actions.filter(|(rule, _)| names.contains(&rule.written.named.name)).map(|(rule, _)| rule.index).collect()
        }
        Selection::About { negated, matching, changing, path } => {
            let Some(ty) = types.find(path) else {
                let help = did_you_mean(&spelling(path), types.all.iter().map(|ty| &ty.name));
                diagnostics.error(path, format!("no rule names this type{help}"));
                return Vec::new();
            };
            let is_about = |(rule, action): &(&Rule<'_>, &Action<'_>)| {
                *matching && rule.body.patterns().iter().any(|(_, pattern, _)| pattern.ty == ty)
                    || *changing && action.changes(ty, types)
            };
            actions.filter(|each| is_about(each) != *negated).map(|(rule, _)| rule.index).collect()
        }
    }
}
