//! Plans a query as loops in the order written, each over a sorted index of its own.

use std::collections::BTreeSet;

use super::{
    Planner,
    clause::{Pattern, columns},
    probe::{hash_leaf, order_leaves},
    table::{Limit, Look, Query, QueryStep, Sorted},
};
use crate::{
    check::{self, Body, Match, Step, StepId, StepKind, Term, hash_of},
    plan::{
        Leaf, Mode, caption,
        chain::Layout,
        context::{stages, stages_after},
        nested::as_one_join,
        source::tested_fields,
        split::{Search, Split},
    },
};

/// The leaf for some tests, unless there are none.
fn test<'t>(tests: impl IntoIterator<Item = &'t Term>, layout: &Layout) -> Option<Leaf> {
    let tests = Vec::from_iter(tests.into_iter().map(|test| layout.place(test)));
    (!tests.is_empty()).then(|| Leaf::Test(vec![tests]))
}

/// Whether a pattern of a query, or a test of its facts, uses a parameter.
fn has_pattern_with_parameter(steps: &[&Step]) -> bool {
    let joined = steps.iter().skip_while(|step| step.filter().is_some());
    let mut uses = joined.filter(|step| !matches!(step.kind, StepKind::Nested(_))).flat_map(|step| step.dependencies());
    uses.any(|id| steps.iter().all(|step| step.id != id))
}

impl Planner<'_> {
    /// None if it has a construct that only the network matches. `index` is its place in the table of rules.
    pub(super) fn query(&mut self, query: &check::Query<'_>, index: usize) -> Option<Query> {
        let body = query.body.as_ref()?;
        let (all, mut done, mut row, mut steps) = (Vec::from_iter(&body.steps), 0, Vec::new(), Vec::new());
        self.leaves.rule = index as u32;
        while let [step, later @ ..] = &all[done..] {
            let fused = &all[done..][..=later.iter().take_while(|step| step.filter().is_some()).count()];
            let (planned, length) = match &step.kind {
                StepKind::Filter(_) | StepKind::Let(..) => (
                    test(stages(fused).flatten(), &columns(row.iter().copied(), true)).map(QueryStep::Test),
                    fused.len(),
                ),
                StepKind::Match(pattern) => {
                    // One that only a later pattern links to the parameters or to earlier ones would multiply them.
                    let uses = BTreeSet::from_iter(fused.iter().flat_map(|step| step.dependencies()));
                    let is_linked = uses.iter().any(|&id| fused.iter().all(|step| step.id != id));
                    (is_linked || row.is_empty() && !has_pattern_with_parameter(&all)).then_some(())?;
                    let looks = self.looks(body, (fused, pattern), &stages_after(&pattern.tests, fused), &row);
                    row.push(step.id);
                    (Some(QueryStep::Each(pattern.ty, looks)), fused.len())
                }
                StepKind::Nested(nested) => {
                    let ((pattern, mode), inner) = (as_one_join(nested)?, Vec::from_iter(&nested.branches[0]));
                    let tests: Vec<Term> = pattern.tests.iter().chain(stages(&inner).flatten()).cloned().collect();
                    (
                        Some(QueryStep::Any(
                            self.looks(body, (&inner, pattern), &[&tests], &row),
                            mode == Mode::Present,
                        )),
                        1,
                    )
                }
                StepKind::For(..) | StepKind::Timer(..) => return None,
            };
            steps.extend(planned);
            done += length;
        }
        let layout = columns(row, true);
        Some(Query { steps, values: query.variables.iter().map(|variable| layout.place(&variable.term)).collect() })
    }

    /// The searches for one pattern. Each but the last only has to find a fact, before the next one's key is computed.
    fn looks(
        &mut self,
        body: &Body,
        (steps, pattern): (&[&Step], &Match),
        tests: &[&[Term]],
        row: &[StepId],
    ) -> Vec<Look> {
        let (Split { alpha, guards, search, .. }, own) = (Split::new(steps, tests), steps[0].id);
        // Its alpha memory need not hear of fields that only the loop reads.
        let filed =
            Vec::from_iter(search.keys.iter().chain(&search.bounds).map(|link| link.own.clone()).chain(alpha.clone()));
        let mut body =
            Body { steps: Vec::new(), reads: body.reads.clone(), exposed: body.exposed.clone(), specificity: 0 };
        if let Some((reads, filed)) = body.reads.get_mut(&own).zip(tested_fields(&[&filed])) {
            *reads = reads.within(&filed);
        }
        let pattern = Pattern { step: steps[0], ty: pattern.ty, alpha: vec![alpha], search, is_probed: true };
        let alpha = self.alpha(&body, &pattern);
        guards.iter().chain([&pattern.search]).map(|search| self.look(alpha, search, own, row)).collect()
    }

    fn look(&mut self, alpha: u32, search: &Search, own: StepId, row: &[StepId]) -> Look {
        let (entry, layout) = (columns([own], true), columns(row.iter().copied(), true));
        let is_keyed = !search.keys.is_empty();
        let sorted = Sorted {
            alpha,
            key: is_keyed.then(|| self.leaves.leaf(hash_leaf(search.keys.iter().map(|key| &key.own), &entry))),
            pairs: search.keys.iter().filter_map(|key| self.pair(key)).collect(),
            order: search.bounds.first().map(|bound| self.leaves.leaf(order_leaves(&[own], bound, &layout).0)),
            query: self.leaves.rule,
            caption: caption::of_terms(search.keys.iter().chain(search.bounds.first()).map(|link| &link.own), ", "),
        };
        let meaning = hash_of(&(sorted.alpha, sorted.key, &sorted.pairs, sorted.order));
        let index = *self.known.sorted.entry(meaning).or_insert_with(|| {
            self.joins.sorted.push(sorted);
            self.joins.sorted.len() as u32 - 1
        });
        let limit = |is_above: bool| {
            let bound = search.bounds.iter().find(|bound| bound.is_above() == is_above)?;
            Some(Limit { order: order_leaves(&[own], bound, &layout).1, inclusive: bound.is_inclusive() })
        };
        Look {
            index,
            key: is_keyed.then(|| hash_leaf(search.keys.iter().map(|key| &key.other), &layout)),
            limits: [limit(true), limit(false)],
            test: test(search.tests.iter().flatten(), &columns(row.iter().copied().chain([own]), true)),
        }
    }
}
