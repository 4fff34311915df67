//! Plans the conditions that hold other conditions.
//!
//! The inner conditions start from a *scope*. That is the unit token if they use no outer variable. Otherwise
//! it is a group of the outer rows that agree on those variables, so that all of these share one evaluation.
//! The groups that `#[once]` remembers must outlast changes of those variables, so there each outer match has its own.
//! A join on the scope's address then gives each outer row its results.

use super::{
    Planner,
    builder::fold_number,
    caption,
    chain::{Chain, follow, left, right},
    context::Context,
    identity::{by_place, has_group, hides_group, passes_on, shape, types},
    table::{Arm, Column, Kind, Leaf, Mode, NodeId, Probe, Purpose, Reduction, UNIT},
};
use crate::check::{Fold, Likeness, Match, Nested, Op, Outcome, Rank, Step, Term, hash_of};

/// Where inner conditions start.
struct Scope {
    root: Chain,
    /// The node that puts outer rows into groups, if there are groups.
    enrol: Option<NodeId>,
}

fn keys(terms: &[Term], chain: &Chain) -> Leaf {
    Leaf::Key(terms.iter().map(|term| (chain.layout.place(term), Likeness::Equal)).collect())
}

/// The pattern of a `not` or `exists` that has just one, and the mode of the join that decides it.
pub fn as_one_join(nested: &Nested) -> Option<(&Match, Mode)> {
    let mode = match nested.outcome {
        Outcome::Absent => Mode::Absent,
        Outcome::Present if nested.by.is_empty() => Mode::Present,
        _ => return None,
    };
    Some((nested.only_pattern()?, mode))
}

