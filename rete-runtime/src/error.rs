//! What can go wrong while an engine runs.

use alloc::{boxed::Box, collections::BTreeSet, string::String, vec::Vec};
use core::{fmt, iter};

use crate::{
    Activation, ConditionError, FactId,
    matcher::{Obstacle, Stop},
    plan::{Effect, NodeId, Plan, Rule},
};

/// The most facts that a message names.
const SHOWN_FACTS: usize = 10;

/// What `?` converts to in an action.
pub type ActionError = Box<dyn core::error::Error + Send + Sync>;

/// A call that did not finish. Every fact is still there, and the engine can be used again.
pub struct Error(Box<Details>);

struct Details {
    kind: ErrorKind,
    rules: Vec<&'static str>,
    activation: Option<Activation>,
    facts: Vec<FactId>,
}

/// The cause of an [`Error`].
#[derive(Debug)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The handle's fact is gone, or is another engine's.
    StaleHandle(FactId),
    /// An action changed a value of this type that is not one of the engine's facts.
    NotAFact(&'static str),
    /// A set fact cannot be modified, replaced or taken.
    SetFact(FactId),
    /// The change would give the fact another key.
    KeyChanged(FactId),
    /// The fact is inferred and not stated, so it cannot be retracted.
    OnlyInferred(FactId),
    /// One action wrote this field of this fact twice.
    WrittenTwice(FactId, &'static str),
    /// On a worker of `rete-timely`, an action changed a fact of this type that has, or would have, another key.
    LeftKey(&'static str),
    /// On a worker of `rete-timely`, an action changed a fact of this type, which is not sharded.
    ReferenceChanged(&'static str),
    /// An action failed.
    Action(ActionError),
    /// A `?` in a condition, a salience or a head met this error. [`Error::facts`] are those matched up to there.
    Condition(ConditionError),
    /// A run reached this many firings, or a `run_until` this many deadlines.
    FiringLimit(u64),
    /// Facts and partial matches would have passed this number, or the memory to be had.
    MemoryLimit(usize),
    /// A sum does not fit its type. [`Error::facts`] are those of its group.
    Overflow,
    /// Of two members of a `highest`, `lowest`, `min` or `max`, neither is greater, less or equal. [`Error::facts`] are theirs.
    Incomparable,
    /// A fact with `#[fact(min)]` or `#[fact(max)]` was beaten by one that follows from it, as on a cycle of negative length.
    /// [`Error::facts`] has it.
    ImprovingCycle,
    /// [`Engine::view`](crate::Engine::view) was called with changes pending.
    Unsettled,
    /// A rule with `need` has yet to fetch an answer, or one that it has deferred is on its way.
    NeedWaiting,
    /// [`Engine::resume`](crate::Engine::resume) was given what another engine waits for.
    ForeignPending,
    /// The activation has fired, was skipped or no longer matches.
    NotOnAgenda,
    /// The clock was asked to go back from the first time to the second.
    ClockBackwards(u64, u64),
    /// A fact would not be restored as it is, for this reason.
    Unsavable(String),
    /// A snapshot cannot be read, for this reason.
    BadSnapshot(String),
    /// A snapshot holds stated facts of this type, which the rule set does not know.
    UnknownType(String),
}

/// What the `infer` rules that feed each other have in common, if this is one of them.
fn recursion(rule: &Rule) -> Option<NodeId> {
    match &rule.effect {
        Effect::Infer(inference) if inference.recursive => Some(inference.repair),
        _ => None,
    }
}

impl Error {
    #[cold]
    pub(crate) fn stopped(plan: &Plan, stop: Stop) -> Self {
        let (obstacle, rule) = *stop.0;
        let blamed = plan.rule(rule);
        let mut names = Vec::from([blamed.name]);
        // Which rule of a recursion meets the limit is chance.
        if let (Obstacle::Memory(_) | Obstacle::Improving(_), Some(own)) = (&obstacle, recursion(blamed)) {
            let members = plan.rules.iter().filter(|rule| recursion(rule) == Some(own));
            let mut seen = BTreeSet::new();
            names = members.map(|rule| rule.name).filter(|&name| seen.insert(name)).collect();
        }
        let (kind, facts) = match obstacle {
            Obstacle::Memory(limit) => (ErrorKind::MemoryLimit(limit), Vec::new()),
            Obstacle::Overflow(facts) => (ErrorKind::Overflow, facts),
            Obstacle::Incomparable(facts) => (ErrorKind::Incomparable, facts),
            Obstacle::Improving(facts) => (ErrorKind::ImprovingCycle, facts),
        };
        Self(Box::new(Details { kind, rules: names, activation: None, facts }))
    }

    pub(crate) fn in_rules(mut self, rules: impl IntoIterator<Item = &'static str>) -> Self {
        self.0.rules.extend(rules);
        self
    }

    pub(crate) fn about(mut self, facts: Vec<FactId>) -> Self {
        self.0.facts = facts;
        self
    }

    pub(crate) fn in_action(mut self, activation: Activation) -> Self {
        self.0.rules.push(activation.rule());
        self.0.activation = Some(activation);
        self
    }

    /// The cause.
    #[must_use]
    pub fn kind(&self) -> &ErrorKind {
        &self.0.kind
    }

    /// The rule at fault, or the rules in the loop.
    #[must_use]
    pub fn rules(&self) -> &[&'static str] {
        &self.0.rules
    }

    /// The facts of a condition that fails, of a sum that overflows, or of two members that cannot be compared, oldest first.
    #[must_use]
    pub fn facts(&self) -> &[FactId] {
        &self.0.facts
    }

    /// The match whose action failed. It is still on the agenda, to be run again or
    /// [skipped](crate::Engine::skip).
    #[must_use]
    pub fn activation(&self) -> Option<&Activation> {
        self.0.activation.as_ref()
    }
}

impl From<ErrorKind> for Error {
    #[cold]
    fn from(kind: ErrorKind) -> Self {
        Self(Box::new(Details { kind, rules: Vec::new(), activation: None, facts: Vec::new() }))
    }
}

impl fmt::Display for ErrorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::StaleHandle(fact) => {
                write!(f, "the handle of {fact} is stale: the fact is gone, or is another engine's")
            }
            Self::NotAFact(ty) => {
                write!(f, "this {ty} is not one of the engine's facts; use a matched fact or a handle")
            }
            Self::SetFact(fact) => write!(f, "{fact} is a set fact, which can only be inserted and retracted"),
            Self::KeyChanged(fact) => write!(f, "the key of {fact} cannot change; retract the fact and insert another"),
            Self::OnlyInferred(fact) => write!(f, "{fact} is only inferred; retract what it follows from instead"),
            Self::WrittenTwice(fact, field) => write!(
                f,
                "`{field}` of {fact} is written twice in one action; two patterns may have matched the same fact"
            ),
            Self::LeftKey(ty) => {
                write!(
                    f,
                    "the action leaves its key: the {ty} that it inserts, changes or retracts must have the key of the match in its shard field"
                )
            }
            Self::ReferenceChanged(ty) => {
                write!(
                    f,
                    "the action changes {ty}, which is reference data: each worker has a copy; give it a `#[fact(shard)]` field"
                )
            }
            Self::Action(cause) => write!(f, "the action failed: {cause}"),
            Self::Condition(cause) => write!(f, "a condition failed: {cause}"),
            Self::FiringLimit(limit) => {
                write!(f, "still going at the limit of {limit} firings in one run, or deadlines in one `run_until`")
            }
            Self::MemoryLimit(limit) => {
                write!(f, "no room for more facts and partial matches; the limit is {limit}, or the memory to be had")
            }
            Self::Overflow => f.write_str("a sum overflows its type"),
            Self::ImprovingCycle => f.write_str("a cycle improves on itself: a best result leads to one that beats it"),
            Self::Incomparable => f.write_str("two members cannot be compared, so none is the highest or lowest"),
            Self::Unsettled => {
                f.write_str("changes are pending, or a condition fails; call `query` or `run` before `view`")
            }
            Self::NeedWaiting => f.write_str(
                "an answer has yet to be fetched; call `run` or `prove` before asking, and `resume` what was deferred",
            ),
            Self::ForeignPending => {
                f.write_str("this `Pending` is another engine's; a restored engine fetches again for itself")
            }
            Self::NotOnAgenda => f.write_str("the activation is not on the agenda"),
            Self::ClockBackwards(now, to) => write!(f, "the clock cannot go back from {now} to {to}"),
            Self::Unsavable(why) => write!(f, "cannot take a snapshot of {why}"),
            Self::BadSnapshot(why) => write!(f, "cannot restore the snapshot: {why}"),
            Self::UnknownType(ty) => write!(
                f,
                "the snapshot holds facts of the type {ty:?}, which the rule set does not know; \
                 name it in `facts`, or restore with `UnknownTypes::Drop`"
            ),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let [first, rest @ ..] = self.rules() {
            write!(f, "{} `{first}`", if rest.is_empty() { "rule" } else { "rules" })?;
            rest.iter().try_for_each(|rule| write!(f, ", `{rule}`"))?;
            f.write_str(": ")?;
        }
        self.kind().fmt(f)?;
        let (shown, rest) = self.facts().split_at(self.facts().len().min(SHOWN_FACTS));
        let mut separators = iter::once("; the facts are").chain(iter::repeat(","));
        shown.iter().zip(&mut separators).try_for_each(|(fact, separator)| write!(f, "{separator} {fact}"))?;
        if rest.is_empty() { Ok(()) } else { write!(f, " and {} more", rest.len()) }
    }
}

// `main` prints an error with `Debug`, so that is the message too.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl core::error::Error for Error {
    fn source(&self) -> Option<&(dyn core::error::Error + 'static)> {
        match self.kind() {
            ErrorKind::Action(cause) => Some(&**cause),
            ErrorKind::Condition(cause) => Some(&**cause),
            _ => None,
        }
    }
}
