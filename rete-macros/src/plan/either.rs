//! Plans `either`: its branches, and the node that unites or merges their matches.

use super::{
    Planner,
    chain::{Chain, follow, right},
    context::Context,
    identity::{by_place, hides_group, shape, types},
    scope::Scope,
    table::{Arm, Column, Kind, Leaf, NodeId, Purpose},
};
use crate::check::{Nested, Op, Step, Term, hash_of};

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
        let shapes: Vec<_> = nested.branches.iter().map(|steps| shape(steps)).collect();
        let types: Vec<_> = shapes.iter().map(|shape| shape.as_ref().map(types)).collect();
        let is_apart = |at: usize| hides_group(&nested.branches[at], &values[at]);
        let may_repeat = |at: usize| !is_apart(at) && (types[at].is_none() || types[..at].contains(&types[at]));
        let merged = !context.recursive && (0..shapes.len()).any(may_repeat);
        let key_leaf = |at: usize| if is_apart(at) { Leaf::UniqueKey } else { branches[at].keys(&values[at]) };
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
        let arm = |(branch, class): (&Chain, &u64)| Arm {
            class: classes.iter().take_while(|&other| other != class).count() as u32,
            parts: branch.parts(),
        };
        chain.add_column(step, Column::Either { merged, arms: branches.iter().zip(&classes).map(arm).collect() });
    }
}
