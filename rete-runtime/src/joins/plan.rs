//! The static tables in which `rules!` describes its joins.

use super::store::{Fields, Gates, NodeSet};
use crate::{
    fact::Mask,
    plan::{Leaf, NodeId, Plan},
};

/// The memories and joins of a rule set.
pub struct JoinPlan {
    /// Its types and rules.
    pub plan: &'static Plan,
    /// The alpha memories.
    pub alphas: &'static [Alpha],
    /// The indexes, of facts and of tokens.
    pub indexes: &'static [Index],
    /// Those that queries search.
    pub sorted: &'static [Sorted],
    /// The nodes, each after its inputs. Those in which rules end are in firing order, group by group.
    pub nodes: &'static [Node],
    /// The collectors. The table of each one's results comes after those of the types.
    pub collectors: &'static [&'static Collector],
    /// The nodes that take their turns in every cycle, and not only once their rule could be the next to fire.
    pub eager: NodeSet,
    /// For each rule, the steps that count its matches.
    pub steps: &'static [&'static [Step]],
}

/// The facts of one type that pass the tests which need no other fact, or the results of a collector.
pub struct Alpha {
    /// Its number.
    pub id: u32,
    /// The type.
    pub ty: u32,
    /// Its place among the alpha memories of that.
    pub bit: u32,
    /// The fields whose change makes a fact new to it.
    pub reads: Fields,
    /// Those among them after whose change it tests a fact again.
    pub tested: Fields,
    /// Those that reach users' code, which may tell equal values apart.
    pub retested: Mask,
    /// The nodes that have it as an input.
    pub readers: NodeSet,
    /// The nodes that sleep while it is empty.
    pub gated: Gates,
    /// The indexes that its members are looked up in.
    pub indexes: &'static [u32],
    /// Whether a `not` or an `exists` is among those who look.
    pub has_witnesses: bool,
    /// Whether a member of a group, or an inferred fact, may rest on its members.
    pub is_watched: bool,
    /// Whether a `not` may bar facts from it.
    pub may_be_barred: bool,
    /// Whether a query searches it.
    pub is_queried: bool,
    /// What pictures say of it.
    pub caption: &'static str,
}

/// Lists facts of one type, or the tokens of one node, by a hash.
pub struct Index {
    /// Hashes the entry `left`. With none, all entries share a bucket.
    pub key: Option<Leaf>,
    /// The fields of a fact that the key is made of. One that is computed has none, and serves one alpha memory.
    pub fields: Option<Mask>,
    /// The indexes of one class share their buckets, so a fact in one leads to the others with no hashing.
    pub class: u32,
    /// The place of its list in those, which for reference data is a [`shared_list`](super::shared_list).
    pub list: u32,
    /// What pictures say of it.
    pub caption: &'static str,
}

/// Lists the members of an alpha memory by a hash, and in order.
#[derive(Clone, Copy)]
pub struct Sorted {
    /// The alpha memory.
    pub alpha: u32,
    /// Hashes the fact `left`. With none, all facts share a bucket.
    pub key: Option<Leaf>,
    /// Orders the fact `left` against the fact `right`. With none, the oldest comes first.
    pub order: Option<Leaf>,
    /// Whether a query wants the oldest fact in a range of it.
    pub by_age: bool,
    /// The first query that searches it, by its place among the rules.
    pub query: u32,
    /// What pictures say of it.
    pub caption: &'static str,
}

/// A memory that a node reads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Input {
    /// An alpha memory.
    Alpha(u32),
    /// The beta memory of a node.
    Tokens(NodeId),
}

/// Makes rows from one entry of each of its inputs.
pub struct Node {
    /// In the order of their facts in a row.
    pub inputs: &'static [Input],
    /// What it does with them.
    pub work: Work,
    /// Another way to the same rows.
    pub alternative: Option<Alternative>,
    /// A last condition, which is decided on the rows that it finds.
    pub check: Option<Check>,
    /// Whether it reads inferred facts or groups, at any remove. Its check is then decided only in its turn.
    pub is_dependent: bool,
    /// The rule whose matches its rows are. With none they are tokens for other nodes.
    pub rule: Option<u32>,
    /// The nodes that have it as an input.
    pub readers: NodeSet,
    /// Its conditions but the check, unless it only hands its input on.
    pub caption: &'static str,
}

