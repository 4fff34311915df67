//! One worker's engine, taken through time. It knows nothing of timely.

use std::{
    any::Any,
    collections::BTreeMap,
    panic::{AssertUnwindSafe, catch_unwind},
};

use rete_runtime::{Engine, RuleSet, plumbing::shard::rule_at_fault};

use crate::{Change, change::Kind, error::Fault};

/// A change's turn. Nothing in it depends on when the change arrived, so every run applies them alike.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Turn {
    time: u64,
    /// A checkpoint comes before all else at its time.
    is_no_checkpoint: bool,
    sender: usize,
    /// Timely keeps the order of what one worker sends.
    number: u64,
}

/// The changes that wait for their time to be complete.
pub struct Queue<R: RuleSet> {
    changes: BTreeMap<Turn, Kind<R>>,
    received: u64,
}

impl<R: RuleSet> Queue<R> {
    pub fn new() -> Self {
        Self { changes: BTreeMap::new(), received: 0 }
    }

    pub fn push(&mut self, sender: usize, Change { time, kind }: Change<R>) {
        self.received += 1;
        let is_no_checkpoint = !matches!(kind, Kind::Checkpoint);
        self.changes.insert(Turn { time, is_no_checkpoint, sender, number: self.received }, kind);
    }

    fn next_time(&self) -> Option<u64> {
        self.changes.first_key_value().map(|(turn, _)| turn.time)
    }

    fn pop_if(&mut self, is_due: impl FnOnce(&Turn) -> bool) -> Option<Kind<R>> {
        self.changes.first_entry().filter(|entry| is_due(entry.key())).map(|entry| entry.remove())
    }
}

pub struct Shard<R: RuleSet> {
    pub engine: Engine<R>,
    /// The time of the checkpoint that it started from, or 0. Changes from before then are in it already.
    start: u64,
    /// The time at which the clock was stopped.
    end: Option<u64>,
}

impl<R: RuleSet> Shard<R> {
    pub fn new(engine: Engine<R>, start: u64) -> Self {
        Self { engine, start, end: None }
    }

    /// The next time at which there is a change or a deadline.
    pub fn next_time(&mut self, queue: &mut Queue<R>) -> Result<Option<u64>, Fault> {
        while let Some(time) = queue.next_time().filter(|&time| time < self.start) {
            if let Some(Kind::Stop) = queue.pop_if(|_| true) {
                self.end = Some(time);
            }
        }
        let Some(end) = self.end else {
            let deadline = self.with_rules(|engine| Ok(engine.next_deadline()?))?;
            return Ok(queue.next_time().into_iter().chain(deadline).min());
        };
        match queue.next_time() {
            Some(time) => Err(format!("there is a change at time {time}, but the clock was stopped at {end}").into()),
            None => Ok(None),
        }
    }

    /// Takes all requests for a checkpoint at the next time, and says whether one is to be made.
    pub fn wants_checkpoint(&self, queue: &mut Queue<R>, time: u64) -> bool {
        let requests = std::iter::from_fn(|| queue.pop_if(|turn| turn.time == time && !turn.is_no_checkpoint));
        requests.count() > 0 && time > self.start
    }

    /// Moves the clock to the next time, applies that time's changes, and runs the rules.
    pub fn advance(&mut self, queue: &mut Queue<R>, time: u64) -> Result<(), Fault> {
        let mut end = None;
        self.with_rules(|engine| {
            engine.run_until(time)?;
            let mut is_changed = false;
            while let Some(change) = queue.pop_if(|turn| turn.time == time) {
                is_changed = true;
                match change {
                    Kind::Fact(edit, fact) => fact.apply(edit, engine)?,
                    Kind::Stop => end = Some(time),
                    Kind::Lost(why) => return Err(why.into()),
                    Kind::Checkpoint => unreachable!("checkpoints are taken first"),
                }
            }
            if is_changed {
                engine.run_until(time)?;
            }
            Ok(())
        })?;
        self.end = end;
        Ok(())
    }

    /// Works on the engine, and blames a panic on the rule that it came from.
    fn with_rules<T>(&mut self, work: impl FnOnce(&mut Engine<R>) -> Result<T, Fault>) -> Result<T, Fault> {
        catch_unwind(AssertUnwindSafe(|| work(&mut self.engine))).unwrap_or_else(|payload| {
            let why = panicked(&*payload);
            Err(match rule_at_fault(&mut self.engine) {
                Some(rule) => Fault::in_rule(rule, why),
                None => format!("a condition {why}").into(),
            })
        })
    }
}

pub fn panicked(payload: &(dyn Any + Send)) -> String {
    let message = payload.downcast_ref::<String>().map(String::as_str).or_else(|| payload.downcast_ref().copied());
    format!("panicked: {}", message.unwrap_or("with no message"))
}
