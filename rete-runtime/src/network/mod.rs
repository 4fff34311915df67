//! The Rete network, over integers. It knows no fact type, and reaches values only through [`Code`].
//!
//! Deletion is eager and runs no user code. Insertion is lazy: a new token waits, in one port for each
//! consumer, until that node's turn. A port leaves its pending list only after all user code for it
//! has returned, so a panic or a limit leaves a state that the next settling carries on from.
//!
//! Each file adds its job's methods to [`Network`], or to [`Cycle`] if they run user code. Deletion calls back into
//! the nodes, since each keeps its own books in its ports.

// Where tokens are kept, and how they come and go.
mod delete;
mod meter;
mod pending;
mod renew;
mod room;
mod row;
mod storage;
mod token;
mod walk;

// Facts, stated and inferred.
mod derive;
mod facts;
mod infer;
mod news;
mod retest;

// The nodes' work.
mod ahead;
mod anchor;
mod expand;
mod group;
mod index;
mod join;
mod ordered;
mod reduce;
mod regroup;
mod source;

// The agenda.
mod agenda;
mod pause;
mod rank;
mod recall;
mod sink;
mod valve;
mod vigil;

// A cycle, and what it leaves.
mod inspect;
mod matcher;
mod settle;

use alloc::{collections::BTreeSet, vec::Vec};

use foldhash::fast::RandomState;
use hashbrown::HashTable;

pub(crate) use self::inspect::ANSWER;
pub use self::inspect::Wanted;
#[cfg(feature = "serde")]
pub(crate) use self::recall::age_digest;
use self::{
    agenda::Candidate,
    anchor::Anchors,
    rank::Key,
    recall::{Marks, Recalls},
    row::Ingredient,
    storage::{Arena, Batch, Leftover, Schedule, Spares, Table},
};
use crate::{
    aggregate::Values,
    fact::{FactId, Proposals, RawHandle},
    matcher::{Clocks, Count, Disabled, Event, Extent, Meter},
    plan::{Leaf, NodeId, Rule, UNIT},
    program::{Linked, Program, state},
    recycle::Recycle,
};

/// The generated side of a network.
pub(crate) trait Code {
    fn call(&mut self, leaf: Leaf, network: &Network, left: u32, right: u32) -> u64;
    fn values(&mut self) -> &mut dyn Values;
    /// What the heads of `infer` rules have given, of one type.
    fn proposals(&mut self, ty: u32) -> &mut dyn Proposals;
    /// A hash of the value of the set fact in a slot.
    fn digest(&self, ty: u32, slot: u32) -> u64;
    /// Drops the fact in a slot.
    fn discard(&mut self, ty: u32, slot: u32);
}

/// Why a settling could not finish, and at which node.
pub(crate) enum Stop {
    Memory(NodeId),
    Overflow(NodeId),
    Incomparable(NodeId),
}

/// The memories and agenda of one engine.
#[derive(Clone)]
pub struct Network {
    program: &'static Program,
    arena: Arena,
    schedule: Schedule,
    /// The sinks that have to take their turns in every cycle for now.
    vigils: Schedule,
    tables: Vec<Table>,
    shelves: HashTable<(u32, u32)>,
    /// How many ports have closed since empty shelves were last dropped.
    closed_ports: u64,
    groups: HashTable<u32>,
    anchors: Anchors,
    marks: Marks,
    recalls: Recalls,
    hasher: RandomState,
    unit: u32,
    /// The newest token's serial.
    serial: u64,
    /// How many serials no token has any more.
    retired: u64,
    clocks: Clocks,
    /// Tells this engine's new facts from those of any other.
    origin: u32,
    limit: usize,
    /// The steps of matching, other than making and deleting tokens.
    steps: u64,
    meter: Meter,
    /// The node that last tried a fact or a match.
    #[cfg(feature = "shard")]
    testing: NodeId,
    /// Whether the last settling ended in an error or a panic.
    interrupted: bool,
    focus: Vec<u32>,
    /// Rules with `#[auto_focus]` that got a match in this cycle.
    attracting: Vec<u32>,
    disabled: Disabled,
    /// For each node, how many enabled rules and working nodes need it. Empty until a rule is disabled.
    users: Vec<u32>,
    /// Sources, each with the slot of a fact that it has yet to test.
    missed: BTreeSet<(NodeId, u32)>,
    /// `Announce` nodes, each with the type and handle of an inferred fact that has to take the form of its support.
    reforms: BTreeSet<(NodeId, u32, RawHandle)>,
    /// Whether facts keep their edits once those are announced.
    keeps_edits: bool,
    /// The version of the newest value of an aggregate.
    version: u64,
    /// The facts that the last [`Stop`] is about.
    culprits: Vec<FactId>,
    batch: Batch,
    spares: Spares,
    leftovers: Vec<Leftover>,
    scratch: Scratch,
}