/// What a node does.
#[derive(Clone, Copy)]
pub enum Work {
    /// Joins its inputs.
    Join(&'static Join),
    /// Multiplies its inputs, which share no variable.
    Product,
    /// Extends each entry by each element that this writer lists.
    Unroll(Leaf),
    /// Has this collector group the entries.
    Collect(u32),
    /// Puts a meta-rule in force while each input has an entry.
    Steer,
    /// Finds new support for the facts of one stratum that have lost theirs, or withdraws them.
    Repair,
    /// Tells the alpha memories of the facts that one stratum has inferred.
    Announce,
    /// Removes the facts that inference has ended without.
    Publish,
}

/// A generated nest of loops.
pub struct Join {
    /// The number of the generated function.
    pub trigger: u32,
    /// The searches that it makes.
    pub probes: &'static [Probe],
    /// The tests that it makes, unless they are compiled into it.
    pub tests: &'static [Leaf],
}

/// Of a node's two ways, it starts with the one that needs fewer beta memories. Those of the other serve it alone.
#[derive(Clone, Copy)]
pub enum Alternative {
    /// A join of many patterns has this one of the last with the tokens of the others.
    Stored(&'static [Input], &'static Join),
    /// A product can itself run the loops of the join at this place among its inputs.
    Inlined(u32),
}

/// One search of a memory, for what fits the row `left`.
pub struct Probe {
    /// The memory.
    pub input: Input,

    /// The index that it is searched through.
    pub index: u32,
    /// Hashes the key of the row.
    pub key: Option<Leaf>,
    /// A column of the row, and an index whose bucket for that fact is the one wanted.
    pub shortcut: Option<(u32, u32)>,
    /// Narrows a large bucket.
    pub range: Option<&'static Range>,
}

/// The constants of a [`Probe`] of facts by a key, which its loop has compiled in.
#[derive(Clone, Copy)]
pub struct Lookup {
    /// The type of the facts.
    pub ty: u32,
    /// Whether every fact of that is in the probe's alpha memory, so that no record has to be read.
    pub takes_any: bool,
    /// Whether the type has at most 64 alpha memories.
    pub is_narrow: bool,
    /// As in the probe.
    pub index: u32,
    /// As in the probe.
    pub shortcut: Option<(u32, u32)>,
    /// As in the index.
    pub class: u32,
    /// As in the index.
    pub list: u32,
}

/// A comparison between the entries of a memory and a row.
pub struct Range {
    /// Orders the entry `left` against the entry `right`.
    pub order: Leaf,
    /// Orders the entry `right` against the row `left`.
    pub bound: Leaf,
    /// Whether the entry must be the greater.
    pub above: bool,
    /// Whether it may be equal.
    pub inclusive: bool,
    /// If there is a second.
    pub end: Option<End>,
    /// The value of the entry, as a picture shows it.
    pub caption: &'static str,
}

/// The second bound of a search.
#[derive(Clone, Copy)]
pub struct End {
    /// Orders the entry `right` against the row `left`.
    pub bound: Leaf,
    /// Whether the entry must be the greater.
    pub above: bool,
    /// Whether they may be equal.
    pub inclusive: bool,
    /// If that is of another value of the entry, orders this value of `left` against that of `right`.
    pub order: Option<Leaf>,
}

/// A condition that adds no fact, and may change while the facts of a row stay as they are.
#[derive(Clone, Copy)]
pub enum Check {
    /// `not` or `exists`.
    Negation(&'static Negation),
    /// `after` or `during`.
    Timer(Timer),
}

/// The times between which the row `left` passes.
#[derive(Clone, Copy)]
pub struct Timer {
    /// The first.
    pub start: Leaf,
    /// The one after the last, if there is a last.
    pub end: Option<Leaf>,
    /// The condition as written.
    pub text: &'static str,
}

/// A `not` or an `exists` over one pattern. A fact that fits a row is its *witness*.
pub struct Negation {
    /// Whether a row passes with a witness, and not without.
    pub is_exists: bool,
    /// The last finds the witnesses. Each before it has to find a fact first, so that a key which can panic is not
    /// computed ahead of the tests written before it.
    pub stages: &'static [Stage],
    /// If only the best witness will do. That is then the last column of the row.
    pub choice: Option<Choice>,
    /// If there is a range, finds the rows that a fact may be a witness of.
    pub reverse: Option<Probe>,
    /// The column whose fact alone it is about, if that may be barred from its alpha memory while it has a witness.
    pub bars: Option<u32>,
    /// The condition as written.
    pub text: &'static str,
}

/// One search for facts that fit a row.
pub struct Stage {
    /// Finds those that may.
    pub probe: Probe,
    /// Tests the row `left` with the fact `right`.
    pub test: Option<Leaf>,
    /// Whether rows with one witness can all move to the same next one, as they can if only keys are tested.
    pub shares_witnesses: bool,
}

/// What makes one witness better than another. The range of its search begins at the best.
#[derive(Clone, Copy)]
pub struct Choice {
    /// Orders the fact `left` against the fact `right`, the better being the less.
    pub rank: Leaf,
    /// Whether any two can be compared.
    pub is_total: bool,
    /// Whether nothing but keys and bounds is tested.
    pub tests_only_links: bool,
}

/// Puts the entries of some memories into groups. Each group that has a result is a member of an alpha memory.
pub struct Collector {
    /// Its number.
    pub id: u32,
    /// The node that gives it its turns, whose inputs are its own.
    pub node: NodeId,
    /// That alpha memory. Its type is the table of the results.
    pub alpha: &'static Alpha,
    /// Why it groups them.
    pub purpose: Purpose,
    /// The collector whose group is the first column of each entry, if there is one. That is a part of the key.
    pub scope: Option<u32>,
    /// One for each input. If there is one more input, each of its entries keeps a group in being without members.
    pub feeds: &'static [Feed],
    /// The orders in which it needs the first member. Each leaf orders `left` against `right`, the better being the less.
    pub ranks: &'static [Leaf],
    /// What it works out for each group. There is a result while all of them have one.
    pub accumulators: &'static [Accumulator],
    /// Tests whether the key of `left` equals itself. If not, only the first accumulator sees the group's members.
    pub joins_itself: Option<Leaf>,
}

/// Visits the items of a plan. The first few are written out, so that each gets code of its own if it is a constant.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn try_each<T, E>(items: &[T], mut visit: impl FnMut(usize, &T) -> Result<(), E>) -> Result<(), E> {
    if let [first, ..] = items {
        visit(0, first)?;
    }
    if let [_, second, ..] = items {
        visit(1, second)?;
    }
    if let [_, _, third, ..] = items {
        visit(2, third)?;
    }
    for (at, item) in items.iter().enumerate().skip(3) {
        visit(at, item)?;
    }
    Ok(())
}

impl Collector {
    /// Whether its results are members, and not groups.
    #[inline(always)]
    pub(super) fn is_top(&self) -> bool {
        matches!(self.purpose, Purpose::Top(_))
    }

