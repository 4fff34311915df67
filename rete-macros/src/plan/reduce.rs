//! Plans the conditions that reduce many matches to one result: aggregates, `highest`, nested `not` and `exists`.

use std::collections::HashSet;

use super::{
    Planner,
    builder::fold_number,
    caption,
    chain::{Chain, Layout, follow, left, right},
    context::{Context, stages_after},
    identity::passes_on,
    scope::Scope,
    table::{Column, Kind, Leaf, LeafId, NodeId, Purpose, Reduction, UNIT},
};
use crate::{
    check::{Likeness, Nested, Op, Outcome, Rank, Step, Term},
    syntax::{Fold, Standard},
};

/// The nodes that reduce the matches of one condition.
pub struct Reduced<'a> {
    step: &'a Step,
    nested: &'a Nested,
    members: Chain,
    reduction: Reduction,
    /// The `Reduce` node.
    node: NodeId,
    /// Whether it is evaluated only where a row asks for it.
    is_demanded: bool,
}

/// The `Group` node of a `by`, which only the `Member` node parts from its `Reduce`.
fn groups_before(reduce: NodeId) -> NodeId {
    reduce - 2
}

impl Reduced<'_> {
    /// The groups of its `by`.
    fn groups(&self) -> Chain {
        Chain::of_groups(groups_before(self.node), &self.members)
    }

    /// Fills the holes that the reduction at `result` does.
    fn reveal(&self, layout: &mut Layout, result: Term) {
        match self.reduction {
            Reduction::Absent | Reduction::Present => {}
            Reduction::Best => {
                layout.reach(&self.members.layout, &follow("row_of", follow("best_member", result.clone())))
            }
            Reduction::Count => layout.set(self.step.id, Op::Count.of([result.clone()])),
            Reduction::Fold(fold) | Reduction::Extreme(fold) => {
                layout.set(self.step.id, Op::Folded(fold).of([result.clone()]))
            }
        }
        if !self.nested.by.is_empty() {
            layout.reach(&self.members.layout, &follow("row_of", follow("first_member", follow("reduced", result))));
        }
    }

    /// Takes in the reduction that the chain's last node adds to its rows.
    fn add_to(&self, chain: &mut Chain) {
        let (step, text, result) = (self.step, self.step.source.text.clone(), chain.widen());
        self.reveal(&mut chain.layout, result);
        if !self.nested.by.is_empty() {
            chain.add_column(step, Column::Group(self.node, self.members.parts()));
        }
        match self.reduction {
            Reduction::Absent => chain.add_holds(step),
            Reduction::Present => chain.add_column(step, Column::Exists(text, None)),
            Reduction::Best => chain.add_column(step, Column::Best(self.members.parts(), text)),
            Reduction::Count | Reduction::Fold(_) | Reduction::Extreme(_) => {
                chain.add_column(step, Column::Value(text))
            }
        }
    }

    /// Whether every scope or group has a result, so that what comes next cannot depend on there being one.
    fn always_holds(&self) -> bool {
        matches!(
            self.nested.outcome,
            Outcome::Count | Outcome::Fold(Fold::Standard(Standard::Sum | Standard::Collect, _), ..)
        )
    }

    /// Whether a condition asks only for what equals the keys of its `by`.
    fn groups_as(&self, next: &Nested) -> bool {
        let keys: HashSet<_> = self.nested.by.iter().map(|key| (&key.args[0], Likeness::Joined)).collect();
        !keys.is_empty() && keys == next.inputs.iter().map(|(term, likeness)| (term, *likeness)).collect()
    }
}

