//! The static tables in which `rules!` describes a network.

mod gates;
mod layout;
mod linked;
mod program;
mod wiring;

pub(crate) use layout::*;
pub(crate) use linked::{Closing, Linked, Outlet, Role, Watcher};
pub use program::{Program, ProgramCell};
pub(crate) use wiring::Wiring;

use crate::fact::{Fact, Identity, Mask};

/// The number of a generated function. Each takes two numbers, `left` and `right`, and gives one.
pub type Leaf = u32;
/// A position in [`Plan::nodes`]. Nodes take their turns lowest first.
pub type NodeId = u32;

/// The node that announces stated facts to the sources.
pub const STATED: NodeId = 0;
/// The node whose one token starts every chain that has no leading pattern.
pub const UNIT: NodeId = 1;

/// A whole rule set, or one query.
pub struct Plan {
    /// The name of the rule set's struct.
    pub name: &'static str,
    /// The fact types.
    pub types: &'static [FactType],
    /// The nodes, each after all of its inputs.
    pub nodes: &'static [Node],
    /// The rules as written, then the queries and the rules that derive goals.
    pub rules: &'static [Rule],
    /// The names of the groups.
    pub groups: &'static [&'static str],
    /// How matches of equal salience are ordered.
    pub strategy: &'static [Criterion],
    /// Nodes from here on may wait until their rule could be the next to fire.
    pub lazy_from: NodeId,
}

/// A type that the rule set knows.
pub struct FactType {
    /// Its name, with no path and no parameters.
    pub name: &'static str,
    /// Its fields, in the order of their bits in a [`Mask`].
    pub fields: &'static [&'static str],
    /// What inserting an equal fact does.
    pub identity: Identity,
    /// The repair node of the first stratum that concludes it, if any does.
    pub repair: Option<NodeId>,
    /// Whether it is the hidden type that holds the goals of a backward type.
    pub goal: bool,
    /// The way to its sources.
    pub route: Route,
}

impl FactType {
    /// The entry for `T`.
    #[must_use]
    pub const fn of<T: Fact>(repair: Option<NodeId>, goal: bool, route: Route) -> Self {
        Self { name: T::NAME, fields: T::FIELDS, identity: T::IDENTITY, repair, goal, route }
    }
}

/// The sources that a fact may enter, narrowed by its constants.
pub struct Route {
    /// Sources to try in any case, each with whether its test does more than the lookups that led here.
    pub sources: &'static [(NodeId, bool)],
    /// Lookups, each on one field.
    pub switches: &'static [FieldSwitch],
}

/// One lookup of a field among the constants that patterns compare it with.
pub struct FieldSwitch {
    /// Gives the first of `cases`, from `left` on, that the fact in slot `right` fits, or one past the end.
    pub case: Leaf,
    /// Where each constant leads.
    pub cases: &'static [Route],
    /// Whether the constants are known to differ. Else the lookup goes on after each case that it finds.
    pub distinct: bool,
    /// The fields that the sources behind it test.
    pub tested: Mask,
}

/// One step of the network.
pub struct Node {
    /// What it does.
    pub kind: Kind,
    /// The node whose tokens it consumes. An index has none if another serves in its place.
    pub input: Option<NodeId>,
    /// The first rule that uses it.
    pub rule: u32,
    /// It sleeps while this node has no token. A source sleeps only until that has had one.
    pub gate: Option<NodeId>,
    /// What pictures say of it.
    pub caption: &'static str,
}

