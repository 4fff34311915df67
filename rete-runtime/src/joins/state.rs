//! All that the matcher of one engine holds.

use alloc::{
    collections::{BTreeMap, BTreeSet},
    string::String,
    vec::Vec,
};
use core::hash::BuildHasher;

use foldhash::fast::{FixedState, FoldHasher, RandomState};
use hashbrown::HashMap;

use super::{
    Full, JoinPlan, Lane, Route, Seeds, Turn,
    bar::Bars,
    cursor::Cursors,
    infer::Inferences,
    listing::Listings,
    program::{MemoryId, Node, Program, Way},
    progress::{Memory, Progress, Switches},
    recall::Recalls,
    reference,
    store::{
        Array, Bucket, Buckets, Chains, Entry, FactIndex, Groups, List, RowId, Rows, Schedule, Sharing, Sorting, Table,
        Tables, Tick, Trees, ViewOf, Views, Watches,
    },
    valve::Valve,
};
use crate::{
    aggregate::{AnyLane, Values},
    deadlines::Deadlines,
    fact::{Proposals, Rivals},
    matcher::{Candidate, Clocks, Disabled, FactRef, Journal, Meter, Obstacle},
    plan::{Leaf, NodeId},
    recycle::{Recycle, make_room},
};

/// The generated side of the joins.
pub(crate) trait Code {
    fn call(&self, leaf: Leaf, joins: &Joins, left: &[u32], right: &[u32]) -> u64;
    fn write(&mut self, writer: Leaf, joins: &Joins, row: &[u32], target: u32) -> u64;
    fn values(&mut self) -> &mut Values;
    fn lane(&mut self, lane: Lane) -> &mut dyn AnyLane;
    /// Whether its values are computed from a redacted field.
    fn is_secret(&self, lane: Lane) -> bool;
    /// What the heads of `infer` rules have given, of one type.
    fn proposals(&mut self, ty: u32) -> &mut dyn Proposals;
    /// The facts of a type with `min` or `max`.
    fn rivals(&self, ty: u32) -> &dyn Rivals;
    /// A hash of the value of the set fact in a slot.
    fn digest(&self, ty: u32, slot: u32) -> u64;
    /// As [`Fact::cite`](crate::Fact::cite).
    fn cite(&self, ty: u32, slot: u32, calls: &dyn Fn()) -> Option<String>;
    /// Drops the fact in a slot.
    fn discard(&mut self, ty: u32, slot: u32);
    fn collect(&mut self, collector: u32, joins: &mut Joins) -> Result<(), Full>;
    fn route(&self, ty: u32, joins: &mut Joins, route: Route<'_>) -> Result<(), Full>;
    fn trigger(
        &self,
        trigger: u32,
        joins: &mut Joins,
        turn: &mut Turn<'_>,
        input: u32,
        seeds: &mut Seeds,
    ) -> Result<(), Full>;
}

/// The memories and agenda of one engine.
#[derive(Clone)]
pub struct Joins {
    pub(super) program: &'static Program,
    pub(super) settings: Settings,
    pub(super) clocks: Clocks,
    pub(super) tick: Tick,
    /// The tick at which something last went out of date. Whatever is later needs no check.
    pub(super) outdated: Tick,
    /// One for each type and each collector, once it has started.
    pub(super) tables: Tables,
    pub(super) fact_count: usize,
    pub(super) news: Backlog,

    pub(super) memories: Array<Memory>,
    /// The links of the memories' logs.
    pub(super) logs: Chains,
    pub(super) indexes: Sharing<FactIndex>,
    /// One for each index that queries search.
    pub(super) trees: Sharing<Trees<Bucket>>,
    pub(super) buckets: Buckets,
    pub(super) views: Views,
    pub(super) switched_after: BTreeMap<NodeId, Switches>,
    pub(super) cursors: Cursors,
    pub(super) bars: Bars,
    /// Of each product that has switched to them.
    pub(super) valves: BTreeMap<NodeId, Vec<Valve>>,
    /// Those of each collector.
    pub(super) groups: Array<Groups>,
    /// The collectors that have lost members in this cycle.
    pub(super) deserted: Vec<u32>,
    /// How many members they have.
    pub(super) member_count: usize,
    pub(super) watches: Watches,
    pub(super) inferences: Inferences,
    pub(super) rows: Rows,
    /// The links of all other lists of rows.
    pub(super) chains: Chains,
    pub(super) checks: Checks,
    pub(super) deadlines: Deadlines<Entry>,
    pub(super) recalls: Recalls,
    pub(super) garbage: Garbage,

