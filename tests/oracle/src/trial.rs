//! Makes each call on an engine and on the interpreter, and compares all that can be seen.

use std::collections::BTreeMap;
use std::fmt::Debug;

use rete_reference::call::{Call, Control, FIRING_LIMIT, Fault, Observation, Pick, Reply, Sabotage, Switch, Trouble};
use rete_reference::interpret::{Choices, Interpreter, follows_each_cycle};
use rete_reference::program::Program;
use rete_reference::schema::{Fact, Kind};
use rete_reference::value::Id;
use rete_runtime::explain::Reason;
use rete_runtime::{Error, FactId};

use crate::sabotage::Ordeal;
use crate::subject::{Handles, Subject, Version, fault, rule_index};
use crate::tally::Tally;
use crate::user::DISABLED;
use crate::watchdog::{self, Calls};

/// A sequence ends early once the interpreter has tried this many facts for each of its calls, since some joins explode.
const EFFORT_PER_CALL: u64 = 160;
/// Or once the engine holds this many partial matches.
const MOST_MATCHES: usize = 2_000;

/// Both sides name a fact by the order in which it was first seen.
pub type Name = usize;

/// How the engine differed from the interpreter.
pub type Difference = String;

pub struct Trial<'a> {
    pub program: &'a Program,
    other: &'a Program,
    /// Those of `program` and of `other`.
    pub versions: [Version; 2],
    pub has_upgraded: bool,
    pub engine: Box<dyn Subject>,
    pub interpreter: Interpreter<'a>,
    /// What both sides showed after the last call.
    pub last: Observation<Name>,
    /// The calls so far, as they were really made.
    pub calls: Calls,
    pub tally: Tally,
    stepwise: bool,
    sabotage: Option<Sabotage>,
    /// Whether a call was left half done. The language does not say what that cycle saw, so the
    /// interpreter can follow no further.
    abandoned: bool,
    handles: Handles,
    engine_names: Names<FactId>,
    interpreter_names: Names<Id>,
    /// The last value of every fact that was ever listed.
    known: BTreeMap<Name, Fact>,
}