/// What a node does. A test gives 0 to pass, else the number of the fused condition that failed.
pub enum Kind {
    /// Routes new and changed facts to their sources.
    Announce,
    /// Holds one empty row.
    Unit,
    /// Holds the slot of each fact of one type that passes its test.
    Source {
        /// The type.
        ty: u32,
        /// Tests the fact in slot `right`.
        test: Option<Leaf>,
        /// The fields whose change renews the token.
        reads: Mask,
        /// Those among them whose change may let a fact in or out.
        tested: Mask,
        /// Whether it feeds `infer` rules, and so lets go of a fact as soon as its support is in doubt.
        infers: bool,
    },
    /// Files its input's tokens for joins to find.
    Index {
        /// Hashes the key of `right`.
        key: Option<Leaf>,
        /// Orders two entries within a bucket.
        order: Option<Leaf>,
        /// Says whether two entries have the same key. Set when its joins test nothing else.
        same: Option<Leaf>,
        /// An earlier index that is looked up by the same values, so that their buckets are best kept together.
        kin: Option<NodeId>,
    },
    /// Matches each row against an index.
    Join(Join),
    /// Passes the rows that pass a test.
    Filter {
        /// Tests the row `left`.
        test: Leaf,
    },
    /// Extends each row by each position in a collection.
    For {
        /// Counts the elements.
        count: Leaf,
    },
    /// Passes a row while the clock is in its interval.
    Timer {
        /// Gives the first instant.
        start: Leaf,
        /// Gives the first instant past the interval.
        end: Option<Leaf>,
    },
    /// Puts each row into the group that has its key.
    Enrol {
        /// The `Group` node.
        group: NodeId,
        /// Which branch of an `either` this is.
        branch: u32,
        /// Visits the key; see [`Keys`](crate::plumbing::Keys).
        key: Leaf,
        /// What orders the members.
        parts: &'static [Part],
    },
    /// Holds a token for each key that its `Enrol` nodes have seen.
    Group {
        /// Why rows are grouped.
        purpose: Purpose,
        /// Whether its members start from a group of [`Purpose::Demand`] or [`Purpose::Owner`], which then owns its tokens.
        scoped: bool,
    },
    /// Passes the rows of one branch to a `Union`.
    Branch {
        /// The `Union` node.
        union: NodeId,
        /// Which branch this is.
        branch: u32,
    },
    /// Holds the matches of an `either` whose branches need no merging.
    Union,
    /// Counts each row towards a `Reduce`.
    Member {
        /// The `Reduce` node.
        reduce: NodeId,
        /// The sibling `Enrol` node that found the row's group, under `by`.
        enrol: Option<NodeId>,
        /// Stores the row's contribution and gives its number.
        contribution: Option<Leaf>,
        /// Orders two rows by value, best first.
        rank: Option<Leaf>,
        /// What orders the members.
        parts: &'static [Part],
    },
    /// Has at most one result for each token of its input, from the members counted towards that.
    Reduce(Reduction),
    /// Extends each row by the result in its scope, if there is one.
    Attach {
        /// The `Reduce` node.
        reduce: NodeId,
        /// Gives the token that is reduced for the row `left`, unless that is the unit.
        scope: Option<Leaf>,
        /// Tests the row `left` with the reduction `right`.
        test: Option<Leaf>,
    },
    /// Holds back the matches of one independent part of a rule until they could be the next to fire.
    Valve {
        /// The rule's sink.
        sink: NodeId,
        /// What orders this part's matches.
        ranking: Ranking,
    },
    /// Orders a rule's matches. Its input is a node, or the product of its valves.
    Sink {
        /// What orders the matches.
        ranking: Ranking,
    },
    /// Applies a meta-rule while each of these nodes has a token.
    Steer {
        /// The ends of the rule's independent parts.
        watches: &'static [NodeId],
    },
    /// Derives a rule's heads from each row, oldest first.
    Derive,
    /// Finds new support for the facts of one stratum that lost theirs.
    Repair,
    /// Removes the facts that ended inference with no support.
    Publish,
}

/// A join.
pub struct Join {
    /// What it makes of the entries that it finds.
    pub mode: Mode,
    /// The last probe finds the matches. Each one before it must find an entry first, so that a key
    /// that can panic is not computed ahead of the tests written before it.
    pub probes: &'static [Probe],
}

/// What a join makes of the entries that it finds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// A longer row for each.
    Each,
    /// A longer row for the first in an ordered index.
    First,
    /// The same row, if there is none.
    Absent,
    /// The same row, if there is any.
    Present,
    /// The heads of the node's rule for each, with no token.
    Derive,
}

/// One lookup in an index.
pub struct Probe {
    /// The `Index` node.
    pub index: NodeId,
    /// Whether the index belongs to the engine that this query asks.
    pub outer: bool,
    /// Hashes the key of the row `left`.
    pub key: Option<Leaf>,
    /// Tests the row `left` with the entry `right`.
    pub test: Option<Leaf>,
    /// Narrows an ordered bucket.
    pub range: Option<Range>,
}

/// The comparisons that an ordered index serves.
#[derive(Clone, Copy)]
pub struct Range {
    /// Where the entries that fit begin.
    pub from: Bound,
    /// Where they end, if not with the bucket.
    pub to: Option<Bound>,
    /// Orders two rows by their side of `from`.
    pub rows: Leaf,
    /// Orders two rows by their side of `to`.
    pub ends: Option<Leaf>,
    /// Says whether two entries have the same key. Set for [`Mode::First`], when it tests only keys and bounds.
    pub same: Option<Leaf>,
    /// Whether the entries are ordered by the age of their facts, and `from` admits them all.
    pub by_age: bool,
}

/// One comparison between an entry and a row.
#[derive(Clone, Copy)]
pub struct Bound {
    /// Orders the entry `right` against the row `left`.
    pub order: Leaf,
    /// Whether the entry must be the greater.
    pub above: bool,
    /// Whether it may be equal.
    pub inclusive: bool,
}

/// Why rows are grouped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// To match a nested condition once for all rows that ask the same of it.
    Demand,
    /// To match a nested condition for one match, and keep its `by` groups through changes of that match's facts.
    Owner,
    /// For `by`.
    By,
    /// To count once what several branches of an `either` match.
    Merge,
}

/// When a `Reduce` has a result, and when that result is new.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reduction {
    /// While there is no member.
    Absent,
    /// While there is any.
    Present,
    /// Always; new with each count.
    Count,
    /// While this fold has a value; new with each value.
    Fold(u32),
    /// The same, folding only the best member.
    Extreme(u32),
    /// While there is a member; new with each best member.
    Best,
}

