//! A rule set with reference data, keys, enums, timers and faults on demand, and a way to run it.

use std::{cell::RefCell, mem, path::PathBuf, rc::Rc};

use rete_runtime::{Engine, Fact, Limits, rules};
use rete_timely::{Change, Error, Run, Sharded};
use serde::{Deserialize, Serialize};
use timely::{
    Config,
    dataflow::{
        InputHandleVec,
        operators::{Inspect, vec::Map},
    },
    worker::Worker,
};

use crate::support::{on_workers, sorted};

#[derive(Fact, Debug, Clone, Serialize, Deserialize)]
pub struct Tariff {
    #[fact(key)]
    pub plan: u8,
    pub cents: u64,
}

#[derive(Fact, Debug, Clone, Serialize, Deserialize)]
#[fact(set)]
pub struct Dear(pub u8);

#[derive(Fact, Debug, Clone, Serialize, Deserialize)]
pub struct Account {
    #[fact(key, shard)]
    pub name: String,
    pub plan: u8,
    pub owed: u64,
}

/// Timely's own encoding cannot read an enum that is tagged like this.
#[derive(Fact, Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type")]
pub enum Usage {
    Call {
        #[fact(shard)]
        caller: Box<str>,
        minutes: u64,
    },
    Text {
        until: u64,
        #[fact(shard)]
        sender: Box<str>,
    },
}

