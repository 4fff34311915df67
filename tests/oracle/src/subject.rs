//! Drives a compiled rule set. This is the only code that is built again for each of them.

use std::any::Any;
use std::cell::Cell;
use std::collections::BTreeMap;

use rete_reference::call::{Call, Control, FIRING_LIMIT, Fault, Observation, Reply, Switch};
use rete_reference::schema::{Fact, Kind};
use rete_reference::value::Value;
use rete_runtime::explain::{Proof, WhyNot};
use rete_runtime::observe::Firing;
use rete_runtime::plumbing::Memory;
use rete_runtime::plumbing::joins::{JoinPlan, Joins};
use rete_runtime::plumbing::matcher_of;
use rete_runtime::{
    Activation, Engine, Error, ErrorKind, FactId, GroupId, Handle, Knows, Limits, Persistent, Report, RuleId, RuleSet,
    Snapshot, Stats, UnknownTypes,
};

use crate::convert::Member;
use crate::fuse::{Site, pass};
use crate::user::{Log, Row, edited};

/// The limits of every engine.
pub const LIMITS: Limits = Limits { firings: FIRING_LIMIT, firings_per_fact: 0, memory: 300_000 };

/// What the build script writes for each rule set.
pub trait Generated: Persistent + Clone + Default + 'static {
    /// One for each fact type, in the order of `Kind`.
    const STORES: &[Store<Self>];
    /// Its rules, as written.
    const RULES: &[RuleId<Self>];
    /// Its groups, as written.
    const GROUPS: &[GroupId<Self>];
    /// Its state.
    fn log(&mut self) -> &mut Log;
    /// Asks a query by its index.
    fn ask(engine: &mut Engine<Self>, query: usize, arguments: &[Value], prove: bool) -> Result<Vec<Row>, Error>;
}

/// An engine, whatever its rule set.
pub trait Subject {
    fn perform(&mut self, call: &Call<FactId>, handles: &mut Handles) -> Result<Reply<FactId>, Error>;
    fn list_facts(&self, into: &mut Observation<FactId>, handles: &mut Handles);
    fn log(&mut self) -> &mut Log;
    fn why(&mut self, fact: FactId) -> Result<Proof, Error>;
    fn snapshot(&mut self) -> Result<Snapshot, Error>;
    fn now(&self) -> u64;
    fn stats(&self) -> Stats;
    fn matcher(&self) -> &Joins;
    /// Matches its last rule in full, which the interpreter does not know if it is the unrelated one.
    fn wake_last_rule(&mut self) -> Result<(), Error>;
    fn set_limits(&mut self, limits: Limits);
}

type Restored = Result<Box<dyn Subject>, Error>;

/// Makes the engines of one rule set.
#[derive(Clone, Copy)]
pub struct Version {
    pub(crate) new: fn() -> Box<dyn Subject>,
    pub(crate) restore: fn(Log, &Snapshot) -> Restored,
    pub(crate) plan: fn() -> &'static JoinPlan,
}

impl Version {
    /// That of `R`.
    pub const fn of<R: Generated>() -> Self
    where
        Engine<R>: Clone,
    {
        Self {
            new: || {
                let mut engine = Engine::new(R::default());
                engine.set_limits(LIMITS);
                Box::new(engine)
            },
            plan: || R::Memory::matcher().join_plan(),
            restore: |log, snapshot| {
                let mut state = R::default();
                *state.log() = log;
                Ok(Box::new(Engine::from_snapshot(state, snapshot, UnknownTypes::Refuse)?))
            },
        }
    }
}

