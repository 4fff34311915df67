//! The meaning of the rule language, as plainly as it can be put.
//!
//! Every cycle infers all facts and finds all matches from nothing. Only what has fired is kept.

mod action;
mod agenda;
mod aggregate;
mod evaluate;
mod history;
mod inference;
mod matching;
mod memory;

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};

use self::agenda::Activation;
use self::evaluate::{Bindings, World};
pub use self::evaluate::{Exhausted, digest};
use self::history::{Fate, History};
use self::matching::{Matcher, Watched, watched};
use self::memory::Memory;
use crate::call::{Call, Control, FIRING_LIMIT, Fault, Firing, Observation, Reply, Switch};
use crate::program::{Program, Returns, Rule};
use crate::schema::Fact;
use crate::strata::{Stratum, stratify};
use crate::value::{Id, Value};

/// What the engine did in the same call. The interpreter follows it only where the language leaves
/// the order open, and only if it is permitted.
#[derive(Default)]
pub struct Choices {
    /// Its firings, for `random` and among goals. A fact that is new in this call has no id.
    pub firings: Vec<Firing<Option<Id>>>,
    /// Its set facts afterwards, oldest first, for ages inside a recursion or a backward type.
    pub ages: Vec<Fact>,
}

/// Runs one program.
pub struct Interpreter<'a> {
    program: &'a Program,
    /// The version that an upgrade goes to.
    other: &'a Program,
    strata: Vec<Stratum>,
    watched: Vec<Watched>,
    specificity: Vec<usize>,
    memory: Memory,
    histories: Vec<History>,
    stack: Vec<usize>,
    disabled: BTreeSet<Switch>,
    /// The rules that have missed a cycle, and not yet had another.
    paused: BTreeSet<usize>,
    /// The value of each fact that was ever inferred on demand.
    answers: BTreeMap<Id, Fact>,
    is_restoring: bool,
    /// The facts that wait for a time, in the order in which they are to be inserted.
    held: Vec<(u64, Fact)>,
    now: u64,
    cycle: u64,
    firings: u64,
    settled: bool,
    failing: bool,
    failed: Cell<bool>,
    /// Whether a `?` met an error in the last cycle.
    has_failure: bool,
    /// For each answer that is on its way, the match that deferred it, unless that has ended.
    deferred: Vec<Option<Activation>>,
    /// The query that `prove` is asking, with its arguments.
    proving: Option<(usize, Vec<Value>)>,
    log: Vec<Firing<Id>>,
    choices: Choices,
    /// The set facts that the engine held after the last cycle.
    shown: Vec<Fact>,
    effects: Vec<u64>,
    effort: Cell<u64>,
}

impl<'a> Interpreter<'a> {
    /// An interpreter with no facts, for the first of two versions of a rule set.
    pub fn new([program, other]: [&'a Program; 2]) -> Self {
        let rules = &program.rules;
        Self {
            program,
            other,
            strata: stratify(rules).expect("the generator makes only stratified programs"),
            watched: rules.iter().map(watched).collect(),
            specificity: rules.iter().map(Rule::specificity).collect(),
            memory: Memory::default(),
            histories: rules.iter().map(|_| History::default()).collect(),
            stack: Vec::new(),
            disabled: BTreeSet::new(),
            paused: BTreeSet::new(),
            answers: BTreeMap::new(),
            is_restoring: false,
            held: Vec::new(),
            now: 0,
            cycle: 0,
            firings: 0,
            settled: false,
            failing: false,
            failed: Cell::new(false),
            has_failure: false,
            deferred: Vec::new(),
            proving: None,
            log: Vec::new(),
            choices: Choices::default(),
            shown: Vec::new(),
            effects: vec![0; rules.len()],
            effort: Cell::new(0),
        }
    }

    /// How often each rule has fired, inferred a fact or begun to steer.
    pub fn effects(&self) -> &[u64] {
        &self.effects
    }

    /// How many times it has tried a fact against a pattern, or an element.
    pub fn effort(&self) -> u64 {
        self.effort.get()
    }

    /// The rules and groups that are switched off.
    pub fn disabled(&self) -> &BTreeSet<Switch> {
        &self.disabled
    }

    /// Makes a call.
    pub fn call(&mut self, call: &Call<Id>, choices: Choices) -> Observation<Id> {
        self.choices = choices;
        let reply = self.perform(call).unwrap_or_else(Reply::Failed);
        let wanted = |fact: &Fact| !self.program.infers_on_demand(fact.kind()) || self.choices.ages.contains(fact);
        let mut entries: Vec<_> =
            self.memory.entries.iter().filter(|(_, entry)| entry.is_present() && wanted(&entry.fact)).collect();
        entries.sort_by_key(|(_, entry)| entry.fact.kind());
        Observation {
            reply,
            firings: std::mem::take(&mut self.log),
            facts: entries.iter().map(|(id, entry)| (**id, entry.fact.clone())).collect(),
            stated: entries.iter().filter(|(_, entry)| entry.stated).map(|(_, entry)| entry.fact.clone()).collect(),
            now: self.now,
        }
    }

    fn world(&self) -> World<'_> {
        World { memory: &self.memory, now: self.now, effort: &self.effort, failed: &self.failed }
    }

