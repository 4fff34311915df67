//! Writes a firing into history.

use alloc::vec::Vec;

use hashbrown::HashMap;

use super::{History, Premise, Proof, Prover, Reason, Scene};
use crate::matcher::{FactRef, Ground};

/// What a firing rests on, taken before its changes are applied.
pub(crate) struct Motive {
    rule: u32,
    premises: Vec<Premise>,
    /// Each fact that it changes, as it was.
    earlier: HashMap<FactRef, Proof>,
}

impl Motive {
    /// Proves what a match is made of, and the facts that its action is about to change.
    pub fn new(
        history: &mut History,
        scene: &mut Scene<'_>,
        rule: u32,
        grounds: &[Ground],
        changed: &[FactRef],
    ) -> Self {
        history.drop_outdated(scene.matcher());
        let mut prover = Prover::recalling(scene, history);
        let premises = prover.premises(grounds);
        let earlier = changed.iter().filter_map(|&fact| Some((fact, prover.prove(fact)?))).collect();
        for (fact, proof) in prover.into_proofs() {
            if !scene.matcher().is_stated(fact) {
                history.inferred.insert(fact, (scene.matcher().basis(fact), proof));
            }
        }
        // If a `Debug` panics before the new proofs are kept, the old ones must not stand in for them.
        changed.iter().for_each(|fact| drop(history.made.remove(fact)));
        Self { rule, premises, earlier }
    }

    /// Keeps the proof of a fact that a firing has inserted or changed.
    pub fn keep(&self, history: &mut History, scene: &Scene<'_>, fact: FactRef) {
        let Some(shown) = scene.fact(fact) else { return };
        let (rule, mut premises) = (scene.rule(self.rule), self.premises.clone());
        let earlier = self.earlier.get(&fact);
        let is_matched =
            premises.iter().any(|each| matches!(each, Premise::Fact(proof) if proof.fact().id == shown.id));
        premises.extend(earlier.filter(|_| !is_matched).cloned().map(Premise::Fact));
        let reason = if earlier.is_some() { Reason::Modified(rule) } else { Reason::Inserted(rule) };
        history.made.insert(fact, (scene.matcher().basis(fact), Proof::new(shown, reason, premises)));
    }
}
