//! Divides a pattern's tests among its alpha memory, its index and its join.
//!
//! Code that can panic never runs ahead of a test written before it. Other tests may, since nothing can tell.

use super::chain::Context;
use crate::{
    check::{Op, Step, StepId, Term},
    syntax::Operator,
};

/// A comparison of a value of the fact with a value of the row.
#[derive(Clone)]
pub struct Link {
    pub own: Term,
    pub other: Term,
    /// With the fact's value on its left.
    pub operator: Operator,
}

/// One search of the facts that pass the alpha memory.
#[derive(Clone, Default)]
pub struct Search {
    pub keys: Vec<Link>,
    /// No more than two: both ends of a window, or one each for two values.
    pub bounds: Vec<Link>,
    /// By stage. They include the keys and bounds, since those only narrow the search.
    pub tests: Vec<Vec<Term>>,
}

#[derive(Default)]
pub struct Split {
    pub alpha: Vec<Term>,
    /// Searches that must each find a fact before the next one's keys are computed.
    pub guards: Vec<Search>,
    pub search: Search,
    /// The last stage that a key or bound comes from.
    pub probed_stage: u32,
}

impl Link {
    /// `later` are the pattern and the conditions fused with it.
    pub fn new(test: &Term, later: &[&Step]) -> Option<Self> {
        Self::between(test, |id| id == later[0].id, |id| later.iter().all(|step| step.id != id))
    }

    /// A test that compares a value of some conditions with one of others.
    pub fn between(test: &Term, is_own: impl Fn(StepId) -> bool, is_other: impl Fn(StepId) -> bool) -> Option<Self> {
        let (&Op::Compare(operator), [a, b]) = (&test.op, &test.args[..]) else { return None };
        let is_of = |term: &Term, is_among: &dyn Fn(StepId) -> bool| {
            !term.steps.is_empty() && term.steps.iter().copied().all(is_among)
        };
        if operator == Operator::NotEqual {
            return None;
        }
        let (own, other, operator) = [(a, b, operator), (b, a, operator.mirrored())]
            .into_iter()
            .find(|(own, other, _)| is_of(own, &is_own) && is_of(other, &is_other))?;
        Some(Self { own: own.clone(), other: other.clone(), operator })
    }

    pub fn is_key(&self) -> bool {
        self.operator == Operator::Equal
    }

    pub fn is_above(&self) -> bool {
        matches!(self.operator, Operator::Greater | Operator::GreaterOrEqual)
    }

    pub fn is_inclusive(&self) -> bool {
        matches!(self.operator, Operator::GreaterOrEqual | Operator::LessOrEqual)
    }
}

fn is_about(term: &Term, step: StepId) -> bool {
    term.steps.iter().all(|&other| other == step)
}

impl Search {
    fn test_count(&self) -> usize {
        self.tests.iter().map(Vec::len).sum()
    }

    /// Whether two facts with one key fit the same rows.
    pub fn tests_only_keys(&self) -> bool {
        self.test_count() == self.keys.len()
    }

    /// Whether two facts with one key differ only in the bounds that they lie within.
    pub fn tests_only_links(&self) -> bool {
        self.test_count() == self.keys.len() + self.bounds.len()
    }

    /// The bounds that one order of the facts can serve.
    pub fn window(&self) -> &[Link] {
        let is_alike = |link: &&Link| link.own.peeled() == self.bounds[0].own.peeled();
        &self.bounds[..self.bounds.iter().take_while(is_alike).count()]
    }

    fn is_closed_by(&self, link: &Link) -> bool {
        let is_safe = !link.other.can_panic() || self.test_count() == self.keys.len() + 1;
        let narrows = |from: &Link| from.own.peeled() != link.own.peeled() || from.is_above() != link.is_above();
        matches!(&self.bounds[..], [from] if narrows(from) && is_safe)
    }
}

impl Split {
    /// Splits the tests of `steps`: a pattern, and the conditions fused with it. Unoptimised, its join makes them all.
    pub fn of(steps: &[&Step], stages: &[&[Term]], context: Context<'_>) -> Self {
        let tests = stages.iter().map(|tests| tests.to_vec()).collect();
        if context.optimised {
            Self::divide(steps, stages, true)
        } else {
            Self { search: Search { tests, ..Search::default() }, ..Self::default() }
        }
    }

    /// Splits tests that come after others, and so cannot go to the alpha memory.
    pub fn continued(steps: &[&Step], stages: &[&[Term]]) -> Self {
        Self::divide(steps, stages, false)
    }

    fn divide(steps: &[&Step], stages: &[&[Term]], begins: bool) -> Self {
        let mut split = Self::default();
        for (tests, stage) in stages.iter().zip(1..) {
            split.search.tests.push(Vec::new());
            for test in *tests {
                let is_first = begins && split.search.test_count() == 0;
                if begins && stage == 1 && is_about(test, steps[0].id) && (is_first || !test.can_panic()) {
                    split.alpha.push(test.clone());
                    continue;
                }
                // A key is computed when its fact comes, and a bound only once there is a row to test that with.
                let leads = |link: &Link| is_first || !link.is_key() && split.search.test_count() == 0;
                let link = Link::new(test, steps).filter(|link| leads(link) || !link.own.can_panic());
                if link.is_some_and(|link| split.narrow(link)) {
                    split.probed_stage = stage;
                }
                split.search.tests[stage as usize - 1].push(test.clone());
            }
        }
        split
    }

    /// Gives whether the index can use the link.
    fn narrow(&mut self, link: Link) -> bool {
        let is_key = link.is_key();
        if !is_key && !self.search.bounds.is_empty() {
            let closes = self.search.is_closed_by(&link);
            self.search.bounds.extend(closes.then_some(link));
            return closes;
        }
        if link.other.can_panic() && self.search.test_count() > 0 {
            self.guards.push(Search { bounds: Vec::new(), ..self.search.clone() });
        }
        if is_key { &mut self.search.keys } else { &mut self.search.bounds }.push(link);
        true
    }
}
