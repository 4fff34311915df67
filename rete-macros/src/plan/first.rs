//! Plans `highest`, `lowest`, `min` and `max` over one pattern, where an ordered index has the best fact first.
//!
//! In `highest(at) over Event { at } if at < now` only the event just before `now` becomes a member, and not
//! every earlier one.

use super::{
    Planner,
    chain::{Chain, Layout, right},
    context::{Context, stages_after},
    split::{Link, Precedence, Search, Split},
    table::Mode,
};
use crate::check::{Nested, Outcome, Rank, Step};

impl Search {
    /// Has the search begin at the best fact, if a bound is where that lies.
    fn start_at_bound(&mut self, Rank { value, highest }: &Rank) -> Option<Precedence> {
        let is_near = |link: &Link| link.own.peeled() == value.peeled() && link.is_above() != *highest;
        let near = self.bounds.iter().position(is_near).filter(|&at| at == 0 || !self.bounds[at].other.can_panic())?;
        self.bounds.swap(0, near);
        Some(Precedence { value: Some(value.clone()), descending: false, youngest_first: *highest })
    }
}

impl Planner<'_> {
    /// The chain that holds, for each row of `root`, only the best match of a nested condition, if there can be one.
    pub(super) fn best_only(&mut self, root: &Chain, nested: &Nested, context: Context<'_>) -> Option<Chain> {
        let (Outcome::Best(rank) | Outcome::Fold(_, _, Some(rank))) = &nested.outcome else { return None };
        let steps: Vec<&Step> = nested.branches[0].iter().collect();
        let (pattern, step) = (nested.only_pattern()?, steps[0]);
        if !self.optimised || !nested.by.is_empty() || self.leads(root) || rank.value.steps.iter().ne([&step.id]) {
            return None;
        }
        let tests = stages_after(&pattern.tests, &steps);
        let mut split = Split::new(&steps, &tests);
        // A rule keeps the members of an unbounded choice in order anyway, but a query would have to find them all.
        let is_unbounded = self.question.is_some() && split.search.bounds.is_empty() && !rank.value.can_panic();
        split.search.order = Some(match is_unbounded {
            true => Precedence { value: Some(rank.value.clone()), descending: rank.highest, youngest_first: false },
            false => split.search.start_at_bound(rank)?,
        });
        let (mut chain, source) = (root.clone(), self.source(pattern, step, &[&split.alpha], context));
        self.probe_source(&mut chain, &steps, source, &split, Mode::First);
        let mut layout = Layout::default();
        layout.set(step.id, right());
        self.builder().network.nodes[chain.node as usize].ranked = Some(layout.place(&rank.value));
        chain.add_fact(step, pattern.ty, source, Mode::First);
        Some(chain)
    }
}
