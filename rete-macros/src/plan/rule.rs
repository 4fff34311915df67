//! Plans whole rules: their parts, and the nodes in which those end.

use super::{
    Anchor, ComputedSalience, Input, Leaf, Node, NodeId, Planner, Purpose, Rule, Work,
    calls::calls,
    chain::{Chain, Context, counting},
    clause::{Clause, Item, Kind, Start, items},
    collector::Draft,
    component::components,
    identity::{has_branch_and_group, slots},
    run::{Ending, Run, leading},
};
use crate::{
    check::{self, Action, Effect, Head, Model, Op, Salience, Step, StepId, StepKind, Term, hash_of},
    syntax::{self, Criterion},
};

/// A rule, as it is going to be matched.
pub struct Reading<'a> {
    pub index: usize,
    rule: &'a check::Rule<'a>,
    context: Context<'a>,
    /// Its parts that share no variable, and are matched apart. There is at least one.
    parts: Vec<Vec<&'a Step>>,
    /// Whether it has to see each match in the cycle in which that comes.
    is_eager: bool,
    is_keyed: bool,
    runs_code: bool,
}

fn computed_salience<'a>(rule: &'a check::Rule<'_>) -> Option<&'a Term> {
    if let Effect::Act(Action { salience: Salience::Computed(term), .. }) = &rule.effect { Some(term) } else { None }
}

/// The pattern whose fact alone gives a salience, if that can be worked out before the fact has a match.
fn salience_pattern(salience: &Term, rule: &check::Rule<'_>) -> Option<StepId> {
    let is_safe = !salience.any(&mut |part| matches!(&part.op, Op::Code(code, ..) if !code.is_conversion()));
    let is_only = |step: &&Step| matches!(step.kind, StepKind::Match(_)) && salience.steps.iter().eq([&step.id]);
    rule.body.steps.iter().find(is_only).filter(|_| is_safe).map(|step| step.id)
}

/// Rules with actions fire tier by tier: those with `need`, the ungrouped ones, and each group.
pub fn tier(rule: &check::Rule<'_>) -> Option<(bool, Option<usize>)> {
    let Effect::Act(action) = &rule.effect else { return None };
    Some((!action.has_need, rule.written.group.filter(|_| !action.has_need)))
}

/// The highest salience that a rule can have.
pub fn ceiling(model: &Model<'_>, index: usize) -> i64 {
    let Effect::Act(Action { salience: Salience::Literal(own), .. }) = model.rules[index].effect else {
        return i64::MAX;
    };
    let boost = |rule: &check::Rule<'_>| match &rule.effect {
        Effect::Prefer(selected, by) if selected.contains(&index) => Some(*by.max(&0)),
        _ => None,
    };
    model.rules.iter().filter_map(boost).fold(own, i64::saturating_add)
}

/// Whether a rule has to tell of each match that it is new, or is marked by the group of another branch.
fn sees_each_match(rule: &check::Rule<'_>) -> bool {
    rule.written.auto_focus || rule.written.once && has_branch_and_group(&rule.body.steps)
}

/// Whether a rule with an action is to be matched in one piece, even if parts of it share no variable.
fn needs_whole_matches(rule: &check::Rule<'_>, strategy: &[Criterion]) -> bool {
    let steps = &rule.body.steps;
    // If matches are ordered by their cycle, cursors serve one join under any such criterion, and valves only `depth`.
    let is_one_join = steps.iter().all(|step| matches!(step.kind, StepKind::Match(_)) || step.filter().is_some());
    // Nor would a part wait for a `not` or `exists` that is written before it.
    let begins_with_test = matches!(
        steps.first().map(|step| &step.kind),
        Some(StepKind::Nested(check::Nested { outcome: check::Outcome::Absent | check::Outcome::Present, .. }))
    );
    let needs_whole = |own: &Criterion| {
        matches!(own, Criterion::Random(_)) || own.is_by_arrival() && (is_one_join || begins_with_test)
    };
    sees_each_match(rule) || strategy.iter().any(needs_whole)
}

