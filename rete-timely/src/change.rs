//! What goes into the operator.

use std::fmt;

use rete_runtime::{
    Knows, RuleSet,
    plumbing::{Identity, Savable, shard::Key},
};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::fact::{AnyFact, Edit, Shardable, decode};

/// One item of the operator's input. It takes effect at the timestamp with which it is sent.
///
/// The changes of one time are applied together, in the order of the workers that sent them and then in
/// the order sent.
pub struct Change<R: RuleSet> {
    pub(crate) time: u64,
    pub(crate) kind: Kind<R>,
}

pub(crate) enum Kind<R: RuleSet> {
    Fact(Edit, Box<dyn AnyFact<R>>),
    Checkpoint,
    Stop,
    /// A fact that did not survive its journey, for this reason.
    Lost(String),
}

impl<R: RuleSet> Change<R> {
    fn new(kind: Kind<R>) -> Self {
        Self { time: 0, kind }
    }

    /// Inserts a fact, as [`Engine::insert`](rete_runtime::Engine::insert) does.
    pub fn insert<T: Savable + Clone + Send>(fact: T) -> Self
    where
        R: Knows<T>,
    {
        Self::new(Kind::Fact(Edit::Insert, Box::new(fact)))
    }

    /// Inserts an event at its time and runs, as [`Engine::insert_at`](rete_runtime::Engine::insert_at) has it.
    ///
    /// If `time` is before its timestamp, the run ends in an error. To keep such an event, compare with the input's time first.
    pub fn insert_at<T: Savable + Clone + Send>(time: u64, fact: T) -> Self
    where
        R: Knows<T>,
    {
        Self::new(Kind::Fact(Edit::InsertAt, Box::new(fact))).at(time)
    }

    /// Retracts the fact with the same key as this one, or the equal set fact, if there is one.
    ///
    /// A plain fact has nothing by which to find it, so it is a compile error here:
    ///
    /// ```compile_fail,E0080
    /// #[derive(rete_runtime::Fact, Clone, serde::Serialize, serde::Deserialize)]
    /// struct Click;
    /// rete_runtime::rules! { struct Site; facts Click; }
    /// rete_timely::Change::<Site>::retract(Click);
    /// ```
    pub fn retract<T: Savable + Clone + Send>(fact: T) -> Self
    where
        R: Knows<T>,
    {
        const {
            let is_plain = matches!(T::IDENTITY, Identity::Plain);
            assert!(!is_plain, "`Change::retract` needs a type with `#[fact(key)]` or `#[fact(set)]`");
        }
        Self::new(Kind::Fact(Edit::Retract, Box::new(fact)))
    }

    /// Has every worker save all that happened before this change's time. One worker sends it for all.
    #[must_use]
    pub fn checkpoint() -> Self {
        Self::new(Kind::Checkpoint)
    }

    /// Stops every worker's clock once this change's time is over. A later change is an error.
    ///
    /// Without it, closing the input completes all times, and so every deadline passes.
    #[must_use]
    pub fn stop() -> Self {
        Self::new(Kind::Stop)
    }

    /// Puts the change off until `time`, if that is after its timestamp.
    ///
    /// Timely does some work for each timestamp, so a dense stream is faster with many times under one.
    #[must_use]
    pub fn at(self, time: u64) -> Self {
        Self { time, ..self }
    }

    /// Gives it the time at which it takes effect, if it is sent with this timestamp.
    pub(crate) fn date(&mut self, stamp: u64) {
        if let Kind::Fact(Edit::InsertAt, fact) = &self.kind
            && self.time < stamp
        {
            let (name, time) = (fact.name(), self.time);
            self.kind = Kind::Lost(format!("a `{name}` for time {time} is too late: the input is at {stamp}"));
        }
        self.time = self.time.max(stamp);
    }

    /// The key of the one worker that needs it, unless they all do.
    pub(crate) fn key(&self) -> Option<Key> {
        match &self.kind {
            Kind::Fact(_, fact) => fact.key(),
            _ => None,
        }
    }
}

impl<R: RuleSet> Clone for Change<R> {
    fn clone(&self) -> Self {
        let kind = match &self.kind {
            Kind::Fact(edit, fact) => Kind::Fact(*edit, fact.copy()),
            Kind::Checkpoint => Kind::Checkpoint,
            Kind::Stop => Kind::Stop,
            Kind::Lost(why) => Kind::Lost(why.clone()),
        };
        Self { time: self.time, kind }
    }
}

impl<R: RuleSet> fmt::Debug for Change<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.kind {
            Kind::Fact(edit, fact) => write!(f, "{edit:?}({})", fact.name()),
            Kind::Checkpoint => f.write_str("Checkpoint"),
            Kind::Stop => f.write_str("Stop"),
            Kind::Lost(why) => write!(f, "Lost({why:?})"),
        }
    }
}

/// A change between processes. Timely's own encoding panics on serde's tagged enums and skipped fields,
/// so a fact travels inside it in the encoding of snapshots, and what goes wrong with that becomes the run's error.
#[derive(Serialize, Deserialize)]
enum Wire {
    /// With the hash by which the sender chose the worker.
    Fact(Edit, u32, Vec<u8>, Option<u64>),
    Checkpoint,
    Stop,
    Lost(String),
}

impl<R: RuleSet> Serialize for Change<R> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let wire = match &self.kind {
            Kind::Fact(edit, fact) => match fact.encode() {
                Ok((ty, bytes)) => Wire::Fact(*edit, ty, bytes, fact.key().map(Key::digest)),
                Err(error) => Wire::Lost(format!("a `{}` cannot be sent to another process: {error}", fact.name())),
            },
            Kind::Checkpoint => Wire::Checkpoint,
            Kind::Stop => Wire::Stop,
            Kind::Lost(why) => Wire::Lost(why.clone()),
        };
        (self.time, wire).serialize(serializer)
    }
}

impl<'de, R: Shardable> Deserialize<'de> for Change<R> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (time, wire) = Deserialize::deserialize(deserializer)?;
        let kind = match wire {
            Wire::Fact(edit, ty, bytes, hash) => match decode::<R>(ty, &bytes) {
                Ok(fact) if fact.key().map(Key::digest) == hash => Kind::Fact(edit, fact),
                Ok(fact) => {
                    let help = "start them all from one build";
                    Kind::Lost(format!("the processes hash the key of a `{}` differently; {help}", fact.name()))
                }
                Err(why) => Kind::Lost(why),
            },
            Wire::Checkpoint => Kind::Checkpoint,
            Wire::Stop => Kind::Stop,
            Wire::Lost(why) => Kind::Lost(why),
        };
        Ok(Self { time, kind })
    }
}