    pub(super) nodes: Array<Progress>,
    pub(super) schedule: Schedule,
    pub(super) focus: Vec<u32>,
    pub(super) listings: Listings,
    /// The new matches of `#[auto_focus]` rules in this cycle.
    pub(super) attracting: Vec<Entry>,
    /// Whether those wait, since they may be skipped.
    pub(super) is_focus_held: bool,
    /// The match to fire next, and how many groups keep the focus for it.
    pub(super) next: Option<(Candidate, usize)>,
    /// The match that fired last, until the next change. That most often ends it.
    pub(super) fired: Option<RowId>,

    pub(super) is_settled: bool,
    /// The memory that is being worked on, until a settling has ended well.
    pub(super) busy: Option<MemoryId>,
    /// Why that failed, unless it was for want of room.
    pub(super) obstacle: Option<Obstacle>,
    pub(super) scratch: Scratch,
}

/// What outlasts a reset.
#[derive(Clone, Default)]
pub(super) struct Settings {
    pub origin: u32,
    pub limit: usize,
    /// How many facts wait outside for their time. They count against the limit.
    pub future_facts: usize,
    pub disabled: Disabled,
    /// For each memory, how many of the rules that need it are disabled. Empty until one is.
    pub idle_users: Vec<u32>,
    /// Whether a rule was ever disabled.
    pub has_paused: bool,
    /// For each type. Empty until one is kept.
    pub journals: Vec<Journal>,
    pub hasher: RandomState,
    pub meter: Meter,
    pub work: u64,
}

/// The facts that the alpha memories have yet to hear of.
#[derive(Clone, Default)]
pub(super) struct Backlog {
    /// Each with the tick after which it has changed. The first `filed` are done.
    pub staged: Vec<(FactRef, Tick)>,
    pub filed: usize,
    /// If the filing of the next one has begun, the tick before that.
    pub filing_since: Option<Tick>,
    /// Alpha memories, each with a slot that it did not test because only disabled rules needed it, or had barred.
    /// For a reference type, no slot stands for all.
    pub missed: BTreeSet<(u32, u32)>,
    /// Those of them that are needed again.
    pub resumed: Vec<u32>,
    /// The one that a route is to test for.
    pub catching_up: Option<u32>,
    /// Alpha memories, each with a new member that has yet to be put in the indexes of queries.
    pub unplaced: Vec<(u32, Entry)>,
}

/// The rows of negations that are in no bucket's list. Each row that has no index of its own is in just one list.
#[derive(Clone, Default)]
pub(super) struct Checks {
    /// By witness group and slot, the rows that a fact is the witness of.
    pub witnessed: HashMap<(u32, u32), List, FixedState>,
    /// For each witness group, the rows that wait for any fact, since its alpha memory had none or had no index.
    pub unkeyed: Array<List>,
    /// For each witness group, what to try first in a large bucket.
    pub guesses: Array<Guess>,
    /// New rows, which have yet to be decided.
    pub undecided: Vec<Entry>,
    /// Rows to be decided again.
    pub to_recheck: Vec<(List, Clue)>,
    /// Nodes with a range, each with a new fact that may be a witness.
    pub arrived: Vec<(NodeId, Entry)>,
    /// What waits for each node that is paused, or is dependent.
    pub parked: BTreeMap<NodeId, Parked>,
    /// The dependent node whose turn it is.
    pub turn: Option<NodeId>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Guess {
    /// That of the last witness to be found. It may since hold another fact, or none.
    pub slot: Option<u32>,
    /// The steps that searches have taken where the guess was wrong.
    pub walked: u64,
}

/// What is known of the next witnesses of some rows.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Clue {
    #[default]
    None,
    /// The one that is found for the first serves them all.
    Shared,
    /// The fact in this slot has come to the bucket that they waited in.
    Newcomer(u32),
}

#[derive(Clone, Default)]
pub(super) struct Parked {
    /// As in `to_recheck`.
    pub rows: Vec<(List, Clue)>,
    pub facts: List,
}

impl Checks {
    /// Makes room for so many more lists in doubt, beside those of all witnesses. To lose one then needs no memory.
    #[inline(always)]
    pub fn expect_doubts(&mut self, more: usize) -> bool {
        make_room(&mut self.to_recheck, self.witnessed.len() + more)
    }

