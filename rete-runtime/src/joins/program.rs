//! A plan made ready to run: who reads each memory, and where each list lies in a bucket.

use alloc::{boxed::Box, vec::Vec};
use core::ops::Range;

use super::{
    key_plan::KeyPlan,
    plan::{self, Input, JoinPlan},
    progress::{Memory, Progress},
    store::{Array, Fields, NodeSet, Schedule, Shape, Sorting, ViewOf, shared_list},
};
use crate::{
    fact::Mask,
    plan::{Action, Effect, Inference, Leaf, Naming, NodeId, Part},
};

/// Numbers the alpha memories, then the nodes whose rows are searched, and last the others, which need no `Memory`.
pub type MemoryId = u32;

/// A plan, with what follows from it. Each step of matching finds all that it needs in one place.
pub struct Program {
    pub(super) plan: &'static JoinPlan,
    pub(super) types: Array<Type>,
    /// For each alpha memory, its type and its bit.
    pub(super) alphas: Array<(u32, u32)>,
    pub(super) nodes: Array<Node>,
    /// The node of each memory after those.
    pub(super) owners: Array<NodeId>,
    pub(super) rules: Array<Rule>,

    /// Whether more than their order decides between rules.
    pub(super) is_ranked: bool,
    /// Whether the cycle in which a match comes does.
    pub(super) is_by_arrival: bool,
    /// Whether it has eager nodes or groups, which every cycle has to look after.
    pub(super) has_upkeep: bool,
    pub(super) reference_types: Vec<u32>,
    pub(super) publish: Option<NodeId>,
    /// For each memory, how many rules and queries need it.
    pub(super) users: Array<u32>,
    pub(super) witness_groups: Array<WitnessGroup>,
    pub(super) classes: Array<Class>,
    pub(super) indexes: Array<Filing>,
    /// The nodes of the rules with `need`, of the ungrouped rules, and then of each group.
    pub(super) tiers: Array<Range<NodeId>>,
    /// Those of an engine with no facts, which are quicker to copy than to make.
    pub(super) schedule: Schedule,
    pub(super) blank: (Vec<Memory>, Vec<Progress>),
}

#[derive(Default)]
pub(super) struct Type {
    /// In the order of their bits in a fact's record.
    pub alphas: Array<Alpha>,
    /// All that a write can change.
    pub fields: Mask,
    /// The other bits that no alpha memory has taken yet.
    pub spare: Mask,
    pub retested: Mask,
    /// Those in which equal values can differ in form.
    pub with_forms: Mask,
    /// Whether rules infer its facts.
    pub is_inferable: bool,
    /// If only its best facts hold, the announce node of the last stratum that concludes it, and its repair node.
    pub elector: Option<NodeId>,
    pub last_repair: NodeId,
    /// Whether they infer from them.
    pub is_premise: bool,
    pub is_reference: bool,
}

/// A memory, as its readers see it.
#[derive(Clone, Copy)]
pub(super) struct Source {
    pub id: MemoryId,
    /// The type of its facts, unless its entries are rows.
    pub ty: Option<u32>,
    /// The fields whose change outdates an entry. They include the form if any is retested.
    pub reads: Fields,
    /// Its bit in the record of a fact.
    pub bit: u32,
    /// The node of its rows.
    pub node: NodeId,
    /// How many cells of an entry generated code reads.
    pub columns: u16,
    pub is_reference: bool,
}

pub(super) struct Alpha {
    pub source: Source,
    pub plan: &'static plan::Alpha,
    /// The spare field that changes when a fact is barred from it, or comes back, if any can be.
    pub bar: Fields,
    /// The views that it may have of buckets.
    pub views: Vec<ViewOf>,
    /// The witness groups that its members are witnesses for.
    pub witness_groups: Vec<u32>,
    /// The indexes of it that queries search.
    pub sorted: Vec<u32>,
}

