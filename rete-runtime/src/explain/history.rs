//! Keeps, for each fact that an action inserted or changed, the match as it was when it fired.

use alloc::vec::Vec;

use hashbrown::HashMap;

use super::{Premise, Proof, Prover, Reason, Scene};
use crate::network::{Basis, Footing, Ground, Network};

/// Proofs of facts, by their tokens.
#[derive(Clone, Default)]
pub(crate) struct History {
    /// Of what actions inserted or changed. Each holds the fact's earlier versions too.
    made: Proofs,
    /// Of inferred premises, so that many firings on one long chain prove it once.
    inferred: Proofs,
    /// What `inferred` is true of.
    footing: Footing,
}

type Proofs = HashMap<u32, (Basis, Proof)>;

/// What a firing rests on, taken before its changes are applied.
pub(crate) struct Motive {
    rule: u32,
    premises: Vec<Premise>,
    /// Each fact that it changes, as it was.
    earlier: HashMap<u32, Proof>,
}

impl History {
    pub fn clear(&mut self) {
        *self = Self::default();
    }

    /// Lets go of what was kept of a fact that has just been retracted.
    #[cold]
    pub fn forget(&mut self, network: &Network, fact: u32) {
        self.made.remove(&fact);
        self.drop_outdated(network);
    }

    fn drop_outdated(&mut self, network: &Network) {
        let footing = network.footing();
        if footing != self.footing {
            (self.inferred, self.footing) = (Proofs::default(), footing);
        }
    }

    /// What was kept of a fact, if that is still how it came to be.
    pub(super) fn recall(&self, network: &Network, fact: u32) -> Option<&Proof> {
        let proofs = if network.is_stated(fact) { &self.made } else { &self.inferred };
        proofs.get(&fact).filter(|(basis, _)| *basis == network.basis(fact)).map(|(_, proof)| proof)
    }

    /// Proves what a match is made of, and the facts that its action is about to change.
    pub fn motive(&mut self, scene: &mut Scene<'_>, rule: u32, grounds: &[Ground], changed: &[u32]) -> Motive {
        self.drop_outdated(scene.network);
        let mut prover = Prover::recalling(scene, self);
        let premises = prover.premises(grounds);
        let earlier = changed.iter().filter_map(|&fact| Some((fact, prover.prove(fact)?))).collect();
        for (fact, proof) in prover.into_proofs() {
            if !scene.network.is_stated(fact) {
                self.inferred.insert(fact, (scene.network.basis(fact), proof));
            }
        }
        // If a `Debug` panics before the new proofs are kept, the old ones must not stand in for them.
        changed.iter().for_each(|fact| drop(self.made.remove(fact)));
        Motive { rule, premises, earlier }
    }

    /// Keeps the proof of a fact that a firing has inserted or changed.
    pub fn keep(&mut self, scene: &Scene<'_>, motive: &Motive, fact: u32) {
        let Some(shown) = scene.fact(fact) else { return };
        let (rule, mut premises) = (scene.rule(motive.rule), motive.premises.clone());
        let earlier = motive.earlier.get(&fact);
        let is_matched =
            premises.iter().any(|each| matches!(each, Premise::Fact(proof) if proof.fact().id == shown.id));
        premises.extend(earlier.filter(|_| !is_matched).cloned().map(Premise::Fact));
        let reason = if earlier.is_some() { Reason::Modified(rule) } else { Reason::Inserted(rule) };
        self.made.insert(fact, (scene.network.basis(fact), Proof::new(shown, reason, premises)));
    }
}
