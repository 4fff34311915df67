//! Plans a query as loops in the order written, each over a sorted index of its own.

use std::mem;

use super::{
    ELEMENT_WIDTH, Ingredient, Leaf, Limit, Look, Planner, Query, QueryResult, QueryStep, Question, Reduction, Sorted,
    alpha::tested_fields,
    caption,
    chain::Context,
    clause::{Clause, Item, Kind, Pattern, Sense, Start, items},
    identity::hides_group,
    layout::{Layout, column, left},
    nested::{merges, ranked_pattern},
    probe::{hash_leaf, order_leaves},
    split::{Link, Search},
};
use crate::{
    check::{self, Body, Nested, Op, Outcome, Rank, Step, StepKind, Term, TypeId, hash_of},
    syntax::Answers,
};

/// The one row of a query, which has columns for all its conditions at every depth.
struct Row<'a> {
    layout: Layout,
    width: usize,
    /// The fold of each aggregate so far.
    folds: Vec<u32>,
    /// How many nested conditions there are so far.
    nested: usize,
    /// Whether only the oldest match of the conditions being planned is wanted.
    wants_oldest: bool,
    context: Context<'a>,
}

impl Row<'_> {
    fn widen(&mut self, by: usize) -> usize {
        self.width += by;
        self.width - by
    }
}

/// Whether the order of the matches of some conditions is that of their own facts.
fn is_plain(steps: &[Step]) -> bool {
    steps.iter().all(|step| match &step.kind {
        StepKind::Nested(nested) => nested.by.is_empty() && !super::identity::passes_on(nested),
        kind => !matches!(kind, StepKind::For(..)),
    })
}

/// The type and the column of each fact that these conditions match themselves, in the order written.
fn facts(steps: &[Step], layout: &Layout) -> Vec<(TypeId, u32)> {
    let fact = |step: &Step| {
        if let StepKind::Match(own) = &step.kind { Some((own.ty, layout.column_of(step.id)?)) } else { None }
    };
    steps.iter().filter_map(fact).collect()
}

/// What tells the matches of a branch apart, besides the values that come out of it.
fn identity(steps: &[Step], layout: &Layout) -> Vec<Ingredient> {
    let of_step = |step: &Step| match (&step.kind, layout.place(&Op::Hole(step.id).of([]))) {
        (StepKind::Match(own), place) => vec![Ingredient::Fact(own.ty, place)],
        (StepKind::For(..), place) => vec![Ingredient::Element(place)],
        (StepKind::Nested(Nested { outcome: Outcome::Best(..), branches, .. }), _) => identity(&branches[0], layout),
        (StepKind::Nested(Nested { outcome: Outcome::Either(_), branches, .. }), place) => {
            vec![Ingredient::Branches(place, branches.iter().map(|branch| identity(branch, layout)).collect())]
        }
        _ => Vec::new(),
    };
    steps.iter().flat_map(of_step).collect()
}