impl<'a> Reading<'a> {
    pub fn new(model: &'a Model<'a>, index: usize, recursive: bool) -> Self {
        let (rule, syntax::RuleSet { optimised, strategy, .. }) = (&model.rules[index], model.written);
        let (body, acts, infers) = (&rule.body, tier(rule).is_some(), matches!(rule.effect, Effect::Infer(_)));
        let class = hash_of(&(tier(rule), infers, (!optimised).then_some(index)));
        let context =
            Context { body, types: &model.types, class, optimised: *optimised, infers, recursive, may_bar: false };
        let is_whole = !optimised || infers || body.steps.is_empty() || acts && needs_whole_matches(rule, strategy);
        let tied = computed_salience(rule).map(|term| term.steps.clone()).unwrap_or_default();
        let mut parts = if is_whole { vec![Vec::from_iter(&body.steps)] } else { components(&body.steps, &tied) };
        parts.sort_by_key(|part| part.iter().find(|step| matches!(step.kind, StepKind::Match(_))).map(|step| step.id));

        let all = Vec::from_iter(parts.iter().flat_map(|part| items(part.iter().copied(), Start::Nothing, context)));
        let facts = all.iter().filter_map(|item| {
            if let Item::Flat(Clause { kind: Kind::Pattern(own), .. }) = item { Some(own) } else { None }
        });
        let is_plain =
            all.iter().all(|item| matches!(item, Item::Flat(_))) && facts.clone().map(|own| own.id).is_sorted();
        let has_answers = facts.clone().any(|own| model.types.directions(own.ty).next().is_some());
        let looks_at_matches = |own: &Criterion| {
            !matches!(own, Criterion::Order | Criterion::Specificity | Criterion::Simplicity | Criterion::LeastUsed)
        };
        let is_ranked = has_answers
            || rule.written.auto_focus
            || computed_salience(rule).is_some()
            || strategy.iter().any(looks_at_matches);
        let is_eager = !acts || sees_each_match(rule) || strategy.iter().any(Criterion::is_by_arrival);
        let mut tests =
            all.iter().flat_map(|item| if let Item::Flat(clause) = item { clause.tests() } else { &[] }).flatten();
        let runs_code = tests.any(|test| {
            test.any(&mut |part| matches!(&part.op, Op::Code(code, ..) if !code.is_cast()) && !part.is_handle())
        });
        // Only lazy matching needs bars. A timer has its deadline even if a later `not` blocks the row.
        let is_lazy = |item: &Item<'_>| matches!(item, Item::Flat(own) if !matches!(own.kind, Kind::Timer(..)));
        let may_bar = *optimised && !is_eager && all.iter().all(is_lazy);
        let context = Context { may_bar, ..context };
        Self { index, rule, context, parts, is_eager, is_keyed: !is_plain || acts && is_ranked, runs_code }
    }

    /// What each of the ways in which its parts begin means.
    pub fn prefixes(&self) -> impl Iterator<Item = u64> {
        self.parts.iter().flat_map(|part| {
            let clauses =
                leading(&mut items(part.iter().copied(), Start::Nothing, self.context).into_iter().peekable());
            Run::new(&Chain::default(), &clauses, self.context).prefixes
        })
    }
}

impl Planner<'_> {
    pub(super) fn rule(&mut self, reading: &Reading<'_>) -> Rule {
        let &Reading { index, rule, context, is_keyed, runs_code, .. } = reading;
        self.leaves.rule = index as u32;
        // The rules that set its goals are written as it is, but leave no marks.
        let is_once = rule.written.once && !context.infers;
        let anchors = if is_once { self.anchors(&rule.body.steps, context) } else { Vec::new() };
        let (steers, ending) = (
            matches!(rule.effect, Effect::Prefer(..) | Effect::Block(_)),
            Ending { rule: index as u32, is_unchecked: is_keyed || context.infers },
        );
        let ending = (reading.parts.len() == 1 && !steers).then_some(ending);
        // The tokens of the first part come last, and so are the newest.
        let mut chains = vec![Chain::default(); reading.parts.len()];
        for (chain, part) in chains.iter_mut().zip(&reading.parts).rev() {
            self.extend(chain, part.iter().copied(), context, ending);
        }
        if ending.is_none() {
            let inputs = chains
                .iter()
                .map(|chain| if steers { self.presence(chain, context) } else { self.input(chain, context) })
                .collect();
            self.push(Node {
                inputs,
                work: if steers { Work::Steer } else { Work::Product },
                rule: Some(index as u32),
                ..Node::default()
            });
        }
        let (end, whole, (steps, conditions)) =
            (self.joins.nodes.len() as NodeId - 1, Chain::product(&chains), counting(&chains));
        self.joins.eager.extend(reading.is_eager.then_some(end));
        let slots = slots(&rule.body.steps);
        let mut planned = Rule {
            end,
            parts: whole.parts(),
            is_keyed,
            runs_code,
            steps,
            conditions,
            slots,
            ceiling: ceiling(self.model, index),
            ..Rule::default()
        };
        for (anchor, key) in anchors {
            planned.anchors.push(Anchor { key: self.leaves.leaf(Leaf::key(key, &whole.layout)), ..anchor });
        }
        planned.salience = computed_salience(rule).map(|term| {
            let has_it = |part: &Vec<&Step>| {
                part.iter().flat_map(|step| step.flattened()).any(|step| term.steps.contains(&step.id))
            };
            ComputedSalience {
                leaf: self.leaves.leaf(Leaf::Salience(whole.layout.place(term))),
                part: reading.parts.iter().position(has_it).unwrap_or(0) as u32,
                column: salience_pattern(term, rule).and_then(|step| whole.layout.column_of(step)),
            }
        });
        planned.calls = calls(rule, &whole.layout).map(|leaf| self.leaves.leaf(leaf));
        match &rule.effect {
            Effect::Act(action) => {
                planned.values = action.variables.iter().map(|variable| whole.layout.place(&variable.term)).collect()
            }
            Effect::Infer(heads) => {
                let leaf =
                    |head: &Head| (head.ty, self.leaves.leaf(Leaf::Head(head.ty, whole.layout.place(&head.fact))));
                planned.heads = heads.iter().map(leaf).collect();
            }
            Effect::Prefer(..) | Effect::Block(_) => {}
        }
        planned
    }

    /// A memory that has an entry while a chain has any match.
    fn presence(&mut self, chain: &Chain, context: Context<'_>) -> Input {
        let feeds = vec![self.feed(chain, None, context)];
        let (collector, _) =
            self.collector(Draft { feeds, ..Draft::new(Purpose::Total, None, context) }, String::new());
        Input::Alpha(self.joins.collectors[collector as usize].alpha)
    }
}
