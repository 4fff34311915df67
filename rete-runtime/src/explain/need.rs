//! What a rule with `need` is about to fetch an answer for.

use alloc::{format, vec::Vec};
use core::fmt;

use super::{Scene, ShownFact, ShownRule, tree::branch, write_list};
use crate::matcher::{Candidate, FactRef, Ground};

/// A rule with `need` that is about to fire, and the chain of rules that wait for its answer.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Need {
    /// The rule with `need`.
    pub rule: ShownRule,
    /// A rule that asks for the answer, then one that asks for what that infers, and so on.
    pub askers: Vec<Asker>,
}

/// A rule that has got as far as a pattern on a backward type.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Asker {
    /// The rule.
    pub rule: ShownRule,
    /// The facts that its earlier conditions match.
    pub facts: Vec<ShownFact>,
}

impl Need {
    pub(crate) fn new(scene: &mut Scene<'_>, waiting: Candidate) -> Self {
        let (mut grounds, mut askers) = (scene.grounds_of_match(waiting, usize::MAX), Vec::new());
        let goal = |scene: &Scene<'_>, grounds: &[Ground]| {
            facts(grounds).copied().find(|&fact| scene.matcher().public_id(fact).is_none())
        };
        while let Some((rule, earlier)) =
            goal(scene, &grounds).and_then(|goal| scene.grounds_of_inference(goal, usize::MAX))
        {
            let facts = facts(&earlier).filter_map(|&fact| scene.fact(fact)).collect();
            askers.push(Asker { rule: scene.rule(rule), facts });
            grounds = earlier;
        }
        Self { rule: scene.rule(waiting.rule), askers }
    }
}

fn facts(grounds: &[Ground]) -> impl Iterator<Item = &FactRef> {
    grounds.iter().flat_map(Ground::facts)
}

impl fmt::Display for Need {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} needs an answer", self.rule)?;
        for (index, Asker { rule, facts }) in self.askers.iter().enumerate() {
            let (head, below) = branch(index + 1 == self.askers.len());
            write!(f, "\n{head}{} {rule}", if index == 0 { "for" } else { "and that for" })?;
            write_list(f, below, facts.iter().map(|fact| format!("given {fact}")))?;
        }
        Ok(())
    }
}

impl fmt::Debug for Need {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
