//! Plans what tells a `#[once]` rule for how long each `by` group in its matches lasts.
//!
//! A group lasts while it has members and, if it uses outer variables, while the match before it does. So an anchor
//! matches the conditions before it and then its members, and groups those by their facts and the key.

use std::slice;

use super::{
    Anchor, Planner, Purpose,
    chain::{Chain, Context},
    collector::Draft,
    identity::{passes_on, slots},
};
use crate::check::{Nested, Outcome, Step, StepId, StepKind, Term, hash_of};

/// The conditions that a group is formed for.
#[derive(Clone, Default)]
struct Owner<'a> {
    steps: Vec<&'a Step>,
    /// Their slots in the name of a match.
    slots: Vec<u32>,
    /// The conditions that it lies within, and its own.
    levels: Vec<StepId>,
}

impl Planner<'_> {
    /// The anchors of these conditions, each with the key that has yet to be placed in the rule's rows.
    pub(super) fn anchors<'a>(&mut self, steps: &'a [Step], context: Context<'_>) -> Vec<(Anchor, &'a [Term])> {
        let mut found = Vec::new();
        self.find_anchors(steps, Owner::default(), &mut 0, context, &mut found);
        found
    }

    fn find_anchors<'a>(
        &mut self,
        steps: &'a [Step],
        mut owner: Owner<'a>,
        next: &mut u32,
        context: Context<'_>,
        found: &mut Vec<(Anchor, &'a [Term])>,
    ) {
        for step in steps {
            let (slot, end) = (*next, *next + slots(slice::from_ref(step)).len() as u32);
            if let StepKind::Nested(nested) = &step.kind {
                let mut own = if nested.inputs.is_empty() { Owner::default() } else { owner.clone() };
                own.levels.push(step.id);
                found.extend(
                    (!nested.by.is_empty()).then(|| (self.anchor(nested, slot, &own, context), &nested.by[..])),
                );
                *next += u32::from(!nested.by.is_empty() || matches!(nested.outcome, Outcome::Either(_)));
                for branch in nested.branches.iter().filter(|_| passes_on(nested)) {
                    self.find_anchors(branch, own.clone(), next, context, found);
                }
            }
            owner.steps.push(step);
            owner.slots.extend(slot..end);
            *next = end;
        }
    }

    fn anchor(&mut self, nested: &Nested, slot: u32, owner: &Owner<'_>, context: Context<'_>) -> Anchor {
        let mut chain = Chain::default();
        self.extend(&mut chain, owner.steps.iter().copied().chain(&nested.branches[0]), context, None);
        let levels = Vec::from_iter(owner.levels.iter().map(|&step| chain.parts_before(step) as u32));
        let (feeds, purpose) =
            (vec![self.feed(&chain, Some(&nested.by), context)], Purpose::Anchor(levels[levels.len() - 1] as usize));
        // It has to sleep with its own rule.
        let draft =
            Draft { feeds, class: hash_of(&(context.class, self.leaves.rule)), ..Draft::new(purpose, None, context) };
        let (collector, _) = self.collector(draft, super::caption::of_terms(&nested.by, ", "));
        Anchor { slot, owners: owner.slots.clone(), collector, key: 0, levels }
    }
}