impl Planner<'_> {
    /// Extends a chain by the condition that `steps` begin with. The rest of them are filters.
    pub(super) fn reduce<'a>(
        &mut self,
        chain: &mut Chain,
        steps: &[&'a Step],
        nested: &'a Nested,
        scope: &Scope,
        context: Context<'_>,
    ) -> Reduced<'a> {
        let context = Context { recursive: false, owns_groups: context.owns_groups && passes_on(nested), ..context };
        let best = self.best_only(&scope.root, nested, context);
        let members = best.unwrap_or_else(|| self.branch(scope, &nested.branches[0], context));
        let (reduction, node) = self.reduction(nested, scope, &members);
        self.builder().caption(node, || caption::of_steps(&steps[..1]));
        let is_demanded = chain.node == UNIT || scope.address.is_some();
        let reduced = Reduced { step: steps[0], nested, members, reduction, node, is_demanded };
        let (filters, own_group) = (&steps[1..], Some(Op::Cell(0).of([left()])));
        if nested.by.is_empty() {
            chain.node = self.attach(chain, &reduced, scope.address.clone(), filters);
        } else if chain.node == UNIT {
            chain.node = self.attach(&reduced.groups(), &reduced, own_group, filters);
            chain.widen();
        } else {
            let results = self.attach(&reduced.groups(), &reduced, own_group, &[]);
            let test = self.test_of_result(chain, &reduced, filters);
            self.rejoin(chain, scope, results, follow("scope_of", follow("reduced", right())), test);
        }
        reduced.add_to(chain);
        reduced
    }

    /// The leaf that tests a row of `chain` with a result at `Right`.
    fn test_of_result(&mut self, chain: &Chain, reduced: &Reduced<'_>, filters: &[&Step]) -> Option<LeafId> {
        let mut layout = chain.layout.clone();
        reduced.reveal(&mut layout, right());
        self.builder().test(stages_after(&[], filters), &layout)
    }

    /// Adds the node that gives each row of `chain` the result in its scope, if that passes the filters.
    fn attach(&mut self, chain: &Chain, reduced: &Reduced<'_>, scope: Option<Term>, filters: &[&Step]) -> NodeId {
        let (test, builder) = (self.test_of_result(chain, reduced, filters), self.builder());
        let scope = scope.map(|scope| builder.leaf(Leaf::Address(scope)));
        let node = builder.node(Kind::Attach { reduce: reduced.node, scope, test }, chain.node);
        builder.caption(node, || if test.is_some() { caption::of_steps(filters) } else { caption::RESULTS.to_owned() });
        node
    }

    /// A scope for the condition right after an aggregate that lasts through changes of that aggregate's value.
    pub(super) fn lasting_scope(
        &mut self,
        chain: &Chain,
        reduced: &Reduced<'_>,
        scope: Scope,
        next: &Nested,
    ) -> Option<Scope> {
        let result = Op::Cell(chain.width - 1).of([left()]);
        if !reduced.always_holds() {
            None
        } else if reduced.is_demanded && reduced.groups_as(next) {
            Some(self.demand(&reduced.groups(), follow("row_of", result), next))
        } else {
            let asks_the_same = HashSet::<_>::from_iter(&reduced.nested.inputs) == HashSet::from_iter(&next.inputs);
            let address = scope.address.filter(|_| asks_the_same && reduced.nested.by.is_empty());
            address.map(|_| Scope { root: scope.root, address: Some(follow("reduced", result)) })
        }
    }

    /// Adds the nodes that reduce the rows of `members`, and gives the last.
    fn reduction(&mut self, nested: &Nested, scope: &Scope, members: &Chain) -> (Reduction, NodeId) {
        let (reduction, contribution, rank) = match &nested.outcome {
            Outcome::Absent => (Reduction::Absent, None, None),
            Outcome::Present => (Reduction::Present, None, None),
            Outcome::Count => (Reduction::Count, None, None),
            Outcome::Best(rank) => (Reduction::Best, None, Some(rank)),
            Outcome::Fold(kind, value, rank) => {
                let (fold, value) = (fold_number(&mut self.folds, kind), members.layout.place(value));
                let contribution = Leaf::Contribution { fold, value, averaged: matches!(kind, Fold::Mean) };
                let reduction = if rank.is_some() { Reduction::Extreme(fold) } else { Reduction::Fold(fold) };
                (reduction, Some(contribution), rank.as_ref())
            }
            Outcome::Either(_) => unreachable!("branches are united, not reduced"),
        };
        let lasts = self.question.is_none();
        let builder = self.builder();
        let contribution = contribution.map(|leaf| builder.leaf(leaf));
        let rank = rank.map(|Rank { value, highest }| {
            let first = members.layout.place(value);
            let second = first.replace(&left(), &right());
            builder.leaf(Leaf::Rank(if *highest { [second, first] } else { [first, second] }))
        });
        let key = (!nested.by.is_empty()).then(|| builder.leaf(members.keys(&nested.by)));
        let digest = (key.is_some() && lasts).then(|| builder.leaf(members.digest(&nested.by)));
        let last = builder.cluster(|first| {
            let mut drafts = Vec::new();
            if let Some(key) = key {
                drafts.push((
                    Kind::Enrol { group: first + 1, branch: 0, key, digest, parts: members.parts() },
                    Some(members.node),
                ));
                drafts.push((Kind::Group { purpose: Purpose::By, scoped: scope.address.is_some() }, None));
            }
            let (reduce, enrol) = (first + drafts.len() as NodeId + 1, key.map(|_| first));
            drafts
                .push((Kind::Member { reduce, enrol, contribution, rank, parts: members.parts() }, Some(members.node)));
            drafts.push((Kind::Reduce(reduction), Some(key.map_or(scope.root.node, |_| first + 1))));
            drafts
        });
        if key.is_some() {
            builder.caption(groups_before(last), || caption::of_terms(&nested.by, ", "));
        }
        (reduction, last)
    }
}
