//! A planned network. These types mirror the runtime's static tables, which document their fields.

use crate::check::{Fold, Likeness, Reads, Term, TypeId};

pub type NodeId = u32;
pub type LeafId = u32;

pub const UNIT: NodeId = 1;
/// The columns that an element of a `for` takes.
pub const ELEMENT_WIDTH: u32 = 5;

pub struct Plan {
    pub network: Network,
    pub lazy_from: NodeId,
    /// One for each of the model's rules.
    pub rules: Vec<Rule>,
    /// One for each of the model's types.
    pub types: Vec<FactType>,
    /// One for each of the model's queries, unless that has errors.
    pub queries: Vec<Option<Query>>,
    pub folds: Vec<Fold>,
    /// If joins are generated, the network has only their leaves.
    pub joins: Option<super::joins::Joins>,
}

#[derive(Default)]
pub struct Network {
    pub nodes: Vec<Node>,
    /// Each with the first rule that uses it.
    pub leaves: Vec<(Leaf, u32)>,
}

pub struct Node {
    pub kind: Kind,
    pub input: Option<NodeId>,
    pub rule: u32,
    pub gate: Option<NodeId>,
    pub stand_in: Option<StandIn>,
    /// What a join in [`Mode::First`] ranks by. Unless that has a total order, the join has to find every fact.
    pub ranked: Option<Term>,
    pub caption: Option<String>,
}

/// An earlier index on the same keys, which other values look up. It serves in place of this one if it turns out to
/// hash the same of those keys, which depends on types that only the compiler knows.
pub struct StandIn {
    pub index: NodeId,
    /// For each key, the two sides of its comparison there and here.
    pub keys: Vec<[[Term; 2]; 2]>,
}

#[derive(Hash)]
pub enum Kind {
    Announce,
    Unit,
    Source {
        ty: TypeId,
        test: Option<LeafId>,
        reads: Reads,
        tested: Reads,
        retested: Reads,
        infers: bool,
    },
    Index {
        key: Option<LeafId>,
        order: Option<LeafId>,
        same: Option<LeafId>,
        kin: Option<NodeId>,
    },
    Join(Mode, Vec<Probe>),
    Filter {
        test: LeafId,
    },
    For {
        list: LeafId,
    },
    Timer {
        start: LeafId,
        end: Option<LeafId>,
    },
    Enrol {
        group: NodeId,
        branch: u32,
        key: LeafId,
        digest: Option<LeafId>,
        parts: Vec<Part>,
    },
    Group {
        purpose: Purpose,
        scoped: bool,
    },
    Branch {
        union: NodeId,
        branch: u32,
    },
    Union,
    Member {
        reduce: NodeId,
        enrol: Option<NodeId>,
        contribution: Option<LeafId>,
        rank: Option<LeafId>,
        parts: Vec<Part>,
    },
    Reduce(Reduction),
    Attach {
        reduce: NodeId,
        scope: Option<LeafId>,
        test: Option<LeafId>,
    },
    Valve {
        sink: NodeId,
        ranking: Ranking,
    },
    Sink {
        ranking: Ranking,
    },
    Steer {
        watches: Vec<NodeId>,
    },
    Derive,
    Repair,
    Publish,
}

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum Mode {
    Each,
    First,
    Absent,
    Present,
    Derive,
}

#[derive(Clone, Copy, Debug, Hash)]
pub enum Purpose {
    Demand,
    Owner,
    By,
    Merge,
}

#[derive(Clone, Copy, Hash)]
pub enum Reduction {
    Absent,
    Present,
    Count,
    Fold(u32),
    Extreme(u32),
    Best,
}

#[derive(Clone, Hash)]
pub struct Probe {
    pub index: NodeId,
    pub has_stand_in: bool,
    pub outer: bool,
    pub key: Option<LeafId>,
    pub test: Option<LeafId>,
    pub range: Option<Range>,
}

#[derive(Clone, Hash)]
pub struct Range {
    pub from: Bound,
    pub to: Option<Bound>,
    pub rows: LeafId,
    pub ends: Option<LeafId>,
    pub same: Option<LeafId>,
    pub by_age: bool,
}

