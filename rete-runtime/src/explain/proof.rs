//! Why a fact is there. A proof can be a million deep, so nothing here recurses.

use alloc::{collections::VecDeque, string::String, sync::Arc, vec, vec::Vec};
use core::{fmt, iter, mem, slice};

use hashbrown::{HashMap, HashSet};

use super::{
    Line, ShownFact, ShownRule,
    tree::{abridge, branch},
};

/// A fact, the reason for it, and the proofs of what that reason rests on.
///
/// It is finite, and a fact that it uses twice is there once. A clone is cheap.
#[derive(Clone)]
pub struct Proof(Arc<Step>);

struct Step {
    fact: ShownFact,
    reason: Reason,
    premises: Vec<Premise>,
}

/// How a fact came to be as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// The program inserted it, or gave it its value.
    Stated,
    /// This `infer` rule concludes it. Others may too.
    Inferred(ShownRule),
    /// This rule's action inserted it. The premises are known if history was on.
    Inserted(ShownRule),
    /// This rule's action was the last to change it. The fact as it was before is among the premises.
    Modified(ShownRule),
}

/// One thing that a rule matched.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Premise {
    /// A fact.
    Fact(Proof),
    /// A condition that matches no one fact: an absence, an aggregate, a choice, an `exists` or a time.
    Condition {
        /// The condition as written.
        text: &'static str,
        /// What `Debug` printed for an aggregate's value.
        value: Option<String>,
        /// The facts that were aggregated or chosen, or those of one match that bears out an `exists`.
        facts: Vec<Proof>,
    },
}

impl Premise {
    /// The facts that it stands for.
    #[must_use]
    pub fn facts(&self) -> &[Proof] {
        match self {
            Self::Fact(proof) => slice::from_ref(proof),
            Self::Condition { facts, .. } => facts,
        }
    }
}

impl Proof {
    pub(super) fn new(fact: ShownFact, reason: Reason, premises: Vec<Premise>) -> Self {
        Self(Arc::new(Step { fact, reason, premises }))
    }

    /// The fact that it proves.
    #[must_use]
    pub fn fact(&self) -> &ShownFact {
        &self.0.fact
    }

    /// How the fact came to be.
    #[must_use]
    pub fn reason(&self) -> Reason {
        self.0.reason
    }

    /// What the reason's rule matched, in the order written.
    #[must_use]
    pub fn premises(&self) -> &[Premise] {
        &self.0.premises
    }

    /// This proof and each proof within it, once, depth first.
    pub fn steps(&self) -> impl Iterator<Item = &Proof> {
        let (mut open, mut seen) = (vec![self], HashSet::new());
        iter::from_fn(move || {
            let next = iter::from_fn(|| open.pop()).find(|proof| seen.insert(proof.address()))?;
            open.extend(next.premises().iter().flat_map(Premise::facts).rev());
            Some(next)
        })
    }

    pub(super) fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }
}

impl Drop for Step {
    fn drop(&mut self) {
        let mut open = mem::take(&mut self.premises);
        while let Some(premise) = open.pop() {
            match premise {
                Premise::Fact(proof) => {
                    if let Some(mut step) = Arc::into_inner(proof.0) {
                        open.append(&mut step.premises);
                    }
                }
                Premise::Condition { facts, .. } => open.extend(facts.into_iter().map(Premise::Fact)),
            }
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Stated => f.write_str("stated"),
            Self::Inferred(rule) => write!(f, "inferred by {rule}"),
            Self::Inserted(rule) => write!(f, "inserted by {rule}"),
            Self::Modified(rule) => write!(f, "modified by {rule}"),
        }
    }
}

/// A proof that lies deeper than this goes on in a tree of its own, which keeps the text linear in size.
const DEEPEST: usize = 12;

/// A line that waits to be printed.
enum Item<'a> {
    Fact(&'a Proof),
    Condition(&'static str, Option<&'a str>, &'a [Proof]),
    Text(String),
}

impl<'a> From<&'a Premise> for Item<'a> {
    fn from(premise: &'a Premise) -> Self {
        match premise {
            Premise::Fact(proof) => Self::Fact(proof),
            Premise::Condition { text, value, facts } => Self::Condition(text, value.as_deref(), facts),
        }
    }
}

#[derive(Default)]
struct Printer<'a> {
    /// The lines to come, the next one last, each with its depth and whether it ends its list.
    open: Vec<(Item<'a>, usize, bool)>,
    /// Where the premises of each proof are printed.
    places: HashMap<usize, &'static str>,
    postponed: VecDeque<&'a Proof>,
}

impl<'a> Printer<'a> {
    fn open(&mut self, items: impl DoubleEndedIterator<Item = Item<'a>>, depth: usize) {
        self.open.extend(items.rev().enumerate().map(|(from_end, item)| (item, depth, from_end == 0)));
    }

    fn expand(&mut self, proof: &'a Proof, depth: usize) {
        self.places.insert(proof.address(), "above");
        self.open(proof.premises().iter().map(Item::from), depth);
    }

    fn tree(&mut self, f: &mut fmt::Formatter<'_>, root: &'a Proof) -> fmt::Result {
        write!(f, "{}: {}", root.fact(), root.reason())?;
        self.expand(root, 0);
        let mut indent = Vec::new();
        while let Some((item, depth, is_last)) = self.open.pop() {
            let (head, below) = branch(is_last);
            indent.truncate(depth);
            iter::once(&"\n").chain(&indent).chain([&head]).try_for_each(|piece| f.write_str(piece))?;
            indent.push(below);
            match item {
                Item::Fact(proof) => self.fact(f, proof, depth + 1)?,
                Item::Condition(text, value, facts) => {
                    match value {
                        Some(value) => write!(f, "{}: gives {}", Line(text), Line(value))?,
                        None => write!(f, "{}: holds", Line(text))?,
                    }
                    let (facts, rest) = abridge(f, facts);
                    self.open(facts.iter().map(Item::Fact).chain(rest.map(Item::Text)), depth + 1);
                }
                Item::Text(text) => f.write_str(&text)?,
            }
        }
        Ok(())
    }

    fn fact(&mut self, f: &mut fmt::Formatter<'_>, proof: &'a Proof, depth: usize) -> fmt::Result {
        write!(f, "{}: {}", proof.fact(), proof.reason())?;
        if proof.premises().is_empty() {
            return Ok(());
        }
        if depth >= DEEPEST && self.places.try_insert(proof.address(), "below").is_ok() {
            self.postponed.push_back(proof);
        }
        match self.places.get(&proof.address()) {
            Some(place) => write!(f, ", see {place}")?,
            None => self.expand(proof, depth),
        }
        Ok(())
    }
}

impl fmt::Display for Proof {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut printer = Printer::default();
        printer.tree(f, self)?;
        while let Some(root) = printer.postponed.pop_front() {
            f.write_str("\n\n")?;
            printer.tree(f, root)?;
        }
        Ok(())
    }
}

impl fmt::Debug for Proof {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
