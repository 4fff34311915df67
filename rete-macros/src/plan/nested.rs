//! Plans the conditions that hold other conditions: those start from a scope, and their results return to its rows.

use super::{
    Planner, caption,
    chain::Chain,
    context::Context,
    scope::Scope,
    table::{Kind, Leaf, LeafId, Mode, NodeId, Probe, UNIT},
};
use crate::check::{Match, Nested, Outcome, Step, StepKind, Term};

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
    /// Extends a chain by the condition that `steps` begin with, and gives how many steps that took. `shared` holds
    /// the scope that one aggregate leaves for the next.
    pub(super) fn nested(
        &mut self,
        chain: &mut Chain,
        steps: &[&Step],
        nested: &Nested,
        shared: &mut Option<Scope>,
        context: Context<'_>,
    ) -> usize {
        let step = steps[0];
        if let Some((pattern, mode)) = as_one_join(nested) {
            self.decide(chain, pattern, &Vec::from_iter(&nested.branches[0]), context, mode);
            if mode == Mode::Present {
                chain.add_exists(step)
            } else {
                chain.add_holds(step)
            }
            return 1;
        }
        self.wants_oldest = false;
        let scope = shared.take().unwrap_or_else(|| self.scope(chain, nested, context));
        if let Outcome::Either(values) = &nested.outcome {
            self.either(chain, step, nested, values, &scope, context);
            return 1;
        }
        let filters = steps[1..].iter().take_while(|step| step.filter().is_some()).count();
        let reduced = self.reduce(chain, &steps[..=filters], nested, &scope, context);
        if let Some(StepKind::Nested(next)) = steps.get(1).map(|step| &step.kind)
            && as_one_join(next).is_none()
            && self.optimised
            && !context.owns_groups
        {
            *shared = self.lasting_scope(chain, &reduced, scope, next);
        }
        1 + filters
    }

    /// Gives each row of the chain the tokens of `results` in its scope that pass a test. The unit takes them as they are.
    pub(super) fn rejoin(
        &mut self,
        chain: &mut Chain,
        scope: &Scope,
        results: NodeId,
        scope_of_result: Term,
        test: Option<LeafId>,
    ) {
        if chain.node == UNIT {
            chain.node = results;
            return;
        }
        let builder = self.builder();
        let key = scope.address.as_ref().map(|_| builder.leaf(Leaf::Address(scope_of_result)));
        let index = builder.node(Kind::Index { key, order: None, same: None, kin: None }, results);
        let key = scope.address.clone().map(|address| builder.leaf(Leaf::Address(address)));
        let probe = Probe { index, has_stand_in: false, outer: false, key, test, range: None };
        chain.node = builder.node(Kind::Join(Mode::Each, vec![probe]), chain.node);
        if test.is_none() {
            builder.caption(chain.node, || caption::RESULTS.to_owned());
        }
    }

    pub(super) fn branch(&mut self, scope: &Scope, steps: &[Step], context: Context<'_>) -> Chain {
        let mut chain = scope.root.clone();
        self.extend(&mut chain, steps, context, Mode::Each);
        chain
    }
}