impl<R: Generated> Subject for Engine<R>
where
    Self: Clone,
{
    fn perform(&mut self, call: &Call<FactId>, handles: &mut Handles) -> Result<Reply<FactId>, Error> {
        let kind = match call {
            Call::Control(control) => return self::control(self, control),
            Call::Insert(fact) | Call::InsertAt(_, fact) => fact.kind(),
            Call::Modify(id, _) | Call::Replace(id, _) | Call::Retract(id) | Call::Take(id) => handles.0[id].0,
        };
        let mut place = 0;
        while R::STORES[place].kind != kind {
            place += 1;
        }
        (R::STORES[place].change)(self, call, handles)
    }

    fn list_facts(&self, into: &mut Observation<FactId>, handles: &mut Handles) {
        for store in R::STORES {
            (store.list)(self, into, handles);
        }
    }

    fn log(&mut self) -> &mut Log {
        self.state_mut().log()
    }

    fn why(&mut self, fact: FactId) -> Result<Proof, Error> {
        self.why(fact)
    }

    fn snapshot(&mut self) -> Result<Snapshot, Error> {
        self.snapshot()
    }

    fn now(&self) -> u64 {
        self.now()
    }

    fn stats(&self) -> Stats {
        self.stats()
    }

    fn matcher(&self) -> &Joins {
        matcher_of(self)
    }

    fn wake_last_rule(&mut self) -> Result<(), Error> {
        R::RULES.last().map_or(Ok(()), |&rule| self.why_not(rule).map(drop))
    }

    fn set_limits(&mut self, limits: Limits) {
        self.set_limits(limits);
    }
}

thread_local! {
    static KEPT: Cell<Option<Box<dyn Any>>> = const { Cell::new(None) };
}

fn control<R: Generated>(engine: &mut Engine<R>, control: &Control) -> Result<Reply<FactId>, Error>
where
    Engine<R>: Clone,
{
    match *control {
        Control::Run => return ran(engine.run()),
        Control::RunFor(most) => return ran(engine.run_for(most)),
        Control::Step => return ran(engine.step()),
        Control::Advance(by) => return ran(engine.run_until(engine.now() + by)),
        Control::Agenda => return Ok(listed(&engine.agenda()?)),
        Control::Ask { query, ref arguments, prove } => {
            return Ok(Reply::Rows(R::ask(engine, query, arguments, prove)?));
        }
        Control::Fire(place) => {
            if let Some(chosen) = engine.agenda()?.iter().cycle().nth(place) {
                return ran(engine.fire(chosen));
            }
        }
        Control::Skip(place) => {
            if let Some(chosen) = engine.agenda()?.iter().cycle().nth(place) {
                engine.skip(chosen)?;
            }
        }
        Control::Focus(group) => engine.focus(R::GROUPS[group]),
        Control::Switch(Switch::Rule(rule), true) => engine.enable(R::RULES[rule]),
        Control::Switch(Switch::Rule(rule), false) => engine.disable(R::RULES[rule]),
        Control::Switch(Switch::Group(group), true) => engine.enable(R::GROUPS[group]),
        Control::Switch(Switch::Group(group), false) => engine.disable(R::GROUPS[group]),
        Control::Explain(rule) => return Ok(counted(&engine.why_not(R::RULES[rule])?)),
        Control::Watch => {
            engine.keep_history(true);
            engine.observe(observer);
        }
        Control::Fork => {
            let fork = engine.clone();
            // One more keeps the reference data shared. It must not keep a `Pending` from being dropped.
            let mut kept = engine.clone();
            kept.state_mut().log().pending.clear();
            KEPT.set(Some(Box::new(kept)));
            // Whatever becomes of the original must not show in the fork.
            _ = std::mem::replace(engine, fork).run();
        }
        Control::Restore => {
            let snapshot = engine.snapshot()?;
            *engine = Engine::from_snapshot(engine.state().clone(), &snapshot, UnknownTypes::Refuse)?;
            engine.state_mut().log().pending.clear();
        }
        Control::Resume => {
            for pending in std::mem::take(&mut engine.state_mut().log().pending) {
                _ = engine.resume(pending);
            }
        }
        Control::GiveUp => engine.state_mut().log().pending.clear(),
        Control::Reset => engine.reset(),
        Control::Failing(failing) => engine.state_mut().log().failing = failing,
        Control::Upgrade => unreachable!("it makes an engine of another type"),
        Control::Sabotage(_) => {}
    }
    Ok(Reply::Done)
}

fn ran(result: Result<Report, Error>) -> Result<Reply<FactId>, Error> {
    result.map(|report| Reply::Ran { fired: report.fired, halted: report.halted })
}

fn listed(agenda: &[Activation]) -> Reply<FactId> {
    let entry = |activation: &Activation| (rule_index(activation.rule()), activation.facts().to_vec());
    Reply::Agenda(agenda.iter().map(entry).collect())
}

fn counted(why_not: &WhyNot) -> Reply<FactId> {
    Reply::Counts(why_not.conditions.iter().map(|stage| stage.matches).collect())
}

fn observer(_: &Firing) {
    pass(Site::Observer);
}

