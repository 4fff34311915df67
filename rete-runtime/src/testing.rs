//! Assertions for the tests of a rule set.

use alloc::{format, string::String};

use crate::{
    Engine, RuleId, RuleSet,
    matcher::{Agenda, Extent, Facts},
    plan::Effect,
};

fn times(count: u64) -> String {
    match count {
        1 => "once".into(),
        _ => format!("{count} times"),
    }
}

impl<R: RuleSet> Engine<R> {
    /// How often a rule has fired since the engine was made or reset. `infer` rules and meta-rules never do.
    pub fn times_fired(&self, rule: RuleId<R>) -> u64 {
        self.matcher.firings(rule.index).0
    }

    /// Asserts that a rule has fired this many times since the engine was made or reset.
    ///
    /// # Panics
    /// If it has not, with [`why_not`](Self::why_not) in the message, or if the rule has no action.
    #[track_caller]
    pub fn assert_fired(&mut self, rule: RuleId<R>, expected: u64) {
        let (name, fired) = (rule.name(), self.times_fired(rule));
        let has_action = matches!(self.matcher.plan().rule(rule.index).effect, Effect::Act(_));
        assert!(
            has_action,
            "rule `{name}` has no action, so it never fires; use `assert_inferred` or `coverage` instead"
        );
        if fired != expected {
            let reason = self.reason(rule);
            panic!("expected rule `{name}` to fire {}, but it fired {}\n{reason}", times(expected), times(fired));
        }
    }

    /// Asserts that a rule has not fired since the engine was made or reset.
    ///
    /// # Panics
    /// As for [`assert_fired`](Self::assert_fired).
    #[track_caller]
    pub fn assert_not_fired(&mut self, rule: RuleId<R>) {
        self.assert_fired(rule, 0);
    }

    /// Settles, and asserts that an `infer` rule has concluded a fact since the engine was made or reset.
    ///
    /// # Panics
    /// If it has not, with [`why_not`](Self::why_not) in the message, if it is another kind of rule, or if the engine
    /// cannot settle.
    #[track_caller]
    pub fn assert_inferred(&mut self, rule: RuleId<R>) {
        assert!(self.has_inferred(rule), "expected rule `{rule:?}` to infer, but it has not\n{}", self.reason(rule));
    }

    /// Settles, and asserts that an `infer` rule has concluded nothing since the engine was made or reset.
    ///
    /// # Panics
    /// If it has, and otherwise as for [`assert_inferred`](Self::assert_inferred).
    #[track_caller]
    pub fn assert_not_inferred(&mut self, rule: RuleId<R>) {
        assert!(!self.has_inferred(rule), "expected rule `{rule:?}` not to infer, but it has\n{}", self.reason(rule));
    }

    #[track_caller]
    fn has_inferred(&mut self, rule: RuleId<R>) -> bool {
        let infers = matches!(self.matcher.plan().rule(rule.index).effect, Effect::Infer(_));
        assert!(infers, "rule `{rule:?}` is not an `infer` rule; use `assert_fired` or `coverage` instead");
        self.settle(Extent::Facts).expect("the engine cannot settle");
        self.coverage().contains(rule)
    }

    fn reason(&mut self, rule: RuleId<R>) -> String {
        self.why_not(rule).map_or_else(|error| format!("{error}"), |why| format!("{why}"))
    }
}
