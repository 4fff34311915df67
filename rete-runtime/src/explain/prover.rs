//! Builds proofs from the supports of inferred facts, and from history.

use alloc::{string::ToString, vec, vec::Vec};

use hashbrown::HashMap;

use super::{History, Premise, Proof, Reason, Scene, ShownFact};
use crate::matcher::{FactRef, Ground};

/// Builds proofs of one moment, which share what they have in common.
pub(crate) struct Prover<'a, 'b> {
    scene: &'a mut Scene<'b>,
    history: Option<&'a History>,
    /// Whether the proofs of inferred facts that history holds are known to be still true.
    recalls: bool,
    /// The proof of each fact that was reached, unless it is under way or the fact is a goal.
    built: HashMap<FactRef, Option<Proof>>,
}

enum Task {
    Begin(FactRef),
    /// The premises of this inferred fact are proved.
    Finish(FactRef, Reason, Vec<Ground>),
}

impl<'a, 'b> Prover<'a, 'b> {
    pub fn new(scene: &'a mut Scene<'b>, history: Option<&'a History>) -> Self {
        Self { scene, history, recalls: false, built: HashMap::new() }
    }

    pub(super) fn recalling(scene: &'a mut Scene<'b>, history: &'a History) -> Self {
        Self { recalls: true, ..Self::new(scene, Some(history)) }
    }

    /// The proof of a fact, unless it is a goal.
    pub fn prove(&mut self, root: FactRef) -> Option<Proof> {
        let mut tasks = vec![Task::Begin(root)];
        while let Some(task) = tasks.pop() {
            match task {
                Task::Begin(fact) if self.built.contains_key(&fact) => {}
                Task::Begin(fact) => {
                    let proof = self.begin(fact, &mut tasks);
                    self.built.insert(fact, proof);
                }
                Task::Finish(fact, reason, grounds) => {
                    let premises = self.assemble(&grounds);
                    self.built.insert(fact, self.scene.fact(fact).map(|shown| Proof::new(shown, reason, premises)));
                }
            }
        }
        self.built[&root].clone()
    }

    /// The premises of a match.
    pub(super) fn premises(&mut self, grounds: &[Ground]) -> Vec<Premise> {
        grounds.iter().flat_map(Ground::facts).for_each(|&fact| drop(self.prove(fact)));
        self.assemble(grounds)
    }

    pub(super) fn into_proofs(self) -> Vec<(FactRef, Proof)> {
        self.built.into_iter().filter_map(|(fact, proof)| Some((fact, proof?))).collect()
    }

    /// Gives the proof of a fact that rests on no other, or adds the tasks that lead to it.
    fn begin(&mut self, fact: FactRef, tasks: &mut Vec<Task>) -> Option<Proof> {
        let matcher = self.scene.matcher();
        matcher.public_id(fact)?;
        let history = self.history.filter(|_| self.recalls || matcher.is_stated(fact));
        if let Some(proof) = history.and_then(|history| history.recall(matcher, fact)) {
            return Some(proof.clone());
        }
        let Some((rule, grounds)) = self.scene.grounds_of_inference(fact, usize::MAX) else { return self.stated(fact) };
        let premises: Vec<FactRef> = grounds.iter().flat_map(Ground::facts).copied().collect();
        tasks.push(Task::Finish(fact, Reason::Inferred(self.scene.rule(rule)), grounds));
        tasks.extend(premises.into_iter().map(Task::Begin));
        None
    }

    /// All that is known of a stated fact without history.
    fn stated(&self, fact: FactRef) -> Option<Proof> {
        let (shown, (author, editor)) = (self.scene.fact(fact)?, self.scene.matcher().authors(fact));
        let origin = author.map_or(Reason::Stated, |rule| Reason::Inserted(self.scene.rule(rule)));
        let Some(editor) = editor else { return Some(Proof::new(shown, origin, Vec::new())) };
        let earlier = Proof::new(ShownFact { id: shown.id, text: shown.id.to_string() }, origin, Vec::new());
        Some(Proof::new(shown, Reason::Modified(self.scene.rule(editor)), vec![Premise::Fact(earlier)]))
    }

    fn assemble(&mut self, grounds: &[Ground]) -> Vec<Premise> {
        let (scene, built) = (&mut *self.scene, &self.built);
        let proof = |fact: &FactRef| built[fact].clone();
        let premise = |ground: &Ground| match ground {
            Ground::Fact(fact) => proof(fact).map(Premise::Fact),
            Ground::Cited(fact, text) => proof(fact).map(|whole| {
                let shown = ShownFact { id: whole.fact().id, text: text.clone() };
                Premise::Fact(Proof::new(shown, whole.reason(), whole.premises().to_vec()))
            }),
            Ground::Condition { text, aggregate, facts } => Some(Premise::Condition {
                text,
                value: aggregate.and_then(|aggregate| scene.value(aggregate)),
                facts: facts.iter().filter_map(proof).collect(),
            }),
        };
        let mut premises = Vec::with_capacity(grounds.len());
        premises.extend(grounds.iter().filter_map(premise));
        premises
    }
}