/// The index of the rule that has this name.
pub fn rule_index(name: &str) -> usize {
    name[1..].parse().expect("rules are named after their indexes")
}

/// The interpreter's name for an error.
pub fn fault(error: &Error) -> Fault {
    match error.kind() {
        ErrorKind::StaleHandle(_) => Fault::Stale,
        ErrorKind::SetFact(_) => Fault::SetFact,
        ErrorKind::KeyChanged(_) => Fault::KeyChanged,
        ErrorKind::OnlyInferred(_) => Fault::OnlyInferred,
        ErrorKind::WrittenTwice(..) => Fault::WrittenTwice,
        ErrorKind::Action(_) => Fault::Action,
        ErrorKind::Condition(_) => Fault::Condition,
        ErrorKind::FiringLimit(_) => Fault::Runaway,
        ErrorKind::NeedWaiting => Fault::Needed,
        ErrorKind::MemoryLimit(_) => Fault::Memory,
        _ => panic!("no call should fail so: {error}"),
    }
}

/// The typed handle of every fact that has been seen.
#[derive(Default)]
pub struct Handles(BTreeMap<FactId, (Kind, Box<dyn Any>)>);

impl Handles {
    fn keep<T: Member>(&mut self, handle: Handle<T>) -> FactId {
        self.0.entry(handle.into()).or_insert_with(|| (T::KIND, Box::new(handle)));
        handle.into()
    }

    fn get<T: Member>(&self, id: &FactId) -> Handle<T> {
        *self.0[id].1.downcast_ref().expect("an id names a fact of one type")
    }
}

type Change<R> = fn(&mut Engine<R>, &Call<FactId>, &mut Handles) -> Result<Reply<FactId>, Error>;

/// The calls on one fact type.
pub struct Store<R: RuleSet> {
    kind: Kind,
    change: Change<R>,
    list: fn(&Engine<R>, &mut Observation<FactId>, &mut Handles),
}

impl<R: RuleSet> Store<R> {
    /// The calls on `T`.
    pub const fn of<T: Member>() -> Self
    where
        R: Knows<T>,
    {
        Self { kind: T::KIND, change: change::<R, T>, list: list::<R, T> }
    }
}

fn change<R: Knows<T>, T: Member>(
    engine: &mut Engine<R>,
    call: &Call<FactId>,
    handles: &mut Handles,
) -> Result<Reply<FactId>, Error> {
    match call {
        Call::Insert(fact) => return Ok(Reply::Inserted(handles.keep(engine.insert(T::from_fact(fact))))),
        Call::InsertAt(time, fact) => {
            let late = engine.insert_at(*time, T::from_fact(fact)).err();
            return Ok(late.map_or(Reply::Done, |late| Reply::Taken(late.fact.to_fact())));
        }
        Call::Take(id) => return Ok(Reply::Taken(engine.take(handles.get::<T>(id))?.to_fact())),
        Call::Modify(id, fact) => engine.modify(handles.get(id), assign::<T>(fact))?,
        Call::Replace(id, fact) => engine.replace(handles.get(id), T::from_fact(fact))?,
        Call::Retract(id) => engine.retract(handles.get::<T>(id))?,
        Call::Control(_) => unreachable!("it names no fact type"),
    }
    Ok(Reply::Done)
}

fn assign<T: Member>(fact: &Fact) -> impl FnOnce(&mut T) {
    move |old| {
        *old = T::from_fact(fact);
        edited(());
    }
}

fn list<R: Knows<T>, T: Member>(engine: &Engine<R>, into: &mut Observation<FactId>, handles: &mut Handles) {
    for (handle, fact) in engine.entries::<T>() {
        into.facts.push((handles.keep(handle), fact.to_fact()));
    }
    for fact in engine.stated::<T>() {
        into.stated.push(fact.to_fact());
    }
}

/// What a query returns.
pub trait Rows {
    /// Its rows, with `true` as one empty row.
    fn rows(self) -> Vec<Row>;
}

impl Rows for Vec<Row> {
    fn rows(self) -> Vec<Row> {
        self
    }
}

impl Rows for Option<Row> {
    fn rows(self) -> Vec<Row> {
        self.into_iter().collect()
    }
}

impl Rows for bool {
    fn rows(self) -> Vec<Row> {
        self.then(Row::new).rows()
    }
}
