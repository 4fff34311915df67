//! A planned rule set. These types mirror the runtime's static tables, which document their fields.

use std::collections::{BTreeMap, BTreeSet};

use crate::check::{Fold, Likeness, Reads, Term, TypeId};

pub use super::collector::Reduction;

pub type NodeId = u32;
pub type LeafId = u32;
pub type AlphaId = u32;
pub type IndexId = u32;

/// The columns that an element of a `for` takes.
pub const ELEMENT_WIDTH: usize = 6;

pub struct Plan {
    pub joins: Joins,
    /// The generated functions that only read, and the others, each with the first rule that uses it.
    pub leaves: Vec<(Leaf, u32)>,
    pub writers: Vec<(Leaf, u32)>,
    /// One for each of the model's rules.
    pub rules: Vec<Rule>,
    /// For each type, the repair node of the first stratum that infers it.
    pub repairs: Vec<Option<NodeId>>,
    /// One for each of the model's queries, unless that has errors.
    pub queries: Vec<Option<Query>>,
    pub folds: Vec<Fold>,
}

#[derive(Default)]
pub struct Rule {
    pub end: NodeId,
    pub parts: Vec<Part>,
    pub is_keyed: bool,
    pub has_code: bool,
    pub steps: Vec<Descent>,
    pub conditions: Vec<Condition>,
    pub slots: Vec<String>,
    /// The values of the variables that its action uses.
    pub values: Vec<Term>,
    pub salience: Option<(LeafId, u32)>,
    pub ceiling: i64,
    pub anchors: Vec<Anchor>,
    pub heads: Vec<(TypeId, LeafId)>,
    /// The repair node and the announce node of an `infer` rule, and whether it is recursive.
    pub stratum: (NodeId, NodeId, bool),
}

pub struct Condition {
    pub text: String,
    pub line: u32,
    pub step: u32,
    pub until: Option<u32>,
}

pub struct Anchor {
    pub slot: u32,
    pub owners: Vec<u32>,
    pub collector: u32,
    pub key: LeafId,
    pub levels: Vec<u32>,
}

/// What a match has in a column. For the witness of a negation, that is where its row begins.
#[derive(Clone, Hash)]
pub struct Part(pub u32, pub Column);

#[derive(Clone, Hash)]
pub enum Column {
    Fact { ty: TypeId, alpha: AlphaId },
    Element,
    Either { collector: u32, merged: bool, arms: Vec<Arm> },
    Group { collector: u32, members: Vec<Part> },
    Best { collector: u32, parts: Vec<Part>, text: String },
    Value { collector: u32, accumulator: u32, text: String },
    Holds(String, Option<Witness>),
}

#[derive(Clone, Copy, Hash)]
pub enum Witness {
    Fact(NodeId),
    Member(u32),
}

#[derive(Clone, Hash)]
pub struct Arm {
    pub is_apart: bool,
    pub parts: Vec<Part>,
}

pub struct Collector {
    pub alpha: AlphaId,
    pub purpose: Purpose,
    pub scope: Option<u32>,
    pub feeds: Vec<Feed>,
    pub ranks: Vec<LeafId>,
    pub accumulators: Vec<Accumulator>,
    pub joins_itself: Option<LeafId>,
}

#[derive(Clone, Copy, Debug, Hash, PartialEq)]
pub enum Purpose {
    Scope,
    Total,
    By,
    Merge,
    Union,
    Anchor(usize),
}

#[derive(Hash)]
pub struct Feed {
    pub key: Option<LeafId>,
    pub digest: Option<LeafId>,
    pub parts: Vec<Part>,
}

pub enum Accumulator {
    Absent,
    Count,
    Fold(Lane, LeafId),
    Extreme(Lane, LeafId, usize),
    Best,
}

#[derive(Clone, Copy, Hash)]
pub struct Lane {
    pub fold: u32,
    pub lane: u32,
}

#[derive(Default)]
pub struct Joins {
    pub collectors: Vec<Collector>,
    pub alphas: Vec<Alpha>,
    pub indexes: Vec<Index>,
    pub nodes: Vec<Node>,
    pub eager: BTreeSet<NodeId>,
    pub sorted: Vec<Sorted>,
    /// Each with the first rule that uses it.
    pub triggers: Vec<(Trigger, u32)>,
    /// The different ones in those.
    pub lookups: Vec<Lookup>,
    /// For each type, the way to its alpha memories.
    pub routes: Vec<Route>,
    /// The lookups that the routes make.
    pub cases: Vec<Leaf>,
    /// The two sides of each key that the compiler has to look at, to say whether they hash alike.
    pub pairs: Vec<[Term; 2]>,
    /// For each type that has any, what the tests that remember their verdicts mean.
    pub verdicts: BTreeMap<TypeId, Vec<u64>>,
}

