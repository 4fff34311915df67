//! What must hold between a used engine and a fresh one, at the end of a sequence. None of it needs
//! the interpreter to have kept up, so it holds after an abandoned call too.

use std::collections::BTreeSet;

use rete_reference::call::{Call, Control, Fault, Reply, Switch};
use rete_reference::program::Returns;
use rete_reference::schema::{Fact, Type};
use rete_reference::value::Value;
use rete_runtime::plumbing::joins::{Alternative, Input, Joins, Node};

use crate::trial::{Difference, Trial, same};

/// A fresh engine that is given the stated facts infers the same ones, and has the same answers and matches.
pub fn concludes_as_fresh(used: &mut Trial) -> Result<(), Difference> {
    let program = used.program;
    if program.depends_on_inferred_ages() {
        return Ok(());
    }
    used.call(Call::Control(Control::RunFor(0)))?;
    let mut fresh = fresh_like(used)?;
    for fact in &used.last.stated {
        fresh.call(Call::Insert(fact.clone()))?;
    }
    fresh.call(Call::Control(Control::RunFor(0)))?;
    let forward = |trial: &Trial| -> BTreeSet<Fact> {
        let facts = trial.last.facts.iter().map(|(_, fact)| fact.clone());
        facts.filter(|fact| !program.infers_on_demand(fact.kind())).collect()
    };
    same("facts, against a fresh engine's", &forward(used), &forward(&fresh))?;
    for query in (0..program.queries.len()).filter(|_| !program.fetches()) {
        same("answers, against a fresh engine's", &answers(used, query)?, &answers(&mut fresh, query)?)?;
    }
    for (index, rule) in program.rules.iter().enumerate() {
        if used.is_abandoned() && !program.is_goal_driven(rule) && !program.reads_inferred_ages(&rule.conditions) {
            used.call(Call::Control(Control::Explain(index)))?;
            fresh.call(Call::Control(Control::Explain(index)))?;
            same("matches, against a fresh engine's", &used.last.reply, &fresh.last.reply)?;
        }
    }
    Ok(())
}

/// The rows of a query in no order. Of the first row, only whether there is one.
fn answers(trial: &mut Trial, query: usize) -> Result<Option<Vec<Vec<Value>>>, Difference> {
    let asked = &trial.program.queries[query];
    let argument = |ty: &Type| if *ty == Type::Str { Value::Str("ash") } else { Value::Int(1) };
    let arguments = asked.parameters.iter().map(argument).collect();
    trial.call(Call::Control(Control::Ask { query, arguments, prove: trial.program.must_prove(asked) }))?;
    let mut rows = match trial.last.reply.clone() {
        Reply::Rows(rows) => rows,
        Reply::Failed(Fault::Condition) => return Ok(None),
        other => return Err(format!("{other:?}")),
    };
    rows.iter_mut().filter(|_| asked.returns == Returns::First).for_each(Vec::clear);
    rows.sort();
    Ok(Some(rows))
}

/// Once every fact is retracted, as many partial matches are left as a fresh engine has.
pub fn empties(used: &mut Trial) -> Result<(), Difference> {
    for (name, fact) in used.last.facts.clone() {
        if used.last.stated.contains(&fact) {
            used.call(Call::Retract(name))?;
        }
    }
    let mut fresh = fresh_like(used)?;
    let (found, expected) = (wake(used)?, wake(&mut fresh)?);
    if used.program.remembers_without_facts() || used.has_upgraded || may_store_groups(used.engine.matcher()) {
        return Ok(());
    }
    same("partial matches, against a fresh engine's", &found, &expected)
}

/// Whether it may have switched to a beta memory that holds only groups. That has tokens even with no facts, and a fresh
/// engine does without it.
fn may_store_groups(joins: &Joins) -> bool {
    let plan = joins.join_plan();
    let has_groups = |input: &Input| plan.collectors.iter().any(|own| *input == Input::Alpha(own.alpha.id));
    let inlines_groups = |node: &Node| match node.alternative {
        Some(Alternative::Inlined(at)) => {
            matches!(node.inputs[at as usize], Input::Tokens(part) if plan.nodes[part as usize].inputs.iter().all(has_groups))
        }
        _ => false,
    };
    joins.adaptations().any(|name| name == "beta_memories") && plan.nodes.iter().any(inlines_groups)
}

/// An engine with no facts, and with the same clock and switches.
fn fresh_like<'a>(used: &Trial<'a>) -> Result<Trial<'a>, Difference> {
    let mut fresh = Trial::new([used.program; 2], used.versions);
    if used.last.now > 0 {
        let rules = || (0..used.program.rules.len()).map(Switch::Rule);
        switch(&mut fresh, rules(), false)?;
        fresh.call(Call::Control(Control::Advance(used.last.now)))?;
        switch(&mut fresh, rules(), true)?;
    }
    switch(&mut fresh, used.interpreter.disabled().iter().copied(), false)?;
    Ok(fresh)
}

/// Has the engine do all the matching that it has put off, and counts what it then holds, unless a condition fails.
fn wake(trial: &mut Trial) -> Result<Option<usize>, Difference> {
    switch(trial, trial.interpreter.disabled().clone(), true)?;
    (0..trial.program.rules.len()).try_for_each(|rule| trial.call(Call::Control(Control::Explain(rule))))?;
    trial.call(Call::Control(Control::Agenda))?;
    if trial.last.reply == Reply::Failed(Fault::Condition) {
        return Ok(None);
    }
    trial.engine.wake_last_rule().map_err(|error| error.to_string())?;
    Ok(Some(trial.engine.stats().partial_matches))
}

fn switch(trial: &mut Trial, switches: impl IntoIterator<Item = Switch>, on: bool) -> Result<(), Difference> {
    switches.into_iter().try_for_each(|switch| trial.call(Call::Control(Control::Switch(switch, on))))
}