impl Planner<'_> {
    pub(super) fn nested(&mut self, chain: &mut Chain, step: &Step, nested: &Nested, context: Context<'_>) {
        if let Some((pattern, mode)) = as_one_join(nested) {
            self.decide(chain, pattern, &Vec::from_iter(&nested.branches[0]), context, mode);
            return if mode == Mode::Present { chain.add_exists(step) } else { chain.add_holds(step) };
        }
        self.wants_oldest = false;
        let scope = self.scope(chain, nested, context);
        match &nested.outcome {
            Outcome::Either(values) => self.either(chain, step, nested, values, &scope, context),
            _ => {
                let owns_groups = context.owns_groups && passes_on(nested);
                self.reduce(chain, step, nested, &scope, Context { recursive: false, owns_groups, ..context });
            }
        }
    }

    fn scope(&mut self, chain: &Chain, nested: &Nested, context: Context<'_>) -> Scope {
        // A query's parameters are the same for every row.
        let inputs = nested.inputs.iter().filter(|(term, _)| term.steps.iter().any(|&step| step != 0));
        let inputs: Vec<_> = inputs.map(|(term, likeness)| (chain.layout.place(term), *likeness)).collect();
        let mut root = Chain::unit();
        if chain.node == UNIT || inputs.is_empty() && self.question.is_none() {
            return Scope { root, enrol: None };
        }
        let (purpose, inputs, parts) = match context.owns_groups && has_group(nested) {
            true => (Purpose::Owner, Vec::new(), chain.parts()),
            false => (Purpose::Demand, inputs, Vec::new()),
        };
        let (key, scoped) =
            (self.builder().leaf(Leaf::Key(inputs)), chain.is_scoped && matches!(purpose, Purpose::Owner));
        root.node = self.builder().cluster(|first| {
            vec![
                (Kind::Enrol { group: first + 1, branch: 0, key, parts: parts.clone() }, Some(chain.node)),
                (Kind::Group { purpose, scoped }, None),
            ]
        });
        self.builder().caption(root.node, || caption::of_terms(nested.inputs.iter().map(|(term, _)| term), ", "));
        root.is_scoped = true;
        let group = root.widen();
        root.layout.reach(&chain.layout, &follow("row_of", follow("first_member", group)));
        Scope { enrol: Some(root.node - 1), root }
    }

    /// Gives each row of the chain the tokens of `results` in its scope, as a new column.
    fn rejoin(&mut self, chain: &mut Chain, scope: &Scope, results: NodeId, scope_of_result: Term) -> Term {
        chain.node = if chain.node == UNIT {
            results
        } else {
            let builder = self.builder();
            let key = scope.enrol.map(|_| builder.leaf(Leaf::Address(scope_of_result)));
            let index = builder.node(Kind::Index { key, order: None, same: None }, results);
            let key = scope.enrol.map(|enrol| builder.leaf(Leaf::Address(Op::Enrolled(enrol).of([left()]))));
            let probe = Probe { index, has_stand_in: false, outer: false, key, test: None, range: None };
            let join = builder.node(Kind::Join(Mode::Each, vec![probe]), chain.node);
            builder.caption(join, || "with its results".to_owned());
            join
        };
        chain.widen()
    }

    fn branch(&mut self, scope: &Scope, steps: &[Step], context: Context<'_>) -> Chain {
        let mut chain = scope.root.clone();
        self.extend(&mut chain, steps, context, Mode::Each);
        chain
    }

    fn either(
        &mut self,
        chain: &mut Chain,
        step: &Step,
        nested: &Nested,
        values: &[Vec<Term>],
        scope: &Scope,
        context: Context<'_>,
    ) {
        let branches: Vec<Chain> = nested.branches.iter().map(|steps| self.branch(scope, steps, context)).collect();
        let shapes: Vec<_> = nested.branches.iter().map(|steps| shape(steps)).collect();
        let types: Vec<_> = shapes.iter().map(|shape| shape.as_ref().map(types)).collect();
        let is_apart = |at: usize| hides_group(&nested.branches[at], &values[at]);
        let may_repeat = |at: usize| !is_apart(at) && (types[at].is_none() || types[..at].contains(&types[at]));
        let merged = !context.recursive && (0..shapes.len()).any(may_repeat);
        let key_leaf = |at: usize| if is_apart(at) { Leaf::UniqueKey } else { keys(&values[at], &branches[at]) };
        let key_leaves: Vec<Leaf> = (0..branches.len()).map(key_leaf).collect();
        let class = |at: usize| match &shapes[at] {
            Some(shape) => hash_of(&(&types[at], Vec::from_iter(values[at].iter().map(|each| by_place(each, shape))))),
            None => hash_of(&at),
        };
        let classes: Vec<u64> = (0..branches.len()).map(class).collect();
        let key_leaves: Vec<_> = key_leaves.into_iter().map(|leaf| merged.then(|| self.builder().leaf(leaf))).collect();
        let results = self.builder().cluster(|first| {
            let last = first + branches.len() as NodeId;
            let ends = branches.iter().zip(&key_leaves).zip(0..).map(|((chain, key), branch)| match *key {
                Some(key) => (Kind::Enrol { group: last, branch, key, parts: chain.parts() }, Some(chain.node)),
                None => (Kind::Branch { union: last, branch }, Some(chain.node)),
            });
            let group = Kind::Group { purpose: Purpose::Merge, scoped: scope.enrol.is_some() };
            ends.chain([(if merged { group } else { Kind::Union }, None)]).collect()
        });
        let scope_of_result =
            if merged { follow("scope_of", right()) } else { Op::Cell(0).of([follow("row_of", right())]) };
        let result = self.rejoin(chain, scope, results, scope_of_result);
        let port = if merged { follow("first_member", result) } else { result };
        branches.iter().for_each(|branch| chain.layout.reach(&branch.layout, &follow("row_of", port.clone())));
        chain.layout.set(step.id, port);
        let arm = |(branch, class): (&Chain, &u64)| Arm {
            class: classes.iter().take_while(|&other| other != class).count() as u32,
            parts: branch.parts(),
        };
        chain.add_column(step, Column::Either { merged, arms: branches.iter().zip(&classes).map(arm).collect() });
    }

    fn reduce(&mut self, chain: &mut Chain, step: &Step, nested: &Nested, scope: &Scope, context: Context<'_>) {
        let best = self.best_only(&scope.root, nested, context);
        let members = best.unwrap_or_else(|| self.branch(scope, &nested.branches[0], context));
        let (reduction, results) = self.reduction(nested, scope, &members);
        self.builder().caption(results, || caption::of_steps(&[step]));
        let (is_grouped, owner) = (!nested.by.is_empty(), follow("reduced", right()));
        let result = self.rejoin(chain, scope, results, if is_grouped { follow("scope_of", owner) } else { owner });
        if is_grouped {
            chain.add_column(step, Column::Group(results, members.parts()));
        }
        match reduction {
            Reduction::Absent => chain.add_holds(step),
            Reduction::Present => chain.add_column(step, Column::Exists(step.source.text.clone(), None)),
            Reduction::Best => {
                chain.layout.reach(&members.layout, &follow("row_of", follow("best_member", result.clone())));
                chain.add_column(step, Column::Best(members.parts(), step.source.text.clone()));
            }
            Reduction::Count => chain.layout.set(step.id, Op::Count.of([result.clone()])),
            Reduction::Fold(fold) | Reduction::Extreme(fold) => {
                chain.layout.set(step.id, Op::Folded(fold).of([result.clone()]));
            }
        }
        if matches!(reduction, Reduction::Count | Reduction::Fold(_) | Reduction::Extreme(_)) {
            chain.add_column(step, Column::Value(step.source.text.clone()));
        }
        if is_grouped {
            chain.layout.reach(&members.layout, &follow("row_of", follow("first_member", follow("reduced", result))));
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
        let builder = self.builder();
        let contribution = contribution.map(|leaf| builder.leaf(leaf));
        let rank = rank.map(|Rank { value, highest }| {
            let first = members.layout.place(value);
            let second = first.replace(&left(), &right());
            builder.leaf(Leaf::Rank(if *highest { [second, first] } else { [first, second] }))
        });
        let key = (!nested.by.is_empty()).then(|| builder.leaf(keys(&nested.by, members)));
        let last = builder.cluster(|first| {
            let mut drafts = Vec::new();
            if let Some(key) = key {
                drafts.push((
                    Kind::Enrol { group: first + 1, branch: 0, key, parts: members.parts() },
                    Some(members.node),
                ));
                drafts.push((Kind::Group { purpose: Purpose::By, scoped: scope.enrol.is_some() }, None));
            }
            let (reduce, enrol) = (first + drafts.len() as NodeId + 1, key.map(|_| first));
            drafts
                .push((Kind::Member { reduce, enrol, contribution, rank, parts: members.parts() }, Some(members.node)));
            drafts.push((Kind::Reduce(reduction), Some(key.map_or(scope.root.node, |_| first + 1))));
            drafts
        });
        if key.is_some() {
            builder.caption(last - 2, || caption::of_terms(&nested.by, ", "));
        }
        (reduction, last)
    }
}
