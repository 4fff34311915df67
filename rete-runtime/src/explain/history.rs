//! Keeps, for each fact that an action inserted or changed, the match as it was when it fired.

use alloc::vec::Vec;

use hashbrown::HashMap;

use super::{Premise, Proof, Prover, Reason, Scene};
use crate::network::{Basis, Ground, Network};

/// A proof for each fact, by its token. Tokens are reused, so this grows only as working memory does.
///
/// Inferred premises are kept too, so that many firings on one long chain prove it once.
#[derive(Clone, Default)]
pub(crate) struct History(HashMap<u32, (Basis, Proof)>);

/// What a firing rests on, taken before its changes are applied.
pub(crate) struct Motive {
    rule: u32,
    premises: Vec<Premise>,
    /// Each fact that it changes, as it was.
    earlier: HashMap<u32, Proof>,
}

impl History {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// What was kept of a fact, if that is still how it came to be.
    pub(super) fn recall(&self, network: &Network, fact: u32) -> Option<&Proof> {
        self.0.get(&fact).filter(|(basis, _)| *basis == network.basis(fact)).map(|(_, proof)| proof)
    }

    /// Proves what a match is made of, and the facts that its action is about to change.
    pub fn motive(&mut self, scene: &mut Scene<'_>, rule: u32, grounds: &[Ground], changed: &[u32]) -> Motive {
        let mut prover = Prover::recalling(scene, self);
        let premises = prover.premises(grounds);
        let earlier = changed.iter().filter_map(|&fact| Some((fact, prover.prove(fact)?))).collect();
        for (fact, proof) in prover.into_proofs() {
            if !scene.network.is_stated(fact) {
                self.0.insert(fact, (scene.network.basis(fact), proof));
            }
        }
        // If a `Debug` panics before the new proofs are kept, the old ones must not stand in for them.
        changed.iter().for_each(|fact| drop(self.0.remove(fact)));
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
        self.0.insert(fact, (scene.network.basis(fact), Proof::new(shown, reason, premises)));
    }
}