    /// Where the typed state of its accumulators is.
    #[inline(always)]
    pub(super) fn lanes(&self) -> impl Iterator<Item = Lane> {
        self.accumulators.iter().filter_map(|own| own.lane())
    }

    /// Each aggregate that keeps an item for every member, with its place among the accumulators and its writer.
    #[inline(always)]
    pub(super) fn folds(&self) -> impl Iterator<Item = (usize, Lane, Leaf)> {
        let fold = |(at, own): (usize, &Accumulator)| {
            if let Accumulator::Fold(lane, item) = *own { Some((at, lane, item)) } else { None }
        };
        self.accumulators.iter().enumerate().filter_map(fold)
    }
}

/// Why entries are grouped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// To match a nested condition once for all that ask the same of it. Each gets a row, with its *scope* at the end.
    Scope,
    /// To reduce the matches in a scope to one result.
    Total,
    /// For `by`.
    By,
    /// To give the best matches in a scope, or of each key in it. The leaf says how many.
    Top(Leaf),
    /// To count once what several branches of an `either` match.
    Merge,
    /// To give each match of a branch a group of its own.
    Union,
    /// For an [`Anchor`](crate::plan::Anchor). So many parts of an entry are its owner.
    Anchor(usize),
}

/// How the entries of one input become members.
pub struct Feed {
    /// The writer that visits the key.
    pub key: Option<Leaf>,
    /// The writer that hashes it in ways that hold in any engine.
    pub digest: Option<Leaf>,
    /// What an entry is made of.
    pub parts: &'static [crate::plan::Part],
}

/// One thing that is worked out for each group.
#[derive(Clone, Copy)]
pub enum Accumulator {
    /// That it has no member.
    Absent,
    /// How many it has.
    Count,
    /// An aggregate of the items that this writer stores.
    Fold(Lane, Leaf),
    /// The same of only the first member in the order with this number, from 1.
    Extreme(Lane, Leaf, usize),
    /// The first member in the first order.
    Best,
}

impl Accumulator {
    /// Where its typed state is, if it has one.
    #[inline]
    pub(super) fn lane(self) -> Option<Lane> {
        if let Self::Fold(lane, _) | Self::Extreme(lane, ..) = self { Some(lane) } else { None }
    }
}

/// Where the typed state of an aggregate is.
#[derive(Clone, Copy)]
pub struct Lane {
    /// The fold of its type.
    pub fold: u32,
    /// Its place in that.
    pub lane: u32,
}

/// One step in matching a rule from the top down.
pub struct Step {
    /// Whether it begins with an empty row, and not with those of the step before.
    pub is_first: bool,
    /// What it does to a row.
    pub kind: StepKind,
    /// Tests the row `left` that results.
    pub test: Option<Leaf>,
}

/// What a [`Step`] does.
#[derive(Clone, Copy)]
pub enum StepKind {
    /// Adds each entry of a memory.
    Entries(Input),
    /// Only counts the groups of a collector, with a result or not.
    Groups(u32),
    /// Adds each fact of the type of an alpha memory that tests later conditions too.
    Facts(u32),
    /// Adds each fact that the probe with this number finds.
    Search(NodeId, u32),
    /// Adds nothing.
    Filter,
    /// Decides the check of a node.
    Check(NodeId),
}