    fn perform(&mut self, call: &Call<Id>) -> Result<Reply<Id>, Fault> {
        let reply = match call {
            Call::Control(control) => return self.control(control),
            Call::Insert(fact) => Reply::Inserted(self.memory.insert(fact.clone())),
            Call::InsertAt(time, fact) if *time < self.now => return Ok(Reply::Taken(fact.clone())),
            Call::InsertAt(time, fact) => {
                self.held.insert(self.held.partition_point(|(other, _)| other <= time), (*time, fact.clone()));
                return Ok(Reply::Done);
            }
            Call::Modify(id, fact) | Call::Replace(id, fact) => {
                self.memory.replace(*id, fact.clone())?;
                Reply::Done
            }
            Call::Retract(id) => {
                let fact = self.memory.fact(*id)?.clone();
                self.memory.retract(*id, self.program.concludes(fact.kind()))?;
                // The engine may have seen already that changes since the last cycle took its support.
                if let Some(entry) = self.memory.entries.get_mut(id).filter(|_| !self.settled) {
                    entry.derived &= self.choices.ages.contains(&fact);
                }
                Reply::Done
            }
            Call::Take(id) => {
                let fact = self.memory.fact(*id)?.clone();
                if fact.kind().is_set() {
                    return Err(Fault::SetFact);
                }
                self.memory.retract(*id, false)?;
                Reply::Taken(fact)
            }
        };
        self.settled = false;
        Ok(reply)
    }

    fn control(&mut self, control: &Control) -> Result<Reply<Id>, Fault> {
        match *control {
            Control::Run => return self.run(u64::MAX, None),
            Control::RunFor(most) => return self.run(most, None),
            Control::Step => return self.run(1, None),
            Control::Advance(by) => return self.run(u64::MAX, Some(self.now + by)),
            Control::Ask { query, ref arguments, prove } => return self.ask(query, arguments, prove),
            Control::Agenda => {
                self.settle_or_fail()?;
                let listed = self
                    .agenda()
                    .into_iter()
                    .map(|each| (each.rule, each.found.facts.iter().map(|(id, _)| *id).collect()));
                return Ok(Reply::Agenda(listed.collect()));
            }
            Control::Fire(place) | Control::Skip(place) => {
                self.settle_or_fail()?;
                let agenda = self.agenda();
                let Some(chosen) = agenda.iter().cycle().nth(place) else { return Ok(Reply::Done) };
                if matches!(control, Control::Fire(_)) {
                    return Ok(Reply::Ran { fired: 1, halted: self.fire(chosen)? });
                }
                self.histories[chosen.rule].refract(&chosen.found, &self.program.rules[chosen.rule]);
            }
            Control::Focus(group) => self.focus(group),
            Control::Switch(switch, on) => {
                if on {
                    self.disabled.remove(&switch);
                } else {
                    self.disabled.insert(switch);
                }
                self.settled = false;
            }
            Control::Explain(rule) => {
                self.settle_or_fail()?;
                let conditions = if self.is_enabled(rule) { &self.program.rules[rule].conditions[..] } else { &[] };
                let mut matcher = Matcher::new(self.world(), &self.watched[rule]);
                let count = |end| matcher.all(&conditions[..=end], Bindings::default()).len() as u64;
                return Ok(Reply::Counts((0..conditions.len()).map(count).collect()));
            }
            Control::Fork | Control::Watch | Control::Sabotage(_) => {}
            Control::Restore => {
                self.settle();
                self.give_up();
            }
            Control::Resume => self.deferred.clear(),
            Control::GiveUp => self.give_up(),
            Control::Upgrade => self.upgrade(),
            Control::Reset => {
                let old = std::mem::replace(self, Self::new([self.program, self.other]));
                (self.disabled, self.failing, self.effects) = (old.disabled, old.failing, old.effects);
                self.memory.stamp = old.memory.stamp;
            }
            Control::Failing(failing) => self.failing = failing,
        }
        Ok(Reply::Done)
    }