#[derive(Default)]
pub struct Alpha {
    pub ty: TypeId,
    /// Its place among the alpha memories of its type.
    pub bit: usize,
    pub test: Option<LeafId>,
    pub reads: Reads,
    pub tested: Reads,
    pub retested: Reads,
    pub readers: BTreeSet<NodeId>,
    /// Each node with the number of its gate.
    pub gated: Vec<(NodeId, usize)>,
    pub indexes: BTreeSet<IndexId>,
    pub has_witnesses: bool,
    pub is_queried: bool,
    pub is_watched: bool,
    /// Whether its members are the results of a collector.
    pub is_of_results: bool,
    /// Whether rules infer its type, and whether it then serves `infer` rules.
    pub is_inferable: bool,
    pub infers: bool,
    pub caption: String,
}

pub struct Index {
    pub key: Option<LeafId>,
    /// With the type that they are fields of.
    pub fields: Option<(TypeId, Reads)>,
    pub class: u32,
    pub list: u32,
    pub caption: String,
}

#[derive(Clone, Copy, Debug, Hash, PartialEq)]
pub enum Input {
    Alpha(AlphaId),
    Tokens(NodeId),
}

#[derive(Default)]
pub struct Node {
    pub inputs: Vec<Input>,
    pub work: Work,
    pub is_dependent: bool,
    pub alternative: Option<Alternative>,
    pub check: Option<Check>,
    pub rule: Option<u32>,
    pub readers: BTreeSet<NodeId>,
    pub caption: String,
}

#[derive(Default)]
pub enum Work {
    Join(Join),
    #[default]
    Product,
    Unroll(LeafId),
    Collect(u32),
    Steer,
    Repair,
    Announce,
    Publish,
}

impl Node {
    pub fn negation(&self) -> Option<&Negation> {
        if let Some(Check::Negation(negation)) = &self.check { Some(negation) } else { None }
    }

    pub fn joins(&self) -> impl Iterator<Item = &Join> {
        let stored = if let Some(Alternative::Stored(_, join)) = &self.alternative { Some(join) } else { None };
        (if let Work::Join(join) = &self.work { Some(join) } else { None }).into_iter().chain(stored)
    }

    pub fn joins_mut(&mut self) -> impl Iterator<Item = &mut Join> {
        let stored = if let Some(Alternative::Stored(_, join)) = &mut self.alternative { Some(join) } else { None };
        (if let Work::Join(join) = &mut self.work { Some(join) } else { None }).into_iter().chain(stored)
    }
}

pub struct Join {
    pub trigger: u32,
    pub probes: Vec<Probe>,
    pub tests: Vec<LeafId>,
    /// Whether it runs only after a switch to beta memories.
    pub is_spare: bool,
}

pub enum Alternative {
    Stored(Vec<Input>, Join),
    Inlined(u32),
}

#[derive(Hash)]
pub struct Probe {
    pub input: Input,
    pub index: IndexId,
    /// The index to scan instead, unless the sides of all these pairs hash alike.
    pub fallback: Option<(IndexId, Vec<usize>)>,
    pub key: Option<LeafId>,
    /// A column, and a hash of the index on that column's fact that would have the bucket.
    pub wish: Option<(u32, u64)>,
    pub shortcut: Option<(u32, IndexId)>,
    pub range: Option<Bounds>,
}

#[derive(Hash)]
pub struct Bounds {
    pub order: LeafId,
    pub bound: LeafId,
    pub above: bool,
    pub inclusive: bool,
    pub end: Option<End>,
    pub caption: String,
}

#[derive(Clone, Copy, Hash)]
pub struct End {
    pub bound: LeafId,
    pub above: bool,
    pub inclusive: bool,
    pub order: Option<LeafId>,
}

pub enum Check {
    Negation(Box<Negation>),
    Timer { start: LeafId, end: Option<LeafId>, text: String },
}

pub struct Negation {
    pub is_exists: bool,
    pub stages: Vec<Stage>,
    pub choice: Option<Choice>,
    pub reverse: Option<Probe>,
    pub text: String,
}

pub struct Stage {
    pub probe: Probe,
    pub test: Option<LeafId>,
    pub shares_witnesses: bool,
}

pub struct Choice {
    pub rank: LeafId,
    /// What it ranks by, whose type says whether any two can be compared.
    pub value: Term,
    pub tests_only_links: bool,
}

/// The loops of a join. They name probes by their numbers, so joins that differ only in their inputs share them.
#[derive(Clone, Hash)]
pub struct Trigger {
    /// For each input, whether it has tokens, and the type of each fact in an entry if that is fixed.
    pub inputs: Vec<(bool, Vec<Option<TypeId>>)>,
    /// For each input, the loops that start from its new entries, outermost first. The detours follow.
    pub nests: Vec<Vec<Loop>>,
    /// With no input, the tests of the one empty row.
    pub tests: Vec<LeafId>,
    /// If not, its loops have no lookups, and each test is a place among those of the join.
    pub is_specialised: bool,
}

