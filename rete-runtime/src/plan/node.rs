//! The kinds of node.

use super::{Join, Leaf, NodeId, Part, Ranking};
use crate::fact::Mask;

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
        /// Those that reach users' code, which may tell equal values apart.
        retested: Mask,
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
    /// Extends each row by each element of a collection.
    For {
        /// Lists the elements, and gives their number.
        list: Leaf,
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
        /// Hashes the key of a `by` or a merge in ways that outlast the group. A query has no need of that.
        digest: Option<Leaf>,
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