/// What orders the matches of a rule.
pub struct Ranking {
    /// What a match is made of.
    pub parts: &'static [Part],
    /// Computes the salience, if it is not a literal.
    pub salience: Option<Leaf>,
    /// Whether `parts` holds the rule's first pattern.
    pub leads: bool,
}

/// One ingredient of a match, in the order written.
pub enum Part {
    /// A fact, by its slot.
    Fact {
        /// Where the slot is.
        column: u32,
        /// Its type.
        ty: u32,
        /// The source that holds its stamp.
        source: NodeId,
    },
    /// The position of a `for`.
    Position {
        /// Where it is.
        column: u32,
    },
    /// The branch that an `either` took.
    Either {
        /// Where the group, or the branch's port, is.
        column: u32,
        /// Whether it is a group.
        merged: bool,
        /// The branches.
        arms: &'static [Arm],
    },
    /// A `by` group.
    Group {
        /// Where the reduction is.
        column: u32,
        /// The `Reduce` node, whose input holds the groups.
        reduce: NodeId,
        /// What its members are made of.
        members: &'static [Part],
    },
    /// The match that `highest` or `lowest` chose.
    Best {
        /// Where the reduction is.
        column: u32,
        /// What that match is made of.
        parts: &'static [Part],
        /// The condition as written.
        text: &'static str,
    },
    /// The value of an aggregate.
    Value {
        /// Where the reduction is.
        column: u32,
        /// The condition as written.
        text: &'static str,
    },
    /// A condition that holds no fact: `not`, `exists`, `forall` or a time.
    Holds {
        /// The condition as written.
        text: &'static str,
        /// For an `exists`, the way to a match of it.
        witness: Option<Witness>,
    },
}

/// Where explanations find a match that bears out an `exists`.
#[derive(Clone, Copy)]
pub enum Witness {
    /// In the index of a join.
    Entry {
        /// The join.
        join: NodeId,
        /// Where the row that it probes with starts.
        column: u32,
    },
    /// Among the members of a reduction.
    Member {
        /// Where the reduction is.
        column: u32,
    },
}

/// One branch of an `either`.
pub struct Arm {
    /// The first branch that matches the same types and binds its variables in the same way.
    pub class: u32,
    /// What its matches are made of.
    pub parts: &'static [Part],
}

/// A rule or query.
pub struct Rule {
    /// Its name.
    pub name: &'static str,
    /// The file in which it is written.
    pub file: &'static str,
    /// The line of its name.
    pub line: u32,
    /// Its group.
    pub group: Option<u32>,
    /// Its last node.
    pub end: NodeId,
    /// What a match is made of.
    pub parts: &'static [Part],
    /// Its conditions, in the order written.
    pub conditions: &'static [Condition],
    /// What it does with its matches.
    pub effect: Effect,
}

/// Where one of a rule's conditions is checked.
pub struct Condition {
    /// The condition as written.
    pub text: &'static str,
    /// Its line.
    pub line: u32,
    /// The first later condition whose node builds on its matches. Up to there they multiply the rule's.
    pub until: Option<u32>,
    /// The node that checks it.
    pub node: NodeId,
    /// Its number among the conditions fused into that node's test, from 1.
    pub stage: u32,
    /// Whether the node's probes use only this condition and earlier ones.
    pub probed: bool,
}

/// What a rule does with its matches.
pub enum Effect {
    /// Runs an action.
    Act(Action),
    /// Concludes facts.
    Infer(Inference),
    /// Adds to the salience of these rules.
    Prefer(&'static [u32], i64),
    /// Hides the matches of these rules.
    Block(&'static [u32]),
    /// Answers a query.
    Answer,
}

/// How a rule with an action takes part in the agenda.
pub struct Action {
    /// Its salience, if that is a literal.
    pub salience: i64,
    /// How much it tests.
    pub specificity: u32,
    /// Whether it is `#[once]`.
    pub once: bool,
    /// Whether it is `#[auto_focus]`.
    pub auto_focus: bool,
    /// Whether it has a `need`.
    pub need: bool,
    /// Whether it is lazy only while none of its fired matches lives, since a `not` or `exists` can renew those.
    pub vigilant: bool,
}

/// How an `infer` rule takes part in its stratum.
pub struct Inference {
    /// Each head's type, and the leaf that proposes the fact to its store.
    pub heads: &'static [(u32, Leaf)],
    /// The stratum's `Repair` node.
    pub repair: NodeId,
    /// The stratum's `Announce` node.
    pub announce: NodeId,
    /// Whether it can feed itself.
    pub recursive: bool,
    /// The written rule that it stands for, and is disabled with.
    pub written: u32,
}

/// One criterion of a strategy.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Criterion {
    /// Newer stamps.
    Recency,
    /// The newer stamp in the first pattern.
    FirstPattern,
    /// More tests.
    Specificity,
    /// Fewer tests.
    Simplicity,
    /// A later cycle.
    Depth,
    /// An earlier cycle.
    Breadth,
    /// The rule that fired longest ago.
    LeastUsed,
    /// The rule written first.
    Order,
    /// A shuffle with this seed.
    Random(u64),
}
