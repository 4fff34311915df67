//! Orders the `infer` rules so that each comes after all that it depends on, and refuses a cycle
//! through negation, which has no one meaning.

use std::collections::{BTreeMap, VecDeque};

use super::{
    backward::widened,
    model::{Constants, Effect, Model, Rule, Step, Stratum},
    types::TypeKind,
};
use crate::{
    diagnostics::Diagnostics,
    syntax::{Constant, Known},
};

/// That one rule matches what another concludes.
struct Dependency<'a> {
    on: usize,
    step: &'a Step,
    ty: usize,
    negated: bool,
}

/// The pairs of constants that keep a head from fitting a pattern, if any do.
fn ruled_out(head: &Constants, pattern: &Constants) -> Option<Vec<(Constant, Constant)>> {
    pattern.iter().find_map(|(field, allowed)| {
        let value = head.iter().find(|(name, _)| name == field)?.1.first()?;
        let is_named = |constant: &Constant| matches!(constant.known, Known::Named(_));
        // A named constant can be told apart at compile time only from what a `match` can hold.
        let can_assert = |other: &Constant| !other.tokens.is_empty() && !matches!(other.known, Known::Text(_));
        let excludes = |other: &Constant| {
            value.known.excludes(&other.known)
                && (!is_named(value) && !is_named(other) || can_assert(value) && can_assert(other))
        };
        let doubtful = allowed.iter().filter(|other| is_named(value) || is_named(other));
        allowed.iter().all(excludes).then(|| doubtful.map(|other| (value.clone(), other.clone())).collect())
    })
}

pub fn stratify(model: &mut Model<'_>, diagnostics: &mut Diagnostics) {
    let mut heads = BTreeMap::<_, Vec<_>>::new();
    for (index, rule) in model.rules.iter().enumerate() {
        if let Effect::Infer(own) = &rule.effect {
            own.iter().for_each(|head| heads.entry(head.ty).or_default().push((index, head)));
        }
    }
    let (mut graph, mut distinct) = (BTreeMap::new(), Vec::new());
    for (index, rule) in model.rules.iter().enumerate().filter(|(_, rule)| matches!(rule.effect, Effect::Infer(_))) {
        let mut dependencies = Vec::new();
        for (step, pattern, negated) in rule.body.patterns() {
            for &(on, head) in heads.get(&pattern.ty).into_iter().flatten() {
                match ruled_out(&head.constants, &pattern.constants) {
                    Some(pairs) => distinct.extend(pairs),
                    None => dependencies.push(Dependency { on, step, ty: pattern.ty, negated }),
                }
            }
        }
        dependencies.sort_by_key(|dependency| dependency.on);
        graph.insert(index, dependencies);
    }
    let mut search = Search { graph: &graph, low: BTreeMap::new(), stack: Vec::new(), strata: Vec::new() };
    for &rule in graph.keys() {
        search.visit(rule);
    }
    let cycles: Vec<_> =
        search.strata.iter().filter_map(|stratum| Some((stratum, negation(&graph, stratum)?))).collect();
    if let Some((rule, steps)) = cycles.iter().find_map(|(stratum, _)| widen_goal(model, &graph, stratum)) {
        model.rules[rule].body.steps = steps;
        return stratify(model, diagnostics);
    }
    for (_, (rule, negation)) in cycles {
        diagnostics.error(&negation.step.source.tokens, explain_cycle(model, &graph, rule, negation));
    }
    (model.strata, model.distinct) = (search.strata, distinct);
}

/// What each `infer` rule depends on.
type Graph<'a> = BTreeMap<usize, Vec<Dependency<'a>>>;

/// The dependencies of a stratum's rules on each other.
fn within<'a>(graph: &'a Graph<'a>, rules: &[usize]) -> impl Iterator<Item = (usize, &'a Dependency<'a>)> {
    let all = rules.iter().flat_map(move |&rule| graph[&rule].iter().map(move |dependency| (rule, dependency)));
    all.filter(|(_, dependency)| rules.binary_search(&dependency.on).is_ok())
}

fn negation<'a>(graph: &'a Graph<'a>, stratum: &Stratum) -> Option<(usize, &'a Dependency<'a>)> {
    within(graph, &stratum.rules).find(|(_, dependency)| dependency.negated)
}