#[derive(Clone, Hash, PartialEq)]
pub struct Lookup {
    pub ty: TypeId,
    /// Whether its alpha memory has every fact of that.
    pub takes_any: bool,
    pub index: IndexId,
    pub key: LeafId,
    pub shortcut: Option<(u32, IndexId)>,
    /// Those whose sides have to hash alike.
    pub pairs: Vec<usize>,
}

#[derive(Clone, Hash)]
pub struct Loop {
    pub input: u32,
    /// None for the seeds.
    pub probe: Option<u32>,
    /// What it has compiled in, if it looks facts up by a key.
    pub lookup: Option<Lookup>,
    pub tests: Vec<LeafId>,
    /// The nest that takes its place, and that of the loops within it, if the first search of that finds less.
    pub detour: Option<usize>,
}

/// The runtime's `Step`.
pub struct Descent {
    pub is_first: bool,
    pub kind: DescentKind,
    pub test: Option<LeafId>,
}

#[derive(Clone, Copy)]
pub enum DescentKind {
    Entries(Input),
    Groups(u32),
    Facts(AlphaId),
    Search(NodeId, u32),
    Filter,
    Check(NodeId),
}

pub struct Sorted {
    pub alpha: AlphaId,
    pub key: Option<LeafId>,
    /// It has no key unless the sides of all these hash alike.
    pub pairs: Vec<usize>,
    pub order: Option<LeafId>,
    pub query: u32,
    pub caption: String,
}

pub struct Query {
    /// For each pattern on a backward type, the question whose one value is a goal.
    pub demands: Vec<Question>,
    pub answer: Question,
}

/// The loops of a query. Its leaves may name its parameters, and so are written within it.
pub struct Question {
    pub steps: Vec<QueryStep>,
    /// Those of the variables in its result.
    pub values: Vec<Term>,
    /// How many columns its row has.
    pub width: usize,
    /// The fold of each aggregate, whose values it keeps in a list.
    pub folds: Vec<u32>,
    /// How many nested conditions it has.
    pub nested: usize,
}

pub enum QueryStep {
    Test(Leaf),
    During(Leaf, Option<Leaf>),
    /// Adds each fact of a type that the last search finds, if each of the others finds one. If a value is given and its
    /// type has a total order, the first is enough.
    Each(TypeId, Vec<Look>, Option<Term>),
    /// Passes a row by whether each search finds a fact.
    Any(Vec<Look>, bool),
    /// Adds each element, from a column on.
    Unroll(usize, Term),
    /// Gives the rows of some loops in the order of the ages of these facts.
    Sorted(Vec<QueryStep>, Vec<(TypeId, u32)>),
    /// Fills some columns with each result of a nested condition. Rows that agree on `inputs` share those.
    Nested {
        number: usize,
        inputs: Option<Leaf>,
        columns: std::ops::Range<usize>,
        result: Box<QueryResult>,
    },
}

/// The loops of a branch, and what tells its matches apart if they may merge.
pub type QueryBranch = (Vec<QueryStep>, Option<(Vec<Ingredient>, Leaf)>);

#[expect(clippy::large_enum_variant, reason = "it is boxed")]
pub enum QueryResult {
    /// With the column for the number of the branch.
    Either(usize, Vec<QueryBranch>),
    Reduce {
        members: Vec<QueryStep>,
        /// Those that an error names.
        facts: Vec<(TypeId, u32)>,
        by: Option<Leaf>,
        reduction: Option<Reduction>,
        /// The column for a count, or for the place of a value in a list that is of a fold.
        value: Option<(usize, Option<(usize, u32)>)>,
    },
}

/// Something in a row, by its place.
pub enum Ingredient {
    Fact(TypeId, Term),
    Element(Term),
    Branches(Term, Vec<Vec<Ingredient>>),
}

/// One search of a sorted index.
pub struct Look {
    pub index: u32,
    /// Where the fact goes.
    pub column: usize,
    pub key: Option<Leaf>,
    /// The first, and the last.
    pub limits: [Option<Limit>; 2],
    /// Tests the row with the fact.
    pub test: Option<Leaf>,
}

pub struct Limit {
    pub order: Leaf,
    pub inclusive: bool,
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
}

/// A generated function. Its terms are placed: they read `Left` and `Right`, and have no holes.
#[derive(Hash)]
pub enum Leaf {
    Test(Vec<Term>),
    Hash(Vec<Sided<1>>),

    Order(Sided<2>),
    /// Orders two facts by a value of the first, and then by age.
    Precedence {
        ty: TypeId,
        value: Term,
        descending: bool,
        youngest_first: bool,
    },
    Rank([Term; 2]),
    /// The bound of a range that has every entry.
    Unbounded,
    Elements(Term),
    Instant(Term),
    Salience(Term),
    Key(Vec<(Term, Likeness)>),
    /// A key that equals no other.
    UniqueKey,
    /// Hashes the values of a key in ways that hold in any process.
    Digest(Vec<Term>),
    Contribution {
        lane: Lane,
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