    /// Makes room for a new witness.
    #[inline(always)]
    pub fn expect_witness(&mut self) -> bool {
        self.witnessed.try_reserve(1).is_ok() && self.expect_doubts(2)
    }

    /// Makes room for all that waits for a node.
    pub fn expect_parked(&mut self, node: NodeId) -> bool {
        let (lists, facts) = self.parked.get(&node).map_or((0, 0), |own| (own.rows.len(), own.facts.len()));
        self.expect_doubts(lists) && self.arrived.try_reserve(facts).is_ok()
    }

    #[inline]
    pub fn recheck(&mut self, rows: List, clue: Clue) {
        if !rows.is_empty() {
            self.to_recheck.push((rows, clue));
        }
    }
}

/// When to sweep.
#[derive(Clone, Copy, Default)]
pub(super) struct Garbage {
    /// The rows and buckets that were made, and the facts and tokens that went, since the last sweep.
    pub debt: usize,
    /// The buckets that were made since the last sweep of the lists.
    pub buckets: usize,
    /// The buckets and entries that this kept.
    pub listed: usize,
    /// The rows and buckets that it kept, and those of the rows that only disabled rules have.
    pub kept: usize,
    pub paused_rows: usize,
    /// The entries that the last sweep of the logs kept.
    pub logged: usize,
    /// When something had then last gone out of date.
    pub outdated: Tick,
}

/// Buffers kept for their capacity.
#[derive(Clone, Default)]
pub(super) struct Scratch {
    pub stack: Array<u32>,
    /// An entry of each input of a node.
    pub entries: Vec<u32>,
    pub tokens: Vec<(Entry, Bucket)>,
}

impl Joins {
    /// A matcher with no facts. It allocates nothing until it is used.
    #[inline]
    #[must_use]
    pub fn new(program: &'static Program) -> Self {
        Self {
            program,
            settings: Settings::default(),
            clocks: Clocks::default(),
            tick: Tick::START,
            outdated: Tick::START,
            tables: Tables::default(),
            fact_count: 0,
            news: Backlog::default(),

            memories: Array::default(),
            logs: Chains::default(),
            indexes: Sharing::default(),
            trees: Sharing::default(),
            buckets: Buckets::default(),
            views: Views::default(),
            switched_after: BTreeMap::new(),
            cursors: Cursors::default(),
            bars: Bars::new(),
            valves: BTreeMap::new(),
            groups: Array::default(),
            deserted: Vec::new(),
            member_count: 0,
            watches: Watches::default(),
            inferences: Inferences::default(),
            listings: Listings::default(),
            attracting: Vec::new(),
            is_focus_held: false,
            obstacle: None,
            rows: Rows::default(),
            chains: Chains::default(),
            checks: Checks::default(),
            deadlines: Deadlines::default(),
            recalls: Recalls::default(),
            garbage: Garbage::default(),
            nodes: Array::default(),
            schedule: Schedule::default(),
            focus: Vec::new(),
            next: None,
            fired: None,
            is_settled: false,
            busy: None,
            scratch: Scratch::default(),
        }
    }