#[derive(Fact, Debug, Clone, Serialize, Deserialize)]
#[fact(set)]
pub struct Chatty(#[fact(shard)] pub String);

/// Has a rule go wrong.
#[derive(Fact, Debug, Clone, Serialize, Deserialize)]
pub struct Trap {
    #[fact(shard)]
    pub key: u32,
    pub kind: Mistake,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Mistake {
    Fails,
    Panics,
    PanicsInCondition,
    PanicsInPattern,
    Loops,
    InsertsElsewhere,
    InsertsElsewhereForGroup,
    InsertsElsewhereForWitness,
    WritesKey,
    EditsKey,
    ChangesReference,
    Harmless,
    #[serde(skip)]
    Unsendable,
}

rules! {
    #[derive(Default, Serialize, Deserialize)]
    pub struct Billing { lines: Vec<String>, pub calls: u64 }

    rule dear { Tariff { plan, cents: > 6 } => infer Dear(plan) }

    rule charge {
        call @ Usage::Call { caller, minutes },
        account @ Account { name: caller, plan },
        Tariff { plan, cents },
        => {
            self.calls += 1;
            retract!(call);
            modify!(account { owed: account.owed + minutes * cents });
        }
    }

    rule warn {
        Account { name, plan, owed: > 100, owed },
        Dear(plan),
        not Chatty(name),
        => self.lines.push(format!("{name} owes {owed} at {}", now!()))
    }

    rule chatty {
        let texts = count() over Usage::Text { sender } by sender,
        if texts >= 2,
        => infer Chatty(sender.to_string())
    }

    rule expire {
        text @ Usage::Text { sender, until },
        after until,
        => {
            self.lines.push(format!("a text of {sender} expires at {}", now!()));
            retract!(text);
        }
    }

    rule fails { Trap { kind: Mistake::Fails } => Err("no credit")? }
    rule panics { Trap { key, kind: Mistake::Panics } => assert!(key > 1_000, "too low") }
    rule divides {
        let traps = count() over Trap { key, kind: Mistake::PanicsInCondition } by key,
        if key as usize / (traps - 1) > 1,
        => self.calls += 1
    }
    rule shares { Trap { key, kind: Mistake::PanicsInPattern } if 1 / (key - 7) > 1 => self.calls += 1 }
    rule loops { trap @ Trap { key, kind: Mistake::Loops } => { retract!(trap); insert!(Trap { key, kind: Mistake::Loops }) } }
    rule strays { Trap { key, kind: Mistake::InsertsElsewhere } => insert!(Trap { key: key + 1, kind: Mistake::Harmless }) }
    rule group_strays {
        let _traps = count() over Trap { key, kind: Mistake::InsertsElsewhereForGroup } by key,
        => insert!(Trap { key: key + 1, kind: Mistake::Harmless })
    }
    rule witness_strays {
        for key in [7],
        exists Trap { key, kind: Mistake::InsertsElsewhereForWitness },
        => insert!(Trap { key: key + 1, kind: Mistake::Harmless })
    }
    rule writes { trap @ Trap { kind: Mistake::WritesKey } => modify!(trap { key: 1_000 }) }
    rule edits { trap @ Trap { kind: Mistake::EditsKey } => modify!(trap, |trap| trap.key = 1_000) }
    rule reprices { Trap { kind: Mistake::ChangesReference } => insert!(Tariff { plan: 0, cents: 0 }) }
}

/// A change that one engine can take too.
#[derive(Clone)]
pub enum Step {
    Tariff(Tariff),
    Open(Account),
    Close(Account),
    Use(Usage),
    Trap(Trap),
    Checkpoint,
    Stop,
}

impl Step {
    pub fn change(&self) -> Change<Billing> {
        match self.clone() {
            Self::Tariff(tariff) => Change::insert(tariff),
            Self::Open(account) => Change::insert(account),
            Self::Close(account) => Change::retract(account),
            Self::Use(usage) => Change::insert(usage),
            Self::Trap(trap) => Change::insert(trap),
            Self::Checkpoint => Change::checkpoint(),
            Self::Stop => Change::stop(),
        }
    }

    fn apply(&self, engine: &mut Engine<Billing>) {
        match self.clone() {
            Self::Tariff(tariff) => _ = engine.insert(tariff),
            Self::Open(account) => _ = engine.insert(account),
            Self::Close(account) => {
                engine.find::<Account>(&account.name).into_iter().for_each(|found| engine.retract(found).unwrap())
            }
            Self::Use(usage) => _ = engine.insert(usage),
            Self::Trap(_) | Self::Checkpoint | Self::Stop => {}
        }
    }
}

/// The steps of each time, from 0 on.
pub type Script = Vec<Vec<Step>>;

pub fn script(seed: u64) -> Script {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut step = |time: u64| {
        let (name, plan) = (format!("user{}", random.u8(..12)), random.u8(..3));
        match random.u8(..20) {
            0 | 1 => Step::Tariff(Tariff { plan, cents: random.u64(..12) }),
            2..5 => Step::Open(Account { name, plan, owed: 0 }),
            5 => Step::Close(Account { name, plan, owed: 0 }),
            6..10 => Step::Use(Usage::Text { sender: name.into(), until: time + random.u64(..40) }),
            _ => Step::Use(Usage::Call { caller: name.into(), minutes: random.u64(..20) }),
        }
    };
    (0..200).map(|time| (0..time % 7).map(|_| step(time)).collect()).collect()
}

/// What a worker, or a whole run, comes to.
#[derive(Debug, Default, PartialEq)]
pub struct Outcome {
    pub lines: Vec<String>,
    pub facts: Vec<String>,
    pub calls: u64,
}

impl Outcome {
    fn of(engine: &Engine<Billing>, lines: Vec<String>) -> Self {
        let accounts = engine.facts::<Account>().map(|fact| format!("{fact:?}"));
        let usage = engine.facts::<Usage>().map(|fact| format!("{fact:?}"));
        Self { lines: sorted(lines), facts: sorted(accounts.chain(usage)), calls: engine.state().calls }
    }

    pub fn of_one_engine(script: &Script) -> Self {
        let mut engine = Engine::new(Billing::default());
        for (time, steps) in (0..).zip(script) {
            engine.run_until(time).unwrap();
            steps.iter().for_each(|step| step.apply(&mut engine));
        }
        engine.run_until(u64::MAX).unwrap();
        Self::of(&engine, engine.state().lines.clone())
    }

    pub fn together(workers: Vec<Result<Self, Error>>) -> Self {
        workers.into_iter().map(Result::unwrap).fold(Self::default(), |all, one| Self {
            lines: sorted(all.lines.into_iter().chain(one.lines)),
            facts: sorted(all.facts.into_iter().chain(one.facts)),
            calls: all.calls + one.calls,
        })
    }
}

/// A worker's end of a dataflow that runs the billing rules.
pub struct Flow {
    pub input: InputHandleVec<u64, Change<Billing>>,
    pub run: Run<Billing>,
    pub lines: Rc<RefCell<Vec<String>>>,
}

impl Flow {
    /// A line that holds `undeliverable` cannot be delivered.
    pub fn new(worker: &mut Worker, checkpoints: Option<PathBuf>, undeliverable: Option<&'static str>) -> Self {
        let (mut input, lines) = (InputHandleVec::new(), Rc::new(RefCell::new(Vec::new())));
        let limits = Limits { firings: 1_000, ..Limits::default() };
        let mut sharded = Sharded::new(Billing::default()).prepare(move |engine| engine.set_limits(limits));
        if let Some(directory) = checkpoints {
            sharded = sharded.checkpoints(directory);
        }
        let delivered = Rc::clone(&lines);
        let run = worker.dataflow(|scope| {
            let (results, run) = sharded.run(input.to_stream(scope), take_lines);
            let results = results.inspect(move |line| delivered.borrow_mut().push(line.clone()));
            run.confirm(results.flat_map(move |line| undeliverable.filter(|&part| line.contains(part))));
            run
        });
        Self { input, run, lines }
    }

    /// Each worker sends a part of each time's steps, the earlier workers the earlier parts.
    pub fn play(mut self, worker: &mut Worker, script: &Script) -> Result<Outcome, Error> {
        for (time, steps) in (0..).zip(script) {
            // Most times travel under an earlier timestamp.
            self.input.advance_to(time / 10 * 10);
            let own = steps.chunks(steps.len().div_ceil(worker.peers()).max(1)).nth(worker.index());
            own.into_iter().flatten().for_each(|step| self.input.send(step.change().at(time)));
            worker.step();
        }
        self.input.close();
        let engine = self.run.finish(worker)?;
        Ok(Outcome::of(&engine, self.lines.take()))
    }
}

pub fn take_lines(engine: &mut Engine<Billing>) -> Result<Vec<String>, rete_runtime::Error> {
    Ok(mem::take(&mut engine.state_mut().lines))
}

pub fn play(config: Config, checkpoints: Option<PathBuf>, script: Script) -> Vec<Result<Outcome, Error>> {
    on_workers(config, move |worker| Flow::new(worker, checkpoints.clone(), None).play(worker, &script))
}

/// The error of a run, which every worker must have.
pub fn shared_error(outcomes: Vec<Result<Outcome, Error>>) -> Error {
    let errors: Vec<Error> = outcomes.into_iter().map(Result::unwrap_err).collect();
    assert!(errors.iter().all(|error| error.rules() == errors[0].rules()), "{errors:?}");
    errors[0].clone()
}