/// Buffers kept for their capacity.
#[derive(Clone, Default)]
struct Scratch {
    doomed: Vec<u32>,
    hits: Vec<u32>,
    key: Vec<u64>,
}

/// A network with its code, for the length of one settling.
pub(crate) struct Cycle<'a> {
    pub network: &'a mut Network,
    pub code: &'a mut dyn Code,
    /// The network of the engine that is asked, when this one answers a query.
    pub outer: Option<&'a Network>,
}

impl Network {
    /// An empty network. It allocates nothing until it is used.
    #[must_use]
    pub fn new(program: &'static Program) -> Self {
        Self {
            program,
            arena: Arena::default(),
            schedule: Schedule::default(),
            vigils: Schedule::default(),
            tables: Vec::new(),
            shelves: HashTable::new(),
            closed_ports: 0,
            groups: HashTable::new(),
            anchors: Anchors::default(),
            marks: Marks::default(),
            recalls: Recalls::default(),
            hasher: RandomState::default(),
            unit: 0,
            serial: 0,
            retired: 0,
            clocks: Clocks::default(),
            origin: 0,
            limit: usize::MAX,
            steps: 0,
            meter: Meter::default(),
            #[cfg(feature = "shard")]
            testing: 0,
            interrupted: false,
            focus: Vec::new(),
            attracting: Vec::new(),
            disabled: Disabled::default(),
            users: Vec::new(),
            missed: BTreeSet::new(),
            reforms: BTreeSet::new(),
            keeps_edits: program.keeps_edits,
            version: 0,
            culprits: Vec::new(),
            batch: Batch::default(),
            spares: Spares::default(),
            leftovers: Vec::new(),
            scratch: Scratch::default(),
        }
    }

    /// An empty network for a query, which hashes as this one does.
    pub(crate) fn for_query(&self, program: &'static Program) -> Self {
        Self {
            hasher: self.hasher.clone(),
            clocks: self.clocks,
            origin: self.origin,
            limit: self.limit,
            ..Self::new(program)
        }
    }

    #[inline]
    pub(crate) fn start(&mut self) {
        if !self.arena.is_started() {
            self.lay_out();
        }
    }

    fn lay_out(&mut self) {
        self.arena.start(self.program.reserved);
        self.schedule.start(self.program.plan.nodes.len());
        self.tables.resize_with(self.program.plan.types.len(), Table::default);
        self.unit = self.spawn(self.program.node(UNIT), &[]);
    }

    /// Forgets all facts, matches and time, and keeps the settings and the allocations.
    fn clear(&mut self) {
        self.clear_tables();
        self.arena.clear();
        self.vigils.start(0);
        self.shelves.empty();
        self.closed_ports = 0;
        self.groups.empty();
        self.marks.clear();
        self.missed.clear();
        self.reforms.clear();
        (self.anchors, self.recalls) = Default::default();
        self.focus.clear();
        self.attracting.clear();
        self.leftovers.empty();
        self.batch.clear();
        self.spares = Spares::default();
        (self.steps, self.serial, self.retired, self.interrupted) = (self.work(), 0, 0, false);
        self.clocks = Clocks::default();
    }

    #[inline]
    pub(crate) fn rule(&self, rule: u32) -> &'static Rule {
        &self.program.plan.rules[rule as usize]
    }

    /// The sink of a rule with an action.
    #[inline]
    pub(crate) fn sink_of(&self, rule: u32) -> &'static Linked {
        self.program.node(self.rule(rule).end)
    }

    #[inline]
    pub(crate) fn live_tokens(&self, node: NodeId) -> u32 {
        self.arena[self.program.node(node).state + state::LIVE]
    }

    /// How many tokens there are besides those of facts.
    pub(crate) fn partial_matches(&self) -> usize {
        self.live() - crate::matcher::Facts::fact_count(self)
    }

    /// How many tokens there are, those of facts included.
    #[inline(always)]
    fn live(&self) -> usize {
        (self.serial - self.retired) as usize
    }

    /// The steps of matching so far.
    pub(crate) fn work(&self) -> u64 {
        self.steps + self.serial + self.retired
    }
}

impl Cycle<'_> {
    #[inline]
    pub fn call(&mut self, leaf: Leaf, left: u32, right: u32) -> u64 {
        self.code.call(leaf, self.network, left, right)
    }
}