pub(super) struct Node {
    pub id: NodeId,
    pub source: Source,
    pub readers: NodeSet,
    pub work: plan::Work,
    pub shape: Shape,
    /// How many of a row's words are its key.
    pub key_length: usize,
    /// Whether those are the births of its facts.
    pub has_births: bool,
    /// One for each fact and each group in a row.
    pub columns: Vec<Column>,
    /// How many things a row can end with, itself included.
    pub premises: usize,
    pub rule: Option<u32>,
    /// If that infers.
    pub inference: Option<&'static Inference>,
    pub outlet: Outlet,
    pub is_dependent: bool,
    /// The best salience, and the first rule if that decides, of any match that it could lead to.
    pub prospect: (i64, u32),
    /// The alpha memories without which none of its rules has a match, or the first few.
    pub gates: Vec<MemoryId>,
    /// Those that are not its inputs.
    pub other_gates: Vec<MemoryId>,
    /// How it finds its rows at first.
    pub way: Way,
    /// The loops of that way, if it joins all its inputs from the start.
    pub plain_trigger: Option<u32>,
    pub starts_dormant: bool,
    /// How it finds them once that has proved wasteful.
    pub stored: Option<Box<Stored>>,
    pub check: Option<Box<Check>>,
    /// If its loops may be left unfinished.
    pub deferral: Option<Deferral>,
    /// Whether it may be made only as far as the next firing needs, if it is a product.
    pub may_have_valves: bool,
}

/// The one rule that needs a node, and where the columns of the node begin in its matches.
#[derive(Clone, Copy)]
pub(super) struct Deferral {
    pub rule: u32,
    pub column: u16,
}

/// What becomes of the rows of a node.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Outlet {
    Tokens,
    /// They go on the agenda.
    Agenda,
    /// They do so once each has been looked at: it may give the focus to its group, or be one of several that fire once.
    Noted,
    /// Facts are inferred from them.
    Heads,
}

/// One fact or group of a row, and the alpha memory that it came from.
#[derive(Clone, Copy)]
pub(super) struct Column {
    pub at: u16,
    pub alpha: u32,
    pub ty: u32,
    pub reads: Fields,
}

/// Makes rows from one entry of each of some inputs.
pub(super) struct Way {
    pub inputs: Vec<Operand>,
    /// The generated loops, if it is a join.
    pub trigger: Option<u32>,
    /// The inputs that the loops join. Each row that they find is combined with all entries of the others.
    pub joined: Range<usize>,
    pub probes: Array<Probe>,
    pub tests: &'static [Leaf],
    /// Whether the first joined input has tokens, which the second probe finds from a fact.
    pub has_parent: bool,
    /// Whether some inputs are not joined.
    pub has_context: bool,
}

/// A way that reads beta memories, with the nodes that fill them. Those lie dormant until it is taken.
pub(super) struct Stored {
    pub way: Way,
    pub nodes: Vec<NodeId>,
}

/// One input of a node.
#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub source: Source,
    /// The column of its first fact.
    pub column: u16,
    /// The cell that holds its token, if the row needs that.
    pub cell: Option<u16>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Index {
    pub id: u32,
    pub key: Option<Leaf>,
    pub class: u32,
    /// The place of its list in a bucket.
    pub list: u32,
}

/// An index, with what tells whether a fact belongs in it.
pub(super) struct Filing {
    pub index: Index,
    /// Those of its key.
    pub fields: Fields,
    /// The bits of the alpha memories that it serves.
    pub alphas: Vec<u64>,
}

#[derive(Clone)]
pub(super) struct Probe {
    pub source: Source,

    pub index: Index,
    /// As planned, unless the index has no key.
    pub key: Option<Leaf>,
    pub shortcut: Option<(u32, u32)>,
    pub range: Option<&'static plan::Range>,
    /// The node that makes it, if that is in its loops.
    pub joiner: Option<NodeId>,
}

#[expect(clippy::large_enum_variant, reason = "it is boxed")]
pub(super) enum Check {
    Negation(Negation),
    Timer(plan::Timer),
}

pub(super) struct Negation {
    pub is_exists: bool,
    pub guards: Vec<Stage>,
    pub last: Stage,
    pub reverse: Option<Probe>,
    pub choice: Option<plan::Choice>,
    pub bars: Option<Column>,
}

pub(super) struct Stage {
    pub probe: Probe,
    pub test: Option<Leaf>,
    pub group: u32,
}

pub(super) struct Rule {
    /// All that it needs, inputs first. It ends in the last.
    pub nodes: Vec<NodeId>,
    pub memories: Vec<MemoryId>,
    pub end: NodeId,
    pub once: bool,
    pub action: Option<&'static Action>,
    pub parts: &'static [Part],
    pub naming: Naming,
    /// That of a match, and of its part in each input of a product.
    pub key: KeyPlan,
    pub part_keys: Vec<KeyPlan>,
    pub tier: u32,
}

/// The tier of the rules with `need`. That of the ungrouped rules follows, and then one for each group.
pub(super) const NEEDS: u32 = 0;
pub(super) const UNGROUPED: u32 = 1;

