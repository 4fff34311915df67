//! The engine: a rule set's state, its facts and its matcher.

mod agenda;
mod ask;
mod changes;
mod clock;
mod defer;
mod expiry;
mod explain;
mod facts;
mod failure;
mod limits;
mod rule_set;
mod run;
#[cfg(feature = "shard")]
mod shard;

use alloc::vec::Vec;
use core::{
    hash::BuildHasher,
    sync::atomic::{AtomicU32, Ordering},
};

use bumpalo::Bump;
use foldhash::fast::RandomState;
use sync_wrapper::SyncWrapper;

use crate::{
    Error, GroupId, RuleOrGroup,
    action::Log,
    aggregate::Values,
    explain::{History, scene},
    fact::RawHandle,
    held::Held,
    joins::Joins,
    matcher::{Agenda, Extent, Facts, Inspect, Matcher, Matching, Off, Stop},
    memory::{Generated, Memory},
    observe::Watch,
    pending::Deferred,
};

pub use ask::Proving;
pub use changes::Changes;
pub use limits::Limits;
pub use rule_set::{EveryFactHasClone, Knows, RuleSet};
pub use run::Report;
#[cfg(feature = "shard")]
pub use shard::{find_like, keep_to, rule_at_fault};

type Staged<R> = <<R as RuleSet>::Memory as Memory>::Staged;

/// Runs the rules of `R` over the facts that it is given.
///
/// It is `Send`, `Sync` and `Clone` whenever its facts and state are. A clone is an independent fork.
pub struct Engine<R: RuleSet> {
    state: R,
    pub(crate) memory: R::Memory,
    pub(crate) values: Values,
    pub(crate) matcher: Joins,
    staged: Staged<R>,
    log: Log,
    pub(crate) deferred: Deferred,
    /// The goals of the queries that wait for a deferred answer.
    standing_goals: Vec<(u32, RawHandle)>,
    pub(crate) held: Held<R::Memory>,
    forgetting: Option<expiry::Forgetting>,
    patches: SyncWrapper<Bump>,
    pub(crate) limits: Limits,
    pub(crate) watch: Watch,
    /// Whether it is one worker among several, so that no action may leave its key.
    #[cfg(feature = "shard")]
    keeps_to_keys: bool,
}

/// How much an engine holds and has done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// The facts, stated and inferred.
    pub facts: usize,
    /// The facts that [`insert_at`](Engine::insert_at) holds for later.
    pub held: usize,
    /// The partial and complete matches that are stored. Some may have ended, and wait to be freed.
    pub partial_matches: usize,
    /// The bytes that hold the network's matches, those that are free for reuse included.
    pub network_bytes: usize,
    /// The steps of matching so far: matches made and deleted, and candidates tested.
    pub work: u64,
    /// The firings so far.
    pub firings: u64,
}

/// A number that no other engine in the process has. The first is random, since snapshots carry them to other processes.
fn new_origin() -> u32 {
    static ENGINES: AtomicU32 = AtomicU32::new(0);
    if ENGINES.load(Ordering::Relaxed) == 0 {
        let first = RandomState::default().hash_one(0_u8) as u32;
        _ = ENGINES.compare_exchange(0, first, Ordering::Relaxed, Ordering::Relaxed);
    }
    ENGINES.fetch_add(1, Ordering::Relaxed)
}

impl<R: RuleSet> Engine<R> {
    /// An engine with no facts. This allocates nothing, however many rules there are.
    pub fn new(state: R) -> Self {
        let (limits, mut matcher) = (Limits::default(), R::Memory::matcher());
        matcher.set_origin(new_origin());
        matcher.set_limit(limits.memory);
        Self {
            state,
            memory: R::Memory::default(),
            values: Values::default(),
            matcher,
            staged: Staged::<R>::default(),
            log: Log::default(),
            deferred: Deferred::default(),
            standing_goals: Vec::new(),
            held: Held::default(),
            forgetting: None,
            patches: SyncWrapper::default(),
            limits,
            watch: Watch::default(),
            #[cfg(feature = "shard")]
            keeps_to_keys: false,
        }
    }

    /// The struct that actions know as `self`.
    pub fn state(&self) -> &R {
        &self.state
    }

    /// The struct that actions know as `self`.
    pub fn state_mut(&mut self) -> &mut R {
        &mut self.state
    }

    /// Drops the facts, and gives back the struct that actions know as `self`.
    pub fn into_state(self) -> R {
        self.state
    }

    /// Forgets all facts, held facts, matches, focus and time. The state and the settings stay.
    ///
    /// So does the room for another use of the same size, unless that was a burst of hundreds of thousands of facts.
    pub fn reset(&mut self) {
        self.reset_matcher();
        self.matcher.set_origin(new_origin());
        if R::Memory::DEFERS {
            self.deferred = Deferred::default();
            self.standing_goals.clear();
        }
        (self.held, self.forgetting) = Default::default();
        self.watch.history.iter_mut().for_each(History::clear);
        R::Memory::TYPES.iter().for_each(|ops| (ops.clear)(&mut self.memory));
    }

