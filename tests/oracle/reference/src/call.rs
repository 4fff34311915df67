//! The calls that the harness makes, and what they give back.
//!
//! `F` is how a fact is named: the engine and the interpreter each have their own way.

use crate::schema::{Fact, Kind};
use crate::value::Value;

/// The most firings that one run may make.
pub const FIRING_LIMIT: u64 = 12;

/// A call on an engine.
#[derive(Clone, Debug)]
pub enum Call<F> {
    /// `insert`
    Insert(Fact),
    /// `insert_at`
    InsertAt(u64, Fact),
    /// `modify`, with a closure that assigns this.
    Modify(F, Fact),
    /// `replace`
    Replace(F, Fact),
    /// `retract`
    Retract(F),
    /// `take`
    Take(F),
    /// A call that names no fact.
    Control(Control),
}

/// A call that is the same for every fact type.
#[derive(Clone, Debug)]
pub enum Control {
    /// `run`
    Run,
    /// `run_for`
    RunFor(u64),
    /// `step`
    Step,
    /// `run_until`, this much later than now.
    Advance(u64),
    /// `agenda`
    Agenda,
    /// `fire`, on the activation at this place in the agenda, counting round.
    Fire(usize),
    /// `skip`, likewise.
    Skip(usize),
    /// `focus`
    Focus(usize),
    /// `enable` or `disable`.
    Switch(Switch, bool),
    /// A query by its index, through `query` or `prove`.
    Ask { query: usize, arguments: Vec<Value>, prove: bool },
    /// `why_not`, on the rule with this index, and then `why` on every fact.
    Explain(usize),
    /// Adds an observer, and keeps history.
    Watch,
    /// Goes on with a `clone`.
    Fork,
    /// Goes on with an engine that is restored from a `snapshot`.
    Restore,
    /// The same, under the other version of the rule set.
    Upgrade,
    /// `resume`, with all that was deferred.
    Resume,
    /// Drops all that was deferred.
    GiveUp,
    /// `reset`
    Reset,
    /// Makes the actions that can fail do so, or stop doing so.
    Failing(bool),
    /// Has the calls after it interrupted, or no longer.
    Sabotage(Option<Sabotage>),
}

/// How calls are interrupted.
#[derive(Clone, Copy, Debug)]
pub struct Sabotage {
    /// What goes wrong.
    pub trouble: Trouble,
    /// How many chances for it pass before the first attempt is interrupted.
    pub delay: u32,
    /// Whether a call is made again until it ends. If not, the sequence goes on from a half-settled engine.
    pub resumes: bool,
}

/// What interrupts a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trouble {
    /// The user's code panics.
    Panic,
    /// A user's aggregate says that it has overflowed.
    Overflow,
    /// The limit on memory is reached.
    Memory,
}

/// What can be disabled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Switch {
    /// A rule, by its index.
    Rule(usize),
    /// A group, by its number.
    Group(usize),
}

/// A choice among the facts there are, which keeps a meaning when earlier calls are dropped.
#[derive(Clone, Copy, Debug)]
pub struct Pick {
    /// The type.
    pub kind: Kind,
    /// The place among its facts, counting round.
    pub place: usize,
    /// Whether facts that have gone count too.
    pub or_gone: bool,
    /// A bit for each field that a write leaves as it is.
    pub keep: u8,
}

/// What a call returns.
#[derive(Clone, Debug, PartialEq)]
pub enum Reply<F> {
    /// Nothing.
    Done,
    /// The handle from `insert`.
    Inserted(F),
    /// The fact from `take`, or one that is too late.
    Taken(Fact),
    /// A `Report`.
    Ran { fired: u64, halted: bool },
    /// The rule and facts of each activation.
    Agenda(Vec<(usize, Vec<F>)>),
    /// The rows of a query. `true` is one empty row.
    Rows(Vec<Vec<Value>>),
    /// How many matches a rule has after each of its conditions.
    Counts(Vec<u64>),
    /// An `Error`.
    Failed(Fault),
}

/// Why a call failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The engine has run out of room, which is right only if the interpreter is then exhausted.
    Memory,
    /// The handle's fact has gone.
    Stale,
    /// A set fact cannot be changed or taken.
    SetFact,
    /// A key would change.
    KeyChanged,
    /// The fact is inferred, and not stated.
    OnlyInferred,
    /// An action wrote one field twice.
    WrittenTwice,
    /// An action returned an error.
    Action,
    /// A `?` in a condition, a salience or a head met an error.
    Condition,
    /// The run passed [`FIRING_LIMIT`].
    Runaway,
    /// A `need` rule is waiting to fire, or its answer is on its way.
    Needed,
}

/// What an action writes to the log as it starts.
#[derive(Clone, Debug, PartialEq)]
pub struct Firing<F> {
    /// The index of its rule.
    pub rule: usize,
    /// The clock.
    pub now: u64,
    /// Its variables, other than facts.
    pub values: Vec<Value>,
    /// Its fact variables.
    pub facts: Vec<(F, Fact)>,
}

/// Everything that can be seen of one call.
#[derive(Clone, Debug, PartialEq)]
pub struct Observation<F> {
    /// What it returned.
    pub reply: Reply<F>,
    /// The actions that it started.
    pub firings: Vec<Firing<F>>,
    /// The facts after it, by type and then by age.
    pub facts: Vec<(F, Fact)>,
    /// Those of them that are stated.
    pub stated: Vec<Fact>,
    /// The clock after it.
    pub now: u64,
}

impl<F: Copy> Call<F> {
    /// The same call with another name for its fact.
    pub fn rename<G>(&self, name: impl FnOnce(F) -> G) -> Call<G> {
        match self.clone() {
            Self::Insert(fact) => Call::Insert(fact),
            Self::InsertAt(time, fact) => Call::InsertAt(time, fact),
            Self::Modify(id, fact) => Call::Modify(name(id), fact),
            Self::Replace(id, fact) => Call::Replace(name(id), fact),
            Self::Retract(id) => Call::Retract(name(id)),
            Self::Take(id) => Call::Take(name(id)),
            Self::Control(control) => Call::Control(control),
        }
    }
}

impl<F> Firing<F> {
    /// The same firing with other names for its facts.
    pub fn rename<G>(self, name: &mut impl FnMut(F) -> G) -> Firing<G> {
        let facts = self.facts.into_iter().map(|(id, fact)| (name(id), fact)).collect();
        Firing { rule: self.rule, now: self.now, values: self.values, facts }
    }
}

impl<F> Observation<F> {
    /// The same observation with other names for its facts.
    pub fn rename<G>(self, name: &mut impl FnMut(F) -> G) -> Observation<G> {
        let facts = self.facts.into_iter().map(|(id, fact)| (name(id), fact)).collect();
        let firings = self.firings.into_iter().map(|firing| firing.rename(name)).collect();
        let reply = match self.reply {
            Reply::Done => Reply::Done,
            Reply::Inserted(id) => Reply::Inserted(name(id)),
            Reply::Taken(fact) => Reply::Taken(fact),
            Reply::Ran { fired, halted } => Reply::Ran { fired, halted },
            Reply::Agenda(list) => {
                let rename = |(rule, ids): (usize, Vec<F>)| (rule, ids.into_iter().map(&mut *name).collect());
                Reply::Agenda(list.into_iter().map(rename).collect())
            }
            Reply::Rows(rows) => Reply::Rows(rows),
            Reply::Counts(counts) => Reply::Counts(counts),
            Reply::Failed(fault) => Reply::Failed(fault),
        };
        Observation { reply, firings, facts, stated: self.stated, now: self.now }
    }
}