/// The rows of all negations that look one alpha memory up in one way.
#[derive(PartialEq)]
pub(super) struct WitnessGroup {
    pub index: u32,
    pub shares_witnesses: bool,
    /// The one node that it serves, if that has an index of its own, as for a range.
    pub ordered: Option<NodeId>,
    /// The same if that is dependent, since its rows wait for its turn as one list.
    pub dependent: Option<NodeId>,
    /// The place in a bucket of the list of rows with no witness, if they wait there.
    pub list: Option<u32>,
}

/// What the buckets of one class hold.
#[derive(Clone, Default)]
pub(super) struct Class {
    pub width: u32,
    /// The places of the lists of rows. The others are of facts.
    pub row_lists: Vec<u32>,
    /// Whether it has one index of reference data, and nothing else.
    pub is_shared: bool,
}

impl Node {
    pub fn negation(&self) -> Option<&Negation> {
        if let Check::Negation(negation) = self.check.as_deref()? { Some(negation) } else { None }
    }

    /// The way that reads the most beta memories. It reaches all that the other does.
    #[inline]
    pub fn fullest_way(&self) -> &Way {
        self.stored.as_ref().map_or(&self.way, |stored| &stored.way)
    }
}

impl Way {
    #[inline(always)]
    pub fn probe_of_parent(&self) -> &Probe {
        &self.probes[1]
    }

    #[inline(always)]
    pub fn joined_inputs(&self) -> &[Operand] {
        if self.has_context { &self.inputs[self.joined.clone()] } else { &self.inputs }
    }
}

impl Probe {
    pub fn view(&self) -> ViewOf {
        let sorting = self.range.map_or(Sorting::Arrival, |range| match range.end {
            Some(plan::End { order: Some(ends), above, .. }) => {
                Sorting::Windows([(range.order, range.above), (ends, above)])
            }
            _ => Sorting::Range(range.order),
        });
        ViewOf(self.index.id, sorting)
    }

    /// Whether every fact of an alpha memory is in one bucket, so that its log can stand for that.
    #[inline]
    pub fn takes_all(&self) -> bool {
        self.index.key.is_none() && self.source.ty.is_some()
    }
}

impl Program {
    #[inline]
    pub(super) fn alpha(&self, alpha: u32) -> &Alpha {
        let (ty, bit) = self.alphas[alpha];
        &self.types[ty].alphas[bit]
    }

    pub(super) fn alpha_mut(&mut self, alpha: u32) -> &mut Alpha {
        let (ty, bit) = self.alphas[alpha];
        &mut self.types[ty].alphas[bit]
    }

    #[inline]
    pub(super) fn node(&self, node: NodeId) -> &Node {
        &self.nodes[node]
    }

    /// Each index that queries search has a class of its own, after all others.
    #[inline]
    pub(super) fn class_of_sorted(&self, sorted: u32) -> u32 {
        self.classes.end() - 1 - sorted
    }

    /// The place in a bucket of the root of such an index.
    #[inline]
    pub(super) fn list_of_sorted(&self, sorted: u32) -> u32 {
        let class = self.class_of_sorted(sorted);
        if self.classes[class].is_shared { shared_list(class) } else { 0 }
    }

    #[inline]
    pub(super) fn collector(&self, collector: u32) -> &'static plan::Collector {
        self.plan.collectors[collector as usize]
    }

    /// The table of a collector's results.
    #[inline]
    pub(super) fn table_of(&self, collector: u32) -> u32 {
        self.plan.plan.types.len() as u32 + collector
    }

    /// The collector whose results a table has, unless it has facts.
    #[inline]
    pub(super) fn collector_of(&self, table: u32) -> Option<u32> {
        table.checked_sub(self.plan.plan.types.len() as u32)
    }

    pub(super) fn inference(&self, rule: u32) -> Option<&'static Inference> {
        if let Effect::Infer(inference) = &self.plan.plan.rule(rule).effect { Some(inference) } else { None }
    }

    /// The last node of a rule.
    #[inline]
    pub(super) fn end(&self, rule: u32) -> &Node {
        self.node(self.rules[rule].end)
    }

    /// The node whose rows a memory has, unless it is an alpha memory.
    #[inline]
    pub(super) fn node_of(&self, memory: MemoryId) -> Option<&Node> {
        self.owners.get(memory.wrapping_sub(self.alphas.end())).map(|&node| self.node(node))
    }

    pub(super) fn source(&self, input: Input) -> Source {
        match input {
            Input::Alpha(alpha) => self.alpha(alpha).source,
            Input::Tokens(node) => self.node(node).source,
        }
    }
}
