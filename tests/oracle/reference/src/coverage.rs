//! Names the constructs that a rule uses, so that the harness can count how often each took effect.

use std::collections::BTreeSet;
use std::fmt::Debug;

use crate::analysis::flatten;
use crate::program::{Condition, Consequence, Expr, Program, Selection, Step, Var};

/// The name of an enum's variant.
pub fn variant(value: &impl Debug) -> String {
    format!("{value:?}").chars().take_while(char::is_ascii_alphanumeric).collect()
}

/// The constructs in the rule that has this index, as `family:name`.
pub fn constructs(program: &Program, index: usize) -> BTreeSet<String> {
    let rule = &program.rules[index];
    let mut found = BTreeSet::new();
    let mut note = |family: &str, name: String| found.insert(format!("{family}:{name}"));
    note("then", variant(&rule.consequence));
    for condition in flatten(&rule.conditions) {
        note("condition", variant(condition));
        for inner in condition.blocks().into_iter().flatten() {
            note(&format!("in{}", variant(condition)), variant(inner));
        }
        for test in condition.tests() {
            note("field", variant(test));
        }
        match condition {
            Condition::Pattern(pattern) => note("fact", variant(&pattern.shape.kind)),
            Condition::Aggregate { function, by, .. } => {
                note(if by.is_empty() { "whole" } else { "by" }, variant(function))
            }
            Condition::Best { top: Some(top), .. } => {
                note(if top.by.is_empty() { "whole" } else { "by" }, "Top".into())
            }
            Condition::Best { by, .. } => note(if by.is_empty() { "whole" } else { "by" }, "Best".into()),
            _ => false,
        };
    }
    if rule.acts() && program.kinds.iter().any(|&kind| kind.expires() && rule.negates(kind)) {
        note("rule", "expiring_blocker".into());
    }
    for expr in rule.watching_expressions() {
        note("expr", variant(expr));
    }
    for step in rule.steps().iter().map(Step::unconditional) {
        note("step", variant(step));
    }
    for criterion in program.strategy.iter().filter(|_| rule.acts()) {
        note("strategy", variant(criterion));
    }
    if let Consequence::Prefer(selection, _) | Consequence::Block(selection) = &rule.consequence {
        note(
            "selection",
            match selection {
                Selection::ByType { relation, .. } => variant(relation),
                named => variant(named),
            },
        );
    }
    let start = |index: usize| format!("{:?}", program.rules[index].conditions.first());
    let traits = [
        ("once", rule.once),
        ("repeat", rule.repeat),
        ("auto_focus", rule.auto_focus),
        ("group", rule.group.is_some()),
        ("static_salience", matches!(rule.salience, Some(Expr::Const(_)))),
        ("dynamic_salience", !matches!(rule.salience, None | Some(Expr::Const(_)))),
        ("chain", program.strategy.len() > 1),
        ("recursive", program.is_recursive(index)),
        ("backward", rule.heads().iter().any(|head| program.infers_on_demand(head.shape.kind))),
        (
            "reference",
            flatten(&rule.conditions)
                .into_iter()
                .filter_map(Condition::pattern)
                .any(|own| program.reference.contains(&own.shape.kind)),
        ),
        ("gate", has_gate(&rule.conditions)),
        ("shared_start", (0..index).any(|earlier| start(earlier) == start(index))),
    ];
    for (name, _) in traits.into_iter().filter(|(_, has)| *has) {
        note("rule", name.into());
    }
    found
}

/// Whether one of several patterns shares no variable with any other condition.
fn has_gate(conditions: &[Condition]) -> bool {
    let mentions = |condition: &Condition| -> BTreeSet<Var> {
        let own = |each: &Condition| [each.binds(), each.uses()].concat();
        flatten(std::slice::from_ref(condition)).into_iter().flat_map(own).collect()
    };
    let sets: Vec<_> = conditions.iter().map(mentions).collect();
    let patterns: Vec<_> = (0..conditions.len()).filter(|&place| conditions[place].pattern().is_some()).collect();
    let alone = |&place: &usize| (0..sets.len()).all(|other| other == place || sets[other].is_disjoint(&sets[place]));
    patterns.len() > 1 && patterns.iter().any(alone)
}
