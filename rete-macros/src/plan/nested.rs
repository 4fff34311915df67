//! Plans the conditions that hold other conditions. Their matches go to a collector, and its results are joined like facts.
//!
//! Inner conditions that use outer variables start from a *scope*: a group of the outer rows that agree on those, so
//! that all of these share one evaluation.

use super::{
    Accumulator, Arm, Column, DescentKind, Feed, Input, Leaf, Planner, Purpose, Reduction, Witness, caption,
    chain::{Chain, Context, Counter},
    clause::{Clause, Kind, Pattern, Sense, stages},
    collector::Draft,
    identity::{hides_group, types},
    layout::{column, follow},
    split::{Link, Search},
};
use crate::{
    check::{Body, Nested, Op, Outcome, Rank, Step, StepId, Term},
    syntax::Operator,
};

/// Numbers the pattern that stands for the results of a nested condition, apart from all written conditions.
const RESULTS: StepId = 1 << 30;

/// Where inner conditions start.
struct Scope {
    root: Chain,
    /// The collector of the scopes, and the column of the outer rows that has one.
    place: Option<(u32, usize)>,
}

impl Planner<'_> {
    /// Plans a nested condition, with any aggregates that share its members. Gives the clauses that join its results.
    pub(super) fn nested<'a>(
        &mut self,
        chain: &mut Chain,
        all: &[(&'a Step, &'a Nested)],
        filters: &[&'a Step],
        context: Context<'_>,
    ) -> Vec<Clause<'a>> {
        let (scope, (step, nested)) = (self.scope(chain, all[0].1, context), all[0]);
        let at = chain.columns.len();
        let collector = match &nested.outcome {
            Outcome::Either(values) => self.either(chain, (step, nested, values), &scope, context),
            _ => self.reduce(chain, all, &scope, context),
        };
        let (&(last, _), earlier) = all.split_last().expect("there is a condition");
        let counted = |kind, (step, _): &(&Step, &Nested)| Counter::new(kind, None, Some(step));
        match nested.by.is_empty() {
            true => earlier.iter().for_each(|step| chain.count(counted(DescentKind::Filter, step))),
            false => {
                earlier.iter().for_each(|step| chain.count_apart(vec![counted(DescentKind::Groups(collector), step)]))
            }
        }
        let alpha = self.joins.collectors[collector as usize].alpha;
        if chain.input.is_none() {
            chain.input = Some(Input::Alpha(alpha));
            chain.widen(None);
            chain.count(Counter::new(DescentKind::Entries(Input::Alpha(alpha)), None, Some(last)));
            return vec![Clause::filters(filters)];
        }
        let (id, scope_of) = (RESULTS + step.id, if nested.top().is_some() { "scope_of_member" } else { "scope_of" });
        let key = scope.place.map(|(_, at)| Link {
            own: Op::Number.of([follow(scope_of, collector, Op::Hole(id).of([]))]),
            other: Op::Number.of([column(at)]),
            operator: Operator::Equal,
        });
        let test =
            Vec::from_iter(key.iter().map(|key| Op::Compare(Operator::Equal).of([key.own.clone(), key.other.clone()])));
        let bound = bound(all, filters).filter(|_| key.is_none() && context.optimised);
        let bounds = bound
            .map(|link| Link { own: chain.layout.place(&link.own).replace(&column(at), &Op::Hole(id).of([])), ..link });
        let search = Search {
            keys: Vec::from_iter(key),
            tests: stages(&test, filters).into_iter().map(Vec::from).collect(),
            bounds: Vec::from_iter(bounds),
        };
        let text = if filters.is_empty() { caption::RESULTS.to_owned() } else { caption::of_steps(filters) };
        let pattern = Pattern {
            id,
            ty: self.joins.alphas[alpha as usize].ty,
            results: Some(alpha),
            is_probed_later: !search.bounds.is_empty(),
            search,
            text,
            ..Pattern::default()
        };
        debug_assert_eq!(at, chain.columns.len());
        vec![Clause {
            kind: Kind::Pattern(pattern),
            stages: [last].into_iter().chain(filters.iter().copied()).map(Some).collect(),
        }]
    }

    fn scope(&mut self, chain: &mut Chain, nested: &Nested, context: Context<'_>) -> Scope {
        let Some(input) = chain.input.filter(|_| !nested.inputs.is_empty()) else {
            return Scope { root: Chain::default(), place: None };
        };
        let key =
            Leaf::Key(nested.inputs.iter().map(|(term, likeness)| (chain.layout.place(term), *likeness)).collect());
        let feeds = vec![(input, Feed { key: Some(self.leaves.leaf(key)), digest: None, parts: Vec::new() })];
        let caption = caption::of_terms(nested.inputs.iter().map(|(term, _)| term), ", ");
        let (collector, node) = self.collector(Draft { feeds, ..Draft::new(Purpose::Scope, None, context) }, caption);
        let root = Chain::of_scopes(collector, self.joins.collectors[collector as usize].alpha, chain);
        chain.input = Some(Input::Tokens(node));
        chain.count_from(Input::Tokens(node));
        Scope { root, place: Some((collector, chain.widen(None))) }
    }

    fn branch(&mut self, scope: &Scope, steps: &[Step], context: Context<'_>) -> Chain {
        let mut chain = scope.root.clone();
        self.extend(&mut chain, steps, context, None);
        chain
    }

    /// How the matches of a chain become members, by the values of a key.
    pub(super) fn feed(&mut self, members: &Chain, key: Option<&[Term]>, context: Context<'_>) -> (Input, Feed) {
        let digest =
            key.map(|key| self.leaves.leaf(Leaf::Digest(key.iter().map(|term| members.layout.place(term)).collect())));
        let key = key.filter(|key| !key.is_empty()).map(|key| self.leaves.leaf(Leaf::key(key, &members.layout)));
        (self.input(members, context), Feed { key, digest, parts: members.parts() })
    }

    fn either(
        &mut self,
        chain: &mut Chain,
        (step, nested, values): (&Step, &Nested, &[Vec<Term>]),
        scope: &Scope,
        context: Context<'_>,
    ) -> u32 {
        let branches = Vec::from_iter(nested.branches.iter().map(|steps| self.branch(scope, steps, context)));
        let is_apart = |at: usize| hides_group(&nested.branches[at], &values[at]);
        let merged = !context.recursive && merges(nested, values);
        let mut feeds = Vec::from_iter(
            branches.iter().zip(values).map(|(own, values)| self.feed(own, merged.then_some(values), context)),
        );
        for (_, (_, feed)) in feeds.iter_mut().enumerate().filter(|&(at, _)| merged && is_apart(at)) {
            feed.key = Some(self.leaves.leaf(Leaf::UniqueKey));
        }
        let draft = Draft {
            feeds,
            ..Draft::new(
                if merged { Purpose::Merge } else { Purpose::Union },
                scope.place.map(|place| place.0),
                context,
            )
        };
        let ((collector, _), at) = (self.collector(draft, String::new()), chain.columns.len());
        branches
            .iter()
            .for_each(|branch| chain.layout.reach(&branch.layout, &follow("first_of", collector, column(at))));
        chain.layout.set(step.id, follow("branch_of", collector, column(at)));
        let arms = branches
            .iter()
            .enumerate()
            .map(|(at, branch)| Arm { is_apart: is_apart(at), parts: branch.parts() })
            .collect();
        chain.add_part(step.id, at, Column::Either { collector, merged, arms });
        collector
    }

    /// Plans aggregates, `highest`, `lowest`, and a `not` or `exists` of more than a pattern.
    fn reduce(&mut self, chain: &mut Chain, all: &[(&Step, &Nested)], scope: &Scope, context: Context<'_>) -> u32 {
        let ((step, first), body) = (all[0], (all.len() > 1).then(|| with_shared_reads(context.body, all)));
        let context = Context { recursive: false, body: body.as_ref().unwrap_or(context.body), ..context };
        let mut members =
            self.best_only(scope, first, context).unwrap_or_else(|| self.branch(scope, &first.branches[0], context));
        for (_, sharer) in &all[1..] {
            let place = members.layout.place(&Op::Hole(first.branches[0][0].id).of([]));
            members.layout.set(sharer.branches[0][0].id, place);
        }
        let (has_by, feeds) =
            (!first.by.is_empty(), vec![self.feed(&members, Some(first.keys()).filter(|by| !by.is_empty()), context)]);
        let purpose = match first.top() {
            Some(top) => Purpose::Top(self.leaves.leaf(Leaf::Count(members.layout.place(&top.count)))),
            None if has_by => Purpose::By,
            None => Purpose::Total,
        };
        let mut draft = Draft { feeds, ..Draft::new(purpose, scope.place.map(|place| place.0), context) };
        draft.reductions = all.iter().filter_map(|(_, nested)| Reduction::new(nested, &members.layout)).collect();
        if !has_by && matches!(first.outcome, Outcome::Absent | Outcome::Count | Outcome::Fold(_, _, None)) {
            draft.keeper = Some(self.input(&scope.root, context));
        }
        let joins_itself =
            first.by.iter().map(|key| Op::Compare(Operator::Equal).of([key.args[0].clone(), key.args[0].clone()]));
        draft.joins_itself = self.leaves.test(&Vec::from_iter(joins_itself.filter(|_| all.len() > 1)), &members.layout);
        let (collector, _) = self.collector(draft, caption::of_steps(&Vec::from_iter(all.iter().map(|own| own.0))));

        let (at, accumulators) = (chain.columns.len(), &self.joins.collectors[collector as usize].accumulators);
        if has_by {
            chain.add_part(step.id, at, Column::Group { collector, members: members.parts() });
        }
        for ((step, nested), accumulator) in all.iter().zip(0..) {
            let text = step.source.text.clone();
            let part = match accumulators.get(accumulator as usize) {
                None | Some(Accumulator::Absent) => Column::Holds(
                    text,
                    matches!(nested.outcome, Outcome::Present).then_some(Witness::Member(collector)),
                ),
                Some(Accumulator::Best) => {
                    chain.layout.reach(&members.layout, &follow("best_of", collector, column(at)));
                    Column::Best { collector, parts: members.parts(), text }
                }
                Some(own) => {
                    let value = if let Accumulator::Fold(lane, _) | Accumulator::Extreme(lane, ..) = own {
                        Op::Folded(lane.fold, lane.lane)
                    } else {
                        Op::Count(collector, accumulator)
                    };
                    chain.layout.set(step.id, value.of([column(at)]));
                    Column::Value { collector, accumulator, text }
                }
            };
            chain.add_part(step.id, at, part);
        }
        if has_by {
            chain.layout.reach(&members.layout, &follow("first_of", collector, column(at)));
        }
        collector
    }

    /// The chain that holds only the best match in each scope, if an index of its one pattern can lead to that.
    fn best_only(&mut self, scope: &Scope, nested: &Nested, context: Context<'_>) -> Option<Chain> {
        let (rank, mut pattern) = ranked_pattern(nested, context).filter(|_| scope.place.is_some())?;
        let is_near = |link: &Link| link.own.peeled() == rank.value.peeled() && link.is_above() != rank.highest;
        pattern.search.bounds = pattern.search.window().to_vec();
        let has_only_keys = !pattern.search.keys.is_empty() && pattern.search.tests_only_keys();
        let bounds = &mut pattern.search.bounds;
        match bounds.iter().position(is_near).filter(|&at| at == 0 || !bounds[at].other.can_panic()) {
            Some(near) => bounds.swap(0, near),
            None if has_only_keys && !rank.value.can_panic() => {}
            None => return None,
        }
        let mut chain = scope.root.clone();
        self.run(
            &mut chain,
            &[Clause { kind: Kind::Negation(pattern, Sense::Best(rank)), stages: Vec::new() }],
            context,
            None,
        );
        Some(chain)
    }
}

