//! Turns conditions into nodes, left to right.

use super::{
    Planner,
    aside::Aside,
    caption,
    chain::Chain,
    context::{Context, stages},
    table::{Kind, Leaf, Mode, UNIT},
};
use crate::check::{Nested, Outcome, Step, StepKind, Term};

/// The steps, with each `exists` replaced by its conditions.
fn without_exists<'a>(steps: impl IntoIterator<Item = &'a Step>) -> Vec<&'a Step> {
    let opened = |step: &'a Step| match &step.kind {
        StepKind::Nested(Nested { outcome: Outcome::Present, branches, .. }) => without_exists(&branches[0]),
        _ => vec![step],
    };
    steps.into_iter().flat_map(opened).collect()
}

impl Planner<'_> {
    /// Extends a chain by these steps. If they end in a join, that has the mode `last`, and this gives `true`.
    pub(super) fn extend<'a>(
        &mut self,
        chain: &mut Chain,
        steps: impl IntoIterator<Item = &'a Step>,
        context: Context<'_>,
        last: Mode,
    ) -> bool {
        let steps = if context.recursive { without_exists(steps) } else { steps.into_iter().collect() };
        let (mut rest, mut ends_in_join) = (&steps[..], false);
        let (mut asides, mut shared) = (Vec::new(), None);
        while let [step, after @ ..] = rest {
            let bridged: Vec<Aside<'_>> =
                asides.extract_if(.., |aside: &mut Aside<'_>| aside.bridge == step.id).collect();
            // A filter that a pattern waits for goes with that pattern's join.
            let is_free = |step: &&&Step| asides.iter().all(|aside| aside.bridge != step.id);
            let free = &rest[..=after.iter().take_while(is_free).count()];
            let filters = free[1..].iter().take_while(|step| step.filter().is_some()).count();
            let (fused, mut length) = (&rest[..=filters], 1);
            let mode = if filters == after.len() { last } else { Mode::Each };
            ends_in_join = !bridged.is_empty();
            match &step.kind {
                _ if !bridged.is_empty() => {
                    self.bridge(chain, fused, &bridged, context, mode);
                    length = fused.len();
                }
                StepKind::Match(pattern) => {
                    if let Some(aside) = self.set_aside(chain, pattern, rest, context) {
                        length = aside.steps.len();
                        asides.push(aside);
                    } else {
                        ends_in_join = self.pattern(chain, pattern, fused, context, mode);
                        length = fused.len();
                    }
                }
                StepKind::Filter(_) | StepKind::Let(..) => {
                    self.filter(chain, stages(fused));
                    chain.add_conditions(fused.iter().copied(), 0);
                    length = fused.len();
                }
                StepKind::For(elements, tests) => self.unroll(chain, step, elements, tests),
                StepKind::Timer(start, end) => {
                    let mut instant = |term| self.builder().leaf(Leaf::Instant(chain.layout.place(term)));
                    let timer = Kind::Timer { start: instant(start), end: end.as_ref().map(instant) };
                    chain.node = self.builder().node(timer, chain.node);
                    chain.add_holds(step);
                    chain.add_conditions([*step], 0);
                }
                StepKind::Nested(nested) => {
                    length = self.nested(chain, free, nested, &mut shared, context);
                    chain.add_conditions(rest[..length].iter().copied(), 0);
                }
            }
            if chain.node != UNIT {
                self.builder().caption(chain.node, || caption::of_steps(&rest[..length]));
            }
            rest = &rest[length..];
        }
        ends_in_join
    }

    fn unroll(&mut self, chain: &mut Chain, step: &Step, elements: &Term, tests: &[Term]) {
        let list = self.builder().leaf(Leaf::Elements(chain.layout.place(elements)));
        chain.node = self.builder().node(Kind::For { list }, chain.node);
        self.builder().caption(chain.node, || caption::of_steps(&[step]));
        chain.add_element(step);
        self.filter(chain, [tests]);
        chain.add_conditions([step], 0);
    }

    fn filter<'a>(&mut self, chain: &mut Chain, stages: impl IntoIterator<Item = &'a [Term]>) {
        if let Some(test) = self.builder().test(stages, &chain.layout) {
            chain.node = self.builder().node(Kind::Filter { test }, chain.node);
        }
    }
}
