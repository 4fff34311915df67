//! Plans generated joins, for a rule set that needs nothing else.
//!
//! A rule is read as parts and clauses (`clause`), each part is cut into joins (`cut`), and each join gets its loops
//! (`join`) and their searches (`probe`). Rules are planned in firing order, which so is the order of the nodes.

mod clause;
mod cut;
mod join;
mod probe;
mod query;
mod specialise;
mod table;
mod wiring;

use std::{cmp::Reverse, collections::HashMap};

use self::{
    clause::{Kind, Part, Pattern, columns},
    cut::{Sharing, cut, has_code, inline_parts},
};
pub use self::{table::*, wiring::GATES};
use super::{
    Column, Condition, FactType, LeafId, Network, NodeId, Plan, Rule,
    builder::Builder,
    caption,
    chain::{Layout, left},
    identity::slots,
    route::{Entrance, route},
    source::tested_fields,
};
use crate::{
    check::{self, Action, Body, Effect, Model, Op, Salience, StepId, hash_of},
    syntax::Criterion,
};

struct Planner<'a> {
    model: &'a Model<'a>,
    joins: Joins,
    leaves: Builder,
    /// The alpha memories of each type.
    entrances: Vec<Vec<Entrance>>,
    known: Known,
}

/// What has been planned, by a hash of what it means.
#[derive(Default)]
struct Known {
    alphas: HashMap<u64, AlphaId>,
    indexes: HashMap<u64, IndexId>,
    /// Indexes on plain fields, by their keys alone.
    shortcuts: HashMap<u64, IndexId>,
    nodes: HashMap<u64, NodeId>,
    pairs: HashMap<u64, usize>,
    sorted: HashMap<u64, u32>,
}

/// A rule that the joins can match.
struct Flat<'a> {
    index: usize,
    action: &'a Action<'a>,
    salience: i64,
    parts: Vec<Part<'a>>,
}

impl<'a> Flat<'a> {
    fn new((index, rule): (usize, &'a check::Rule<'a>)) -> Option<Self> {
        let Effect::Act(action @ Action { salience: Salience::Literal(salience), has_need: false, .. }) = &rule.effect
        else {
            return None;
        };
        let parts = clause::parts(&rule.body, rule.written.group).filter(|_| !rule.written.auto_focus)?;
        Some(Self { index, action, salience: *salience, parts })
    }
}

/// None if the rule set has a construct that only the network matches.
pub fn plan(model: &Model<'_>) -> Option<Plan> {
    let fires_in_order = model.written.strategy.iter().all(|criterion| matches!(criterion, Criterion::Order));
    let has_goals = (0..model.types.all.len()).any(|ty| model.types.is_goal(ty));
    if !model.written.optimised || !fires_in_order || has_goals || model.rules.len() >= u16::MAX.into() {
        return None;
    }
    let mut flats: Vec<Flat<'_>> = model.rules.iter().enumerate().map(Flat::new).collect::<Option<_>>()?;
    flats.sort_by_key(|flat| (model.rules[flat.index].written.group, Reverse(flat.salience)));
    let mut sharing = Sharing::new();
    flats
        .iter()
        .flat_map(|flat| &flat.parts)
        .flat_map(|part| &part.prefixes)
        .for_each(|&prefix| *sharing.entry(prefix).or_default() += 1);

    let (types, known) = (model.types.all.len(), Known::default());
    let mut planner = Planner {
        model,
        joins: Joins::default(),
        leaves: Builder::default(),
        entrances: vec![Vec::new(); types],
        known,
    };
    let mut planned: Vec<_> = flats.iter().map(|flat| (flat.index, planner.rule(flat, &sharing))).collect();
    planned.sort_by_key(|&(index, _)| index);
    let queries = model.queries.iter().zip(model.rules.len()..).map(|(query, index)| planner.query(query, index));
    planner.joins.queries = queries.collect::<Option<_>>()?;
    planner.share_buckets();
    specialise::specialise(&mut planner.joins);
    inline_parts(&mut planner.joins.nodes);

    let (Planner { mut joins, leaves, entrances, .. }, mut cases) = (planner, Builder::default());
    let rules: Vec<_>;
    (rules, joins.steps) = planned.into_iter().map(|(_, planned)| planned).unzip();
    wiring::wire(&mut joins, &rules);
    joins.routes = entrances.into_iter().map(|entrances| route(&mut cases, entrances)).collect();
    joins.cases = cases.network.leaves.into_iter().map(|(leaf, _)| leaf).collect();
    Some(Plan {
        network: Network { nodes: Vec::new(), leaves: leaves.network.leaves },
        lazy_from: 0,
        rules,
        types: (0..types).map(|_| FactType { repair: None, route: Default::default() }).collect(),
        queries: model.queries.iter().map(|_| None).collect(),
        folds: Vec::new(),
        joins: Some(joins),
    })
}

