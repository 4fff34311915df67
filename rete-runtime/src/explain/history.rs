//! Holds, for each fact that an action inserted or changed, the match as it was when it fired.

use hashbrown::HashMap;

use super::Proof;
use crate::matcher::{Basis, FactRef, Footing, Matcher};

/// Proofs of facts, by their places.
#[derive(Clone, Default)]
pub(crate) struct History {
    /// Of what actions inserted or changed. Each holds the fact's earlier versions too.
    pub(super) made: Proofs,
    /// Of inferred premises, so that many firings on one long chain prove it once.
    pub(super) inferred: Proofs,
    /// What `inferred` is true of.
    footing: Footing,
}

type Proofs = HashMap<FactRef, (Basis, Proof)>;

impl History {
    pub fn clear(&mut self) {
        *self = Self::default();
    }

    /// Lets go of what was kept of a fact that has just been retracted.
    #[cold]
    pub fn forget(&mut self, matcher: &dyn Matcher, fact: FactRef) {
        self.made.remove(&fact);
        self.drop_outdated(matcher);
    }

    pub(super) fn drop_outdated(&mut self, matcher: &dyn Matcher) {
        let footing = matcher.footing();
        if footing != self.footing {
            (self.inferred, self.footing) = (Proofs::default(), footing);
        }
    }

    /// What was kept of a fact, if that is still how it came to be.
    pub(super) fn recall(&self, matcher: &dyn Matcher, fact: FactRef) -> Option<&Proof> {
        let proofs = if matcher.is_stated(fact) { &self.made } else { &self.inferred };
        proofs.get(&fact).filter(|(basis, _)| *basis == matcher.basis(fact)).map(|(_, proof)| proof)
    }
}