#[derive(Clone, Hash)]
pub struct Bound {
    pub order: LeafId,
    pub above: bool,
    pub inclusive: bool,
}

#[derive(Hash)]
pub struct Ranking {
    pub parts: Vec<Part>,
    pub salience: Option<LeafId>,
    pub leads: bool,
}

#[derive(Clone, Hash)]
pub enum Part {
    /// Something that the row has a column for.
    At(u32, Column),
    Holds(String),
}

#[derive(Clone, Hash)]
pub enum Column {
    Fact {
        ty: TypeId,
        source: NodeId,
    },
    Element,
    Either {
        merged: bool,
        arms: Vec<Arm>,
    },
    /// A `by` group, with the node that reduces it.
    Group(NodeId, Vec<Part>),
    Best(Vec<Part>, String),
    Value(String),
    /// The reduction of an `exists`; or, if this join decides it, the start of that join's row.
    Exists(String, Option<NodeId>),
}

#[derive(Clone, Hash)]
pub struct Arm {
    pub is_apart: bool,
    pub parts: Vec<Part>,
}

#[derive(Default)]
pub struct Rule {
    pub end: NodeId,
    pub parts: Vec<Part>,
    pub conditions: Vec<Condition>,
    pub slots: Vec<String>,
    /// The values of the variables that its action or result uses.
    pub values: Vec<Term>,
    pub inference: Option<Inference>,
    pub vigilant: bool,
}

#[derive(Clone)]
pub struct Condition {
    pub text: String,
    pub line: u32,
    pub until: Option<u32>,
    pub node: NodeId,
    pub stage: u32,
    pub probed: bool,
}

pub struct Inference {
    pub heads: Vec<(TypeId, LeafId)>,
    pub repair: NodeId,
    pub announce: NodeId,
    pub recursive: bool,
}

pub struct FactType {
    pub repair: Option<NodeId>,
    pub route: Route,
}

#[derive(Default)]
pub struct Route {
    pub sources: Vec<(NodeId, bool)>,
    pub switches: Vec<FieldSwitch>,
}

pub struct FieldSwitch {
    pub case: LeafId,
    pub cases: Vec<Route>,
    pub distinct: bool,
    pub tested: Reads,
}

pub struct Query {
    /// For each pattern on a backward type, the question whose one value is a goal.
    pub demands: Vec<Question>,
    pub answer: Question,
}

/// A network that lives for one call, and reads the engine's indexes.
pub struct Question {
    pub network: Network,
    pub rule: Rule,
}

/// A generated function. Its terms are placed: they read `Left` and `Right`, and have no holes.
#[derive(Hash)]
pub enum Leaf {
    /// Tests, by stage.
    Test(Vec<Vec<Term>>),
    /// A place in the network, which is its own hash.
    Address(Term),
    Hash(Vec<Sided<1>>),
    Same(Vec<Sided<2>>),
    Order(Sided<2>),
    /// Leaves any two in no order.
    NoOrder,
    /// Orders two facts by a value, if given, and then by age.
    Precedence {
        ty: TypeId,
        values: Option<[Term; 2]>,
        descending: bool,
        youngest_first: bool,
    },
    Rank([Term; 2]),
    Elements(Term),
    Instant(Term),
    Salience(Term),
    Key(Vec<(Term, Likeness)>),
    /// A key that equals no other.
    UniqueKey,
    /// Hashes the values of a key in ways that hold in any process.
    Digest(Vec<Term>),
    Contribution {
        fold: u32,
        value: Term,
        averaged: bool,
    },
    Head(TypeId, Term),
    /// The first of these tests of one subject that holds.
    Case(Term, Vec<Term>),
}

/// Values to be treated in the way that suits the two sides of a comparison.
#[derive(Clone, Hash)]
pub struct Sided<const N: usize> {
    pub values: [Term; N],
    /// Only their types matter.
    pub sides: [Term; 2],
}