impl Planner<'_> {
    fn rule(&mut self, flat: &Flat<'_>, sharing: &Sharing) -> (Rule, Vec<Descent>) {
        let (body, rule) = (&self.model.rules[flat.index].body, flat.index as u32);
        self.leaves.rule = rule;
        let (mut steps, mut inputs) = (Vec::new(), Vec::new());
        // The tokens of the first part come last. They are then the seeds of the product, and each fires in one run.
        for (number, part) in flat.parts.iter().enumerate().rev() {
            let mut own = Vec::new();
            inputs.insert(0, self.part(body, part, sharing, (flat.parts.len() == 1).then_some(rule), &mut own));
            steps.extend(own.into_iter().map(|(step, kind, test)| (step, Descent { part: number as u32, kind, test })));
        }
        if inputs.len() > 1 {
            self.joins.nodes.push(Node { inputs, rule: Some(rule), ..Node::default() });
        }
        steps.sort_by_key(|&(step, _)| step);

        let (mut layout, mut parts) = (Layout::default(), Vec::new());
        for (&(step, ty), column) in flat.parts.iter().flat_map(|part| &part.facts).zip(0..) {
            layout.set(step, Op::Cell(column).of([left()]));
            parts.push(super::Part::At(column, Column::Fact { ty, source: 0 }));
        }
        let condition = |step: &check::Step| Condition {
            text: step.source.text.clone(),
            line: step.source.line,
            until: None,
            node: 0,
            stage: 0,
            probed: true,
        };
        let rule = Rule {
            end: self.joins.nodes.len() as NodeId - 1,
            parts,
            conditions: body.steps.iter().map(condition).collect(),
            slots: slots(&body.steps),
            values: flat.action.variables.iter().map(|variable| layout.place(&variable.term)).collect(),
            ..Rule::default()
        };
        (rule, steps.into_iter().map(|(_, step)| step).collect())
    }

    /// Gives the memory of a part's matches, which are the activations of `rule` if that is given.
    fn part(
        &mut self,
        body: &Body,
        part: &Part<'_>,
        sharing: &Sharing,
        rule: Option<u32>,
        steps: &mut Vec<(StepId, DescentKind, Option<LeafId>)>,
    ) -> Input {
        if let ([only], None) = (&part.clauses[..], rule)
            && let Kind::Pattern(pattern) = &only.kind
        {
            self.descend(body, part, 0..1, 0, steps);
            return Input::Alpha(self.alpha(body, pattern));
        }
        let (joins, mut parent) = (cut(part, sharing, rule.is_some()), None);
        for (at, clauses) in joins.iter().enumerate() {
            let rule = rule.filter(|_| at + 1 == joins.len());
            let meaning = hash_of(&(&part.prefixes[clauses.clone()], parent, rule));
            let node = self.known.nodes.get(&meaning).copied().unwrap_or_else(|| {
                let alternative = self.stored(body, part, clauses.clone());
                let join = self.join(body, part, clauses.clone(), parent);
                self.joins.nodes.push(Node { alternative, rule, ..join });
                self.joins.nodes.len() as NodeId - 1
            });
            self.known.nodes.insert(meaning, node);
            self.descend(body, part, clauses.clone(), node, steps);
            parent = Some(node);
        }
        Input::Tokens(parent.expect("a part has a join"))
    }

    /// Adds the steps by which the clauses of a join are matched from the top down.
    fn descend(
        &mut self,
        body: &Body,
        part: &Part<'_>,
        clauses: std::ops::Range<usize>,
        node: NodeId,
        steps: &mut Vec<(StepId, DescentKind, Option<LeafId>)>,
    ) {
        let mut probes = 0..;
        for (at, clause) in clauses.map(|at| (at, &part.clauses[at])) {
            let (first, tests) = match &clause.kind {
                Kind::Filters => (DescentKind::Filter, clause.tests()),
                Kind::Negation(pattern, _) => {
                    self.alpha(body, pattern);
                    (DescentKind::Check(node), Vec::new())
                }
                Kind::Timer(..) => (DescentKind::Check(node), Vec::new()),
                Kind::Pattern(pattern) => {
                    match (self.alpha(body, pattern), (at > 0).then(|| probes.next()).flatten()) {
                        (alpha, None) if pattern.alpha[1..].iter().all(Vec::is_empty) => {
                            (DescentKind::Members(alpha), Vec::new())
                        }
                        (alpha, None) => (DescentKind::Facts(alpha), pattern.alpha.iter().map(Vec::as_slice).collect()),
                        (_, Some(probe)) if pattern.is_probed => (DescentKind::Search(node, probe), clause.tests()),
                        (alpha, Some(_)) => (DescentKind::Members(alpha), clause.tests()),
                    }
                }
            };
            for (stage, step) in clause.steps.iter().enumerate() {
                let (kind, test) = (
                    if stage == 0 { first } else { DescentKind::Filter },
                    self.leaves.test(tests.get(stage), &part.layout()),
                );
                steps.push((step.id, kind, test));
            }
        }
    }

    /// The alpha memory of a pattern, which from now on retests what this pattern shows to code.
    fn alpha(&mut self, body: &Body, pattern: &Pattern<'_>) -> AlphaId {
        let (id, tests) = (pattern.step.id, pattern.alpha.concat());
        let (layout, reads) = (columns([id], true), body.reads.get(&id).cloned().unwrap_or_default());
        let (test, next) = (self.leaves.test([&tests], &layout), self.joins.alphas.len() as AlphaId);
        // A key is computed when a fact enters the memory, which must not happen for a disabled rule.
        let keys = Vec::from_iter(pattern.search.keys.iter().map(|key| layout.place(&key.own)));
        let computed = Some(keys).filter(|keys| keys.iter().any(has_code));
        let alpha = *self.known.alphas.entry(hash_of(&(pattern.ty, test, &reads, computed))).or_insert(next);
        if alpha == next {
            // To make plain tests again costs less than to tell when there is no need.
            let tested = tested_fields(&[&tests])
                .filter(|_| tests.iter().any(has_code))
                .map_or_else(|| reads.clone(), |tested| reads.within(&tested));
            let constants = Vec::from_iter(pattern.alpha[0].iter().map(|test| layout.place(test)));
            self.entrances[pattern.ty].push(Entrance::new(
                alpha,
                tested.clone(),
                &constants,
                constants.len() < tests.len(),
            ));
            let (reads, caption) = (reads.clone(), caption::of_terms(&tests, ", "));
            self.joins.alphas.push(Alpha {
                ty: pattern.ty,
                bit: self.entrances[pattern.ty].len() - 1,
                test,
                reads,
                tested,
                caption,
                ..Alpha::default()
            });
        }
        if let Some(exposed) = body.exposed.get(&id) {
            self.joins.alphas[alpha as usize].retested.extend(&reads.within(exposed));
        }
        alpha
    }
}
