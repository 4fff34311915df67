//! Resolves a rule set's names and finds its mistakes.
//!
//! `rule` takes each rule through `condition`, `fact` and `pattern`, which turn it into the steps of `model` and the
//! terms of `term`, with its variables in a `scope`. The checks that need all rules come after that.

mod action;
mod backward;
mod condition;
pub mod equal;
mod fact;
mod failure;
mod lint;
mod model;
mod parameters;
mod pattern;
mod reads;
mod rule;
mod scope;
mod selection;
mod shape;
mod slips;
mod strata;
mod term;
mod types;

use std::collections::BTreeMap;

pub use model::*;
pub use reads::{NestedField, Reads, Watched};
pub use shape::{Part, Sequence, Shape};
pub use term::{Binding, FieldName, Likeness, Op, StepId, Term, TypeId, hash_of};
pub use types::{TypeKind, Types};

use crate::{
    diagnostics::Diagnostics,
    names::constant_name,
    syntax,
    tokens::{file, line},
};

pub fn check<'a>(written: &'a syntax::RuleSet, diagnostics: &mut Diagnostics) -> Model<'a> {
    refuse_duplicates(written, diagnostics);
    let types = Types::declared(written, diagnostics);
    let mut model = Model {
        written,
        types,
        rules: Vec::new(),
        queries: Vec::new(),
        strata: Vec::new(),
        distinct: Vec::new(),
        writes: Vec::new(),
    };
    let added = rule::resolve(&mut model, diagnostics);
    action::check(&mut model, diagnostics);
    for path in &written.salvaged {
        model.types.named(path);
    }
    selection::resolve(&mut model, diagnostics);
    lint::lint(&model, diagnostics);
    model.rules.extend(added);
    strata::stratify(&mut model, diagnostics);
    model
}

fn refuse_duplicates(written: &syntax::RuleSet, diagnostics: &mut Diagnostics) {
    let constants = written
        .rules
        .iter()
        .map(|rule| &rule.named)
        .chain(&written.groups)
        .map(|named| (constant_name(&named.name), named));
    let methods = written.queries.iter().map(|query| (format!("{}()", query.named.name), &query.named));
    let mut seen = BTreeMap::new();
    for (key, syntax::Named { name, .. }) in constants.chain(methods) {
        if let Some(first) = seen.insert(key, name) {
            let (path, line) = (file(first.span()), line(first.span()));
            let place = if path == file(name.span()) { format!("on line {line}") } else { format!("at {path}:{line}") };
            let is_group = |name| written.groups.iter().any(|group| std::ptr::eq(&group.name, name));
            let help = if is_group(first) && is_group(name) {
                "a group is one block, even across fragments; move these rules there, or rename one of the two"
            } else {
                "rename one of the two"
            };
            diagnostics.error(name, format!("the name `{name}` is already used, {place}\nhelp: {help}"));
        }
    }
}
