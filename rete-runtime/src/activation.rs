//! A match on the agenda, as users see it.

use alloc::vec::Vec;
use core::fmt;

use crate::{
    FactId,
    matcher::{Candidate, Matcher},
};

/// A match that has not fired. It means the same to the engine that listed it and to its clones.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Activation {
    pub(crate) index: u32,
    rule: &'static str,
    facts: Vec<FactId>,
    /// Its place in the order of its rule's matches.
    pub(crate) key: Vec<u32>,
}

impl Activation {
    pub(crate) fn new(matcher: &dyn Matcher, of: Candidate) -> Self {
        let rule = matcher.plan().rule(of.rule);
        let facts = matcher.matched_facts(of).into_iter().filter_map(|fact| matcher.public_id(fact)).collect();
        let key = matcher.key(of);
        Self { index: of.rule, rule: rule.name, facts, key }
    }

    /// The rule's name.
    #[must_use]
    pub fn rule(&self) -> &'static str {
        self.rule
    }

    /// The facts that it matched, in the order of their patterns.
    #[must_use]
    pub fn facts(&self) -> &[FactId] {
        &self.facts
    }
}

impl fmt::Display for Activation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {:?}", self.rule, self.facts)
    }
}

impl fmt::Debug for Activation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