/// The first test after some aggregates, if it compares their values with those of earlier conditions.
fn bound(all: &[(&Step, &Nested)], filters: &[&Step]) -> Option<Link> {
    let is_value = |(_, nested): &&(&Step, &Nested)| matches!(nested.outcome, Outcome::Count | Outcome::Fold(..));
    let own = Vec::from_iter(all.iter().filter(is_value).map(|(step, _)| step.id));
    let (test, first) = (filters.first()?.filter()?.first()?, all[0].0.id);
    Link::between(test, |step| own.contains(&step), |step| step < first).filter(|link| !link.is_key())
}

/// Whether two branches of an `either`, or two matches of one, may give the same facts.
pub fn merges(nested: &Nested, values: &[Vec<Term>]) -> bool {
    let types = Vec::from_iter(nested.branches.iter().map(|steps| types(steps)));
    (0..types.len()).any(|at| {
        !hides_group(&nested.branches[at], &values[at]) && (types[at].is_none() || types[..at].contains(&types[at]))
    })
}

/// The one pattern of a `highest`, `lowest`, `min` or `max` that ranks its facts by their own values.
pub fn ranked_pattern<'a>(nested: &'a Nested, context: Context<'_>) -> Option<(&'a Rank, Pattern<'a>)> {
    let (Outcome::Best(rank, None) | Outcome::Fold(_, _, Some(rank))) = &nested.outcome else { return None };
    let pattern = Pattern::inside(nested, nested.only_pattern()?, context);
    (context.optimised && nested.by.is_empty() && rank.value.steps.iter().eq([&pattern.id])).then_some((rank, pattern))
}

/// What the patterns of a rule read, when that of one aggregate serves all of these.
fn with_shared_reads(body: &Body, all: &[(&Step, &Nested)]) -> Body {
    let mut body = Body { reads: body.reads.clone(), exposed: body.exposed.clone(), ..Body::default() };
    let ids = Vec::from_iter(all.iter().map(|(_, nested)| nested.branches[0][0].id));
    for reads in [&mut body.reads, &mut body.exposed] {
        for other in Vec::from_iter(ids.iter().filter_map(|id| reads.get(id).cloned())) {
            reads.entry(ids[0]).or_default().extend(&other);
        }
    }
    body
}