    fn settle_or_fail(&mut self) -> Result<(), Fault> {
        self.settle();
        if self.has_failure { Err(Fault::Condition) } else { Ok(()) }
    }

    /// Puts the matches that deferred their answers back on the agenda.
    fn give_up(&mut self) {
        for Activation { rule, found, appeared, .. } in self.deferred.drain(..).flatten() {
            let record = self.histories[rule].matches.get_mut(&found.identity);
            record.filter(|own| own.fate == Fate::Fired).into_iter().for_each(|own| own.fate = Fate::Waiting(appeared));
        }
    }

    fn upgrade(&mut self) {
        self.settle();
        for (history, (old, new)) in self.histories.iter_mut().zip(self.program.rules.iter().zip(&self.other.rules)) {
            history.edit(old, new);
        }
        let Self { program, other, watched, specificity, .. } = Self::new([self.other, self.program]);
        (self.program, self.other, self.watched, self.specificity) = (program, other, watched, specificity);
        (self.settled, self.is_restoring) = (false, true);
        self.settle();
    }

    /// Fires up to `most` matches, and on the way to a time inserts a held fact or makes a tick whenever none is left.
    fn run(&mut self, most: u64, until: Option<u64>) -> Result<Reply<Id>, Fault> {
        let (mut fired, mut halted, mut limit) = (0, false, FIRING_LIMIT);
        let is_due = |this: &Self| this.held.first().is_some_and(|&(time, _)| time <= this.now);
        self.settle_or_fail()?;
        while fired < most && !halted {
            match self.next() {
                Some(_) if fired == limit => return Err(Fault::Runaway),
                Some(activation) => {
                    halted = self.fire(&activation)?;
                    fired += 1;
                }
                None if until.is_some_and(|until| self.now < until || is_due(self)) => {
                    match is_due(self) {
                        true => _ = self.memory.insert(self.held.remove(0).1),
                        false => self.now += 1,
                    }
                    limit = fired + FIRING_LIMIT;
                    self.settled = false;
                    self.settle_or_fail()?;
                }
                None => break,
            }
        }
        Ok(Reply::Ran { fired, halted })
    }

    fn ask(&mut self, index: usize, arguments: &[Value], prove: bool) -> Result<Reply<Id>, Fault> {
        self.settle_or_fail()?;
        let fetches = prove && self.program.fetches();
        if fetches {
            // What rules already need comes first.
            for proving in [None, Some((index, arguments.to_vec()))] {
                self.set_proving(proving);
                while let Some(activation) = self.choose(self.needs()) {
                    self.fire(&activation)?;
                }
            }
            self.set_proving(None);
        } else if !self.needs().is_empty() || !self.deferred.is_empty() {
            return Err(Fault::Needed);
        }
        let query = &self.program.queries[index];
        let most = if query.returns == Returns::All { usize::MAX } else { 1 };
        let (matches, _) = self.search(index, arguments);
        Ok(Reply::Rows(matches.iter().take(most).map(|found| found.bindings.all(&query.row)).collect()))
    }

    fn set_proving(&mut self, query: Option<(usize, Vec<Value>)>) {
        self.proving = query;
        self.settled = false;
        self.settle();
    }
}

/// Whether the interpreter must see the engine's facts after every cycle, to follow its choices.
pub fn follows_each_cycle(program: &Program) -> bool {
    program.is_random()
        || program.kinds.iter().any(|&kind| program.infers_on_demand(kind))
        || stratify(&program.rules).into_iter().flatten().any(|stratum| stratum.recursive)
}