impl<'a> Trial<'a> {
    pub fn new([program, other]: [&'a Program; 2], versions: [Version; 2]) -> Self {
        Self {
            program,
            other,
            versions,
            has_upgraded: false,
            engine: (versions[0].new)(),
            interpreter: Interpreter::new([program, other]),
            last: blank(Reply::Done),
            calls: Calls::default(),
            tally: Tally::default(),
            stepwise: follows_each_cycle(program),
            sabotage: None,
            abandoned: false,
            handles: Handles::default(),
            engine_names: Names(Vec::new()),
            interpreter_names: Names(Vec::new()),
            known: BTreeMap::new(),
        }
    }

    pub fn is_abandoned(&self) -> bool {
        self.abandoned
    }

    pub fn play(&mut self, calls: &[Call<Pick>]) -> Result<(), Difference> {
        for call in calls {
            if self.interpreter.effort() > EFFORT_PER_CALL * calls.len() as u64
                || self.engine.stats().partial_matches > MOST_MATCHES
            {
                break;
            }
            if let Some(call) = self.resolve(call) {
                self.call(call)?;
            }
        }
        self.sabotage = None;
        Ok(())
    }

    /// Makes the call. If the interpreter must follow the engine, it does so a cycle at a time.
    pub fn call(&mut self, call: Call<Name>) -> Result<(), Difference> {
        // The language does not say whether an edit can make up for a change that a rule saw just before it was disabled.
        if matches!(call, Call::Control(Control::Switch(_, false))) && !std::ptr::eq(self.program, self.other) {
            self.compare(Call::Control(Control::RunFor(0)))?;
        }
        let steps = match call {
            _ if !self.stepwise => return self.compare(call),
            Call::Control(Control::Run) => FIRING_LIMIT,
            Call::Control(Control::RunFor(most)) => most,
            Call::Control(Control::Step) => 1,
            Call::Control(Control::Advance(by)) => return self.tick(by),
            Call::Control(Control::Fire(_)) => {
                self.compare(Call::Control(Control::RunFor(0)))?;
                return self.compare(call);
            }
            _ => return self.compare(call),
        };
        self.compare(Call::Control(Control::RunFor(0)))?;
        for _ in 0..steps {
            self.compare(Call::Control(Control::Step))?;
            if self.last.reply != (Reply::Ran { fired: 1, halted: false }) {
                break;
            }
        }
        Ok(())
    }

    /// Moves the clock an instant at a time, with no action to fire before the interpreter has seen each cycle.
    fn tick(&mut self, instants: u64) -> Result<(), Difference> {
        let acting = self.program.rules.iter().enumerate().filter(|(_, rule)| rule.acts());
        let switches = acting.map(|(index, _)| Switch::Rule(index));
        let switches: Vec<_> = switches.filter(|switch| !self.interpreter.disabled().contains(switch)).collect();
        let switch = |on| switches.iter().map(move |&switch| Control::Switch(switch, on));
        let ticks = [Control::RunFor(0)].into_iter().chain((0..instants).map(|_| Control::Advance(1)));
        switch(false).chain(ticks).chain(switch(true)).try_for_each(|control| self.compare(Call::Control(control)))
    }

    /// The call on the fact that it picks, if there is one.
    fn resolve(&self, call: &Call<Pick>) -> Option<Call<Name>> {
        let choose = |pick: &Pick| {
            let present = |name: Name| self.last.facts.iter().any(|(listed, _)| *listed == name);
            let fitting =
                self.known.iter().filter(|(name, fact)| fact.kind() == pick.kind && (pick.or_gone || present(**name)));
            fitting.cycle().nth(pick.place)
        };
        let write = |pick: &Pick, new: &Fact| {
            let ((&name, old), mut new) = (choose(pick)?, new.clone());
            for field in (0..old.fields.len()).filter(|field| old.shape == new.shape && pick.keep >> field & 1 == 1) {
                new.fields[field] = old.fields[field].clone();
            }
            Some((name, new))
        };
        Some(match call {
            Call::Insert(fact) => Call::Insert(fact.clone()),
            Call::InsertAt(time, fact) => Call::InsertAt(*time, fact.clone()),
            Call::Modify(pick, new) => write(pick, new).map(|(name, new)| Call::Modify(name, new))?,
            Call::Replace(pick, new) => write(pick, new).map(|(name, new)| Call::Replace(name, new))?,
            Call::Retract(pick) => Call::Retract(*choose(pick)?.0),
            Call::Take(pick) => Call::Take(*choose(pick)?.0),
            Call::Control(control) => Call::Control(control.clone()),
        })
    }

    fn compare(&mut self, call: Call<Name>) -> Result<(), Difference> {
        self.calls.lock().unwrap().push(call.clone());
        watchdog::note(&self.calls);
        let engine = self.call_engine(&call)?;
        if self.abandoned {
            // It still keeps the list of what is switched off.
            if let Call::Control(Control::Switch(..)) = call {
                self.interpreter.call(&call.rename(|_| unreachable!("it names no fact")), Choices::default());
            }
            let mut engine = engine.rename(&mut |id| self.engine_names.name(id));
            self.drop_open_order(&call, &mut engine.reply);
            self.remember(engine);
            return Ok(());
        }
        let choices = self.choices(&engine);
        let interpreter = self.interpreter.call(&call.rename(|name| self.interpreter_names.0[name]), choices);
        let mut engine = engine.rename(&mut |id| self.engine_names.name(id));
        let mut interpreter = interpreter.rename(&mut |id| self.interpreter_names.name(id));
        self.drop_open_order(&call, &mut engine.reply);
        self.drop_open_order(&call, &mut interpreter.reply);
        same("firings", &engine.firings, &interpreter.firings)?;
        same("reply", &engine.reply, &interpreter.reply)?;
        same("facts", &engine.facts, &interpreter.facts)?;
        same("stated facts", &engine.stated, &interpreter.stated)?;
        same("clock", &engine.now, &interpreter.now)?;
        self.tally.note_call(&call, &engine.reply);
        self.tally.note_adaptations(self.engine.matcher());
        self.remember(engine);
        if matches!(self.last.reply, Reply::Counts(_)) { self.check_proofs() } else { Ok(()) }
    }

    /// Every fact has a proof, which rests on an `infer` rule unless the fact is stated.
    fn check_proofs(&mut self) -> Result<(), Difference> {
        for (name, fact) in &self.last.facts {
            let proof = match self.engine.why(self.engine_names.0[*name]) {
                Err(error) if matches!(error.kind(), rete_runtime::ErrorKind::NeedWaiting) => return Ok(()),
                proof => proof.map_err(|error| error.to_string())?,
            };
            let is_inferred = matches!(proof.reason(), Reason::Inferred(_));
            if is_inferred == self.last.stated.contains(fact) {
                return Err(format!("the wrong reason for {fact:?}:\n{proof}"));
            }
        }
        Ok(())
    }

    fn remember(&mut self, seen: Observation<Name>) {
        self.known.extend(seen.facts.iter().cloned());
        self.last = seen;
    }

    /// The sabotage that a call is under.
    fn sabotage_of(&mut self, call: &Call<Name>) -> Option<Sabotage> {
        match *call {
            Call::Control(Control::Sabotage(sabotage)) => self.sabotage = sabotage,
            // A second `prove` sets its goals anew, and so rightly fetches again.
            Call::Control(Control::Ask { prove: true, .. }) if self.program.fetches() => return None,
            // A query has no `Result` for these, and panics.
            Call::Control(Control::Ask { .. }) => return self.sabotage.filter(|each| each.trouble == Trouble::Panic),
            _ => {}
        }
        self.sabotage
    }

    fn call_engine(&mut self, call: &Call<Name>) -> Result<Observation<FactId>, Difference> {
        let (sabotage, call) = (self.sabotage_of(call), call.rename(|name| self.engine_names.0[name]));
        DISABLED.set((0..self.program.rules.len()).filter(|&rule| !self.interpreter.is_enabled(rule)).collect());
        let (engine, handles) = (&mut *self.engine, &mut self.handles);
        let result = match sabotage {
            _ if matches!(call, Call::Control(Control::Upgrade)) => Some(self.upgrade()),
            Some(sabotage) => Ordeal { engine, handles, tally: &mut self.tally }.perform(&call, sabotage),
            None => Some(engine.perform(&call, handles)),
        };
        self.abandoned |= result.is_none();
        let mut seen = Observation { firings: self.engine.log().take(), now: self.engine.now(), ..blank(Reply::Done) };
        self.engine.list_facts(&mut seen, &mut self.handles);
        seen.facts.retain(|(_, fact)| fact.kind() != Kind::Aside);
        seen.reply = match result.unwrap_or(Ok(Reply::Done)) {
            Ok(reply) => reply,
            Err(error) => {
                let mut blamed = error.rules().iter().map(|name| rule_index(name));
                if sabotage.is_none()
                    && !matches!(fault(&error), Fault::Memory | Fault::Condition)
                    && !seen.firings.is_empty()
                    && !blamed.any(|rule| seen.firings.iter().any(|firing| firing.rule == rule))
                {
                    return Err(format!("the error names no rule that fired: {error}"));
                }
                Reply::Failed(fault(&error))
            }
        };
        Ok(seen)
    }

    fn upgrade(&mut self) -> Result<Reply<FactId>, Error> {
        let snapshot = self.engine.snapshot()?;
        self.versions.reverse();
        (self.program, self.other, self.has_upgraded) = (self.other, self.program, true);
        self.engine = (self.versions[0].restore)(self.engine.log().clone(), &snapshot)?;
        Ok(Reply::Done)
    }

    fn choices(&self, engine: &Observation<FactId>) -> Choices {
        let mut translate = |id| Some(self.interpreter_names.0[self.engine_names.find(id)?]);
        let firings = engine.firings.iter().map(|firing| firing.clone().rename(&mut translate)).collect();
        let mut sets: Vec<_> = engine.facts.iter().filter(|(_, fact)| fact.kind().is_set()).collect();
        sets.sort_by_key(|(id, _)| *id);
        Choices { firings, ages: sets.into_iter().map(|(_, fact)| fact.clone()).collect() }
    }

    /// Sorts or drops what the language leaves open.
    fn drop_open_order(&self, call: &Call<Name>, reply: &mut Reply<Name>) {
        let program = self.program;
        match (call, reply) {
            (_, Reply::Agenda(list)) if program.has_open_agenda() => {
                for (_, facts) in list.iter_mut().filter(|(rule, _)| program.rules[*rule].needs()) {
                    facts.clear();
                }
                if program.is_random() {
                    list.sort();
                }
            }
            (Call::Control(Control::Ask { query, .. }), Reply::Rows(rows))
                if program.must_prove(&program.queries[*query]) =>
            {
                rows.sort()
            }
            (Call::Control(Control::Explain(rule)), Reply::Counts(counts))
                if program.is_goal_driven(&program.rules[*rule]) =>
            {
                counts.clear()
            }
            (Call::Control(Control::Explain(rule)), Reply::Counts(counts)) if program.counts_derivations(*rule) => {
                *counts = counts.last().map(|&count| count.min(1)).into_iter().collect();
            }
            _ => {}
        }
    }
}

pub fn same<T: PartialEq + Debug>(what: &str, found: &T, expected: &T) -> Result<(), Difference> {
    if found == expected {
        return Ok(());
    }
    Err(format!("{what}:\n  found    {found:?}\n  expected {expected:?}"))
}

fn blank<F>(reply: Reply<F>) -> Observation<F> {
    Observation { reply, firings: Vec::new(), facts: Vec::new(), stated: Vec::new(), now: 0 }
}

/// One side's ids, at the index of their names.
struct Names<F>(Vec<F>);

impl<F: Copy + PartialEq> Names<F> {
    fn find(&self, id: F) -> Option<Name> {
        self.0.iter().position(|known| *known == id)
    }

    fn name(&mut self, id: F) -> Name {
        self.find(id).unwrap_or_else(|| {
            self.0.push(id);
            self.0.len() - 1
        })
    }
}
