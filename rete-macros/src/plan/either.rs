//! Plans `either`: its branches, and the node that unites or merges their matches.

use super::{
    Planner,
    chain::{Chain, follow, right},
    context::Context,
    identity::{hides_group, types},
    scope::Scope,
    table::{Arm, Column, Kind, Leaf, NodeId, Purpose},
};
use crate::check::{Nested, Op, Step, Term};

impl Planner<'_> {
    pub(super) fn either(
        &mut self,
        chain: &mut Chain,
        step: &Step,
        nested: &Nested,
        values: &[Vec<Term>],
        scope: &Scope,
        context: Context<'_>,
    ) {
        let branches: Vec<Chain> = nested.branches.iter().map(|steps| self.branch(scope, steps, context)).collect();
        let types: Vec<_> = nested.branches.iter().map(|steps| types(steps)).collect();
        let is_apart = |at: usize| hides_group(&nested.branches[at], &values[at]);
        let may_repeat = |at: usize| !is_apart(at) && (types[at].is_none() || types[..at].contains(&types[at]));
        let merged = !context.recursive && (0..types.len()).any(may_repeat);
        let mut leaves = |at: usize| {
            let key = if is_apart(at) { Leaf::UniqueKey } else { branches[at].keys(&values[at]) };
            let digest = self.question.is_none().then(|| self.main.leaf(branches[at].digest(&values[at])));
            (self.builder().leaf(key), digest)
        };
        let leaves: Vec<_> = (0..branches.len()).map(|at| merged.then(|| leaves(at))).collect();
        let results = self.builder().cluster(|first| {
            let last = first + branches.len() as NodeId;
            let ends = branches.iter().zip(&leaves).zip(0..).map(|((chain, leaves), branch)| match *leaves {
                Some((key, digest)) => {
                    (Kind::Enrol { group: last, branch, key, digest, parts: chain.parts() }, Some(chain.node))
                }
                None => (Kind::Branch { union: last, branch }, Some(chain.node)),
            });
            let group = Kind::Group { purpose: Purpose::Merge, scoped: scope.address.is_some() };
            ends.chain([(if merged { group } else { Kind::Union }, None)]).collect()
        });
        let scope_of_result =
            if merged { follow("scope_of", right()) } else { Op::Cell(0).of([follow("row_of", right())]) };
        self.rejoin(chain, scope, results, scope_of_result, None);
        let result = chain.widen();
        let port = if merged { follow("first_member", result) } else { result };
        branches.iter().for_each(|branch| chain.layout.reach(&branch.layout, &follow("row_of", port.clone())));
        chain.layout.set(step.id, port);
        let arm = |(at, branch): (usize, &Chain)| Arm { is_apart: is_apart(at), parts: branch.parts() };
        chain.add_column(step, Column::Either { merged, arms: branches.iter().enumerate().map(arm).collect() });
    }
}