    /// What it was planned to do.
    #[must_use]
    pub fn join_plan(&self) -> &'static JoinPlan {
        self.program.plan
    }

    /// Names each way in which it has changed course because something was large. Tests count those.
    pub fn adaptations(&self) -> impl Iterator<Item = &'static str> {
        let has_view = |is_it: fn(Sorting) -> bool| self.views.keys().any(|&(_, ViewOf(_, own), _)| is_it(own));
        let ways = [
            ("beta_memories", self.nodes.iter().any(|node| node.uses_beta)),
            ("valves", !self.valves.is_empty()),
            ("valves_by_depth", !self.valves.is_empty() && self.program.is_by_arrival),
            ("cursors", self.cursors.len() > 0),
            ("bars", !self.bars.is_empty()),
            ("verdicts", self.tables.iter().any(|table| table.verdicts.bytes() > 0)),
            ("index", self.indexes.iter().any(|index| index.is_in_use)),
            ("view", has_view(|sorting| sorting == Sorting::Arrival)),
            ("ordered_view", has_view(|sorting| matches!(sorting, Sorting::Range(_)))),
            ("windows_view", has_view(|sorting| matches!(sorting, Sorting::Windows(..)))),
            (
                "fixed_view",
                (0..self.tables.end())
                    .filter_map(|ty| self.tables.derived(ty)?.get())
                    .flatten()
                    .any(|own| own.get().is_some_and(|own| !own.is_empty())),
            ),
            ("group_tree", self.groups.iter().flat_map(|groups| &groups.trees).any(|tree| tree.bytes() > 0)),
        ];
        ways.into_iter().filter_map(|(name, is_taken)| is_taken.then_some(name))
    }

    /// The columns of a match.
    #[inline]
    #[must_use]
    pub fn row(&self, row: u32) -> &[u32] {
        self.rows.slots(RowId(row))
    }

    /// The number by which older facts sort first.
    #[inline]
    #[must_use]
    pub fn birth(&self, ty: u32, slot: u32) -> u64 {
        *self.tables[ty].birth(slot)
    }

    /// Makes one of the costly tests of a type, unless it has been made since the fact in a slot last changed.
    #[inline(always)]
    pub fn remembered(&self, (ty, number): (u32, u32), slot: u32, test: impl FnOnce() -> bool) -> bool {
        self.tables[ty].verdicts.get_or_test(slot, number, test)
    }

    /// The most elements that a `for` could make matches of.
    #[inline]
    #[must_use]
    pub fn most_elements(&self) -> usize {
        self.settings.limit
    }

    /// The slots of the facts in a token.
    #[inline]
    #[must_use]
    pub fn slots<const N: usize>(&self, token: u32) -> [u32; N] {
        let slots = self.rows.slots(RowId(token));
        core::array::from_fn(|column| slots[column])
    }

    /// `now!`.
    #[inline]
    #[must_use]
    pub fn now(&self) -> u64 {
        self.clocks.present()
    }

    /// A hasher for the key of a join.
    #[inline]
    #[must_use]
    pub fn hasher(&self) -> FoldHasher<'static> {
        self.settings.hasher.build_hasher()
    }

    #[inline]
    pub(super) fn start(&mut self) {
        if self.tick == Tick::START {
            self.lay_out();
        }
    }

    #[cold]
    #[inline(never)]
    fn lay_out(&mut self) {
        let program = self.program;
        self.tick.advance();
        if program.reference_types.is_empty() {
            if self.tables.plain().is_empty() {
                self.tables.plain().extend(program.types.iter().map(|ty| Table::new(ty.alphas.len())));
            }
            self.indexes.plain().resize(program.indexes.len(), FactIndex::default());
            self.trees.plain().resize(program.plan.sorted.len(), Trees::default());
        } else {
            reference::lay_out(self);
        }
        if self.groups.is_empty() {
            self.groups.extend(program.plan.collectors.iter().map(|collector| Groups::new(collector.ranks.len())));
        }
        self.memories.extend_from_slice(&program.blank.0);
        self.checks.unkeyed.resize(program.witness_groups.len(), List::default());
        self.nodes.extend_from_slice(&program.blank.1);
        self.schedule.copy_from(&program.schedule);
        self.news.staged.reserve(32);
        if !self.settings.idle_users.is_empty() {
            program.nodes.iter().for_each(|node| self.schedule.set_paused(node.id, self.is_paused(node.source.id)));
        }
    }

    /// Forgets all but the settings. It keeps the room that it has just needed, unless that is much.
    pub(super) fn clear(&mut self) {
        self.tables.empty();
        self.indexes.empty();
        self.trees.empty();
        self.groups.iter_mut().for_each(Groups::empty);
        let Self { news, checks, scratch, .. } = self;
        let all: [&mut dyn Recycle; 19] = [
            &mut self.listings,
            &mut self.watches,
            &mut self.inferences,
            &mut self.attracting,
            &mut news.staged,
            &mut news.unplaced,
            &mut self.logs,
            &mut self.buckets,
            &mut *self.views,
            &mut self.rows,
            &mut self.chains,
            &mut self.deadlines,
            &mut checks.witnessed,
            &mut checks.undecided,
            &mut checks.to_recheck,
            &mut checks.arrived,
            &mut *scratch.stack,
            &mut scratch.tokens,
            &mut self.focus,
        ];
        all.into_iter().for_each(Recycle::empty);
        (news.filed, news.filing_since, news.catching_up, news.missed, checks.parked) = Default::default();
        (
            self.recalls,
            self.switched_after,
            self.cursors,
            self.bars,
            self.valves,
            self.fired,
            self.member_count,
            self.obstacle,
            checks.turn,
        ) = Default::default();
        (self.clocks, self.tick, self.outdated, self.garbage, self.fact_count, self.next, self.is_settled, self.busy) =
            Default::default();
        news.resumed.clear();
        self.deserted.clear();

        checks.unkeyed.clear();
        checks.guesses.clear();
        self.memories.clear();
        self.nodes.clear();
    }

    /// Whether only disabled rules need a memory.
    #[inline]
    pub(super) fn is_paused(&self, memory: MemoryId) -> bool {
        let idle = self.settings.idle_users.get(memory as usize);
        idle.is_some_and(|&idle| idle > 0 && idle == self.program.users[memory])
    }

    /// The way by which a node now finds its rows.
    #[inline]
    pub(super) fn way_of(&self, node: &'static Node) -> &'static Way {
        if self.nodes.get(node.id).is_some_and(|progress| progress.uses_beta) { node.fullest_way() } else { &node.way }
    }

    /// Whether the one reader of a node does without it.
    pub(super) fn is_dormant(&self, node: NodeId) -> bool {
        if self.tick == Tick::START { &self.program.schedule } else { &self.schedule }.is_dormant(node)
    }

    /// Whether one of a node's gates is empty.
    pub(super) fn is_asleep(&self, node: &Node) -> bool {
        node.gates.iter().any(|&gate| self.memories[gate].count == 0)
    }

    /// Whether a rule is disabled, or the written rule that it works for.
    pub(super) fn is_disabled(&self, rule: u32) -> bool {
        self.settings.disabled.contains(self.program.inference(rule).map_or(rule, |inference| inference.written))
    }

    /// Has the work fail for another reason than want of room.
    #[cold]
    pub(super) fn fail(&mut self, obstacle: Obstacle) -> Full {
        self.obstacle = Some(obstacle);
        Full
    }

    /// The first rule that needs a memory and is not disabled, or else the first query.
    pub(super) fn user_of(&self, memory: MemoryId) -> u32 {
        let mut rules = self.program.rules.iter().zip(0..);
        let user = rules.find(|(rule, index)| rule.memories.contains(&memory) && !self.is_disabled(*index));
        let query = || self.program.plan.sorted.iter().find(|sorted| sorted.alpha == memory).map(|sorted| sorted.query);
        user.map(|(_, index)| index).or_else(query).unwrap_or(0)
    }
}
