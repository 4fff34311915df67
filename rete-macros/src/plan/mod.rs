//! Chooses the network for a checked rule set.
//!
//! Nodes take their turns lowest first, so the order in which rules are planned is the order of a cycle:
//! inference by strata, then meta-rules, the indexes of queries, and the rules with actions.

mod aside;
mod builder;
mod caption;
mod chain;
mod component;
mod context;
mod either;
mod first;
mod identity;
mod join;
pub mod joins;
mod nested;
mod reduce;
mod route;
mod rule;
mod scope;
mod source;
mod split;
mod step;
mod table;

use std::{cmp::Reverse, collections::BTreeSet, mem};

use builder::Builder;
use chain::Chain;
use context::Context;
use route::Entrance;
pub use table::*;

use crate::{
    check::{self, Body, Effect, Fold, Model, StepKind, Term, TypeId},
    syntax::{Answers, Criterion},
};

struct Planner<'a> {
    model: &'a Model<'a>,
    optimised: bool,
    /// Whether salience and the order of the rules alone decide which rule fires.
    fires_in_order: bool,
    /// The types that some rule infers.
    inferable: BTreeSet<TypeId>,
    main: Builder,
    /// The network of the query that is being planned. Its sources and indexes go to `main`.
    question: Option<Builder>,
    /// Whether its next join should come to the oldest fact first, so that it can stop there.
    wants_oldest: bool,
    folds: Vec<Fold>,
    /// The sources of each type.
    entrances: Vec<Vec<Entrance>>,
}

fn inferred_types<'a>(rule: &'a check::Rule<'_>) -> impl Iterator<Item = TypeId> + use<'a> {
    let heads = if let Effect::Infer(heads) = &rule.effect { &heads[..] } else { &[] };
    heads.iter().map(|head| head.ty)
}

pub fn plan(model: &Model<'_>) -> Plan {
    joins::plan(model).unwrap_or_else(|| network(model))
}

fn network(model: &Model<'_>) -> Plan {
    let mut planner = Planner::new(model);
    let mut rules: Vec<Rule> = model.rules.iter().map(|_| Rule::default()).collect();
    let mut repairs = vec![None; model.types.all.len()];
    for stratum in &model.strata {
        let repair = planner.stratum(stratum, &mut rules);
        for ty in stratum.rules.iter().flat_map(|&rule| inferred_types(&model.rules[rule])) {
            repairs[ty].get_or_insert(repair);
        }
    }
    if !model.strata.is_empty() {
        planner.main.push(Kind::Publish, None);
    }
    let mut actions = Vec::new();
    for (index, rule) in model.rules.iter().enumerate() {
        match &rule.effect {
            Effect::Prefer(..) | Effect::Block(_) => rules[index] = planner.meta_rule(index),
            Effect::Act(action) => actions.push((planner.lazy_salience(index, action).map(Reverse), index, action)),
            Effect::Infer(_) => {}
        }
    }
    let queries =
        model.queries.iter().zip(model.rules.len()..).map(|(query, index)| planner.query(query, index)).collect();
    actions.sort_by_key(|&(lazy, ..)| lazy);
    let mut lazy_from = None;
    for (lazy, index, action) in actions {
        lazy_from = lazy_from.or(lazy.map(|_| planner.main.next_id()));
        let is_nested = |kind: &StepKind| matches!(kind, StepKind::Nested(_));
        let vigilant = lazy.is_some() && model.rules[index].body.any_step(is_nested);
        rules[index] = Rule { vigilant, ..planner.action(index, action) };
    }
    let Planner { mut main, folds, entrances, .. } = planner;
    let routes = entrances.into_iter().map(|entrances| route::route(&mut main, entrances));
    let types = routes.zip(repairs).map(|(route, repair)| FactType { repair, route }).collect();
    Plan {
        lazy_from: lazy_from.unwrap_or(main.next_id()),
        network: main.network,
        rules,
        types,
        queries,
        folds,
        joins: None,
    }
}

impl<'a> Planner<'a> {
    fn new(model: &'a Model<'a>) -> Self {
        let optimised = model.written.optimised;
        let fires_in_order = optimised
            && model.written.strategy.first().is_none_or(|first| matches!(first, Criterion::Order))
            && !model.written.strategy.iter().any(Criterion::is_by_arrival)
            && !model.rules.iter().any(|rule| matches!(rule.effect, Effect::Prefer(..)));
        Self {
            model,
            optimised,
            fires_in_order,
            inferable: model.rules.iter().flat_map(inferred_types).collect(),
            main: Builder::new(optimised),
            question: None,
            wants_oldest: false,
            folds: Vec::new(),
            entrances: vec![Vec::new(); model.types.all.len()],
        }
    }

    /// The network that rows flow through.
    fn builder(&mut self) -> &mut Builder {
        self.question.as_mut().unwrap_or(&mut self.main)
    }

    /// `index` is the query's place in the table of rules.
    fn query(&mut self, query: &check::Query<'_>, index: usize) -> Option<Query> {
        let body = query.body.as_ref()?;
        self.main.rule = index as u32;
        let demands = query.demands.iter().map(|(body, head)| self.question(body, [&head.fact], Mode::Each)).collect();
        let last = if query.written.answers == Answers::Any { Mode::Present } else { Mode::Each };
        self.wants_oldest = self.optimised && query.written.answers == Answers::First;
        let answer = self.question(body, query.variables.iter().map(|variable| &variable.term), last);
        self.wants_oldest = false;
        Some(Query { demands, answer })
    }

    fn question<'t>(&mut self, body: &Body, values: impl IntoIterator<Item = &'t Term>, last: Mode) -> Question {
        self.question = Some(Builder::new(self.optimised));
        let mut chain = Chain::unit();
        self.extend(&mut chain, &body.steps, Context::new(body), last);
        let ranking = Ranking { parts: chain.parts(), salience: None, leads: true };
        let end = self.builder().push(Kind::Sink { ranking }, Some(chain.node));
        let network = mem::take(&mut self.builder().network);
        self.question = None;
        Question { network, rule: Rule::new(end, &chain, values) }
    }
}
