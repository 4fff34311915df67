//! Avoids the cross product of patterns written in an unlucky order.
//!
//! In `Customer { id: c }, Product { id: p }, Order { c, p }` nothing links the product to the customer. It is set
//! aside until the order, which bridges the two, has been joined; the order's tests on it move to its join.
//! Likewise a threshold that only an `if` after an aggregate uses waits for that `if`, so that changing it renews no sum.

use super::{
    chain::Context,
    clause::{Item, Pattern, Start, fused, stages},
    split::{Link, Split},
};
use crate::check::{Match, Nested, Outcome, Step, StepId, StepKind, Term};

/// A pattern that waits for its bridge.
pub struct Aside<'a> {
    pattern: &'a Match,
    /// The pattern, and the filters on it alone.
    pub steps: Vec<&'a Step>,
    pub bridge: StepId,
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
        Some(StepKind::Nested(Nested { outcome: Outcome::Count | Outcome::Fold(..) | Outcome::Best(..), .. }))
    )
}

impl<'a> Aside<'a> {
    /// Sets aside the pattern that `steps` begin with, if that spares a cross product. One that `leads` multiplies nothing.
    pub fn new(
        pattern: &'a Match,
        steps: &[&'a Step],
        (start, leads): (Start, bool),
        context: Context<'_>,
    ) -> Option<Self> {
        let is_alone = |at: usize| steps[at].dependencies().iter().all(|&id| is_among(&steps[..=at], id));
        let (own, later) = steps.split_at((0..fused(steps).len()).take_while(|&at| is_alone(at)).count());
        let at = later.iter().position(|step| step.dependencies().iter().any(|&id| is_among(own, id)))?;
        let is_worth_it = match &later[at].kind {
            _ if !context.optimised || start == Start::Query(false) => false,
            StepKind::Match(pattern) => !leads && links(later[at], pattern, steps),
            StepKind::Filter(_) => !matches!(start, Start::Query(_)) && ends_in_aggregate(&later[..at]),
            _ => false,
        };
        is_worth_it.then(|| Self { pattern, steps: own.to_vec(), bridge: later[at].id })
    }
}

/// Joins the patterns that waited for the first of `steps`, after that if it is a pattern too. The rest are filters.
pub fn bridge<'a>(steps: &[&'a Step], asides: Vec<Aside<'a>>, context: Context<'_>) -> Vec<Item<'a>> {
    let (mut tests, mut items) = (steps[0].filter().unwrap_or_default().to_vec(), Vec::new());
    if let StepKind::Match(pattern) = &steps[0].kind {
        tests.clone_from(&pattern.tests);
        let split = Split::of(&steps[..1], &[&take_ready(&mut tests, &asides)], context);
        items.extend(Pattern::new(&steps[..1], pattern.ty, split).joined(vec![None]));
    }
    for (at, aside) in asides.iter().enumerate() {
        let later = &asides[at + 1..];
        let (filters, ready) = (if later.is_empty() { &steps[1..] } else { &[] }, take_ready(&mut tests, later));
        let joined = [&aside.steps[..1], filters].concat();
        let alpha = stages(&aside.pattern.tests, &aside.steps).into_iter().map(Vec::from).collect();
        let pattern = Pattern::new(&joined, aside.pattern.ty, Split::continued(&joined, &stages(&ready, filters)));
        let met = if later.is_empty() { steps.iter().copied().map(Some).collect() } else { vec![None] };
        items.extend(Pattern { alpha, waited: Some((aside.steps.clone(), aside.bridge)), ..pattern }.joined(met));
    }
    items
}
