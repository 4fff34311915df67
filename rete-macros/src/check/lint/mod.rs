//! Warnings: rules that compile, and most likely do not say what was meant.

mod never;
mod scan;

use std::collections::HashMap;

use super::model::{Body, Model};
use crate::{
    diagnostics::{Diagnostics, Lint},
    names::member_name,
    syntax::{self, Condition, ConditionKind, Effect, FactPattern, Named, path::spelling},
};

pub fn lint(model: &Model<'_>, diagnostics: &mut Diagnostics) {
    let rules =
        model.rules.iter().filter_map(|rule| Some((&rule.written.named, &rule.written.body.as_ref()?.0, &rule.body)));
    let queries = model
        .queries
        .iter()
        .filter_map(|query| Some((&query.written.named, &query.written.body.as_ref()?.0, query.body.as_ref()?)));
    let carriers = carriers_of_id(model);
    // A rule with errors has no steps.
    for (named, conditions, body) in rules.chain(queries).filter(|(_, _, Body { steps, .. })| !steps.is_empty()) {
        never::lint(named, conditions, diagnostics);
        joined_by_id(model, &carriers, named, conditions, diagnostics);
        scan::lint(named, body, &model.types, diagnostics);
    }
    duplicates(&model.written.rules, diagnostics);
}

fn duplicates(rules: &[syntax::Rule], diagnostics: &mut Diagnostics) {
    let mut seen = HashMap::new();
    for rule in rules {
        let Some((conditions, effect)) = &rule.body else { continue };
        let effect: Vec<_> = match effect {
            Effect::Act(code) => vec![&code.text],
            Effect::Infer(heads) => heads.iter().map(|head| &head.expression.code.text).collect(),
            Effect::Prefer(..) | Effect::Block(_) => continue,
        };
        let conditions: Vec<_> = conditions.iter().map(|condition| condition.source.tokens.to_string()).collect();
        let Named { name, levels, .. } = &rule.named;
        // In another group, the same rule fires at another time.
        let first = *seen.entry((rule.group, conditions, effect)).or_insert(name);
        if first != name {
            let message = format!("`{name}` has the same conditions and action as `{first}`\nhelp: remove one of them");
            diagnostics.warn(Lint::DuplicateRule, levels, name.span(), message);
        }
    }
}

/// The types that are inferred with another fact's `id` as their own, as in `User { id } => infer Allowed { id }`.
fn carriers_of_id(model: &Model<'_>) -> Vec<usize> {
    let heads = model.written.rules.iter().flat_map(|rule| match &rule.body {
        Some((_, Effect::Infer(heads))) => &heads[..],
        _ => &[],
    });
    let carries = |head: &&syntax::Head| {
        let mut ids = head.fields.iter().filter(|(member, _)| member_name(member) == "id");
        ids.any(|(_, value)| value.form.variable().is_some_and(|name| name == "id"))
    };
    heads.filter(carries).filter_map(|head| model.types.find(&head.path)).collect()
}

fn joined_by_id(
    model: &Model<'_>,
    carriers: &[usize],
    named: &Named,
    conditions: &[Condition],
    diagnostics: &mut Diagnostics,
) {
    let mut with_id = conditions.iter().filter_map(|condition| {
        let ConditionKind::Fact(FactPattern { path, fields, .. }) = &condition.kind else { return None };
        let ty = model.types.find(path).filter(|ty| !carriers.contains(ty))?;
        Some((ty, path, fields.shorthand.iter().find(|&name| name == "id")?))
    });
    let Some((first, ..)) = with_id.next() else { return };
    if let Some((second, path, id)) = with_id.find(|(ty, ..)| *ty != first) {
        let [first, second] = [first, second].map(|ty| &model.types.all[ty].name);
        let path = spelling(path);
        let message = format!(
            "this joins `{first}` and `{second}` on `id`, so it matches only where their ids are equal\nhelp: give each its own name, as in `{path} {{ id: other }}`, or write `id: id` if the join is meant"
        );
        diagnostics.warn(Lint::JoinedById, &named.levels, id.span(), message);
    }
}
