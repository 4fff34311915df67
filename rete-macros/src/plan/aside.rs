//! Avoids the cross product of patterns written in an unlucky order.
//!
//! In `Customer { id: c }, Product { id: p }, Order { c, p }` nothing links the product to the customer. It is set
//! aside until the order, which bridges the two, has been joined; the order's tests on it move to its join.
//! Likewise a threshold that only an `if` after an aggregate uses waits for that `if`, so that changing it renews no sum.

use super::{
    Planner,
    chain::Chain,
    context::{Context, stages_after},
    split::{Link, Split},
    table::{Mode, NodeId},
};
use crate::check::{Match, Nested, Outcome, Step, StepId, StepKind, Term};

/// A pattern that waits for its bridge.
pub struct Aside<'a> {
    pattern: &'a Match,
    /// The pattern, and the filters on it alone.
    pub steps: Vec<&'a Step>,
    pub bridge: StepId,
    source: NodeId,
}

fn is_among(steps: &[&Step], id: StepId) -> bool {
    steps.iter().any(|step| step.id == id)
}

impl Aside<'_> {
    fn is_used_by(&self, test: &Term) -> bool {
        test.steps.iter().any(|&id| is_among(&self.steps, id))
    }
}

/// Takes the tests that can run while `asides` are still missing.
fn take_ready(tests: &mut Vec<Term>, asides: &[Aside<'_>]) -> Vec<Term> {
    let mut any_waits = false;
    let is_ready = |test: &mut Term| {
        let waits = asides.iter().any(|aside| aside.is_used_by(test)) || any_waits && test.can_panic();
        any_waits |= waits;
        !waits
    };
    tests.extract_if(.., is_ready).collect()
}

/// Whether a pattern links the first of `steps` by equality to one before them all.
fn links(bridge: &Step, pattern: &Match, steps: &[&Step]) -> bool {
    let keys = pattern.tests.iter().filter(|test| !test.can_panic()).filter_map(|test| Link::new(test, &[bridge]));
    let keyed: Vec<_> = keys.filter(Link::is_key).map(|key| key.other.steps.clone()).collect();
    keyed.iter().any(|ids| ids.iter().all(|&id| id == steps[0].id))
        && keyed.iter().any(|ids| ids.iter().all(|&id| !is_among(steps, id)))
}

fn ends_in_aggregate(steps: &[&Step]) -> bool {
    let last = steps.iter().rfind(|step| step.filter().is_none()).map(|step| &step.kind);
    matches!(
        last,
        Some(StepKind::Nested(Nested { outcome: Outcome::Count | Outcome::Fold(..) | Outcome::Best(_), .. }))
    )
}

impl Planner<'_> {
    /// The step that the pattern at the start of `steps` should wait for, and how many steps wait with it.
    fn find_bridge(&self, chain: &Chain, steps: &[&Step]) -> Option<(StepId, usize)> {
        let is_alone = |at: usize| steps[at].dependencies().iter().all(|&id| is_among(&steps[..=at], id));
        let length =
            (0..steps.len()).take_while(|&at| (at == 0 || steps[at].filter().is_some()) && is_alone(at)).count();
        let (own, later) = steps.split_at(length);
        let at = later.iter().position(|step| step.dependencies().iter().any(|&id| is_among(own, id)))?;
        let is_worth_it = match &later[at].kind {
            StepKind::Match(pattern) => !self.leads(chain) && links(later[at], pattern, steps),
            StepKind::Filter(_) => self.question.is_none() && ends_in_aggregate(&later[..at]),
            _ => false,
        };
        is_worth_it.then_some((later[at].id, length))
    }

    /// Sets aside the pattern that `steps` begin with, if that spares a cross product.
    pub(super) fn set_aside<'a>(
        &mut self,
        chain: &mut Chain,
        pattern: &'a Match,
        steps: &[&'a Step],
        context: Context<'_>,
    ) -> Option<Aside<'a>> {
        let (bridge, length) = self.find_bridge(chain, steps).filter(|_| self.optimised && !context.owns_groups)?;
        let steps = &steps[..length];
        let tests = stages_after(&pattern.tests, steps);
        let source = self.source(pattern, steps[0], &tests, context);
        chain.add_conditions_aside(steps, source, bridge);
        Some(Aside { pattern, steps: steps.to_vec(), bridge, source })
    }

    /// Joins the patterns that waited for the first of `steps`, after that if it is a pattern too. The rest are filters.
    pub(super) fn bridge(
        &mut self,
        chain: &mut Chain,
        steps: &[&Step],
        asides: &[Aside<'_>],
        context: Context<'_>,
        mode: Mode,
    ) {
        let mut tests = steps[0].filter().unwrap_or_default().to_vec();
        if let StepKind::Match(pattern) = &steps[0].kind {
            tests.clone_from(&pattern.tests);
            let ready = take_ready(&mut tests, asides);
            let (source, _) = self.join(chain, pattern, &steps[..1], &[&ready], context, Mode::Each);
            chain.add_fact(steps[0], pattern.ty, source, Mode::Each);
        }
        for (at, aside) in asides.iter().enumerate() {
            let later = &asides[at + 1..];
            let (filters, mode) = if later.is_empty() { (&steps[1..], mode) } else { (&[][..], Mode::Each) };
            let ready = take_ready(&mut tests, later);
            let stages = stages_after(&ready, filters);
            let joined = [&aside.steps[..1], filters].concat();
            let split = Split::continued(&joined, &stages);
            self.probe_source(chain, &joined, aside.source, &split, mode);
            chain.add_fact(aside.steps[0], aside.pattern.ty, aside.source, mode);
            if later.is_empty() {
                chain.add_conditions(steps.iter().copied(), split.probed_stage);
            }
        }
    }
}