impl Planner<'_> {
    /// None if it has errors. `index` is its place in the table of rules.
    pub(super) fn query(&mut self, query: &check::Query<'_>, index: usize) -> Option<Query> {
        self.leaves.rule = index as u32;
        let answer = self.question(
            query.body.as_ref()?,
            query.variables.iter().map(|variable| &variable.term),
            query.written.answers == Answers::First,
        );
        Some(Query {
            answer,
            demands: query.demands.iter().map(|(body, head)| self.question(body, [&head.fact], false)).collect(),
        })
    }

    fn question<'t>(
        &mut self,
        body: &Body,
        values: impl IntoIterator<Item = &'t Term>,
        wants_oldest: bool,
    ) -> Question {
        let context = Context {
            types: &self.model.types,
            body,
            class: 0,
            optimised: self.model.written.optimised,
            infers: false,
            recursive: false,
            may_bar: false,
        };
        let mut row = Row { layout: Layout::default(), width: 0, folds: Vec::new(), nested: 0, wants_oldest, context };
        let steps = self.loops(&body.steps, &mut row);
        let values = values.into_iter().map(|value| row.layout.place(value)).collect();
        Question { steps, values, width: row.width.max(1), folds: row.folds, nested: row.nested }
    }

    fn loops(&mut self, steps: &[Step], row: &mut Row<'_>) -> Vec<QueryStep> {
        let mut loops = Vec::new();
        for item in items(steps, Start::Query(is_plain(steps)), row.context) {
            match item {
                Item::Flat(clause) => loops.extend(self.clause(&clause, row)),
                Item::For(step, elements, tests) => {
                    let at = row.widen(ELEMENT_WIDTH);
                    loops.push(QueryStep::Unroll(at, row.layout.place(elements)));
                    row.layout.set(step.id, Op::Offset(at as u32).of([left()]));
                    loops.extend(Leaf::test(tests, &row.layout).map(QueryStep::Test));
                }
                Item::Nested(all, filters) => {
                    loops.push(self.nested_loops(all[0], row));
                    loops.extend(self.clause(&Clause::filters(&filters), row));
                }
            }
        }
        let facts = facts(steps, &row.layout);
        if facts.iter().map(|&(_, column)| column).is_sorted() { loops } else { vec![QueryStep::Sorted(loops, facts)] }
    }

    fn clause(&mut self, clause: &Clause<'_>, row: &mut Row<'_>) -> Option<QueryStep> {
        Some(match &clause.kind {
            Kind::Filters(tests) => QueryStep::Test(Leaf::test(tests.iter().flatten(), &row.layout)?),
            Kind::Timer(start, end) => {
                let instant = |term| Leaf::Instant(row.layout.place(term));
                QueryStep::During(instant(start), end.map(instant))
            }
            Kind::Pattern(pattern) => {
                let mut looks = self.looks(pattern, None, row);
                if let Some(last) = looks.last_mut().filter(|last| last.limits.iter().any(Option::is_some)) {
                    last.by_age = row.wants_oldest;
                    self.joins.sorted[last.index as usize].by_age |= row.wants_oldest;
                }
                QueryStep::Each(pattern.ty, looks, None)
            }
            Kind::Negation(pattern, sense) => {
                QueryStep::Any(self.looks(pattern, None, row), matches!(sense, Sense::Any))
            }
        })
    }

    fn nested_loops(&mut self, (step, nested): (&Step, &Nested), row: &mut Row<'_>) -> QueryStep {
        // The parameters are the same for every row.
        let inputs = nested.inputs.iter().filter(|(term, _)| term.steps.iter().any(|&step| step != 0));
        let (inputs, start, number) =
            (inputs.map(|(term, likeness)| (row.layout.place(term), *likeness)).collect(), row.width, row.nested);
        row.nested += 1;
        let result = match &nested.outcome {
            Outcome::Either(values) => {
                let (at, merged) = (row.widen(1), merges(nested, values));
                row.layout.set(step.id, column(at));
                let branch = |(steps, values): (&Vec<Step>, &Vec<Term>)| {
                    let loops = self.loops(steps, row);
                    let key = (merged && !hides_group(steps, values))
                        .then(|| (identity(steps, &row.layout), Leaf::key(values, &row.layout)));
                    (loops, key)
                };
                QueryResult::Either(at, nested.branches.iter().zip(values).map(branch).collect())
            }
            _ => {
                let wants_oldest = mem::take(&mut row.wants_oldest);
                let reduction = self.reduction(step, nested, row);
                row.wants_oldest = wants_oldest;
                reduction
            }
        };
        QueryStep::Nested {
            number,
            inputs: (start > 0).then_some(Leaf::Key(inputs)),
            columns: start..row.width,
            result: Box::new(result),
        }
    }

    fn reduction(&mut self, step: &Step, nested: &Nested, row: &mut Row<'_>) -> QueryResult {
        let is_served = |rank: &Rank, link: &Link| link.own.peeled() == rank.value.peeled();
        let ranked = ranked_pattern(nested, row.context).filter(|(rank, Pattern { search, .. })| {
            if search.bounds.is_empty() {
                !rank.value.can_panic()
            } else {
                search.window().iter().all(|link| is_served(rank, link))
            }
        });
        let members = match ranked {
            Some((rank, pattern)) => {
                vec![QueryStep::Each(
                    pattern.ty,
                    self.looks(&pattern, Some(rank), row),
                    Some(Layout::of(pattern.id).place(&rank.value)),
                )]
            }
            None => self.loops(&nested.branches[0], row),
        };
        let by = (!nested.keys().is_empty()).then(|| Leaf::key(nested.keys(), &row.layout));
        let count = nested.top().map(|top| Leaf::Count(row.layout.place(&top.count)));
        let (reduction, mut value) = (Reduction::new(nested, &row.layout), None);
        if let Some(Reduction::Count | Reduction::Fold(..)) = reduction {
            let at = row.widen(1);
            row.folds.extend(if let Some(Reduction::Fold(fold, ..)) = &reduction {
                Some(self.fold_number(fold))
            } else {
                None
            });
            let kept = row
                .folds
                .last()
                .filter(|_| !matches!(reduction, Some(Reduction::Count)))
                .map(|&fold| (row.folds.len() - 1, fold));
            row.layout.set(step.id, kept.map_or(Op::Counted, |(list, fold)| Op::Kept(list, fold)).of([column(at)]));
            value = Some((at, kept));
        }
        QueryResult::Reduce { members, facts: facts(&nested.branches[0], &row.layout), by, reduction, count, value }
    }

    /// The searches for one pattern, which gets a column. Each but the last only has to find a fact, before the next one's
    /// key is computed. With a rank, the last comes to the best fact first.
    fn looks(&mut self, pattern: &Pattern<'_>, rank: Option<&Rank>, row: &mut Row<'_>) -> Vec<Look> {
        let (Pattern { id, search, .. }, Body { reads, exposed, .. }) = (pattern, row.context.body);
        // Its alpha memory need not hear of fields that only the loop reads.
        let filed = search.keys.iter().chain(search.window()).map(|link| &link.own).chain(rank.map(|rank| &rank.value));
        let filed = tested_fields(&[&Vec::from_iter(filed.cloned()), &pattern.alpha.concat()]);
        let reads = reads.get(id).map(|own| (*id, filed.map_or_else(|| own.clone(), |filed| own.within(&filed))));
        let body = Body { reads: reads.into_iter().collect(), exposed: exposed.clone(), ..Body::default() };
        let (alpha, at) = (self.alpha(pattern, Context { body: &body, ..row.context }), row.widen(1));
        row.layout.set(*id, column(at));
        let searches = pattern.guards.iter().map(|guard| (guard, None)).chain([(search, rank)]);
        searches.map(|(search, rank)| self.look((alpha, pattern), search, rank, (at, &row.layout))).collect()
    }

    fn look(
        &mut self,
        (alpha, pattern): (u32, &Pattern<'_>),
        search: &Search,
        rank: Option<&Rank>,
        (at, layout): (usize, &Layout),
    ) -> Look {
        let (entry, is_keyed, descending) =
            (Layout::of(pattern.id), !search.keys.is_empty(), rank.is_some_and(|rank| rank.highest));
        let order = match rank {
            Some(rank) => Some(Leaf::Precedence {
                ty: pattern.ty,
                value: entry.place(&rank.value),
                descending,
                youngest_first: false,
            }),
            None => search.bounds.first().map(|bound| order_leaves(&entry, bound, layout).0),
        };
        let sorted = Sorted {
            alpha,
            key: is_keyed.then(|| self.leaves.leaf(hash_leaf(search.keys.iter().map(|key| &key.own), &entry))),
            pairs: search.keys.iter().filter_map(|key| self.pair(key, &entry, layout)).collect(),
            order: order.map(|order| self.leaves.leaf(order)),
            by_age: false,
            query: self.leaves.rule,
            caption: caption::of_terms(search.keys.iter().chain(search.bounds.first()).map(|link| &link.own), ", "),
        };
        let meaning = hash_of(&(sorted.alpha, sorted.key, &sorted.pairs, sorted.order));
        let index = *self.known.sorted.entry(meaning).or_insert_with(|| {
            self.joins.sorted.push(sorted);
            self.joins.sorted.len() as u32 - 1
        });
        let limit = |is_above: bool| {
            let Some(bound) = search.window().iter().find(|bound| bound.is_above() == is_above) else {
                let nan = rank.filter(|_| !is_above).map(|rank| Leaf::Nan(entry.place(&rank.value)));
                return nan.map(|order| Limit { order, inclusive: false });
            };
            let Leaf::Order(mut order) = order_leaves(&entry, bound, layout).1 else { return None };
            if descending {
                order.values.reverse();
            }
            Some(Limit { order: Leaf::Order(order), inclusive: bound.is_inclusive() })
        };
        Look {
            index,
            column: at,
            key: is_keyed.then(|| hash_leaf(search.keys.iter().map(|key| &key.other), layout)),
            limits: [limit(!descending), limit(descending)],
            by_age: false,
            test: Leaf::test(search.tests.iter().flatten(), layout),
        }
    }
}
