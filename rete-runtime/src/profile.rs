//! What each rule costs. Needs the `profile` feature.

use alloc::{vec, vec::Vec};
use core::{cmp::Reverse, fmt};

use crate::{
    Engine, RuleSet,
    matcher::{Count, Matcher},
};

/// What each rule cost during one [`Engine::profile`]. It prints as a table.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Profile {
    /// The rules, those with the most tokens and tests first.
    pub rules: Vec<RuleCost>,
}

/// What one rule cost. Work that rules share counts in full for each of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "record", derive(serde::Serialize))]
pub struct RuleCost {
    /// The rule's name.
    pub rule: &'static str,
    /// The partial and complete matches that were made.
    pub tokens: u64,
    /// The facts and matches that were tried against a pattern or an `if`, paired in a join or counted into an aggregate.
    pub tests: u64,
    /// How often its action ran; for an `infer` rule, how often it derived its heads.
    pub firings: u64,
}

impl<R: RuleSet> Engine<R> {
    /// Calls `work`, and gives its result with what each rule cost meanwhile, as in `engine.profile(Engine::run)`.
    ///
    /// Matching is lazy, so facts inserted just before are counted too. Queries and forks are not.
    pub fn profile<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, Profile) {
        let gauge = Gauge::start(&mut self.matcher);
        let result = work(self);
        (result, gauge.stop(&mut self.matcher))
    }
}

/// The counts at the start of a profile. Profiles may overlap.
pub(crate) struct Gauge(Vec<[u64; 3]>);

impl Gauge {
    pub fn start(matcher: &mut dyn Matcher) -> Self {
        if matcher.meter().gauges == 0 {
            let last = matcher.counters().into_iter().flat_map(|(_, counters)| counters).max();
            matcher.meter().counts = vec![[0; 3]; last.map_or(0, |last| last as usize + 1)];
        }
        matcher.meter().gauges += 1;
        Self(matcher.meter().counts.clone())
    }

    pub fn stop(self, matcher: &mut dyn Matcher) -> Profile {
        let (plan, counters, meter) = (matcher.plan(), matcher.counters(), matcher.meter());
        let since = |counter: u32, count: Count| {
            let of = |counts: &[[u64; 3]]| counts.get(counter as usize).map_or(0, |counts| counts[count as usize]);
            of(&meter.counts).saturating_sub(of(&self.0))
        };
        let cost = |(rule, counters): (u32, Vec<u32>)| {
            let (rule, total) =
                (plan.rule(rule).name, |count| counters.iter().map(|&counter| since(counter, count)).sum());
            RuleCost { rule, tokens: total(Count::Tokens), tests: total(Count::Tests), firings: total(Count::Firings) }
        };
        let mut rules: Vec<RuleCost> = counters.into_iter().map(cost).collect();
        rules.sort_by_key(|cost| Reverse(cost.tokens + cost.tests));
        meter.gauges = meter.gauges.saturating_sub(1);
        if meter.gauges == 0 {
            meter.counts = Vec::new();
        }
        Profile { rules }
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.rules.iter().map(|cost| cost.rule.chars().count()).fold("rule".len(), usize::max);
        write!(f, "{:<width$} {:>12} {:>12} {:>12}", "rule", "tokens", "tests", "firings")?;
        self.rules.iter().try_for_each(|RuleCost { rule, tokens, tests, firings }| {
            write!(f, "\n{rule:<width$} {tokens:>12} {tests:>12} {firings:>12}")
        })
    }
}
