//! `?` in conditions, saliences and heads, as a rewrite.
//!
//! A test that meets an error does not hold. For each such test a hidden rule has the conditions before it and its
//! failure, and infers a hidden fact that holds the error.

use std::mem;

use super::{
    backward::prefixes,
    model::{Body, Head, Step, StepKind},
    scope::Scope,
    term::{Op, StepId, Term},
    types::Types,
};
use crate::syntax::Source;

/// The values that have to be computed before a condition, to see that they do not fail.
#[derive(Default)]
pub struct Attempts {
    step: StepId,
    tests: Vec<Term>,
}

/// A test that does not hold where a value cannot be computed.
pub fn computes(value: &Term) -> Term {
    Op::Tried.of([Op::Computes.of([value.clone()])])
}

impl Step {
    /// Has each of its tests that can fail count as false where it does.
    pub fn tried(mut self) -> Self {
        for test in self.tests_mut().into_iter().flatten().filter(|test| test.can_fail()) {
            *test = Op::Tried.of([test.clone()]);
        }
        self
    }

    /// Whether it was not written, and only tries the values of what follows.
    pub fn is_attempt(&self) -> bool {
        let is_value = |test: &Term| matches!(test.op, Op::Tried) && matches!(test.args[0].op, Op::Computes);
        matches!(&self.kind, StepKind::Filter(tests) if tests.first().is_some_and(is_value))
    }

    fn tests_mut(&mut self) -> Option<&mut Vec<Term>> {
        match &mut self.kind {
            StepKind::Match(pattern) => Some(&mut pattern.tests),
            StepKind::Filter(tests) | StepKind::Let(_, tests) | StepKind::For(_, tests) => Some(tests),
            StepKind::Timer(..) | StepKind::Nested(_) => None,
        }
    }
}

impl Scope<'_> {
    /// Does some work, and adds a step that tries the values which that has [secured](Self::secured), if there are any.
    pub fn securing<T>(
        &mut self,
        steps: &mut Vec<Step>,
        source: impl Fn() -> Source,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let own = Attempts { step: self.new_step(), tests: Vec::new() };
        let outer = mem::replace(&mut self.attempts, own);
        let result = work(self);
        let Attempts { step: id, tests } = mem::replace(&mut self.attempts, outer);
        steps.extend((!tests.is_empty()).then(|| Step { id, kind: StepKind::Filter(tests), source: source() }));
        result
    }

    /// The value, which exists only where it does not fail.
    pub fn secured(&mut self, value: Term) -> Term {
        if !value.can_fail() {
            return value;
        }
        self.attempts.tests.push(computes(&value));
        Op::After(self.attempts.step).of([value])
    }
}

/// For each test that can fail, the conditions under which it does and the fact that they lead to.
pub fn failures(body: &Body, types: &mut Types) -> Vec<(Body, Head)> {
    let mut found = Vec::new();
    prefixes(body, &mut |before, step| {
        let mut step = step.clone();
        let tests = step.tests_mut().map(mem::take).unwrap_or_default();
        for (at, test) in tests.iter().enumerate().filter(|(_, test)| matches!(test.op, Op::Tried)) {
            let (mut body, mut step, ty) = (before(), step.clone(), types.failure());
            step.tests_mut()
                .into_iter()
                .for_each(|own| own.extend(tests[..at].iter().cloned().chain([Op::Fails.of(&test.args[..])])));
            body.steps.push(step);
            found.push((
                body,
                Head { ty, fact: Op::Failure.of(&test.args[..]), constants: Vec::new(), copies: Vec::new() },
            ));
        }
    });
    found
}
