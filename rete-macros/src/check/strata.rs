//! Orders the `infer` rules so that each comes after all that it depends on, and refuses a cycle
//! through negation, which has no one meaning.

use std::collections::{BTreeMap, VecDeque};

use super::{
    backward::widened,
    model::{Constants, Effect, Head, Model, Rule, Step, Stratum},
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

/// That a head's value for a field fits nothing that a pattern allows there.
struct Exclusion<'a> {
    field: &'a str,
    value: &'a Constant,
    /// Those of which only the spelling says so.
    doubtful: Vec<&'a Constant>,
}

/// What keeps a head from fitting a pattern, if anything does.
fn ruled_out<'a>(head: &'a Constants, pattern: &'a Constants) -> Option<Exclusion<'a>> {
    // The variant, which is last, goes first: a field's type may differ between variants.
    let exclusions = pattern.iter().rev().filter_map(|(field, allowed)| {
        let [value] = &head.iter().find(|(name, _)| name == field)?.1[..] else { return None };
        let is_named = |constant: &Constant| matches!(constant.known, Known::Named(_));
        // A named constant can be told apart at compile time only from what a `match` can hold.
        let can_assert = |other: &Constant| !other.tokens.is_empty() && !matches!(other.known, Known::Text(_));
        let excludes = |other: &Constant| {
            value.known.excludes(&other.known)
                && (!is_named(value) && !is_named(other) || can_assert(value) && can_assert(other))
        };
        let doubtful = allowed.iter().filter(|other| is_named(value) || is_named(other));
        allowed.iter().all(excludes).then(|| Exclusion { field, value, doubtful: doubtful.collect() })
    });
    exclusions.min_by_key(|exclusion| !exclusion.doubtful.is_empty())
}

/// Heads with the same constants, and their rules.
struct Alike<'a> {
    constants: &'a Constants,
    rules: Vec<usize>,
}

fn heads_by_type<'a>(model: &'a Model<'_>) -> BTreeMap<usize, Vec<Alike<'a>>> {
    let mut groups = BTreeMap::new();
    for (index, rule) in model.rules.iter().enumerate() {
        let Effect::Infer(heads) = &rule.effect else { continue };
        for Head { ty, constants, .. } in heads {
            let spelling = constants.iter().flat_map(|(field, all)| all.iter().map(move |each| (field, &each.known)));
            let group = groups.entry((*ty, spelling.collect::<Vec<_>>()));
            group.or_insert(Alike { constants, rules: Vec::new() }).rules.push(index);
        }
    }
    let mut heads = BTreeMap::<_, Vec<_>>::new();
    groups.into_iter().for_each(|((ty, _), alike)| heads.entry(ty).or_default().push(alike));
    heads
}

pub fn stratify(model: &mut Model<'_>, diagnostics: &mut Diagnostics) {
    let (heads, mut graph, mut doubts) = (heads_by_type(model), BTreeMap::new(), BTreeMap::new());
    for (index, rule) in model.rules.iter().enumerate().filter(|(_, rule)| matches!(rule.effect, Effect::Infer(_))) {
        let mut dependencies = Vec::new();
        for (step, pattern, negated) in rule.body.patterns() {
            for Alike { constants, rules } in heads.get(&pattern.ty).into_iter().flatten() {
                let Some(Exclusion { field, value, doubtful }) = ruled_out(constants, &pattern.constants) else {
                    dependencies.extend(rules.iter().map(|&on| Dependency { on, step, ty: pattern.ty, negated }));
                    continue;
                };
                let variant = constants.iter().find(|(field, _)| field.is_empty()).map(|(_, own)| &own[0].known);
                for other in doubtful {
                    let doubt = doubts.entry((pattern.ty, variant, field, &value.known));
                    doubt.or_insert((value, BTreeMap::new())).1.entry(&other.known).or_insert(other);
                }
            }
        }
        dependencies.sort_by_key(|dependency| dependency.on);
        graph.insert(index, dependencies);
    }
    let distinct: Vec<(Constant, Vec<Constant>)> =
        doubts.into_values().map(|(value, others)| (value.clone(), others.into_values().cloned().collect())).collect();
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
        TypeKind::Written(_) | TypeKind::Failure => None,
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
        let holds_link = |step: &Step| step.flattened().iter().any(|inner| inner.id == link.step.id);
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