    /// Forgets all that was matched, and leaves the values of the facts.
    pub(crate) fn reset_matcher(&mut self) {
        self.matcher.reset();
        self.values.keys.clear();
        self.memory.clear_folds();
    }

    /// Sets how far runaway rules can get.
    pub fn set_limits(&mut self, limits: Limits) {
        self.limits = limits;
        self.matcher.set_limit(limits.memory);
    }

    /// How much the engine holds and has done.
    pub fn stats(&self) -> Stats {
        let usage = self.matcher.usage();
        Stats {
            facts: self.matcher.fact_count(),
            held: self.held.places.len(),
            partial_matches: usage.partial_matches,
            network_bytes: usage.bytes,
            work: usage.work,
            firings: self.matcher.clocks().firings,
        }
    }

    /// Puts a group on top of the focus stack, where it stays until it has nothing to fire.
    pub fn focus(&mut self, group: GroupId<R>) {
        self.matcher.push_focus(group.index);
    }

    /// Stops a rule or a group: none of its code runs and it sets no goal, so it can fail nothing. What it has fired
    /// is remembered. An `infer` rule withdraws its support, and a rule with `need` cannot be disabled.
    pub fn disable(&mut self, id: impl RuleOrGroup<R>) {
        self.switch(id, false);
    }

    /// Undoes [`disable`](Self::disable), and has the rule catch up. A rule runs when both it and its group are enabled.
    pub fn enable(&mut self, id: impl RuleOrGroup<R>) {
        self.switch(id, true);
    }

    fn switch<Id: RuleOrGroup<R>>(&mut self, id: Id, enabled: bool) {
        if !Id::IS_GROUP {
            return self.matcher.switch(id.number(), Off::Rule, enabled);
        }
        let rules = self.matcher.plan().rules.iter().zip(0..);
        for (_, rule) in rules.filter(|(rule, _)| rule.group == Some(id.number())) {
            self.matcher.switch(rule, Off::Group, enabled);
        }
    }

    /// Has the matcher work with the rule set's code.
    #[inline(always)]
    pub(crate) fn matching<T>(
        &mut self,
        work: impl FnOnce(&mut Joins, Generated<'_, R::Memory>) -> Result<T, Stop>,
    ) -> Result<T, Error> {
        let code = Generated { memory: &mut self.memory, values: &mut self.values };
        work(&mut self.matcher, code).map_err(|stop| Error::stopped(self.matcher.plan(), stop))
    }

    pub(crate) fn settle(&mut self, extent: Extent) -> Result<(), Error> {
        self.settle_matcher(extent)?;
        self.refuse_failure()
    }

    /// The same, even if a condition fails. That leaves nothing half done.
    pub(crate) fn settle_matcher(&mut self, extent: Extent) -> Result<(), Error> {
        self.expire()?;
        self.cycle(extent)
    }

    /// The firing loop has a copy of its own.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn settle_inline(&mut self, extent: Extent) -> Result<(), Error> {
        self.expire()?;
        self.cycle_inline(extent)
    }

    #[inline(never)]
    pub(crate) fn cycle(&mut self, extent: Extent) -> Result<(), Error> {
        self.cycle_inline(extent)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn cycle_inline(&mut self, extent: Extent) -> Result<(), Error> {
        let code = Generated { memory: &mut self.memory, values: &mut self.values };
        if let Err(stop) = self.matcher.settle(code, extent) {
            return Err(Error::stopped(self.matcher.plan(), stop));
        }
        if let Some(witness) = self.watch.witness() {
            return witness.settled(&mut scene(&mut self.memory, &mut self.values, &mut self.matcher));
        }
        Ok(())
    }
}

impl<R: RuleSet + Default> Default for Engine<R> {
    fn default() -> Self {
        Self::new(R::default())
    }
}

impl<R: EveryFactHasClone + Clone> Clone for Engine<R> {
    fn clone(&self) -> Self {
        let mut matcher = self.matcher.clone();
        matcher.set_origin(new_origin());
        Self {
            state: self.state.clone(),
            memory: self.memory.clone(),
            values: self.values.clone(),
            matcher,
            staged: Staged::<R>::default(),
            log: Log::default(),
            deferred: self.deferred.clone(),
            standing_goals: self.standing_goals.clone(),
            held: self.held.clone(),
            forgetting: self.forgetting.clone(),
            patches: SyncWrapper::default(),
            limits: self.limits,
            watch: self.watch.clone(),
            #[cfg(feature = "shard")]
            keeps_to_keys: self.keeps_to_keys,
        }
    }
}

impl<R: RuleSet> core::fmt::Debug for Engine<R> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        let mut engine = f.debug_struct("Engine");
        engine.field("rules", &self.matcher.plan().name).field("facts", &self.matcher.fact_count());
        engine.field("now", &self.now()).finish_non_exhaustive()
    }
}