/// The type whose goals a type holds.
fn answer_type(model: &Model<'_>, ty: usize) -> Option<usize> {
    match model.types.all[ty].kind {
        TypeKind::Goal { answer, .. } => Some(answer),
        TypeKind::Written(_) => None,
    }
}

/// Goals can close a cycle that the written rules do not have. This finds a rule that sets one, and the
/// conditions with which it waits for one thing less in the cycle.
fn widen_goal(model: &Model<'_>, graph: &Graph<'_>, stratum: &Stratum) -> Option<(usize, Vec<Step>)> {
    let mut links: Vec<_> =
        within(graph, &stratum.rules).filter(|(_, link)| answer_type(model, link.ty).is_none()).collect();
    links.sort_by_key(|(_, link)| !link.negated);
    links.into_iter().find_map(|(rule, link)| {
        let Rule { body, effect: Effect::Infer(heads), .. } = &model.rules[rule] else { return None };
        let goal = heads.iter().find(|head| answer_type(model, head.ty).is_some())?;
        let holds_link = |step: &Step| {
            let mut found = false;
            step.walk(false, &mut |inner, _| found |= inner.id == link.step.id);
            found
        };
        let index = body.steps.iter().position(holds_link)?;
        Some((rule, widened(&body.steps, index, goal)?))
    })
}

/// Tarjan's algorithm, which finishes each component after all that it depends on.
struct Search<'a> {
    graph: &'a Graph<'a>,
    /// The lowest position on the stack that each rule seen so far reaches.
    low: BTreeMap<usize, usize>,
    stack: Vec<usize>,
    strata: Vec<Stratum>,
}

impl Search<'_> {
    fn visit(&mut self, rule: usize) -> usize {
        if let Some(&low) = self.low.get(&rule) {
            return low;
        }
        let position = self.stack.len();
        self.stack.push(rule);
        self.low.insert(rule, position);
        let reached = self.graph[&rule].iter().map(|dependency| self.visit(dependency.on)).min().unwrap_or(usize::MAX);
        if reached < position {
            self.low.insert(rule, reached);
            return reached;
        }
        let mut rules = self.stack.split_off(position);
        rules.sort_unstable();
        self.low.extend(rules.iter().map(|&rule| (rule, usize::MAX)));
        self.strata.push(Stratum { rules, recursive: reached == position });
        usize::MAX
    }
}

fn explain_cycle(model: &Model<'_>, graph: &Graph<'_>, rule: usize, negation: &Dependency<'_>) -> String {
    // The shortest way back from the rule that is depended on.
    let (mut reached_by, mut open) = (BTreeMap::new(), VecDeque::from([negation.on]));
    while let Some(from) = open.pop_front().filter(|&from| from != rule) {
        for dependency in graph[&from].iter().filter(|dependency| dependency.on != negation.on) {
            reached_by.entry(dependency.on).or_insert_with(|| {
                open.push_back(dependency.on);
                (from, dependency)
            });
        }
    }
    let mut cycle: Vec<_> =
        std::iter::successors(reached_by.get(&rule), |(from, _)| reached_by.get(from)).copied().collect();
    cycle.push((rule, negation));
    let name = |rule: usize| &model.rules[rule].written.named.name;
    let lines = cycle.iter().rev().map(|(from, dependency)| {
        if let Some(answer) = answer_type(model, dependency.ty) {
            let (from, answer, on) = (name(*from), &model.types.all[answer].name, name(dependency.on));
            return format!("\n  `{from}` runs for the goals of `{answer}` that `{on}` sets");
        }
        let verb = if dependency.negated { "negates or aggregates" } else { "matches" };
        format!(
            "\n  `{}` {verb} `{}`, which `{}` infers",
            name(*from),
            model.types.all[dependency.ty].name,
            name(dependency.on)
        )
    });
    let help = match cycle.iter().find_map(|(_, dependency)| answer_type(model, dependency.ty)) {
        Some(answer) => format!(
            "help: the cycle runs through a goal; infer `{}` forward, or take the goal's inputs from facts outside the cycle",
            model.types.all[answer].name
        ),
        None => {
            "help: state the fact with `insert!` in an action, or test a constant that tells this pattern from the head"
                .to_owned()
        }
    };
    format!(
        "a conclusion cannot depend on its own absence, or on an aggregate of itself:{}\n{help}",
        lines.collect::<String>()
    )
}
