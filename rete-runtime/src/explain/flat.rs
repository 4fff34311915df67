//! Serialises a proof as a list of steps that refer to each other by number, so that its depth does not matter.

use alloc::vec::Vec;

use hashbrown::HashMap;
use serde::{Serialize, Serializer};

use super::{Premise, Proof, Reason, ShownFact, ShownRule};

#[derive(Serialize)]
#[serde(rename = "Proof")]
struct FlatProof<'a> {
    steps: Vec<FlatStep<'a>>,
}

#[derive(Serialize)]
struct FlatStep<'a> {
    fact: &'a ShownFact,
    reason: &'static str,
    rule: Option<ShownRule>,
    premises: Vec<FlatPremise<'a>>,
}

#[derive(Serialize)]
struct FlatPremise<'a> {
    condition: Option<&'static str>,
    value: Option<&'a str>,
    steps: Vec<usize>,
}

impl Serialize for Proof {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let proofs = Vec::from_iter(self.steps());
        let numbers: HashMap<usize, usize> = proofs.iter().map(|proof| proof.address()).zip(0..).collect();
        let steps = proofs.iter().map(|proof| {
            let premises = proof.premises().iter().map(|premise| {
                let steps = premise.facts().iter().map(|fact| numbers[&fact.address()]).collect();
                match premise {
                    Premise::Fact(_) => FlatPremise { condition: None, value: None, steps },
                    Premise::Condition { text, value, .. } => {
                        FlatPremise { condition: Some(text), value: value.as_deref(), steps }
                    }
                }
            });
            let (reason, rule) = match proof.reason() {
                Reason::Stated => ("stated", None),
                Reason::Inferred(rule) => ("inferred", Some(rule)),
                Reason::Inserted(rule) => ("inserted", Some(rule)),
                Reason::Modified(rule) => ("modified", Some(rule)),
            };
            FlatStep { fact: proof.fact(), reason, rule, premises: premises.collect() }
        });
        FlatProof { steps: steps.collect() }.serialize(serializer)
    }
}
